"""Which columns an evaluation has, and how its rows are to be tallied."""

from __future__ import annotations

from typing import NamedTuple

from tallymark.analysis.cleaning import Titles
from tallymark.inputs.rows import Key, models_of
from tallymark.records import Label, Task


class Shape(NamedTuple):
    """The columns of an evaluation, which are the same in every batch."""

    titles: Titles
    widths: dict[Key, int]  # of those that are tables
    column_names: dict[Key, tuple[str, ...]]  # of tables whose columns have names
    cluster_name: str = "cluster"
    slice_orders: tuple[tuple[str, tuple[str, ...]], ...] = ()  # of slice columns that are ordered categories

    def having(self, role: str) -> list[str]:
        return [name for own, name in self.titles if own == role]

    @property
    def models(self) -> list[str]:
        return models_of(self.titles)


class Plan(NamedTuple):
    """How rows are to be tallied. Tallies made under different plans do not merge."""

    task: Task
    positive: Label | None = None  # only where scores need it
    scoring_preds: tuple[str, ...] = ()  # models whose `pred` is really scores
    score_classes: tuple[tuple[str, tuple[Label, ...]], ...] = ()  # the class of each column of `class_scores`
