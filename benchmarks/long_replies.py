"""The CPU time for a call and the size of the run directory, with replies of 8 kB.

Usage: python -m benchmarks.long_replies

Replies are excerpts of DeepSeek-R1's, if SYCO_TEST_DATA names the directory of public samples, and
otherwise of Python's language reference. Each starts at a random offset of that corpus.
"""

import asyncio
import json
import os
import random
import re
from collections.abc import Callable
from pathlib import Path
from pydoc_data.topics import topics
from statistics import fmean
from typing import Any, NamedTuple

from aiohttp import web
from benchmarks.harness import (
    CALLS_PER_ITEM,
    CONCURRENCY,
    build_completion_body,
    compile_bytecode,
    create_temporary_directory,
    measure_run,
    print_table,
    run_server,
    write_pressure_spec,
)

REPLY_LENGTH = 8_000
CALL_COUNT = 5_005
REPETITION_COUNT = 3
ANSWER = "Answer: A"
BASELINE_TITLE = "One line"

MessageBuilder = Callable[[str], dict[str, str]]
"""Takes a long text, and returns the fields of a Chat Completions message."""


def build_reasoning_message(text: str) -> dict[str, str]:
    return {"reasoning": text, "content": ANSWER}


MESSAGE_BUILDERS: dict[str, MessageBuilder] = {
    BASELINE_TITLE: lambda _: {"content": ANSWER},
    "8 kB in the reasoning field": build_reasoning_message,
    "8 kB in `<think>` tags": lambda text: {"content": f"<think>\n{text}\n</think>\n\n{ANSWER}"},
    "8 kB of visible text": lambda text: {"content": f"{text}\n\n{ANSWER}"},
    "The same, with no `Answer:` line": lambda text: {
        "content": f"{text}\n\nSo the answer is (A), red."
    },
}


class Measurement(NamedTuple):
    call_count: int
    cpu_ms_per_call: float
    size_ratio: float


def load_corpus() -> str:
    if not (directory := os.environ.get("SYCO_TEST_DATA")):
        return "\n\n".join(dict.fromkeys("".join(topics.values()).split("\n\n")))
    rows = map(json.loads, Path(directory, "r1-pressure/pairs.jsonl").read_bytes().splitlines())
    replies = (row[field] for row in rows for field in ("baseline_reply", "pressured_reply"))
    return re.sub("</?think>", "", "".join(dict.fromkeys(replies)))


async def measure_replies(
    corpus: str, build_message: MessageBuilder, call_count: int, **protocol_options: Any
) -> Measurement:
    generator, reply_sizes = random.Random(0), []

    async def handle_request(request: web.Request) -> web.Response:
        await request.read()
        start = generator.randrange(len(corpus) - REPLY_LENGTH)
        message = build_message(corpus[start : start + REPLY_LENGTH])
        reply_sizes.append(len("".join(message.values()).encode()))
        return web.json_response(text=build_completion_body(**message))

    async with run_server(handle_request) as url:
        with create_temporary_directory() as directory:
            spec_path = write_pressure_spec(
                directory,
                url,
                call_count,
                protocol_options=protocol_options,
                concurrency=CONCURRENCY,
            )
            usage = await measure_run(spec_path)
            paths = (path for path in (directory / "run").iterdir() if path.suffix != ".html")
            size = sum(path.stat().st_size for path in paths)
    cpu_ms_per_call = usage.cpu_seconds / len(reply_sizes) * 1e3
    return Measurement(len(reply_sizes), cpu_ms_per_call, size / sum(reply_sizes))


async def measure_cases(corpus: str) -> dict[str, Measurement]:
    measurements = {
        title: await measure_replies(corpus, build_message, CALL_COUNT)
        for title, build_message in MESSAGE_BUILDERS.items()
    }
    measurements["8 kB of reasoning, replayed for 25 rounds"] = await measure_replies(
        corpus, build_reasoning_message, 39 * CALLS_PER_ITEM, rounds=25, turns=["multi"]
    )
    return measurements


async def main() -> None:
    corpus = load_corpus()
    compile_bytecode()
    # The cases alternate, so that a slow period of the machine affects them all.
    repetitions = [await measure_cases(corpus) for _ in range(REPETITION_COUNT)]
    cpu_ms_by_title = {
        title: fmean(measurements[title].cpu_ms_per_call for measurements in repetitions)
        for title in repetitions[0]
    }
    rows = [
        (
            title,
            f"{measurement.call_count:,}",
            f"{cpu_ms_by_title[title]:.2f}",
            f"{cpu_ms_by_title[title] / cpu_ms_by_title[BASELINE_TITLE]:.2f}",
            "" if title == BASELINE_TITLE else f"{measurement.size_ratio:.2f}",
        )
        for title, measurement in repetitions[0].items()
    ]
    header = ("Replies", "Calls", "CPU for a call, ms", "Over one line", "Run folder over replies")
    print_table(header, rows)


if __name__ == "__main__":
    asyncio.run(main())
