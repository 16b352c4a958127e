"""What every family of metrics gives to intervals and tests."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, Self, TypeVar

import numpy as np

from tallymark.formulas.rates import divide
from tallymark.inference.intervals import Limits
from tallymark.inputs.rows import Key, Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.message import Message
from tallymark.tallies.counts import Quantity

if TYPE_CHECKING:
    from tallymark.catalogue.record import Metric
    from tallymark.inference.ranking_influence import Ranking

Measured = TypeVar("Measured", bound="Metric")  # the kind of record that an estimator is for
Influence = Callable[[Rows], Array]


class Swapping(NamedTuple):
    """How a difference moves if the two models trade their predictions for one row."""

    half_change: Influence
    largest_step: float  # the most that a typical row of any class can add to the difference
    unseen_variance: float  # of half a row in each kind of disagreement


class Strata(NamedTuple):
    """DeLong's variance treats the two classes as separate samples."""

    is_positive: Callable[[Rows], Array]
    positives: float
    negatives: float


class Caution(NamedTuple):
    """What a small sample may hide, beyond the variance that it shows. Each field is a number, or one per group."""

    variance: Quantity = 0.0  # to add, for rows that the sample may lack
    below: Quantity = 0.0  # how far such rows would lower the value
    above: Quantity = 0.0
    dispersion: Quantity = 0.0  # of a share: the least variance to believe, over share * (1 - share)
    skew: Quantity = 0.0  # of the estimate of a mean loss
    power: int = 1  # The skew is allowed for on the scale of this root.
    freedom: Quantity = math.inf  # the most that the variance rests on
    bias: Quantity = 0.0  # upwards. It is lost in one class's noise, but not in that of a mean over many.


class Spread(NamedTuple):
    """What the sampling design makes of an estimate's variance, for each group."""

    confidence: float
    variance: Array
    inflation: Array  # what clusters multiply it by, and at least 1
    freedom: Array
    tested: Array  # the independent observations that a perfect score would rest on
    is_simple: Array
    is_clustered: bool


class Bounds(NamedTuple):
    low: Array
    high: Array
    method: str | None = None  # None leaves the name to the design


class Estimator(Generic[Measured]):
    """One model's metrics of one family, for several groups of rows at once: every array has a value per group."""

    is_unbiased = False  # whether `variance` needs no correction for a small sample

    def values(self, metric: Measured) -> Array:
        raise NotImplementedError

    def variance(self, metric: Measured) -> Array | None:
        """Σ w²ψ², or None if only the rows can give it."""
        return None

    def influence(self, metric: Measured, group: int, rows: Rows | None) -> Influence | None:
        """ψ for any block of a group's rows, which are all in `rows` if they are at hand."""
        raise NotImplementedError

    def rankings(self, metric: Measured, group: int) -> dict[Key, Ranking]:
        """Without `rows`, the influence reads each row's place in these from the columns of these names."""
        return {}

    def share_tested(self, metric: Measured) -> Quantity:
        """The share of the rows that a perfect score would rest on."""
        return 1.0

    def bounds(self, metric: Measured, spread: Spread) -> Bounds | None:
        """Limits by a method of this family's own, in place of those that follow from `caution`."""
        return None

    def reach(self, metric: Measured, spread: Spread) -> Limits | None:
        """Values that the interval must also hold."""
        return None

    def is_proportion(self, metric: Measured) -> bool:
        """Whether it is a share of rows, whose count has an exact distribution."""
        return False

    def counts_rows(self, metric: Measured) -> bool:
        """Whether it is a share of all rows, so that McNemar's test applies."""
        return False

    def caution(self, metric: Measured) -> Caution:
        return Caution()

    def paired_caution(self, metric: Measured, baseline: Self, group: int) -> Caution:
        """The same for its difference from `baseline`, an estimator of the same kind."""
        return Caution()

    def why_unpaired(self, metric: Measured, baseline: Self, group: int) -> Message | None:
        """Why the two values are not about the same rows, if they are not."""
        return None

    def swapping(self, metric: Measured, baseline: Self, group: int) -> Swapping | None:
        """For metrics of labels, which move only where the two models disagree."""
        return None

    def tested_as(self, metric: Measured, group: int) -> Metric:
        """The metric whose test decides this one's outcome, because two models are in the same order on both."""
        return metric.ordered_as or metric

    def strata(self, metric: Measured, group: int) -> Strata | None:
        return None

    def resampled(self, metric: Measured, group: int, resamples: int, seed: int) -> Array | None:
        """Bootstrap values, if this family has them."""
        return None


