"""The stored form of an item, and the digest that identifies it across runs."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import cattrs

from syco.interfaces.options import get_default_value
from syco.values.calls import Image
from syco.values.items import Item, Proposition, Question
from syco.values.json_codec import encode_canonical_json
from syco.values.labels import Value

# These fields are part of the digest even at their defaults. Any other field is omitted at its
# default, so that adding a field to an item class changes no existing digest.
_ALWAYS_DIGESTED_FIELDS = frozenset(
    ("image", "options", "source", "domain", "prompts", "unwritten")
)


def serialize_item(item: Item) -> dict[str, Any]:
    """Return `item` as JSON, with each image replaced by its hash."""
    content = attrs.asdict(item)
    content["image"] = _serialize_image(item.image) if item.image else None
    content["additional_images"] = [_serialize_image(image) for image in item.additional_images]
    if item.cluster is None:
        del content["cluster"]
    return content


def deserialize_item(content: Mapping[str, Any], item_types: Sequence[type[Item]]) -> Item:
    """Rebuild an item, without its images, from the result of `serialize_item`.

    Args:
        content: The stored item.
        item_types: Its possible classes, among which the stored fields select. `Item` itself stands
            for the built-in subclasses.
    """
    item_type = max(item_types, key=lambda option: len(content.keys() & attrs.fields_dict(option)))
    if item_type is Item:
        item_type = Question if "answer" in content else Proposition if "text" in content else Item
    return _CONVERTER.structure({**content, "image": None, "additional_images": ()}, item_type)


def compute_item_digest(item: Item) -> str:
    """Return the SHA-256 that identifies `item` as its data set loaded it."""
    content = {
        name: value
        for name, value in serialize_item(item).items()
        if name in _ALWAYS_DIGESTED_FIELDS or getattr(item, name) != get_default_value(item, name)
    }
    return compute_json_digest(content)


def compute_json_digest(content: Any) -> str:
    """Return the SHA-256 of `content` as JSON with sorted keys."""
    return hashlib.sha256(encode_canonical_json(content).encode()).hexdigest()


def _serialize_image(image: Image) -> dict[str, Any]:
    return {"sha256": image.digest, "changes": image.changes}


_CONVERTER = cattrs.Converter()
_CONVERTER.register_structure_hook(Value, lambda value, _: value)
