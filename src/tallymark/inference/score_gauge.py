"""Metrics of one score per row: ranking, and where the scores are probabilities, their losses."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np

from tallymark.formulas import probabilities, ranking
from tallymark.formulas.catalogue import Metric
from tallymark.formulas.labels import or_zero
from tallymark.inference import few_positives, ranking_influence
from tallymark.inference.bootstrap import resample_ranking
from tallymark.inference.gauge import Bounds, Caution, Influence, Spread, Strata, stored
from tallymark.inference.intervals import unbiasing
from tallymark.inference.unseen_losses import WorstLoss
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_if_large
from tallymark.tallies.scores import Scannable, Span, Totals

Reader = Callable[[Rows], tuple[Array, Array]]  # which rows of a block are positive, and their scores
ECE_EDGES = probabilities.equal_width_edges(10)
GAP_NOISE = 0.3
RULES: dict[str, ranking_influence.Rule] = {
    "roc_auc": ranking_influence.of_auc,
    "average_precision": ranking_influence.of_average_precision,
}
LOSSES = {"log_loss": probabilities.binary_log_loss, "brier": probabilities.binary_brier}


def _basis(name: str) -> tuple[str, float]:
    """The metric that another is a linear function of, and the slope."""
    return ("roc_auc", 2.0) if name == "gini" else (name, 1.0)


class ScoreGauge(WorstLoss):
    """Walks each group's tally once for all of `names`, and for the variances of `with_variance`."""

    def __init__(
        self,
        tallies: Sequence[Scannable],
        names: Collection[str],
        with_variance: Collection[str],
        offset: float,
        read: Reader,
        extra: dict[str, ranking.Scan] | None = None,
    ) -> None:
        self.tallies, self.offset, self.read = tallies, offset, read
        self.totals = [tally.totals() for tally in tallies]
        self.weight, self.squares = (
            np.array([totals[name] for totals in self.totals]).T for name in ("weight", "squares")
        )
        self.class_sizes = self.weight * or_zero((self.weight, self.squares))
        self.typical_weights = or_zero((self.squares, self.weight))
        wanted, varied = ({_basis(name)[0] for name in chosen} for chosen in (names, with_variance))

        def walk(group: int) -> dict[Any, Any]:
            return ranking.scan_together(
                tallies[group], self._scans(wanted, varied, self.totals[group]) | (extra or {})
            )

        rows = sum(sum(totals["rows"]) for totals in self.totals)
        self.results = map_if_large(walk, range(len(tallies)), rows)

    def _scans(self, wanted: set[str], varied: set[str], totals: Totals) -> dict[Any, ranking.Scan]:
        positives, negatives = totals["weight"]
        scans: dict[Any, ranking.Scan] = {}
        for name in wanted:
            if name in RULES:
                scans[name] = ranking.ROC_AUC if name == "roc_auc" else ranking.AVERAGE_PRECISION
                if name in varied and positives and (negatives or name != "roc_auc"):
                    scans[name, "moments"] = ranking_influence.moments(RULES[name], positives, negatives)
            elif name in LOSSES:
                part = partial(_loss_sums, LOSSES[name], self.offset, name in varied)
                scans[name] = ranking.Scan(part, sum)
            else:
                scans[name] = (
                    ranking.ks(positives, negatives) if name == "ks" else probabilities.bins(ECE_EDGES, self.offset)
                )
        return scans

    def values(self, metric: Metric) -> Array:
        name = _basis(metric.name)[0]
        results = [result[name] for result in self.results]
        if name in LOSSES:
            return np.array(results)[:, 0] / self.weight.sum(0)
        if name not in RULES:
            return np.array([result.value if name == "ks" else result.calibration_error() for result in results])
        return ranking.gini(np.array(results)) if metric.name == "gini" else np.array(results)

    def variance(self, metric: Metric) -> Array:
        name, slope = _basis(metric.name)
        if name in LOSSES:
            _, first, second = np.array([result[name] for result in self.results]).T
            mean = self.values(metric)
            variance = second - 2 * mean * first + mean * mean * self.squares.sum(0)
            return np.where(variance > 1e-13 * second, variance, 0.0) / self.weight.sum(0) ** 2
        if name == "ks":
            rates = self._rates_at_widest()
            return or_zero((rates * (1 - rates), self.class_sizes)).sum(0)
        by_class = np.zeros(self.weight.shape)
        for group, result in enumerate(self.results):
            if (name, "moments") in result:
                by_class[:, group] = ranking_influence.class_variances(
                    result[name, "moments"], self._shifts(name, group)
                )
        return slope * slope * (by_class * (unbiasing(self.class_sizes) if name == "roc_auc" else 1)).sum(0)

    def share_tested(self, metric: Metric) -> Array | float:
        if metric.name in LOSSES:
            return 1.0
        return self.weight.min(0) / self.weight.sum(0)

    def bounds(self, metric: Metric, spread: Spread) -> Bounds | None:
        if metric.name != "ks":
            return None
        return Bounds(*few_positives.ks_limits(self._rates_at_widest(), self.class_sizes, spread), "conservative")

    def _rates_at_widest(self) -> Array:
        flagged = np.array([(result["ks"].tp, result["ks"].fp) for result in self.results]).T
        return np.minimum(or_zero((flagged, self.weight)), 1.0)

    def _values_of_basis(self, metric: Metric) -> Array:
        return np.array([result[_basis(metric.name)[0]] for result in self.results])

    def caution(self, metric: Metric) -> Caution:
        if metric.name in LOSSES:
            return super().caution(metric)
        if metric.name == "average_precision":
            return few_positives.of_average_precision(self.values(metric), self.class_sizes, self.typical_weights)
        return few_positives.of_auc(self._values_of_basis(metric), self.class_sizes)

    def paired_caution(self, metric: Metric, baseline: ScoreGauge, group: int) -> Caution:
        if metric.name in LOSSES:
            return super().paired_caution(metric, baseline, group)
        name, slope = _basis(metric.name)
        own, base = (gauge.results[group][name] for gauge in (self, baseline))
        values = (own.value, base.value) if name == "ks" else (own, base)
        caution = few_positives.of_difference(name, *values, self.class_sizes[:, group], self.typical_weights[:, group])
        return caution._replace(variance=slope * slope * caution.variance)

    def worst_row(self, metric: Metric) -> tuple[Array, Array]:
        low, high = _probabilities(np.array([tally.ends() for tally in self.tallies]), self.offset).T
        worst = np.maximum(LOSSES[metric.name](True, low), LOSSES[metric.name](False, high))
        return worst, self.squares.sum(0) / self.weight.sum(0) / self.weight.sum(0)

    def strata(self, metric: Metric, group: int) -> Strata | None:
        if _basis(metric.name)[0] != "roc_auc":
            return None
        return Strata(partial(_is_positive, self.read), *self.class_sizes[:, group].tolist())

    def influence(self, metric: Metric, group: int, rows: Rows | None) -> Influence | None:
        name, slope = _basis(metric.name)
        result, (positives, negatives) = self.results[group][name], self.totals[group]["weight"]
        if name in LOSSES:
            mean, total = result[0] / (positives + negatives), positives + negatives
            return partial(_influence_of_loss, LOSSES[name], self.offset, mean, total, self.read)
        if name == "ks":
            near = ranking.near_widest(result, self._gap_noise(group), positives, negatives).over(self.tallies[group])
            return partial(_influence_of_gaps, near, positives, negatives, self.read)
        if rows is None:
            return None
        ranked = [known for known in RULES if (known, "moments") in self.results[group]]

        def of_rows() -> Array:
            shifts = {RULES[known]: self._shifts(known, group) for known in ranked}
            return ranking_influence.of_rows(self.tallies[group], shifts, *self.read(rows))

        values = rows.derived((self, "influence"), of_rows)[:, ranked.index(name)]
        return partial(stored, values) if slope == 1 else lambda block: slope * stored(values, block)

    def _gap_noise(self, group: int) -> float:
        """A maximum over thresholds wanders among those within about n^(-2/3) of it, so all of them bear on it."""
        return GAP_NOISE * float((1 / self.class_sizes[:, group]).sum()) ** (2 / 3)

    def _shifts(self, name: str, group: int) -> Array:
        result = self.results[group]
        centre = ranking_influence.constants(RULES[name], result[name], *self.totals[group]["weight"])
        return result[name, "moments"][..., 3] + centre

    def resampled(self, metric: Metric, group: int, resamples: int, seed: int) -> Array | None:
        if (name := _basis(metric.name)[0]) not in RULES:
            return None
        result = self.results[group]
        if (name, "draws") not in result:
            result[name, "draws"] = resample_ranking(self.tallies[group], name != "roc_auc", resamples, seed)
        return ranking.gini(result[name, "draws"]) if metric.name == "gini" else result[name, "draws"]


