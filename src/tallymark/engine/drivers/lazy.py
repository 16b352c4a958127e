"""Frames that are not in memory. Only the columns in use are read, and those in batches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import narwhals

from tallymark.engine.cleaning import Batch, by_position, numbered_on
from tallymark.engine.conventions import GLANCED_ROWS, HEAD_ROWS, Outline
from tallymark.engine.drivers.memory import THE_DATA, Frame, Reading, read_frame
from tallymark.engine.drivers.streams import Stream
from tallymark.engine.source import Source
from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import Column
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message

BATCH_ROWS = 1 << 19
TEXT = (narwhals.String, narwhals.Categorical, narwhals.Enum, narwhals.Object)


class LazyTable:
    """A Polars lazy frame, a DuckDB relation, or any other that Narwhals can collect."""

    def __init__(self, data: ArrayLike) -> None:
        self.frame = narwhals.from_native(data)
        types = self.frame.collect_schema()
        self.names = {str(name): name for name in types}
        self.texts = {str(name) for name in types if isinstance(types[name], TEXT)}

    def narrowed(self, names: Sequence[str]) -> ArrayLike:
        return self.frame.select([self.names[name] for name in names])

    def first(self, names: Sequence[str], rows: int) -> ArrayLike:
        return self.narrowed(names).head(rows).collect().to_native()

    def whole(self, names: Sequence[str]) -> ArrayLike:
        return self.narrowed(names).collect().to_native()

    def frames(self, names: Sequence[str]) -> Iterator[ArrayLike]:
        native, library = self.narrowed(names).to_native(), self.frame.implementation
        if library.is_polars():
            yield from native.collect_batches(chunk_size=BATCH_ROWS)
        elif library.is_duckdb():
            import pyarrow

            yield from (pyarrow.table(batch) for batch in native.to_arrow_reader(BATCH_ROWS))
        else:
            yield self.whole(names)

    def source(self, reading: Reading) -> Source:
        return _Query(self, reading)

    @property
    def outline(self) -> Outline:
        return Outline(THE_DATA, list(self.names), self._head, self._pieces, self._first_rows)

    def _head(self, names: Sequence[str]) -> list[list[object]]:
        return Frame.of(self.first(list(dict.fromkeys(names)), HEAD_ROWS)).head(names) if names else []

    def _pieces(self, names: Sequence[str]) -> Iterator[list[Column]]:
        for frame in self.frames(names):
            yield from Frame.of(frame).pieces(names)

    def _first_rows(self, names: Sequence[str]) -> dict[str, list[object]]:
        texts = [name for name in names if name in self.texts]
        return Frame.of(self.first(texts, GLANCED_ROWS)).first_rows(texts) if texts else {}


class _Query(Stream):
    def __init__(self, table: LazyTable, reading: Reading) -> None:
        self.table, self.reading = table, reading
        self._rows: int | None = None  # of the first whole pass
        super().__init__()

    def batches(self) -> Iterator[Batch]:
        return numbered_on(self._batches())

    def _batches(self) -> Iterator[Batch]:
        start = 0
        for frame in filter(len, self.table.frames(self.reading.columns)):
            yield read_frame(Frame.of(frame), self.reading, partial(_position, start))
            start += len(frame)
        if self._rows not in (None, start):
            raise InputError(
                "The query gave {before:,} rows, and {now:,} when it was run again. Save its result, and pass that.",
                "该查询先返回 {before:,} 行，再次执行时却返回 {now:,} 行。请先保存查询结果，再传入。",
                before=self._rows,
                now=start,
            )
        self._rows = start


def _position(start: int, row: int) -> Message:
    return by_position(start + row)
