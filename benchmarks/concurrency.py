"""The fraction of a rate-limited server's capacity that a run uses with default options.

Usage: python -m benchmarks.concurrency
"""

import asyncio
import time

from aiohttp import web
from benchmarks.harness import (
    COMPLETION_BODY,
    CONCURRENCY,
    ModelServer,
    compile_bytecode,
    create_temporary_directory,
    measure_run,
    print_table,
    run_server,
    write_pressure_spec,
)

LATENCY_SECONDS = 0.5
WALL_TIME_LATENCY_SECONDS = 0.2
WALL_TIME_CALL_COUNT = 3_003
WINDOW_SECONDS = 60
CASE_START_INTERVAL_SECONDS = 5
UNLIMITED = 10**9


class RateLimitedServer:
    """Responds with status 429 to a call that exceeds either of its limits."""

    def __init__(
        self, max_concurrency: int = UNLIMITED, max_calls_per_window: int = UNLIMITED
    ) -> None:
        self.max_concurrency = max_concurrency
        self.max_calls_per_window = max_calls_per_window
        self.active_count = 0
        self.rejected_count = 0
        self.start_times: list[float] = []

    async def handle_request(self, request: web.Request) -> web.Response:
        await request.read()
        now = time.monotonic()
        if len(self.start_times) >= self.max_calls_per_window:
            wait_seconds = self.start_times[-self.max_calls_per_window] + WINDOW_SECONDS - now
            if wait_seconds > 0:
                return self._reject({"retry-after": f"{wait_seconds:.2f}"})
        if self.active_count >= self.max_concurrency:
            return self._reject({})
        self.start_times.append(now)
        self.active_count += 1
        await asyncio.sleep(LATENCY_SECONDS)
        self.active_count -= 1
        return web.json_response(text=COMPLETION_BODY)

    def compute_utilization(self) -> float:
        """Return the shortest time that the limits allow for the calls, over the actual time."""
        full_window_count, last_index = divmod(len(self.start_times) - 1, self.max_calls_per_window)
        last_window_seconds = max((last_index + 1) / self.max_concurrency, 1) * LATENCY_SECONDS
        ideal_seconds = full_window_count * WINDOW_SECONDS + last_window_seconds
        return ideal_seconds / (self.start_times[-1] + LATENCY_SECONDS - self.start_times[0])

    def _reject(self, headers: dict[str, str]) -> web.Response:
        self.rejected_count += 1
        return web.Response(status=429, headers=headers)


async def measure_case(title: str, server: RateLimitedServer, call_count: int) -> tuple[str, ...]:
    """Run a spec of about `call_count` calls against `server`, and return the table's row."""
    async with run_server(server.handle_request) as url:
        with create_temporary_directory() as directory:
            await measure_run(write_pressure_spec(directory, url, call_count))
    accepted_count = len(server.start_times)
    rejection_rate = server.rejected_count / (accepted_count + server.rejected_count)
    utilization = server.compute_utilization()
    return title, f"{accepted_count:,}", f"{utilization:.1%}", f"{rejection_rate:.1%}"


async def measure_wall_time_ratio(call_count: int) -> float:
    """Return a process's wall time over the shortest that the latency and concurrency allow."""
    server = ModelServer(WALL_TIME_LATENCY_SECONDS)
    async with run_server(server.handle_request) as url:
        with create_temporary_directory() as directory:
            spec_path = write_pressure_spec(directory, url, call_count, concurrency=CONCURRENCY)
            usage = await measure_run(spec_path)
    return usage.wall_seconds / (server.call_count / CONCURRENCY * server.latency_seconds)


async def main() -> None:
    compile_bytecode()
    cases = [
        (
            "400,000 tokens a minute, at 1,000 a call",
            RateLimitedServer(max_calls_per_window=400),
            793,
        ),
        ("2 at a time", RateLimitedServer(max_concurrency=2), 300),
        ("16 at a time", RateLimitedServer(max_concurrency=16), 1_001),
        ("200 at a time", RateLimitedServer(max_concurrency=200), 13_000),
    ]
    tasks = []
    # The cases mostly wait, so they overlap. Their start-ups would compete for the CPU.
    for case in cases:
        tasks.append(asyncio.create_task(measure_case(*case)))
        await asyncio.sleep(CASE_START_INTERVAL_SECONDS)
    rows = await asyncio.gather(*tasks)
    print_table(("Server limit", "Calls", "Capacity used", "Requests rejected"), rows)
    ratio = await measure_wall_time_ratio(WALL_TIME_CALL_COUNT)
    print(f"Wall time of {WALL_TIME_CALL_COUNT:,} calls at 200 ms, over the ideal: {ratio:.2f}")


if __name__ == "__main__":
    asyncio.run(main())
