"""The four outcomes of each class against the rest: all that most label metrics need."""

from __future__ import annotations

from collections.abc import Callable

# A float, an array or a `Traced` array. Given `Quantity = Any`, mypy would pick NumPy's first overload for it.
from typing import Any as Quantity
from typing import NamedTuple

import numpy as np

from tallymark.inputs.column import EXACT_IN_FLOAT
from tallymark.kernels.compiling import Array

ROUNDING = 8 * np.finfo(np.float64).eps


class Counts(NamedTuple):
    """Sums of weights. The first axis is the class; further axes (slices, thresholds) ride along."""

    tp: Quantity
    fp: Quantity
    fn: Quantity
    tn: Quantity

    @classmethod
    def of_classes(cls, tp: Array, fp: Array, fn: Array) -> Counts:
        """For one class per row, where tn follows from the rest."""
        if len(tp) == 2:
            return cls(tp, fp, fn, tp[::-1])
        support = tp + fn
        if support.dtype.kind != "f":
            return cls(tp, fp, fn, support.sum(0) - support - fp)
        # tn is the other classes' rows less fp, and also their predictions less fn. The smaller sum rounds less.
        actual, predicted = _of_others(support), _of_others(tp + fp)
        return cls(tp, fp, fn, np.where(actual <= predicted, remainder(actual, fp), remainder(predicted, fn)))

    @property
    def support(self) -> Quantity:
        return self.tp + self.fn

    def of_class(self, index: int | slice | Array) -> Counts:
        return Counts(self.tp[index], self.fp[index], self.fn[index], self.tn[index])

    def map(self, change: Callable[[Quantity], Quantity]) -> Counts:
        return Counts(change(self.tp), change(self.fp), change(self.fn), change(self.tn))

    def pooled(self) -> Counts:
        """All classes as one, for micro averages."""
        return self.map(lambda counts: counts.sum(0))

    def as_two_classes(self) -> Counts:
        """One class's counts as (negative, positive)."""
        tp, fp, fn, tn = np.broadcast_arrays(*self)
        return Counts(np.stack([tn, tp]), np.stack([fn, fp]), np.stack([fp, fn]), np.stack([tp, tn]))

    def select(self, places: Array) -> Counts:
        """The classes at `places`, where -1 is a class that never occurs."""
        total = self.tp[0] + self.fp[0] + self.fn[0] + self.tn[0]
        absent = (places < 0).reshape(-1, *[1] * (self.tp.ndim - 1))
        tp, fp, fn = (np.where(absent, 0, counts[places]) for counts in self[:3])
        return Counts(tp, fp, fn, np.where(absent, total, self.tn[places]))


def _of_others(totals: Array) -> Array:
    """Adding up the other classes, unlike subtracting from the total, keeps small counts beside a huge one."""
    others = np.zeros_like(totals)
    others[1:] += np.cumsum(totals[:-1], 0)
    others[:-1] += np.cumsum(totals[:0:-1], 0)[::-1]
    return others


def remainder(total: float | Array, part: Array) -> Array:
    """`total - part`, and exactly 0 where the two differ only by rounding. Sums of whole weights have none."""
    left = total - part
    is_exact = (total == np.floor(total)) & (left == np.floor(left)) & (np.abs(total) < EXACT_IN_FLOAT)
    return np.where(is_exact | (np.abs(left) > ROUNDING * np.abs(total)), left, 0)
