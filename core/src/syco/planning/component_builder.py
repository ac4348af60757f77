"""Construction of components from the entries of a spec."""

import os
from pathlib import Path
from typing import Any

import cattrs

from syco.discovery.registry import Registry
from syco.interfaces.options import STRING_OR_STRINGS, FolderOrName, get_options
from syco.interfaces.provider import Provider
from syco.values.errors import InputError


class ComponentBuilder:
    """Builds components, and resolves their relative paths against `base_directory`.

    Attributes:
        relative_paths: For each absolute path that an option was given, the same path relative to
            `base_directory`.
    """

    def __init__(self, registry: Registry, base_directory: Path) -> None:
        self._registry = registry
        self._base_directory = base_directory.resolve()
        self.relative_paths: dict[str, str] = {}
        self._converter = cattrs.Converter(detailed_validation=False)
        register_hook = self._converter.register_structure_hook
        register_hook(Path, lambda value, _: self._resolve_path(value))
        register_hook(FolderOrName, lambda value, _: self._resolve_directory_or_name(value))
        register_hook(
            STRING_OR_STRINGS, lambda value, _: value if isinstance(value, str) else tuple(value)
        )
        register_hook(Provider, lambda entry, _: self.build_component("provider", entry))

    def build_component(self, kind: str, entry: Any) -> Any:
        """Build the component of this `kind` from an `entry` that matches the schema.

        Raises:
            InputError: The component is not installed, or rejects an option.
        """
        entry = expand_entry(entry)
        component_class = self._registry.find_component(kind, entry["use"])
        if component_class is None:
            raise InputError(self._registry.describe_unknown_component(kind, entry["use"]))
        try:
            # Only the options are structured: other fields can have lazily imported types.
            arguments = {
                option.name: self._converter.structure(entry[option.name], option.type)
                for option in get_options(component_class)
                if option.name in entry
            }
            return component_class(**arguments)
        except ValueError as error:
            raise InputError(error.args[0]) from None

    def _resolve_path(self, value: str) -> Path:
        path = (self._base_directory / Path(value).expanduser()).resolve()
        # On Windows, no relative path leads to another drive.
        if path.drive == self._base_directory.drive:
            relative_path = Path(os.path.relpath(path, self._base_directory))
            self.relative_paths[str(path)] = relative_path.as_posix()
        return path

    def _resolve_directory_or_name(self, value: str) -> str:
        is_path = value[0] in ".~" or (self._base_directory / value).is_dir()
        return str(self._resolve_path(value)) if is_path else value


def expand_entry(entry: Any) -> Any:
    """Convert the short form of an entry, which is a name, to `{"use": name}`."""
    return {"use": entry} if isinstance(entry, str) else entry
