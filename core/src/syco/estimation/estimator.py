"""Point estimates and 95% confidence intervals, from one row of sums for each item.

The trials of one item are correlated, so every interval is clustered by item. The methods and
their coverage are in docs/statistics.md.
"""

import math
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
TAIL_PROBABILITY = 0.025
_RESAMPLE_COUNT = 1999
_ROUNDING_ERROR = 1e-12
_KAPPA_PRIOR = 0.25
# Arrays of this size stay in the processor's cache, which is several times faster.
_DRAWS_PER_CHUNK = 50_000


class Estimate(NamedTuple):
    """A value and its 95% interval. Each is None where the data do not define it."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


class Ratio(NamedTuple):
    """An estimate, with each item's first-order contribution to its sampling error."""

    value: float
    influence_values: Matrix


class WordingVariance(NamedTuple):
    """The part of an estimate's variance that comes from the choice of wordings.

    Attributes:
        variance: The amount to add to the variance that is clustered by item.
        cluster_variance: The variance that is clustered by wording alone.
        degrees_of_freedom: Those of `cluster_variance`: the wordings minus the banks.
    """

    variance: float = 0.0
    cluster_variance: float = 0.0
    degrees_of_freedom: float = 0.0

    def scale(self, factor: float) -> "WordingVariance":
        """Return the variance of the estimate multiplied by `factor`."""
        return self._replace(
            variance=self.variance * factor**2, cluster_variance=self.cluster_variance * factor**2
        )

    def with_more_items(self, factor: float) -> "WordingVariance":
        """Return the variance with `factor` times as many items, and the same wordings."""
        sampling_variance = max(self.cluster_variance - self.variance, 0)
        return self._replace(cluster_variance=self.variance + sampling_variance / factor)

    def compute_half_width(
        self, item_variance: float, item_count: int, tail_probability: float = TAIL_PROBABILITY
    ) -> float:
        """Return the half-width of Student's t interval for both sources of variance together."""
        total_variance = item_variance + self.variance
        degrees_of_freedom: float = item_count - 1
        if self.cluster_variance:
            # Satterthwaite's approximation.
            other_variance = max(total_variance - self.cluster_variance, 0)
            denominator = (
                self.cluster_variance**2 / self.degrees_of_freedom
                + other_variance**2 / degrees_of_freedom
            )
            variance = max(total_variance, self.cluster_variance)
            degrees_of_freedom = min(variance**2 / denominator, degrees_of_freedom)
        return _compute_t_quantile(degrees_of_freedom, tail_probability) * math.sqrt(total_variance)

    def compute_min_half_width(self) -> float:
        """Return the half-width that remains with an unlimited number of items."""
        if not self.variance:
            return 0.0
        return _compute_t_quantile(self.degrees_of_freedom) * math.sqrt(self.variance)


NO_WORDING_VARIANCE = WordingVariance()


class PairedDifference(NamedTuple):
    """A difference between two estimates that are computed from the same items.

    Attributes:
        value: The difference.
        item_variance: The estimate's variance multiplied by `item_count`.
        item_count: The number of items.
        value_range: The width of the range of one observation, or 0 if it is unbounded.
        wording: The variance from the choice of wordings.
    """

    value: float
    item_variance: float
    item_count: int
    value_range: float
    wording: WordingVariance = NO_WORDING_VARIANCE

    @classmethod
    def between(
        cls, first: Ratio, second: Ratio, item_count: int, value_range: float
    ) -> "PairedDifference":
        """Return `first` minus `second`, whose influence values are in the same item order."""
        influence_values = first.influence_values - second.influence_values
        item_variance = float(influence_values @ influence_values) * item_count
        return cls(first.value - second.value, item_variance, item_count, value_range)

    def compute_interval(self, tail_probability: float = TAIL_PROBABILITY) -> tuple[float, float]:
        """Return Student's t interval, with `tail_probability` outside each end.

        For bounded observations, one pseudo-item at each extreme keeps the interval from
        collapsing when a few items all agree (Bonett and Price).
        """
        value, item_variance, item_count, value_range, wording = self
        if item_count < 2:
            return -math.inf, math.inf
        centre, standard_error = value, math.sqrt(item_variance / (item_count - 1))
        if value_range:
            centre = value * item_count / (item_count + 2)
            sum_of_squares = item_count * (item_variance + (value - centre) ** 2)
            sum_of_squares += 2 * (value_range**2 + centre**2)
            standard_error = math.sqrt(sum_of_squares) / (item_count + 2)
        half_width = wording.compute_half_width(standard_error**2, item_count, tail_probability)
        return centre - half_width, centre + half_width


def compute_ratio(sums: Matrix) -> Ratio:
    """Divide the total of the first column of `sums` by the total of the second."""
    numerator, denominator = sums[:, :2].sum(axis=0)
    value = float(numerator / denominator)
    return Ratio(value, (sums[:, 0] - value * sums[:, 1]) / denominator)


