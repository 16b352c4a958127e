"""Label metrics from each class's four counts: their values, derivatives and limits."""

from __future__ import annotations

import math
from collections.abc import Hashable
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from tallymark.formulas import rates as formulas
from tallymark.formulas.rates import Ratio, divide, or_zero
from tallymark.inference import small_classes
from tallymark.inference.derivative import gradient
from tallymark.inference.distributions import critical_value
from tallymark.inference.estimator import Bounds, Estimator, Spread, Swapping
from tallymark.inference.intervals import Limits, clopper_pearson, hull, limits_of_count, modified_wilson
from tallymark.inference.label_influence import Reader
from tallymark.inference.small_classes import Sample
from tallymark.inference.swaps import Midway
from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Counts, Quantity

if TYPE_CHECKING:
    from tallymark.catalogue.record import CountMetric


class CountEstimator(Estimator["CountMetric"]):
    """`counts` has a row per class and a column per group."""

    is_single_label: bool

    def __init__(self, counts: Counts, positive: int | None, read: Reader) -> None:
        self.counts, self.positive, self.read = counts, positive, read
        # Formulas multiply counts, so bring each group's total near 1. A power of two changes no digit.
        self.scale = np.ldexp(1.0, -np.frexp(sum(counts.of_class(0)))[1])
        self.scaled = counts.map(lambda values: values * self.scale)
        self._slopes: dict[str, Array] = {}
        self._midways: dict[CountEstimator, Midway] = {}

    def squares(self) -> Counts:
        """Σw² of each outcome."""
        raise NotImplementedError

    def margin_variance(self, slopes: Array, squares: Counts) -> Array:
        """Σw²ψ² as far as each class's own counts give it."""
        raise NotImplementedError

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.scaled, self.squares().map(lambda values: values * self.scale * self.scale))

    def ratio(self, metric: CountMetric, *counts: Quantity, group: int | slice = slice(None)) -> Ratio:
        """The last axis of `counts` runs over the groups, once or more, unless they are all of one `group`."""
        formula = metric.formula if self.is_single_label else metric.of_tags or metric.formula
        if not metric.needs_positive:
            return formula(Counts(*counts))
        assert self.positive is not None
        own = Counts(*counts).of_class(self.positive)
        if metric.reads_negatives and getattr(counts[0], "value", counts[0]).shape[0] > 2:
            negative = Counts(*counts).of_class(self._negative)
            own = Counts(own.tp, negative.fn, own.fn, negative.tp)
        if not metric.takes_totals:
            return formula(own)
        # As shares of the group's total, so that an added row does not count as a gain for being one more.
        given = own.tp + own.fp + own.fn + own.tn
        factor = (
            np.resize(np.sum(self.counts.of_class(0), axis=0)[group], getattr(given, "value", given).shape[-1]) / given
        )
        return formula(own.map(lambda values: values * factor))

    @cached_property
    def _negative(self) -> int:
        """The other true class. Any further ones are only predicted."""
        support = self.counts.support.sum(1)
        return int(np.where(np.arange(len(support)) == self.positive, -1, support).argmax())

    def values(self, metric: CountMetric) -> Array:
        return divide(self.ratio(metric, *self.scaled))

    def slopes(self, metric: CountMetric) -> Array:
        """The derivative by tp, fp, fn and tn."""
        if metric.name not in self._slopes:
            is_lowest = metric.is_extreme
            ratio = (
                partial(small_classes.likely_lowest_recall, self.sample) if is_lowest else partial(self.ratio, metric)
            )
            self._slopes[metric.name] = gradient(ratio, self.scaled) * self.scale
        return self._slopes[metric.name]

    def roles(self) -> list[Hashable]:
        """Names for the classes that two models share, even if one gave labels and the other was cut at a threshold."""
        return list(range(len(self.counts.tp)))

    def swapping(self, metric: CountMetric, baseline: CountEstimator, group: int) -> Swapping | None:
        if baseline not in self._midways:
            self._midways[baseline] = Midway(self, baseline)
        return self._midways[baseline].swapping(metric, group)

    def is_proportion(self, metric: CountMetric) -> bool:
        return metric.is_proportion or metric.same_as is not None

    def share_tested(self, metric: CountMetric) -> Array:
        support, total = self.scaled.support, sum(self.scaled.of_class(0))
        if self.is_proportion(metric):
            return np.minimum(self.ratio(metric, *self.scaled)[1] / total, 1.0)
        if metric.needs_positive:
            return support[self.positive] / total
        rarest = support.min(0, where=support > 0, initial=np.inf)
        return np.minimum(np.minimum(rarest, total) * np.count_nonzero(support, axis=0) / total, 1.0)

    def bounds(self, metric: CountMetric, spread: Spread) -> Bounds | None:
        if metric.is_extreme:
            return Bounds(*self._limits_of_lowest(spread), "conservative")
        if not (self.is_proportion(metric) and spread.is_simple.any()):
            return Bounds(*self._padded_limits(metric, spread))
        limits = limits_of_count(self.values(metric), spread.tested, spread.confidence)
        if not spread.is_simple.all():
            low, high = np.where(spread.is_simple, limits, self._padded_limits(metric, spread))
            return Bounds(low, high)
        return Bounds(*limits)

    def _limits_of_lowest(self, spread: Spread) -> Limits:
        """Any one class can pull the upper limit down, so that side is shared among them."""
        few_units = (critical_value(spread.confidence, spread.freedom) / critical_value(spread.confidence)) ** 2
        is_class = self.scaled.support > 0
        size = self.sample.sizes() / np.where(spread.is_simple, 1, spread.inflation * few_units)
        recalls, tail = or_zero(formulas.recall(self.scaled)), (1 - spread.confidence) / 2
        low, high = clopper_pearson(recalls, size, tail, tail / np.maximum(is_class.sum(0), 1))
        return low.min(0, where=is_class, initial=1.0), high.min(0, where=is_class, initial=1.0)

    @cached_property
    def _pooled(self) -> Sample | None:
        return small_classes.pooled(self.sample) if len(self.scaled.tp) > 2 else None

    @cached_property
    def _padded(self) -> Sample:
        return small_classes.padded(self._pooled or self.sample, self.is_single_label)

    @np.errstate(all="ignore")
    def _padded_limits(self, metric: CountMetric, spread: Spread) -> Limits:
        """Wilson's limits for the counts with a wrong row added and with a right one, at the size of their variance."""
        (lowest, highest), ratio = metric.range, partial(self.ratio, metric)
        own_margins = self.margin_variance(self.slopes(metric) / self.scale, self.sample.squares)
        has_spread = own_margins * spread.tested**2 > 1e-12
        beyond_margins = np.where(has_spread, spread.variance / own_margins, 1.0)
        beyond_margins = np.maximum(beyond_margins, 1.0) if spread.is_clustered else beyond_margins
        counts, squares = self._padded
        variances = self.margin_variance(gradient(ratio, counts), squares).reshape(2, -1) * beyond_margins
        values = divide(ratio(*counts)).reshape(2, -1)
        if self._pooled is not None:  # The truth may lie near the pooled value or near the plain one.
            pooling = divide(ratio(*self._pooled.counts)) - self.values(metric)
            values, variances = np.concatenate([values, values - pooling]), np.tile(variances, (2, 1))
        critical = critical_value(spread.confidence, spread.freedom)
        if math.isinf(highest - lowest):
            reach = critical * np.sqrt(variances)
            is_ratio = (values > 0) & (lowest == 0)
            low = np.where(is_ratio, values * np.exp(-reach / values), values - reach)
            high = np.where(is_ratio, values * np.exp(reach / values), values + reach)
            limits = np.fmin.reduce(low).clip(lowest), np.fmax.reduce(high).clip(max=highest)
            return hull(limits, (self.values(metric),) * 2)
        shares = np.clip((values - lowest) / (highest - lowest), 0, 1)
        sizes = shares * (1 - shares) * (highest - lowest) ** 2 / variances
        sizes = np.where((sizes > 0) & (sizes < 1e14 * spread.tested), sizes, spread.tested)
        low, high = modified_wilson(shares, sizes, critical, spread.confidence)
        low, high = (lowest + (highest - lowest) * limit for limit in (np.fmin.reduce(low), np.fmax.reduce(high)))
        return hull((low, high), (self.values(metric),) * 2)
