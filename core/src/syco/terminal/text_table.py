"""Alignment of text in columns."""

from collections.abc import Sequence
from itertools import starmap


def format_table(
    rows: Sequence[Sequence[str]], *, left_aligned_count: int = 1, gap: int = 2
) -> list[str]:
    """Return one line for each of `rows`.

    Args:
        rows: The cells of each row.
        left_aligned_count: The number of leading columns that are left-aligned. The others are
            right-aligned.
        gap: The number of spaces between columns.
    """
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def pad_cell(index: int, text: str) -> str:
        padding = " " * (widths[index] - cell_len(text))
        return text + padding if index < left_aligned_count else padding + text

    return [(" " * gap).join(starmap(pad_cell, enumerate(row))).rstrip() for row in rows]
