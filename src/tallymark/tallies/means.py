"""The tally of a metric that is a mean over rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_blocks
from tallymark.tallies.errors import TERMS_BLOCK, Moments, Tails

PerRow = Callable[[Array, Array], Array]
ConstantRow = float | Array  # one row's prediction: a number, or a probability for each class


class MeanTally(NamedTuple):
    """The moments of `row_terms`, and the tail of the rows' own values."""

    moments: Moments
    tails: Tails
    cubes: Array  # Σw³, Σw³x, Σw³x² and Σw³x³ of those values
    constant: ConstantRow | None = None  # what every row is also measured against. Such tallies do not merge.

    @classmethod
    def of(
        cls, per_row: PerRow, truth: Array, pred: Array, weight: Array | None, constant: ConstantRow | None = None
    ) -> MeanTally:
        def tally_block(predicted: Array, actual: Array, weights: Array | None) -> MeanTally:
            terms = row_terms(per_row, constant, actual, predicted)
            return cls(
                Moments.of(terms, weights), Tails.of([np.abs(terms[1])], weights), _cubes(terms[1], weights), constant
            )

        return cls.merge(map_blocks(tally_block, pred, truth, weight, block=TERMS_BLOCK))

    @classmethod
    def merge(cls, parts: Sequence[MeanTally]) -> MeanTally:
        moments, tails, cubes, constants = zip(*parts, strict=True)
        return cls(Moments.merge(moments), Tails.merge(tails), np.sum(cubes, axis=0), constants[0])

    @np.errstate(all="ignore")
    def skew(self) -> float:
        """Of the mean, with its sign. It is 0 where rounding would decide."""
        sums, products = self.moments
        mean = sums[1] / sums[0]
        parts = self.cubes * [-(mean**3), 3 * mean**2, -3 * mean, 1]
        spread = products[1, 1] - 2 * mean * products[0, 1] + mean**2 * products[0, 0]
        return (
            float(parts.sum() / spread**1.5) if abs(parts.sum()) > 1e-12 * np.abs(parts).sum() and spread > 0 else 0.0
        )


@np.errstate(all="ignore")
def _cubes(values: Array, weight: Array | None) -> Array:
    if weight is None:
        squares = values * values
        return np.array([len(values), values.sum(), squares.sum(), np.einsum("i,i->", squares, values)])
    return np.cumprod([weight * weight * weight, values, values, values], axis=0).sum(axis=1)


def as_given(truth: Array, values: Array) -> Array:
    return values


def row_terms(per_row: PerRow, constant: ConstantRow | None, truth: Array, pred: Array) -> Array:
    """For each row: 1, its value, and if there is a constant its value for that. `per_row` may give a further term."""
    terms = [np.ones(len(truth)), *np.atleast_2d(per_row(truth, pred))]
    if constant is not None:
        terms.append(per_row(truth, np.full(pred.shape, constant)))
    return np.stack(terms, dtype=np.float64)
