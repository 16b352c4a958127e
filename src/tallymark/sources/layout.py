"""What is wanted of a table, and how each wanted column is read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

if TYPE_CHECKING:
    from tallymark.inputs.conditions import Condition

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
    classes: bool | None = None
    """Whether the labels are known to be classes, or known not to be. A word among many numbers may be one more."""
    conditions: tuple[Condition, ...] = ()
    """Rows that do not meet them are left out before they are typed."""
    tags: str | None = None
    """The separator of label sets. An empty cell is then the empty set."""
    unknown: tuple[str, tuple[str, ...]] | None = None
    """A label column, and the values in it that are not known yet. They are emptied before it is typed."""
    measures: frozenset[str] = frozenset()
    """The keys that are read as numbers if they have many fractional values."""

    @cached_property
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


class News(NamedTuple):
    """What reading some cells of a column showed about it."""

    column: str = ""
    kind: Kind = Kind.EMPTY
    notations: frozenset[Notation] = frozenset()
    is_text_key: bool = False
    word: str | None = None  # among numbers


NOTHING_NEW = News()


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

    @cached_property
    def _kind_of(self) -> dict[str, Kind]:
        return dict(sorted(self.kinds))

    @cached_property
    def _kinds_in_use(self) -> set[Kind]:
        return set(self._kind_of.values())

    def kind(self, column: str) -> Kind:
        return self._kind_of.get(column, Kind.EMPTY)

    def notations_of(self, column: str) -> set[Notation]:
        return {notation for notation in Notation if (column, notation) in self.notations}

    def learning(self, news: Sequence[News]) -> Layout:
        """Itself, if it knew all that."""
        if not any(each != NOTHING_NEW for each in news):
            return self
        kinds = {(each.column, each.kind) for each in news if each.kind > self.kind(each.column)}
        words = [(each.column, each.word) for each in news if each.word is not None]
        return replace(
            self,
            kinds=self.kinds | kinds,
            notations=self.notations | {(each.column, notation) for each in news for notation in each.notations},
            text_keys=self.text_keys | {each.column for each in news if each.is_text_key},
            word_among_numbers=self.word_among_numbers or next(iter(words), None),
        )

    def merged(self, other: Layout) -> Layout:
        return replace(
            self,
            kinds=self.kinds | other.kinds,
            notations=self.notations | other.notations,
            text_keys=self.text_keys | other.text_keys,
            word_among_numbers=self.word_among_numbers or other.word_among_numbers,
        )

    def has_any(self, kind: Kind) -> bool:
        return kind in self._kinds_in_use

    def is_text(self, column: str) -> bool:
        """One column of text makes all labels text, except fractions: beside named classes those are scores."""
        return self.has_any(Kind.TEXT) and self.kind(column) != Kind.FRACTIONS

    @cached_property
    def has_decimal_commas(self) -> bool:
        return self.suggests_decimal_commas or any(seen == Notation.DECIMAL_COMMA for _, seen in self.notations)

    @cached_property
    def plain_floats(self) -> frozenset[str]:
        """The columns whose spelling tells nothing, which a reader may therefore parse as floats itself."""
        if self.has_decimal_commas:
            return frozenset()
        spelled = {column for column in self.wanted.labels if self.kind(column) != Kind.FRACTIONS}
        spelled |= {condition.column for condition in self.wanted.conditions}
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
