"""Several labels per row, as a table of 0 and 1. A model gives such a table, or one of scores."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.record import CountMetric, MeanMetric, Situation
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Group
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.tallies import GroupTallies, ModelTallies, present
from tallymark.engine.values import ValueSummary
from tallymark.inference.label_estimator import IndicatorEstimator
from tallymark.inference.walk import ExtraScans, Walk
from tallymark.inputs.column import Column
from tallymark.inputs.numbers import extent
from tallymark.inputs.rows import TRUTH, Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message
from tallymark.records import Label
from tallymark.tallies.counts import Counts
from tallymark.tallies.indicators import tally_indicators
from tallymark.tallies.summaries import Extent
from tallymark.tasks import refusals
from tallymark.tasks.assumptions import about_models, with_scores
from tallymark.tasks.base import Columns, PairReader
from tallymark.tasks.classification import Classification, in_canonical_form, tally_each_class, walk_each_class
from tallymark.tasks.model import Classifier, Model, Walked
from tallymark.tasks.score_kinds import about_kinds, sigmoid, without_logits
from tallymark.tasks.trivial import SAME_SCORE, Constant, best_labels, value_of_shares

EVERY_LABEL = Message("always predicting every label", "总是预测全部标签")
COMMONEST_LABELS = Message("always predicting the commonest labels", "总是预测最常见的几个标签")


@dataclass(frozen=True)
class Multilabel(Classification):
    name = "multilabel"
    title = Message("multilabel", "多标签分类")
    full_title = Message("Multilabel classification", "多标签分类")
    class_count = ("{count} labels", "{count} 个标签")

    @classmethod
    def planned(cls, values: ValueSummary, schema: Schema, options: Options) -> Multilabel:
        if TRUTH not in schema.widths:
            raise refusals.wrong_truth(
                cls.name, schema, Message("a 0/1 column for each label", "每个标签一列的 0/1 表格")
            )
        refusals.require_width_of_truth(schema, "pred", "class_scores")
        refusals.refuse_lone_score(cls.title, schema)
        tabled = schema.having("class_scores")
        fractional = [model for model in schema.having("pred") if values.columns["pred", model].fractions]
        scoring = tuple(model for model in fractional if model not in tabled)
        refusals.refuse_options_of_two_classes(cls.title, options, takes_rule=bool(scoring or tabled))
        if options.rule is not None and (options.rule.tuned or options.rule.has_costs):
            raise refusals.no_cutoff(
                Message("only a fixed one applies to multilabel scores", "多标签的分数只能使用固定阈值")
            )
        for key, column in refusals.label_columns(values, scoring).items():
            if column.many or not (column.values <= {0, 1} or column.values <= {-1, 1}):
                raise InputError(
                    "{title} must hold only 0 and 1, but has {examples}. Scores go in {option.class_scores}.",
                    "{title} 只能包含 0 和 1，实际有 {examples}。分数请用 {option.class_scores}。",
                    title=schema.titles[key],
                    examples=refusals.examples(column),
                )
        if options.labels is not None and len(options.labels) != schema.widths[TRUTH]:
            raise InputError(
                "{option.labels} has {count} names for {width} label columns. Pass one for each.",
                "{option.labels} 有 {count} 个名称，而标签有 {width} 列。请为每列提供一个名称。",
                count=len(options.labels),
                width=schema.widths[TRUTH],
            )
        return cls(scoring)

    def arrange(self, rows: Rows, options: Options) -> Columns:
        columns = dict(rows.columns)
        for model in self.scoring_preds:
            columns["class_scores", model] = columns.pop(("pred", model))
        columns = in_canonical_form(without_logits(columns, options, sigmoid), options)
        for model in [model for role, model in columns if role == "class_scores"]:
            if (rule := options.rule_of(model)) or ("pred", model) not in columns:
                threshold = rule.threshold if rule else 0.5
                columns["pred", model] = Column(columns["class_scores", model].values >= threshold)
        return columns

    def tally(self, rows: Rows, model: str, options: Options) -> ModelTallies:
        indicators = tally_indicators(rows.truth.values, rows["pred", model], rows.weight)
        if (table := rows.get(("class_scores", model))) is None:
            return ModelTallies(indicators=indicators)
        return ModelTallies(
            indicators=indicators,
            extent=Extent(*extent(table, "class_scores")),
            class_scores=tally_each_class(_each_label(table.shape[1], model), rows),
            means=self.tally_means(rows, model, options, "multilabel"),
        )

    def mean_reader(self, metric: MeanMetric, model: str, options: Options, output: int) -> PairReader:
        """The truth says which labels each row has."""
        return partial(_labels_and_table, model)

    def model(self, data: TalliedData, name: str) -> Model:
        return MultilabelModel(data, name)

    def situation(self, data: TalliedData) -> Situation:
        return "multilabel"

    def classes(self, data: TalliedData) -> list[Label]:
        return list(data.options.labels or data.schema.column_names.get(TRUTH) or range(data.schema.widths[TRUTH]))

    def class_rows(self, data: TalliedData, groups: list[Group], rows: Array) -> dict[str, Array]:
        """The ones and the zeros of the table. With weights, as if those had no bearing on them."""
        shares = np.array([_label_shares(data.tallies.groups[group]) for group in groups])
        ones = np.rint(shares.sum(axis=1) * rows)
        return {"positives": ones, "negatives": rows * shares.shape[1] - ones}

    def trivial(self, data: TalliedData, metrics: Sequence[Metric]) -> Iterator[tuple[Metric, Constant]]:
        shares = _label_shares(data.whole).clip(0, 1)
        for metric in metrics:
            if not isinstance(metric, CountMetric):
                each = np.array([value_of_shares(metric, np.array([1 - share, share]), True) for share in shares])
                value = float(each[~np.isnan(each)].mean()) if not np.isnan(each).all() else math.nan
                yield metric, Constant(value, SAME_SCORE, {"class_scores": shares, "pred": shares > 0.5})
        # Means over labels are best with every label given, micro F1 with some of the commonest, and losses with those
        # that most rows have.
        commonest = np.sort(shares)[::-1]
        micro_f1 = commonest.cumsum() / (np.arange(1, len(shares) + 1) + shares.sum())
        chosen, column = shares[:, None] >= [0.0, commonest[micro_f1.argmax()], commonest[0], 0.5], shares[:, None]
        counts = Counts(column * chosen, (1 - column) * chosen, column * ~chosen, (1 - column) * ~chosen)
        for metric, value, best in best_labels(counts, metrics, has_tags=True):
            description = EVERY_LABEL if chosen[:, best].all() else COMMONEST_LABELS
            yield metric, Constant(value, description, {"pred": chosen[:, best]})

    def assumptions(self, data: TalliedData, models: Sequence[Model]) -> Iterator[Message]:
        yield Message(
            "Macro averages run over the labels that occur; accuracy needs a whole row right.",
            "宏平均仅针对真实出现的标签；准确率要求一行的标签全部正确。",
        )
        scored = with_scores(data, models)
        cut = [model.name for model in scored if model.has_labels and not data.gave_labels(model.name)]
        yield from about_kinds(data.options, scored)
        yield from about_models(
            pred_is_score=self.scoring_preds,
            default_cutoff=cut if data.options.rule is None else [],
            not_probabilities=[model.name for model in scored if not model.has_probabilities],
            score_unused=data.schema.having("score"),
        )


class MultilabelModel(Classifier):
    @property
    def has_labels(self) -> bool:
        return self.data.gave_labels(self.name) or self.has_probabilities or self.data.options.rule is not None

    def class_names(self) -> list[Label]:
        return self.data.classes

    def label_estimator(self, groups: list[Group]) -> IndicatorEstimator:
        sizes = [self.data.tallies.groups[group].size for group in groups]
        tallies = [present(own.indicators) for own in self.in_groups(groups)]
        return IndicatorEstimator(tallies, sizes, partial(_indicators, self.name))

    def walks(
        self, groups: list[Group], metrics: Sequence[Walked], with_variance: Collection[str], extra: ExtraScans
    ) -> list[Walk]:
        reads = _each_label(self.data.schema.widths[TRUTH], self.name)
        return walk_each_class(self, reads, groups, metrics, with_variance)


def _label_shares(group: GroupTallies) -> Array:
    return present(next(iter(group.models.values())).indicators).counts().support / group.size.weight


def _each_label(width: int, model: str) -> list[PairReader]:
    return [partial(_one_label, model, column) for column in range(width)]


def _one_label(model: str, column: int, rows: Rows) -> tuple[Array, Array]:
    return rows.truth.values[:, column] == 1, rows["class_scores", model][:, column]


def _labels_and_table(model: str, rows: Rows) -> tuple[Array, Array]:
    return rows.truth.values == 1, rows["class_scores", model]


def _indicators(model: str, rows: Rows) -> tuple[Array, Array]:
    return rows.truth.values == 1, rows["pred", model] == 1