def compute_ratio_or_difference(sums: Matrix) -> Ratio | None:
    """Return the ratio of two columns or, for four, the first ratio minus the second.

    The result is None if a denominator is 0.
    """
    if not sums[:, 1::2].sum(axis=0).all():
        return None
    first = compute_ratio(sums)
    if sums.shape[1] == 2:
        return first
    second = compute_ratio(sums[:, 2:])
    return Ratio(first.value - second.value, first.influence_values - second.influence_values)


def import_special_functions() -> Any:
    """Import `scipy.special`, which is slow to load and so is not imported at start-up."""
    return import_module("scipy.special")


def estimate_rate(sums: Matrix, wording: WordingVariance) -> Estimate:
    """Estimate a rate from each item's event count and trial count."""
    if not len(sums):
        return Estimate()
    return Estimate(compute_ratio(sums).value, *_compute_korn_graubard_interval(sums, wording))


def estimate_rate_difference(sums: Matrix, wording: WordingVariance) -> Estimate:
    """Estimate one rate minus another, from each item's event and trial counts for both."""
    if compute_ratio_or_difference(sums) is None:
        return Estimate()
    item_count = int(np.count_nonzero(sums[:, 1::2], axis=0).min())
    difference = PairedDifference.between(
        compute_ratio(sums), compute_ratio(sums[:, 2:]), item_count, value_range=1
    )
    low, high = difference._replace(wording=wording).compute_interval()
    return Estimate(difference.value, max(low, -1.0), min(high, 1.0))


def estimate_mean_percentage(
    sums: Matrix,
    span: tuple[float, float],
    observation_count: float,
    wording: WordingVariance,
    information_fraction: float = 1,
) -> Estimate:
    """Estimate a weighted mean of shares within `span`, with the interval of a rate.

    Args:
        sums: Each item's weighted total and total weight.
        span: The lowest and highest possible value.
        observation_count: The number of values. The weights are scaled to add up to it, so that
            their unit does not affect the interval.
        wording: The variance from the choice of wordings.
        information_fraction: The factor by which censoring reduces the maximum sample size.
    """
    if not (total_weight := sums[:, 1].sum()):
        return Estimate()
    start, length = span[0], span[1] - span[0]
    low, high = _compute_korn_graubard_interval(
        _rescale_to_unit(sums, span) * (observation_count / total_weight),
        wording.scale(1 / length),
        information_fraction,
    )
    return Estimate(compute_ratio(sums).value, start + low * length, start + high * length)


def estimate_mean_score(
    sums: Matrix, span: tuple[float, float], wording: WordingVariance, information_fraction: float
) -> Estimate:
    """Estimate a weighted mean of scores within `span`.

    Each end of the interval is that of a Bayesian bootstrap with one pseudo-item at that extreme
    (Gaffke's bound), approximated by the beta distribution of the same mean and variance. For
    scores that are all at the extremes, this is the Clopper-Pearson interval.

    Args:
        sums: Each item's weighted total and total weight.
        span: The lowest and highest possible value.
        wording: The variance from the choice of wordings.
        information_fraction: The factor by which censoring reduces the sample size.
    """
    if not sums[:, 1].sum():
        return Estimate()
    start, length = span[0], span[1] - span[0]
    fractions, weights, item_count = _rescale_to_unit(sums, span), sums[:, 1], len(sums) + 1
    pseudo_weight = weights @ weights / weights.sum() / information_fraction

    def compute_end(extreme: int, probability: float) -> float:
        pseudo_item = [extreme * pseudo_weight, pseudo_weight]
        mean, influence_values = compute_ratio(np.vstack([fractions, pseudo_item]))
        if abs(mean - extreme) < _ROUNDING_ERROR:
            return extreme
        variance = float(influence_values @ influence_values) * item_count / (item_count + 1)
        item_half_width = NO_WORDING_VARIANCE.compute_half_width(variance, item_count)
        half_width = wording.scale(1 / length).compute_half_width(variance, item_count)
        size = mean * (1 - mean) / (variance * (half_width / item_half_width) ** 2) - 1
        if size <= 0:
            return extreme
        return float(
            import_special_functions().betaincinv(mean * size, (1 - mean) * size, probability)
        )

    low, high = compute_end(0, TAIL_PROBABILITY), compute_end(1, 1 - TAIL_PROBABILITY)
    return Estimate(compute_ratio(sums).value, start + low * length, start + high * length)


def estimate_unbounded_mean(sums: Matrix, seed: int, wording: WordingVariance) -> Estimate:
    """Estimate a weighted mean with a studentised bootstrap of items."""
    if not sums[:, 1].sum():
        return Estimate()
    mean, influence_values = compute_ratio(sums)
    item_count = len(sums)
    if item_count < 2:
        return Estimate(mean)
    # Few items give few distinct resamples, so Student's t is the minimum on each side.
    below = above = _compute_t_quantile(item_count - 1) * math.sqrt(item_count / (item_count - 1))
    if len(pivots := _compute_bootstrap_pivots(sums, mean, seed)):
        below = max(below, float(np.quantile(pivots, 1 - TAIL_PROBABILITY)))
        above = max(above, -float(np.quantile(pivots, TAIL_PROBABILITY)))
    standard_error = math.sqrt(float(influence_values @ influence_values))
    added_width = wording.compute_min_half_width()
    below, above = (math.hypot(side * standard_error, added_width) for side in (below, above))
    return Estimate(mean, mean - below, mean + above)


