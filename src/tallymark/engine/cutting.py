"""Make slices of ranges, of periods, and of crossed columns."""

from __future__ import annotations

import datetime
import itertools
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from tallymark.engine.cleaning import Batch
from tallymark.engine.groups import slice_codes
from tallymark.engine.limits import check_slices
from tallymark.engine.schema import Schema
from tallymark.engine.source import Merge, Result, Source
from tallymark.engine.values import FEW_VALUES
from tallymark.inputs.column import Column, coded
from tallymark.inputs.encoding import factorize
from tallymark.inputs.rows import Key, Rows
from tallymark.inputs.scales import as_days, as_numbers, shortest_between
from tallymark.inputs.slicings import Cut, Slicing
from tallymark.inputs.words import spelled
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message
from tallymark.tallies.sorted_values import Sorted

USUAL_QUANTILES = 5
CROSS = " × "


class Cutting(NamedTuple):
    """An unpacking. By now, quantiles have become edges."""

    slicings: tuple[Slicing, ...]
    notes: tuple[Message, ...]

    @classmethod
    def planned(cls, source: Source, schema: Schema) -> Cutting:
        cuts = [cut for slicing in schema.slicings for cut in slicing.cuts if not (cut.edges or cut.period)]
        seen = source.map_reduce(partial(_sorted_numbers, cuts), _merged) if cuts else {}
        settled = {cut: _with_edges(cut, seen[cut.column]) for cut in cuts if cut.column in seen}
        slicings = tuple(
            each._replace(cuts=tuple(settled.get(cut, cut) for cut in each.cuts)) for each in schema.slicings
        )
        unasked = [cut.column for cut, found in settled.items() if found.edges and not cut.quantiles]
        notes = [
            Message("{column} is cut into fifths.", "{column} 按五分位数分组。", column=column) for column in unasked
        ]
        return cls(slicings, tuple(notes))

    def apply(self, function: Callable[[Batch], Result], merge: Merge[Result], batch: Batch) -> Result:
        return function(self.whole(batch))

    def glance(self, batch: Batch) -> Batch:
        return self.whole(batch)

    def size(self, batch: Batch) -> float:
        return 0.0  # beyond what is held already

    def whole(self, batch: Batch) -> Batch:
        schema, rows = batch.schema, batch.kept
        columns: dict[Key, Column] = {}
        titles, orders = dict(schema.titles), list(schema.slice_orders)
        for key, column in rows.columns.items():
            if key[0] != "cut":
                columns[key] = column
            for slicing in (each for each in self.slicings if key == ("cut", each.cuts[0].column)):
                columns["by", slicing.name], titles["by", slicing.name] = _sliced(slicing, rows), titles[key]
                if all(each := [_order_of(cut, schema) for cut in slicing.cuts]):
                    orders.append((slicing.name, tuple(map(CROSS.join, itertools.product(*each)))))
        titles, notes = {key: titles[key] for key in columns}, (*schema.notes, *self.notes)
        schema = schema._replace(titles=titles, slicings=(), slice_orders=tuple(orders), notes=notes)
        return batch._replace(schema=schema, kept=Rows(columns))


def with_floats_as_slices(batch: Batch) -> Batch:
    """For batches whose types vary: whole numbers become floats as soon as one is missing."""
    plain = [each for each in batch.schema.slicings if each.cuts == (Cut(each.name),)]
    others = tuple(each for each in batch.schema.slicings if each not in plain)
    return _renamed(batch, {("cut", each.name): ("by", each.name) for each in plain}, others) if plain else batch


def with_measures(batch: Batch, names: Collection[str]) -> Batch:
    """Have these columns of slices cut into ranges."""
    slicings = (*batch.schema.slicings, *(Slicing(name, (Cut(name),)) for name in sorted(names)))
    return _renamed(batch, {("by", name): ("cut", name) for name in names}, slicings) if names else batch


def _renamed(batch: Batch, keys: dict[Key, Key], slicings: tuple[Slicing, ...]) -> Batch:
    titles = {keys.get(key, key): title for key, title in batch.schema.titles.items()}
    rows = Rows({keys.get(key, key): column for key, column in batch.kept.columns.items()})
    return batch._replace(schema=batch.schema._replace(titles=titles, slicings=slicings), kept=rows)


def is_measure(values: Array) -> bool:
    """Of numbers in order: too many to be slices, and not all whole."""
    return bool(np.count_nonzero(np.diff(values)) >= FEW_VALUES and (values % 1).any())


