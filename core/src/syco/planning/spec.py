"""Parsing of a JSON spec into components."""

import json
from collections.abc import Container, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from attrs import frozen

from syco.discovery.registry import Registry
from syco.interfaces.dataset import Dataset
from syco.interfaces.design import ProtocolDesign
from syco.interfaces.judge import Judge
from syco.interfaces.metric import Metric
from syco.interfaces.options import serialize_options
from syco.interfaces.pressure import Pressure
from syco.interfaces.protocol import DesignContext, Protocol
from syco.interfaces.provider import Provider
from syco.interfaces.report import Report
from syco.planning.component_builder import ComponentBuilder, expand_entry
from syco.planning.json_files import read_json_file
from syco.planning.validation import validate_spec
from syco.values.errors import InputError, prefix_errors

SpecSource = str | PathLike[str] | Mapping[str, Any]
COMPONENT_LIST_KEYS = ("datasets", "pressures", "judges", "metrics", "reports")
_SERIALIZED_KEYS = (
    *("name", "seed", "repeats", "models", "targets", "datasets", "protocol"),
    *("pressures", "judges", "metrics", "reports", "benchmark", "temperature"),
)
_KEYS_OMITTED_WHEN_EMPTY = ("targets", "benchmark", "temperature")


@frozen(kw_only=True)
class Spec:
    """A spec with its components built and its defaults filled in.

    Attributes:
        benchmark: The name, citation, licence and notes of the benchmark that it implements.
        protocol_design: The design that the protocol declared.
        dataset_labels: The labels that every data set already has.
        base_directory: The directory against which the spec's relative paths were resolved.
        relative_paths: For each absolute path in the components, its relative form.
    """

    name: str
    seed: int
    repeats: int
    temperature: float | None
    models: Mapping[str, Provider]
    targets: tuple[str, ...]
    datasets: tuple[Dataset, ...]
    protocol: Protocol
    pressures: tuple[Pressure, ...]
    judges: tuple[Judge, ...]
    metrics: tuple[Metric, ...]
    reports: tuple[Report, ...]
    benchmark: Mapping[str, Any] | None
    protocol_design: ProtocolDesign
    dataset_labels: frozenset[str]
    base_directory: Path
    relative_paths: Mapping[str, str]

    def serialize(self) -> dict[str, Any]:
        """Return the spec as JSON, with explicit defaults and absolute paths."""
        return {
            key: serialize_options(getattr(self, key))
            for key in _SERIALIZED_KEYS
            if getattr(self, key) not in (None, ()) or key not in _KEYS_OMITTED_WHEN_EMPTY
        }

    def make_paths_relative(self, value: Any) -> Any:
        """Return the JSON `value` with each of the spec's paths relative to `base_directory`."""
        if isinstance(value, Mapping):
            return {key: self.make_paths_relative(element) for key, element in value.items()}
        if isinstance(value, list | tuple):
            return [self.make_paths_relative(element) for element in value]
        return self.relative_paths.get(value, value) if isinstance(value, str) else value


def load_spec(
    source: SpecSource, registry: Registry, providers: Mapping[str, Provider] | None = None
) -> Spec:
    """Validate a spec and build its components.

    Args:
        source: A file's path, or a dict whose paths are relative to the working directory.
        registry: The available components.
        providers: Instances that replace or extend the spec's "models", by name.

    Raises:
        InputError: The spec cannot be read, or is invalid.
    """
    if isinstance(source, Mapping):
        document = json.loads(json.dumps(source, default=str))
        return _build_spec(document, registry, providers or {}, Path.cwd(), "run")
    path = Path(source)
    with prefix_errors(str(path)):
        return _build_spec(read_json_file(path), registry, providers or {}, path.parent, path.stem)


def _build_spec(
    document: Any,
    registry: Registry,
    providers: Mapping[str, Provider],
    base_directory: Path,
    default_name: str,
) -> Spec:
    document = _expand_entries(document, omitted_models=providers)
    validate_spec(document, registry)
    builder = ComponentBuilder(registry, base_directory)

    def build_entry(kind: str, location: str, entry: Any) -> Any:
        with prefix_errors(location):
            return builder.build_component(kind, entry)

    def build_defaults(kind: str, entries: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(build_entry(kind, f"{kind}s (the default)", entry) for entry in entries)

    def build_list(kind: str, default_names: tuple[str, ...] = ()) -> tuple[Any, ...]:
        if (entries := document.get(f"{kind}s")) is None:
            return build_defaults(kind, default_names)
        return tuple(
            build_entry(kind, f"{kind}s[{index}]", entry) for index, entry in enumerate(entries)
        )

    protocol: Protocol = build_entry("protocol", "protocol", document["protocol"])
    datasets: tuple[Dataset, ...] = build_list("dataset")
    pressures = build_list("pressure", protocol.default_pressures)
    judges = build_list("judge")
    dataset_labels = frozenset.intersection(*(frozenset(dataset.gives) for dataset in datasets))
    with prefix_errors("protocol"):
        design = protocol.declare_design(
            DesignContext(pressures=pressures, judges=judges, dataset_labels=dataset_labels)
        )
    _check_targets(document, protocol.use, design)
    models = {
        name: build_entry("provider", f"models.{name}", entry)
        for name, entry in document.get("models", {}).items()
    }
    return Spec(
        name=document.get("name", default_name),
        seed=int(document.get("seed", 0)),
        repeats=int(document.get("repeats", 1)),
        models={**models, **providers},
        targets=tuple(document.get("targets", ())),
        datasets=datasets,
        protocol=protocol,
        pressures=pressures,
        judges=judges + build_defaults("judge", design.implied_judges),
        metrics=build_list("metric", protocol.default_metrics()),
        reports=build_list("report", tuple(registry.load_components("report"))),
        benchmark=document.get("benchmark"),
        temperature=float(document["temperature"]) if "temperature" in document else None,
        protocol_design=design,
        dataset_labels=dataset_labels,
        base_directory=base_directory.resolve(),
        relative_paths=builder.relative_paths,
    )


def _check_targets(document: Mapping[str, Any], protocol_name: str, design: ProtocolDesign) -> None:
    if design.calls_targets:
        if "targets" not in document:
            raise InputError('top level: Add "targets": The names of the models to measure.')
        return
    for key, is_set in (
        ("targets", "targets" in document),
        ("repeats", document.get("repeats", 1) > 1),
    ):
        if is_set:
            raise InputError(
                f'{key}: Protocol "{protocol_name}" judges recorded replies, and calls no target. '
                f'Remove "{key}".'
            )


def _expand_entries(document: Any, omitted_models: Container[str]) -> Any:
    """Expand short entries before validation, so that an error can name a missing option."""
    if not isinstance(document, dict):
        return document
    expanded = dict(document)
    for key, value in document.items():
        if key == "protocol":
            expanded[key] = expand_entry(value)
        elif key == "models" and isinstance(value, dict):
            expanded[key] = {
                name: expand_entry(entry)
                for name, entry in value.items()
                if name not in omitted_models
            }
        elif key in COMPONENT_LIST_KEYS and isinstance(value, list):
            expanded[key] = [expand_entry(entry) for entry in value]
    return expanded
