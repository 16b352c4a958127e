"""What one model's predictions can give."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial

from tallymark.catalogue import Metric
from tallymark.catalogue.custom import RowMetric
from tallymark.catalogue.record import CalibrationMetric, LateMean, MeanMetric, ProbabilityLoss, ScanMetric
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Group
from tallymark.engine.tallies import ModelTallies
from tallymark.inference.count_estimator import CountEstimator
from tallymark.inference.walk import ExtraScans, Walk
from tallymark.inputs.labels import is_label
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.records import Label
from tallymark.tasks.base import PairReader

Walked = ScanMetric | ProbabilityLoss


class Model:
    """Facts that are settled once, on all rows, and then hold for every slice."""

    outputs = 1
    is_lower = False  # Its low scores mean positive.
    threshold: float | None = None  # where its one score becomes a label, in the units of the tally
    is_tuned = is_cross_fitted = False

    def __init__(self, data: TalliedData, name: str) -> None:
        self.data, self.name = data, name
        self.tallies = data.whole.models[name]

    def in_groups(self, groups: list[Group]) -> list[ModelTallies]:
        return [self.data.tallies.groups[group].models[self.name] for group in groups]

    @cached_property
    def inputs(self) -> frozenset[str]:
        """What its predictions give a metric to read."""
        raise NotImplementedError

    def can_give(self, metric: Metric) -> bool:
        return metric.reads in self.inputs

    @property
    def has_labels(self) -> bool:
        return False

    @cached_property
    def has_probabilities(self) -> bool:
        return False

    def takes_labels(self, metric: Metric) -> bool:
        return metric.reads == "labels"

    def label_estimator(self, groups: list[Group]) -> CountEstimator:
        raise NotImplementedError

    def class_names(self) -> list[Label]:
        """Of the classes of its label estimator."""
        raise NotImplementedError

    def walks(
        self, groups: list[Group], metrics: Sequence[Walked], with_variance: Collection[str], extra: ExtraScans
    ) -> list[Walk]:
        """Over its one score, or over each class's column against the rest."""
        raise NotImplementedError

    def mean_reader(self, metric: MeanMetric, output: int) -> PairReader:
        return self.data.task.mean_reader(metric, self.name, self.data.options, output)

    def flags(self, held_out: bool) -> Callable[[Rows], Array]:
        """Which rows it calls positive. With `held_out`, a tuned cut-off is the one that was chosen without each."""
        return partial(_predicts, self.data.task.scored_as_positive(self.data), self.name)

    def on(self, data: TalliedData) -> Model:
        """The same model, with the same cut-off, on other rows."""
        return data.task.model(data, self.name)

    def cross_fit(self) -> None:
        """If it is tuned and the rows are in memory, each row's label now comes from a cut-off chosen without it."""

    def tuning_variance(self, metric: Metric) -> float | None:
        """What the choice of the cut-off alone adds, if it was chosen on these rows."""
        return None


class Classifier(Model):
    @cached_property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest score, in the units of the tally."""
        ends = [tally.ends() for tally in (self.tallies.scores, self.tallies.confidence) if tally is not None]
        if self.tallies.extent is not None:
            ends.append((self.tallies.extent.low, self.tallies.extent.high))
        return (min(low for low, _ in ends), max(high for _, high in ends)) if ends else (math.nan, math.nan)

    @cached_property
    def has_probabilities(self) -> bool:
        low, high = (math.nan, math.nan) if self.data.options.score_kind(self.name) == "raw" else self.ends
        return (low >= -1 and high <= 0) if self.is_lower else (low >= 0 and high <= 1)

    @cached_property
    def inputs(self) -> frozenset[str]:
        has_scores = self.tallies.scores is not None or self.tallies.extent is not None
        given = {"labels": self.has_labels, "scores": has_scores, "rows": has_scores}
        given["probabilities"] = has_scores and self.has_probabilities
        return frozenset(name for name, is_given in given.items() if is_given)

    def can_give(self, metric: Metric) -> bool:
        if isinstance(metric, CalibrationMetric):  # The confidence of the predicted class will do.
            return self.has_probabilities
        if metric.reads == "score_alone":
            is_of_flags = isinstance(metric, LateMean) and metric.of == "flags"
            return self.has_labels if is_of_flags else self.tallies.scores is not None
        if isinstance(metric, RowMetric):
            return ("labels" if self.takes_labels(metric) else "scores") in self.inputs
        return super().can_give(metric)

    def takes_labels(self, metric: Metric) -> bool:
        if not isinstance(metric, RowMetric):
            return metric.reads == "labels"
        if metric.takes is not None:
            return metric.takes == "labels"
        gave_labels = {self.data.gave_labels(name) for name in self.data.schema.models}
        if len(gave_labels) > 1 and self.data.options.rule is None:
            raise InputError(
                "Some models give labels and others scores, so it is not clear which {metric} is of. "
                "Pass takes='labels' or takes='scores' to row_metric.",
                "有的模型给出标签，有的给出分数，无法确定 {metric} 针对哪一种。"
                "请向 row_metric 传入 takes='labels' 或 takes='scores'。",
                metric=metric.name,
            )
        if self.data.options.rule is not None or gave_labels.pop():
            return True
        return self.tallies.scores is not None and metric.is_blind_to_scores(self.data.classes)

    def mean_reader(self, metric: MeanMetric, output: int) -> PairReader:
        """A user's own metric sees the truth and the predictions as the user spells them."""
        if not isinstance(metric, RowMetric):
            return super().mean_reader(metric, output)
        return self.given_labels() if self.takes_labels(metric) else partial(_given_scores, self.name, self.is_lower)

    def given_labels(self) -> PairReader:
        return partial(_given_labels, self.name)


def _predicts(positive: Label | None, model: str, rows: Rows) -> Array:
    return is_label(rows.columns["pred", model], positive)


def _given_labels(model: str, rows: Rows) -> tuple[Array, Array]:
    return rows.truth.decoded(), rows.columns["pred", model].decoded()


def _given_scores(model: str, is_lower: bool, rows: Rows) -> tuple[Array, Array]:
    scores = rows.columns.get(("class_scores", model)) or rows.columns["score", model]
    return rows.truth.decoded(), 0 - scores.values if is_lower else scores.values
