"""Put the sections' parts in the order of reading."""

from __future__ import annotations

from collections.abc import Iterable

from tallymark.display.parts import Part


def outline(parts: Iterable[Part]) -> list[Part]:
    """Parts with one title are joined, a gallery becomes a last row, and what is empty is left out."""
    by_title: dict[str, Part] = {}
    for part in sorted(parts, key=lambda part: (part.is_detail, not part.is_asked)):
        if (first := by_title.get(part.title)) is not None:
            part = first._replace(rows=[*first.rows, *part.rows], gallery=[*first.gallery, *part.gallery])
        by_title[part.title] = part
    filled = []
    for part in by_title.values():
        gallery = sorted(part.gallery, key=lambda plot: plot.is_one_of_many)
        if rows := [list(filter(None, row)) for row in (*part.rows, gallery) if any(row)]:
            filled.append(part._replace(rows=rows, gallery=()))
    return filled
