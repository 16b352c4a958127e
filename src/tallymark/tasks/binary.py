"""Two classes. With one of them positive, a model may give a score for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.of_validation import with_options
from tallymark.catalogue.record import FitMetric, LateMean, MeanMetric, Situation
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Group
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.tallies import ModelTallies, present
from tallymark.engine.values import ValueSummary
from tallymark.evidence.scores import ScoresByLabel, sampled
from tallymark.formulas.probabilities import from_scores
from tallymark.inputs.column import Column
from tallymark.inputs.labels import is_label
from tallymark.inputs.rows import AMOUNT, TRUTH, Rows, models_of
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message
from tallymark.records import Label
from tallymark.tallies.score_rows import tally_scores
from tallymark.tasks import refusals
from tallymark.tasks.assumptions import about_models, order_of_columns
from tallymark.tasks.base import Columns, PairReader, Task
from tallymark.tasks.class_names import declared_labels, positive_class, score_classes
from tallymark.tasks.classification import in_canonical_form
from tallymark.tasks.model import Model
from tallymark.tasks.one_label import OneLabel, OneLabelModel, require_common_labels
from tallymark.tasks.score_kinds import about_kinds, from_confidence, softmax, without_logits
from tallymark.tasks.scoring_model import ScoringModel, binary_scores, positives
from tallymark.tasks.trivial import Constant, always

MOST_STRAY_NUMBERS = 2  # among predicted labels, such as -1 for "no answer"


@dataclass(frozen=True)
class Binary(OneLabel):
    name = "binary"
    title = Message("binary", "二分类")
    full_title = Message("Binary classification", "二分类")

    scored_class: Label | None = None  # the positive one, if there are scores. Tallies of labels do not depend on it.

    @classmethod
    def planned(cls, values: ValueSummary, schema: Schema, options: Options) -> Binary:
        cls.check_columns(schema)
        truth, tabled, scored = values.columns[TRUTH], schema.having("class_scores"), schema.having("score")
        fractional = [model for model in schema.having("pred") if values.columns["pred", model].fractions]
        scoring = tuple(model for model in fractional if model not in scored)
        has_scores = bool(scoring or scored or tabled)
        if options.labels is not None and len(options.labels) != 2:
            raise refusals.wrong_labels(cls.name, len(options.labels))
        only_prices = options.rule is not None and options.rule.kind == "cheapest" and not options.rule.by_model
        if options.rule is not None and not has_scores and not only_prices:
            raise refusals.no_cutoff(
                Message(
                    "these predictions are labels, not {option.score} values",
                    "这些预测值是标签，不是 {option.score} 分数",
                )
            )
        refusals.require_scored([*scoring, *scored], options)
        cls.check_labels(values, schema, options, scoring)
        positive = positive_class(truth, options)
        if has_scores and positive is None:
            raise InputError(
                "It is not clear which class a high score stands for: {title} has {classes}. "
                "Pass {option.positive} with that class{otherwise}.",
                "无法确定高分代表哪个类别：{title} 的取值为 {classes}。请用 {option.positive} 指定该类别{otherwise}。",
                title=schema.titles[TRUTH],
                classes=listed(truth.sorted_values),
                otherwise=Message(", or {option.task:regression}", "，或传入 {option.task:regression}")
                if truth.fractions
                else "",
            )
        columns = tuple((model, score_classes(model, truth, schema, options)) for model in tabled)
        return cls(scoring, columns, positive if has_scores else None)

    @classmethod
    def check_columns(cls, schema: Schema) -> None:
        super().check_columns(schema)
        for model in schema.having("class_scores"):
            if (width := schema.widths["class_scores", model]) != 2:
                raise refusals.wrong_class_scores(cls.title, width)
            if ("score", model) in schema.titles:
                raise InputError(
                    "With two classes, {option.score} and {option.class_scores} say the same thing. Pass one of them.",
                    "二分类时 {option.score} 与 {option.class_scores} 含义相同。请只传入其中之一。",
                )

    @classmethod
    def check_labels(cls, values: ValueSummary, schema: Schema, options: Options, scoring: tuple[str, ...]) -> None:
        super().check_labels(values, schema, options, scoring)
        truth = values.columns[TRUTH]
        for key, column in refusals.label_columns(values, scoring).items():
            if not column.text and len(column.values - truth.values) > MOST_STRAY_NUMBERS:
                raise InputError(
                    "{title} has many values ({examples}) for two classes. If they are scores, pass {option.score}.",
                    "对二分类而言，{title} 的取值太多（{examples}）。如果它是分数，请用 {option.score}。",
                    title=schema.titles[key],
                    examples=refusals.examples(column),
                )
        if len(truth.values) > 2:
            raise InputError(
                "{option.task:binary} needs two classes, but {title} has {classes}.",
                "{option.task:binary} 需要两个类别，但 {title} 的取值为 {classes}。",
                title=schema.titles[TRUTH],
                classes=listed(truth.sorted_values),
            )

    @property
    def sorts_to_tally(self) -> bool:
        return self.scored_class is not None

    def arrange(self, rows: Rows, options: Options) -> Columns:
        columns = self.with_winners(rows)
        for model in self.scoring_preds:
            columns["score", model] = columns.pop(("pred", model))
        columns = without_logits(columns, options, softmax)
        for model in models_of(columns):
            if options.score_kind(model) == "confidence" and ("score", model) in columns:
                confidence, pred = columns["score", model].values, columns["pred", model]
                columns["score", model] = from_confidence(confidence, pred, present(self.scored_class), model)
        for model, classes in self.score_classes:
            table = columns.pop(("class_scores", model)).values
            columns["score", model] = Column(table[:, classes.index(self.scored_class)])
        return in_canonical_form(columns, options)

    def tally(self, rows: Rows, model: str, options: Options) -> ModelTallies:
        labels = self.tally_labels(rows, model)
        if self.scored_class is None or ("score", model) not in rows.columns:
            return ModelTallies(labels=labels)
        scores = tally_scores(*binary_scores(self.scored_class, model, rows), rows.weight, rows.get(AMOUNT))
        return ModelTallies(labels=labels, scores=scores, means=self.tally_means(rows, model, options, "positive"))

    def with_evidence(self, own: ModelTallies, given: Rows, model: str, options: Options) -> ModelTallies:
        pred, scores = given.columns.get(("pred", model)), given.get(("score", model))
        if pred is None or scores is None or options.score_kind(model) is not None:
            return super().with_evidence(own, given, model, options)
        some = sampled(len(given))
        is_high = is_label(pred.take(some), self.scored_class) != options.is_lower(model)
        return own._replace(scores_by_label=ScoresByLabel.of(is_high, scores[some]))

    def mean_reader(self, metric: MeanMetric, model: str, options: Options, output: int) -> PairReader:
        """The truth says which rows are positive."""
        offset = float(options.is_lower(model) and metric.reads == "probabilities")
        return partial(_scores_from, offset, present(self.scored_class), model)

    def model(self, data: TalliedData, name: str) -> Model:
        return OneLabelModel(data, name) if data.whole.models[name].scores is None else ScoringModel(data, name)

    def situation(self, data: TalliedData) -> Situation:
        return "classes" if data.positive is None else "positive"

    def refuse_metric(self, metric: Metric) -> None:
        if "positive" in metric.situations:
            raise InputError(
                "{metric} needs to know which class is positive. Pass {option.positive}.",
                "{metric} 需要知道哪个类别是正类。请传入 {option.positive}。",
                metric=metric.name,
            )

    def fitted(self, metric: Metric, data: TalliedData) -> Metric:
        rule = data.options.rule
        return with_options(metric, (rule.cost_fp, rule.cost_fn) if rule else (0, 0), data.options.prevalence)

    def without_truth(self, data: TalliedData) -> Task | None:
        from tallymark.tasks.unlabelled import Unlabelled

        return None if data.positive is None else Unlabelled(self.scoring_preds, self.score_classes, data.positive)

    def trivial(self, data: TalliedData, metrics: Sequence[Metric]) -> Iterator[tuple[Metric, Constant]]:
        yield from super().trivial(data, metrics)
        tallies = [own.scores for own in data.whole.models.values() if own.scores is not None]
        for metric in (each for each in metrics if isinstance(each, LateMean) and each.of == "costs" and tallies):
            positives, negatives = tallies[0].totals()["amount"]
            value, flags_all = min((metric.costs[1] * positives, False), (metric.costs[0] * negatives, True))
            label = next(each for each in data.classes if (each == data.positive) == flags_all)
            yield metric, always(label, value)

    def positive_class(self, values: ValueSummary, options: Options) -> Label | None:
        return positive_class(values.columns[TRUTH], options)

    def classes(self, data: TalliedData) -> list[Label]:
        """With a positive class the order is (negative, positive), unless `labels` sets it."""
        if data.positive is None:
            return super().classes(data)
        require_common_labels(data)
        return declared_labels(data.values.columns[TRUTH], data.options) or [
            _negative_class(data.values, data.positive),
            data.positive,
        ]

    def class_rows(self, data: TalliedData, groups: list[Group], rows: Array) -> dict[str, Array]:
        if data.positive is None:
            return super().class_rows(data, groups, rows)
        counts = np.array([data.tallies.groups[group].size_of(data.positive)[0] for group in groups])
        return {"positives": counts, "negatives": rows - counts}

    def class_weights(self, data: TalliedData) -> dict[Label, float]:
        if data.positive is None:
            return super().class_weights(data)
        weight = data.whole.size_of(data.positive)[1]
        negative = next(label for label in data.classes if label != data.positive)
        return {negative: max(data.whole.size.weight - weight, 0.0), data.positive: weight}

    def outcomes(self, data: TalliedData, rows: Rows) -> Array | None:
        return None if data.positive is None else positives(data.positive, rows)

    def assumptions(self, data: TalliedData, models: Sequence[Model]) -> Iterator[Message]:
        if data.positive is None:
            yield Message(
                "No positive class was named, so both are reported and averaged.",
                "未指定正类，因此同时报告两个类别及其平均值。",
            )
        elif data.options.positive is None:
            yield Message("Positive is {label}.", "正类为 {label}。", label=data.positive)
        yield from order_of_columns(data)
        scored = [model for model in models if model.tallies.scores is not None]
        is_fitted = data.options.wants(FitMetric) or (data.reference is not None and not data.options.metrics)
        yield from about_kinds(data.options, scored)
        yield from about_models(
            confidence=[model.name for model in scored if data.options.score_kind(model.name) == "confidence"],
            pred_is_score=self.scoring_preds,
            higher_is_positive=[
                each.name for each in scored if not each.is_lower and data.options.score_kind(each.name) != "confidence"
            ],
            lower_is_positive=[model.name for model in scored if model.is_lower],
            default_cutoff=[
                model.name
                for model in scored
                if data.options.rule_of(model.name) is None and model.threshold is not None
            ],
            certain=[
                model.name
                for model in scored
                if is_fitted
                and isinstance(model, ScoringModel)
                and model.has_probabilities
                and {abs(end) for end in model.ends} & {0, 1}
            ],
            not_probabilities=[model.name for model in scored if not model.has_probabilities],
            complement=[model.name for model in scored if model.is_lower and model.has_probabilities],
        )


def _scores_from(offset: float, positive: Label, model: str, rows: Rows) -> tuple[Array, Array]:
    is_positive, scores = binary_scores(positive, model, rows)
    return is_positive, from_scores(scores, offset)


def _negative_class(values: ValueSummary, positive: Label) -> Label:
    """It needs a name even if it never occurs."""
    others = [column.values - {positive} for column in values.columns.values() if not column.fractions]
    if only := next((labels for labels in others if len(labels) == 1), None):
        return next(iter(only))
    return type(positive)(not positive) if positive in (0, 1) else f"not {positive}"
