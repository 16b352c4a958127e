"""Which columns an evaluation has."""

from __future__ import annotations

from typing import NamedTuple

from tallymark.inputs.conditions import Condition
from tallymark.inputs.rows import COUNT, SAMPLE, Key, Role, models_of
from tallymark.inputs.slicings import Slicing
from tallymark.messages.message import Text

Titles = dict[Key, Text]  # how a message names each column


class QueryCounts(NamedTuple):
    """What the rows were, before each query became one."""

    rows: int  # of the queries that are used
    without_relevant: int  # queries that were left out


class Schema(NamedTuple):
    """The columns of an evaluation, which are the same in every batch."""

    titles: Titles
    widths: dict[Key, int]  # of those that are tables
    column_names: dict[Key, tuple[str, ...]]  # of tables whose columns have names
    cluster_name: str = "cluster"
    slice_orders: tuple[tuple[str, tuple[str, ...]], ...] = ()  # of ordered categories; the truth is ""
    class_order: tuple[str, ...] = ()  # of a truth that is a category
    conditions: tuple[str, ...] = ()  # that its rows meet
    reference: tuple[Condition, ...] = ()  # that the development rows meet
    infers_reference: bool = False  # The user did not ask for one.
    is_reference: bool = False
    slicings: tuple[Slicing, ...] = ()  # that are still to be made
    has_label_sets: bool = False  # Its labels are text that lists several.
    counted_by: Text | None = None  # the column that said how many rows each stood for

    queries: QueryCounts | None = None
    was_long: bool = False  # A column named each row's model.
    repeats: float = 1.0  # how often an id comes, on average
    notes: tuple[Text, ...] = ()  # on how its rows were rearranged

    @property
    def needs_reshaping(self) -> bool:
        """Whether rows that may lie far apart must first be put together."""
        return any(role in ("id", "query") or (role == "fold" and name) for role, name in self.titles)

    @property
    def has_samples(self) -> bool:
        """Whether it still holds rows that are not to be evaluated with the rest."""
        return any(role in ("reference", "pending") for role, _ in self.titles)

    @property
    def slice_columns(self) -> list[str]:
        return [name for name in self.having("by") if name != SAMPLE[1]]

    @property
    def is_packed(self) -> bool:
        """Whether its rows must be spelt out before they can be tallied."""
        return (
            self.has_label_sets
            or COUNT in self.titles
            or self.needs_reshaping
            or self.has_samples
            or bool(self.slicings)
        )

    def having(self, role: Role) -> list[str]:
        return [name for own, name in self.titles if own == role]

    @property
    def models(self) -> list[str]:
        return models_of(self.titles)

    def has_columns_of(self, other: Schema) -> bool:
        in_same_order = list(self.titles) == list(other.titles)
        return in_same_order and self.widths == other.widths and self.column_names == other.column_names
