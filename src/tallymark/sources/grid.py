"""Where the table is in a grid of cells that a person laid out: its header, and a totals row below it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import polars as pl

from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import Message, Text
from tallymark.sources.columns import count_roles
from tallymark.sources.reader import Chunk

Row = Sequence[str]

EDGE_ROWS = 60
"""How many rows at the top and at the bottom are looked at."""
MOST_TITLE_ROWS = 25

_NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?\s?%?", re.IGNORECASE)
_TOTAL = re.compile(
    r"((grand |sub-? ?)?totals?|sum|summe|gesamt|合计|总计|小计|汇总|合計|總計)\s*[:：]?", re.IGNORECASE
)
_AVERAGE = re.compile(r"(average|mean|平均值?)\s*[:：]?", re.IGNORECASE)


def filled(row: Row) -> list[str]:
    return [text for cell in row if (text := cell.strip())]


def filled_rows(cells: pl.DataFrame) -> pl.Series:
    """Mark the rows of text that are not blank."""
    return cells.select(pl.any_horizontal(pl.all().str.strip_chars().fill_null("") != "")).to_series()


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


def refuse_totals(chunk: Chunk, tail: Sequence[Row], names: Sequence[str]) -> None:
    """Stop if the last chunk ends with a summary of the rows above. `tail` is its last rows, with all their cells."""
    *above, last = tail
    marker, *others = filled(last) or [""]
    position = [cell.strip() for cell in last].index(marker)
    words_above = {row[position].strip() for row in above if position < len(row)}
    # "Average" is also a common class, so it counts only in a column that is not being read.
    is_read = position < len(names) and names[position] in chunk.frame.columns
    is_marker = _TOTAL.fullmatch(marker) or (_AVERAGE.fullmatch(marker) and not is_read)
    if is_marker and marker not in words_above and all(map(_NUMBER.fullmatch, others)):
        sign = Message("it starts with {marker}", "该行以 {marker} 开头", marker=quoted(marker))
    elif position and all(row[0].strip() for row in above if row) and any(map(_ends_with_its_sum, chunk.frame)):
        sign = Message("it holds the sum of the rows above", "该行的值是上方各行之和")
    else:
        return
    raise InputError(
        "There is a totals row on {place}: {sign}. Delete that row.",
        "发现合计行（{place}）：{sign}。请删除该行。",
        place=chunk.locate(chunk.frame.height - 1),
        sign=sign,
    )


def _ends_with_its_sum(column: pl.Series) -> bool:
    values = column.cast(pl.Float64, strict=False)
    above, last = values[:-1], values[-1]
    return bool(last) and (above != 0).sum() > 2 and math.isclose(above.sum(), last, rel_tol=1e-6)
