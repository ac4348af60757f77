"""What each built-in plugin offers, which is known without installing or importing it.

`python -m tools.generate` writes `catalogue.json`.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple


class CatalogueEntry(NamedTuple):
    """A built-in plugin.

    Attributes:
        pip_arguments: The arguments of `pip install` that install it from a clone.
        offers: The names of its components and commands, by kind.
        labels_by_judge: The labels that each of its judges can give.
    """

    pip_arguments: str
    offers: dict[str, list[str]]
    labels_by_judge: dict[str, list[str]]


@cache
def read_catalogue() -> Mapping[str, CatalogueEntry]:
    """Return the entry of each built-in plugin, by the name of its distribution."""
    entries = json.loads(Path(__file__).with_name("catalogue.json").read_bytes())
    return {name: CatalogueEntry(**entry) for name, entry in entries.items()}


def format_install_hint(kind: str, name: str) -> str | None:
    """Return a sentence on how to install `name`, if a built-in plugin offers it."""
    for entry in read_catalogue().values():
        if name in entry.offers.get(kind, ()):
            return f"In your clone of syco, run: pip install {entry.pip_arguments}"
    return None
