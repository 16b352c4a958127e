"""Label metrics: the delta method over the occupied cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from tallymark.formulas.catalogue import Metric
from tallymark.formulas.labels import Ratio, accuracy, divide, min_class_recall, or_zero, recall
from tallymark.inference.bootstrap import resample_cells
from tallymark.inference.derivative import gradient
from tallymark.inference.gauge import Gauge, Influence
from tallymark.inference.intervals import clopper_pearson
from tallymark.inputs.labels import positions
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.tallies.cells import Mass
from tallymark.tallies.counts import Counts
from tallymark.tallies.indicators import IndicatorTally
from tallymark.tallies.labels import LabelTally, counts_of_cells
from tallymark.tallies.ledger import Size

Reader = Callable[[Rows], tuple[Array, Array]]  # a block's truth and predictions, as class numbers or indicators
MOST_RIVALS, RIVAL_DRAWS = 64, 256


@dataclass(frozen=True)
class LabelInfluence:
    """`table` has, for each class, a right row's ψ, a zero, and the two parts of a wrong row's ψ."""

    table: Array
    read: Reader

    def __call__(self, block: Rows) -> Array:
        return _of_cells(self.table, *block.derived(self.read, partial(self.read, block)))


def _of_cells(table: Array, truth: Array, pred: Array) -> Array:
    return np.where(truth == pred, table[:, 0].take(truth), table[:, 2].take(truth) + table[:, 3].take(pred))


class CountsGauge(Gauge):
    """`counts` has a row per class and a column per group."""

    def __init__(self, counts: Counts, positive: int | None, read: Reader) -> None:
        self.counts, self.positive, self.read = counts, positive, read
        # Formulas multiply counts, so bring each group's total near 1. A power of two changes no digit.
        self.scale = np.ldexp(1.0, -np.frexp(sum(counts.of_class(0)))[1])
        self.scaled = counts.map(lambda values: values * self.scale)
        self._slopes: dict[str, Array] = {}

    def ratio(self, metric: Metric, *counts: Any) -> Ratio:
        assert metric.formula is not None
        return metric.formula(Counts(*counts).of_class(self.positive) if metric.needs_positive else Counts(*counts))

    def values(self, metric: Metric) -> Array:
        return divide(self.ratio(metric, *self.scaled))

    def slopes(self, metric: Metric) -> Array:
        """The derivative by tp, fp, fn and tn."""
        if metric.name not in self._slopes:
            ratio = self._likely_lowest if metric.formula is min_class_recall else partial(self.ratio, metric)
            self._slopes[metric.name] = gradient(ratio, self.scaled) * self.scale
        return self._slopes[metric.name]

    def _likely_lowest(self, *counts: Any) -> Ratio:
        """Each recall, weighted by its chance of being the lowest in another sample.

        The class that is lowest here would alone overstate the variance threefold when ten are close.
        """
        recalls, sizes = or_zero(recall(self.scaled)), self.class_sizes()
        errors = np.sqrt((recalls * (1 - recalls) * sizes + 0.5) / (sizes + 1) ** 2)
        recalls = np.where(self.scaled.support > 0, recalls, np.inf)
        rivals = np.argsort(recalls.round(12), axis=0, kind="stable")[:MOST_RIVALS]
        noise = np.random.default_rng(0).standard_normal((RIVAL_DRAWS, len(rivals)))
        chances = np.zeros(recalls.shape)
        for group, classes in enumerate(rivals.T):
            lowest = (recalls[classes, group] + noise * errors[classes, group]).argmin(axis=1)
            chances[classes, group] = np.bincount(lowest, minlength=len(classes)) / RIVAL_DRAWS
        return (or_zero(recall(Counts(*counts))) * chances).sum(0), 1.0

    def share_tested(self, metric: Metric) -> Array:
        support, total = self.scaled.support, sum(self.scaled.of_class(0))
        if metric.interval == "proportion":
            return np.minimum(self.ratio(metric, *self.scaled)[1] / total, 1.0)
        if metric.needs_positive:
            return support[self.positive] / total
        rarest = support.min(0, where=support > 0, initial=np.inf)
        return np.minimum(np.minimum(rarest, total) * np.count_nonzero(support, axis=0) / total, 1.0)

    def class_sizes(self) -> Array:
        """The effective rows of each class."""
        raise NotImplementedError

    def bounds(self, metric: Metric, confidence: float, inflation: Array) -> tuple[Array, Array] | None:
        """For the lowest recall. Any one class can pull the upper limit down, so that side is shared among them."""
        if metric.interval != "bounds":
            return None
        is_class, size = self.scaled.support > 0, self.class_sizes() / inflation
        recalls, tail = or_zero((self.scaled.tp, self.scaled.support)), (1 - confidence) / 2
        low, high = clopper_pearson(recalls, size, tail, tail / np.maximum(is_class.sum(0), 1))
        return low.min(0, where=is_class, initial=1.0), high.min(0, where=is_class, initial=1.0)


class LabelGauge(CountsGauge):
    """One class per row. `labels` is sorted and includes every tally's."""

    def __init__(self, tallies: Sequence[LabelTally], labels: Array, positive: int | None, read: Reader) -> None:
        self.labels, self.tallies = labels, [_relabelled(tally, labels) for tally in tallies]
        self._tables: dict[str, Array] = {}
        groups, classes = len(tallies), len(labels)
        if groups == 1:
            _, self.truth, self.pred, self.mass = self.tallies[0]
        else:  # Cells of all groups side by side, numbered class by class.
            self.group_of = np.repeat(np.arange(groups), [tally.size for tally in tallies])
            self.truth = np.concatenate([tally.truth for tally in self.tallies]) * groups + self.group_of
            self.pred = np.concatenate([tally.pred for tally in self.tallies]) * groups + self.group_of
            self.mass = Mass(*map(np.concatenate, zip(*(tally.mass for tally in tallies), strict=True)))
        super().__init__(counts_of_cells(self.truth, self.pred, self.mass.weight, (classes, groups)), positive, read)

    def _by_outcome(self, metric: Metric) -> Array:
        """The table of `LabelInfluence`, for each class and group."""
        tp, fp, fn, tn = self.slopes(metric)
        elsewhere = tn.sum(0) - tn  # The row is also a true negative of every class that it does not touch.
        return np.stack([tp + elsewhere, np.zeros_like(tp), fn + elsewhere, fp - tn], axis=-1)

    def variance(self, metric: Metric) -> Array:
        table = self._by_outcome(metric).reshape(-1, 4)
        influence = table[:, 2].copy().take(self.truth)
        influence += table[:, 3].copy().take(self.pred)
        influence[self._hits] = table[self.truth[self._hits], 0]
        if len(self.tallies) == 1:
            return np.einsum("i,i,i->", self._squares, influence, influence)[None]
        return np.bincount(self.group_of, self._squares * influence * influence, len(self.tallies))

    @cached_property
    def _hits(self) -> Array:
        return np.flatnonzero(self.truth == self.pred)

    @cached_property
    def _squares(self) -> Array:
        return np.ascontiguousarray(self.mass.squares, np.float64)

    def influence(self, metric: Metric, group: int, rows: Rows | None) -> Influence:
        if metric.name not in self._tables:
            self._tables[metric.name] = self._by_outcome(metric)
        return LabelInfluence(self._tables[metric.name][:, group], self.read)

    def class_sizes(self) -> Array:
        squares = np.bincount(self.truth, self.mass.squares, self.counts.tp.size).reshape(self.counts.tp.shape)
        return self.counts.support * or_zero((self.counts.support, squares))

    def resampled(self, metric: Metric, group: int, resamples: int, seed: int) -> Array:
        return divide(self.ratio(metric, *resample_cells(self.tallies[group], resamples, seed)))


