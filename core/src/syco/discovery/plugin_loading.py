"""Import of one plugin, and collection of what its hooks return."""

import sys
import traceback
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import pluggy

from syco.discovery.class_validation import InvalidPluginError, validate_component_class
from syco.discovery.hooks import API_VERSION, HookSpecifications
from syco.interfaces.kinds import BASE_CLASS_BY_KIND

COMMAND_KIND = "command"


def import_plugin_file(path: Path) -> object:
    """Execute the Python file at `path`, and return its module.

    Raises:
        InvalidPluginError: There is no such file.
    """
    module_spec = spec_from_file_location(f"syco_file_plugin_{path.stem}", path)
    if not (module_spec and module_spec.loader and path.is_file()):
        raise InvalidPluginError("There is no such Python file.")
    sys.modules[module_spec.name] = module = module_from_spec(module_spec)
    module_spec.loader.exec_module(module)
    return module


def collect_components(plugin: object) -> dict[str, dict[str, Any]]:
    """Return the component classes and the commands of `plugin`, by kind and name.

    Raises:
        InvalidPluginError: The plugin does not follow the plugin API.
        Exception: Anything that one of its hooks raises.
    """
    if (plugin_api_version := getattr(plugin, "SYCO_API", API_VERSION)) != API_VERSION:
        raise InvalidPluginError(
            f"It needs version {plugin_api_version} of the plugin API, and this syco has "
            f"version {API_VERSION}. Upgrade the older of the two."
        )
    # Each plugin has its own manager, so that a failure affects no other plugin.
    manager = pluggy.PluginManager("syco")
    manager.add_hookspecs(HookSpecifications)
    manager.register(plugin)
    manager.check_pending()
    components: dict[str, dict[str, Any]] = {}
    for kind in (*BASE_CLASS_BY_KIND, COMMAND_KIND):
        for hook_result in getattr(manager.hook, f"syco_{kind}s")():
            for component in hook_result:
                if kind != COMMAND_KIND:
                    validate_component_class(component, kind)
                name = component.name if kind == COMMAND_KIND else component.use
                components.setdefault(kind, {})[name] = component
    return components


def describe_load_error(error: BaseException) -> str:
    """Return the message of `error`, with its location if that is in the plugin's code."""
    if isinstance(error, InvalidPluginError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    description = f"{type(error).__name__}: {error}"
    if frame.filename.startswith("<") or Path(frame.filename).parent == Path(__file__).parent:
        return description
    return f"{description} ({frame.filename}, line {frame.lineno})"
