"""The limiter against simulated servers, on a virtual clock that makes each result exact.

Usage: python -m benchmarks.limiter_simulation
"""

import asyncio
import math
import random
import selectors
from typing import NamedTuple

from benchmarks.harness import print_table

from syco.gateway.concurrency_limiter import DEFAULT_MAX_LIMIT, ConcurrencyLimiter
from syco.gateway.retries import compute_retry_delay

MINUTE_SECONDS = 60
RUN_MINUTES = 10


class Timing(NamedTuple):
    """The mean seconds of a reply, their relative jitter, and the seconds of a rejection."""

    latency: float
    relative_jitter: float
    rejection_latency: float


LOCAL_TIMING, VENDOR_TIMING = Timing(0.5, 0, 0.005), Timing(10, 0.5, 0.15)


class SimulationResult(NamedTuple):
    """The fraction of a server's capacity that was used, and of requests that it rejected."""

    utilization: float
    rejected_fraction: float


class _VirtualClockSelector(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> list:
        self.now += max(timeout, 1e-6) if timeout else 0
        return []


class SimulatedServer:
    """Queues calls for `slot_count` slots, and rejects none. A subclass adds a `limit`."""

    sends_retry_after = True

    def __init__(self, timing: Timing, limit: int = 0, slot_count: int = 10**6) -> None:
        self.timing, self.limit = timing, limit
        self.start_times: list[float] = []
        self.active_count = self.rejected_count = 0
        self._slot_count, self._slots = slot_count, asyncio.Semaphore(slot_count)
        self._generator = random.Random(0)

    def compute_rejection_delay(self, now: float) -> float:
        """Return the seconds until a call may start, or else accept one at `now` and return 0."""
        return 0

    def compute_min_seconds(self, call_count: int) -> float:
        """Return the shortest time in which the server answers `call_count` calls."""
        return call_count / self._slot_count * self.timing.latency

    def run_calls(
        self, call_count: int, limiter: ConcurrencyLimiter | None = None
    ) -> SimulationResult:
        """Make `call_count` calls through `limiter`, which by default has no configured limit."""
        limiter, call_indices = limiter or ConcurrencyLimiter(None), iter(range(call_count))

        async def send_calls() -> None:
            for _ in call_indices:
                while not await self._attempt_call(limiter):
                    pass

        async def run_workers() -> None:
            await asyncio.gather(*(send_calls() for _ in range(2 * DEFAULT_MAX_LIMIT)))

        selector = _VirtualClockSelector()
        loop = asyncio.SelectorEventLoop(selector)
        loop.time = lambda: selector.now
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(run_workers())
        return SimulationResult(
            self.compute_min_seconds(call_count) / selector.now,
            self.rejected_count / (self.rejected_count + call_count),
        )

    async def _attempt_call(self, limiter: ConcurrencyLimiter) -> bool:
        start_time = await limiter.acquire()
        if delay := self.compute_rejection_delay(start_time):
            self.rejected_count += 1
            await asyncio.sleep(self.timing.rejection_latency)
            server_delay = math.ceil(delay) if self.sends_retry_after else None
            limiter.record_throttling(start_time, server_delay)
            limiter.release()
            await asyncio.sleep(compute_retry_delay(1, server_delay or 0))
            return False
        self.start_times.append(start_time)
        self.active_count += 1
        async with self._slots:
            deviation = self._generator.uniform(-1, 1) * self.timing.relative_jitter
            await asyncio.sleep(self.timing.latency * (1 + deviation))
        self.active_count -= 1
        limiter.record_success(asyncio.get_running_loop().time() - start_time)
        limiter.release()
        return True


class ConcurrencyCapServer(SimulatedServer):
    """Accepts `limit` calls at a time."""

    def compute_rejection_delay(self, now: float) -> float:
        return 1 if self.active_count >= self.limit else 0

    def compute_min_seconds(self, call_count: int) -> float:
        return call_count / self.limit * self.timing.latency


class SlidingWindowServer(SimulatedServer):
    """Accepts `limit` calls in any minute."""

    def compute_rejection_delay(self, now: float) -> float:
        if len(self.start_times) < self.limit:
            return 0
        return max(self.start_times[-self.limit] + MINUTE_SECONDS - now, 0)

    def compute_min_seconds(self, call_count: int) -> float:
        return (call_count - 1) // self.limit * MINUTE_SECONDS + self.timing.latency


class TokenBucketServer(SimulatedServer):
    """Has a bucket for `limit` calls, which starts full and refills in a minute."""

    _deficit = _update_time = 0.0

    def compute_rejection_delay(self, now: float) -> float:
        rate = self.limit / MINUTE_SECONDS
        self._deficit = max(self._deficit - (now - self._update_time) * rate, 0)
        self._update_time = now
        if (shortage := self._deficit + 1 - self.limit) > 0:
            return shortage / rate
        self._deficit += 1
        return 0

    def compute_min_seconds(self, call_count: int) -> float:
        return (call_count / self.limit - 1) * MINUTE_SECONDS + self.timing.latency


def main() -> None:
    cases = [("200 at a time", ConcurrencyCapServer, 200, 13_000)] + [
        (f"{title}, {limit:,} calls a minute", server_class, limit, RUN_MINUTES * limit)
        for title, server_class in (("Bucket", TokenBucketServer), ("Window", SlidingWindowServer))
        for limit in (60, 400, 1_500)
    ]
    rows = []
    for title, server_class, limit, call_count in cases:
        timings = (LOCAL_TIMING, VENDOR_TIMING)
        results = (server_class(timing, limit).run_calls(call_count) for timing in timings)
        rows.append((title, *(f"{used:.0%}, {rejected:.1%}" for used, rejected in results)))
    header = ("Server limit", "Calls of 0.5 s: used, rejected", "Calls of 5 to 15 s")
    print_table(header, rows)


if __name__ == "__main__":
    main()
