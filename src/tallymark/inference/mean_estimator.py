"""Metrics that are a mean over rows, with a tally of their own."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np

from tallymark.formulas.rates import Ratio, divide
from tallymark.formulas.regression import explained
from tallymark.inference.error_estimator import MomentEstimator
from tallymark.inference.estimator import Bounds, Caution, Spread
from tallymark.inference.intervals import limits_of_count
from tallymark.inference.unseen_losses import WorstLoss
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Quantity
from tallymark.tallies.means import ConstantRow, MeanTally, PerRow, row_terms

if TYPE_CHECKING:
    from tallymark.catalogue.record import MeanMetric, ProbabilityLoss

SKEW_DOUBT = 1.3  # A small sample shows less skew than there is.
MOST_SKEW = 0.33  # Beyond this, Hall's transform swings wildly.

OfRows = TypeVar("OfRows", bound="MeanMetric")
Reader = Callable[[Rows], tuple[Array, Array]]  # a block's truth and predictions


class MeanEstimator(MomentEstimator[OfRows]):
    """Of one metric."""

    def __init__(self, per_row: PerRow, tallies: Sequence[MeanTally], read: Reader) -> None:
        super().__init__([tally.moments for tally in tallies])
        self.per_row, self.tallies, self.read = per_row, tallies, read
        self.row_share = self.products[:, 0, 0] / self.weight / self.weight
        self._variances: Array | None = None

    def ratio(self, metric: OfRows, *means: Quantity) -> Ratio:
        if metric.is_relative:
            return explained(means[1], means[2])
        if metric.of_means is not None:
            return metric.of_means(*means[1:])
        if len(means) > 2:  # The last says which rows have a value.
            return means[1], means[2]
        return means[1] if metric.finish is None else metric.finish(means[1]), 1.0

    def terms(self, group: int) -> tuple[Hashable, Callable[[Rows], Array]]:
        return (self.read, self.per_row), partial(_terms, self.per_row, self.tallies[group].constant, self.read)

    def is_proportion(self, metric: OfRows) -> bool:
        return metric.is_proportion

    def counts_rows(self, metric: OfRows) -> bool:
        return metric.is_proportion

    def bounds(self, metric: OfRows, spread: Spread) -> Bounds | None:
        if not (metric.is_proportion and spread.is_simple.all()):
            return None
        return Bounds(*limits_of_count(self.values(metric), spread.tested, spread.confidence))

    def caution(self, metric: OfRows) -> Caution:
        """The fewer rows a mean rests on, the less sure its variance, and the more it is skewed."""
        if math.isfinite(metric.range[1] - metric.range[0]):
            share = (self.values(metric) - metric.range[0]) / (metric.range[1] - metric.range[0])
            unseen = self.row_share * (0.5 if metric.is_proportion else 1)  # one row at either end of the range
            return Caution(below=unseen * share, above=unseen * (1 - share))
        second, third, fourth = np.array([tally.tails.powers[0] for tally in self.tallies]).T
        skew = SKEW_DOUBT * np.array([tally.skew() for tally in self.tallies]) * (len(self.means) == 2)
        skew = skew.clip(-MOST_SKEW, MOST_SKEW)
        if metric.range[0] == 0:
            skew = np.where(skew < 0, skew, divide((third, second**1.5), 0.0))
        return Caution(skew=skew, freedom=divide((2 * second * second, fourth), math.inf))

    def paired_caution(self, metric: OfRows, baseline: Self, group: int) -> Caution:
        """Models that differ on a few rows may yet differ on one more, by about as much as rows do."""
        if self._variances is None:
            width = metric.range[1] - metric.range[0]
            self._variances = width * width * self.row_share if math.isfinite(width) else 4 * self.variance(metric)
        return Caution(variance=self._variances[group] * self.row_share[group])


class TotalEstimator(MeanEstimator[OfRows]):
    """The sum, for as many rows as there are."""

    def ratio(self, metric: OfRows, *means: Quantity) -> Ratio:
        return means[1] * self.weight, 1.0


def _terms(per_row: PerRow, constant: ConstantRow | None, read: Reader, block: Rows) -> Array:
    return row_terms(per_row, constant, *(np.ascontiguousarray(values) for values in read(block)))


class TableLossEstimator(WorstLoss, MeanEstimator["ProbabilityLoss"]):
    """A loss of several classes' probabilities. `lowest` is each group's lowest probability."""

    unseen_rows = 0.17  # The lowest of many classes' probabilities is seldom that of a likely error.

    def __init__(self, per_row: PerRow, tallies: Sequence[MeanTally], read: Reader, lowest: Array) -> None:
        super().__init__(per_row, tallies, read)
        self.lowest = lowest

    def worst_row(self, metric: ProbabilityLoss) -> tuple[Array, Array]:
        return metric.worst(self.lowest.copy()), self.row_share
