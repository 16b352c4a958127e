"""Counts as they might have been, for label metrics that rest on few rows. Arrays are by class and group."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tallymark.formulas.rates import Ratio, or_zero, recall
from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Counts, Quantity

SIZE_BANDS = (0.0, 1.5, 3.5, 7.5, 15.5)  # of effective rows; larger classes are never pooled
MOST_RIVALS, RIVAL_DRAWS = 64, 256


class Sample(NamedTuple):
    """Σw and Σw² of each class's four outcomes."""

    counts: Counts
    squares: Counts

    def typical_weights(self) -> tuple[Array, Array]:
        """Σw²/Σw of each class's own rows, and of the other rows."""
        counts, squares = self
        own, other = (
            or_zero((squares.support, counts.support)),
            or_zero((squares.fp + squares.tn, counts.fp + counts.tn)),
        )
        return np.where(own > 0, own, other), np.where(other > 0, other, own)

    def sizes(self) -> Array:
        return self.counts.support * or_zero((self.counts.support, self.squares.support))

    def rarity(self) -> Array:
        """Shares that add up to 1, largest for the smallest class."""
        inverse = or_zero((1.0 * (self.counts.support > 0), self.sizes()))
        return or_zero((inverse, inverse.sum(0)))


def pooled(sample: Sample) -> Sample | None:
    """Each small class with the mean counts of those of about its size, or None if no two are alike.

    A rate of one or two rows is nearly always 0 or 1, which hides its variance and biases a mean over classes.
    """
    bands = np.searchsorted(SIZE_BANDS, sample.sizes().round(6))
    members = [is_in for band in range(1, len(SIZE_BANDS)) if (is_in := bands == band).sum(0).max() > 1]
    if not members:
        return None
    outcomes = np.array(sample, np.float64)
    for is_in in members:
        means = (outcomes * is_in).sum(2, keepdims=True) / np.maximum(is_in.sum(0), 1)
        np.copyto(outcomes, means, where=is_in)
    return Sample(Counts(*outcomes[0]), Counts(*outcomes[1]))


def padded(sample: Sample, is_single_label: bool) -> Sample:
    """With wrong rows added, and then with right ones, as twice the groups.

    Each of two classes gets half a row. More classes share one row, most of it going to the smallest.
    """
    own, other = sample.typical_weights()
    classes = len(own)
    rows = np.minimum(sample.rarity(), 0.5) if classes > 2 else 0.5 * (sample.counts.support > 0)
    halves = []
    for power, counts in enumerate(sample, 1):
        inside = rows * own**power
        others = inside.sum(0) - inside if is_single_label else rows * other**power
        strays = others / max(classes - 1, 1) if is_single_label else others  # A wrong row may go to any other class.
        tp, fp, fn, tn = counts
        wrong, right = (tp, fp + strays, fn + inside, tn + others - strays), (tp + inside, fp, fn, tn + others)
        halves.append(Counts(*np.concatenate([wrong, right], axis=-1)))
    return Sample(*halves)


def likely_lowest_recall(sample: Sample, *counts: Quantity) -> Ratio:
    """Each recall, weighted by its chance of being the lowest in another sample.

    The class that is lowest here would alone overstate the variance threefold when ten are close.
    """
    recalls, sizes = or_zero(recall(sample.counts)), sample.sizes()
    errors = np.sqrt((recalls * (1 - recalls) * sizes + 0.5) / (sizes + 1) ** 2)
    recalls = np.where(sample.counts.support > 0, recalls, np.inf)
    rivals = np.argsort(recalls.round(12), axis=0, kind="stable")[:MOST_RIVALS]
    noise = np.random.default_rng(0).standard_normal((RIVAL_DRAWS, len(rivals)))
    chances = np.zeros(recalls.shape)
    for group, classes in enumerate(rivals.T):
        lowest = (recalls[classes, group] + noise * errors[classes, group]).argmin(axis=1)
        chances[classes, group] = np.bincount(lowest, minlength=len(classes)) / RIVAL_DRAWS
    return (or_zero(recall(Counts(*counts))) * chances).sum(0), 1.0


def secants(sample: Sample, value_by_class: Callable[[Counts], Array]) -> Array:
    """The change per unit of weight from one typical row more among those predicted as each class.

    The first axis is (a row of that class, another row). The step is centred on the counts, as far as they allow.
    Unlike a derivative this is right for a class of one row.
    """
    tp, fp, fn, tn = sample.counts
    own, other = sample.typical_weights()
    zero = np.zeros(tp.shape)
    fewer_hits, fewer_alarms = _step_back(own, tp, fn), _step_back(other, fp, tn)
    hits = np.array([np.minimum(own - fewer_hits, fn), zero, -fewer_hits, zero])
    alarms = np.array([zero, np.minimum(other - fewer_alarms, tn), zero, -fewer_alarms])
    values, moves = value_by_class(Counts(tp + hits, fp + alarms, fn - hits, tn - alarms)), hits + alarms
    return or_zero((values[:2] - values[2:], moves[:2] - moves[2:]))


def _step_back(row: Array, behind: Array, ahead: Array) -> Array:
    return np.minimum(np.maximum(row / 2, row - ahead), behind)
