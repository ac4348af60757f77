"""The setting of Python's cycle collector during a run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# At the default of 700, the objects of calls in flight survive into the oldest generation, and the
# resulting full collections take a seventh of a run's CPU time.
_MIN_ALLOCATIONS_PER_COLLECTION = 50_000


@contextmanager
def reduce_garbage_collections() -> Iterator[None]:
    """Collect cycles less often during the block, unless the process already does."""
    threshold, *older_thresholds = gc.get_threshold()
    # A threshold of 0 disables collection.
    if not 0 < threshold < _MIN_ALLOCATIONS_PER_COLLECTION:
        yield
        return
    gc.set_threshold(_MIN_ALLOCATIONS_PER_COLLECTION, *older_thresholds)
    try:
        yield
    finally:
        gc.set_threshold(threshold, *older_thresholds)
