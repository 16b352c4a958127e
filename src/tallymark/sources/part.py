"""A piece of a table that can be read on its own, and the typed batches that it gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace

import polars as pl

from tallymark.kernels.threads import read_ahead
from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import Text
from tallymark.sources.keys import read_keys
from tallymark.sources.label_columns import read_labels
from tallymark.sources.layout import Layout, Retype
from tallymark.sources.numbers import read_numbers
from tallymark.sources.reader import BATCH_ROWS, Chunk, Reader
from tallymark.sources.text import tidy_text


@dataclass(frozen=True)
class Batch:
    """Consecutive rows, typed. Missing values are null."""

    labels: dict[str, pl.Series]
    numbers: dict[str, pl.Series]
    keys: dict[str, pl.Series]
    rows: int
    locate: Callable[[int], Text]
    """Names the file and row of an index into this batch. It is slow, and meant for errors."""
    progress: float = 1.0
    """The share of its part that has been read."""


@dataclass(frozen=True)
class Part:
    """A file or a range of its rows. It pickles, so that workers can read parts side by side."""

    reader: Reader
    own_names: dict[str, str]
    """This file's spelling of each of the table's column names."""

    def batches(self, layout: Layout) -> Iterator[Batch]:
        """Read typed batches, none empty. Raises `Retype` when rows do not fit the layout."""
        for chunk in read_ahead(self.chunks(layout.wanted.columns, layout.plain_floats)):
            batch, revised = type_chunk(chunk, layout)
            if revised != layout:
                raise Retype(settle(chunk, revised))
            yield batch

    def chunks(self, columns: Sequence[str], floats: Set[str] = frozenset(), rows: int = BATCH_ROWS) -> Iterator[Chunk]:
        """Read raw chunks under the table's column names, none empty."""
        own = [self.own_names[column] for column in columns]
        for name in own:
            if self.reader.columns.count(name) > 1:
                raise InputError(
                    "{file} has several columns named {column}. Rename all but one.",
                    "有多个列都名为 {column}（{file}）。请给重名的列改名，只留一个。",
                    file=self.reader.name,
                    column=quoted(name),
                )
        for chunk in self.reader.chunks(own, {self.own_names[column] for column in floats}, rows):
            if chunk.frame.height:
                _refuse_repeated_header(chunk)
                yield replace(chunk, frame=pl.DataFrame(dict(zip(columns, chunk.frame, strict=True))))


def type_chunk(chunk: Chunk, layout: Layout) -> tuple[Batch, Layout]:
    """Type every wanted column. The batch counts only if the layout comes back unchanged."""
    wanted, revised = layout.wanted, layout
    batch = Batch({}, {}, {}, chunk.frame.height, chunk.locate, chunk.progress)
    for columns, read, typed in (
        (wanted.labels, read_labels, batch.labels),
        (wanted.numbers, read_numbers, batch.numbers),
        (wanted.keys, read_keys, batch.keys),
    ):
        for column in columns:
            # Each label column shows its own kind before another's text is imposed on it.
            values, seen = read(chunk, column, layout)
            typed[column] = values.alias(column)
            revised = revised.merged(seen)
    return batch, revised


def settle(chunk: Chunk, layout: Layout) -> Layout:
    """Widen a layout until it fits a chunk, so that one restart serves all that the chunk has to show."""
    while (revised := type_chunk(chunk, layout)[1]) != layout:
        layout = revised
    return layout


def _refuse_repeated_header(chunk: Chunk) -> None:
    """Files that were glued together keep their headers, which would pass for a row of classes."""
    if any(dtype != pl.String for dtype in chunk.frame.dtypes):
        return
    first = chunk.frame.to_series()
    candidates = first.str.contains(first.name, literal=True)
    if not candidates.any():
        return
    matches = [tidy_text(column.filter(candidates)) == column.name for column in chunk.frame]
    is_header = pl.select(pl.all_horizontal(matches)).to_series()
    if is_header.any():
        raise InputError(
            "The header is repeated on {place}. Delete that row, or give the files separately.",
            "表头在 {place} 重复出现。请删除该行，或分别传入各个文件。",
            place=chunk.locate(candidates.arg_true().filter(is_header)[0]),
        )
