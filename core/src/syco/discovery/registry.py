"""The installed plugins, and lookup of the components that they offer."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import EntryPoint, entry_points, version
from os import PathLike
from pathlib import Path
from typing import Any

from attrs import Factory, define, evolve, frozen

from syco.discovery.catalogue import format_install_hint, read_catalogue
from syco.discovery.class_validation import InvalidPluginError
from syco.discovery.plugin_loading import (
    collect_components,
    describe_load_error,
    import_plugin_file,
)
from syco.interfaces.component import Component
from syco.interfaces.kinds import BASE_CLASS_BY_KIND
from syco.values.errors import InputError, find_closest_match

logger = logging.getLogger(__name__)
PluginLoader = Callable[[], object]


@frozen
class Plugin:
    """A plugin.

    Attributes:
        name: Its distribution, module or file name.
        version: Its distribution's version, if it has one.
        offers: The names of its components and commands, by kind.
        error: The reason why it could not be loaded, if it could not.
    """

    name: str
    version: str
    offers: dict[str, list[str]] = Factory(dict)
    error: str | None = None

    @property
    def warning_message(self) -> str:
        """The message that reports `error`."""
        return f"Plugin {self.name} is broken and skipped: {self.error}"


@define
class Registry:
    """The plugins, with their component classes and commands.

    A built-in plugin is imported when something that it offers is first looked up. Until then, its
    offers are those in the catalogue. Every other plugin is imported when it is added.
    """

    plugins: list[Plugin] = Factory(list)
    _component_by_key: dict[tuple[str, str], Any] = Factory(dict)
    _pending_loader_by_index: dict[int, PluginLoader] = Factory(dict)

    @classmethod
    def discover(cls) -> "Registry":
        """Add every plugin in the entry point group `syco`, skipping any that is broken."""
        registry, catalogue, core_version = cls(), read_catalogue(), version("syco-core")
        installed = [
            (_read_plugin_metadata(entry_point), entry_point.load)
            for entry_point in entry_points(group="syco")
        ]

        def is_built_in(plugin: Plugin) -> bool:
            return plugin.version == core_version and plugin.name in catalogue

        # Built-in plugins come first, so that no other can take their names.
        installed.sort(key=lambda entry: (not is_built_in(entry[0]), entry[0].name))
        for index, (plugin, loader) in enumerate(installed):
            if is_built_in(plugin):
                registry.plugins.append(evolve(plugin, offers=catalogue[plugin.name].offers))
                registry._pending_loader_by_index[index] = loader
            else:
                registry.plugins.append(registry._load_plugin(plugin, loader))
        return registry

    def copy_with_plugins(self, plugins: Iterable[object]) -> "Registry":
        """Return a copy that also has `plugins`, which are file paths, modules or objects.

        Raises:
            InputError: One of them cannot be loaded, or offers nothing.
        """
        registry = Registry(
            [*self.plugins], dict(self._component_by_key), dict(self._pending_loader_by_index)
        )
        for plugin in plugins:
            if isinstance(plugin, str | PathLike):
                name, loader = str(plugin), partial(import_plugin_file, Path(plugin))
            else:
                name = getattr(plugin, "__name__", type(plugin).__name__)
                loader = partial(lambda loaded_plugin: loaded_plugin, plugin)
            added_plugin = registry._load_plugin(Plugin(name, ""), loader)
            if added_plugin.error:
                raise InputError(f"Plugin {name} cannot be loaded: {added_plugin.error}")
            if not added_plugin.offers:
                raise InputError(
                    f"Plugin {name} offers no component. Add a function such as "
                    "syco_pressures, marked @syco.hookimpl, that returns its classes."
                )
            registry.plugins.append(added_plugin)
        return registry

    @property
    def warnings(self) -> list[str]:
        """One message for each plugin that could not be loaded."""
        return [plugin.warning_message for plugin in self.plugins if plugin.error]

    def list_component_names(self, kind: str) -> list[str]:
        """Return the names of the components or commands of this `kind`, and import nothing."""
        return [name for plugin in self.plugins for name in plugin.offers.get(kind, ())]

    def find_component(self, kind: str, name: str) -> Any:
        """Return the component class or the command `name` of this `kind`, or None."""
        if (kind, name) not in self._component_by_key:
            self._load_pending_plugins(lambda plugin: name in plugin.offers.get(kind, ()))
        return self._component_by_key.get((kind, name))

    def load_components(self, kind: str) -> dict[str, Any]:
        """Return all component classes or commands of this `kind`, by name."""
        self._load_pending_plugins(lambda plugin: kind in plugin.offers)
        return {
            name: self._component_by_key[kind, name] for name in self.list_component_names(kind)
        }

    def load_all_components(self) -> dict[str, dict[str, type[Component]]]:
        """Import every plugin, and return all component classes by kind and name."""
        self._load_pending_plugins(lambda _: True)
        return {kind: self.load_components(kind) for kind in BASE_CLASS_BY_KIND}

    def list_judges_by_label(self, label: str) -> list[str]:
        """Return the names of the judges that can give `label`, and import nothing."""
        names = []
        for index, plugin in enumerate(self.plugins):
            for name in plugin.offers.get("judge", ()):
                if index in self._pending_loader_by_index:
                    labels = read_catalogue()[plugin.name].labels_by_judge[name]
                else:
                    labels = self._component_by_key["judge", name].gives
                if label in labels:
                    names.append(name)
        return names

    def find_plugin_by_component(self, kind: str, name: str) -> Plugin | None:
        """Return the plugin that offers the component or command `name` of this `kind`."""
        owners = (plugin for plugin in self.plugins if name in plugin.offers.get(kind, ()))
        return next(owners, None)

    def describe_unknown_component(self, kind: str, name: str) -> str:
        """Return the error message, with a fix, for a component `name` that is not installed."""
        problem = f'No {kind} named "{name}" is installed.'
        if install_hint := format_install_hint(kind, name):
            return f"{problem} {install_hint}"
        if match := find_closest_match(name, self.list_component_names(kind)):
            return f'{problem} Did you mean "{match}"?'
        installed_names = ", ".join(self.list_component_names(kind)) or "none"
        return (
            f"{problem} Installed: {installed_names}. Install the plugin that provides it, "
            "or pass its file with --plugin."
        )

    def _load_pending_plugins(self, is_needed: Callable[[Plugin], bool]) -> None:
        plugins, loader_by_index = self.plugins, self._pending_loader_by_index
        indices = [index for index in loader_by_index if is_needed(plugins[index])]
        # Otherwise each plugin's names would conflict with its own entry in the catalogue.
        for index in indices:
            plugins[index] = evolve(plugins[index], offers={})
        for index in indices:
            plugins[index] = self._load_plugin(plugins[index], loader_by_index.pop(index))
            if plugins[index].error:
                logger.warning("%s", plugins[index].warning_message)

    def _load_plugin(self, plugin: Plugin, loader: PluginLoader) -> Plugin:
        """Add the components of `plugin`, and return it with its offers or its error."""
        try:
            components = collect_components(loader())
            component_by_key = {
                (kind, name): component
                for kind, component_by_name in components.items()
                for name, component in component_by_name.items()
            }
            for kind, name in component_by_key:
                if owner := self.find_plugin_by_component(kind, name):
                    raise InvalidPluginError(f'The {kind} name "{name}" is taken by {owner.name}.')
        except (Exception, SystemExit) as error:
            return evolve(plugin, error=describe_load_error(error))
        self._component_by_key |= component_by_key
        return evolve(plugin, offers={kind: list(names) for kind, names in components.items()})


def _read_plugin_metadata(entry_point: EntryPoint) -> Plugin:
    if entry_point.dist is None:
        return Plugin(entry_point.name, "")
    metadata = entry_point.dist.metadata
    return Plugin(metadata["Name"], metadata["Version"])
