"""The stored JSON of replies, trials and batch jobs, which does not depend on attribute names."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from syco.values.calls import Reply, Usage
from syco.values.json_codec import decode_json, encode_json

if TYPE_CHECKING:
    import cattrs

# The stored key of each attribute. These keys are always written, and never change. An attribute
# that is not listed is stored under its name, and omitted at its default.
_STORED_KEYS: Mapping[type, Mapping[str, str]] = {
    Usage: {
        "input": "input",
        "output": "output",
        "cached_input": "cached_input",
        "cache_written": "cache_written",
        "batched": "batched",
    },
    Reply: {
        "text": "text",
        "reasoning": "reasoning",
        "chain": "chain",
        "outcome": "outcome",
        "detail": "detail",
        "usage": "usage",
        "native": "native",
        "served_by": "served_by",
        "notes": "notes",
    },
}


class StoredJob(NamedTuple):
    """A batch job. It is stored as a JSON array, so the order of these fields never changes.

    Attributes:
        tag: A unique label that syco chose.
        id: The vendor's id, once it is known.
        submission_time: When the submission started, in Unix seconds.
        max_cost: The upper bound on the job's cost, in US dollars.
        draw_by_call_id: The draw of each call, by the call's key in hexadecimal.
    """

    tag: str
    id: str | None
    submission_time: float
    max_cost: float
    draw_by_call_id: Mapping[str, Sequence[str]]


def serialize_reply(reply: Reply) -> bytes:
    """Return the stored JSON of `reply`."""
    return encode_json(_get_converter().unstructure(reply))


def deserialize_reply(content: bytes) -> Reply:
    """Return the reply that `serialize_reply` encoded as `content`."""
    return _get_converter().structure(decode_json(content), Reply)


def serialize_trials(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """Return the stored JSON of one item's trial `rows`.

    Each distinct message is written once, and a row lists the indices of its messages. Otherwise
    the JSON of a conversation would grow with the square of its length.
    """
    index_by_message: dict[tuple[tuple[str, str], ...], int] = {}

    def index_messages(row: Mapping[str, Any]) -> Mapping[str, Any]:
        indices = [
            index_by_message.setdefault(tuple(message.items()), len(index_by_message))
            for message in row["messages"]
        ]
        return {**row, "messages": indices}

    indexed_rows = [index_messages(row) for row in rows]
    return encode_json([indexed_rows, [*index_by_message]])


def deserialize_trials(content: bytes) -> list[dict[str, Any]]:
    """Return the rows that `serialize_trials` encoded as `content`."""
    rows, messages = decode_json(content)
    for row in rows:
        row["messages"] = [dict(messages[index]) for index in row["messages"]]
    return list(rows)


def serialize_job(job: StoredJob) -> str:
    """Return the stored JSON text of `job`."""
    return json.dumps(job)


def deserialize_job(text: str) -> StoredJob:
    """Return the job that `serialize_job` encoded as `text`."""
    return _get_converter().structure(json.loads(text), StoredJob)


@cache
def _get_converter() -> "cattrs.Converter":
    import cattrs
    from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

    converter = cattrs.Converter(detailed_validation=False)
    for value_type, stored_keys in _STORED_KEYS.items():
        overrides: dict[str, Any] = {
            name: override(rename=key, omit_if_default=False) for name, key in stored_keys.items()
        }
        converter.register_unstructure_hook(
            value_type,
            make_dict_unstructure_fn(
                value_type, converter, _cattrs_omit_if_default=True, **overrides
            ),
        )
        converter.register_structure_hook(
            value_type, make_dict_structure_fn(value_type, converter, **overrides)
        )
    return converter
