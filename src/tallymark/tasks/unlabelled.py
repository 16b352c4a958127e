"""Scores without a truth: their mean, the share that is flagged, and how far they have moved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.record import Situation
from tallymark.engine.data import TalliedData
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.tallies import ModelTallies
from tallymark.engine.values import ValueSummary
from tallymark.inputs.rows import Rows
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message
from tallymark.records import Label
from tallymark.tallies.score_rows import tally_scores
from tallymark.tasks import refusals
from tallymark.tasks.assumptions import about_models
from tallymark.tasks.base import Columns, Task
from tallymark.tasks.binary import Binary
from tallymark.tasks.model import Classifier, Model
from tallymark.tasks.scoring_model import OneScore
from tallymark.tasks.trivial import Constant


@dataclass(frozen=True)
class Unlabelled(Task):
    name = "unlabelled"
    title = Message("scores without outcomes", "稳定性监测")
    full_title = Message("Scores without outcomes", "稳定性监测（无表现数据）")

    positive: Label = True

    @classmethod
    def planned(cls, values: ValueSummary, schema: Schema, options: Options) -> Unlabelled:
        if schema.having("score") != schema.models:
            raise InputError(
                "No row has a known outcome. What can be measured without one needs a {option.score} for each model.",
                "没有已知真实结果的样本。此时只能评估分数本身，每个模型都需要 {option.score}。",
            )
        refusals.require_scored(schema.models, options)
        return cls(positive=True if options.positive is None else options.positive)

    def needs_second_pass(self, schema: Schema, options: Options) -> bool:
        return True

    def arrange(self, rows: Rows, options: Options) -> Columns:
        return Binary(self.scoring_preds, self.score_classes, self.positive).arrange(rows, options)

    def tally(self, rows: Rows, model: str, options: Options) -> ModelTallies:
        scores = rows.get(("score", model))
        return ModelTallies(
            scores=None if scores is None else tally_scores(np.zeros(len(rows), bool), scores, rows.weight)
        )

    def model(self, data: TalliedData, name: str) -> Model:
        return LabelsAlone(data, name) if data.whole.models[name].scores is None else ScoreAlone(data, name)

    def situation(self, data: TalliedData) -> Situation:
        return "no_truth"

    def refuse_metric(self, metric: Metric) -> None:
        raise InputError(
            "{metric} needs outcomes, and no row to evaluate has one yet. Choose from psi, mean_score and flagged.",
            "{metric} 需要真实结果，而待评估的样本都还没有。可选：psi、mean_score、flagged。",
            metric=metric.name,
        )

    def scored_as_positive(self, data: TalliedData) -> Label | None:
        return self.positive

    def trivial(self, data: TalliedData, metrics: Sequence[Metric]) -> Iterator[tuple[Metric, Constant]]:
        return iter(())

    def assumptions(self, data: TalliedData, models: Sequence[Model]) -> Iterator[Message]:
        return about_models(lower_is_positive=[model.name for model in models if model.is_lower])


class LabelsAlone(Classifier):
    @cached_property
    def inputs(self) -> frozenset[str]:
        return frozenset()

    def can_give(self, metric: Metric) -> bool:
        return metric.reads == "score_alone" and super().can_give(metric)

    @property
    def has_labels(self) -> bool:
        return self.threshold is not None or self.data.gave_labels(self.name)


class ScoreAlone(OneScore, LabelsAlone):
    pass
