"""What each model's predictions can give, and the gauges that read its tallies."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from functools import cached_property, partial
from typing import Any

import numpy as np

from tallymark.analysis import crossfit, cutoffs, readers
from tallymark.analysis.class_names import declared_labels
from tallymark.analysis.study import Study
from tallymark.formulas import ranking
from tallymark.formulas.catalogue import Metric
from tallymark.inference.error_gauge import ErrorGauge, LossGauge, MedianGauge
from tallymark.inference.gauge import Gauge, Mean
from tallymark.inference.label_gauge import IndicatorGauge, LabelGauge
from tallymark.inference.score_gauge import ScoreGauge
from tallymark.inputs.column import Column
from tallymark.inputs.labels import label_list, unite
from tallymark.inputs.rows import TRUTH
from tallymark.kernels.compiling import Array
from tallymark.tallies.cells import Mass
from tallymark.tallies.labels import ZERO_AND_ONE, LabelTally, tally_labels
from tallymark.tallies.ledger import SIZE, Group

Gauges = dict[str, Gauge]  # by metric name
CELL_TRUTH, CELL_PRED = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])


class Model:
    """Facts that are settled once, on all rows, and then hold for every slice."""

    def __init__(self, study: Study, name: str) -> None:
        self.study, self.name = study, name
        self.scores = study.tally(name, "scores")
        self.is_lower = self.scores is not None and study.options.is_lower(name)
        scored = self.scores or study.tally(name, "confidence")
        ends = scored.ends() if scored else (study.tally(name, "extent") or (math.nan, math.nan))[:2]
        if self.scores is None and (extent := study.tally(name, "extent")):
            ends = min(ends[0], extent.low), max(ends[1], extent.high)
        self.ends: tuple[float, float] = ends
        low, high = sorted(map(self.in_own_units, ends))
        self.has_probabilities = low >= 0 and high <= 1
        self.threshold = self._choose_threshold()
        self.rival_thresholds: Array | None = None  # Once it is cross-fitted; see `CrossFit`.

    def in_own_units(self, threshold: Any) -> Any:
        return 0 - threshold if self.is_lower else threshold

    def _choose_threshold(self) -> float | None:
        options = self.study.options
        if self.scores is None:
            return None
        if options.rule is None:
            takes_default = self.has_probabilities and self.study.tally(self.name, "labels") is None
            return self.in_own_units(0.5) if takes_default else None
        if not options.rule.tuned:
            with np.errstate(over="ignore"):  # A float32 score that was written as 0.7 is at a cut-off of 0.7.
                return self.in_own_units(float(self.scores.dtype.type(options.rule.threshold)))
        choice = cutoffs.choose(options.rule, self.scores, options.confidence)
        if math.isnan(choice.threshold):
            raise cutoffs.unreachable(options.rule, self.name, choice)
        return choice.threshold

    @property
    def is_tuned(self) -> bool:
        rule = self.study.options.rule
        return self.scores is not None and rule is not None and rule.tuned

    def cross_fit(self) -> None:
        """If it is tuned and the rows are at hand, each row's label now comes from a cut-off chosen without it."""
        rows, options, positive = self.study.at_hand(), self.study.options, self.study.positive
        if not self.is_tuned or rows is None or options.rule is None or positive is None:
            return
        is_positive = readers.positives(positive, rows)
        if fit := crossfit.cross_fit(options.rule, rows, self.name, is_positive, options.seed, options.confidence):
            rows.add(("held_out", self.name), Column(fit.flags))
            self.rival_thresholds = fit.rival_thresholds

    @property
    def is_cross_fitted(self) -> bool:
        return self.rival_thresholds is not None

    def tuning(self, metrics: list[Metric]) -> dict[str, float]:
        """The variance that each label metric has from the choice of the cut-off alone."""
        if self.rival_thresholds is None or not len(self.rival_thresholds):
            return {}
        rivals = {metric.name: self._at_rivals.values(metric) for metric in metrics if metric.tally == "labels"}
        defined = {name: values[~np.isnan(values)] for name, values in rivals.items()}
        return {name: float(values.var()) if len(values) else 0.0 for name, values in defined.items()}

    @cached_property
    def _at_rivals(self) -> LabelGauge:
        assert self.rival_thresholds is not None
        tallies = [self._outcomes(self.scores, threshold) for threshold in self.rival_thresholds]
        return LabelGauge(tallies, ZERO_AND_ONE, 1, None)  # type: ignore[arg-type]

    @property
    def has_labels(self) -> bool:
        study = self.study
        if study.plan.task == "multilabel" and not study.gave_labels(self.name):
            return self.has_probabilities or study.options.rule is not None
        return self.threshold is not None or study.tally(self.name, "labels") is not None

    def can_give(self, metric: Metric) -> bool:
        has_table = self.study.tally(self.name, "extent") is not None
        if metric.tally == "labels":
            return self.has_labels
        if metric.tally == "probabilities":
            return self.has_probabilities and (metric.name == "ece" or has_table or self.scores is not None)
        return metric.tally == "errors" or has_table or self.scores is not None

    @cached_property
    def labels(self) -> Array:
        """The sorted labels of its label gauge: the classes, and whatever else it predicts."""
        study = self.study
        known = declared_labels(study.survey.columns[TRUTH], study.options) or []
        known += [] if study.positive is None else [study.positive]
        tallied = study.tally(self.name, "labels").labels
        return unite([tallied, np.unique(label_list(known))])[0] if known else tallied

    def gauges(
        self, groups: list[Group], metrics: list[Metric], with_variance: Collection[str], extra: Any = None
    ) -> Gauges:
        """`extra` scans share the walk over a binary model's scores."""
        wanted = [metric for metric in metrics if self.can_give(metric)]
        of_scores = [metric.name for metric in wanted if metric.tally in ("scores", "probabilities")]
        builders: dict[str, Callable[[], Gauge]] = {
            "labels": partial(self.label_gauge, groups),
            "errors": partial(self._per_output, groups, "errors"),
            "median": partial(self._per_output, groups, "absolute"),
            "scores": partial(self._score_gauge, groups, of_scores, with_variance, extra),
            "losses": partial(self._loss_gauge, groups),
            "confidence": lambda: ScoreGauge(self._tallies(groups, "confidence"), ["ece"], (), 0.0, None),  # type: ignore[arg-type]
        }
        families = {metric.name: self._family(metric) for metric in wanted}
        built = {family: builders[family]() for family in set(families.values())}
        return {name: built[family] for name, family in families.items()}

    def _family(self, metric: Metric) -> str:
        if metric.tally != "probabilities":
            return "median" if metric.interval == "quantile" else metric.tally
        if self.study.plan.task != "multiclass":
            return "scores"
        return "confidence" if metric.name == "ece" else "losses"

    def _tallies(self, groups: list[Group], kind: str, index: int = 0) -> list[Any]:
        return [self.study.ledger[group][self.name, kind, index] for group in groups]

    def label_gauge(self, groups: list[Group]) -> LabelGauge | IndicatorGauge:
        study = self.study
        if study.plan.task == "multilabel":
            sizes = [study.ledger[group][SIZE] for group in groups]
            return IndicatorGauge(self._tallies(groups, "labels"), sizes, partial(readers.indicators, self.name))
        if self.threshold is None:
            positive = None if study.positive is None else self.labels.tolist().index(study.positive)
            read = partial(readers.class_numbers, self.labels, self.name)
            return LabelGauge(self._tallies(groups, "labels"), self.labels, positive, read)
        return self._held_out_gauge(groups) if self.is_cross_fitted else self.gauge_at_threshold(groups)

    def gauge_at_threshold(self, groups: list[Group]) -> LabelGauge:
        assert self.threshold is not None
        tallies = [self._outcomes(scores, self.threshold) for scores in self._tallies(groups, "scores")]
        read = partial(readers.flags_at, self.study.positive, self.name, self.threshold)
        return LabelGauge(tallies, ZERO_AND_ONE, 1, read)

    def _outcomes(self, scores: Any, threshold: float) -> LabelTally:
        outcomes = ranking.outcomes_at(threshold).over(scores)
        count = outcomes["rows"].astype(np.int64)
        mass = (
            Mass(count, outcomes["weight"], outcomes["squares"])
            if self.study.shape.having("weight")
            else Mass(count, count, count)
        )
        return LabelTally(ZERO_AND_ONE, CELL_TRUTH, CELL_PRED, mass)

    def _held_out_gauge(self, groups: list[Group]) -> LabelGauge:
        read = partial(readers.held_out_flags, self.study.positive, self.name)
        parts: list[Any] = [self.study.at_hand(group) for group in groups]
        tallies = [tally_labels(*map(Column, read(rows)), rows.weight) for rows in parts]  # type: ignore[call-arg, arg-type]
        return LabelGauge(tallies, ZERO_AND_ONE, 1, read)

    def _per_output(self, groups: list[Group], kind: str) -> Gauge:
        sizes = [self.study.ledger[group][SIZE] for group in groups]
        gauges: list[Gauge] = []
        for output in range(self.study.shape.widths.get(TRUTH, 1)):
            tallies, read = self._tallies(groups, kind, output), partial(readers.targets, ("pred", self.name), output)
            gauges.append(ErrorGauge(tallies, read) if kind == "errors" else MedianGauge(tallies, sizes, read))
        return gauges[0] if len(gauges) == 1 else Mean(gauges, skips_undefined=False)

    def _loss_gauge(self, groups: list[Group]) -> Gauge:
        classes = dict(self.study.plan.score_classes)[self.name]
        lowest = np.array([extent.low for extent in self._tallies(groups, "extent")])
        return LossGauge(self._tallies(groups, "losses"), partial(readers.loss_terms, classes, self.name), lowest)

    def _score_gauge(self, groups: list[Group], names: list[str], with_variance: Collection[str], extra: Any) -> Gauge:
        study = self.study
        if self.scores is not None:
            read = partial(readers.binary_scores, study.positive, self.name)
            return ScoreGauge(self._tallies(groups, "scores"), names, with_variance, float(self.is_lower), read, extra)
        classes = dict(study.plan.score_classes).get(self.name)
        names = [name for name in names if classes is None or name in ("roc_auc", "average_precision")]
        gauges = [
            ScoreGauge(
                self._tallies(groups, "class", at),
                names,
                with_variance,
                0.0,
                partial(readers.class_against_rest, classes, self.name, at),
            )
            for at in range(study.shape.widths[TRUTH] if classes is None else len(classes))
        ]
        return Mean(gauges, skips_undefined=True)
