"""Running a spec's reports on a run directory."""

from collections.abc import Sequence

from syco.discovery.registry import Registry
from syco.execution.os_errors import translate_os_errors
from syco.interfaces.report import Report
from syco.storage.files import RESULTS_FILE, write_json
from syco.storage.run_directory import RunFolder
from syco.storage.run_writer import lock_run_directory


def write_reports(run: RunFolder, reports: Sequence[Report]) -> None:
    """Let each of `reports` amend `results.json`, and then write its files."""
    results = run.results()
    for report in reports:
        results = report.amend(run, results)
    write_json(run.path / RESULTS_FILE, results)
    for report in reports:
        report.write(run)


def update_reports(run: RunFolder) -> None:
    """Run every installed report on a run again, with any options that the run's spec gave it.

    Args:
        run: A run that has figures.

    Raises:
        InputError: The run cannot be read, is not writable, or is locked by another process.
        RunStopped: The disk is full, or a report raised an `OSError`.
    """
    from syco.planning.component_builder import ComponentBuilder

    registry = Registry.discover()
    entry_by_name = {entry["use"]: entry for entry in run.resolved()["spec"]["reports"]}
    builder = ComponentBuilder(registry, run.spec_directory)
    reports = [
        builder.build_component("report", entry_by_name.get(name, name))
        for name in registry.load_components("report")
    ]
    with lock_run_directory(run.path), translate_os_errors():
        _add_trial_groups(run, registry)
        write_reports(run, reports)


def _add_trial_groups(run: RunFolder, registry: Registry) -> None:
    """Add the trial groups, and each figure's use of them, to results that do not have them."""
    from syco.planning.recorded_design import rebuild_design

    results = run.results()
    if "trial_groups" in results or not (design := rebuild_design(run, registry)):
        return
    groups = design.protocol_design.trial_groups
    results["trial_groups"] = {group.name: group.columns for group in groups}
    for figure in design.figures:
        if definition := results.get("definitions", {}).get(figure.name):
            serialized = figure.serialize()
            for key in ("trial_groups", "trial_labels", "level_labels"):
                definition[key] = serialized[key]
    write_json(run.path / RESULTS_FILE, results)
