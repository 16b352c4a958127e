"""Splitting delimited text with the standard library: slow, but it forgives more than Polars and knows its lines."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tallymark.messages.errors import InputError
from tallymark.messages.message import Message
from tallymark.sources import grid
from tallymark.sources.content import Block

SEPARATORS = "\t;,|"  # Ties go to the first: commas are the likeliest to stand inside cells.
_DECIMAL_COMMA = re.compile(r"-?[\d.]+,\d+")
_DOTTED, _GROUPED = re.compile(r"-?\d*(\.\d+)(\.\d{3})*"), re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+")

# The default of 128 KB is less than the documents that people keep beside their labels.
csv.field_size_limit(max(csv.field_size_limit(), 1 << 30))


class Record(NamedTuple):
    cells: list[str]
    line: int
    """Its first line within the block, from 0."""
    next_line: int


class OpenQuote(InputError):
    """A block ends inside a quoted cell, which begins on its `line`."""

    line = 0


def split_records(block: Block, separator: str, has_quoting: bool = True) -> Iterator[Record]:
    """Split a block into records, blank ones included."""
    if not has_quoting:
        lines = block.text().split("\n")
        yield from (Record(text.removesuffix("\r").split(separator), at, at + 1) for at, text in enumerate(lines))
        return
    # The csv module skips spaces before an opening quote, but not after a closing one.
    text = re.sub(rf'(?<!")" +(?=[{separator}\r\n])', '"', block.text())
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    line = 0
    try:
        for cells in reader:
            yield Record(cells, line, reader.line_num)
            line = reader.line_num
    except csv.Error as error:
        refusal = (OpenQuote if "end of data" in str(error) else InputError).of(unclosed_quote(block.place(line)))
        if isinstance(refusal, OpenQuote):
            refusal.line = line
        raise refusal from None


def unclosed_quote(place: Message) -> Message:
    return Message(
        "A quote on {place} is not closed where its cell ends. "
        'Close it, and double any quote inside a quoted cell ("").',
        '位于 {place} 的引号没有在单元格末尾闭合。请补上引号；单元格内容本身的引号要连写两个（""）。',
        place=place,
    )


def dots_may_group_thousands(separator: str, rows: Sequence[grid.Row]) -> bool:
    """Whether the first rows hint that 1.234 could mean 1234."""
    cells = [cell.strip() for row in rows for cell in row]
    if separator == ";" and any(_DECIMAL_COMMA.fullmatch(cell) for cell in cells):
        return True
    dotted = [cell for cell in cells if _DOTTED.fullmatch(cell)]
    if not dotted or not all(map(_GROUPED.fullmatch, dotted)):
        return False
    # Whoever pads 1.1 to 1.100 would not write 950 bare in the same column.
    columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=False)]
    return separator == ";" or any(
        any(re.fullmatch(r"-?\d+\.\d\d0", cell) for cell in column)
        and any(re.fullmatch(r"-?\d{3}", cell) for cell in column)
        for column in columns
    )


def first_records(head: Block) -> tuple[str, list[Record]]:
    """Choose the separator that makes the best table of the first lines, and split them by it."""
    trials = {separator: _split_leniently(head, separator) for separator in SEPARATORS}
    separator = max(trials, key=lambda separator: _tidiness(trials[separator]))
    if not any(grid.filled(record.cells) for record in trials[separator]):
        return separator, list(split_records(head, separator))  # Blank throughout, or this raises the cause.
    return separator, trials[separator]


def usual_width(rows: Sequence[grid.Row]) -> int:
    """The commonest number of cells in a row. Ties go to the wider, since titles are narrow."""
    counts = Counter(len(row) for row in rows if grid.filled(row))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _split_leniently(head: Block, separator: str) -> list[Record]:
    # The wrong separator makes quotes look misplaced, and the head may end inside a quoted cell.
    records: list[Record] = []
    with suppress(InputError):
        for record in islice(split_records(head, separator), grid.EDGE_ROWS):
            records.append(record)
    return records


def _tidiness(records: Sequence[Record]) -> tuple[int, int]:
    """How many rows agree on a width above one; failing that, how many split at all."""
    rows = [record.cells for record in records]
    width = usual_width(rows)
    return sum(len(row) == width > 1 for row in rows), sum(len(row) > 1 for row in rows)
