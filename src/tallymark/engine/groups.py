"""Groups of rows, such as slices."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np

from tallymark.engine.limits import check_slices
from tallymark.inputs.column import Column
from tallymark.inputs.conditions import Condition
from tallymark.inputs.encoding import factorize
from tallymark.inputs.numbers import extent
from tallymark.inputs.rows import COUNT, FOLD, Rows
from tallymark.inputs.words import spelled
from tallymark.kernels.compiling import Array
from tallymark.messages.message import Message, joined
from tallymark.records import Label
from tallymark.tallies.cells import ALWAYS_DENSE
from tallymark.tallies.ordering import Grouping

Group = tuple[Condition, ...]  # the rows that meet all of them
EVERYTHING: Group = ()
IN_FOLD = "\0fold"  # As the column of a last condition, it takes one fold of a group.


def group_name(group: Group) -> Message:
    missing = Message("(missing)", "（缺失）")
    return joined(
        Message("{column} = {value}", "{column} = {value}", column=column, value=missing if value is None else value)
        for column, value, _ in group
    )


def rows_of(group: Group, rows: Rows) -> Rows | None:
    if group and group[-1].column == IN_FOLD:
        return None if (whole := rows_of(group[:-1], rows)) is None else folds_of(whole)[group[-1]].rows
    return rows if group == EVERYTHING else slices_of(rows).get(group)


class Fold(NamedTuple):
    rows: Rows
    places: Array  # among the rows that it was taken from


def folds_of(rows: Rows) -> dict[Condition, Fold]:
    """Those that these rows have."""

    def split() -> dict[Condition, Fold]:
        codes, names, _ = rows.columns[FOLD]
        assert names is not None
        grouping = Grouping(codes, len(names))
        each = zip(names.tolist(), np.split(grouping.apply(np.arange(len(rows))), grouping.bounds[1:-1]), strict=True)
        return {Condition(IN_FOLD, name): Fold(rows.take(places), places) for name, places in each if len(places)}

    return rows.derived(FOLD, split)


def slices_of(rows: Rows) -> dict[Group, Rows]:
    names = [name for role, name in rows.columns if role == "by"]
    return rows.derived("slices", lambda: {group: part for name in names for group, part in _split(rows, name)})


def sizes_by_slice(rows: Rows, chosen: Array) -> tuple[tuple[Group, int], ...]:
    """How many of the chosen rows there are, in all and in each slice."""
    counts = np.nan_to_num(rows[COUNT][chosen]) if COUNT in rows.columns else np.ones(np.count_nonzero(chosen))
    own = Rows(
        {key: column.take(chosen) for key, column in rows.columns.items() if key[0] == "by"} | {COUNT: Column(counts)}
    )
    groups = {EVERYTHING: own} | slices_of(own) if len(own) else {}
    return tuple((group, int(part[COUNT].sum())) for group, part in groups.items())


def slice_values(rows: Rows, name: str) -> frozenset[Label | None]:
    codes, values = slice_codes(rows.columns["by", name], name)
    return frozenset(values[code] for code in np.unique(codes).tolist())


def _split(rows: Rows, name: str) -> list[tuple[Group, Rows]]:
    codes, values = slice_codes(rows.columns["by", name], name)
    grouping = Grouping(codes, len(values))
    check_slices(int(np.count_nonzero(np.diff(grouping.bounds))), name)
    grouped = [
        (key, grouping.apply(column.values), column.names)
        for key, column in rows.columns.items()
        if key[0] not in ("by", "search", "shown")
    ]
    return [
        ((Condition(name, value),), Rows({key: Column(cells[low:high], names) for key, cells, names in grouped}))
        for value, (low, high) in zip(values, itertools.pairwise(grouping.bounds.tolist()), strict=True)
        if high > low
    ]


def slice_codes(column: Column, name: str) -> tuple[Array, list[Label | None]]:
    """A code per row, and each code's value. The last value is None, for missing ones."""
    codes, names, missing = column
    if names is None:
        low, high = extent(codes, name) if codes.dtype.kind in "iu" else (-1, 0)
        codes, names = (codes, np.arange(high + 1)) if low >= 0 and high < 4 * ALWAYS_DENSE else factorize(codes)
    values = names.tolist() if names.dtype.kind in "iub" else [spelled(value) for value in names]
    return codes if missing is None else np.where(missing, np.int64(len(values)), codes), [*values, None]