def _relabelled(tally: LabelTally, labels: Array) -> LabelTally:
    if len(tally.labels) == len(labels):
        return tally
    places = (
        labels.searchsorted(tally.labels) if labels.dtype == tally.labels.dtype else positions(tally.labels, labels)
    )
    return LabelTally(labels, places[tally.truth], places[tally.pred], tally.mass)


class IndicatorGauge(CountsGauge):
    """Several labels per row. They move together, so the variance needs the rows."""

    def __init__(self, tallies: Sequence[IndicatorTally], sizes: Sequence[Size], read: Reader) -> None:
        super().__init__(Counts(*np.stack([tally.counts() for tally in tallies], axis=-1)), None, read)
        self.sizes = sizes
        self.exact = np.array([tally.right / (tally.right + tally.wrong) for tally in tallies])

    def values(self, metric: Metric) -> Array:
        return self.exact if metric.formula is accuracy else super().values(metric)

    def share_tested(self, metric: Metric) -> Any:
        return 1.0 if metric.formula is accuracy else super().share_tested(metric)

    def influence(self, metric: Metric, group: int, rows: Rows | None) -> Influence:
        if metric.formula is accuracy:
            return partial(_influence_of_match, self.exact[group], self.sizes[group].weight, self.read)
        return partial(_influence_of_indicators, self.slopes(metric)[..., group], self.read)

    def class_sizes(self) -> Array:
        return self.counts.support * [size.effective / size.weight for size in self.sizes]


def _influence_of_match(share: float, weight: float, read: Reader, block: Rows) -> Array:
    truth, pred = block.derived(read, partial(read, block))
    return ((truth == pred).all(axis=1) - share) / weight


def _influence_of_indicators(slopes: Array, read: Reader, block: Rows) -> Array:
    def cells() -> Array:
        truth, pred = read(block)
        return (2 * ~pred + ~truth) * truth.shape[1] + np.arange(truth.shape[1])

    return np.einsum("ij->i", slopes.ravel().take(block.derived((read, "cells"), cells), mode="clip"))
