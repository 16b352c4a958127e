"""Sorted values with what each one weighs: the state behind exact ranks and medians."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from tallymark.kernels.compiling import Array
from tallymark.tallies.ordering import gather, sort_in_place, sort_with_rows

MEASURES = ("rows", "weight", "squares", "amount")


class Sorted(NamedTuple):
    """Ascending values, not necessarily distinct. An entry stands for `rows` rows with Σw, Σw² and Σw·amount.

    A measure that is None takes no memory: `measure` derives it.
    """

    values: Array
    rows: Array | None = None
    weight: Array | None = None
    squares: Array | None = None
    amount: Array | None = None

    @classmethod
    def of(cls, values: Array, weight: Array | None = None) -> Sorted:
        """Without weights this sorts `values` in place."""
        if weight is None:
            sort_in_place([values])
            return cls(values)
        ordered, rows = sort_with_rows(values)
        return cls(ordered, None, gather(weight, rows))

    @classmethod
    def merge(cls, parts: Sequence[Sorted]) -> Sorted:
        parts = [part for part in parts if part.size] or parts[:1]
        if len(parts) == 1:
            return parts[0].folded()
        values = np.concatenate([part.values for part in parts])
        stored = {name for part in parts for name in MEASURES if getattr(part, name) is not None}
        if not stored:
            return cls.of(values).folded()
        if {"rows", "weight"} <= stored:
            stored.add("squares")
        ordered, rows = sort_with_rows(values)
        measures = {name: gather(np.concatenate([part.filled(name) for part in parts]), rows) for name in stored}
        return cls(ordered, **measures).folded()

    @property
    def size(self) -> int:
        return len(self.values)

    def measure(self, name: str) -> Array | None:
        """One of `MEASURES` for each entry, or None if it is 1 throughout."""
        if name == "rows" or (self.weight is None and name != "amount"):
            return self.rows
        if (stored := getattr(self, name)) is not None or self.weight is None:
            return self.rows if stored is None else stored
        return self.weight * self.weight if name == "squares" else self.weight

    def filled(self, name: str) -> Array:
        measure = self.measure(name)
        return np.ones(self.size) if measure is None else measure

    def times(self, name: str, values: Array | None) -> Array | None:
        """A measure times some values, where None stands for ones."""
        measure = self.measure(name)
        return measure if values is None else values if measure is None else values * measure

    def total(self, name: str = "weight", values: Array | None = None) -> float:
        """The sum of a measure, times `values` if given."""
        terms = self.times(name, values)
        return float(self.size if terms is None else np.add.reduce(terms))

    def totals(self) -> list[float]:
        """The sum of each of `MEASURES`."""
        if self.weight is None and self.amount is None:
            return [self.total("rows")] * len(MEASURES)
        return [self.total(name) for name in MEASURES]

    def totals_around(self, threshold: float) -> list[list[float]]:
        """`totals` under a threshold, and from it upwards."""
        cut = int(self.below(threshold))
        if self.rows is None and self.weight is None and self.amount is None:
            return [[float(cut)] * len(MEASURES), [float(self.size - cut)] * len(MEASURES)]
        return [self.part(slice(cut)).totals(), self.part(slice(cut, None)).totals()]

    def part(self, entries: slice | Array) -> Sorted:
        return Sorted(self.values[entries], *[None if measure is None else measure[entries] for measure in self[1:]])

    def below(self, thresholds: float | Array, side: Literal["left", "right"] = "left") -> Array:
        """How many entries are under each threshold (or, with side="right", not over it)."""
        wanted = np.asarray(thresholds, np.float64)
        if self.values.dtype == np.float32:  # Round the thresholds, or NumPy would convert every value instead.
            with np.errstate(over="ignore"):
                near = wanted.astype(np.float32)
            if side == "left":
                wanted = np.where(near < wanted, np.nextafter(near, np.float32(np.inf)), near)
            else:
                wanted = np.where(near > wanted, np.nextafter(near, np.float32(-np.inf)), near)
        return self.values.searchsorted(wanted, side)

    def folded(self) -> Sorted:
        """One entry per distinct value, if that takes less memory."""
        is_new = self.values[1:] != self.values[:-1]
        distinct = np.count_nonzero(is_new) + 1
        if distinct * (1 if self.rows is not None else 2) >= self.size:
            return self
        starts = np.concatenate([[0], np.flatnonzero(is_new) + 1])
        rows = np.diff(starts, append=self.size).astype(np.float64)
        names = [name for name in MEASURES if getattr(self, name) is not None]
        names += ["squares"] * (self.weight is not None)
        sums = {name: np.add.reduceat(self.filled(name), starts) for name in names}
        return Sorted(self.values[starts], **({"rows": rows} | sums))
