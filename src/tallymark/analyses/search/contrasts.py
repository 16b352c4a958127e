"""How far a group of cells stands out from the other cells of a table, from sums that add up."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tallymark.formulas.rates import or_zero
from tallymark.kernels.compiling import Array

LEAST_ROWS, LEAST_SHARE, MOST_SHARE = 15, 0.003, 0.75  # of a group
LEAST_OF_A_CLASS = 5


class Standing(NamedTuple):
    """For each group. A higher level is worse."""

    z: Array
    level: Array
    rest: Array


class Contrast:
    """Of a loss per row. With `is_positive`, of how far a score parts the classes within each cell.

    Neither a cell's rate of positives nor the level of its scores has a bearing on the second.
    """

    def __init__(self, values: Array, weight: Array | None, is_positive: Array | None = None) -> None:
        self.values, self.weight, self.is_positive = values, weight, is_positive
        if weight is not None:  # Sums of weights then count as many rows as they are worth.
            self.weight = weight * (weight.sum() / (weight * weight).sum())
        first = values if self.weight is None else values * self.weight
        self._terms = [self.weight, first] + ([] if is_positive is None else [first * values])
        self._spread = np.sqrt(np.average((values - np.average(values, weights=weight)) ** 2, weights=weight))

    def of(self, rows: Array) -> Contrast:
        return Contrast(
            self.values[rows], *(None if each is None else each[rows] for each in (self.weight, self.is_positive))
        )

    def offsets(self, codes: Array, stride: int) -> Array:
        """What to add another column's codes to, for the cells of their table."""
        codes = codes.astype(np.intp)
        return (codes if self.is_positive is None else 2 * codes + self.is_positive) * stride

    def table(self, cells: Array, shape: tuple[int, int]) -> Array:
        """The sums that add up over cells, along the first axis."""
        if self.is_positive is None:
            return np.array([np.bincount(cells, term, shape[0] * shape[1]).reshape(shape) for term in self._terms])
        count, total, squares = (
            np.bincount(cells, term, 2 * shape[0] * shape[1]).reshape(shape[0], 2, shape[1]).swapaxes(0, 1)
            for term in self._terms
        )
        means, rows = or_zero((total, count)), count.sum(0)
        precision = or_zero((count.prod(0), rows))
        within = (squares - total * means).sum(0)
        return np.array([rows, precision, precision * (means[0] - means[1]), within, np.maximum(count - 1, 0).sum(0)])

    @np.errstate(all="ignore")
    def standing(self, sums: Array, totals: Array) -> Standing:
        others = totals.reshape(-1, *[1] * (sums.ndim - 1)) - sums
        is_judged = (sums[0] >= max(LEAST_ROWS, LEAST_SHARE * totals[0])) & (sums[0] <= MOST_SHARE * totals[0])
        if self.is_positive is None:
            (level, rest), sizes, scale = (
                (each[1] / each[0] for each in (sums, others)),
                (sums[0], others[0]),
                self._spread,
            )
        else:
            least = 0.05 * totals[3] / max(totals[4], 1)  # Where all scores are tied, they part nothing.
            level, rest = (each[2] / each[1] / np.sqrt(np.maximum(each[3] / each[4], least)) for each in (sums, others))
            sizes, scale = (sums[1], others[1]), 1.0
            is_judged &= np.minimum(*sizes) >= LEAST_OF_A_CLASS
        z = (level - rest) / scale / np.sqrt(1 / sizes[0] + 1 / sizes[1])
        return Standing(np.where(is_judged & np.isfinite(z), z, 0.0), level, rest)
