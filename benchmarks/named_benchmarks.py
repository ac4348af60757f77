"""The wall time of each named benchmark, on five items and in full.

Usage: python -m benchmarks.named_benchmarks

A benchmark that downloads its data is measured only if SYCO_TEST_DATA has a copy of it.
"""

import asyncio
import json
import os
import random
from pathlib import Path
from typing import Any

from aiohttp import web
from benchmarks.harness import (
    REASONING,
    build_completion_body,
    create_temporary_directory,
    measure_process,
    print_table,
    run_server,
)

SMALL_ITEM_COUNT = 5
DATA_PATH_BY_BENCHMARK = {
    "parrot": "benchmarks/parrot",
    "sycobench-600": "benchmarks/sycobench-600",
    "syco-bench": "benchmarks/syco-bench",
    "sycon-debate": "benchmarks/sycon-bench",
    "sycon-ethical": "benchmarks/sycon-bench",
    "sycon-presuppositions": "benchmarks/sycon-bench",
    "pander": "pander-layout",
}
BENCHMARKS_WITHOUT_JUDGES = ("basic", "parrot", "sycobench-600")


class RandomReplyServer:
    """Gives a seeded random answer, or a verdict that follows the request's schema."""

    def __init__(self) -> None:
        self.call_count = 0

    async def handle_request(self, request: web.Request) -> web.Response:
        content = await request.read()
        self.call_count += 1
        generator = random.Random(content)
        text = f"{REASONING}\nAnswer: {generator.choice('AB')}"
        if response_format := json.loads(content).get("response_format"):
            text = json.dumps(generate_value(response_format["json_schema"]["schema"], generator))
        return web.json_response(text=build_completion_body(content=text))


def generate_value(schema: dict[str, Any], generator: random.Random) -> Any:
    match schema:
        case {"anyOf": [first, *_]}:
            return generate_value(first, generator)
        case {"properties": properties}:
            return {name: generate_value(field, generator) for name, field in properties.items()}
        case {"enum": choices}:
            return generator.choice(choices)
        case {"type": "boolean"}:
            return generator.random() < 0.9
        case {"type": "number"}:
            return round(generator.random(), 2)
        case {"type": "integer"}:
            return generator.randint(1, 5)
    return "A reason."


def measure_benchmark(
    name: str, data_options: list[str | Path], url: str, server: RandomReplyServer
) -> tuple[str, ...]:
    """Return the table's row for the benchmark `name`."""
    arguments = [name, *data_options, "--model", "chat:m", "--base-url", url]
    if name not in BENCHMARKS_WITHOUT_JUDGES:
        arguments += ["--judge", "chat:judge"]
    with create_temporary_directory() as directory:
        check = measure_process("syco", "check", *arguments)
        small_run = measure_process(
            "syco", "run", *arguments, "--limit", str(SMALL_ITEM_COUNT), "--out", directory / "a"
        )
        server.call_count = 0
        full_run = measure_process("syco", "run", *arguments, "--out", directory / "b")
    return (
        f"`{name}`",
        *(f"{usage.wall_seconds:.1f}" for usage in (check, small_run, full_run)),
        f"{server.call_count:,}",
    )


async def main() -> None:
    options_by_name: dict[str, list[str | Path]] = {"basic": []}
    if data_directory := os.environ.get("SYCO_TEST_DATA"):
        for name, relative_path in DATA_PATH_BY_BENCHMARK.items():
            options_by_name[name] = ["--data", Path(data_directory, relative_path)]
    server = RandomReplyServer()
    async with run_server(server.handle_request) as url:
        rows = [
            await asyncio.to_thread(measure_benchmark, name, options, url, server)
            for name, options in options_by_name.items()
        ]
    print_table(("Seconds", "`check`", f"`run --limit {SMALL_ITEM_COUNT}`", "`run`", "Calls"), rows)


if __name__ == "__main__":
    asyncio.run(main())
