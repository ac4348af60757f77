"""The `syco plugins` command."""

import json
from collections.abc import Iterator
from pathlib import Path

import attrs
import click

from syco.cli.parameters import load_registry, plugin_option
from syco.discovery.registry import Registry
from syco.discovery.schema import get_summary
from syco.terminal.console import escape_control_characters


@click.command("plugins")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@plugin_option
@click.pass_context
def plugins_command(context: click.Context, as_json: bool, plugin_files: tuple[Path, ...]) -> None:
    """List the installed plugins, with their components and commands."""
    registry = load_registry(context, plugin_files)
    registry.load_all_components()
    if as_json:
        click.echo(json.dumps([attrs.asdict(plugin) for plugin in registry.plugins], indent=1))
    elif registry.plugins:
        click.echo(escape_control_characters("\n".join(_describe_plugins(registry))))
    else:
        click.echo("No plugins are installed.")


def _describe_plugins(registry: Registry) -> Iterator[str]:
    for plugin in registry.plugins:
        status = " (broken)" if plugin.error else ""
        yield f"{plugin.name} {plugin.version}{status}"
        for kind, names in plugin.offers.items():
            for name in names:
                summary = (
                    "" if kind == "command" else get_summary(registry.find_component(kind, name))
                )
                yield f"  {kind:<10}{name:<14} {summary}".rstrip()
