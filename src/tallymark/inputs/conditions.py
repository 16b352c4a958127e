"""Conditions on a column, such as `age>=30`. They are parsed, and never run as code."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tallymark.inputs.column import Column
from tallymark.inputs.words import as_number, dates_in, is_code, means_missing, natural_key, spelled
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message
from tallymark.records import Label

SIGNS = {"=": operator.eq, "!=": operator.ne, "<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_IN_QUOTES = re.compile(r"""(['"])(.*)\1""", re.DOTALL)


class Condition(NamedTuple):
    """With a value of None, "=" means that the cell is missing and "!=" that it is not."""

    column: str
    value: Label | None
    sign: str = "="

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{'' if self.value is None else self.value}"

    def written(self) -> str:
        """So that it reads back as itself."""
        needs_quotes = isinstance(self.value, str) and bool(re.search(r"""^[\s='"]|[\s'"]$""", self.value))
        return str(self._replace(value=f'"{self.value}"') if needs_quotes else self)

    @property
    def number(self) -> float | None:
        return as_number(self.value) if isinstance(self.value, str) else self.value

    def met_by(self, column: Column, order: Sequence[str] = ()) -> Array:
        """Which rows meet it. `order` is that of an ordered category."""
        values, names, missing = column
        if names is None:
            is_missing = np.isnan(values) if values.dtype.kind == "f" else np.zeros(len(values), bool)
        else:
            is_missing = self._missing_among(names)[values]
        is_missing = is_missing if missing is None else is_missing | missing
        if self.value is None:
            return is_missing if self.sign == "=" else ~is_missing
        if is_missing.all():
            return ~is_missing
        return (self._of_numbers(values) if names is None else self._of_names(names, order)[values]) & ~is_missing

    def _missing_among(self, names: Array) -> Array:
        """NA is missing among numbers and dates, and otherwise a word like any other."""
        texts = [spelled(name) for name in names] if names.dtype.kind in "OU" else [""] * len(names)
        marked = np.array([bool(text) and means_missing(str(text)) for text in texts], bool)
        others = [str(text) for text, is_marked in zip(texts[:100], marked, strict=False) if not is_marked]
        if self.value is not None:
            others = [str(self.value)]
        is_measure = bool(others) and (None not in map(as_number, others) or dates_in(others) is not None)
        return (marked & is_measure) | np.array([isinstance(name, str) and not name.strip() for name in names], bool)

    def _of_numbers(self, values: Array) -> Array:
        if (number := self.number) is None:
            raise self._unfit(values[:100], Message("a number", "数字"))
        # A float32 cell that was written as 0.1 equals 0.1.
        return SIGNS[self.sign](values, values.dtype.type(number) if values.dtype.kind == "f" else number)

    def _of_names(self, names: Array, order: Sequence[str]) -> Array:
        compare, value, is_ordering = SIGNS[self.sign], str(self.value), self.sign not in ("=", "!=")
        if (day := dates_in([value])) is not None and (dates := dates_in(names)) is not None:
            return compare(dates.astype(day.dtype), day[0])  # The 31st is not after the 31st, at any hour.
        texts = [str(spelled(name)).strip() for name in names]
        if is_ordering and value in order:
            return compare(np.array([order.index(text) if text in order else -1 for text in texts]), order.index(value))
        is_spelt = not is_ordering and (
            re.match(r"0\d", value) or (re.fullmatch(r".*\.\d+0", value) and value in texts)
        )
        if (number := self.number) is not None and not is_spelt:
            numbers = [as_number(text) for text in texts]
            words = [
                text for text, each in zip(texts, numbers, strict=True) if each is None and not means_missing(text)
            ]
            if is_ordering and words:
                raise self._unfit(
                    words,
                    Message(
                        "one of those by = or !=, or make the column plain numbers",
                        "其中之一（用 = 或 !=）；或把该列改为纯数字",
                    ),
                )
            return np.array([self.sign == "!=" if each is None else compare(each, number) for each in numbers], bool)
        if (
            number is None
            and all(as_number(text) is not None or means_missing(text) for text in texts[:100])
            and not means_missing(value)
        ):
            raise self._unfit(texts, Message("a number", "数字"))
        if not is_ordering:
            if value not in texts and (alike := [text for text in texts if text.casefold() == value.casefold()]):
                raise self._unfit(alike, Message("the value as it is spelt there", "与之写法完全相同的值"))
            return compare(np.array(texts, object), value)
        if order or not all(is_code(text) or means_missing(text) for text in (value, *texts[:100])):
            wanted = (
                "one of those by = or !=: only numbers, dates with the year first and codes such as B2 have an order"
            )
            raise self._unfit(
                texts, Message(wanted, "其中之一（用 = 或 !=）：只有数字、以年份开头的日期和 B2 这样的代码才有先后")
            )
        return np.array([compare(natural_key(text), natural_key(value)) for text in texts], bool)

    def _unfit(self, examples: Sequence[object] | Array, wanted: Message) -> InputError:
        return InputError(
            "The condition {condition!r} does not fit its column, which holds {examples}. Compare with {wanted}.",
            "条件 {condition!r} 与该列的取值（{examples}）不符。比较的值应为{wanted}。",
            condition=str(self),
            examples=listed(list(dict.fromkeys(examples))[:3]),
            wanted=wanted,
        )


class Unmet(NamedTuple):
    """The rows that conditions left out, and a few values of each condition's column if they were all."""

    rows: int = 0
    examples: tuple[tuple[Condition, tuple[Label, ...]], ...] = ()


ALL_MET = Unmet()


def meeting(conditions: Sequence[Condition], columns: Sequence[tuple[Column, Sequence[str]]]) -> tuple[Array, Unmet]:
    """Which rows meet them all. Each has its column, and that column's order if it has one."""
    each = [condition.met_by(*column) for condition, column in zip(conditions, columns, strict=True)]
    is_met = np.logical_and.reduce(each)
    examples = tuple(
        (
            condition,
            tuple(map(spelled, (np.unique(column.values) if column.names is None else column.names)[:20].tolist())),
        )
        for condition, (column, _), own in zip(conditions, columns, each, strict=True)
        if not own.any()
    )
    return is_met, Unmet(len(is_met) - int(np.count_nonzero(is_met)), examples)


def readings(text: str) -> list[Condition]:
    """Each way to split a condition, from the leftmost sign on: names and values may hold signs too."""
    found = []
    for match in re.finditer("==|!=|<=|>=|=|<|>", text.translate(str.maketrans("＝＜＞！", "=<>!"))):
        name, value = (_unquoted(part.strip()) for part in (text[: match.start()], text[match.end() :]))
        if name and (value or match[0] in ("=", "==", "!=")):
            found.append(Condition(name, value or None, match[0].replace("==", "=")))
    return found


def _unquoted(text: str) -> str:
    return match[2] if (match := _IN_QUOTES.fullmatch(text)) else text
