"""Metrics that are functions of the means of per-row terms, and the median error."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tallymark.formulas.ranking import quantiles
from tallymark.formulas.rates import Ratio, divide
from tallymark.formulas.regression import Errors
from tallymark.inference.derivative import gradient
from tallymark.inference.distributions import critical_value
from tallymark.inference.estimator import Bounds, Caution, Estimator, Influence, Measured, Spread
from tallymark.inputs.rows import Rows
from tallymark.inputs.targets import Targets
from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Quantity
from tallymark.tallies.errors import LOSSES, ErrorTally, Moments, Terms, terms_of
from tallymark.tallies.losses import absolute_errors
from tallymark.tallies.scores import Scannable
from tallymark.tallies.summaries import Size

if TYPE_CHECKING:
    from tallymark.catalogue.record import ErrorMetric, MedianMetric

NOISE = 1e-13  # A variance this small beside the sums it came from is rounding.
# Normal errors have a peakedness of 1.57. A sample of heavier tails understates its skew, which is therefore raised.
PEAKED, SKEWED, DOUBTS = (1.72, 2.1), (0.8, 1.4), (0.3, 1.5)
DENSITY_WINDOW = 1.96  # standard errors of the median's rank, each way


class MomentEstimator(Estimator[Measured]):
    def __init__(self, moments: Sequence[Moments]) -> None:
        sums = np.array([part.sums for part in moments]).T
        self.weight, self.means = sums[0], sums / sums[0]
        self.products = np.array([part.products for part in moments])
        self._slopes: dict[str, Array] = {}

    def ratio(self, metric: Measured, *means: Quantity) -> Ratio:
        raise NotImplementedError

    def terms(self, group: int) -> tuple[Hashable, Callable[[Rows], Array]]:
        """A key to remember a block's terms by, and how to get them."""
        raise NotImplementedError

    def values(self, metric: Measured) -> Array:
        return divide(self.ratio(metric, *self.means))

    def slopes(self, metric: Measured) -> Array:
        """ψ as a weighted sum of a row's terms. The constant term does the centring."""
        if metric.name not in self._slopes:
            slopes = gradient(partial(self.ratio, metric), self.means)
            slopes[0] = -(slopes[1:] * self.means[1:]).sum(0)
            self._slopes[metric.name] = slopes / self.weight
        return self._slopes[metric.name]

    def variance(self, metric: Measured) -> Array:
        slopes = self.slopes(metric).T
        parts = slopes[:, :, None] * self.products * slopes[:, None, :]
        variance = parts.sum((1, 2))
        return np.where(variance > NOISE * np.abs(parts).sum((1, 2)), variance, 0.0)

    def influence(self, metric: Measured, group: int, rows: Rows | None) -> Influence:
        return partial(_combine_terms, self.slopes(metric)[:, group], *self.terms(group))


def _combine_terms(slopes: Array, key: Hashable, terms: Callable[[Rows], Array], block: Rows) -> Array:
    values = block.derived(key, partial(terms, block))
    total = np.full(values.shape[1], slopes[0])
    for term in np.flatnonzero(slopes[1:]) + 1:
        total += slopes[term] * values[term]
    return total