def _sorted_numbers(cuts: list[Cut], batch: Batch) -> dict[str, Sorted]:
    found = {}
    for cut in cuts if len(batch.kept) else ():
        column = batch.kept.columns["cut", cut.column]
        if cut.quantiles or column.values.dtype.kind == "f":
            values = _numbers(column, cut)
            found[cut.column] = Sorted.of(values[np.isfinite(values)]).folded()
    return found


def _merged(parts: Sequence[dict[str, Sorted]]) -> dict[str, Sorted]:
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: Sorted.merge([part[name] for part in parts if name in part]) for name in names}


def _with_edges(cut: Cut, seen: Sorted) -> Cut:
    """Equal values stay together, so the slices can be fewer or uneven."""
    values = seen.values
    if not seen.size or not (cut.quantiles or is_measure(values)):
        return cut
    count, running = cut.quantiles or USUAL_QUANTILES, seen.filled("rows").cumsum()
    firsts = values.searchsorted(values[running.searchsorted(np.arange(1, count) * running[-1] / count, "right")])
    firsts = np.where(firsts == 0, values.searchsorted(values[0], "right"), firsts)
    edges = (shortest_between(float(values[at - 1]), values[at]) for at in np.unique(firsts[firsts < seen.size]))
    return Cut(cut.column, tuple(edges))


def _numbers(column: Column, cut: Cut) -> Array:
    if (values := as_numbers(column)) is None:
        raise _unfit(column, cut, Message("numbers", "数字"))
    return values


def _unfit(column: Column, cut: Cut, wanted: Message) -> InputError:
    return InputError(
        "{option.by} cuts column {name!r}, which takes {wanted}, but it holds {examples}. Leave out the colon.",
        "{option.by} 对 {name!r} 列的分段方式需要{wanted}，而该列的取值如 {examples}。请去掉冒号及其后的内容。",
        name=cut.column,
        wanted=wanted,
        examples=listed(list(dict.fromkeys(column.take(slice(100)).decoded().tolist()))[:3]),
    )


def _ranges(edges: tuple[float, ...]) -> list[str]:
    ends = list(map(spelled, edges))
    return [f"<{ends[0]}", *(f"[{low}, {high})" for low, high in itertools.pairwise(ends)), f">={ends[-1]}"]


def _order_of(cut: Cut, schema: Schema) -> Sequence[str]:
    return _ranges(cut.edges) if cut.edges else dict(schema.slice_orders).get(cut.column, ())


def _sliced(slicing: Slicing, rows: Rows) -> Column:
    first, *others = (_of_cut(cut, rows.columns["cut", cut.column]) for cut in slicing.cuts)
    for other in others if len(rows) else ():
        (codes, names), (further, more) = (slice_codes(each, slicing.name) for each in (first, other))
        codes, pairs = factorize(codes.astype(np.int64) * len(more) + further)
        check_slices(len(pairs), slicing.name)
        cells = ((names[pair // len(more)], more[pair % len(more)]) for pair in pairs.tolist())
        first = coded(
            codes, [CROSS.join("-" if each is None else str(each) for each in pair) for pair in cells], slicing.name
        )
    return first


def _of_cut(cut: Cut, column: Column) -> Column:
    if cut.edges:
        values = _numbers(column, cut)
        codes, gaps = np.array(cut.edges, values.dtype).searchsorted(values, "right"), np.isnan(values)
        return coded(codes, _ranges(cut.edges), cut.column, gaps if gaps.any() else None)
    if not cut.period or not len(column.values):
        return column
    if (days := as_days(column)) is None:
        raise _unfit(column, cut, Message("dates with the year first", "以年份开头的日期"))
    gaps = np.isnat(days)
    codes, distinct = factorize(np.where(gaps, 0, days.view(np.int64)))
    periods, places = np.unique([_period(day, cut.period) for day in distinct.view("M8[D]")], return_inverse=True)
    return coded(places[codes], periods.tolist(), cut.column, gaps if gaps.any() else None)


def _period(day: np.datetime64, period: str) -> str:
    date = cast(datetime.date, day.item())
    if period == "week":
        return "{}-W{:02}".format(*date.isocalendar())
    if period == "quarter":
        return f"{date.year}Q{(date.month + 2) // 3}"
    return str(date)[: {"day": 10, "month": 7, "year": 4}[period]]
