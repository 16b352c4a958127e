"""Metrics of the order in which one score puts the rows."""

from __future__ import annotations

import itertools
from collections.abc import Hashable
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from tallymark.formulas import ranking
from tallymark.formulas.rates import or_zero
from tallymark.inference import few_positives, ranking_influence
from tallymark.inference.bootstrap import resample_ranking
from tallymark.inference.distributions import critical_value
from tallymark.inference.estimator import Bounds, Caution, Influence, Measured, Spread, Strata, stored
from tallymark.inference.intervals import Limits, unbiasing
from tallymark.inference.ranking_influence import Ranking
from tallymark.inference.walk import Reader, ScanEstimator, read_once
from tallymark.inputs.rows import Key, Rows
from tallymark.kernels.compiling import Array

if TYPE_CHECKING:
    from tallymark.catalogue.record import GapMetric, RankMetric

GAP_NOISE, GAP_UNSEEN_STEP = 0.3, 0.5
_NUMBERS = itertools.count()


class OrderEstimator(ScanEstimator[Measured]):
    def share_tested(self, metric: Measured) -> Array:
        return self.walk.weight.min(0) / self.walk.weight.sum(0)


class RankEstimator(OrderEstimator["RankMetric"]):
    def scans(self, metric: RankMetric, group: int, with_variance: bool) -> dict[Hashable, ranking.Scan]:
        name, tally = _basis(metric), self.walk.tallies[group]
        positives, negatives = self.walk.totals[group]["weight"]
        scans: dict[Hashable, ranking.Scan] = {name: metric.scan(tally) if callable(metric.scan) else metric.scan}
        if with_variance and positives and (negatives or metric.of_shares):
            placement = metric.influence(tally) if callable(metric.influence) else metric.influence
            self.walk.placements[group][name] = placement
            scans[name, "moments"] = ranking_influence.moments(placement.rule, positives, negatives)
        return scans

    def values(self, metric: RankMetric) -> Array:
        return metric.slope * np.array(self.found(_basis(metric))) + metric.shift

    def variance(self, metric: RankMetric) -> Array:
        name, by_class = _basis(metric), np.zeros(self.walk.weight.shape)
        for group, result in enumerate(self.walk.results):
            if name in self.walk.placements[group]:
                by_class[:, group] = ranking_influence.class_variances(
                    result[name, "moments"], self._shifts(name, group)
                )
        return metric.slope**2 * (by_class * (unbiasing(self.walk.class_sizes) if metric.is_two_sample else 1)).sum(0)

    def caution(self, metric: RankMetric) -> Caution:
        return metric.caution(np.array(self.found(_basis(metric))), self.walk.class_sizes, self.walk.typical_weights)

    def reach(self, metric: RankMetric, spread: Spread) -> Limits | None:
        if metric.reach is None:
            return None
        criticals = critical_value(spread.confidence, spread.freedom) * np.sqrt(spread.inflation)
        low, high = np.array(list(map(metric.reach, self.walk.tallies, criticals))).T
        return low, high

    def paired_caution(self, metric: RankMetric, baseline: RankEstimator, group: int) -> Caution:
        own, base = (estimator.walk.results[group][_basis(metric)] for estimator in (self, baseline))
        weights = None if metric.is_two_sample else self.walk.typical_weights[:, group]
        caution = few_positives.of_difference(own, base, metric.unseen_step, self.walk.class_sizes[:, group], weights)
        return caution._replace(variance=metric.slope**2 * caution.variance)

    def strata(self, metric: RankMetric, group: int) -> Strata | None:
        if not metric.is_two_sample:
            return None
        return Strata(partial(_is_positive, self.walk.read), *self.walk.class_sizes[:, group].tolist())

    def influence(self, metric: RankMetric, group: int, rows: Rows | None) -> Influence | None:
        if not (rankings := self.rankings(metric, group)):
            return None
        ((key, (tally, shifts, read)),) = rankings.items()
        column = list(shifts).index(self.walk.placements[group][_basis(metric)].rule)
        if rows is None:
            return partial(_placed, key, column, metric.slope)
        values = rows.derived(key, lambda: ranking_influence.of_rows(tally, shifts, *read(rows)))[:, column]
        return partial(stored, values) if metric.slope == 1 else lambda block: metric.slope * stored(values, block)

    def rankings(self, metric: RankMetric, group: int) -> dict[Key, Ranking]:
        if _basis(metric) not in (placements := self.walk.placements[group]):
            return {}
        if group not in self._rankings:
            shifts = {placement.rule: self._shifts(name, group) for name, placement in placements.items()}
            ranking = Ranking(self.walk.tallies[group], shifts, self.walk.read)
            self._rankings[group] = {("placed", str(next(_NUMBERS))): ranking}
        return self._rankings[group]

    @cached_property
    def _rankings(self) -> dict[int, dict[Key, Ranking]]:
        return {}

    def _shifts(self, name: str, group: int) -> Array:
        result = self.walk.results[group]
        centre = self.walk.placements[group][name].centre(result[name], *self.walk.totals[group]["weight"])
        return result[name, "moments"][..., 3] + centre

    def resampled(self, metric: RankMetric, group: int, resamples: int, seed: int) -> Array | None:
        if metric.step_sum is None:
            return None
        result, key = self.walk.results[group], (_basis(metric), "draws")
        if key not in result:
            result[key] = resample_ranking(self.walk.tallies[group], metric.step_sum, resamples, seed)
        return metric.slope * result[key] + metric.shift


