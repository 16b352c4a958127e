"""Results that are already scored: one for each row, or for each query those of its ranking."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.record import NON_NEGATIVE, UNIT, MeanMetric, Situation
from tallymark.engine.data import TalliedData
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.tallies import ModelTallies, present
from tallymark.engine.values import ValueSummary
from tallymark.inputs.numbers import extent
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Option, series
from tallymark.records import TaskName
from tallymark.tallies.means import PerRow
from tallymark.tallies.summaries import Extent
from tallymark.tasks import refusals
from tallymark.tasks.base import Columns, PairReader, Task
from tallymark.tasks.model import Model
from tallymark.tasks.trivial import SAME_SCORE, Constant


@dataclass(frozen=True)
class Values(Task):
    name: ClassVar[TaskName] = "values"
    title = Message("per-row results", "逐行结果")
    full_title = Message("Results per row", "逐行结果")

    @classmethod
    def planned(cls, values: ValueSummary, schema: Schema, options: Options) -> Self:
        refusals.refuse_options_of_two_classes(cls.title, options)
        if options.labels is not None:
            raise refusals.wrong_labels(cls.name, len(options.labels))
        return cls()

    def arrange(self, rows: Rows, options: Options) -> Columns:
        return dict(rows.columns)

    def tally(self, rows: Rows, model: str, options: Options) -> ModelTallies:
        ends = Extent(*extent(rows["value", model], model))
        return ModelTallies(extent=ends, means=self.tally_means(rows, model, options, "values"))

    def mean_reader(self, metric: MeanMetric, model: str, options: Options, output: int) -> PairReader:
        return partial(_values, model)

    def model(self, data: TalliedData, name: str) -> Model:
        return Scored(data, name)

    def situation(self, data: TalliedData) -> Situation:
        return "values"

    def fitted(self, metric: Metric, data: TalliedData) -> Metric:
        """A mean takes its direction from the user, and its range from the values."""
        assert isinstance(metric, MeanMetric)
        ends = Extent.merge([present(own.extent) for own in data.whole.models.values()])
        is_share = ends.low >= 0 and ends.high <= 1
        return dataclasses.replace(
            metric,
            better="lower" if data.options.lower_is_better else "higher",
            range=UNIT if is_share else NON_NEGATIVE if ends.low >= 0 else metric.range,
            in_target_units=not is_share,
            is_proportion=all(column.values <= {0, 1} and not column.many for column in data.values.columns.values()),
        )

    def outcomes(self, data: TalliedData, rows: Rows) -> Array | None:
        return rows["value", data.schema.models[0]]

    def trivial(self, data: TalliedData, metrics: Sequence[Metric]) -> Iterator[tuple[Metric, Constant]]:
        return ((metric, Constant(metric.at_chance, SAME_SCORE)) for metric in metrics if metric.at_chance is not None)

    def assumptions(self, data: TalliedData, models: Sequence[Model]) -> Iterator[Message]:
        if data.options.lower_is_better:
            yield Message("Lower values are better.", "数值越低越好。")
        else:
            yield Message(
                "Higher values are better; if not, pass {option.lower_is_better}.",
                "数值越高越好；若相反，请传入 {option.lower_is_better}。",
            )


@dataclass(frozen=True)
class Queries(Values):
    """Each model's column is a table, with a row for each query and a column for each of `measured`."""

    name = "queries"
    title = Message("ranking within queries", "查询内排序")
    full_title = Message("Ranking within queries", "查询内排序")

    measured: tuple[str, ...] = ()

    @classmethod
    def planned(cls, values: ValueSummary, schema: Schema, options: Options) -> Self:
        for name, given in (("cutoff", options.rule), ("labels", options.labels)):
            if given is not None:
                raise InputError(
                    "{given} does not go with {option.query}. Leave one out.",
                    "{given} 不能与 {option.query} 同时使用。请去掉其中之一。",
                    given=Option(name),
                )
        return cls(measured=next(iter(schema.column_names.values())))

    def tally(self, rows: Rows, model: str, options: Options) -> ModelTallies:
        return ModelTallies(means=self.tally_means(rows, model, options, "queries"))

    def mean_reader(self, metric: MeanMetric, model: str, options: Options, output: int) -> PairReader:
        return partial(_of_metric, model, self.measured.index(metric.name))

    def per_row(self, metric: MeanMetric) -> PerRow:
        return _where_defined

    def situation(self, data: TalliedData) -> Situation:
        return "queries"

    def fitted(self, metric: Metric, data: TalliedData) -> Metric:
        return metric

    def outcomes(self, data: TalliedData, rows: Rows) -> Array | None:
        return np.nan_to_num(rows["value", data.schema.models[0]][:, 0])

    def assumptions(self, data: TalliedData, models: Sequence[Model]) -> Iterator[Message]:
        if count := present(data.schema.queries).without_relevant:
            yield Message(
                "{count:,} queries have no relevant row, and are left out.",
                "{count:,} 个查询没有相关的结果，已略去。",
                count=count,
            )
        table = present(data.rows_in_memory())["value", models[0].name]
        for name, count in zip(self.measured, np.isnan(table).sum(axis=0).tolist(), strict=True):
            if count:
                yield Message(
                    "{metric} leaves out {count:,} more, whose rows are all relevant.",
                    "{metric} 另略去了 {count:,} 个结果全部相关的查询。",
                    metric=name,
                    count=count,
                )
        lower = [model.name for model in models if data.options.is_lower(model.name)]
        if len(lower) < len(models):
            yield Message("Higher scores rank first.", "分数越高排名越靠前。")
        if lower:
            yield Message("{models}: lower scores rank first.", "{models} 的分数越低排名越靠前。", models=series(lower))


class Scored(Model):
    def __init__(self, data: TalliedData, name: str) -> None:
        super().__init__(data, name)
        self.inputs = frozenset(["values", "rows"])


def _values(model: str, rows: Rows) -> tuple[Array, Array]:
    """They also stand where a truth would."""
    values = rows["value", model].astype(np.float64, copy=False)
    return values, values


def _of_metric(model: str, column: int, rows: Rows) -> tuple[Array, Array]:
    return (values := rows["value", model][:, column]), values


def _where_defined(truth: Array, values: Array) -> Array:
    """The mean is the ratio of these two."""
    is_defined = ~np.isnan(values)
    return np.array([np.where(is_defined, values, 0.0), is_defined])
