"""Parquet and Arrow, a range of rows at a time."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import polars as pl

from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import FileName, Text
from tallymark.sources.content import Content
from tallymark.sources.reader import BATCH_ROWS, POLARS_ERRORS, Chunk, Reader, row_of, shifted
from tallymark.sources.wording import reason

PART_ROWS = 4 * BATCH_ROWS

Format = Literal["Parquet", "Arrow", "Arrow stream"]


@dataclass(frozen=True, kw_only=True)
class Columnar(Reader):
    content: Content
    format: Format
    span: range
    group_rows: int = 0
    """The mean size of a row group. Any part of one costs about as much to read as all of it."""

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        with _explaining(self.content, self.format), _scanning(self.content, self.format) as scan:
            schema = scan.collect_schema()
            scan = scan.select(self._plain(column, schema[column]).alias(str(at)) for at, column in enumerate(columns))
            at_once = max(rows, self.group_rows) if rows >= BATCH_ROWS else rows
            for first in self.span[::at_once]:
                frame = scan.slice(first, min(at_once, self.span.stop - first)).collect()
                frame.columns = list(columns)
                for start in range(first, first + frame.height, rows):
                    piece = frame.slice(start - first, rows)
                    done = (start + piece.height - self.span.start) / len(self.span)
                    yield Chunk(piece, shifted(self._locate, start), done)

    def _plain(self, column: str, dtype: pl.DataType) -> pl.Expr:
        """Reduce the format's many types to booleans, integers, floats and text."""
        values = pl.nth(self.positions[column])  # By position: Polars reads names such as "*" as patterns.
        if dtype.is_numeric() or dtype == pl.Boolean:
            return values.cast(pl.String) if dtype.is_decimal() else values
        if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
            as_json = pl.struct(v=values).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
            return pl.when(values.is_not_null()).then(as_json)
        if isinstance(dtype, pl.Datetime):
            return _on_its_own_clock(values, dtype).dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
        if dtype == pl.Duration:
            return values.dt.to_string("iso")
        if dtype == pl.Binary:
            return values.map_batches(_text_of_bytes, pl.String, is_elementwise=True)
        if dtype.is_nested() or hasattr(dtype, "ext_name"):
            raise InputError(
                "Column {column} of {file} holds {dtype}, which cannot be read as single values. "
                "Save it as text or numbers, with a column for each value.",
                "{column} 列（{file}）的类型是 {dtype}，无法按单个值读取。请保存为文本或数字，每个值单独一列。",
                column=quoted(column),
                file=self.name,
                dtype=dtype.ext_name() if hasattr(dtype, "ext_name") else str(dtype),
            )
        return values.cast(pl.String)

    def _locate(self, index: int) -> Text:
        return row_of(self.name, index + 1)


def _on_its_own_clock(values: pl.Expr, dtype: pl.Datetime) -> pl.Expr:
    """Polars cannot convert to a zone that is only an offset."""
    if not (offset := re.fullmatch(r"([-+])(\d\d):(\d\d)", dtype.time_zone or "")):
        return values
    minutes = int(offset[1] + "1") * (60 * int(offset[2]) + int(offset[3]))
    return values.cast(pl.Int64).cast(pl.Datetime(dtype.time_unit)) + pl.duration(minutes=minutes)


def _text_of_bytes(cells: pl.Series) -> pl.Series:
    """Older writers store text so. Anything else, such as a UUID, becomes hexadecimal."""
    distinct = cells.unique().drop_nulls()
    texts = [value.decode(errors="replace") for value in distinct]
    spelt = [
        text if text.isprintable() and "\ufffd" not in text else raw.hex()
        for text, raw in zip(texts, distinct, strict=True)
    ]
    return cells.replace_strict(distinct, spelt, default=None, return_dtype=pl.String)


def open_columnar(content: Content, format: Format) -> list[Reader]:
    """Cut a file into ranges that workers can read apart. Bytes in memory stay whole, to be pickled once."""
    with _explaining(content, format), _scanning(content, format) as scan:
        columns = tuple(scan.collect_schema())
        height = scan.select(pl.len()).collect().item()
    group_rows = -(-height // _row_groups(content, height)) if format == "Parquet" and height > BATCH_ROWS else 0
    is_divisible = format != "Arrow stream" and not isinstance(content.source, bytes)
    step = max(PART_ROWS, group_rows) if is_divisible else max(height, 1)
    return [
        Columnar(
            name=content.name,
            columns=columns,
            content=content,
            format=format,
            span=range(start, min(start + step, height)),
            group_rows=group_rows,
        )
        for start in range(0, max(height, 1), step)
    ]


def _row_groups(content: Content, height: int) -> int:
    """Polars does not tell. In the footer, the length of their list follows the number of rows."""
    with content.open() as stream:
        stream.seek(-8, os.SEEK_END)
        size = int.from_bytes(stream.read(4), "little")
        stream.seek(-8 - size, os.SEEK_END)
        footer = stream.read(size)
    sevens = [2 * height >> shift & 127 for shift in range(0, (2 * height).bit_length(), 7)]
    rows = bytes([*(seven | 128 for seven in sevens[:-1]), sevens[-1]])
    header = footer.partition(b"\x16" + rows + b"\x19")[2][:2]
    few = header[0] >> 4 if header else 0
    return (few if few < 15 else header[1] if header[1] < 128 else 0) or height


@contextmanager
def _scanning(content: Content, format: Format) -> Iterator[pl.LazyFrame]:
    # Without this, one column whose time zone is an offset makes the whole file unreadable.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    if format == "Arrow stream":
        yield pl.read_ipc_stream(content.whole()).lazy()
        return
    scan = pl.scan_parquet if format == "Parquet" else pl.scan_ipc
    if isinstance(content.source, bytes) or str(content.source) == FileName(content.source):
        yield scan(content.source, glob=False, hive_partitioning=False)
    else:  # Polars takes only names that are text.
        with content.open() as stream:
            yield scan(stream)


@contextmanager
def _explaining(content: Content, format: Format) -> Iterator[None]:
    try:
        yield
    except (*POLARS_ERRORS, OSError) as error:
        refusal = InputError(
            "Cannot read {file} as {format}: {reason}. Copy or export it again.",
            "无法按 {format} 格式读取 {file}：{reason}。请重新复制或导出。",
            file=content.name,
            format=format,
            reason=reason(error),
        )
        try:
            raise refusal from None
        finally:
            refusal.__context__ = None  # Dask pickles that too, and a panic of Polars does not pickle.
