"""The report as an Excel workbook: a summary, then a sheet per table."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from math import isfinite

import polars as pl
import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from tallymark.analyses.report import Report
from tallymark.display import formats
from tallymark.display.text import Words, cell_len, printable
from tallymark.views.facts import facts
from tallymark.views.frames import frame as frame_of

_MOST_ROWS = 1_048_575  # Excel's limit, less the header
_LONGEST_TEXT = 32_767


def render(report: Report, lang: str = "en") -> bytes:
    """Sheets and columns carry the names of the Polars tables. Empty tables get no sheet."""
    words = report.words(lang)
    frames = {name: frame_of(table, lang) for each in report.sections for name, table in each.tables(report).items()}
    summary = _summary(report, words)
    summary += [
        (name, words("sheet_cut", shown=formats.count(_MOST_ROWS), total=formats.count(frame.height)))
        for name, frame in frames.items()
        if frame.height > _MOST_ROWS
    ]
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet("summary")
        sheet.set_column(0, 0, 16, book.add_format({"bold": True, "valign": "top"}))
        sheet.set_column(1, 1, 110, book.add_format({"text_wrap": True, "valign": "top"}))
        _write_rows(sheet, summary)
        for name, frame in frames.items():
            if frame.height:
                _add_table(book, name, frame.head(_MOST_ROWS))
    return buffer.getvalue()


def _summary(report: Report, words: Words) -> list[tuple[str, str]]:
    return [
        (words("verdict"), words.of(report.verdict)),
        (words("data"), " · ".join(facts(report, words))),
        *((words("findings"), words.of(finding.message)) for finding in report.findings),
        *((words("passed" if check.passed else "failed"), words.of(check.message)) for check in report.checks),
        (words("trivial"), words.of(report.trivial_name)),
        *((words("assumptions"), words.of(assumption)) for assumption in report.assumptions),
        (words("reproduce"), report.command),
    ]


def _add_table(book: xlsxwriter.Workbook, name: str, frame: pl.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    decimals = book.add_format({"num_format": "#,##0.0000"})
    for index, column in enumerate(frame.head(1000)):
        rounded = column.dtype == pl.Float64 and column.name not in ("threshold", "score_from", "score_to", "p_value")
        texts = [f"{value:,.4f}" if rounded else str(value) for value in column.drop_nulls()]
        width = max(map(cell_len, [f"{column.name}  ", *texts]))  # the title shares its cell with the filter's arrow
        sheet.set_column(index, index, min(width + 2, 60), decimals if rounded else None)
    sheet.set_row(0, None, book.add_format({"bold": True, "bottom": 1}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, frame.height, frame.width - 1)
    _write_rows(sheet, [frame.columns])
    _write_rows(sheet, frame.iter_rows(), start=1)


def _write_rows(sheet: Worksheet, rows: Iterable[Sequence[object]], start: int = 0) -> None:
    for row, values in enumerate(rows, start):
        for column, value in enumerate(values):
            if isinstance(value, str) or (isinstance(value, float) and not isfinite(value)):
                _write_text(sheet, row, column, printable(str(value))[:_LONGEST_TEXT])
            elif value is not None:
                sheet.write(row, column, value)


def _write_text(sheet: Worksheet, row: int, column: int, text: str) -> None:
    """Write text as text: `write` would make `=1+1` a formula and an address a link."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup and would copy it into the file unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
