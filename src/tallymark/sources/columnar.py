"""Parquet and Arrow, a range of rows at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import polars as pl

from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import Text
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

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        with _explaining(self.content, self.format):
            scan = _scan(self.content, self.format)
            schema = scan.collect_schema()
            scan = scan.select(self._plain(column, schema[column]) for column in columns)
            for start in self.span[::rows]:
                stop = min(start + rows, self.span.stop)
                frame = scan.slice(start, stop - start).collect()
                yield Chunk(frame, shifted(self._locate, start), (stop - self.span.start) / len(self.span))

    def _plain(self, column: str, dtype: pl.DataType) -> pl.Expr:
        """Reduce the format's many types to booleans, integers, floats and text."""
        values = pl.nth(self.columns.index(column))  # By position: Polars reads names such as "*" as patterns.
        if dtype.is_nested():
            raise InputError(
                "Column {column} of {file} holds {dtype}, not single values. Give each value its own column.",
                "{column} 列（{file}）的类型是 {dtype}，不是单个值。请把每个值单独放在一列。",
                column=quoted(column),
                file=self.name,
                dtype=str(dtype),
            )
        if dtype == pl.Datetime:
            return values.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
        if dtype == pl.Duration:
            return values.dt.to_string("iso")
        if dtype.is_decimal():
            return values.cast(pl.String)
        return values if dtype.is_numeric() or dtype == pl.Boolean else values.cast(pl.String)

    def _locate(self, index: int) -> Text:
        return row_of(self.name, index + 1)


def open_columnar(content: Content, format: Format) -> list[Reader]:
    """Cut a file into ranges that workers can read apart. Bytes in memory stay whole, to be pickled once."""
    with _explaining(content, format):
        scan = _scan(content, format)
        columns = tuple(scan.collect_schema())
        height = scan.select(pl.len()).collect().item()
    step = PART_ROWS if format != "Arrow stream" and not isinstance(content.source, bytes) else max(height, 1)
    spans = [range(start, min(start + step, height)) for start in range(0, max(height, 1), step)]
    return [Columnar(name=content.name, columns=columns, content=content, format=format, span=span) for span in spans]


def _scan(content: Content, format: Format) -> pl.LazyFrame:
    if format == "Arrow stream":
        return pl.read_ipc_stream(content.read()).lazy()
    scan = pl.scan_parquet if format == "Parquet" else pl.scan_ipc
    return scan(content.source, glob=False, hive_partitioning=False)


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
