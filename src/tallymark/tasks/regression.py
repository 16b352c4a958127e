"""Numbers, with one output or a table of several."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.record import MeanMetric, MedianMetric, RegressionMetric, Situation
from tallymark.engine.data import TalliedData
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.tallies import GroupTallies, ModelTallies
from tallymark.engine.values import ValueSummary
from tallymark.formulas.constants import Best, Truth, TruthInMemory, TruthInTally, average
from tallymark.inputs.numbers import numbers_of
from tallymark.inputs.rows import TRUTH, Key, Rows
from tallymark.inputs.targets import Targets, targets_of
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Phrasebook
from tallymark.tallies.errors import ErrorTally
from tallymark.tallies.losses import all_absolute_errors
from tallymark.tallies.means import PerRow
from tallymark.tallies.scores import ScoreTally
from tallymark.tallies.sorted_values import Sorted
from tallymark.tallies.summaries import Sample, Size
from tallymark.tasks import refusals
from tallymark.tasks.assumptions import about_models
from tallymark.tasks.base import Columns, PairReader, Task
from tallymark.tasks.model import Model
from tallymark.tasks.trivial import Constant

A_COLUMN = Message("a regression column", "回归任务的列")
CONSTANTS = Phrasebook(
    {
        "mean": ("always predicting the mean", "总是预测均值"),
        "median": ("always predicting the median", "总是预测中位数"),
        "best_number": ("always predicting the one best number", "总是预测同一个最优数值"),
    }
)


@dataclass(frozen=True)
class Regression(Task):
    name = "regression"
    title = Message("regression", "回归")
    full_title = Message("Regression", "回归")

    @classmethod
    def planned(cls, values: ValueSummary, schema: Schema, options: Options) -> Regression:
        refusals.require_width_of_truth(schema, "pred")
        for model in schema.having("class_scores"):
            raise refusals.wrong_class_scores(cls.title, schema.widths.get(("class_scores", model), 1))
        refusals.refuse_lone_score(
            cls.title, schema, Message("Pass it as {option.pred}.", "请改用 {option.pred} 传入。")
        )
        refusals.refuse_options_of_two_classes(cls.title, options)
        if options.labels is not None:
            raise refusals.wrong_labels(cls.name, len(options.labels))
        for key, column in values.columns.items():
            if column.text:
                raise InputError(
                    "{title} holds text ({examples}), but regression needs numbers.",
                    "{title} 是文本（{examples}），而回归需要数值。",
                    title=schema.titles[key],
                    examples=refusals.examples(column),
                )
        return cls()

    @property
    def sorts_to_tally(self) -> bool:
        return True

    def arrange(self, rows: Rows, options: Options) -> Columns:
        return dict(rows.columns)

    def tally(self, rows: Rows, model: str, options: Options) -> ModelTallies:
        errors, absolute_errors = [], []
        for output in range(outputs := _outputs_in(rows)):
            own = targets(("pred", model), output, rows)
            errors.append(ErrorTally.of(own, with_tails=options.confidence is not None))
            if options.wants(MedianMetric):
                absolute_errors.append(_in_order(all_absolute_errors(*own[:3])[0], rows.weight))
        means = self.tally_means(rows, model, options, "regression", outputs)
        return ModelTallies(errors=tuple(errors), absolute_errors=tuple(absolute_errors), means=means)

    def complete(self, whole: GroupTallies, rows: Rows, options: Options, in_memory: bool) -> GroupTallies:
        """Points to plot, and the truth's values, from which the trivial predictor's absolute errors follow.

        Those grow with the rows, so they are kept only for a median, or for a named loss that has no other way.
        """
        models = {
            model: own._replace(points=Sample.of(rows.truth.values, rows["pred", model]))
            for model, own in whole.models.items()
        }
        has_loss = any(isinstance(metric, MeanMetric) and metric.trivial for metric in options.asked)
        outputs = range(_outputs_in(rows)) if (has_loss or options.wants(MedianMetric)) and not in_memory else ()
        truths = (targets(TRUTH, output, rows).truth.astype(np.float64) for output in outputs)
        return GroupTallies(whole.size, models, tuple(_in_order(truth, rows.weight) for truth in truths))

    def tally_truth(self, rows: Rows) -> GroupTallies | None:
        if _outputs_in(rows) > 1:
            return None
        errors = ErrorTally.of(targets(TRUTH, 0, rows))
        return GroupTallies(Size.of(len(rows), rows.weight), {"": ModelTallies(errors=(errors,))})

    def mean_reader(self, metric: MeanMetric, model: str, options: Options, output: int) -> PairReader:
        return partial(_as_floats, model, output)

    def model(self, data: TalliedData, name: str) -> Model:
        return Regressor(data, name)

    def situation(self, data: TalliedData) -> Situation:
        return "regression"

    def trivial(self, data: TalliedData, metrics: Sequence[Metric]) -> Iterator[tuple[Metric, Constant]]:
        truths = [_truth_of(data, output) for output in range(data.schema.widths.get(TRUTH, 1))]
        for metric in metrics:
            if metric.at_chance is not None:
                yield metric, Constant(metric.at_chance, CONSTANTS("best_number"))
                continue
            each = [best for truth in truths if (best := _best_for(metric, truth, metric == metrics[0]))]
            if len(each) == len(truths):
                value, numbers = sum(best.value for best in each) / len(each), [best.number for best in each]
                yield metric, Constant(value, CONSTANTS(each[0].kind), {"pred": np.squeeze(numbers)})

    def assumptions(self, data: TalliedData, models: Sequence[Model]) -> Iterator[Message]:
        if count := data.schema.widths.get(TRUTH):
            yield Message(
                "Metrics are plain means over {count} outputs.", "指标为 {count} 个输出的简单平均。", count=count
            )
        yield from about_models(score_unused=data.schema.having("score"))


class Regressor(Model):
    def __init__(self, data: TalliedData, name: str) -> None:
        super().__init__(data, name)
        self.outputs, self.inputs = len(self.tallies.errors), frozenset(["errors"])


def targets(key: Key, output: int, rows: Rows) -> Targets:
    truth, pred = (numbers_of(column, A_COLUMN) for column in (rows.truth, rows.columns[key]))
    if truth.ndim > 1:
        truth, pred = truth[:, output], pred[:, output]
    return targets_of(truth, pred, rows.weight)


def _as_floats(model: str, output: int, rows: Rows) -> tuple[Array, Array]:
    truth, pred, _, _ = targets(("pred", model), output, rows)
    return truth.astype(np.float64, copy=False), pred.astype(np.float64, copy=False)


def _outputs_in(rows: Rows) -> int:
    return rows.truth.values.size // len(rows)


def _in_order(values: Array, weight: Array | None) -> ScoreTally:
    return ScoreTally.of_one_class(Sorted.of(values, weight))


def _truth_of(data: TalliedData, output: int) -> Truth:
    errors = next(iter(data.whole.models.values())).errors[output]
    if (rows := data.rows_in_memory()) is not None:
        return Truth(errors, TruthInMemory(targets(TRUTH, output, rows).truth, rows.weight))
    return Truth(errors, TruthInTally(data.whole.truth_values[output]) if data.whole.truth_values else None)


def _best_for(metric: Metric, truth: Truth, is_headline: bool) -> Best | None:
    if isinstance(metric, RegressionMetric):
        return metric.trivial(truth, is_headline)
    if not (isinstance(metric, MeanMetric) and metric.trivial and truth.values is not None):
        return None
    number = metric.trivial(truth.values)
    try:
        loss = average(truth.values, partial(_losses_of_constant, metric.per_row, number))
    except InputError:  # The best constant is no valid prediction, as the mean of negative values is for a deviance.
        return None
    return Best((metric.finish or float)(loss), "best_number", number)


def _losses_of_constant(per_row: PerRow, number: float, truth: Array) -> Array:
    return per_row(truth, np.full(len(truth), number))
