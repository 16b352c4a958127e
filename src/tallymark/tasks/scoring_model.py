"""A model with one score for the positive class, and the labels that follow from a cut-off."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial
from operator import itemgetter

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.custom import RowMetric
from tallymark.catalogue.of_labels import KAPPA
from tallymark.catalogue.record import CountMetric, LateMean
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Group
from tallymark.engine.tallies import present
from tallymark.formulas.ranking import outcomes_at
from tallymark.inference.label_estimator import LabelEstimator
from tallymark.inference.walk import ExtraScans, Walk
from tallymark.inputs.column import Column
from tallymark.inputs.labels import is_label
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.records import Label
from tallymark.tallies.cells import CellSums
from tallymark.tallies.confusion import ZERO_AND_ONE, LabelTally, tally_labels
from tallymark.tallies.counts import Quantity
from tallymark.tallies.scores import Scannable
from tallymark.tasks import cutoff_choice
from tallymark.tasks.base import PairReader
from tallymark.tasks.cross_fitting import cross_fit
from tallymark.tasks.model import Classifier, Model, Walked
from tallymark.tasks.one_label import OneLabelModel

CELL_TRUTH, CELL_PRED = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])


class OneScore(Classifier):
    """Its tally holds scores of which the higher mean positive. It need not have a truth."""

    edges: Array | None = None  # of its bands, if they are not its own deciles

    def __init__(self, data: TalliedData, name: str) -> None:
        super().__init__(data, name)
        self.scores, self.rule = present(self.tallies.scores), data.options.rule_of(name)
        self.is_lower = data.options.is_lower(name)
        self.is_tuned = self.rule is not None and self.rule.tuned and not data.schema.reference

    @cached_property
    def threshold(self) -> float | None:  # type: ignore[override]
        if self.rule is None:
            return self.in_own_units(0.5) if self.has_probabilities and self.tallies.labels is None else None
        if not self.rule.tuned:
            return self.in_tally_units(self.rule.threshold)
        if (known := self.data.reference or self.data).positive is None:
            raise InputError(
                "Choosing a cut-off needs rows with an outcome. Pass a number as {option.cutoff}.",
                "选择阈值需要已有表现的样本。请为 {option.cutoff} 传入数值。",
            )
        choice = cutoff_choice.choose(
            self.rule, present(known.whole.models[self.name].scores), known.options.confidence
        )
        if math.isnan(choice.threshold):
            raise cutoff_choice.unreachable(self.rule, self.name, choice)
        return choice.threshold

    @property
    def reference_scores(self) -> Scannable:
        reference = present(self.data.reference)
        return present((reference.with_pending or reference).whole.models[self.name].scores)

    def in_own_units(self, threshold: Quantity) -> Quantity:
        return 0 - threshold if self.is_lower else threshold

    @np.errstate(over="ignore")
    def in_tally_units(self, threshold: float) -> float:
        """A float32 score that was written as 0.7 is at a cut-off of 0.7."""
        return self.in_own_units(float(self.scores.dtype.type(threshold)))

    def flags(self, held_out: bool) -> Callable[[Rows], Array]:
        if self.threshold is None:
            return super().flags(held_out)
        if held_out and self.is_cross_fitted:
            return itemgetter(("held_out", self.name))
        return partial(is_flagged, self.name, self.threshold)

    def on(self, data: TalliedData) -> Model:
        twin = data.task.model(data, self.name)
        if isinstance(twin, OneScore):
            twin.threshold, twin.edges, twin.is_tuned = self.threshold, self.edges, False
            twin.has_probabilities = twin.has_probabilities and self.has_probabilities
        return twin


class ScoringModel(OneScore, OneLabelModel):
    """Without a threshold, its labels are those it gave."""

    def __init__(self, data: TalliedData, name: str) -> None:
        super().__init__(data, name)
        self.positive = present(data.positive)
        self._rival_thresholds: list[float] = []  # See `CrossFit`.
        self._tuning_variances: dict[Metric, float] = {}
        self._at_thresholds: dict[tuple[float, ...], LabelEstimator] = {}

    def walks(
        self, groups: list[Group], metrics: Sequence[Walked], with_variance: Collection[str], extra: ExtraScans
    ) -> list[Walk]:
        tallies = [present(own.scores) for own in self.in_groups(groups)]
        read = partial(binary_scores, self.positive, self.name)
        return [Walk(tallies, metrics, with_variance, float(self.is_lower), read, extra)]

    def cross_fit(self) -> None:
        if not self.is_tuned or (rows := self.data.rows_in_memory()) is None:
            return
        options, is_positive = self.data.options, positives(self.positive, rows)
        if fit := cross_fit(present(self.rule), rows, self.name, is_positive, options.seed, options.confidence):
            rows.add(("held_out", self.name), Column(fit.flags))
            self.is_cross_fitted, self._rival_thresholds = True, fit.rival_thresholds.tolist()

    def tuning_variance(self, metric: Metric) -> float | None:
        if not (self._rival_thresholds and self.takes_labels(metric)):
            return None
        if metric not in self._tuning_variances:
            values = self.values_at(metric, self._rival_thresholds)
            defined = values[~np.isnan(values)]
            self._tuning_variances[metric] = float(defined.var()) if len(defined) else 0.0
        return self._tuning_variances[metric]

    def values_at(self, metric: Metric, thresholds: Sequence[float]) -> Array:
        """A metric of its labels on all rows, at each of some cut-offs."""
        if isinstance(metric, CountMetric):
            return self.estimator_at(thresholds).values(metric)
        if isinstance(metric, LateMean):
            if metric.of == "costs":
                return np.array([cutoff_choice.cost_at(present(self.rule), self.scores, each) for each in thresholds])
            return self.estimator_at(thresholds).values(KAPPA)  # Of two classes, every kappa is the same.
        assert isinstance(metric, RowMetric)
        rows = present(self.data.rows_in_memory())
        each = (metric.per_row(*self._named(self._flags_at(threshold))(rows)) for threshold in thresholds)
        return np.array([np.average(values, weights=rows.weight) for values in each])

    def estimator_at(self, thresholds: Sequence[float]) -> LabelEstimator:
        """Of all rows. It has a group for each threshold, and reads rows at the first."""
        if (key := tuple(thresholds)) not in self._at_thresholds:
            tallies = [self._outcomes(self.scores, threshold) for threshold in thresholds]
            self._at_thresholds[key] = LabelEstimator(tallies, ZERO_AND_ONE, 1, self._flags_at(thresholds[0]))
        return self._at_thresholds[key]

    def class_names(self) -> list[Label]:
        if self.threshold is None:
            return super().class_names()
        return sorted(self.data.classes, key=lambda label: label == self.positive)

    def label_estimator(self, groups: list[Group]) -> LabelEstimator:
        if self.threshold is None:
            return super().label_estimator(groups)
        read = self._flags()
        if self.is_cross_fitted:
            parts = [present(self.data.rows_in_memory(group)) for group in groups]
            pairs = [(*read(rows), rows.weight) for rows in parts]
            tallies = [tally_labels(Column(truth), Column(flags), weight) for truth, flags, weight in pairs]
        else:
            tallies = [self._outcomes(present(own.scores), self.threshold) for own in self.in_groups(groups)]
        return LabelEstimator(tallies, ZERO_AND_ONE, 1, read)

    def given_labels(self) -> PairReader:
        return super().given_labels() if self.threshold is None else self._named(self._flags())

    def _flags(self) -> PairReader:
        if self.is_cross_fitted:
            return partial(_held_out_flags, self.positive, self.name)
        return self._flags_at(present(self.threshold))

    def _flags_at(self, threshold: float) -> PairReader:
        return partial(_flags_at, self.positive, self.name, threshold)

    def _named(self, read_flags: PairReader) -> PairReader:
        return partial(_named_flags, np.array(self.class_names()), read_flags)

    def _outcomes(self, scores: Scannable, threshold: float) -> LabelTally:
        outcomes = outcomes_at(threshold).over(scores)
        count = outcomes["rows"].astype(np.int64)
        is_weighted = self.data.schema.having("weight")
        sums = (
            CellSums(count, outcomes["weight"], outcomes["squares"]) if is_weighted else CellSums(count, count, count)
        )
        return LabelTally(ZERO_AND_ONE, CELL_TRUTH, CELL_PRED, sums)


def positives(positive: Label, rows: Rows) -> Array:
    return rows.derived(("is", positive), lambda: is_label(rows.truth, positive))


def binary_scores(positive: Label, model: str, rows: Rows) -> tuple[Array, Array]:
    return positives(positive, rows), rows["score", model]


def is_flagged(model: str, threshold: float, rows: Rows) -> Array:
    return rows["score", model] >= np.float64(threshold)


def _flags_at(positive: Label, model: str, threshold: float, rows: Rows) -> tuple[Array, Array]:
    return positives(positive, rows).astype(np.intp), is_flagged(model, threshold, rows).view(np.uint8)


def _held_out_flags(positive: Label, model: str, rows: Rows) -> tuple[Array, Array]:
    return positives(positive, rows).astype(np.intp), rows["held_out", model].view(np.uint8)


def _named_flags(names: Array, read_flags: PairReader, rows: Rows) -> tuple[Array, Array]:
    """`names` are those of the negative and the positive class."""
    return rows.truth.decoded(), names.take(read_flags(rows)[1])
