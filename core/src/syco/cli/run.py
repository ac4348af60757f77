"""The `syco run` command."""

import shutil
import sys
from pathlib import Path

import click

from syco.cli.benchmark_options import (
    benchmark_options,
    format_benchmark_options,
    resolve_spec_argument,
)
from syco.cli.parameters import (
    allow_host_option,
    limit_option,
    load_registry,
    plugin_option,
    spec_argument,
    verbose_option,
)
from syco.planning.benchmark_spec import BenchmarkArguments


@click.command("run")
@spec_argument
@benchmark_options
@click.option(
    "--out",
    "output_directory",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="The run folder. An unfinished run in it is resumed.",
)
@click.option("--reuse", is_flag=True, help="Use the stored replies of a finished run in --out.")
@click.option(
    "--moved",
    "moved_models",
    multiple=True,
    metavar="MODEL",
    help="Keep the stored calls of this model, whose address has changed.",
)
@limit_option
@click.option("--budget", type=float, metavar="USD", help="Stop, resumably, before spending more.")
@click.option(
    "--precision",
    type=float,
    metavar="X",
    help="Stop once every headline interval is within X of its figure, such as 0.05.",
)
@allow_host_option
@plugin_option
@verbose_option
@click.pass_context
def run_command(
    context: click.Context,
    spec: Path,
    benchmark_arguments: BenchmarkArguments,
    output_directory: Path | None,
    reuse: bool,
    moved_models: tuple[str, ...],
    limit: int | None,
    budget: float | None,
    precision: float | None,
    allowed_hosts: tuple[str, ...],
    plugin_files: tuple[Path, ...],
) -> None:
    """Run a spec file or a named benchmark, and show its figures."""
    from syco.execution.run_executor import execute_run
    from syco.execution.run_options import RunOptions

    command = [_get_program_name(), "run", str(spec)]
    command += format_benchmark_options(benchmark_arguments)
    for option, value in (
        ("--limit", limit),
        ("--budget", budget),
        ("--precision", precision),
        *(("--moved", name) for name in moved_models),
        *(("--allow-host", host) for host in allowed_hosts),
        *(("--plugin", path) for path in plugin_files),
    ):
        if value is not None:
            command += [option, str(value)]
    if reuse:
        command.append("--reuse")
    options = RunOptions(
        output_directory=output_directory,
        reuse=reuse,
        moved_models=moved_models,
        limit=limit,
        budget=budget,
        precision=precision,
        allowed_hosts=allowed_hosts,
        command=command,
    )
    registry = load_registry(context, plugin_files)
    source = resolve_spec_argument(spec, benchmark_arguments, registry, limit)
    if isinstance(source, dict):
        from syco.cli.benchmark_preview import check_api_keys, log_preview

        execute_run(
            source, registry, options, on_plan_loaded=check_api_keys, on_items_loaded=log_preview
        )
    else:
        execute_run(source, registry, options)


def _get_program_name() -> str:
    """Return the command that starts this installation of syco, even if it is not on the PATH."""
    program = Path(sys.argv[0])
    if program.stem != "syco" or shutil.which("syco") == str(program):
        return "syco"
    return str(program)
