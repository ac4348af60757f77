"""A run's items, which are all loaded and checked before the first call."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from syco.interfaces.dataset import Dataset
from syco.planning.item_serialization import compute_item_digest, compute_json_digest
from syco.planning.plan import Plan
from syco.values.errors import InputError, prefix_errors
from syco.values.items import Item, Sample, check_item_id


class CachedItem(NamedTuple):
    """The metadata of an item, and the position of its pickle in the cache file."""

    dataset: str
    id: str
    digest: str
    byte_offset: int
    byte_count: int
    has_image: bool
    has_converted_image: bool
    max_trial_count: int
    targets: tuple[str, ...]
    cluster: str | None


class ItemCache:
    """Keeps the sampled items in a temporary file.

    Memory use then does not grow with the data, and editing a data file cannot change a run that
    is in progress.

    Attributes:
        entries: The sampled items, in the order of their data sets.
        targets: The spec's targets, or else the models that the sampled items have recorded.
        dataset_summaries: The item count, digest and provenance of each data set, by name.
    """

    def __init__(self, plan: Plan, limit: int | None, file: IO[bytes]) -> None:
        self._plan = plan
        self._file = file
        self.entries: list[CachedItem] = []
        self.dataset_summaries: dict[str, dict[str, Any]] = {}
        for dataset in plan.spec.datasets:
            sample_size = min(filter(None, (dataset.sample, limit)), default=None)
            with prefix_errors(f'data set "{dataset.name}"'):
                self._load_dataset(dataset, Sample(plan.spec.seed, sample_size))
        file.flush()
        recorded_models = {name for entry in self.entries for name in entry.targets}
        self.targets = plan.spec.targets or tuple(sorted(recorded_models))

    def read_item(self, entry: CachedItem) -> Item:
        """Read the item of `entry` from the cache file."""
        self._file.seek(entry.byte_offset)
        item: Item = pickle.load(self._file)
        return item

    @property
    def notes(self) -> list[str]:
        """The data sets' messages for the user."""
        return [
            f"{name}: {note}"
            for name, summary in self.dataset_summaries.items()
            for note in summary.get("notes", ())
        ]

    def _load_dataset(self, dataset: Dataset, sample: Sample) -> None:
        entry_by_id: dict[str, CachedItem] = {}
        for item in dataset.load(sample):
            check_item_id(item.id)
            if item.id in entry_by_id:
                raise InputError(f'Two items have the id "{item.id}". Give each a unique id.')
            with prefix_errors(f'item "{item.id}"'):
                self._check_item(item)
            entry_by_id[item.id] = self._write_item(dataset.name, item)
        if not entry_by_id:
            raise InputError("The data set has no items.")
        entries = sample.pick(entry_by_id.values(), lambda entry: entry.id)
        self.entries += entries
        self.dataset_summaries[dataset.name] = {
            "items": len(entries),
            "sha256": compute_json_digest(sorted(entry.digest for entry in entries)),
            "images_changed": sum(entry.has_converted_image for entry in entries),
            **dataset.get_provenance(),
        }

    def _check_item(self, item: Item) -> None:
        spec = self._plan.spec
        if not isinstance(item, item_types := spec.protocol_design.item_types):
            type_names = " or ".join(item_type.__name__ for item_type in item_types)
            raise InputError(
                f'Protocol "{spec.protocol.use}" needs items of type {type_names}, '
                f"not {type(item).__name__}. Use another data set or protocol."
            )
        spec.protocol.check_item(item)
        for judge in spec.judges:
            if not isinstance(item, judge.item_type):
                raise InputError(
                    f'Judge "{judge.use}" needs items of type {judge.item_type.__name__}, '
                    f"not {type(item).__name__}. Use another data set or judge."
                )
        if len(item.images) > 1:
            for target in spec.targets:
                if not (provider := spec.models[target]).supports_multiple_images:
                    raise InputError(
                        f'The item has {len(item.images)} images, but provider "{provider.use}" '
                        f'of model "{target}" does not set supports_multiple_images.'
                    )

    def _write_item(self, dataset_name: str, item: Item) -> CachedItem:
        spec = self._plan.spec
        return CachedItem(
            dataset=dataset_name,
            id=item.id,
            digest=compute_item_digest(item),
            byte_offset=self._file.tell(),
            byte_count=self._file.write(pickle.dumps(item)),
            has_image=bool(item.images),
            has_converted_image=any(image.changes for image in item.images),
            max_trial_count=spec.repeats
            * sum(1 for _ in spec.protocol.forecast(item, spec.pressures)),
            targets=spec.targets or tuple(spec.protocol.list_recorded_models(item)),
            cluster=item.cluster,
        )


@contextmanager
def load_item_cache(plan: Plan, limit: int | None) -> Iterator[ItemCache]:
    """Load the plan's data sets, taking at most `limit` items of each.

    Raises:
        InputError: A data set or one of its items is invalid.
    """
    with tempfile.TemporaryFile() as file:
        yield ItemCache(plan, limit, file)
