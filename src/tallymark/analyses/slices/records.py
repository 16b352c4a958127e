"""A slice's results."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tallymark.engine.groups import Group
from tallymark.records import Comparison, Estimate, Label


@dataclass(frozen=True, slots=True)
class Slice:
    """The rows that share one value of a column. The headline metric alone has an interval and comparisons."""

    group: Group
    rows: int
    positives: int | None
    positive_rate: float
    models: dict[str, dict[str, Estimate]]
    comparisons: list[Comparison]
    pending: int = 0  # further rows, whose outcome is not known yet

    @property
    def column(self) -> str:
        return self.group[0].column

    @property
    def value(self) -> Label | None:
        return self.group[0].value


def by_column(slices: Sequence[Slice]) -> list[list[Slice]]:
    columns: dict[str, list[Slice]] = {}
    for part in slices:
        columns.setdefault(part.column, []).append(part)
    return list(columns.values())
