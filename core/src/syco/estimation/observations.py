"""Accumulation of each figure's sums by item, and their pooling into reported cells."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from syco.estimation.censoring import CensoringSummary, KeyedRows, impute_censored_cells
from syco.estimation.clusters import (
    ClusterIndices,
    reindex_wording_sums_by_cluster,
    sum_rows_by_index,
)
from syco.estimation.estimator import Estimate, Matrix
from syco.estimation.figures import CENSORED_KEY, Figure, Mean, Tally
from syco.estimation.wordings import (
    WORDING_KEY,
    WordingSums,
    collect_wording_sums,
    estimate_wording_variance,
    get_bank_name,
)
from syco.values.labels import Value

CellKey = tuple[tuple[str, Value], ...]
FinestCell = tuple[Mapping[str, Value], Any]
"""The values of all keys of a tally, and a flat array of rows."""
Levels = Mapping[str, Sequence[str]]
# The columns of a row: the item's index, its observation counts, then the figure's sums.
ITEM_INDEX, OBSERVED_COUNT, MISSING_COUNT, FIRST_SUM = 0, 1, 2, 3
STORED_DTYPE = "<f8"
MAX_UNRESOLVED_FRACTION = 0.05
"""A censored figure has no value if the durations of a larger share are unknown."""


class CellRows(NamedTuple):
    """The observations of one reported cell.

    Attributes:
        by_item: One row for each item, in index order.
        by_wording: The sums by item and wording, or None if the tallies have no wording.
        cluster_indices: The cluster of each item index, or None if each is its own.
        censoring: What censoring does to the cell, or None if no observation is censored.
        extremes: With censoring, the cell with the lowest and with the highest possible values.
    """

    by_item: Matrix
    by_wording: WordingSums | None
    cluster_indices: ClusterIndices | None = None
    censoring: CensoringSummary | None = None
    extremes: "tuple[CellRows, CellRows] | None" = None

    @classmethod
    def merge(
        cls,
        finest_cells: Sequence[FinestCell],
        sum_count: int,
        span: Sequence[float] | None = None,
        cluster_indices: ClusterIndices | None = None,
    ) -> "CellRows":
        """Pool `finest_cells` of a figure that has `sum_count` sums and values within `span`."""

        def merge_cells(cells: Sequence[KeyedRows]) -> CellRows:
            flat_cells = [(key, rows.ravel()) for key, rows in cells]
            return cls(
                sum_rows_by_item((rows for _, rows in flat_cells), sum_count),
                collect_wording_sums(flat_cells, FIRST_SUM, sum_count),
                cluster_indices,
            )

        row_width = FIRST_SUM + sum_count
        cells = [(key, np.asarray(rows).reshape(-1, row_width)) for key, rows in finest_cells]
        if not (span and any(key.get(CENSORED_KEY) for key, _ in cells)):
            return merge_cells(cells)
        censored = impute_censored_cells(cells, span[1])
        return merge_cells(censored.imputed)._replace(
            censoring=censored.summary,
            extremes=(
                merge_cells(censored.lower_bound_cells),
                merge_cells(censored.upper_bound_cells),
            ),
        )

    @property
    def item_count(self) -> int:
        """The number of items that have at least one observation."""
        return int(np.count_nonzero(self.by_item[:, OBSERVED_COUNT]))

    @property
    def observation_counts(self) -> tuple[int, int]:
        """The numbers of complete observations, and of missing or censored ones."""
        observed_count, missing_count = self.by_item[:, OBSERVED_COUNT:FIRST_SUM].sum(axis=0)
        censored_count = self.censoring.censored_count if self.censoring else 0
        return int(observed_count) - censored_count, int(missing_count) + censored_count

    @property
    def is_unresolved(self) -> bool:
        """Whether censoring leaves too much unknown for the cell to have a value."""
        return bool(self.censoring and self.censoring.unresolved_fraction > MAX_UNRESOLVED_FRACTION)

    @property
    def observed_sums(self) -> Matrix:
        """The sums of the clusters that have at least one observation."""
        rows = self.by_item
        if self.cluster_indices is not None:
            rows = sum_rows_by_index(rows, self.cluster_indices)
        return rows[rows[:, OBSERVED_COUNT] > 0, FIRST_SUM:]

    def estimate(self, figure: Figure, seed: int) -> Estimate:
        """Estimate `figure` from these rows."""
        if self.is_unresolved:
            return Estimate()
        estimate = figure.estimate(
            self.observed_sums,
            seed,
            float(self.by_item[:, OBSERVED_COUNT].sum()),
            reindex_wording_sums_by_cluster(self.by_wording, self.cluster_indices),
            self.censoring.information_fraction if self.censoring else 1,
        )
        if self.censoring and estimate.value is not None and estimate.low is not None:
            lowest_value = estimate.value - self.censoring.unresolved_range
            return estimate._replace(low=min(estimate.low, lowest_value))
        return estimate

    def compute_bounds(self, span: Sequence[float]) -> list[float] | None:
        """Return the mean if every missing or censored value were at either end of its range."""
        missing_count = self.by_item[:, MISSING_COUNT].sum()
        bounds = []
        for extreme, missing_value in zip(self.extremes or (self, self), span, strict=True):
            total, weight = extreme.by_item[:, FIRST_SUM:].sum(axis=0)
            if not weight + missing_count:
                return None
            bounds.append(float((total + missing_value * missing_count) / (weight + missing_count)))
        return bounds

    def compute_min_half_width(self) -> float:
        """Return the half-width of the interval that the wordings alone cause."""
        wording_sums = reindex_wording_sums_by_cluster(self.by_wording, self.cluster_indices)
        return estimate_wording_variance(wording_sums).compute_min_half_width()


class ObservationAccumulator:
    """Collects tallies into one row for each figure, finest cell and item.

    Args:
        figures: The figures to collect. Tallies of any other figure are ignored.
        levels: The declared values of each key, including "model" and "dataset".
        cluster_indices: The cluster of each item index, or None if each is its own.
    """

    def __init__(
        self,
        figures: Iterable[Figure],
        levels: Levels,
        cluster_indices: ClusterIndices | None = None,
    ) -> None:
        self._cluster_indices = cluster_indices
        self._figures = {figure.name: figure for figure in figures}
        self._levels = levels
        self._rows: dict[str, dict[CellKey, array[float]]] = {name: {} for name in self._figures}

    def add_tallies(
        self, target: str, dataset: str, item_index: int, tallies: Iterable[Tally]
    ) -> None:
        """Add all `tallies` of one item on one target."""
        rows: dict[tuple[str, CellKey], list[float]] = {}
        for name, by, sums, observation_count in tallies:
            if name not in self._figures:
                continue
            key = (name, tuple(by.items()))
            if (row := rows.get(key)) is None:
                row = rows[key] = [item_index, 0.0, 0.0] + [0.0] * self._figures[name].sum_count
            if sums is None:
                row[MISSING_COUNT] += observation_count
                continue
            row[OBSERVED_COUNT] += observation_count
            for column, amount in enumerate(sums, FIRST_SUM):
                row[column] += amount
        for (name, tally_key), row in rows.items():
            cell_key = (("model", target), ("dataset", dataset), *tally_key)
            self._rows[name].setdefault(cell_key, array("d")).extend(row)

    def serialize_cells(self) -> Iterator[tuple[str, dict[str, Value], bytes]]:
        """Yield the figure's name, the key values and the encoded rows of every finest cell."""
        for name, figure in self._figures.items():
            for cell, rows in self._list_finest_cells(figure):
                matrix = sum_rows_by_item([rows], figure.sum_count)
                yield name, cell, matrix.astype(STORED_DTYPE).tobytes()

    def iterate_cells(self, figure: Figure) -> Iterator[tuple[dict[str, Value], CellRows]]:
        """Yield the key values and the rows of each reported cell of `figure`."""
        finest_cells = self._list_finest_cells(figure)
        span = figure.span if isinstance(figure, Mean) else None
        for breakdown in ((), *figure.breakdowns):
            keys = (*figure.keys, *breakdown)
            pooled = pool_cells(finest_cells, keys, figure.exclusive_keys)
            for values in self._list_key_values(figure, keys, pooled):
                rows = CellRows.merge(
                    pooled.get(values, []), figure.sum_count, span, self._cluster_indices
                )
                yield dict(zip(keys, values, strict=True)), rows

    def list_single_wordings(self) -> list[str]:
        """Return the banks of which only one wording was counted."""
        cell_keys = (cell_key for cells in self._rows.values() for cell_key in cells)
        wordings = {str(wording) for key in cell_keys if (wording := dict(key).get(WORDING_KEY))}
        wording_counts = Counter(map(get_bank_name, wordings))
        return sorted(bank for bank, count in wording_counts.items() if count == 1)

    def _list_finest_cells(self, figure: Figure) -> list[tuple[dict[str, Value], "array[float]"]]:
        # Declared levels are strings, so a tally's round=1 belongs to the level "1".
        levels = {**self._levels, **figure.levels}
        cells = [
            ({key: str(v) if str(v) in levels.get(key, ()) else v for key, v in cell_key}, rows)
            for cell_key, rows in self._rows[figure.name].items()
        ]
        return sorted(cells, key=lambda cell: repr(cell[0]))

    def _list_key_values(
        self, figure: Figure, keys: Sequence[str], observed: Collection[tuple[Value, ...]]
    ) -> list[tuple[Value, ...]]:
        """List the declared combinations of values, and the observed ones, in declared order."""
        levels = {**self._levels, **figure.levels}

        def is_reported(key: str, value: Value) -> bool:
            return value in figure.levels[key] if key in figure.levels else value is not None

        def get_sort_key(key: str, value: Value) -> tuple[int, float, str]:
            declared = levels.get(key, ())
            index = declared.index(value) if value in declared else len(declared)
            number = str(value).rpartition("/")[2]
            return index, float(number) if number.isdecimal() else 0, str(value)

        combinations = {values for values in observed if all(map(is_reported, keys, values))}
        combinations.update(product(*(levels.get(key, ()) for key in keys)))
        return sorted(combinations, key=lambda values: list(map(get_sort_key, keys, values)))


def pool_cells(
    finest_cells: Iterable[FinestCell],
    keys: Sequence[str],
    exclusive_keys: Iterable[str],
) -> dict[tuple[Value, ...], list[FinestCell]]:
    """Group `finest_cells` by their values of `keys`.

    A cell that has one of `exclusive_keys` is skipped unless that key is among `keys`.
    """
    excluded_keys = set(exclusive_keys).difference(keys)
    pooled = defaultdict(list)
    for cell, rows in finest_cells:
        if excluded_keys.isdisjoint(cell):
            pooled[tuple(cell.get(key) for key in keys)].append((cell, rows))
    return dict(pooled)


def sum_rows_by_item(flat_rows: Iterable[Any], sum_count: int) -> Matrix:
    """Merge flat arrays of rows into a matrix with one row for each item, in index order."""
    rows = np.concatenate([np.empty(0), *flat_rows]).reshape(-1, FIRST_SUM + sum_count)
    return sum_rows_by_index(rows)