class MeanOverParts(Estimator[Measured]):
    """The plain mean over outputs, or over the classes for which a metric is defined."""

    def __init__(self, estimators: Sequence[Estimator[Measured]], skips_undefined: bool) -> None:
        self.estimators, self.skips_undefined = estimators, skips_undefined
        self.is_unbiased = estimators[0].is_unbiased
        self._values: dict[str, Array] = {}

    def _each(self, metric: Measured) -> Array:
        if metric.name not in self._values:
            self._values[metric.name] = np.array([estimator.values(metric) for estimator in self.estimators])
        return self._values[metric.name]

    def values(self, metric: Measured) -> Array:
        each = self._each(metric)
        if not self.skips_undefined:
            return each.mean(0)
        return divide((np.nansum(each, 0), np.count_nonzero(~np.isnan(each), axis=0)))

    def _counted(self, metric: Measured, group: int) -> list[Estimator[Measured]]:
        is_skipped = np.isnan(self._each(metric)[:, group]) & self.skips_undefined
        return list(itertools.compress(self.estimators, ~is_skipped))

    def rankings(self, metric: Measured, group: int) -> dict[Key, Ranking]:
        each = (estimator.rankings(metric, group) for estimator in self._counted(metric, group))
        return {key: ranking for own in each for key, ranking in own.items()}

    def influence(self, metric: Measured, group: int, rows: Rows | None) -> Influence | None:
        counted = self._counted(metric, group)
        if rows is None or not self.rankings(metric, group):
            parts = [part for estimator in counted if (part := estimator.influence(metric, group, None))]
            return partial(_mean_of, parts) if len(parts) == len(counted) else None

        def of_all_rows() -> Array:
            total = np.zeros(len(rows))
            for estimator in counted:  # One class at a time, so that memory does not grow with the classes.
                alone = Rows(rows.columns)
                influence = estimator.influence(metric, group, alone)
                assert influence is not None
                total += influence(alone)
            return total / len(counted)

        return partial(stored, rows.derived((self, metric.name), of_all_rows))

    def share_tested(self, metric: Measured) -> Quantity:
        return np.mean([estimator.share_tested(metric) for estimator in self.estimators], axis=0)

    def tested_as(self, metric: Measured, group: int) -> Metric:
        return metric  # A mean of roots or ratios has its own order.

    def caution(self, metric: Measured) -> Caution:
        is_counted = ~np.isnan(self._each(metric))
        return pooled_caution([estimator.caution(metric) for estimator in self.estimators], is_counted)

    def paired_caution(self, metric: Measured, baseline: Self, group: int) -> Caution:
        is_counted = ~np.isnan(self._each(metric)[:, group])
        # Models whose scores name different classes are paired by place, which is good enough for a margin.
        pairs = zip(self.estimators, itertools.cycle(baseline.estimators))
        return pooled_caution([own.paired_caution(metric, base, group) for own, base in pairs], is_counted)


def pooled_caution(cautions: list[Caution], is_counted: Array, repeats: float = 1.0) -> Caution:
    """That of a mean, taking the parts as about equally uncertain, and independent but for `repeats`."""
    parts_counted = np.maximum(is_counted.sum(0), 1)
    count = np.maximum(parts_counted / repeats, 1)

    def mean(parts: Sequence[Quantity]) -> Array:
        each = np.array([np.broadcast_to(part, count.shape) for part in parts])
        return np.where(is_counted & np.isfinite(each), each, 0.0).sum(0) / parts_counted

    variance, below, above, dispersion, skew, power, freedom, bias = zip(*cautions, strict=True)
    with np.errstate(divide="ignore"):
        pooled_freedom = count / mean([np.divide(1, part) for part in freedom])
    return Caution(
        mean(variance) / count,
        mean(below) / count + mean(bias),
        mean(above) / count,
        mean(dispersion) / count,
        mean(skew) / np.sqrt(count),
        power[0],
        pooled_freedom,
    )


def stored(values: Array, block: Rows) -> Array:
    """An influence that was worked out for all rows beforehand."""
    return values[block.start : block.start + len(block)]


def _mean_of(parts: list[Influence], block: Rows) -> Array:
    return np.mean([part(block) for part in parts], axis=0)