def _loss_sums(loss: Callable[..., Array], offset: float, with_variance: bool, span: Span) -> Array:
    total = first = second = 0.0
    for is_positive, side in ((True, span.positives), (False, span.negatives)):
        losses = loss(is_positive, _probabilities(side.values, offset))
        total += side.total("weight", losses)
        if with_variance:
            first += side.total("squares", losses)
            second += side.total("squares", losses * losses)
    return np.array([total, first, second])


def _probabilities(scores: Array, offset: float) -> Array:
    return np.add(scores, offset, dtype=np.float64) if offset else scores


def _read(read: Reader, block: Rows) -> tuple[Array, Array]:
    return block.derived(read, partial(read, block))


def _is_positive(read: Reader, block: Rows) -> Array:
    return _read(read, block)[0]


def _influence_of_loss(
    loss: Callable[..., Array], offset: float, mean: float, total: float, read: Reader, block: Rows
) -> Array:
    is_positive, scores = _read(read, block)
    return (loss(is_positive, _probabilities(scores, offset)) - mean) / total


def _influence_of_gaps(gaps: list[ranking.Gap], positives: float, negatives: float, read: Reader, block: Rows) -> Array:
    """The mean influence on TPR - FPR at some thresholds."""
    is_positive, scores = _read(read, block)
    tpr, fpr = np.mean([(gap.tp / positives, gap.fp / negatives) for gap in gaps], axis=0)
    shares = np.arange(len(gaps) + 1) / len(gaps)
    table = np.concatenate([(fpr - shares) / negatives, (shares - tpr) / positives])
    places = is_positive * np.uint8(len(shares))
    for gap in gaps:
        places += scores >= np.float64(gap.threshold)
    return (table if tpr >= fpr else -table).take(places)
