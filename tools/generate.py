"""Writes the files that are derived from the code. Every plugin must be installed.

Run: python -m tools.generate
"""

from pathlib import Path

from tools.api_reference import generate_api_reference, generate_hook_reference
from tools.distributions import ROOT, generate_catalogue
from tools.spec_reference import generate_reference, generate_wording

from syco.discovery.registry import Registry


def generate_files() -> dict[Path, str]:
    """Return the content of each generated file, by path."""
    registry = Registry.discover()
    registry.load_all_components()
    pages = {
        "reference.md": generate_reference(registry),
        "wording.md": generate_wording(registry),
        "hooks.md": generate_hook_reference(),
        "api.md": generate_api_reference(),
    }
    files = {ROOT / "docs" / name: "\n\n".join(blocks) + "\n" for name, blocks in pages.items()}
    return files | {ROOT / "core/src/syco/discovery/catalogue.json": generate_catalogue(registry)}


if __name__ == "__main__":
    for path, content in generate_files().items():
        path.write_text(content, encoding="utf-8")