def _basis(metric: RankMetric) -> str:
    return (metric.basis or metric).name


def _placed(key: Key, column: int, slope: float, block: Rows) -> Array:
    return slope * block[key][:, column]


def _is_positive(read: Reader, block: Rows) -> Array:
    return read_once(read, block)[0]


class GapEstimator(OrderEstimator["GapMetric"]):
    """The widest gap between TPR and FPR."""

    def scans(self, metric: GapMetric, group: int, with_variance: bool) -> dict[Hashable, ranking.Scan]:
        return {metric.name: ranking.ks(*self.walk.totals[group]["weight"])}

    def values(self, metric: GapMetric) -> Array:
        return np.array([gap.value for gap in self.found(metric.name)])

    def _rates(self, metric: GapMetric) -> Array:
        flagged = np.array([(gap.tp, gap.fp) for gap in self.found(metric.name)]).T
        return np.minimum(or_zero((flagged, self.walk.weight)), 1.0)

    def variance(self, metric: GapMetric) -> Array:
        rates = self._rates(metric)
        return or_zero((rates * (1 - rates), self.walk.class_sizes)).sum(0)

    def bounds(self, metric: GapMetric, spread: Spread) -> Bounds:
        return Bounds(*few_positives.ks_limits(self._rates(metric), self.walk.class_sizes, spread), "conservative")

    def paired_caution(self, metric: GapMetric, baseline: GapEstimator, group: int) -> Caution:
        own, base = (estimator.walk.results[group][metric.name].value for estimator in (self, baseline))
        return few_positives.of_difference(own, base, GAP_UNSEEN_STEP, self.walk.class_sizes[:, group], None)

    def influence(self, metric: GapMetric, group: int, rows: Rows | None) -> Influence:
        """A maximum over thresholds wanders among those within about n^(-2/3) of it, so all of them bear on it."""
        walk, totals = self.walk, self.walk.totals[group]["weight"]
        noise = GAP_NOISE * float((1 / walk.class_sizes[:, group]).sum()) ** (2 / 3)
        near = ranking.near_widest(walk.results[group][metric.name], noise, *totals).over(walk.tallies[group])
        return partial(_influence_of_gaps, near, *totals, walk.read)


def _influence_of_gaps(gaps: list[ranking.Gap], positives: float, negatives: float, read: Reader, block: Rows) -> Array:
    """The mean influence on TPR - FPR at some thresholds."""
    is_positive, scores = read_once(read, block)
    tpr, fpr = np.mean([(gap.tp / positives, gap.fp / negatives) for gap in gaps], axis=0)
    shares = np.arange(len(gaps) + 1) / len(gaps)
    table = np.concatenate([(fpr - shares) / negatives, (shares - tpr) / positives])
    places = is_positive * np.uint8(len(shares))
    for gap in gaps:
        places += scores >= np.float64(gap.threshold)
    return (table if tpr >= fpr else -table).take(places)
