"""The HTML file around a page's data. The scripts in `assets/` render everything else."""

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

# ISA-L deflates several times faster than zlib, and every run writes a report.
from isal import isal_zlib

from syco import encode_json, replacing

_ASSET_DIRECTORY = Path(__file__).with_name("assets")
_SHARED_SCRIPT_NAMES = (
    "dom",
    "address",
    "downloads",
    "chart_parts",
    "charts",
    "panels",
    "trials",
    "selection",
    "tags",
    "builtin_labels",
    "messages",
    "list_view",
)
_GENERATOR_SEARCH_BYTES = 200


def compress_payload(chunks: Iterable[bytes]) -> bytes:
    """Deflate `chunks`, and encode them as Base64, which cannot end the element that holds it."""
    compressor = isal_zlib.compressobj(1)
    return base64.b64encode(b"".join([*map(compressor.compress, chunks), compressor.flush()]))


def write_document(
    path: Path,
    *,
    generator: str,
    page: Mapping[str, Any],
    fallback_text: str,
    script_names: Sequence[str],
    payloads: Mapping[str, bytes],
) -> None:
    """Write a page as one file, atomically.

    Args:
        path: The file.
        generator: The kind of page, by which `has_generator` recognises the file.
        page: The data of the first view, with the document's "title".
        fallback_text: What a reader without JavaScript sees.
        script_names: The scripts in `assets/` that the page needs besides the shared ones.
        payloads: Results of `compress_payload`, by element id. They follow the script, so that
            the first view is drawn before they are parsed.

    Raises:
        OSError: The file cannot be written.
    """
    script = "\n".join(_read_asset(f"{name}.js") for name in (*_SHARED_SCRIPT_NAMES, *script_names))
    start = Template(_read_asset("page.html")).substitute(
        generator=generator,
        title=escape(page["title"]),
        stylesheet=_read_asset("page.css"),
        fallback_text=escape(fallback_text),
        page=compress_payload([encode_json(page)]).decode(),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with replacing(path) as file:
        file.write(start.encode(errors="backslashreplace"))
        for element_id, payload in payloads.items():
            opening_tag = f'<script type="text/plain" id="{element_id}">'.encode()
            file.writelines((opening_tag, payload, b"</script>\n"))


def has_generator(path: Path, generator: str) -> bool:
    """Return whether the file at `path` is a page that `write_document` wrote with `generator`."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return f'<meta name="generator" content="{generator}">'.encode() in file.read(
            _GENERATOR_SEARCH_BYTES
        )


def _read_asset(name: str) -> str:
    return (_ASSET_DIRECTORY / name).read_text(encoding="utf-8")
