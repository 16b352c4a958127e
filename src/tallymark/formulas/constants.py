"""The number that is best to predict throughout, which depends on how errors are counted."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from tallymark.formulas.quantiles import LONG_ROW, row_quantiles
from tallymark.formulas.ranking import all_steps, quantiles
from tallymark.formulas.rates import divide
from tallymark.inputs.numbers import extent
from tallymark.kernels import sums
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import in_blocks
from tallymark.tallies.errors import ErrorTally, Terms
from tallymark.tallies.losses import sum_losses
from tallymark.tallies.scores import Scannable, ScoreTally, Span
from tallymark.tallies.sorted_values import Sorted

Summary = Callable[[Array, Array | None], float]  # of some values and their weights


class Best(NamedTuple):
    value: float  # of the metric
    kind: str
    number: float


class TruthInMemory(NamedTuple):
    values: Array
    weight: Array | None

    def ends(self) -> tuple[float, float]:
        return extent(self.values, "truth")

    def median(self, is_relative: bool) -> float:
        """With `is_relative`, each value weighs as the inverse of its size."""
        weight = _over_size(self.values, self.weight) if is_relative else self.weight
        return row_quantiles(
            self.values.astype(np.float64, copy=len(self.values) <= LONG_ROW)[None], weight, 0.5
        ).item()

    def total(self, loss: str, number: float) -> float:
        return sum_losses(getattr(sums, loss), self.values, None, None, self.weight, np.array([number])).item(1)

    def in_parts(self, summarise: Summary) -> list[tuple[float, float]]:
        """A summary of each part of the values, with that part's weight."""
        weight = len(self.values) if self.weight is None else self.weight.sum()
        return [(summarise(self.values.astype(np.float64, copy=False), self.weight), float(weight))]

    def quantile(self, share: float) -> float:
        return row_quantile(share, self.values, self.values, self.weight)

    def in_order(self) -> Scannable:
        return ScoreTally.of_one_class(Sorted.of(self.values.astype(np.float64), self.weight))


class TruthInTally(NamedTuple):
    """The same questions, of rows that are no longer at hand."""

    tally: Scannable

    def ends(self) -> tuple[float, float]:
        return self.tally.ends()

    def median(self, is_relative: bool) -> float:
        if not is_relative:
            return quantiles(self.tally, [0.5]).item()
        rows_above, totals = zip(*self.tally.scan(_weight_over_size), strict=True)
        running = np.cumsum([0.0, *totals])
        above = dict(zip(rows_above, running[:-1].tolist(), strict=True))
        return max(self.tally.scan(partial(_first_past, running[-1] / 2, above)))

    def total(self, loss: str, number: float) -> float:
        return sum(self.tally.scan(partial(_total_in_span, loss, number)))

    def in_parts(self, summarise: Summary) -> list[tuple[float, float]]:
        return [part for parts in self.tally.scan(partial(_summary_of_span, summarise)) for part in parts]

    def quantile(self, share: float) -> float:
        return quantiles(self.tally, [share]).item()

    def in_order(self) -> Scannable:
        return self.tally


TruthValues = TruthInMemory | TruthInTally


def _summary_of_span(summarise: Summary, span: Span) -> list[tuple[float, float]]:
    return TruthInMemory(span.positives.values, span.positives.measure("weight")).in_parts(summarise)


def _over_size(values: Array, weight: Array | None) -> Array:
    out = np.empty(len(values))

    def fill(block: slice) -> None:
        sizes = np.abs(values[block], out=out[block], dtype=np.float64)
        np.divide(1.0 if weight is None else weight[block], sizes, out=sizes)

    in_blocks(fill, len(values))
    return out


def _weight_over_size(span: Span) -> tuple[float, float]:
    """After the rows above the span, which tell it from every other."""
    return span.above["rows"][0], float(_over_size(span.positives.values, span.positives.measure("weight")).sum())


