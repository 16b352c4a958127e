"""One sheet of a workbook, held in memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

import fastexcel
import polars as pl

from tallymark.messages import say
from tallymark.sources import grid
from tallymark.sources.columns import find_name
from tallymark.sources.content import Content
from tallymark.sources.reader import Chunk, Reader, slices
from tallymark.sources.wording import listed, quoted, reason


@dataclass(frozen=True, kw_only=True)
class Sheet(Reader):
    cells: pl.DataFrame
    """The rows below the header that are not blank, as text."""
    row_numbers: pl.Series

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        frame = pl.DataFrame({column: self.cells.to_series(self.columns.index(column)) for column in columns})
        if frame.height:
            grid.refuse_totals(Chunk(frame, self._locate), _rows(self.cells.tail(grid.EDGE_ROWS)), self.columns)
        return slices(frame, self._locate, rows)

    def _locate(self, index: int) -> str:
        return f"row {self.row_numbers[index]} of {self.name}"


def open_workbook(content: Content, sheet: str | None) -> list[Reader]:
    """Read the named sheet, or the only one with data."""
    try:
        book = fastexcel.read_excel(content.source)
        names = book.sheet_names if sheet is None else [find_name(sheet, book.sheet_names, "--sheet", "sheet")]
        sheets = {name: cells for name in names if (cells := _cells(book, name)) is not None}
    except fastexcel.FastExcelError as error:
        raise ValueError(
            f"Cannot read {content.name} as a workbook: {reason(error)}. "
            "Unpack it if it is a zip archive, or save it again as xlsx without a password."
        ) from None
    if len(sheets) > 1:
        raise ValueError(f"{content.name} has data on the sheets {listed(list(sheets))}. Choose one with --sheet.")
    if not sheets:
        return []
    [(name, cells)] = sheets.items()
    numbers = grid.filled_rows(cells).arg_true() + 1
    cells = cells[numbers - 1]
    top = _rows(cells.head(grid.EDGE_ROWS))
    at = grid.find_header(top)
    chosen = (say("source.sheet", file=content.name, sheet=quoted(name)),) if len(names) > 1 else ()
    reader = Sheet(
        name=content.name if len(book.sheet_names) == 1 else f"sheet {quoted(name)} of {content.name}",
        columns=grid.column_names(top[at]),
        notes=chosen + grid.title_notes(top[:at], content.name),
        cells=cells[at + 1 :],
        row_numbers=numbers[at + 1 :],
    )
    return [reader]


def _cells(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame | None:
    """Every cell from row 1 on as text, so that a sheet is typed by the same rules as a CSV file."""
    texts = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    if texts.is_empty() or not grid.filled_rows(texts).any():
        return None
    floats = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    return pl.DataFrame(list(map(_exact_text, texts, floats)))


def _exact_text(text: pl.Series, number: pl.Series) -> pl.Series:
    """fastexcel rounds to nine decimals when it writes a number as text, and gives every date a time."""
    rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
    return number.cast(pl.String).zip_with(rounded, text.str.strip_suffix(" 00:00:00"))


def _rows(cells: pl.DataFrame) -> list[tuple[str, ...]]:
    return cells.fill_null("").rows()
