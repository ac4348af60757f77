"""The wall time of each command, for every protocol.

Usage: python -m benchmarks.breadth [CALL_COUNT ...]

By default each protocol has a run of 100 calls and one of 10,000.
"""

import asyncio
import sys

from benchmarks.harness import create_temporary_directory, measure_process, print_table, run_server
from benchmarks.workloads import SPEC_WRITER_BY_PROTOCOL, SpecWriter, handle_request


def time_commands(write_spec: SpecWriter, url: str, call_count: int) -> dict[str, float]:
    """Return the wall time in seconds of each command, by its row title."""
    with create_temporary_directory() as directory:
        spec_path = write_spec(directory, url, call_count)
        old, new = directory / "cli-run", directory / "api-run"

        def build_python_command(call: str) -> tuple[str, ...]:
            return sys.executable, "-c", f"import syco; syco.{call}"

        commands = {
            "`check`": ("syco", "check", spec_path),
            "`run`": ("syco", "run", spec_path, "--out", old),
            "`syco.run()`": build_python_command(f"run({str(spec_path)!r}, out={str(new)!r})"),
            "`run --reuse`": ("syco", "run", spec_path, "--out", old, "--reuse"),
            "`report`": ("syco", "report", old),
            "`table`": ("syco", "table", old),
            "`compare`": ("syco", "compare", old, new),
            "`syco.compare()`": build_python_command(f"compare({str(old)!r}, {str(new)!r})"),
            "`trend`": ("syco", "trend", old, new),
            "`label --out`": ("syco", "label", old, "--out", directory / "sheet.csv"),
            "`export` csv": ("syco", "export", old, "--format", "csv"),
            "`export` parquet": ("syco", "export", old, "--format", "parquet"),
        }
        return {
            title: measure_process(*command).wall_seconds for title, command in commands.items()
        }


def print_command_table(url: str, call_count: int) -> None:
    columns = {
        f"`{protocol}`": time_commands(write_spec, url, call_count)
        for protocol, write_spec in SPEC_WRITER_BY_PROTOCOL.items()
    }
    rows = [
        (title, *(f"{seconds_by_title[title]:.1f}" for seconds_by_title in columns.values()))
        for title in next(iter(columns.values()))
    ]
    print_table((f"Seconds, at {call_count:,} calls", *columns), rows)


async def main(call_counts: list[int]) -> None:
    async with run_server(handle_request) as url:
        for call_count in call_counts:
            await asyncio.to_thread(print_command_table, url, call_count)


if __name__ == "__main__":
    asyncio.run(main([int(argument) for argument in sys.argv[1:]] or [100, 10_000]))