class ErrorEstimator(MomentEstimator["ErrorMetric"]):
    def __init__(self, tallies: Sequence[ErrorTally], read: Callable[[Rows], Targets]) -> None:
        super().__init__([tally.moments for tally in tallies])
        self.tallies, self.read = tallies, read
        self.origins = np.array([tally.error_origin for tally in tallies])
        self.zero_truths = np.array([tally.zero_truths for tally in tallies])
        self.largest = np.array([tally.largest for tally in tallies])

    def errors(self, *means: Quantity) -> Errors:
        return Errors(Terms(*means), self.origins, self.zero_truths, self.largest)

    def ratio(self, metric: ErrorMetric, *means: Quantity) -> Ratio:
        return metric.formula(self.errors(*means))

    def caution(self, metric: ErrorMetric) -> Caution:
        """The fewer rows a loss rests on, the more it is skewed and the less its variance can be trusted."""
        if metric.loss is None or self.tallies[0].tails is None:
            return Caution()
        at = LOSSES.index(metric.loss)
        second, third, fourth = np.array([tally.tails.powers[at] for tally in self.tallies if tally.tails]).T
        doubt = np.interp(self._peakedness("share" if metric.loss == "share" else "absolute_error"), PEAKED, DOUBTS)
        if metric.loss == "squared_error":
            doubt = np.maximum(doubt, np.interp(self._skew_of_truth(), SKEWED, DOUBTS))
        else:
            doubt = np.minimum(doubt, 1)
        # A large error comes with a large truth, so a ratio of the two is not skewed as the loss is.
        skew = doubt * divide((third, second**1.5), 0.0) if metric.range[0] == 0 else 0.0
        return Caution(
            skew=skew, power=1 + metric.is_square, freedom=divide((2 * second * second, doubt * fourth), math.inf)
        )

    @np.errstate(all="ignore")
    def _skew_of_truth(self) -> Array:
        """A skewed target promises large errors, though none has been seen yet."""
        one, level, square = map(Terms._fields.index, ("one", "level", "level_square"))
        first, second, third = (
            self.products[:, *at] / self.products[:, one, one] for at in ((one, level), (level, level), (level, square))
        )
        return np.nan_to_num(np.abs(third - 3 * first * second + 2 * first**3) / (second - first * first) ** 1.5)

    def _peakedness(self, term: str) -> Array:
        """Geary's ratio of the mean square to the squared mean, which tells heavy tails even in a small sample."""
        at = Terms._fields.index(term)
        return divide((self.products[:, at, at] / self.products[:, 0, 0], self.means[at] ** 2), 0.0)

    def terms(self, group: int) -> tuple[Hashable, Callable[[Rows], Array]]:
        tally = self.tallies[group]
        return (self.read, "terms"), partial(_terms, self.read, tally.error_origin, tally.truth_origin)


def _terms(read: Callable[[Rows], Targets], error_origin: float, truth_origin: float, block: Rows) -> Array:
    truth, pred, rest, _ = read(block)
    rest = None if rest is None else np.ascontiguousarray(rest)
    return terms_of(np.ascontiguousarray(truth), np.ascontiguousarray(pred), rest, error_origin, truth_origin)


class MedianEstimator(Estimator["MedianMetric"]):
    """Woodruff's method: an interval for the median's rank, read off the sorted errors."""

    is_unbiased = True

    def __init__(self, tallies: Sequence[Scannable], sizes: Sequence[Size], read: Callable[[Rows], Targets]) -> None:
        self.tallies, self.sizes, self.read = tallies, sizes, read
        self.rank_error = np.array([0.5 / np.sqrt(size.effective) for size in sizes])
        self.window = np.minimum(DENSITY_WINDOW * self.rank_error, 0.5)
        self.low, self.median, self.high = self._around(self.window)

    def _around(self, reaches: Array) -> Array:
        shares = 0.5 + np.minimum(reaches, 0.5)[:, None] * [-1, 0, 1]
        return np.array([quantiles(tally, wanted) for tally, wanted in zip(self.tallies, shares, strict=True)]).T

    def values(self, metric: MedianMetric) -> Array:
        return self.median

    def variance(self, metric: MedianMetric) -> Array:
        return ((self.high - self.low) / (2 * self.window) * self.rank_error) ** 2

    def bounds(self, metric: MedianMetric, spread: Spread) -> Bounds:
        reach = critical_value(spread.confidence, spread.freedom) * self.rank_error * np.sqrt(spread.inflation)
        low, _, high = self._around(reach)
        return Bounds(low, high, "woodruff")

    def influence(self, metric: MedianMetric, group: int, rows: Rows | None) -> Influence:
        slope = np.sqrt(self.variance(metric)[group] / self.sizes[group].squares)
        return partial(_side_of_median, self.median[group], slope, self.read)


def _side_of_median(median: float, slope: float, read: Callable[[Rows], Targets], block: Rows) -> Array:
    return np.sign(absolute_errors(*read(block)[:3]) - median) * slope
