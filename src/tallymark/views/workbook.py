"""The report as an Excel workbook: a summary, then a sheet per table."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Sequence
from math import isfinite

import polars as pl
import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from tallymark.analyses.report import Report
from tallymark.analyses.sheet_words import SheetWords
from tallymark.display import formats
from tallymark.display.text import Words, cell_len, printable
from tallymark.views.facts import facts, title
from tallymark.views.frames import frame as frame_of
from tallymark.views.sheet_charts import add_charts

_SHARES = ("positive_rate", "rate", "cumulative_rate", "share", "capture", "flagged", "predicted", "observed")
_MOST_ROWS = 1_048_575  # Excel's limit, less the header
_LONGEST_TEXT = 32_767


def render(report: Report, lang: str = "en") -> bytes:
    """In English, sheets and columns carry the names of the Polars tables. Empty tables get no sheet."""
    words, names = report.words(lang), SheetWords(report, lang)
    charts = [chart for section in report.sections for chart in section.sheet_charts(report, words)]
    frames = {name: frame_of(table, lang) for each in report.sections for name, table in each.tables(report).items()}
    summary = _summary(report, words)
    summary += [
        (names.sheet(name), words("sheet_cut", shown=formats.count(_MOST_ROWS), total=formats.count(frame.height)))
        for name, frame in frames.items()
        if frame.height > _MOST_ROWS
    ]
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet(names.sheet("summary"))
        sheet.set_column(0, 0, 16, book.add_format({"bold": True, "valign": "top"}))
        sheet.set_column(1, 1, 110, book.add_format({"text_wrap": True, "valign": "top"}))
        write_rows(sheet, summary)
        pictures = book.add_worksheet(names.sheet("charts")) if charts else None
        for name, frame in frames.items():
            if frame.height:
                _add_table(book, name, frame.head(_MOST_ROWS), names)
        if pictures is not None:
            pictures.hide_gridlines(2)
            add_charts(book, pictures, book.add_worksheet(names.sheet("chart_data")), charts, write_rows)
        for each in book.worksheets():
            if each is not pictures:
                each.set_landscape()
            each.fit_to_pages(1, int(each is pictures))
    return buffer.getvalue()


def _summary(report: Report, words: Words) -> list[tuple[str, str]]:
    return [
        *([(words("report"), title(report, words))] if report.title else []),
        (words("verdict"), words.of(report.verdict)),
        (words("data"), " · ".join(facts(report, words))),
        *((words("findings"), words.of(finding.message)) for finding in report.findings),
        *((words("passed" if check.passed else "failed"), words.of(check.message)) for check in report.checks),
        (words("trivial"), words.of(report.trivial_name)),
        *((words("assumptions"), words.of(assumption)) for assumption in report.assumptions),
        (words("reproduce"), report.command),
    ]


def _add_table(book: xlsxwriter.Workbook, name: str, frame: pl.DataFrame, names: SheetWords) -> None:
    frame = frame.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
    sheet, header = book.add_worksheet(names.sheet(name)), [names.column(each, frame.columns) for each in frame.columns]
    for index, column in enumerate(frame.head(1000)):
        values = [names.value(column.name, value) for value in column.drop_nulls()]
        look, write = _number_format(column)
        width = max(
            map(cell_len, [f"{header[index]}  ", *(printable(write(each)) for each in values)])
        )  # beside the filter's arrow
        sheet.set_column(index, index, min(width + 2, 60), book.add_format({"num_format": look}) if look else None)
    sheet.set_row(0, None, book.add_format({"bold": True, "bottom": 1}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, frame.height, frame.width - 1)
    write_rows(sheet, [header])
    rows = frame.iter_rows()
    write_rows(
        sheet, rows if names.is_english else (list(map(names.value, frame.columns, row)) for row in rows), start=1
    )


def _number_format(column: pl.Series) -> tuple[str, Callable[[object], str]]:
    """As the spreadsheet spells it, and as Python does."""
    if column.dtype != pl.Float64 or column.name in ("threshold", "score_from", "score_to"):
        return "", str
    if column.name in _SHARES:
        return "0.00%", "{:.2%}".format
    return "#,##0.0000", "{:,.4f}".format


def write_rows(sheet: Worksheet, rows: Iterable[Sequence[object]], start: int = 0) -> None:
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
