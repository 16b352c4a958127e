"""Label metrics: the delta method over the occupied cells."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np

from tallymark.formulas.rates import Ratio, divide, or_zero
from tallymark.inference import label_influence
from tallymark.inference.bootstrap import resample_cells
from tallymark.inference.count_estimator import CountEstimator
from tallymark.inference.estimator import Bounds, Caution, Influence, Spread, Swapping
from tallymark.inference.label_influence import LabelInfluence, Reader
from tallymark.inputs.labels import positions
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.tallies.cells import CellSums
from tallymark.tallies.confusion import LabelTally, counts_of_cells
from tallymark.tallies.counts import Counts, Quantity
from tallymark.tallies.indicators import IndicatorTally
from tallymark.tallies.summaries import Size

if TYPE_CHECKING:
    from tallymark.catalogue.record import CountMetric


class LabelEstimator(CountEstimator):
    """One class per row. `labels` is sorted and includes every tally's."""

    is_single_label = True

    def __init__(self, tallies: Sequence[LabelTally], labels: Array, positive: int | None, read: Reader) -> None:
        self.labels, self.tallies = labels, [_relabelled(tally, labels) for tally in tallies]
        self._tables: dict[str, Array] = {}
        groups, classes = len(tallies), len(labels)
        if groups == 1:
            _, self.truth, self.pred, self.sums = self.tallies[0]
        else:  # Cells of all groups side by side, numbered class by class.
            self.group_of = np.repeat(np.arange(groups), [tally.size for tally in tallies])
            self.truth = np.concatenate([tally.truth for tally in self.tallies]) * groups + self.group_of
            self.pred = np.concatenate([tally.pred for tally in self.tallies]) * groups + self.group_of
            self.sums = CellSums(*map(np.concatenate, zip(*(tally.sums for tally in tallies), strict=True)))
        super().__init__(counts_of_cells(self.truth, self.pred, self.sums.weight, (classes, groups)), positive, read)

    def variance(self, metric: CountMetric) -> Array:
        table = _by_outcome(self.slopes(metric)).reshape(-1, 4)
        influence = table[:, 2].copy().take(self.truth)
        influence += table[:, 3].copy().take(self.pred)
        influence[self._hits] = table[self.truth[self._hits], 0]
        if len(self.tallies) == 1:
            return np.einsum("i,i,i->", self._squares, influence, influence)[None]
        return np.bincount(self.group_of, self._squares * influence * influence, len(self.tallies))

    def margin_variance(self, slopes: Array, squares: Counts) -> Array:
        """Takes wrong rows to go to the other classes in proportion to their false alarms, as with two they must."""
        hit, _, missed, alarm = np.moveaxis(_by_outcome(slopes), -1, 0)
        alarms = squares.fp * alarm
        elsewhere = or_zero((alarms[::-1], squares.fp[::-1]) if len(hit) == 2 else _of_others(alarms, squares.fp))
        parts = squares.tp * hit * hit + squares.fn * missed * (missed + 2 * elsewhere) + alarms * alarm
        return np.maximum(parts.sum(0), 0.0)

    @cached_property
    def _hits(self) -> Array:
        return np.flatnonzero(self.truth == self.pred)

    @cached_property
    def _squares(self) -> Array:
        return np.ascontiguousarray(self.sums.squares, np.float64)

    def squares(self) -> Counts:
        if self.sums.squares.dtype.kind != "f":  # There are no weights.
            return self.counts
        return counts_of_cells(self.truth, self.pred, self._squares, self.counts.tp.shape)

    def influence(self, metric: CountMetric, group: int, rows: Rows | None) -> Influence:
        if metric.name not in self._tables:
            self._tables[metric.name] = _by_outcome(self.slopes(metric))
        return LabelInfluence(self._tables[metric.name][:, group], self.read)

    def roles(self) -> list[Hashable]:
        names = self.labels.tolist()
        if self.positive is not None:
            others = self.counts.support.sum(1) - np.where(np.arange(len(names)) == self.positive, np.inf, 0)
            names[others.argmax()], names[self.positive] = ("negative",), ("positive",)
        return names

    def tested_as(self, metric: CountMetric, group: int) -> CountMetric:
        if metric.if_balanced is None:
            return metric.same_as or metric
        support = self.counts.support[:, group]
        return metric.if_balanced if np.ptp(support[support > 0]) <= 1e-12 * support.max() else metric

    def counts_rows(self, metric: CountMetric) -> bool:
        return metric.counts_rows

    def resampled(self, metric: CountMetric, group: int, resamples: int, seed: int) -> Array:
        return divide(self.ratio(metric, *resample_cells(self.tallies[group], resamples, seed), group=group))