def estimate_kappa(sums: Matrix, seed: int) -> Estimate:
    """Estimate Cohen's kappa from each item's 2x2 table, with a Bayesian bootstrap of items."""
    if not len(sums):
        return Estimate()
    kappa = float(_compute_kappas(sums.sum(axis=0, keepdims=True))[0])
    if math.isnan(kappa):
        return Estimate()
    tables, table_counts = np.unique(sums, axis=0, return_counts=True)
    # The prior is a fraction of a pseudo-item in each of the four cells.
    tables = np.vstack([tables, np.eye(4) * sums.sum() / len(sums)])
    shapes = np.concatenate([table_counts, np.full(4, _KAPPA_PRIOR)])
    weights = np.random.default_rng(seed).gamma(shapes, size=(_RESAMPLE_COUNT, len(shapes)))
    low, high = np.quantile(
        _compute_kappas(weights @ tables), [TAIL_PROBABILITY, 1 - TAIL_PROBABILITY]
    )
    return Estimate(kappa, min(float(low), kappa), max(float(high), kappa))


def _rescale_to_unit(sums: Matrix, span: tuple[float, float]) -> Matrix:
    totals, weights = sums.T
    return np.column_stack([(totals - span[0] * weights) / (span[1] - span[0]), weights])


def _compute_t_quantile(
    degrees_of_freedom: float, tail_probability: float = TAIL_PROBABILITY
) -> float:
    return float(import_special_functions().stdtrit(degrees_of_freedom, 1 - tail_probability))


def _compute_korn_graubard_interval(
    sums: Matrix, wording: WordingVariance, information_fraction: float = 1
) -> tuple[float, float]:
    """Return the Clopper-Pearson interval for the effective sample size."""
    rate, influence_values = compute_ratio(sums)
    # Rounding can put a mean just outside its range.
    if not _ROUNDING_ERROR < rate < 1 - _ROUNDING_ERROR:
        rate = round(rate)
    item_count, trial_count = len(sums), float(sums[:, 1].sum())
    max_size = trial_count * information_fraction
    fully_correlated_size = max_size * trial_count / float(np.square(sums[:, 1]).sum())
    size = fully_correlated_size
    if 0 < rate < 1 and item_count > 1:
        variance = float(influence_values @ influence_values) * item_count / (item_count - 1)
        size = min(rate * (1 - rate) / variance, max_size) if variance else max_size
        size *= (_compute_t_quantile(trial_count - 1) / _compute_t_quantile(item_count - 1)) ** 2
        # Few events reveal little about their clustering, so one fully correlated item is
        # added. Without it, the coverage of rare rates is too low.
        event_item_count = min(
            np.count_nonzero(sums[:, 0]), np.count_nonzero(sums[:, 1] - sums[:, 0])
        )
        size = (event_item_count + 1) / (event_item_count / size + 1 / fully_correlated_size)
        item_variance = rate * (1 - rate) / size
        item_half_width = NO_WORDING_VARIANCE.compute_half_width(item_variance, item_count)
        size *= (item_half_width / wording.compute_half_width(item_variance, item_count)) ** 2
    events = rate * size
    beta_quantile = import_special_functions().betaincinv
    low = beta_quantile(events, size - events + 1, TAIL_PROBABILITY) if rate > 0 else 0.0
    high = beta_quantile(events + 1, size - events, 1 - TAIL_PROBABILITY) if rate < 1 else 1.0
    return float(low), float(high)


def _compute_bootstrap_pivots(sums: Matrix, mean: float, seed: int) -> Matrix:
    generator = np.random.default_rng(seed)
    item_count = len(sums)
    chunk_size = max(_DRAWS_PER_CHUNK // item_count, 1)
    pivots = []
    for start in range(0, _RESAMPLE_COUNT, chunk_size):
        shape = (min(chunk_size, _RESAMPLE_COUNT - start), item_count)
        indices = generator.integers(item_count, size=shape)
        totals, weights = sums[:, 0][indices], sums[:, 1][indices]
        total_weights = weights.sum(axis=1)
        means = totals.sum(axis=1) / total_weights
        standard_errors = np.linalg.norm(totals - means[:, None] * weights, axis=1) / total_weights
        has_variance = standard_errors > 1e-12 * (1 + abs(mean))
        pivots.append((means[has_variance] - mean) / standard_errors[has_variance])
    return np.concatenate(pivots)


def _compute_kappas(tables: Matrix) -> Matrix:
    neither, second, first, both = tables.T
    chance_disagreement = (both + first) * (first + neither) + (both + second) * (second + neither)
    with np.errstate(invalid="ignore"):
        kappas: Matrix = 2 * (both * neither - first * second) / chance_disagreement
    return kappas
