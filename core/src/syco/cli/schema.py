"""The `syco schema` command."""

import json
from pathlib import Path

import click

from syco.cli.parameters import load_registry, plugin_option
from syco.discovery.schema import generate_spec_schema


@click.command("schema")
@plugin_option
@click.pass_context
def schema_command(context: click.Context, plugin_files: tuple[Path, ...]) -> None:
    """Print the JSON Schema of a spec, for the installed plugins."""
    registry = load_registry(context, plugin_files)
    click.echo(json.dumps(generate_spec_schema(registry.load_all_components()), indent=1))
