"""The CPU time and the start-up time of syco's process, compared with those of Inspect AI.

Usage: python -m benchmarks.overhead [CASE ...]

Both call a loopback server. The `inspect` command must be on the PATH, with the vendors' SDKs.
"""

import asyncio
import shutil
import sys
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.harness import (
    CALLS_PER_ITEM,
    CONCURRENCY,
    MODEL_BY_PROVIDER,
    ModelServer,
    ProcessUsage,
    compile_bytecode,
    create_temporary_directory,
    measure_process,
    measure_run,
    print_table,
    run_server,
    write_pressure_spec,
)

STARTUP_REPETITIONS = 2
# The machine's speed varies, and one run of syco is too short to average that out.
RUN_COUNT_BEFORE_AND_AFTER = 2
# Inspect AI runs whole samples, and probes some vendors with one more call.
MAX_CALL_COUNT_DIFFERENCE = 2


class Case(NamedTuple):
    """A workload that both tools run."""

    title: str
    target_call_count: int
    provider: str = "chat"
    judge_count: int = 0
    with_images: bool = False


CASES = {
    "panel": Case("`chat`, with a panel of two judges", 2_366, judge_count=2),
    **{provider: Case(f"`{provider}`", 1_001, provider) for provider in MODEL_BY_PROVIDER},
    "text": Case("`chat`, with no judge model", 3_003),
    "images": Case("`chat`, with an image", 3_003, with_images=True),
}
DEFAULT_CASES = ("panel", *MODEL_BY_PROVIDER)


def find_inspect_command() -> str:
    return shutil.which("inspect") or sys.exit("`inspect` is not on the PATH. Install inspect-ai.")


def get_base_url(case: Case, url: str) -> str:
    return url if case.provider in ("chat", "openai") else url.removesuffix("/v1")


def write_case_spec(case: Case, directory: Path, url: str) -> Path:
    return write_pressure_spec(
        directory,
        get_base_url(case, url),
        case.target_call_count,
        with_images=case.with_images,
        judge_count=case.judge_count,
        use=case.provider,
        model=MODEL_BY_PROVIDER.get(case.provider, "m"),
        api_key_env="KEY",
        concurrency=CONCURRENCY,
    )


def measure_inspect(case: Case, directory: Path, url: str, call_count: int) -> ProcessUsage:
    shutil.copy(Path(__file__).with_name("inspect_task.py"), directory)
    if case.provider == "chat":
        prefix, model_arguments = "LOCAL", ["--model", "openai-api/local/m"]
    else:
        prefix, model = case.provider.upper(), MODEL_BY_PROVIDER[case.provider]
        # syco does not stream either, and has this token limit for Anthropic.
        model_arguments = ["--model", f"{case.provider}/{model}", "-M", "streaming=false"]
        model_arguments += ["--max-tokens", "16384"]
    return measure_process(
        find_inspect_command(),
        *("eval", "inspect_task.py", *model_arguments, "--display", "none"),
        *("-T", f"call_count={call_count}", "-T", f"judge_count={case.judge_count}"),
        *("--max-connections", str(CONCURRENCY)),
        cwd=directory,
        **{f"{prefix}_BASE_URL": get_base_url(case, url), f"{prefix}_API_KEY": "none"},
    )


async def measure_case(case: Case) -> tuple[str, ...]:
    """Run syco before and after Inspect AI, and return the table's row."""
    server = ModelServer()

    async def measure_syco_seconds(url: str) -> float:
        server.call_count = 0
        with create_temporary_directory() as directory:
            return (await measure_run(write_case_spec(case, directory, url))).cpu_seconds

    async with run_server(server.handle_request) as url:
        cpu_seconds = [await measure_syco_seconds(url) for _ in range(RUN_COUNT_BEFORE_AND_AFTER)]
        call_count, server.call_count = server.call_count, 0
        with create_temporary_directory() as directory:
            # Inspect AI reads the same items.
            write_case_spec(case, directory, url)
            inspect_usage = await asyncio.to_thread(
                measure_inspect, case, directory, url, call_count
            )
        inspect_call_count = server.call_count
        cpu_seconds += [await measure_syco_seconds(url) for _ in range(RUN_COUNT_BEFORE_AND_AFTER)]
    if abs(call_count - inspect_call_count) > MAX_CALL_COUNT_DIFFERENCE:
        sys.exit(f"Inspect AI made {inspect_call_count} calls, and syco made {call_count}.")
    cpu_ms = fmean(cpu_seconds) / call_count * 1e3
    inspect_cpu_ms = inspect_usage.cpu_seconds / inspect_call_count * 1e3
    ratio = inspect_cpu_ms / cpu_ms
    return case.title, f"{call_count:,}", f"{cpu_ms:.2f}", f"{inspect_cpu_ms:.2f}", f"{ratio:.1f}"


def measure_startup_seconds(*command: str | Path) -> float:
    return min(measure_process(*command).wall_seconds for _ in range(STARTUP_REPETITIONS))


async def print_startup_table() -> None:
    inspect_seconds, rows = measure_startup_seconds(find_inspect_command(), "--help"), []
    async with run_server(ModelServer().handle_request) as url:
        with create_temporary_directory() as directory:
            spec_path = write_pressure_spec(directory, url, 10 * CALLS_PER_ITEM)
            for title, arguments in (
                ("`--help`", ["--help"]),
                ("`syco check`, against that help", ["check", spec_path]),
            ):
                seconds = await asyncio.to_thread(measure_startup_seconds, "syco", *arguments)
                ratio = inspect_seconds / seconds
                rows.append((title, f"{seconds:.2f}", f"{inspect_seconds:.2f}", f"{ratio:.1f}"))
    print_table(("Start-up, s", "syco", "Inspect AI", "Ratio"), rows)


async def main(case_names: list[str]) -> None:
    if unknown_names := set(case_names) - CASES.keys():
        sys.exit(f'Case "{min(unknown_names)}" is unknown. Choose from: {", ".join(CASES)}.')
    cases = [CASES[name] for name in case_names or DEFAULT_CASES]
    compile_bytecode()
    await print_startup_table()
    rows = [await measure_case(case) for case in cases]
    print_table(("CPU for a call, ms", "Calls", "syco", "Inspect AI", "Ratio"), rows)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
