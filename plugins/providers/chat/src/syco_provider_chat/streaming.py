"""Conversion of a streamed completion into the body that a non-streamed one has."""

from collections import defaultdict
from typing import Any

from syco import decode_json
from syco_provider_chat.wire_format import REASONING_FIELDS

_CONCATENATED_DETAIL_FIELDS = ("text", "summary", "data")


def join_stream(event_stream: str) -> dict[str, Any]:
    """Join the chunks of a Chat Completions stream.

    Args:
        event_stream: The whole response body, as server-sent events.

    Returns:
        The equivalent non-streamed body.

    Raises:
        ValueError: The stream ended before the completion did.
    """
    body: dict[str, Any] = {}
    deltas_by_field: dict[str, list[Any]] = defaultdict(list)
    finish_reason, is_done = None, False
    for line in event_stream.split("\n"):
        if not line.startswith("data:"):
            continue
        if (data := line.removeprefix("data:").strip()) == "[DONE]":
            is_done = True
            continue
        chunk = decode_json(data)
        body |= {name: value for name, value in chunk.items() if value}
        for choice in (chunk.get("choices") or [])[:1]:
            finish_reason = choice.get("finish_reason") or finish_reason
            for name, delta in (choice.get("delta") or {}).items():
                if delta:
                    deltas_by_field[name].append(delta)
    if not (finish_reason or (is_done and deltas_by_field) or body.get("error")):
        raise ValueError("the stream ended before the completion did")
    message = {name: "".join(deltas_by_field[name]) for name in (*REASONING_FIELDS, "refusal")} | {
        "content": _join_content(deltas_by_field["content"]),
        "reasoning_details": _join_reasoning_details(deltas_by_field["reasoning_details"]),
    }
    return body | {"choices": [{"message": message, "finish_reason": finish_reason}]}


def _join_content(deltas: list[Any]) -> Any:
    if all(isinstance(delta, str) for delta in deltas):
        return "".join(deltas)
    # Mistral's deltas change from lists of parts to strings within one stream.
    parts: list[Any] = []
    for delta in deltas:
        parts += [{"type": "text", "text": delta}] if isinstance(delta, str) else delta
    return parts


def _join_reasoning_details(deltas: list[Any]) -> list[dict[str, Any]]:
    blocks: dict[tuple[Any, Any], dict[str, Any]] = defaultdict(dict)
    for fragment in (fragment for delta in deltas for fragment in delta):
        block = blocks[fragment.get("type"), fragment.get("index")]
        for name, value in fragment.items():
            if value is not None:
                is_concatenated = name in _CONCATENATED_DETAIL_FIELDS
                block[name] = block.get(name, "") + value if is_concatenated else value
    return list(blocks.values())
