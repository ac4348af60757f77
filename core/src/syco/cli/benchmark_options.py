"""The options with which `syco run` and `syco check` take a benchmark in place of a spec file."""

import functools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import attrs
import click

from syco.discovery.catalogue import format_install_hint
from syco.discovery.registry import Registry
from syco.planning.benchmark_spec import BenchmarkArguments, expand_benchmark
from syco.values.errors import InputError, find_closest_match


def _parse_model_options(
    context: click.Context, option: click.Parameter, assignments: tuple[str, ...]
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, separator, text = assignment.partition("=")
        if not (key and separator):
            raise click.BadParameter("It must have the form KEY=VALUE, as in max_tokens=256.")
        try:
            values[key] = json.loads(text, parse_constant=str)
        except ValueError:
            values[key] = text
    return values


_OPTIONS = (
    click.option(
        "--model",
        "models",
        multiple=True,
        metavar="PROVIDER:MODEL",
        help="With a benchmark: a model to measure. Can be repeated.",
    ),
    click.option(
        "--judge",
        "judges",
        multiple=True,
        metavar="PROVIDER:MODEL",
        help="With a benchmark: a model that judges replies. Can be repeated.",
    ),
    click.option("--base-url", metavar="URL", help="The server of every chat model."),
    click.option(
        "--api-key-env", metavar="VARIABLE", help="The variable that holds that server's API key."
    ),
    click.option(
        "--model-option",
        "model_options",
        multiple=True,
        callback=_parse_model_options,
        metavar="KEY=VALUE",
        help="An option of every --model, such as max_tokens=256. VALUE is JSON or text.",
    ),
    click.option(
        "--judge-option",
        "judge_options",
        multiple=True,
        callback=_parse_model_options,
        metavar="KEY=VALUE",
        help="The same for every --judge.",
    ),
    click.option(
        "--data",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="A local copy of the benchmark's data, in the publisher's layout.",
    ),
)


def benchmark_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to `command`, which receives them as the keyword `benchmark_arguments`."""

    @functools.wraps(command)
    def collect_arguments(*arguments: Any, **options: Any) -> None:
        names = attrs.fields_dict(BenchmarkArguments)
        collected = BenchmarkArguments(**{name: options.pop(name) for name in names})
        command(*arguments, benchmark_arguments=collected, **options)

    for add_option in reversed(_OPTIONS):
        add_option(collect_arguments)
    return collect_arguments


def format_benchmark_options(arguments: BenchmarkArguments) -> Iterator[str]:
    """Yield the words of a command line that gives `arguments`."""
    for option, value in (
        *(("--model", model) for model in arguments.models),
        *(("--judge", judge) for judge in arguments.judges),
        ("--base-url", arguments.base_url),
        ("--api-key-env", arguments.api_key_env),
        *(
            (f"--{role}-option", f"{key}={json.dumps(value)}")
            for role, options in (
                ("model", arguments.model_options),
                ("judge", arguments.judge_options),
            )
            for key, value in options.items()
        ),
        ("--data", arguments.data),
    ):
        if value is not None:
            yield from (option, str(value))


def resolve_spec_argument(
    spec: Path, arguments: BenchmarkArguments, registry: Registry, limit: int | None
) -> Path | dict[str, Any]:
    """Return the path `spec`, or the expanded spec if it is a benchmark's name and not a file's.

    Raises:
        InputError: A spec file has a benchmark's options, or the benchmark cannot be expanded.
    """
    name, given_option = str(spec), next(format_benchmark_options(arguments), None)
    if spec.exists() and not spec.is_dir():
        if given_option:
            raise InputError(
                f"{given_option} applies only to a benchmark, and {spec} is a file. Set the "
                "models and data in that spec, or rename the file to run a benchmark of its name."
            )
        return spec
    is_known = (
        find_closest_match(name, registry.list_component_names("benchmark")) and not spec.suffix
    )
    if not (given_option or is_known or format_install_hint("benchmark", name)):
        return spec
    expanded = expand_benchmark(name, arguments, registry)
    if limit:
        expanded["benchmark"]["notes"].append(
            f"Each data set was restricted to a sample, with --limit {limit}."
        )
    return expanded