def _by_outcome(slopes: Array) -> Array:
    """The table of `LabelInfluence`, for each class and group."""
    tp, fp, fn, tn = slopes
    elsewhere = tn.sum(0) - tn  # The row is also a true negative of every class that it does not touch.
    return np.stack([tp + elsewhere, np.zeros_like(tp), fn + elsewhere, fp - tn], axis=-1)


def _of_others(part: Array, whole: Array) -> Ratio:
    return part.sum(0) - part, whole.sum(0) - whole


def _relabelled(tally: LabelTally, labels: Array) -> LabelTally:
    if len(tally.labels) == len(labels):
        return tally
    places = (
        labels.searchsorted(tally.labels) if labels.dtype == tally.labels.dtype else positions(tally.labels, labels)
    )
    return LabelTally(labels, places[tally.truth], places[tally.pred], tally.sums)


class IndicatorEstimator(CountEstimator):
    """Several labels per row. They move together, so the variance needs the rows."""

    is_single_label = False

    def __init__(self, tallies: Sequence[IndicatorTally], sizes: Sequence[Size], read: Reader) -> None:
        super().__init__(Counts(*np.stack([tally.counts() for tally in tallies], axis=-1)), None, read)
        self.sizes = sizes
        right, wrong = np.array([(tally.right, tally.wrong) for tally in tallies], np.float64).T[:, None]
        self.matches = Counts(right, wrong, wrong, right)  # Whole rows, as one class.

    def squares(self) -> Counts:
        """As if weights had no bearing on outcomes."""
        return self.counts.map(lambda counts: counts * [size.squares / size.weight for size in self.sizes])

    def margin_variance(self, slopes: Array, squares: Counts) -> Array:
        return (np.array(squares) * slopes * slopes).sum((0, 1))

    def values(self, metric: CountMetric) -> Array:
        return super().values(metric) if metric.of_matches is None else divide(metric.of_matches(self.matches))

    def is_proportion(self, metric: CountMetric) -> bool:
        return metric.of_matches is not None

    counts_rows = is_proportion

    def share_tested(self, metric: CountMetric) -> Quantity:
        return 1.0 if metric.of_matches else super().share_tested(metric)

    def bounds(self, metric: CountMetric, spread: Spread) -> Bounds | None:
        is_weighted_match = metric.of_matches and not spread.is_simple.all()
        return None if is_weighted_match else super().bounds(metric, spread)

    def influence(self, metric: CountMetric, group: int, rows: Rows | None) -> Influence:
        if metric.of_matches:
            right, weight = self.matches.tp[0, group], self.sizes[group].weight
            sign = 1 if metric.better == "higher" else -1
            return partial(label_influence.of_match, right / self.matches.support[0, group], sign * weight, self.read)
        return partial(label_influence.of_indicators, self.slopes(metric)[..., group], self.read)

    def paired_caution(self, metric: CountMetric, baseline: Self, group: int) -> Caution:
        is_match = metric.of_matches is not None
        return Caution(variance=is_match / self.sizes[group].effective ** 2)

    def swapping(self, metric: CountMetric, baseline: CountEstimator, group: int) -> Swapping | None:
        return None if metric.of_matches else super().swapping(metric, baseline, group)
