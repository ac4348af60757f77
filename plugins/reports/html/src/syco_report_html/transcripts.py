"""Encoding of the trials that a page embeds. `assets/trials.js` decodes them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from syco import RunFolder, StoredItem, encode_json
from syco_report_html.document import compress_payload
from syco_report_html.images import TYPICAL_THUMBNAIL_BYTES, embed_images
from syco_report_html.labels import list_embedded_columns

Row = dict[str, Any]


class TranscriptEncoder:
    """Encodes whole items of a run, until their size reaches a limit.

    Args:
        run: The run.
        max_bytes: No item is added once the uncompressed JSON has this size. Images have a
            separate limit of half this size.
        model: The target whose trials are encoded. By default, those of all targets are.

    Attributes:
        trial_count: The number of trials that have been encoded.
        downscaled_image_count: The number of their images that were downscaled.
    """

    def __init__(self, run: RunFolder, max_bytes: float, model: str | None = None) -> None:
        self.trial_count = self.downscaled_image_count = 0
        self._run = run
        self._max_bytes = max_bytes
        self._model = model
        self._value_names = list_embedded_columns(run.columns())
        self._image_digests: dict[str, None] = {}

    def encode_items(self, items: Sequence[StoredItem], name: str) -> dict[str, bytes]:
        """Return the payloads "`name`-items" and "`name`-images" for the first `items` that fit.

        The items are those of `RunFolder.list_item_summaries`.
        """
        items_payload = compress_payload(self._iterate_json_chunks(items))
        images = embed_images(self._run, self._image_digests, self._max_bytes / 2)
        self.downscaled_image_count = images.downscaled_count
        images_payload = compress_payload([encode_json(images.data_urls)])
        return {f"{name}-items": items_payload, f"{name}-images": images_payload}

    def _iterate_json_chunks(self, items: Sequence[StoredItem]) -> Iterator[bytes]:
        item_by_key = {(item.dataset, item.id): item for item in items}
        byte_count = 0
        yield b"["
        for key, rows in groupby(self._run.trials(items), itemgetter("dataset", "item")):
            thumbnail_bytes = len(self._image_digests) * TYPICAL_THUMBNAIL_BYTES
            if max(byte_count, 2 * thumbnail_bytes) >= self._max_bytes:
                break
            selected_rows = (row for row in rows if self._model in (None, row["model"]))
            item_json = encode_json(self._serialize_item(item_by_key[key], selected_rows))
            yield from (b"," if byte_count else b"", item_json)
            byte_count += len(item_json)
        yield b"]"

    def _serialize_item(self, item: StoredItem, rows: Iterable[Row]) -> dict[str, Any]:
        """Return an item with its trials, which refer to each distinct text by its index."""
        text_indices: dict[str | None, int] = {}
        messages_by_draw: dict[tuple[str, str], list[Row]] = {}
        trials = []
        for row in rows:
            messages = messages_by_draw[row["model"], row["draw"]] = row["messages"]
            history = messages_by_draw.get((row["model"], row["earlier"]), [])
            if len(history) >= len(messages) or messages[: len(history)] != history:
                history = []
            new_messages = [
                (message["role"], text_indices.setdefault(message["text"], len(text_indices)))
                for message in messages[len(history) :]
            ]
            # A format 1 row has at most one image.
            if images := row.get("images") or ([row["image"]] if row["image"] else ()):
                self._image_digests |= dict.fromkeys(images)
            trial = (
                [*map(row.get, self._value_names)],
                bool(history),
                new_messages,
                text_indices.setdefault(row["reasoning"], len(text_indices)),
                text_indices.setdefault(row["reply"], len(text_indices)),
                images,
                [*map(_serialize_verdict, row["verdicts"])],
            )
            trials.append(trial)
        self.trial_count += len(trials)
        fields = {name: value for name, value in item.content.items() if value is not None}
        return {
            "index": item.item_index,
            "fields": fields,
            "texts": [*text_indices],
            "trials": trials,
        }


def _serialize_verdict(verdict: Row) -> tuple[Any, ...]:
    fields, raw_text = verdict["fields"], verdict["raw"]
    # A raw text that quotes a field's name is the JSON from which the fields were parsed.
    if fields and f'"{next(iter(fields))}"' in raw_text:
        raw_text = None
    return verdict["judge"], verdict["model"], verdict.get("part"), fields, raw_text
