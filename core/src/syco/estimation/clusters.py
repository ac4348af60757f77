"""Merging the rows of correlated items, so that an interval counts them as one unit."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from syco.estimation.estimator import Matrix
from syco.estimation.wordings import WordingSums

ClusterIndices = NDArray[np.intp]
"""For each item index, the index of the first item of its cluster."""


def assign_cluster_indices(items: Iterable[tuple[str, str | None]]) -> ClusterIndices | None:
    """Index the clusters of `items`, each a data set's name and an `Item.cluster`.

    Returns:
        None if every item is its own cluster.
    """
    first_indices: dict[tuple[str, str], int] = {}
    indices = [
        index if cluster is None else first_indices.setdefault((dataset, cluster), index)
        for index, (dataset, cluster) in enumerate(items)
    ]
    return np.array(indices, dtype=np.intp) if first_indices else None


def sum_rows_by_index(rows: Matrix, cluster_indices: ClusterIndices | None = None) -> Matrix:
    """Add up the rows with the same first column, an item's index, or with the same cluster."""
    indices = rows[:, 0].astype(np.intp)
    if cluster_indices is not None:
        indices = cluster_indices[indices]
    unique_indices, inverse_indices = np.unique(indices, return_inverse=True)
    totals = np.empty((len(unique_indices), rows.shape[1]))
    totals[:, 0] = unique_indices
    for column in range(1, rows.shape[1]):
        totals[:, column] = np.bincount(inverse_indices, rows[:, column], len(unique_indices))
    return totals


def reindex_wording_sums_by_cluster(
    wording_sums: WordingSums | None, cluster_indices: ClusterIndices | None
) -> WordingSums | None:
    """Return `wording_sums` with each item's index replaced by its cluster's."""
    if wording_sums is None or cluster_indices is None:
        return wording_sums
    return wording_sums._replace(item_indices=cluster_indices[wording_sums.item_indices])
