"""Save rows as CSV, Parquet or a workbook, in which text stays text."""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from tallymark.messages.errors import InputError
from tallymark.views import files

SUFFIXES = (".csv", ".parquet", ".xlsx")
_CHINESE = {
    "errors": "错误样本",
    "changes": "变化样本",
    "row": "行号",
    "truth": "真实值",
    "change": "变化",
    "broke": "变差",
    "mended": "变好",
}


def check_target(path: str, inputs: Sequence[Path], reports: Sequence[str]) -> None:
    files.check_target(path, inputs, SUFFIXES)
    if files.real(path) in map(files.real, reports):
        raise InputError(
            "{path} is also a report. Choose another name.", "{path} 同时也是报告文件。请换一个文件名。", path=path
        )


def save(frames: dict[str, pl.DataFrame], path: str, lang: str) -> None:
    buffer, suffix, first = io.BytesIO(), Path(path).suffix.lower(), next(iter(frames.values()))
    if suffix == ".parquet":
        first.write_parquet(buffer)
    elif suffix == ".csv":
        # A spreadsheet would run such a cell as a formula, and takes a file without the mark for another encoding.
        flat = _flat(first).rename(_disarmed).with_columns(pl.col(pl.String).map_elements(_disarmed, pl.String))
        flat.write_csv(buffer, include_bom=not flat.write_csv().isascii())
    else:
        _write_workbook(buffer, frames, _CHINESE if lang == "zh" else {})
    files.replace(files.real(path), buffer.getvalue())


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(each.cast(pl.List(pl.String)).list.join("|") for each in frame if each.dtype == pl.List)


def _disarmed(text: str) -> str:
    is_number = text[1:].replace(".", "", 1).isdecimal() and text[0] in "+-"
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) and not is_number else text


def _write_workbook(buffer: io.BytesIO, frames: dict[str, pl.DataFrame], names: dict[str, str]) -> None:
    import xlsxwriter

    from tallymark.views.workbook import write_rows

    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for name, frame in frames.items():
            if name == "changes":
                frame = frame.with_columns(frame.to_series(-1).replace(names))
            sheet = book.add_worksheet(names.get(name, name))
            sheet.set_row(0, None, book.add_format({"bold": True, "bottom": 1}))
            sheet.set_column(0, frame.width - 1, 14)
            sheet.freeze_panes(1, 0)
            # A spreadsheet holds 15 digits, which would spoil a long id.
            long = (each.cast(pl.String) for each in frame if each.dtype.is_integer() and (each.abs() >= 10**15).any())
            write_rows(
                sheet, [[names.get(each, each) for each in frame.columns], *_flat(frame).with_columns(long).iter_rows()]
            )
