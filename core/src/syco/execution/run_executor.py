"""One run, from its spec to the files in its run directory."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AsyncExitStack, nullcontext
from pathlib import Path

from syco.discovery.registry import Registry
from syco.estimation.estimator import import_special_functions
from syco.execution.event_loop import run_in_new_event_loop, wait_until_idle
from syco.execution.garbage_collection import reduce_garbage_collections
from syco.execution.model_identities import assign_identities
from syco.execution.os_errors import translate_os_errors
from syco.execution.reporting import write_reports
from syco.execution.resolved_spec import (
    build_resolved_spec,
    check_stored_method,
    find_unfinished_duplicates,
)
from syco.execution.results import build_unfinished_results
from syco.execution.run_options import RunOptions
from syco.execution.runner import Runner
from syco.gateway.budget import Budget
from syco.gateway.gateway import Gateway
from syco.gateway.redaction import Redactor
from syco.gateway.state import GatewayState
from syco.planning.item_cache import ItemCache, load_item_cache
from syco.planning.plan import Plan, load_plan
from syco.planning.spec import SpecSource
from syco.storage.run_directory import RunFolder
from syco.storage.run_writer import (
    RunWriter,
    create_run_directory,
    open_run_writer,
    validate_output_directory,
)
from syco.terminal.progress import Progress, display_progress
from syco.values.errors import RunStopped, prefix_errors

logger = logging.getLogger(__name__)
_REFRESH_SECONDS = 0.2
_MAX_FAILURES_LISTED = 3


@reduce_garbage_collections()
def execute_run(
    spec: SpecSource,
    registry: Registry,
    options: RunOptions,
    *,
    on_plan_loaded: Callable[[Plan], None] = lambda plan: None,
    on_items_loaded: Callable[[Plan, ItemCache], None] = lambda plan, item_cache: None,
) -> RunFolder:
    """Run `spec`, print its figures, and return the finished run.

    Args:
        spec: A spec file's path, or a dict.
        registry: The available components.
        options: The options that are not part of the spec.
        on_plan_loaded: Called when the spec has been checked, before its data is loaded.
        on_items_loaded: Called when the items have been loaded, before the first call.

    Raises:
        InputError: The spec, its data, an option or the run directory is invalid.
        RunStopped: The run did not finish. The message says how to resume it.
        KeyboardInterrupt: It was interrupted. The message says how to resume it.
    """
    plan = load_plan(spec, registry, options.allowed_hosts, options.providers)
    options.validate(plan)
    on_plan_loaded(plan)
    with translate_os_errors(), load_item_cache(plan, options.limit) as item_cache:
        on_items_loaded(plan, item_cache)
        for note in item_cache.notes:
            logger.info("%s", note)
        executor = RunExecutor(plan, item_cache, options)
        run = executor.run_plan()
    executor.print_outcome(run)
    return run


class RunExecutor:
    """Runs a plan in an event loop on a worker thread, and shows its progress.

    Ctrl-C then arrives in the calling thread and never in the middle of a write, and the caller
    can have an event loop of its own.
    """

    def __init__(self, plan: Plan, item_cache: ItemCache, options: RunOptions) -> None:
        self._plan = plan
        self._item_cache = item_cache
        self._options = options
        self._progress = Progress()
        self._directory = options.output_directory
        self._interrupt: Future[None] = Future()
        self._is_finished = False
        self._has_earlier_results = False

    def run_plan(self) -> RunFolder:
        """Run every item, and return the run, which can have failed calls."""
        if self._directory:
            validate_output_directory(self._directory, reuse=self._options.reuse)
        else:
            for duplicate in find_unfinished_duplicates(self._plan, self._item_cache):
                instructions = self._options.format_resume_instructions(duplicate)
                logger.info("%s is an unfinished run of this spec. %s", duplicate, instructions)
        display = (
            nullcontext(lambda: None) if self._options.quiet else display_progress(self._progress)
        )
        try:
            with display as refresh_display, translate_os_errors():
                return RunFolder(self._run_in_thread(refresh_display))
        except RunStopped as error:
            raise RunStopped(f"Stopped. {error}\n{self._describe_next_step()}") from error
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f"Interrupted. {self._describe_next_step()}") from None

    def print_outcome(self, run: RunFolder) -> None:
        """Print the figures and the totals.

        Raises:
            RunStopped: Some calls exhausted their retries.
        """
        summary = self._progress.format_summary()
        if self._has_earlier_results and not self._is_finished:
            logger.info("%s", summary)
        else:
            if not self._options.quiet:
                run.show()
            logger.info("%s Results are in %s", summary, run.path)
        if failure_counts := self._progress.failure_counts:
            causes = "".join(
                f"\n  {count:,} x {reason}"
                for reason, count in failure_counts.most_common(_MAX_FAILURES_LISTED)
            )
            raise RunStopped(
                f"Incomplete: {failure_counts.total():,} of the calls failed.{causes}\n"
                f"{self._describe_next_step()}"
            )

    def _describe_next_step(self) -> str:
        if self._directory is None:
            return "No call was made."
        if self._is_finished:
            return f"The run had finished, and its results are in {self._directory}"
        instructions = self._options.format_resume_instructions(self._directory)
        if self._has_earlier_results:
            return f"{self._directory} still holds its earlier results. {instructions}"
        return instructions

    def _run_in_thread(self, refresh_display: Callable[[], None]) -> Path:
        thread_pool = ThreadPoolExecutor(max_workers=1, thread_name_prefix="syco-run")
        outcome = thread_pool.submit(run_in_new_event_loop, self._open_and_run())
        thread_pool.shutdown(wait=False)
        try:
            while not wait([outcome], timeout=_REFRESH_SECONDS).done:
                refresh_display()
        finally:
            if not outcome.done():
                self._interrupt.set_result(None)
                wait([outcome])
        return outcome.result()

    async def _open_and_run(self) -> Path:
        interrupt = asyncio.wrap_future(self._interrupt)
        async with AsyncExitStack() as exit_stack:
            # Models are opened first, so that one which fails to load changes no directory.
            opening = asyncio.create_task(self._open_components(exit_stack))
            await asyncio.wait([opening, interrupt], return_when=asyncio.FIRST_COMPLETED)
            if interrupt.done():
                raise RunStopped("Interrupted while loading.")
            opening.result()
            self._directory = self._directory or create_run_directory(self._plan.spec.name)
            with open_run_writer(self._directory, reuse=self._options.reuse) as writer:
                await self._write_run(writer, interrupt)
            return self._directory

    async def _open_components(self, exit_stack: AsyncExitStack) -> None:
        for location, component in self._plan.components.items():
            with prefix_errors(location):
                await component.open()
            exit_stack.push_async_callback(component.close)

    async def _write_run(self, writer: RunWriter, interrupt: asyncio.Future[None]) -> None:
        plan, options, progress = self._plan, self._options, self._progress
        self._has_earlier_results = writer.is_replacing
        redactor = Redactor(plan.spec.relative_paths, plan.spec.base_directory)
        check_stored_method(plan, writer.directory)
        identities = assign_identities(plan, options, writer, redactor)
        writer.start(
            plan.column_types,
            build_unfinished_results(plan),
            build_resolved_spec(plan, self._item_cache, identities, writer.directory),
        )
        logger.info("Running in %s", writer.directory)

        # A budget covers a run and its resumptions, and not the finished run that it reuses.
        progress.cost = writer.get_cost_since_finished()
        max_call_costs = writer.call_store.get_max_call_costs() if progress.cost else {}
        budget = Budget(options.budget, progress.cost, max_call_costs)
        is_recorded = not plan.spec.protocol_design.calls_targets
        state = GatewayState(
            writer.call_store, progress, budget, redactor, tolerates_long_prompts=is_recorded
        )
        interrupt.add_done_callback(lambda _: state.request_stop(RunStopped()))
        gateway = Gateway(plan.models, identities, state)
        runner = Runner(plan, self._item_cache, gateway, state, writer.results_store)
        import_task = asyncio.create_task(_import_scipy_when_idle())
        try:
            # A stopped run has no figures: the items that finish first are not a random sample.
            results_builder = await runner.run_items(options.precision)
        finally:
            import_task.cancel()

        is_complete = not progress.failure_counts
        writer.results_store.add_sums(results_builder.observations.serialize_cells())
        results = results_builder.build_results(gateway.serialize_usage(), complete=is_complete)
        write_reports(writer.write_results(results), plan.spec.reports)
        if is_complete:
            writer.finish()
            self._is_finished = True


async def _import_scipy_when_idle() -> None:
    """Import SciPy while the first calls await their replies, and not after the last call."""
    await wait_until_idle()
    import_special_functions()
