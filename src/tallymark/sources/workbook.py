"""One sheet of a workbook, held in memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

import fastexcel
import polars as pl

from tallymark.messages.errors import InputError, listed, quoted
from tallymark.messages.message import Message, Option, Text
from tallymark.sources import grid
from tallymark.sources.columns import find_name
from tallymark.sources.content import Content
from tallymark.sources.reader import Chunk, Reader, row_of
from tallymark.sources.wording import MOST_NAMES, reason
from tallymark.sources.workbook_limits import UNREADABLE, within_limits

SHEET = Message("sheet", "工作表")


@dataclass(frozen=True, kw_only=True)
class Sheet(Reader):
    cells: pl.DataFrame
    """The rows below the header that are not blank, as text."""
    row_numbers: pl.Series

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        frame = pl.DataFrame({column: self.cells.to_series(self.positions[column]) for column in columns})
        yield Chunk(frame, self._locate, 1.0, lambda index: _rows(self.cells.slice(index, 1))[0])

    def _locate(self, index: int) -> Text:
        return row_of(self.name, self.row_numbers[index])


def open_workbook(content: Content, sheet: str | None) -> list[Reader]:
    """Read the named sheet, or the only one with data."""
    try:
        book = fastexcel.read_excel(within_limits(content, sheet))
        names = book.sheet_names if sheet is None else [find_name(sheet, book.sheet_names, Option("sheet"), SHEET)]
        sheets = {name: cells for name in names if (cells := _cells(book, name)) is not None}
    except (fastexcel.FastExcelError, *UNREADABLE) as error:
        raise InputError(
            "Cannot read {file} as a workbook: {reason}. "
            "Unpack it if it is a zip archive, or save it again as xlsx without a password.",
            "无法将 {file} 作为工作簿读取：{reason}。如果是 zip 压缩包，请先解压；否则请另存为不带密码的 xlsx 文件。",
            file=content.name,
            reason=reason(error),
        ) from None
    if len(sheets) > 1:
        raise InputError(
            "{file} has data on the sheets {sheets}. Choose one with {option.sheet}.",
            "{file} 的工作表 {sheets} 都有数据。请用 {option.sheet} 选择其中一个。",
            file=content.name,
            sheets=listed(sheets, MOST_NAMES),
        )
    if not sheets:
        return []
    [(name, cells)] = sheets.items()
    numbers = grid.filled_rows(cells).arg_true() + 1
    cells = cells[numbers - 1]
    top = _rows(cells.head(grid.EDGE_ROWS))
    at = grid.find_header(top)
    notes = grid.title_notes(top[:at], content.name)
    if len(names) > 1:
        chosen = Message(
            "Read sheet {sheet} of {file}, the only one with data.",
            "已读取 {file} 中唯一有数据的工作表 {sheet}。",
            sheet=quoted(name),
            file=content.name,
        )
        notes = (chosen, *notes)
    place = content.name
    if len(book.sheet_names) > 1:
        place = Message("sheet {sheet} of {file}", "{file} 的工作表 {sheet}", sheet=quoted(name), file=content.name)
    reader = Sheet(
        name=place,
        columns=grid.column_names(top[at]),
        notes=notes,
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