def _first_past(half: float, above: dict[float, float], span: Span) -> float:
    """The highest value with `half` of `_over_size` at or above it, or -inf if that lies in a later span."""
    values, weight = span.positives.values, span.positives.measure("weight")
    at = (_over_size(values, weight)[::-1].cumsum() + above[span.above["rows"][0]]).searchsorted(half)
    return float(values[::-1][at]) if at < len(values) else -math.inf


def _total_in_span(loss: str, number: float, span: Span) -> float:
    return TruthInMemory(span.positives.values, span.positives.measure("weight")).total(loss, number)


@dataclass
class Truth:
    """What is known of one output's truth."""

    errors: ErrorTally
    values: TruthValues | None  # None if the rows went by without leaving them behind

    @property
    def sums(self) -> Terms:
        return Terms(*self.errors.moments.sums.tolist())

    @cached_property
    def about_median(self) -> tuple[float, float] | None:
        """The median, and the summed distance from it."""
        if self.values is None:
            return None
        median = self.values.median(is_relative=False)
        return median, self.values.total("absolute", median)


def for_mse(truth: Truth, is_headline: bool = False) -> Best:
    mean, variance = truth.errors.truth_moments()
    return Best(variance, "mean", mean)


def for_rmse(truth: Truth, is_headline: bool = False) -> Best:
    best = for_mse(truth)
    return best._replace(value=math.sqrt(best.value))


def for_bias(truth: Truth, is_headline: bool = False) -> Best:
    return for_mse(truth)._replace(value=0.0)


def for_share_explained(truth: Truth, is_headline: bool = False) -> Best | None:
    return for_bias(truth) if for_mse(truth).value else None


def for_mae(truth: Truth, is_headline: bool = False) -> Best | None:
    return (found := truth.about_median) and Best(found[1] / truth.sums.one, "median", found[0])


def for_wape(truth: Truth, is_headline: bool = False) -> Best | None:
    return (found := truth.about_median) and Best(divide((found[1], truth.sums.size)), "median", found[0])


def for_mape(truth: Truth, is_headline: bool = False) -> Best | None:
    if truth.values is None or truth.errors.zero_truths:
        return None
    number = truth.values.median(is_relative=True)
    return Best(truth.values.total("relative", number) / truth.sums.one, "best_number", number)


def for_largest_error(truth: Truth, is_headline: bool = False) -> Best | None:
    if truth.values is None:
        return None
    low, high = truth.values.ends()
    return Best(high / 2 - low / 2, "best_number", low / 2 + high / 2)


def for_median_error(truth: Truth, is_headline: bool = False) -> Best | None:
    """The middle of the shortest half. It takes a sort, so it is found only when a verdict needs it."""
    if truth.values is None or not is_headline:
        return None
    values, running, _ = all_steps(truth.values.in_order())
    ends = running.searchsorted(running[:-1] + running[-1] * (0.5 + 1e-12), "left")
    starts = np.flatnonzero(ends < len(running))
    highs, lows = values[starts + 1], values[ends[starts]]
    at = (highs - lows).argmin()
    number = float(highs[at] / 2 + lows[at] / 2)
    errors = np.abs(values[1:] - number)
    return Best(row_quantiles(errors[None], np.diff(running), 0.5).item(), "best_number", number)


# For the means over rows.


def average(values: TruthValues, function: Callable[[Array], Array]) -> float:
    means, weights = np.array(values.in_parts(partial(_mean_of, function))).T
    return row_mean(means, means, weights)


def _mean_of(function: Callable[[Array], Array], values: Array, weight: Array | None) -> float:
    return row_mean(function(values), values, weight)


def mean(values: TruthValues) -> float:
    return average(values, np.asarray)


def mean_in_logs(values: TruthValues) -> float:
    return math.expm1(average(values, np.log1p))


def quantile(share: float, values: TruthValues) -> float:
    return values.quantile(share)


def row_mean(truth: Array, pred: Array, weight: Array | None) -> float:
    """Taken about the first value, so that of a constant it is exact."""
    return float(truth[0] + np.average(truth - truth[0], weights=weight))


def row_quantile(share: float, truth: Array, pred: Array, weight: Array | None) -> float:
    return row_quantiles(truth.astype(np.float64)[None], weight, share).item()
