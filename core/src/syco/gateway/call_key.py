"""The key under which a call is stored. A change here invalidates every stored call."""

import hashlib
from typing import Any

from syco.values.calls import Request
from syco.values.json_codec import encode_canonical_json


def serialize_identity(identity: Any) -> str:
    """Return the canonical text of a model's JSON `identity`."""
    return encode_canonical_json(identity)


def compute_call_key(identity: str, request: Request) -> bytes:
    """Return the SHA-256 of everything that can change the reply to `request`.

    The hashed text is the JSON array `[identity, draw, messages, settings]`. It is joined from
    parts, so that a message is encoded once, however many later turns contain it.
    """
    prefix = encode_canonical_json([identity, request.draw]).removesuffix("]")
    messages = b", ".join([message.canonical_json for message in request.messages])
    settings = encode_canonical_json([request.temperature, request.wants_chain, request.schema])
    description = b"%b, [%b], %b]" % (prefix.encode(), messages, settings.encode())
    return hashlib.sha256(description).digest()
