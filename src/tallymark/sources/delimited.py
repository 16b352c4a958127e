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
from tallymark.sources.content import HEAD_BYTES, LARGEST_BLOCK, Block, Content, count_byte
from tallymark.sources.dialect import (
    OpenQuote,
    Record,
    dots_may_group_thousands,
    first_records,
    split_records,
    unclosed_quote,
    usual_width,
)
from tallymark.sources.reader import POLARS_ERRORS, Chunk, Reader

QUOTE = b'"'


@dataclass(frozen=True, kw_only=True)
class Delimited(Reader):
    content: Content
    separator: str
    start: int
    """The offset of the first byte after the header."""

    has_quoting: bool = True
    """False where quotes are plain text that never spans cells."""

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        rest = b""  # the beginning of a row that the last block cut
        for block in self.content.blocks(self.start, self.content.bytes_for(rows), QUOTE):
            block = replace(block, start=block.start - len(rest), data=rest + block.data) if rest else block
            try:
                chunk, rest = self._chunk(block, columns, floats), b""
            except OpenQuote as cut:  # A stray quote, such as an inch mark, has misled the count of quotes.
                rest = block.data.split(b"\n", cut.line)[-1]
                if block.progress == 1 or len(rest) > 2 * LARGEST_BLOCK:
                    raise InputError.of(cut.message) from None
                if not cut.line:
                    continue
                chunk = self._chunk(replace(block, data=block.data[: -len(rest)]), columns, floats)
            yield chunk

    def _chunk(self, block: Block, columns: Sequence[str], floats: Set[str]) -> Chunk:
        reader = self
        if QUOTE in block.data and self._is_a_row_a_line(block):
            reader = replace(self, has_quoting=False)
        frame = reader._parse_quickly(block.data, columns, floats)
        if frame is None:
            frame = reader._parse_slowly(block, columns)
        if not reader.has_quoting:
            frame = pl.DataFrame([_unquoted(cells) if cells.dtype == pl.String else cells for cells in frame])
        return Chunk(frame, partial(reader._locate, block), block.progress, partial(reader._cells, block, frame.height))

    def _is_a_row_a_line(self, block: Block) -> bool:
        """Tab-separated text often has no quoting at all. Elsewhere, a quote that swallows whole rows is refused."""
        data, width, separator = block.data, len(self.columns), self.separator.encode()
        lines = count_byte(data, b"\n") + (not data.endswith(b"\n"))
        if width < 2 or not (lines - 3) * (width - 1) <= count_byte(data, separator) <= lines * (width - 1):
            return False
        widths = _cells_per_row(data, self.separator, b"")
        if not (widths[: len(widths) - data[-8:].count(b"\n", len(data[-8:].rstrip()) + 2)] == width).all():
            return False
        if self.separator != "\t" and len(_cells_per_row(data, self.separator, QUOTE)) < lines - (width == 2):
            for record in self._records(block):
                if record.next_line - record.line > 1 + (width == 2):
                    raise InputError.of(unclosed_quote(block.place(record.line)))
        return self.separator == "\t"

    def _parse_quickly(self, data: bytes, columns: Sequence[str], floats: Set[str]) -> pl.DataFrame | None:
        """Parse with Polars, without blank rows. None means that its reading cannot be trusted."""
        has_quotes = self.has_quoting and QUOTE in data
        if has_quotes and b' "' in data and re.search(rf'[{self.separator}] +"(?!")'.encode(), data):
            return None  # Polars would keep quotes that follow a space as part of the cell.
        width = len(self.columns)
        positions = [self.positions[column] for column in columns]
        parsed = {position for position in positions if self.columns[position] in floats}
        with_last = list(dict.fromkeys([*positions, width - 1]))
        frame = self._read(data, with_last, parsed)
        if frame is None and parsed:
            frame = self._read(data, with_last, set())
        if frame is None:
            return None
        wanted = pl.DataFrame(
            {column: frame.get_column(str(at)) for column, at in zip(columns, positions, strict=True)}
        )
        # With a last cell in every row none is short, and then the total shows that none is long.
        if (
            not has_quotes
            and not frame[str(width - 1)].has_nulls()
            and count_byte(data, self.separator.encode()) == frame.height * (width - 1)
            and not _may_have_blank_rows(wanted)
        ):
            return wanted
        widths = _cells_per_row(data, self.separator, QUOTE if has_quotes else b"")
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
        looks_compressed = data.startswith((b"x", b"(", b"\x1f"))  # Polars would try to inflate it.
        try:
            scan = pl.scan_csv(
                b"-\n" + data if looks_compressed else data,
                skip_lines=int(looks_compressed),
                quote_char='"' if self.has_quoting else None,
                has_header=False,
                separator=self.separator,
                schema=schema,
                null_values={str(at): "NA" for at in floats} or None,
            )
            return scan.select(map(str, positions)).collect()
        except POLARS_ERRORS:
            return None

    def _parse_slowly(self, block: Block, columns: Sequence[str]) -> pl.DataFrame:
        cells: dict[int, list[str | None]] = {self.positions[column]: [] for column in columns}
        for record in self._records(block):
            if len(record.cells) != len(self.columns):
                raise self._ragged(block, record)
            for position, values in cells.items():
                values.append(record.cells[position] or None)
        return pl.DataFrame([pl.Series(self.columns[at], values, pl.String) for at, values in cells.items()])

    def _ragged(self, block: Block, record: Record) -> InputError:
        found, expected = len(record.cells), len(self.columns)
        if found == expected + 1 and record.line == 0 and block.start == self.start:
            remedy = Message(
                "If the first holds row names, as R writes them, begin the header with a name for it. "
                "Otherwise put quotes around any value that contains {separator}, or name every column.",
                "如果第一个字段是 R 写出的行名，请在表头开头为它补一个列名；"
                "否则请给含有 {separator} 的值加上引号，或补全列名。",
                separator=quoted(self.separator),
            )
        elif found > expected:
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
        records = split_records(block, self.separator, self.has_quoting)
        return (record for record in records if "".join(record.cells).strip())

    def _locate(self, block: Block, index: int) -> Text:
        return block.place(next(islice(self._records(block), index, None)).line)

    def _cells(self, block: Block, height: int, index: int) -> grid.Row:
        """Rows near either end of a block are found without splitting all of it."""
        head = block.data[: block.data.find(b"\n", HEAD_BYTES) + 1 or None]
        tail = block.data[block.data.find(b"\n", -HEAD_BYTES) + 1 :].rstrip(b"\r\n " + self.separator.encode())
        with suppress(InputError, IndexError, StopIteration):  # These lines may begin or end inside a quoted cell.
            if index < height - grid.EDGE_ROWS or len(head) == len(block.data):
                return next(islice(self._records(replace(block, data=head)), index, None)).cells
            lines = tail.rsplit(b"\n", 2 * grid.EDGE_ROWS)[1:]
            return list(self._records(replace(block, data=b"\n".join(lines))))[index - height].cells
        return next(islice(self._records(block), index, None)).cells


def _unquoted(cells: pl.Series) -> pl.Series:
    if not (is_quoted := cells.str.starts_with('"')).any():
        return cells
    is_quoted &= cells.str.ends_with('"') & (cells.str.len_bytes() > 1)
    inside = cells.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    return inside.replace("", None).zip_with(is_quoted, cells)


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
        suggests_decimal_commas=dots_may_group_thousands(separator, rows[at + 1 :]),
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


def _cells_per_row(data: bytes, separator: str, quote: bytes) -> NDArray[np.intp]:
    structure = quote + b"\n" + separator.encode()
    marks = data.translate(None, bytes(set(range(256)) - set(structure))) + b"\n" * (not data.endswith(b"\n"))
    codes = np.frombuffer(marks.replace(QUOTE * 2, b""), np.uint8)
    is_quote = codes == ord(QUOTE)
    if is_quote.any():
        codes = codes[~(np.logical_xor.accumulate(is_quote) | is_quote)]
    return np.diff(np.flatnonzero(codes == ord("\n")), prepend=-1)
