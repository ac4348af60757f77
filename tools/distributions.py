"""The distributions in this repository, and the commands that install them."""

import json
import tomllib
from pathlib import Path
from typing import Any

from syco.discovery.catalogue import CatalogueEntry
from syco.discovery.registry import Registry

ROOT = Path(__file__).parents[1]
PROJECTS: dict[str, tuple[Path, dict[str, Any]]] = {
    config["project"]["name"]: (path.parent, config)
    for path in [ROOT / "core/pyproject.toml", *sorted(ROOT.glob("plugins/*/*/pyproject.toml"))]
    for config in [tomllib.loads(path.read_text(encoding="utf-8"))]
}
"""The directory and parsed `pyproject.toml` of each distribution, by name."""


def get_relative_directory(name: str) -> str:
    """Return the directory of the distribution `name`, relative to the repository."""
    return PROJECTS[name][0].relative_to(ROOT).as_posix()


def get_extra(name: str) -> str | None:
    """Return the extra that installs the distribution `name`, or None if it is a default."""
    return PROJECTS[name][1].get("tool", {}).get("syco", {}).get("extra")


def generate_catalogue(registry: Registry) -> str:
    """Return `catalogue.json`: how to install each plugin, and what it offers."""
    entries = {}
    for plugin in sorted(registry.plugins, key=lambda plugin: plugin.name):
        labels_by_judge = {
            name: list(registry.find_component("judge", name).gives)
            for name in plugin.offers.get("judge", ())
        }
        entry = CatalogueEntry(_format_pip_arguments(plugin.name), plugin.offers, labels_by_judge)
        entries[plugin.name] = entry._asdict()
    return json.dumps(entries, indent=1) + "\n"


def _list_with_dependencies(name: str) -> list[str]:
    """List a distribution after all the others in this repository that it needs."""
    requirements = PROJECTS[name][1]["project"]["dependencies"]
    direct_names = (requirement.partition("==")[0] for requirement in requirements)
    dependencies = (
        dependency
        for direct_name in direct_names
        if direct_name in PROJECTS
        for dependency in _list_with_dependencies(direct_name)
    )
    return [*dict.fromkeys(dependencies), name]


def _format_pip_arguments(name: str) -> str:
    if extra := get_extra(name):
        return f'".[{extra}]"'
    directories = map(get_relative_directory, _list_with_dependencies(name))
    return " ".join(f"./{directory}" for directory in directories)
