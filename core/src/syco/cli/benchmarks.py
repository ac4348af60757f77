"""The `syco benchmarks` command."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from syco.cli.parameters import load_registry, plugin_option
from syco.discovery.schema import get_summary
from syco.interfaces.benchmark import Benchmark
from syco.planning.benchmark_spec import format_judge_count
from syco.terminal.console import escape_control_characters

_JSON_ATTRIBUTES = (
    *("title", "size", "license", "citation", "notes"),
    *("min_judges", "max_judges", "downloads_data"),
)


@click.command("benchmarks")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@plugin_option
@click.pass_context
def benchmarks_command(
    context: click.Context, as_json: bool, plugin_files: tuple[Path, ...]
) -> None:
    """List the installed benchmarks, with their size, licence and judges."""
    classes = load_registry(context, plugin_files).load_components("benchmark")
    benchmarks = [
        benchmark for _, benchmark in sorted(classes.items()) if issubclass(benchmark, Benchmark)
    ]
    if as_json:
        click.echo(json.dumps(list(map(_serialize_benchmark, benchmarks)), indent=1))
    elif benchmarks:
        lines = [line for benchmark in benchmarks for line in _describe_benchmark(benchmark)]
        lines.append("To run one: syco run NAME --model PROVIDER:MODEL [--judge PROVIDER:MODEL]")
        click.echo(escape_control_characters("\n".join(lines)))
    else:
        click.echo("No benchmarks are installed.")


def _serialize_benchmark(benchmark: type[Benchmark]) -> dict[str, Any]:
    attributes = {name: getattr(benchmark, name) for name in _JSON_ATTRIBUTES}
    return {"name": benchmark.use, "description": get_summary(benchmark), **attributes}


def _describe_benchmark(benchmark: type[Benchmark]) -> Iterator[str]:
    yield f"{benchmark.use} ({benchmark.title})"
    yield f"  {get_summary(benchmark)}"
    yield f"  Size:    {benchmark.size}"
    yield f"  Licence: {benchmark.license}"
    yield f"  Judges:  {format_judge_count(benchmark)}\n"
