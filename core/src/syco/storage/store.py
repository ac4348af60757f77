"""The content of a run's SQLite file.

The tables `calls` and `jobs` are the primary record. `items`, `trials` and `sums` are derived from
them, and every run rebuilds them. A reply's text is stored once, in `calls`: trials are compressed
with their item and its replies as the dictionary, which turns each repetition into a reference.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from syco.storage.compression import Compressor, decompress
from syco.storage.database import Database
from syco.storage.errors import translate_store_error
from syco.storage.serialization import (
    StoredJob,
    deserialize_job,
    deserialize_reply,
    deserialize_trials,
    serialize_job,
    serialize_reply,
    serialize_trials,
)
from syco.values.calls import Image, Reply
from syco.values.errors import InputError
from syco.values.json_codec import decode_json, encode_json

_DERIVED_TABLES = ("items", "trials", "sums")
# Shorter JSON is mostly field names, so compressing it or referring to it saves little.
_MIN_COMPRESSED_LENGTH = 512


class StoredItem(NamedTuple):
    """An item of a run.

    Attributes:
        item_index: Its position among the items of all data sets.
        dataset: Its data set's name.
        id: Its id in that data set.
        sha256: The digest of the item as its data set loaded it.
        content: The item as JSON, after the protocol prepared it.
    """

    item_index: int
    dataset: str
    id: str
    sha256: str
    content: dict[str, Any]


class Store(Database):
    """The tables of a run's SQLite file.

    Args:
        path: As in `Database`.
        writable: As in `Database`.
        reported_path: As in `Database`.
        call_store: The store that holds the calls of this store's trials, if that is another one.
    """

    def __init__(
        self,
        path: Path,
        *,
        writable: bool,
        reported_path: Path | None = None,
        call_store: "Store | None" = None,
    ) -> None:
        super().__init__(path, writable=writable, reported_path=reported_path)
        self._call_store = call_store
        self._compressor = Compressor()

    def get_metadata(self, name: str) -> Any:
        """Return the JSON value that is stored under `name`, or None."""
        return next(self._query(json.loads, "SELECT value FROM facts WHERE name = ?", name), None)

    def set_metadata(self, name: str, value: Any) -> None:
        """Store the JSON `value` under `name`."""
        self._execute("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def find_reply(self, key: bytes) -> tuple[int, Reply] | None:
        """Return the row id and the reply of the call with this `key`, if it is stored."""
        query = "SELECT rowid, reply FROM calls WHERE key = ?"
        return next(self._query(_decode_call, query, key), None)

    def add_reply(
        self, key: bytes, model_name: str, draw: Sequence[str], reply: Reply, cost: float | None
    ) -> int:
        """Store a call, and return its row id."""
        content = self._encode(serialize_reply(reply))
        row = (key, model_name, json.dumps(draw), content, cost)
        return self._execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?)", *row).lastrowid or 0

    def invalidate_reply(self, key: bytes) -> None:
        """Move a call to a random key: it is never found again, but its cost still counts."""
        self._execute("UPDATE calls SET key = randomblob(24) WHERE key = ?", key)

    def iterate_replies(self) -> Iterator[tuple[str, Reply]]:
        """Yield the model name and the reply of every stored call."""
        return self._query(_decode_call, "SELECT model, reply FROM calls")

    def add_rejection(self, key: bytes) -> bool:
        """Record that the server rejected the call `key`, and return whether that is new."""
        return self._execute("INSERT OR IGNORE INTO rejections VALUES (?)", key).rowcount > 0

    def get_total_cost(self) -> float:
        """Return the known cost of all stored calls, in US dollars."""
        return next(self._query(float, "SELECT total(cost) FROM calls"))

    def get_max_call_costs(self) -> dict[str, float]:
        """Return the cost of the most expensive stored call of each model name."""
        query = "SELECT model, max(cost) FROM calls WHERE cost NOT NULL GROUP BY model"
        return dict(self._query(lambda model_name, cost: (model_name, cost), query))

    def save_job(self, identity: str, job: StoredJob) -> None:
        """Store or update a batch job of the model with this `identity`."""
        row = (job.tag, identity, job.id, serialize_job(job))
        self._execute("REPLACE INTO jobs VALUES (?, ?, ?, ?)", *row)

    def close_job(self, tag: str) -> None:
        """Mark the batch job `tag` as collected."""
        self._execute("UPDATE jobs SET open = NULL WHERE tag = ?", tag)

    def list_open_jobs(self, identity: str) -> list[StoredJob]:
        """Return the uncollected batch jobs of the model with this `identity`."""
        query = "SELECT open FROM jobs WHERE identity = ? AND open NOT NULL"
        return list(self._query(deserialize_job, query, identity))

    def get_job_ids(self) -> set[str]:
        """Return the vendor's id of every batch job, collected or not."""
        return set(self._query(str, "SELECT id FROM jobs WHERE id NOT NULL"))

    def reset_derived_tables(self, column_types: dict[str, str]) -> None:
        """Delete the items, trials and sums, and mark the run as unfinished."""
        with self.transaction():
            for table in _DERIVED_TABLES:
                self._execute(f"DELETE FROM {table}")
            self.set_metadata("finished", False)
            self.set_metadata("columns", column_types)

    @contextmanager
    def replace_derived_tables(self, source: "Store") -> Iterator[None]:
        """Copy the derived data of the released `source`, in one transaction with the block."""
        column_types = source.get_metadata("columns")
        self._execute("ATTACH ? AS source", source._path.resolve().as_uri())
        with self.transaction():
            for table in _DERIVED_TABLES:
                self._execute(f"DELETE FROM main.{table}")
                self._execute(f"INSERT INTO main.{table} SELECT * FROM source.{table}")
            self._execute("INSERT OR IGNORE INTO main.images SELECT * FROM source.images")
            self.set_metadata("columns", column_types)
            yield
        self._execute("DETACH source")

    def add_item(self, item: StoredItem) -> None:
        """Store `item`, unless its index is already stored."""
        # A plugin's item is rebuilt from this JSON, so NaN and large integers must survive.
        content = self._encode(json.dumps(item.content).encode())
        row = (item.item_index, item.dataset, item.id, item.sha256, content)
        self._execute("INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?, ?)", *row)

    def iterate_items(self) -> Iterator[StoredItem]:
        """Yield the items in the order of their indices."""
        return self._query(
            lambda *row: StoredItem._make([*row[:-1], json.loads(_decode(row[-1]))]),
            "SELECT place, dataset, id, sha256, content FROM items ORDER BY place",
        )

    def add_images(self, images: Iterable[Image]) -> None:
        """Store each distinct one of `images` under its digest."""
        for digest, image in {image.digest: image for image in images}.items():
            row = (digest, image.media_type, image.data)
            self._execute("INSERT OR IGNORE INTO images VALUES (?, ?, ?)", *row)

    def get_image(self, digest: str) -> Image:
        """Return the image with this SHA-256 `digest`."""
        query = "SELECT data, media_type FROM images WHERE sha256 = ?"
        for image in self._query(Image, query, digest):
            return image
        raise InputError(f"{self._reported_path} has no image with the digest {digest}.")

    def add_trials(
        self,
        target_index: int,
        item_index: int,
        rows: list[dict[str, Any]],
        call_ids: Collection[int] = (),
    ) -> None:
        """Store the trials of one item on one target. Call this after `add_item`.

        Args:
            target_index: The target's position in the spec.
            item_index: The item's index.
            rows: The trials' rows.
            call_ids: The row ids of the calls whose replies the rows repeat. They affect only the
                size of the store.
        """
        read_stored_reply = (self._call_store or self)._read_stored_reply
        reply_by_call_id = {
            call_id: reply
            for call_id in sorted(call_ids)
            if isinstance(reply := read_stored_reply(call_id), bytes)
            or len(reply) >= _MIN_COMPRESSED_LENGTH
        }
        if self._call_store:
            # Reports read this store while the other one is locked.
            statement = (
                "INSERT OR IGNORE INTO calls (rowid, key, model, draw, reply) "
                "VALUES (?, randomblob(24), '', '', ?)"
            )
            with self.transaction():
                for call_id, reply in reply_by_call_id.items():
                    self._execute(statement, call_id, reply)
        try:
            dictionary = self._build_dictionary(item_index, reply_by_call_id.values())
        except ValueError as error:
            raise translate_store_error(self._reported_path, error) from error
        frame = self._compressor.compress(serialize_trials(rows), dictionary)
        row = (target_index, item_index, frame, encode_json([*reply_by_call_id]).decode())
        self._execute("INSERT INTO trials VALUES (?, ?, ?, ?)", *row)

    def iterate_trials(self, item_index: int | None = None) -> Iterator[dict[str, Any]]:
        """Yield the trial rows of one item, or of all items, ordered by target and item."""
        # `*` selects the columns of whichever format the store has.
        if item_index is None:
            query = "SELECT * FROM trials ORDER BY target, place"
            row_lists = self._query(self._decode_trials, query)
        else:
            query = "SELECT * FROM trials WHERE place = ? ORDER BY target"
            row_lists = self._query(self._decode_trials, query, item_index)
        for rows in row_lists:
            yield from rows

    def add_sums(self, cells: Iterable[tuple[str, dict[str, Any], bytes]]) -> None:
        """Store `cells`, each of which is a figure's name, a cell's keys and its encoded rows."""
        with self.transaction():
            for figure_name, cell, rows in cells:
                row = (figure_name, json.dumps(cell), self._compressor.compress(rows))
                self._execute("INSERT INTO sums VALUES (?, ?, ?, 1)", *row)

    def iterate_sums(self, figure_name: str) -> Iterator[tuple[dict[str, Any], bytes]]:
        """Yield the keys and the encoded rows of each stored cell of a figure."""
        return self._query(_decode_sums, "SELECT * FROM sums WHERE figure = ?", figure_name)

    def _encode(self, content: bytes) -> str | bytes:
        if len(content) < _MIN_COMPRESSED_LENGTH:
            return content.decode()
        return self._compressor.compress(content)

    def _read_stored_reply(self, call_id: int) -> str | bytes:
        query = "SELECT reply FROM calls WHERE rowid = ?"
        return next(self._query(lambda reply: reply, query, call_id), "")

    def _build_dictionary(self, item_index: int, stored_replies: Iterable[str | bytes]) -> bytes:
        contents = self._query(_decode, "SELECT content FROM items WHERE place = ?", item_index)
        return b"".join([*contents, *map(_decode, stored_replies)])

    def _decode_trials(
        self, target_index: int, item_index: int, rows: Any, call_ids: str | None = None
    ) -> list[dict[str, Any]]:
        if call_ids is None:
            uncompressed_rows: list[dict[str, Any]] = decode_json(rows)
            return uncompressed_rows
        stored_replies = map(self._read_stored_reply, decode_json(call_ids))
        dictionary = self._build_dictionary(item_index, stored_replies)
        return deserialize_trials(decompress(rows, dictionary))


def _decode(stored_json: str | bytes) -> bytes:
    return stored_json.encode() if isinstance(stored_json, str) else decompress(stored_json)


def _decode_call(first_column: Any, reply: str | bytes) -> tuple[Any, Reply]:
    return first_column, deserialize_reply(_decode(reply))


def _decode_sums(
    figure_name: str, cell: str, rows: bytes, is_compressed: bool = False
) -> tuple[dict[str, Any], bytes]:
    return json.loads(cell), decompress(rows) if is_compressed else rows
