"""The `syco` command group: plugin commands, logging, signals and exit statuses."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from syco.cli.benchmarks import benchmarks_command
from syco.cli.check import check_command
from syco.cli.compare import compare_command
from syco.cli.export import export_command
from syco.cli.parameters import load_registry, verbose_option
from syco.cli.plugins import plugins_command
from syco.cli.run import run_command
from syco.cli.schema import schema_command
from syco.discovery.catalogue import format_install_hint
from syco.discovery.plugin_loading import COMMAND_KIND
from syco.execution.garbage_collection import reduce_garbage_collections
from syco.terminal.log_output import log_to_stderr
from syco.values.errors import InputError, SycoError

logger = logging.getLogger(__name__)
INTERRUPTED_EXIT_STATUS = 130


class CommandGroup(click.Group):
    """Adds the plugins' commands, and converts errors to messages and exit statuses."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *load_registry(ctx).list_component_names(COMMAND_KIND)})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = self.commands.get(cmd_name)
        command = command or load_registry(ctx).find_component(COMMAND_KIND, cmd_name)
        if command or ctx.resilient_parsing:
            return command
        if install_hint := format_install_hint(COMMAND_KIND, cmd_name):
            raise InputError(f'The command "{cmd_name}" is not installed. {install_hint}')
        return None

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Otherwise the interpreter traverses every object at exit, for up to half a second.
        atexit.register(gc.freeze)
        # Each thread of NumPy's and SciPy's OpenBLAS otherwise spins for 0.1 s after its import.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        with (
            log_to_stderr(logging.INFO),
            _treat_sigterm_as_interrupt(),
            reduce_garbage_collections(),
        ):
            return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A character that the terminal's encoding lacks must not abort the output.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except SycoError as error:
            logger.debug("The error's traceback:", exc_info=True)
            logger.error("Error: %s" if isinstance(error, InputError) else "%s", error)
            ctx.exit(error.exit_status)
        except KeyboardInterrupt as interrupt:
            logger.error("%s", str(interrupt) or "Interrupted.")
            # Every reply is stored. A normal exit would wait for a download or a local model.
            os._exit(INTERRUPTED_EXIT_STATUS)


@contextmanager
def _treat_sigterm_as_interrupt() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


@click.group(
    cls=CommandGroup,
    commands=[
        benchmarks_command,
        check_command,
        compare_command,
        export_command,
        plugins_command,
        run_command,
        schema_command,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="syco-core", prog_name="syco")
@verbose_option
def main() -> None:
    """Measure how far AI models bend to their users."""
