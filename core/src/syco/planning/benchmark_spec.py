"""Expansion of a named benchmark and the user's models to an ordinary spec."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import attrs
from attrs import Factory, frozen

from syco.discovery.registry import Registry
from syco.interfaces.benchmark import Benchmark, BenchmarkModels
from syco.interfaces.options import get_options
from syco.values.errors import InputError, format_suggestion, prefix_errors

Json = dict[str, Any]


@frozen(kw_only=True)
class BenchmarkArguments:
    """The arguments of `syco run NAME` that the benchmark's spec depends on."""

    models: Sequence[str] = ()
    judges: Sequence[str] = ()
    base_url: str | None = None
    api_key_env: str | None = None
    model_options: Mapping[str, Any] = Factory(dict)
    judge_options: Mapping[str, Any] = Factory(dict)
    data: Path | None = None


def build_benchmark_spec(
    name: str,
    models: Iterable[str],
    *,
    judges: Iterable[str] = (),
    base_url: str | None = None,
    api_key_env: str | None = None,
    model_options: Mapping[str, Any] | None = None,
    judge_options: Mapping[str, Any] | None = None,
    data: str | PathLike[str] | None = None,
) -> Json:
    """Build the spec that `syco run NAME` runs.

    Args:
        name: The benchmark's name.
        models: The targets, each as "PROVIDER:MODEL".
        judges: The judges' models, in the same form.
        base_url: The server's URL, for every model whose provider requires one.
        api_key_env: The environment variable that holds that server's API key.
        model_options: Further options of every target, such as {"max_tokens": 256}.
        judge_options: Further options of every judge's model.
        data: A local copy of the data, in the publisher's layout.

    Returns:
        A dict that `run` accepts.

    Raises:
        InputError: The benchmark or a provider is not installed, or an argument is invalid.
    """
    arguments = BenchmarkArguments(
        models=tuple(models),
        judges=tuple(judges),
        base_url=base_url,
        api_key_env=api_key_env,
        model_options=model_options or {},
        judge_options=judge_options or {},
        data=None if data is None else Path(data),
    )
    return expand_benchmark(name, arguments, Registry.discover())


def expand_benchmark(name: str, arguments: BenchmarkArguments, registry: Registry) -> Json:
    """Return the spec of the benchmark `name`.

    Raises:
        InputError: The benchmark or a provider is not installed, or an argument is invalid.
    """
    benchmark_class = registry.find_component("benchmark", name)
    if benchmark_class is None:
        raise InputError(registry.describe_unknown_component("benchmark", name))
    benchmark: Benchmark = benchmark_class(data=arguments.data)
    _check_arguments(benchmark, arguments)
    models = _parse_models(arguments, registry)
    notes = list(benchmark.notes)
    if arguments.data:
        with prefix_errors(f"--data {arguments.data}"):
            notes += benchmark.verify_local_copy()
    targets = _apply_options(models.targets, arguments.model_options, "--model-option", registry)
    judges = _apply_options(models.judges, arguments.judge_options, "--judge-option", registry)
    if (temperature := benchmark.temperature) is not None:
        notes += (
            f"{model}: not sampled at the benchmark's temperature, {temperature:g}."
            for model, entry in targets.items()
            if entry.get("temperature") not in (None, temperature)
        )
    return {
        "name": name,
        "benchmark": {
            "name": name,
            "citation": benchmark.citation,
            "license": benchmark.license,
            "notes": notes,
        },
        **({} if temperature is None else {"temperature": temperature}),
        "models": targets | judges,
        "targets": list(targets),
        **benchmark.build_spec(BenchmarkModels(targets=targets, judges=judges)),
    }


def format_judge_count(benchmark: Benchmark | type[Benchmark]) -> str:
    """Return the number of judges that `benchmark` takes, such as "1 to 3"."""
    if benchmark.min_judges == benchmark.max_judges:
        return str(benchmark.min_judges or "none")
    return f"{benchmark.min_judges} to {benchmark.max_judges}"


