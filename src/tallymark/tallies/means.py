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
    constant: ConstantRow | None = None  # what every row is also measured against. Such tallies do not merge.

    @classmethod
    def of(
        cls, per_row: PerRow, truth: Array, pred: Array, weight: Array | None, constant: ConstantRow | None = None
    ) -> MeanTally:
        def tally_block(predicted: Array, actual: Array, weights: Array | None) -> MeanTally:
            terms = row_terms(per_row, constant, actual, predicted)
            return cls(Moments.of(terms, weights), Tails.of([np.abs(terms[1])], weights), constant)

        return cls.merge(map_blocks(tally_block, pred, truth, weight, block=TERMS_BLOCK))

    @classmethod
    def merge(cls, parts: Sequence[MeanTally]) -> MeanTally:
        moments, tails, constants = zip(*parts, strict=True)
        return cls(Moments.merge(moments), Tails.merge(tails), constants[0])


def row_terms(per_row: PerRow, constant: ConstantRow | None, truth: Array, pred: Array) -> Array:
    """For each row: 1, its value, and if there is a constant its value for that."""
    terms = [np.ones(len(truth)), per_row(truth, pred)]
    if constant is not None:
        terms.append(per_row(truth, np.full(pred.shape, constant)))
    return np.stack(terms, dtype=np.float64)
