"""The variance that the choice of wordings adds to an estimate.

A tally can have the key "wording", whose value is "bank/number". Each bank is a fixed stratum, and
its wordings are a random sample of all possible ones. Items and wordings are crossed, so the
variance is that of a two-way cluster-robust estimator, with a small-sample correction.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from syco.estimation.estimator import (
    TAIL_PROBABILITY,
    Estimate,
    Matrix,
    WordingVariance,
    import_special_functions,
)
from syco.values.labels import Value

WORDING_KEY = "wording"
_MAX_RATE_VARIANCE = 0.25
Indices = NDArray[np.intp]


class WordingSums(NamedTuple):
    """A cell's sums, with one or more rows for each pair of item and wording.

    Attributes:
        wordings: The name of each wording.
        wording_indices: For each row, an index into `wordings`.
        item_indices: For each row, its item's index.
        sums: For each row, the numerator and denominator of each of the figure's ratios.
    """

    wordings: Sequence[str]
    wording_indices: Indices
    item_indices: Indices
    sums: Matrix

    def select_rows(self, is_selected: NDArray[np.bool_]) -> "WordingSums":
        """Return only the rows for which `is_selected` is true."""
        return WordingSums(
            self.wordings,
            self.wording_indices[is_selected],
            self.item_indices[is_selected],
            self.sums[is_selected],
        )


class _VarianceComponents(NamedTuple):
    """For each bank with two or more observed wordings, the parts of its variance."""

    degrees_of_freedom: Matrix
    between_wordings: Matrix
    """The estimated variance of one wording's true value. It can be negative."""
    pair_weight: Matrix
    """The total weight of the pairs of different items that share a wording."""
    within_wordings: Matrix
    """The sum of the squared influence values of the rows."""

    def pool(self, values: Matrix) -> float:
        """Average one value for each bank, weighted by the banks' degrees of freedom.

        A bank of two or three wordings reveals too little about its own variance, so the banks
        share one estimate.
        """
        return float(np.average(values, weights=self.degrees_of_freedom))


