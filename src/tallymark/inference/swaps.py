"""How the difference in a label metric would move if two models traded their predictions for some rows.

If they are equally good, any such trade is as likely as what was seen, and leads to counts about midway between theirs.
"""

from __future__ import annotations

import weakref
from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tallymark.formulas.rates import Ratio, or_zero
from tallymark.inference import label_influence, small_classes
from tallymark.inference.derivative import gradient
from tallymark.inference.estimator import Influence, Swapping
from tallymark.inference.label_influence import LabelInfluence, LabelSwap
from tallymark.inference.small_classes import Sample
from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Counts

if TYPE_CHECKING:
    from tallymark.catalogue.record import CountMetric
    from tallymark.inference.count_estimator import CountEstimator


class Midway:
    """The mean of two models' counts, over the classes of both."""

    def __init__(self, own: CountEstimator, baseline: CountEstimator) -> None:
        numbers: dict[Hashable, int] = {}
        estimators = own, baseline
        places = [
            np.array([numbers.setdefault(name, len(numbers)) for name in estimator.roles()]) for estimator in estimators
        ]
        self.own: CountEstimator = weakref.proxy(own)  # It holds this, and a cycle would keep both in memory.
        self.classes = len(numbers)  # Those of `own` come first, in their order.
        self.reads = [
            estimator.read
            if (at == np.arange(len(at))).all()
            else partial(label_influence.renumbered, at, estimator.read)
            for estimator, at in zip(estimators, places, strict=True)
        ]
        both = np.mean(
            [self._widened(estimator.sample, at) for estimator, at in zip(estimators, places, strict=True)], axis=0
        )
        self.sample = Sample(Counts(*both[0]), Counts(*both[1]))
        self.is_binary = own.is_single_label and self.classes == 2
        self.weights = np.array(self.sample.typical_weights())
        self.rarity = np.ones(both.shape[2:]) if self.is_binary else self.sample.rarity()
        self._secants: dict[str, Array] = {}

    def _widened(self, sample: Sample, places: Array) -> list[Counts]:
        among_own = np.full(self.classes, -1)
        among_own[places] = np.arange(len(places))
        return [counts.select(among_own) for counts in sample]

    def swapping(self, metric: CountMetric, group: int) -> Swapping:
        if metric.name not in self._secants:
            self._secants[metric.name] = self._secants_of(metric)
        secants = self._secants[metric.name][..., group]
        steps = np.abs(secants) * self.weights[..., group]
        unseen = (steps * steps * self.rarity[:, group]).sum()
        return Swapping(self._half_change(secants * self.own.scale[group]), float(steps.max()), float(unseen))

    def _half_change(self, secants: Array) -> Influence:
        if not self.own.is_single_label:
            return partial(label_influence.swap_of_indicators, secants, self.reads[0], self.reads[1])
        table = np.zeros((self.classes, 4))
        table[:, 0], table[:, 3] = secants
        return LabelSwap(*(LabelInfluence(table, read) for read in self.reads))

    def _secants_of(self, metric: CountMetric) -> Array:
        """See `small_classes.secants`. Metrics that no small class can sway make do with the derivative."""
        if self.is_binary:
            return np.nan_to_num(small_classes.secants(self.sample, partial(self._by_one_class, metric)))
        if (per_class := metric.per_class) is not None:
            is_class = self.sample.counts.support > 0
            share = is_class / np.maximum(is_class.sum(0), 1)
            return small_classes.secants(self.sample, lambda counts: or_zero(per_class(counts)) * share)
        is_lowest = metric.is_extreme
        ratio = (
            partial(small_classes.likely_lowest_recall, self.sample) if is_lowest else partial(self.own.ratio, metric)
        )
        tp, fp, fn, tn = gradient(ratio, self.sample.counts)
        return np.array([tp - fn, fp - tn])

    def _by_one_class(self, metric: CountMetric, counts: Counts) -> Array:
        """With two classes, one stands for both."""
        one = 1 if self.own.positive is None else self.own.positive
        both = counts.map(lambda values: values[..., one, :]).as_two_classes()
        ratio: Ratio = self.own.ratio(metric, *both.map(lambda values: values if one else values[::-1]))
        by_class = np.zeros(counts.tp.shape)
        by_class[..., one, :] = or_zero(ratio)
        return by_class
