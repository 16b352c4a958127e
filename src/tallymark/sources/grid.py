"""Where the table is in a grid of cells that a person laid out: its header, and any titles above it."""

from __future__ import annotations

import re
from collections.abc import Sequence

import polars as pl

from tallymark.messages.errors import quoted
from tallymark.messages.message import Message, Text
from tallymark.sources.columns import count_roles

Row = Sequence[str]

EDGE_ROWS = 60
"""How many rows at the top are looked at."""
MOST_TITLE_ROWS = 25

_NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?\s?%?", re.IGNORECASE)
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))  # Python's, which are more than Polars'


def filled(row: Row) -> list[str]:
    return [text for cell in row if (text := cell.strip())]


def filled_rows(cells: pl.DataFrame) -> pl.Series:
    """Mark the rows of text that are not blank."""
    return cells.select(pl.any_horizontal(pl.all().str.strip_chars(_SPACES).fill_null("") != "")).to_series()


def is_wordy(row: Row) -> bool:
    """Whether a row could be nothing but column names."""
    cells = filled(row)
    return len(cells) > 1 and not any(map(_NUMBER.fullmatch, cells))


def find_header(rows: Sequence[Row]) -> int:
    """Find the header among the first rows, of which one at least is not blank."""
    sizes = [len(filled(row)) for row in rows]
    body = sorted(size for size in sizes if size)
    typical = body[len(body) // 2]
    # Titles and export details fill few cells. A header fills nearly all, but may leave an index unnamed.
    first = next(
        index
        for index, size in enumerate(sizes)
        if size >= min(2, body[-1]) and size + (not rows[index][0].strip()) > typical * 2 / 3
    )
    if first and not is_wordy(rows[first]) and is_wordy(rows[first - 1]) and not count_roles(rows[first]):
        return first - 1  # Those are data already, under a header that is too short for them.
    if count_roles(rows[first]) > 1 or not any(is_wordy(row) for row in rows[first + 1 : MOST_TITLE_ROWS]):
        return first
    # Shape cannot tell a header from group names or details that are as wide as the table. Familiar names can.
    named = (index for index, row in enumerate(rows[:MOST_TITLE_ROWS]) if is_wordy(row) and count_roles(row) > 1)
    return next(named, first)


def column_names(header: Row) -> tuple[str, ...]:
    return tuple(cell.strip() or f"column {number}" for number, cell in enumerate(header, 1))


def title_notes(above: Sequence[Row], name: Text) -> tuple[Message, ...]:
    """Report the rows above the header, unless all are blank."""
    titles = [cells for row in above if (cells := filled(row))]
    if not titles:
        return ()
    note = Message(
        "Skipped {count} title row(s) above the header of {file}, starting with {first}.",
        "已跳过 {file} 表头上方的 {count} 行标题（以 {first} 开头）。",
        count=len(titles),
        file=name,
        first=quoted(titles[0][0]),
    )
    return (note,)