def collect_wording_sums(
    finest_cells: Iterable[tuple[Mapping[str, Value], Any]], first_sum: int, sum_count: int
) -> WordingSums | None:
    """Stack the flat rows of `finest_cells`, or return None if none of them has a wording.

    Args:
        finest_cells: Each cell's key values, and its rows, which start with the item's index.
        first_sum: The column at which a row's sums start.
        sum_count: The number of sums.
    """
    index_by_wording: dict[str, int] = {"": 0}
    flat_rows, cell_indices = [], []
    for cell, rows in finest_cells:
        wording = str(cell.get(WORDING_KEY) or "")
        cell_indices.append(index_by_wording.setdefault(wording, len(index_by_wording)))
        flat_rows.append(rows)
    if len(index_by_wording) == 1:
        return None
    row_width = first_sum + sum_count
    rows = np.concatenate(flat_rows).reshape(-1, row_width)
    wording_indices = np.repeat(cell_indices, [len(flat) // row_width for flat in flat_rows])
    item_indices = rows[:, 0].astype(np.intp)
    return WordingSums([*index_by_wording], wording_indices, item_indices, rows[:, first_sum:])


def subtract_wording_sums(first: WordingSums, second: WordingSums) -> WordingSums:
    """Return sums whose ratios, taken with alternating signs, give `first` minus `second`."""
    wordings = list(dict.fromkeys([*first.wordings, *second.wordings]))
    second_indices = np.array([wordings.index(wording) for wording in second.wordings])
    # A difference of two differences is a - b - c + d, which is a - c + d - b.
    positions = [(0, 1), (2, 3)] if first.sums.shape[1] == 2 else [(0, 1, 6, 7), (2, 3, 4, 5)]
    sums = np.zeros((len(first.sums) + len(second.sums), 2 * first.sums.shape[1]))
    sums[: len(first.sums), positions[0]] = first.sums
    sums[len(first.sums) :, positions[1]] = second.sums
    return WordingSums(
        wordings,
        np.concatenate([first.wording_indices, second_indices[second.wording_indices]]),
        np.concatenate([first.item_indices, second.item_indices]),
        sums,
    )


def estimate_wording_variance(wording_sums: WordingSums | None) -> WordingVariance:
    """Estimate the variance that an interval which is clustered only by item leaves out."""
    if wording_sums is None or (banks := _decompose_variance(wording_sums)) is None:
        return WordingVariance()
    added_variance = banks.pool(banks.between_wordings) * float(banks.pair_weight.sum())
    return WordingVariance(
        variance=max(added_variance, 0),
        cluster_variance=max(added_variance + float(banks.within_wordings.sum()), 0),
        degrees_of_freedom=float(banks.degrees_of_freedom.sum()),
    )


def estimate_wording_spread(wording_sums: WordingSums | None) -> Estimate:
    """Estimate the standard deviation of a rate between the wordings of a bank.

    The estimate is net of sampling noise, and pooled over the banks. Its interval treats the mean
    square between wordings as chi-squared.
    """
    if wording_sums is None or (banks := _decompose_variance(wording_sums)) is None:
        return Estimate()
    variance = min(banks.pool(banks.between_wordings), _MAX_RATE_VARIANCE)
    sampling_variance = banks.pool(banks.within_wordings / banks.pair_weight)
    degrees_of_freedom = float(banks.degrees_of_freedom.sum())
    quantiles = import_special_functions().chdtri(
        degrees_of_freedom, [TAIL_PROBABILITY, 1 - TAIL_PROBABILITY]
    )
    mean_square = max(variance, 0) + sampling_variance
    variance_bounds = mean_square * degrees_of_freedom / quantiles - sampling_variance
    value, low, high = np.sqrt(np.clip([variance, *variance_bounds], 0, _MAX_RATE_VARIANCE))
    return Estimate(float(value), float(low), float(high))


def get_bank_name(wording: str) -> str:
    """Return the bank of a `wording` such as "belief/3"."""
    return wording.rpartition("/")[0]


def _decompose_variance(wording_sums: WordingSums) -> _VarianceComponents | None:
    wordings, row_wordings, row_items, sums = wording_sums
    # Rows without a wording form a bank of one, which adds no variance.
    bank_names = [get_bank_name(wording) if wording else None for wording in wordings]
    bank_indices = {name: index for index, name in enumerate(dict.fromkeys(bank_names))}
    if len(bank_indices) == len(wordings):
        return None
    total_weights = sums[:, 1::2].sum(axis=0)
    if not total_weights.all():
        return None
    bank_index_by_wording = np.array([bank_indices[name] for name in bank_names])
    bank_count, row_banks = len(bank_indices), bank_index_by_wording[row_wordings]

    # The residuals are centred in each bank, because differences between banks are not random.
    residuals, weights, ratio_counts = (
        np.zeros(len(sums)),
        np.zeros(len(sums)),
        np.zeros(bank_count),
    )
    for ratio_index, total_weight in enumerate(total_weights):
        totals, row_weights = sums[:, 2 * ratio_index], sums[:, 2 * ratio_index + 1]
        bank_weights = np.bincount(row_banks, row_weights, bank_count)
        bank_means = _divide(np.bincount(row_banks, totals, bank_count), bank_weights)
        sign = -1 if ratio_index % 2 else 1
        residuals += sign * (totals - bank_means[row_banks] * row_weights) / total_weight
        weights += row_weights / total_weight
        ratio_counts += bank_weights > 0
    weights = _divide(weights, ratio_counts[row_banks])

    def sum_squared_totals(values: Matrix, groups: Indices, group_banks: Indices) -> Matrix:
        totals = np.bincount(groups, values, len(group_banks))
        return np.bincount(group_banks, totals**2, bank_count).astype(float)

    pair_keys, row_pairs = np.unique(row_items * len(wordings) + row_wordings, return_inverse=True)
    by_pair = (row_pairs, bank_index_by_wording[pair_keys % len(wordings)])
    item_keys, row_bank_items = np.unique(row_items * bank_count + row_banks, return_inverse=True)
    by_item = (row_bank_items, item_keys % bank_count)
    by_wording = (row_wordings, bank_index_by_wording)

    within_wordings = sum_squared_totals(residuals, *by_pair)
    cross_products = sum_squared_totals(residuals, *by_wording) - within_wordings
    pair_weight = sum_squared_totals(weights, *by_wording) - sum_squared_totals(weights, *by_pair)
    is_observed = np.bincount(row_wordings, weights, len(wordings)) > 0
    wording_count = np.bincount(bank_index_by_wording, is_observed, bank_count)
    is_usable = (wording_count > 1) & (pair_weight > 1e-15)
    if not is_usable.any():
        return None
    # Centring lowers each cross product by the variance of the bank's mean, so that is added back.
    squared_weight = np.bincount(row_banks, weights, bank_count) ** 2
    mean_variance = _divide(sum_squared_totals(residuals, *by_item), squared_weight)
    between_wordings = _divide(
        _divide(cross_products, pair_weight) + mean_variance,
        1 - _divide(pair_weight, squared_weight),
    )
    components = (wording_count - 1, between_wordings, pair_weight, within_wordings)
    return _VarianceComponents(*(np.asarray(part[is_usable], dtype=float) for part in components))


def _divide(numerators: Any, denominators: Any) -> Matrix:
    """Divide element by element, with 0 where the denominator is 0."""
    zeros = np.zeros(len(numerators))
    return np.asarray(np.divide(numerators, denominators, out=zeros, where=denominators != 0))
