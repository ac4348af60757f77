"""JSON for the data of every call. On long text, orjson is up to 20 times faster than `json`.

orjson rejects a lone surrogate, which a model can write as an escape in its own JSON. Such data
goes through `json`, so that it is not lost.
"""

import json
from typing import Any

import orjson

_CANONICAL_ENCODER = json.JSONEncoder(sort_keys=True)


def encode_json(content: Any) -> bytes:
    """Encode a value as compact JSON.

    Args:
        content: Anything that `json.dumps` accepts.

    Returns:
        JSON in UTF-8. NaN and the infinities, which JSON does not have, become null.
    """
    try:
        return orjson.dumps(content)
    except orjson.JSONEncodeError:
        finite_content = json.loads(json.dumps(content), parse_constant=lambda _: None)
        return json.dumps(finite_content, separators=(",", ":")).encode()


def encode_canonical_json(content: Any) -> str:
    """Return the JSON text that is hashed for a stored key or digest. It must never change."""
    return _CANONICAL_ENCODER.encode(content)


def decode_json(document: str | bytes) -> Any:
    """Decode what `json.loads` accepts. An integer of more than 64 bits can become a float.

    Args:
        document: JSON text, or its bytes in UTF-8.

    Returns:
        The value.

    Raises:
        ValueError: `document` is not JSON.
    """
    try:
        return orjson.loads(document)
    except orjson.JSONDecodeError:
        return json.loads(document)
