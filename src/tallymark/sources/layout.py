"""What is wanted of a table, and how each wanted column is read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from typing import Literal, TypeVar

Result = TypeVar("Result")

LabelCase = Literal["fold", "keep"] | None


@dataclass(frozen=True)
class Wanted:
    """Exact column names by use. A column may have several uses."""

    labels: tuple[str, ...] = ()
    """Truth and predictions: classes or regression values."""
    numbers: tuple[str, ...] = ()
    """Scores, weights and amounts."""
    keys: tuple[str, ...] = ()
    """Slices and clusters."""
    classes: bool = False
    """The labels are known to be classes, so a word among many numbers is one more class and no fault."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.labels + self.numbers + self.keys))


class Kind(IntEnum):
    """What a label column holds, from narrowest to widest."""

    EMPTY = 0
    BOOLEAN = 1
    FEW_INTEGERS = 2
    MANY_INTEGERS = 3
    FRACTIONS = 4
    TEXT = 5


class Notation(StrEnum):
    """A way of writing numbers that was seen in a column."""

    DECIMAL_POINT = "decimal_point"
    DECIMAL_COMMA = "decimal_comma"
    THOUSANDS = "thousands"
    PERCENT = "percent"


@dataclass(frozen=True)
class Layout:
    """What has been seen in each wanted column so far. Facts are only ever added, so retyping comes to an end."""

    wanted: Wanted
    label_case: LabelCase = None
    suggests_decimal_commas: bool = False
    kinds: frozenset[tuple[str, Kind]] = frozenset()
    notations: frozenset[tuple[str, Notation]] = frozenset()
    text_keys: frozenset[str] = frozenset()
    word_among_numbers: tuple[str, str] | None = None
    """The column and the word that turned numbered classes into text."""

    def kind(self, column: str) -> Kind:
        return max((kind for name, kind in self.kinds if name == column), default=Kind.EMPTY)

    def with_kind(self, column: str, kind: Kind) -> Layout:
        return replace(self, kinds=self.kinds | {(column, kind)}) if kind > self.kind(column) else self

    def notations_of(self, column: str) -> set[Notation]:
        return {notation for name, notation in self.notations if name == column}

    def with_notations(self, column: str, notations: set[Notation]) -> Layout:
        return replace(self, notations=self.notations | {(column, notation) for notation in notations})

    def merged(self, other: Layout) -> Layout:
        return replace(
            self,
            kinds=self.kinds | other.kinds,
            notations=self.notations | other.notations,
            text_keys=self.text_keys | other.text_keys,
            word_among_numbers=self.word_among_numbers or other.word_among_numbers,
        )

    def has_any(self, kind: Kind) -> bool:
        return any(self.kind(column) == kind for column in self.wanted.labels)

    def is_text(self, column: str) -> bool:
        """One column of text makes all labels text, except fractions: beside named classes those are scores."""
        return self.has_any(Kind.TEXT) and self.kind(column) != Kind.FRACTIONS

    @property
    def has_decimal_commas(self) -> bool:
        return self.suggests_decimal_commas or any(seen == Notation.DECIMAL_COMMA for _, seen in self.notations)

    @property
    def plain_floats(self) -> frozenset[str]:
        """The columns whose spelling tells nothing, which a reader may therefore parse as floats itself."""
        if self.has_decimal_commas:
            return frozenset()
        spelled = {column for column in self.wanted.labels if self.kind(column) != Kind.FRACTIONS}
        return frozenset(self.wanted.columns) - spelled - set(self.wanted.keys) - {name for name, _ in self.notations}


class Retype(Exception):
    """Later rows showed the layout to be too narrow. Start again with `layout`."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.layout = layout


def with_settled_layout(read: Callable[[Layout], Result], layout: Layout) -> tuple[Result, Layout]:
    """Read again, with wider types, until the rows fit."""
    while True:
        try:
            return read(layout), layout
        except Retype as wider:
            layout = wider.layout
