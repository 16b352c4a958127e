"""What the truth and the predictions look like, over all batches so far: enough to tell the task."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tallymark.engine.limits import check_classes
from tallymark.engine.options import Options
from tallymark.engine.schema import Titles
from tallymark.inputs.column import Column
from tallymark.inputs.labels import is_text
from tallymark.inputs.rows import Key, Rows
from tallymark.kernels.threads import map_blocks
from tallymark.messages.errors import InputError
from tallymark.messages.message import Text
from tallymark.records import Label
from tallymark.tallies.confusion import classes_of

FEW_VALUES = 20  # Whole numbers with more distinct values could as well be counts as classes.
SAMPLE = 1024
KEPT_WORDS = 1000  # of a column of text, to tell classes from what only looks like them


class ColumnValues(NamedTuple):
    """One column. `values` has every distinct value, or where there are `many` some."""

    values: frozenset[Label]
    many: bool
    text: bool
    fractions: bool
    span: tuple[float, float] = (1, 0)  # a range in which every whole number has been seen

    @property
    def sorted_values(self) -> list[Label]:
        return sorted(self.values)


class ValueSummary(NamedTuple):
    columns: dict[Key, ColumnValues]
    most: int  # the distinct values that a column may have before they are "many"

    @classmethod
    def of(cls, rows: Rows, titles: Titles, options: Options) -> ValueSummary:
        widths = [column.values.shape[-1] for (role, _), column in rows.columns.items() if role == "class_scores"]
        most = max([FEW_VALUES, len(options.labels or ()), *widths])
        wanted = [(key, column) for key, column in rows.columns.items() if key[0] in ("truth", "pred", "value")]
        return cls({key: _look_at(column, most, titles[key]) for key, column in wanted}, most)

    @classmethod
    def merge(cls, parts: Sequence[ValueSummary]) -> ValueSummary:
        if len(parts) == 1:
            return parts[0]
        most, columns = parts[0].most, {}
        for key in parts[0].columns:
            values, many, text, fractions, _ = zip(*(part.columns[key] for part in parts), strict=True)
            if any(text) and not all(text):
                raise mixed_types(key[0])
            columns[key] = _column_values(frozenset().union(*values), most, any(many), any(text), any(fractions))
        return cls(columns, most)

    def covers(self, rows: Rows) -> bool:
        """A quick test that these rows would add nothing. It may say no where they would not."""
        for key, known in self.columns.items():
            values, names, _ = rows.columns[key]
            if names is not None or known.text or not len(values):
                return False
            if known.many and (known.fractions or values.dtype.kind != "f"):
                continue
            if values.dtype.kind == "f" or not known.span[0] <= values.min() or values.max() > known.span[1]:
                return False
        return True


def mixed_types(name: str) -> InputError:
    return InputError(
        "The {name} column is text in some batches and numbers in others. Convert it to one type.",
        "{name} 列在有些批次中是文本，在另一些中是数字。请统一类型。",
        name=name,
    )


def _column_values(values: frozenset[Label], most: int, many: bool, text: bool, fractions: bool) -> ColumnValues:
    if len(values) <= most:
        numbers = [] if fractions else [value for value in values if not isinstance(value, str)]
        is_unbroken = numbers and max(numbers) - min(numbers) + 1 == len(numbers)
        return ColumnValues(values, many, text, fractions, (min(numbers), max(numbers)) if is_unbroken else (1, 0))
    return ColumnValues(frozenset(sorted(values)[: max(most + 1, KEPT_WORDS * text)]), True, text, fractions)


def _look_at(column: Column, most: int, title: Text) -> ColumnValues:
    values = column.values if column.values.ndim == 1 else column.values.ravel("K")
    if column.names is not None:
        used = column.names[classes_of(Column(values))]
        check_classes(len(used), title)
        if not all(isinstance(name, str | int) for name in used[:1].tolist()):
            raise InputError(
                "{title} holds {kind} values. Convert them to text or numbers.",
                "{title} 的值是 {kind} 类型。请转换为文本或数字。",
                title=title,
                kind=type(used[0]).__name__,
            )
        return _column_values(frozenset(used[: max(most + 1, KEPT_WORDS)].tolist()), most, False, is_text(used), False)
    sample = np.unique(values[:: len(values) // SAMPLE | 1])
    fractions = values.dtype.kind == "f" and (_has_fractions(sample) or any(map_blocks(_has_fractions, values)))
    if len(sample) <= most and len(values) >= 2 * SAMPLE:
        sample = np.unique(values) if fractions else classes_of(Column(values))
    return _column_values(frozenset(sample[: most + 1].tolist()), most, False, False, fractions)


def _has_fractions(values: np.ndarray) -> bool:
    return bool((values != np.floor(values)).any())
