"""A piece of a table that can be read on its own, and the typed batches that it gives."""

from __future__ import annotations

import functools
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace

import polars as pl

from tallymark.inputs.column import Column
from tallymark.inputs.conditions import ALL_MET, Condition, Unmet, meeting
from tallymark.inputs.containers import read_column
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import read_ahead
from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import Text
from tallymark.sources.keys import read_keys
from tallymark.sources.label_columns import read_labels
from tallymark.sources.layout import NOTHING_NEW, Layout, Retype
from tallymark.sources.numbers import parse_numbers, read_numbers
from tallymark.sources.reader import BATCH_ROWS, Chunk, Reader
from tallymark.sources.text import means_missing, tidy_text, with_empty_sets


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
    cells: Callable[[int], Sequence[str]] | None = None
    unmet: Unmet = ALL_MET
    pending: Array | None = None
    """The rows whose truth is not known yet."""
    places: Array | None = None
    """Of its rows among those that were read, if conditions chose them."""


@dataclass(frozen=True)
class Part:
    """A file or a range of its rows. It pickles, so that workers can read parts side by side."""

    reader: Reader
    own_names: dict[str, str]
    """This file's spelling of each of the table's column names."""
    constants: dict[str, str | None] = field(default_factory=dict)
    """The columns that its path gives."""

    def batches(self, layout: Layout) -> Iterator[Batch]:
        """Read typed batches. Raises `Retype` when rows do not fit the layout."""
        for chunk, unmet in read_ahead(self.chosen(layout)):
            batch, revised = type_chunk(chunk, layout)
            if revised != layout:
                raise Retype(settle(chunk, revised))
            places = None if chunk.places is None else chunk.places.cast(pl.Int64).to_numpy()
            yield replace(batch, unmet=unmet, places=places)

    def chosen(self, layout: Layout, rows: int = BATCH_ROWS, may_parse: bool = True) -> Iterator[tuple[Chunk, Unmet]]:
        """Raw chunks of the rows that meet the conditions. They may be empty."""
        wanted = layout.wanted
        columns = list(dict.fromkeys([*wanted.columns, *(condition.column for condition in wanted.conditions)]))
        for chunk in self.chunks(columns, layout.plain_floats if may_parse else frozenset(), rows):
            unmet = ALL_MET
            if wanted.conditions:
                is_met, unmet = meeting(
                    wanted.conditions, [_compared(chunk, each, layout) for each in wanted.conditions]
                )
                chunk = chunk.only(pl.Series(is_met).arg_true())
            if wanted.tags is not None and not self.reader.has_absent_rows:
                filled = [with_empty_sets(cells) if cells.name in wanted.labels else cells for cells in chunk.frame]
                chunk = replace(chunk, frame=pl.DataFrame(filled))
            yield chunk, unmet

    def chunks(self, columns: Sequence[str], floats: Set[str] = frozenset(), rows: int = BATCH_ROWS) -> Iterator[Chunk]:
        """Read raw chunks under the table's column names, none empty."""
        stored = [column for column in columns if column not in self.constants] or [next(iter(self.own_names))]
        own, repeats = [self.own_names[column] for column in stored], Counter(self.reader.columns)
        for name in own:
            if repeats[name] > 1:
                raise InputError(
                    "{file} has several columns named {column}. Rename all but one.",
                    "有多个列都名为 {column}（{file}）。请给重名的列改名，只留一个。",
                    file=self.reader.name,
                    column=quoted(name),
                )
            if re.fullmatch(r"(\^.*\$)?", name):  # Polars would take it for a pattern.
                raise InputError(
                    "A column named {column} cannot be read from {file}. Rename it.",
                    "无法从 {file} 读取名为 {column} 的列。请给它改名。",
                    file=self.reader.name,
                    column=quoted(name),
                )
        for chunk in self.reader.chunks(own, {self.own_names[column] for column in stored if column in floats}, rows):
            if height := chunk.frame.height:
                _refuse_repeated_header(chunk)
                constants = {
                    column: pl.repeat(self.constants[column], height, dtype=pl.String, eager=True)
                    for column in columns
                    if column in self.constants
                }
                yield replace(chunk, frame=pl.DataFrame(dict(zip(stored, chunk.frame, strict=True)) | constants))


def _compared(chunk: Chunk, condition: Condition, layout: Layout) -> tuple[Column, tuple[str, ...]]:
    """Numbers are read as elsewhere in the file, unless a float would change what they are compared with."""
    cells = chunk.frame.get_column(condition.column)
    if cells.dtype == pl.String:
        is_number = condition.number is not None and not re.match(r"0\d|-?\d{16}", str(condition.value))
        is_spelt = condition.sign in ("=", "!=") and re.fullmatch(r".*\.\d+0", str(condition.value))  # as version 1.10
        if (
            is_number
            and not (is_spelt and (cells == condition.value).any())
            and not (parsed := parse_numbers(cells, layout)).words.any()
        ):
            cells = parsed.accept(chunk, condition.column)[0]
        else:
            cells = tidy_text(cells)
    return read_column(cells, condition.column), ()


def type_chunk(chunk: Chunk, layout: Layout) -> tuple[Batch, Layout]:
    """Type every wanted column. The batch counts only if the layout comes back unchanged."""
    wanted, news = layout.wanted, []
    batch = Batch({}, {}, {}, chunk.frame.height, chunk.locate, chunk.progress, chunk.cells)
    if wanted.unknown:
        cells = chunk.frame.get_column(wanted.unknown[0])
        pending = _is_among(cells, wanted.unknown[1])
        chunk = replace(chunk, frame=chunk.frame.with_columns(pl.when(~pending).then(cells).alias(cells.name)))
        batch = replace(batch, pending=pending.to_numpy())
    for columns, read, typed in (
        (wanted.labels, read_labels, batch.labels),
        (wanted.numbers, read_numbers, batch.numbers),
        (wanted.keys, read_keys, batch.keys),
    ):
        for column in columns:
            # Each label column shows its own kind before another's text is imposed on it.
            typed[column], seen = (
                read(chunk, column, layout) if batch.rows else (pl.Series(dtype=pl.Int64), NOTHING_NEW)
            )
            news.append(seen)
    return batch, layout.learning(news)


def _is_among(cells: pl.Series, values: tuple[str, ...]) -> pl.Series:
    text = cells.cast(pl.String).str.strip_chars().str.strip_suffix(".0").fill_null("")
    return text.is_in(values) | (means_missing(text) & ("" in values))


def settle(chunk: Chunk, layout: Layout) -> Layout:
    """Widen a layout until it fits a chunk, so that one restart serves all that the chunk has to show."""
    while (revised := type_chunk(chunk, layout)[1]) != layout:
        layout = revised
    return layout


def _refuse_repeated_header(chunk: Chunk) -> None:
    """Files that were glued together keep their headers, which would pass for a row of classes."""
    if chunk.frame.width < 2 or any(dtype != pl.String for dtype in chunk.frame.dtypes):
        return
    first = chunk.frame.to_series()
    candidates = first.str.contains(first.name, literal=True)
    if not candidates.any():
        return
    matches = [tidy_text(column.filter(candidates)) == column.name for column in chunk.frame]
    is_header = functools.reduce(operator.and_, matches).fill_null(False)
    if is_header.any():
        raise InputError(
            "The header is repeated on {place}. Delete that row, or give the files separately.",
            "表头在 {place} 重复出现。请删除该行，或分别传入各个文件。",
            place=chunk.locate(candidates.arg_true().filter(is_header)[0]),
        )
