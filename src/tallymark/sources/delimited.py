"""CSV and TSV, a block at a time.

Polars parses each block, but it pads short rows, overlooks long ones when it reads only some columns, and keeps blank
ones. So the separators are counted beside it, and a block in doubt goes to the slower splitter, which reads it or
names the line at fault.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import Message, Text
from tallymark.sources import grid
from tallymark.sources.content import HEAD_BYTES, Block, Content, count_byte
from tallymark.sources.dialect import Record, first_records, split_records, usual_width
from tallymark.sources.reader import POLARS_ERRORS, Chunk, Reader

QUOTE = b'"'
DECIMAL_COMMA = re.compile(r"-?[\d.]+,\d+")


@dataclass(frozen=True, kw_only=True)
class Delimited(Reader):
    content: Content
    separator: str
    start: int
    """The offset of the first byte after the header."""

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        for block in self.content.blocks(self.start, self.content.bytes_for(rows), QUOTE):
            frame = self._parse_quickly(block.data, columns, floats)
            if frame is None:
                frame = self._parse_slowly(block, columns)
            chunk = Chunk(frame, partial(self._locate, block), block.progress)
            if block.progress == 1 and frame.height and (tail := self._tail(block)):
                grid.refuse_totals(chunk, tail, self.columns)
            yield chunk

    def _parse_quickly(self, data: bytes, columns: Sequence[str], floats: Set[str]) -> pl.DataFrame | None:
        """Parse with Polars, without blank rows. None means that its reading cannot be trusted."""
        has_quotes = QUOTE in data
        if has_quotes and b' "' in data and re.search(rf'[{self.separator}] +"(?!")'.encode(), data):
            return None  # Polars would keep quotes that follow a space as part of the cell.
        width = len(self.columns)
        positions = [self.columns.index(column) for column in columns]
        parsed = {position for position in positions if self.columns[position] in floats}
        with_last = list(dict.fromkeys([*positions, width - 1]))
        frame = self._read(data, with_last, parsed)
        if frame is None and parsed:
            frame = self._read(data, with_last, set())
        if frame is None:
            return None
        wanted = pl.DataFrame({column: frame[str(at)] for column, at in zip(columns, positions, strict=True)})
        # With a last cell in every row none is short, and then the total shows that none is long.
        if (
            not has_quotes
            and not frame[str(width - 1)].has_nulls()
            and count_byte(data, self.separator.encode()) == frame.height * (width - 1)
            and not _may_have_blank_rows(wanted)
        ):
            return wanted
        widths = _cells_per_row(data, self.separator)
        if len(widths) != frame.height:
            return None
        if (widths == width).all() and not _may_have_blank_rows(wanted):
            return wanted
        if (cells := self._read(data, range(width), set())) is None:
            return None
        kept = grid.filled_rows(cells)
        return wanted.filter(kept) if (widths[kept.to_numpy()] == width).all() else None

    def _read(self, data: bytes, positions: Sequence[int], floats: Set[int]) -> pl.DataFrame | None:
        schema = {str(at): pl.Float64 if at in floats else pl.String for at in range(len(self.columns))}
        try:
            scan = pl.scan_csv(
                data,
                has_header=False,
                separator=self.separator,
                schema=schema,
                null_values={str(at): "NA" for at in floats} or None,
            )
            return scan.select(map(str, positions)).collect()
        except POLARS_ERRORS:
            return None

    def _parse_slowly(self, block: Block, columns: Sequence[str]) -> pl.DataFrame:
        cells: dict[int, list[str | None]] = {self.columns.index(column): [] for column in columns}
        for record in self._records(block):
            if len(record.cells) != len(self.columns):
                raise self._ragged(block, record)
            for position, values in cells.items():
                values.append(record.cells[position] or None)
        return pl.DataFrame([pl.Series(self.columns[at], values, pl.String) for at, values in cells.items()])

    def _ragged(self, block: Block, record: Record) -> InputError:
        found, expected = len(record.cells), len(self.columns)
        if found > expected:
            remedy = Message(
                "Put quotes around any value that contains {separator}, or name every column.",
                "请给含有 {separator} 的值加上引号，或在表头中补全列名。",
                separator=quoted(self.separator),
            )
        else:
            remedy = Message(
                "Complete the row, or delete it if it is a note or a total.",
                "请补全该行；如果是备注或合计，请将其删除。",
            )
        fields = Message("1 field", "1 个字段") if found == 1 else Message("{n} fields", "{n} 个字段", n=found)
        return InputError(
            "The row on {place} has {fields} where the header has {expected}: {row}. {remedy}",
            "表头有 {expected} 个字段，但 {place} 有 {fields}：{row}。{remedy}",
            place=block.place(record.line),
            fields=fields,
            expected=expected,
            row=quoted(self.separator.join(record.cells)),
            remedy=remedy,
        )

    def _records(self, block: Block) -> Iterator[Record]:
        return (record for record in split_records(block, self.separator) if "".join(record.cells).strip())

    def _locate(self, block: Block, index: int) -> Text:
        return block.place(next(islice(self._records(block), index, None)).line)

    def _tail(self, block: Block) -> list[grid.Row]:
        lines = block.data[-HEAD_BYTES:].rstrip(b"\r\n " + self.separator.encode()).rsplit(b"\n", grid.EDGE_ROWS)
        is_cut = len(lines) > grid.EDGE_ROWS or len(block.data) > HEAD_BYTES
        with suppress(InputError):  # These lines may begin inside a quoted cell.
            return [record.cells for record in self._records(replace(block, data=b"\n".join(lines[is_cut:])))]
        return []


def open_delimited(head: Block) -> list[Reader]:
    """Find the separator and the header in the first lines of a file."""
    separator, records = first_records(head)
    rows = [record.cells for record in records]
    if not any(map(grid.filled, rows)):
        return []
    at = grid.find_header(rows)
    header_end = sum(map(len, head.data.splitlines(keepends=True)[: records[at].next_line]))
    reader = Delimited(
        name=head.content.name,
        columns=grid.column_names(_fit_header(rows[at], rows[at + 1 :])),
        notes=grid.title_notes(rows[:at], head.content.name),
        suggests_decimal_commas=separator == ";" and any(DECIMAL_COMMA.fullmatch(cell) for row in rows for cell in row),
        content=head.content,
        separator=separator,
        start=head.start + header_end,
    )
    return [reader]


def _fit_header(header: grid.Row, body: Sequence[grid.Row]) -> grid.Row:
    """Allow for separators that trail the header alone, or the data alone."""
    width = usual_width(body) or len(header)
    if any(grid.filled(row[min(width, len(header)) :]) for row in [header, *body]):
        return header
    return [*header, *[""] * width][:width]


def _may_have_blank_rows(frame: pl.DataFrame) -> bool:
    """A test that costs little on clean blocks: a blank row has a null or a leading space in every column."""
    suspects = None
    for column in sorted(frame, key=lambda column: column.dtype == pl.String):
        if column.dtype != pl.String and not column.has_nulls():
            return False
        blank = (column < "!").fill_null(True) if column.dtype == pl.String else column.is_null()
        suspects = blank if suspects is None else suspects & blank
        if not suspects.any():
            return False
    return True


def _cells_per_row(data: bytes, separator: str) -> NDArray[np.intp]:
    structure = QUOTE + b"\n" + separator.encode()
    marks = data.translate(None, bytes(set(range(256)) - set(structure))) + b"\n" * (not data.endswith(b"\n"))
    codes = np.frombuffer(marks.replace(QUOTE * 2, b""), np.uint8)
    is_quote = codes == ord(QUOTE)
    if is_quote.any():
        codes = codes[~(np.logical_xor.accumulate(is_quote) | is_quote)]
    return np.diff(np.flatnonzero(codes == ord("\n")), prepend=-1)
