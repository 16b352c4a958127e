"""Sets of labels become tables of 0 and 1, once a pass over the rows has found every label."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tallymark.engine.cleaning import NONE_LEFT_OUT, Batch, LeftOut
from tallymark.engine.limits import MOST_LABELS_IN_SETS
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.source import Merge, Result, Source, merge_in_turn
from tallymark.inputs.column import Column
from tallymark.inputs.column_names import spellings
from tallymark.inputs.label_sets import items_of
from tallymark.inputs.rows import TRUTH, Key, Rows
from tallymark.inputs.words import natural_key, spelled
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import chunks
from tallymark.messages.errors import InputError, listed

CELLS_AT_ONCE = 1 << 24


class SetsSeen(NamedTuple):
    true: frozenset[str | float] = frozenset()
    predicted: frozenset[str | float] = frozenset()
    lengths: frozenset[int] = frozenset()

    @classmethod
    def of(cls, separator: str | None, batch: Batch) -> SetsSeen:
        sets = {key: _sets_in(batch.kept.columns[key], separator)[0] for key in _label_keys(batch.schema)}
        items = {key: frozenset(item for each in own for item in each) for key, own in sets.items()}
        lengths = frozenset(len(each) for own in sets.values() for each in own)
        return cls(items.pop(TRUTH), frozenset().union(*items.values()), lengths)

    @classmethod
    def merge(cls, parts: Sequence[SetsSeen]) -> SetsSeen:
        return cls(*(frozenset().union(*each) for each in zip(*parts, strict=True)))


def _left_out(batch: Batch) -> LeftOut:
    return batch.left_out


def _label_keys(schema: Schema) -> list[Key]:
    return [key for key in schema.titles if key[0] in ("truth", "pred")]


def _sets_in(column: Column, separator: str | None) -> tuple[list[list[str | float]], Array]:
    """The distinct cells that occur, and which of them each row has."""
    used, codes = np.unique(column.values, return_inverse=True)
    cells = used if column.names is None else column.names[used]
    return [items_of(str(spelled(cell)), separator) for cell in cells.tolist()], codes


class Indicating(NamedTuple):
    labels: tuple[str, ...]
    separator: str | None
    are_rows_of_a_table: bool  # Each list has a 0 or 1 for every label, and names none.

    @classmethod
    def planned(cls, source: Source, schema: Schema, options: Options) -> Indicating:
        seen = source.map_reduce(partial(SetsSeen.of, options.tags), SetsSeen.merge)
        if not seen.lengths:
            raise source.map_reduce(_left_out, LeftOut.merge).nothing_left()
        items, title = seen.true | seen.predicted, schema.titles[TRUTH]
        are_equal_rows = len(seen.lengths) == 1 and not any(isinstance(item, str) for item in items)
        if are_equal_rows and items <= {0, 1} and min(seen.lengths) > 1:
            return cls(tuple(map(str, options.labels or range(min(seen.lengths)))), None, True)
        if any(isinstance(item, float) and item % 1 for item in items) or (are_equal_rows and options.task is None):
            raise InputError(
                "{title} holds lists of numbers, which could be labels, ranges or several outputs. Pass "
                "{option.task:multilabel} or {option.task:multiclass}, or give each number a column of its own.",
                "{title} 是数字列表，可能是标签、区间或多个输出。"
                "请传入 {option.task:multilabel} 或 {option.task:multiclass}，或把每个数字单独放在一列。",
                title=title,
            )
        true, predicted = ({str(spelled(item)) for item in own} for own in (seen.true, seen.predicted))
        labels = _ordered(true, predicted, schema, options)
        if not 2 <= len(labels) <= MOST_LABELS_IN_SETS:
            raise InputError(
                "The sets of {title} hold {count:,} distinct labels, and from 2 to {most:,} are taken. "
                "Check {option.tags}.",
                "{title} 的集合中共有 {count:,} 个不同的标签，应为 2 至 {most:,} 个。请检查 {option.tags}。",
                title=title,
                count=len(labels),
                most=MOST_LABELS_IN_SETS,
            )
        return cls(labels, options.tags, False)

    def apply(self, function: Callable[[Batch], Result], merge: Merge[Result], batch: Batch) -> Result:
        pieces = chunks(max(len(batch.kept), 1), CELLS_AT_ONCE // len(self.labels))
        return merge_in_turn((function(self._piece(batch, rows)) for rows in pieces), merge)

    def glance(self, batch: Batch) -> Batch:
        return self._piece(batch, slice(0, CELLS_AT_ONCE // len(self.labels)))

    def whole(self, batch: Batch) -> Batch:
        return self._piece(batch, slice(0, None))

    def size(self, batch: Batch) -> float:
        return len(batch.kept) * len(self.labels) * len(_label_keys(batch.schema))

    def _piece(self, batch: Batch, rows: slice) -> Batch:
        schema, columns = batch.schema, batch.kept.take(rows).columns
        keys = _label_keys(schema)
        columns |= {key: self._table(columns[key]) for key in keys}
        for key, names in schema.column_names.items():
            if (order := _places(self.labels, names)) is not None:
                columns[key] = columns[key].take((slice(None), order))
        schema = schema._replace(
            widths=schema.widths | dict.fromkeys(keys, len(self.labels)),
            column_names={TRUTH: self.labels},
            has_label_sets=False,
        )
        return Batch(schema, Rows(columns), None, NONE_LEFT_OUT if rows.start else batch.left_out)

    def _table(self, column: Column) -> Column:
        sets, codes = _sets_in(column, self.separator)
        if self.are_rows_of_a_table:
            return Column(np.array(sets, bool).reshape(-1, len(self.labels))[codes])
        place_of, table = (
            {label: place for place, label in enumerate(self.labels)},
            np.zeros((len(sets), len(self.labels)), bool),
        )
        for row, items in zip(table, sets, strict=True):
            row[[place_of[str(spelled(item))] for item in items]] = True
        return Column(table[codes])


def _ordered(true: set[str], predicted: set[str], schema: Schema, options: Options) -> tuple[str, ...]:
    """Named columns of scores set the labels; else `labels=`; else they are sorted."""
    wanted = true | predicted
    for key, names in schema.column_names.items():
        if named := next((each for each in spellings(names) if wanted <= set(each)), None):
            return tuple(map(str, options.labels or named))
        if options.labels is None:
            raise InputError(
                "The columns of {title} do not match the labels ({labels}). Name each after its label, or pass "
                "{option.labels} with the label of each column.",
                "{title} 的各列与标签（{labels}）对不上。请用标签命名各列，或用 {option.labels} 依次给出每一列的标签。",
                title=schema.titles[key],
                labels=listed(sorted(wanted)),
            )
    if options.labels is None:
        return tuple(sorted(wanted, key=natural_key))
    if unlisted := wanted - set(map(str, options.labels)):
        raise InputError(
            "The sets hold {unlisted}, which {option.labels} lacks. List every label.",
            "集合中有 {unlisted}，但 {option.labels} 未列出。请列出全部标签。",
            unlisted=listed(sorted(unlisted)),
        )
    return tuple(map(str, options.labels))


def _places(labels: tuple[str, ...], names: tuple[str, ...]) -> list[int] | None:
    named = next((each for each in spellings(names) if sorted(each) == sorted(labels)), None)
    place_of = {name: place for place, name in enumerate(named or ())}
    return None if named is None else [place_of[label] for label in labels]