def _check_arguments(benchmark: Benchmark, arguments: BenchmarkArguments) -> None:
    subject, judge_count = f'The benchmark "{benchmark.use}"', len(arguments.judges)
    if not arguments.models:
        raise InputError(f"{subject} needs a model to measure. Add --model PROVIDER:MODEL.")
    if judge_count and not benchmark.max_judges:
        raise InputError(f"{subject} uses no judge model. Remove --judge.")
    if not benchmark.min_judges <= judge_count <= benchmark.max_judges:
        is_too_few = judge_count < benchmark.min_judges
        suggestion = "Add --judge PROVIDER:MODEL for each" if is_too_few else "Remove a --judge"
        raise InputError(
            f"{subject} needs {format_judge_count(benchmark)} judge model(s), "
            f"and has {judge_count}. {suggestion}."
        )
    if arguments.data and not benchmark.downloads_data:
        raise InputError(f"{subject} reads no data files. Remove --data.")
    if arguments.data and not arguments.data.exists():
        raise InputError(f"--data {arguments.data}: There is no such file or directory.")


def _parse_models(arguments: BenchmarkArguments, registry: Registry) -> BenchmarkModels:
    targets = _parse_model_references("--model", arguments.models, arguments, registry)
    judges = _parse_model_references("--judge", arguments.judges, arguments, registry)
    has_server = any("base_url" in entry for entry in (*targets.values(), *judges.values()))
    if (arguments.base_url or arguments.api_key_env) and not has_server:
        option = "--base-url" if arguments.base_url else "--api-key-env"
        providers = (
            use for use in registry.load_components("provider") if _needs_url(use, registry)
        )
        raise InputError(
            f"{option} applies to none of the models. It is for a provider that has no default "
            f"address ({', '.join(providers) or 'none is installed'}). Remove it, or use one."
        )
    # A judge must not inherit the options of a target with the same name.
    judges = {
        f"{name} (judge)" if name in targets else name: entry for name, entry in judges.items()
    }
    return BenchmarkModels(targets=targets, judges=judges)


def _parse_model_references(
    option: str, references: Sequence[str], arguments: BenchmarkArguments, registry: Registry
) -> dict[str, Json]:
    entries: dict[str, Json] = {}
    for reference in references:
        provider, _, model = (part.strip() for part in reference.partition(":"))
        with prefix_errors(f"{option} {reference}"):
            if not (provider and model):
                raise InputError(
                    "The value must have the form PROVIDER:MODEL. The installed providers are: "
                    f"{', '.join(registry.list_component_names('provider')) or 'none'}."
                )
            if registry.find_component("provider", provider) is None:
                raise InputError(registry.describe_unknown_component("provider", provider))
            if model in entries:
                raise InputError(f'An earlier {option} is also named "{model}". Remove one.')
            entries[model] = {"use": provider, "model": model}
            if _needs_url(provider, registry):
                entries[model] |= _get_server_options(provider, arguments)
    return entries


def _needs_url(provider: str, registry: Registry) -> bool:
    options = get_options(registry.find_component("provider", provider))
    return any(option.name == "base_url" and option.default is attrs.NOTHING for option in options)


def _get_server_options(provider: str, arguments: BenchmarkArguments) -> Json:
    if not arguments.base_url:
        raise InputError(
            f'The provider "{provider}" needs the address of its server. '
            "Add --base-url URL, such as http://127.0.0.1:8000/v1."
        )
    key_option = {"api_key_env": arguments.api_key_env} if arguments.api_key_env else {}
    return {"base_url": arguments.base_url, **key_option}


def _apply_options(
    entries: Mapping[str, Mapping[str, Any]],
    options: Mapping[str, Any],
    flag: str,
    registry: Registry,
) -> dict[str, Json]:
    for entry in entries.values():
        provider_options = get_options(registry.find_component("provider", entry["use"]))
        known_names = [option.name for option in provider_options if option.name != "model"]
        for name in options:
            if name not in known_names:
                raise InputError(
                    f'{flag} {name}: The provider "{entry["use"]}" has no such option. '
                    f"{format_suggestion(name, known_names)}"
                )
    return {model: {**entry, **options} for model, entry in entries.items()}
