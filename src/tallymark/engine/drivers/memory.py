"""Arrays and frames: find their columns, choose their rows, and read them as one batch."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from tallymark.engine.cleaning import Batch, Locate, by_position, clean, missing_cells
from tallymark.engine.conventions import GLANCED_ROWS, HEAD_ROWS, Outline, inferred
from tallymark.engine.further_columns import with_further_arrays, with_further_columns
from tallymark.engine.options import Options
from tallymark.engine.patterns import conditions_in, reference_in
from tallymark.engine.pooling import refuse_pooling
from tallymark.engine.reading import category_order, labels_of, read_rows
from tallymark.engine.schema import Schema
from tallymark.engine.selection import Arguments, Given, Named, Selection, is_names, select, slicings_in
from tallymark.engine.training_rows import Inferred, with_reference
from tallymark.evidence.totals import Cells, refuse_totals
from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import Column
from tallymark.inputs.conditions import ALL_MET, Condition, Unmet, meeting
from tallymark.inputs.containers import is_sparse, library_of, read_column
from tallymark.inputs.numbers import indexes_differ
from tallymark.inputs.rows import ROW, Rows
from tallymark.inputs.slicings import Slicing
from tallymark.inputs.words import spelled
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import chunks
from tallymark.messages.errors import InputError, OptionError
from tallymark.messages.message import LONE_MODEL, Message, Text

Value = TypeVar("Value")

THE_DATA = Message("the data", "数据")
PIECE_ROWS = 1 << 18
FIRST_COLUMNS = 3  # where the word that marks a total stands


class Frame(NamedTuple):
    columns: list[str]
    get: Callable[[str], ArrayLike]  # a column, as its own library holds it
    index: ArrayLike = None  # of pandas

    @classmethod
    def of(cls, data: ArrayLike) -> Frame:
        if isinstance(data, Mapping):
            names = {str(name): name for name in data}
            return cls(list(names), lambda name: data[names[name]])
        import narwhals

        frame = narwhals.from_native(data, pass_through=True)
        if isinstance(frame, narwhals.LazyFrame):
            frame = frame.collect()
        if not isinstance(frame, narwhals.DataFrame):
            raise OptionError(
                "data= must be a path, a frame or a dict of columns, but is {kind}.",
                "data= 必须是路径、数据框或由列组成的字典，实际为 {kind}。",
                kind=type(data).__name__,
            )
        names = {str(name): name for name in frame.columns}
        return cls(list(names), lambda name: frame.get_column(names[name]).to_native(), getattr(data, "index", None))

    @property
    def outline(self) -> Outline:
        return Outline(THE_DATA, self.columns, self.head, self.pieces, self.first_rows)

    def head(self, names: Sequence[str]) -> list[list[object]]:
        return [_cells(self.get(name), 0, HEAD_ROWS) for name in names]

    def first_rows(self, names: Sequence[str]) -> dict[str, list[object]]:
        return {name: _cells(own, 0, GLANCED_ROWS) for name in names if _may_be_text(own := self.get(name))}

    def pieces(self, names: Sequence[str]) -> Iterator[list[Column]]:
        sources = [self.get(name) for name in names]
        for rows in chunks(len(sources[0]), PIECE_ROWS):
            yield [read_column((each.iloc if hasattr(each, "iloc") else each)[rows], "") for each in sources]

    def cells(self, row: int) -> list[str]:
        cells = [cell for name in self.columns[:FIRST_COLUMNS] for cell in _cells(self.get(name), row, row + 1)]
        cells += [] if self.index is None else [self.index[row]]
        return ["" if cell is None or str(cell) in ("nan", "<NA>") else str(cell) for cell in cells]


def _may_be_text(values: ArrayLike) -> bool:
    """A dict of columns may hold other things beside them."""
    if re.match("(u?int|float|bool|date)", str(getattr(values, "dtype", "")), re.IGNORECASE):
        return False
    return (
        isinstance(values, list | tuple)
        or getattr(values, "ndim", 0) == 1
        or library_of(values) in ("polars", "pyarrow")
    )


def _cells(column: ArrayLike, start: int, stop: int) -> list[object]:
    part = (column.iloc if hasattr(column, "iloc") else column)[start:stop]
    return part.to_pylist() if hasattr(part, "to_pylist") else list(part)


class Reading(NamedTuple):
    """What to read of a table."""

    selection: Selection
    conditions: tuple[Condition, ...]
    options: Options
    reference: tuple[Condition, ...] = ()
    slicings: tuple[Slicing, ...] = ()
    infers_reference: bool = False

    @classmethod
    def of(cls, given: Arguments, columns: Sequence[str] | None, options: Options) -> Reading:
        """Without `columns`, conditions can name a slice, a model or a role."""
        selection = select(given, columns, options.needs_truth)
        sources = _by_name(selection) if columns is None else {name: Named([name]) for name in columns}
        reference = reference_in(given.reference, list(sources))
        if is_mask(given.reference):
            reference, sources = (Condition("", True),), sources | {"": given.reference}
        selection |= {("reference", each.column): sources[each.column] for each in reference}
        conditions, slicings = conditions_in(given.where, list(sources)), slicings_in(given.by, columns)
        return cls(selection, conditions, options, reference, slicings, isinstance(given.reference, Inferred))

    @property
    def numbers_rows(self) -> bool:
        return self.options.numbers_rows or any(role == "search" for role, _ in self.selection)

    def cleaned(self, rows: Rows, schema: Schema, locate: Locate, unmet: Unmet, places: Array | None) -> Batch:
        """`places` are those of the rows that met the conditions."""
        if self.conditions or self.reference or self.slicings:
            conditions, slicings = tuple(map(str, self.conditions)), self.slicings + schema.slicings
            schema = schema._replace(
                conditions=conditions,
                reference=self.reference,
                slicings=slicings,
                infers_reference=self.infers_reference,
            )
        if not self.numbers_rows:
            return clean(rows, schema, self.options, locate, unmet)
        rows.columns[ROW], schema.titles[ROW] = Column(np.arange(len(rows)) if places is None else places), ROW[0]
        return clean(rows, schema, self.options, locate, unmet)._replace(span=len(rows) + unmet.rows)

    @property
    def columns(self) -> list[str]:
        named = (name for source in self.selection.values() if isinstance(source, Named) for name in source)
        return list(dict.fromkeys([*named, *(condition.column for condition in self.conditions)]))


def _by_name(selection: Selection) -> dict[str, Given]:
    return {role if name in ("", LONE_MODEL) else name: source for (role, name), source in selection.items()}


def is_mask(where: Given) -> bool:
    return not (where is None or is_names(where) or (isinstance(where, list | tuple) and not where))


def read_in_memory(
    given: Arguments, data: ArrayLike, options: Options, is_whole_table: bool = False
) -> tuple[Batch, list[Text]]:
    """Also gives notes on what was inferred."""
    mask = given.where if is_mask(given.where) else None
    if data is not None:
        reading, notes = planned(given, (frame := Frame.of(data)).outline, options, is_whole_table)
        return read_frame(frame, reading, mask=mask), notes
    given, notes = with_further_arrays(given, options)
    reading = Reading.of(given, None, options)
    return read_frame(Frame([], _by_name(reading.selection).__getitem__), reading, mask=mask), notes


def planned(given: Arguments, table: Outline, options: Options, is_whole_table: bool) -> tuple[Reading, list[Text]]:
    is_examined = is_whole_table and not is_mask(given.where)
    given, notes = inferred(given, table, options)
    if is_examined:
        given, notes = with_reference(given, table, notes)
    given, notes = with_further_columns(given, table, options, notes)
    reading = Reading.of(given, table.columns, options)
    if is_examined:
        refuse_pooling(table, reading.selection, given)
    return reading, notes


def read_frame(frame: Frame, reading: Reading, locate: Locate = by_position, mask: ArrayLike = None) -> Batch:
    """Rows are chosen first, as the others may hold anything."""
    selection, conditions, options = reading[:3]
    get, unmet, kept = frame.get, ALL_MET, None
    cells: Cells = frame.cells
    if conditions or mask is not None:
        is_met, unmet = _meeting(frame, conditions) if mask is None else _masked(mask)
        kept, first = np.flatnonzero(is_met), next(iter(selection.values()))
        if indexes_differ(mask, frame.get(first[0]) if isinstance(first, Named) else first):
            raise InputError(
                "The pandas index of {option.where} differs from that of the rows. Align it first.",
                "{option.where} 的 pandas 索引与数据的不同。请先对齐。",
            )
        selection = {key: each if isinstance(each, Named) else _taken(each, is_met) for key, each in selection.items()}
        get, cells, locate = lambda name: _taken(frame.get(name), is_met), _of_kept(cells, kept), _of_kept(locate, kept)
    rows, schema = read_rows(selection, lambda key, name: get(name), options)
    if options.tags is not None:
        for key, column in labels_of(rows).items():
            rows.columns[key] = _with_empty_sets(column)
    if frame.columns and labels_of(rows):
        refuse_totals(list(labels_of(rows).values()), cells, locate, is_file=False)
    return reading.cleaned(rows, schema, locate, unmet, kept)


def _of_kept(of_row: Callable[[int], Value], kept: Array) -> Callable[[int], Value]:
    return lambda row: of_row(int(kept[row]))


def _meeting(frame: Frame, conditions: Sequence[Condition]) -> tuple[Array, Unmet]:
    sources = {condition.column: frame.get(condition.column) for condition in conditions}
    columns = {name: (_compared(source, name), category_order(source)) for name, source in sources.items()}
    return meeting(conditions, [columns[condition.column] for condition in conditions])


def _compared(source: ArrayLike, name: str) -> Column:
    try:
        column = read_column(source, name)
    except OptionError:  # It mixes text with numbers, which may be why there is a condition on it.
        column = read_column([None if cell is None else str(cell) for cell in source], name)
    if column.values.ndim != 1:
        raise InputError(
            "A condition names {name}, which is a table. Name one column.",
            "条件中的 {name} 是一张表。请指定单独的一列。",
            name=name,
        )
    return column


def _masked(mask: ArrayLike) -> tuple[Array, Unmet]:
    values, _, missing = read_column(mask, "where")
    if values.dtype != bool or values.ndim != 1:
        raise OptionError(
            "{option.where} takes conditions such as 'age>=30', or a boolean for each row.",
            "{option.where} 应为 'age>=30' 这样的条件，或每行一个布尔值。",
        )
    is_met = values if missing is None else values & ~missing
    return is_met, Unmet(int(np.count_nonzero(~is_met)))


def _taken(source: ArrayLike, is_met: Array) -> ArrayLike:
    if not hasattr(source, "__len__"):
        return source  # Reading it will say what is wrong.
    if (length := source.shape[0] if is_sparse(source) else len(source)) != len(is_met):
        raise InputError(
            "{option.where} is about {rows:,} rows, but an array has {length:,}. Pass one value of each per row.",
            "{option.where} 针对 {rows:,} 行，而某个数组有 {length:,} 行。请让两者逐行对应。",
            rows=len(is_met),
            length=length,
        )
    if isinstance(source, list | tuple | range):
        return list(itertools.compress(source, is_met))
    if is_sparse(source):
        return source.tocsr()[is_met]
    return source.filter(is_met) if library_of(source) in ("polars", "pyarrow") else source[is_met]


def _with_empty_sets(column: Column) -> Column:
    """With a separator, that is how a table saves a row without labels."""
    if (missing := missing_cells(column)) is None:
        return column
    texts = np.full(len(missing), "", object)
    texts[~missing] = [str(spelled(cell)) for cell in column.take(~missing).decoded()]
    return read_column(texts, "labels")
