"""What each model's predictions can give, and the labels that follow from them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from tallymark.analysis import crossfit, cutoffs, readers
from tallymark.analysis.class_names import declared_labels
from tallymark.analysis.classes import class_labels
from tallymark.analysis.study import Study
from tallymark.catalogue import Metric
from tallymark.catalogue.custom import RowMetric
from tallymark.catalogue.record import CalibrationMetric
from tallymark.formulas import ranking
from tallymark.inference.label_gauge import IndicatorGauge, LabelGauge
from tallymark.inputs.column import Column
from tallymark.inputs.labels import label_list, unite
from tallymark.inputs.rows import TRUTH, Rows
from tallymark.kernels.compiling import Array
from tallymark.tallies.cells import Mass
from tallymark.tallies.labels import ZERO_AND_ONE, LabelTally, tally_labels
from tallymark.tallies.ledger import SIZE, Group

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
        self._at_thresholds: dict[tuple[float, ...], LabelGauge] = {}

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
        thresholds = self.rival_thresholds.tolist()
        rivals = {
            metric.name: self.at_thresholds(metric, thresholds) for metric in metrics if self.takes_labels(metric)
        }
        defined = {name: values[~np.isnan(values)] for name, values in rivals.items()}
        return {name: float(values.var()) if len(values) else 0.0 for name, values in defined.items()}

    @property
    def has_labels(self) -> bool:
        study = self.study
        if study.plan.task == "multilabel" and not study.gave_labels(self.name):
            return self.has_probabilities or study.options.rule is not None
        return self.threshold is not None or study.tally(self.name, "labels") is not None

    def can_give(self, metric: Metric) -> bool:
        has_table = self.study.tally(self.name, "extent") is not None
        if self.takes_labels(metric):
            return self.has_labels
        if metric.reads == "probabilities":
            return self.has_probabilities and (
                isinstance(metric, CalibrationMetric) or has_table or self.scores is not None
            )
        return self.study.plan.task == "regression" or has_table or self.scores is not None

    @cached_property
    def labels(self) -> Array:
        """The sorted labels of its label gauge: the classes, and whatever else it predicts."""
        study = self.study
        known = declared_labels(study.survey.columns[TRUTH], study.options) or []
        known += [] if study.positive is None else [study.positive]
        tallied = study.tally(self.name, "labels").labels
        return unite([tallied, np.unique(label_list(known))])[0] if known else tallied

    def tallies(self, groups: list[Group], kind: str, index: int = 0) -> list[Any]:
        return [self.study.ledger[group][self.name, kind, index] for group in groups]

    def takes_labels(self, metric: Metric) -> bool:
        if not isinstance(metric, RowMetric) or self.study.plan.task == "regression":
            return metric.reads == "labels"
        if metric.takes is not None:
            return metric.takes == "labels"
        gave_labels = {self.study.gave_labels(name) for name in self.study.shape.models}
        if len(gave_labels) > 1 and self.study.options.rule is None:
            raise ValueError(
                f"Some models give labels and others scores, so it is not clear which {metric.name} is of. "
                "Pass takes='labels' or takes='scores' to row_metric."
            )
        return self.study.options.rule is not None or gave_labels.pop()

    def as_given(self, metric: RowMetric, threshold: float | None = None) -> Callable[[Rows], tuple[Array, Array]]:
        """Reads the truth and its predictions as the user spells them. `threshold` stands in for its own cut-off."""
        if not self.takes_labels(metric):
            return partial(readers.given_scores, self.name, self.is_lower)
        if self.threshold is None:
            return partial(readers.given_labels, self.name)
        positive = self.study.positive
        read = partial(readers.flags_at, positive, self.name, self.threshold if threshold is None else threshold)
        if self.is_cross_fitted and threshold is None:
            read = partial(readers.held_out_flags, positive, self.name)
        names = sorted(class_labels(self.study), key=lambda label: label == positive)
        return partial(readers.given_decisions, np.array(names), read)

    def at_thresholds(self, metric: Metric, thresholds: Sequence[float]) -> Array:
        """A metric of its labels on all rows, at each of some cut-offs."""
        if isinstance(metric, RowMetric) and (rows := self.study.at_hand()) is not None:
            each = (metric.per_row(*self.as_given(metric, threshold)(rows)) for threshold in thresholds)
            return np.array([np.average(values, weights=rows.weight) for values in each])
        if (key := tuple(thresholds)) not in self._at_thresholds:
            tallies = [self._outcomes(self.scores, threshold) for threshold in thresholds]
            self._at_thresholds[key] = LabelGauge(tallies, ZERO_AND_ONE, 1, None)  # type: ignore[arg-type]
        return self._at_thresholds[key].values(metric)  # type: ignore[arg-type]

    def label_gauge(self, groups: list[Group]) -> LabelGauge | IndicatorGauge:
        study = self.study
        if study.plan.task == "multilabel":
            sizes = [study.ledger[group][SIZE] for group in groups]
            return IndicatorGauge(self.tallies(groups, "labels"), sizes, partial(readers.indicators, self.name))
        if self.threshold is None:
            positive = None if study.positive is None else self.labels.tolist().index(study.positive)
            read = partial(readers.class_numbers, self.labels, self.name)
            return LabelGauge(self.tallies(groups, "labels"), self.labels, positive, read)
        return self._held_out_gauge(groups) if self.is_cross_fitted else self.gauge_at_threshold(groups)

    def gauge_at_threshold(self, groups: list[Group]) -> LabelGauge:
        assert self.threshold is not None
        tallies = [self._outcomes(scores, self.threshold) for scores in self.tallies(groups, "scores")]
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
