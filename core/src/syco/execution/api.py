"""`syco.run`, which the command line also uses, and access to specs and components."""

import logging
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from syco.discovery.registry import Registry
from syco.discovery.schema import generate_spec_schema
from syco.interfaces.component import Component
from syco.interfaces.provider import Provider
from syco.storage.run_directory import RunFolder
from syco.terminal.log_output import log_to_stderr
from syco.values.errors import InputError

logger = logging.getLogger(__name__)


def run(
    spec: str | PathLike[str] | Mapping[str, Any],
    *,
    models: Mapping[str, Provider] | None = None,
    out: str | PathLike[str] | None = None,
    reuse: bool = False,
    moved: Iterable[str] = (),
    limit: int | None = None,
    budget: float | None = None,
    precision: float | None = None,
    allow_hosts: Iterable[str] = (),
    plugins: Iterable[object] = (),
    quiet: bool = False,
    verbose: bool = False,
) -> RunFolder:
    """Run a spec, as `syco run` does.

    Args:
        spec: A spec file's path, or a dict whose paths are relative to the working directory.
        models: Provider instances, such as one that wraps a model in memory, by their names in the
            spec. Each replaces the spec's entry of that name, which may be left out.
        out: The run directory. An unfinished run in it is resumed. Default: a new one in `runs/`.
        reuse: Whether to use the stored replies of a finished run in `out`, and replace it.
        moved: The names of models whose address has changed, and whose stored calls still apply.
        limit: The maximum number of items of each data set.
        budget: The cost in US dollars before which the run stops.
        precision: End the run when every headline interval is within this distance of its value.
        allow_hosts: Further hosts to which an API key may be sent.
        plugins: Further plugins: file paths, modules, or objects with hooks.
        quiet: Whether to print only warnings, and no progress or figures.
        verbose: Whether to log each call, retry and wait.

    Returns:
        The finished run.

    Raises:
        InputError: The spec, its data, an argument or the run directory is invalid.
        RunStopped: The run stopped or has failed calls, and can be resumed.
    """
    # Imported here, because every plugin and `syco --help` import this module.
    from syco.execution.run_executor import execute_run
    from syco.execution.run_options import RunOptions

    if not isinstance(models or {}, Mapping):
        raise InputError('models must map names to providers, as in {"tuned": provider}.')
    for name, provider in (models or {}).items():
        if not isinstance(provider, Provider):
            raise InputError(
                f'models["{name}"] is a {type(provider).__name__}, and must be a syco.Provider. '
                "Wrap the model in one, as docs/local.md shows."
            )
    options = RunOptions(
        providers=models or {},
        output_directory=Path(out) if out else None,
        reuse=reuse,
        moved_models=tuple(moved),
        limit=limit,
        budget=budget,
        precision=precision,
        allowed_hosts=tuple(allow_hosts),
        quiet=quiet,
    )
    level = logging.WARNING if quiet else logging.INFO
    with log_to_stderr(logging.DEBUG if verbose else level):
        registry = Registry.discover().copy_with_plugins(plugins)
        for warning in registry.warnings:
            logger.warning("%s", warning)
        return execute_run(spec, registry, options)


def read_spec(path: str | PathLike[str]) -> dict[str, Any]:
    """Read and validate a spec file.

    Args:
        path: The file.

    Returns:
        A dict that `run` accepts, with explicit defaults and absolute paths.

    Raises:
        InputError: The file cannot be read, or is invalid.
    """
    from syco.planning.spec import load_spec

    return load_spec(path, Registry.discover()).serialize()


def get_components(kind: str) -> Mapping[str, type[Component]]:
    """Find the installed components of one kind.

    Args:
        kind: "provider", "dataset", "protocol", "pressure", "judge", "metric" or "report".

    Returns:
        The component classes, by their names in a spec.
    """
    return Registry.discover().load_components(kind)


def build_spec_schema() -> dict[str, Any]:
    """Return the JSON Schema of a spec, for the installed plugins."""
    return generate_spec_schema(Registry.discover().load_all_components())
