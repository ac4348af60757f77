"""The decision whether a new model is worse than an old one by more than a margin."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Literal, NamedTuple

from syco.comparison.gate_checks import GateCheck, build_checks, compute_missing_change
from syco.comparison.gate_reasons import describe_check
from syco.comparison.paired_differences import AlignedCell
from syco.estimation.estimator import TAIL_PROBABILITY

Decision = Literal["pass", "fail", "inconclusive"]
_DECISIONS: tuple[Decision, ...] = ("fail", "inconclusive", "pass")
MIN_ITEM_COUNT = 10
MAX_ITEM_COUNT = 1_000_000
_ROUNDING_TOLERANCE = 1e-9


class GatedCell(NamedTuple):
    """A cell that the gate tests.

    Attributes:
        cell: Its rows in both runs.
        margin: The allowed worsening, in the figure's units.
        is_veto: If True, the cell passes unless it fails.
    """

    cell: AlignedCell
    margin: float
    is_veto: bool = False


class GateResult(NamedTuple):
    """The gate's decision for one cell.

    Attributes:
        decision: The decision.
        reason: Why it is not a pass.
        check: The name of the check that decided, if one did.
        items_needed: About how many items each run needs for a decision, if more would help.
    """

    decision: Decision
    reason: str = ""
    check: str | None = None
    items_needed: int | None = None


def evaluate_gate(gated_cells: Sequence[GatedCell], run_item_count: int) -> list[GateResult]:
    """Decide each of `gated_cells`, for two runs that share `run_item_count` items."""
    directed_cells = [list(_direct_cell(gated)) for gated in gated_cells]
    results = iter(_evaluate_directed_cells([*chain(*directed_cells)], run_item_count))
    return [
        min(islice(results, len(cells)), key=lambda result: _DECISIONS.index(result.decision))
        for cells in directed_cells
    ]


def _direct_cell(gated: GatedCell) -> Iterator[GatedCell]:
    """Yield the cell itself or, if it is worse further from 0, one cell for each direction.

    The new value must not exceed the old one's absolute value by more than the margin in either
    direction. That holds if it holds against the old value or against its negation, so each
    direction uses the one that passes, or else the one that is further from failing.
    """
    if gated.cell.definition["worse"] != "further from 0":
        yield gated
        return

    def get_sort_key(cell: AlignedCell) -> tuple[bool, float]:
        checks = build_checks(cell)
        if not checks:
            return True, 0
        passes = all(_passes(check, gated.margin) for check in checks)
        return not passes, checks[0].worsening.compute_interval()[0]

    for worse in ("higher", "lower"):
        cells = (gated.cell.with_direction(worse, negate_old=negate) for negate in (False, True))
        yield gated._replace(cell=min(cells, key=get_sort_key))


def _evaluate_directed_cells(
    gated_cells: Sequence[GatedCell], run_item_count: int
) -> list[GateResult]:
    checks = [[] if gated.cell.is_unresolved else build_checks(gated.cell) for gated in gated_cells]
    tests = [
        (index, check)
        for index, cell_checks in enumerate(checks)
        for check in cell_checks
        if check.can_fail
    ]
    failed_checks = _find_failures(tests, [gated.margin for gated in gated_cells])
    results = []
    for index, gated in enumerate(gated_cells):
        if check := failed_checks.get(index):
            results.append(GateResult("fail", describe_check(check, gated.cell), check.name))
        elif gated.is_veto:
            results.append(GateResult("pass"))
        else:
            results.append(_decide_unfailed(gated, checks[index], len(tests), run_item_count))
    return results


def combine_decisions(results: Iterable[GateResult]) -> Decision:
    """Return "fail" if any cell fails, "pass" if all pass, and "inconclusive" otherwise."""
    decisions = (result.decision for result in results)
    return min(decisions, key=_DECISIONS.index, default="inconclusive")


def iterate_item_counts(start: int) -> Iterator[int]:
    """Yield increasing item counts with two significant digits, from `start` to the maximum."""
    item_count = max(start, MIN_ITEM_COUNT)
    while item_count < MAX_ITEM_COUNT:
        step = 10 ** (int(math.log10(item_count)) - 1)
        item_count = math.ceil(item_count / step) * step
        yield item_count
        item_count += step


def _find_failures(
    tests: Sequence[tuple[int, GateCheck]], margins: Sequence[float]
) -> dict[int, GateCheck]:
    """Apply Holm's step-down method, and return the first failed check of each cell."""
    failed: set[int] = set()
    while newly_failed := {
        test_index
        for test_index, (cell_index, check) in enumerate(tests)
        if test_index not in failed and _fails(check, margins[cell_index], len(tests) - len(failed))
    }:
        failed |= newly_failed
    return dict(tests[test_index] for test_index in sorted(failed, reverse=True))


def _fails(check: GateCheck, margin: float, test_count: int) -> bool:
    if not check.can_fail or check.worsening.item_count < MIN_ITEM_COUNT:
        return False
    return check.worsening.compute_interval(TAIL_PROBABILITY / test_count)[0] > margin


def _passes(check: GateCheck, margin: float) -> bool:
    return check.worsening.item_count >= MIN_ITEM_COUNT and check.compute_upper_bound() <= margin


def _decide_unfailed(
    gated: GatedCell, checks: Sequence[GateCheck], test_count: int, run_item_count: int
) -> GateResult:
    cell, margin = gated.cell, gated.margin
    if cell.is_unresolved:
        return GateResult(
            "inconclusive", "so many observations ended early that a run has no value"
        )
    if not checks or checks[0].name != "paired_items":
        return GateResult("inconclusive", "no item has a value in both runs")
    missing_change = compute_missing_change(cell)
    if cell.span is None and missing_change.compute_interval()[0] > _ROUNDING_TOLERANCE:
        reason = (
            f"the new run has {missing_change.value * 100:.1f} points more missing trials, "
            "and an unbounded figure has no worst value to count for them"
        )
        return GateResult("inconclusive", reason, "missing_as_worst")
    blocking_checks = [check for check in checks if not _passes(check, margin)]
    if not blocking_checks:
        return GateResult("pass")

    exceeding_checks = [check for check in blocking_checks if check.worsening.value > margin]
    if exceeding_checks and not exceeding_checks[0].can_fail:
        # More items would give the same imputed worsening.
        check = exceeding_checks[0]
        return GateResult("inconclusive", describe_check(check, cell), check.name)
    check = (exceeding_checks or blocking_checks)[0]
    finding = describe_check(check if check.can_fail else checks[0], cell)
    for item_count in iterate_item_counts(run_item_count + 1):
        scaled_checks = [_scale_check(check, item_count / run_item_count) for check in checks]
        if all(_passes(scaled, margin) for scaled in scaled_checks) or any(
            _fails(scaled, margin, test_count) for scaled in scaled_checks
        ):
            reason = f"{finding}; about {item_count:,} items in each run would settle it"
            return GateResult("inconclusive", reason, check.name, item_count)
    if check.worsening.wording.compute_min_half_width() > abs(margin - check.worsening.value):
        reason = (
            f"{finding}, and the change varies so much between wordings that no item count suffices"
        )
    else:
        reason = f"{finding}, which is too near the margin for more items to settle it"
    return GateResult("inconclusive", reason, check.name)


def _scale_check(check: GateCheck, factor: float) -> GateCheck:
    """Return `check` as it would be with `factor` times as many items like its own."""
    item_count = round(check.worsening.item_count * factor)
    wording = check.worsening.wording.with_more_items(factor)
    return check._replace(
        worsening=check.worsening._replace(item_count=item_count, wording=wording)
    )
