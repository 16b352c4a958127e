"""One class per row, out of any number. A model gives labels, or a score for each class."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tallymark.catalogue.record import CalibrationMetric, MeanMetric, RankMetric
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Group
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.tallies import ModelTallies
from tallymark.engine.values import ValueSummary
from tallymark.inference.walk import ExtraScans, Walk
from tallymark.inputs.containers import read_column
from tallymark.inputs.labels import class_codes, is_label, positions
from tallymark.inputs.numbers import extent
from tallymark.inputs.rows import TRUTH, Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message
from tallymark.records import Label
from tallymark.tallies.confusion import classes_of
from tallymark.tallies.score_rows import tally_scores
from tallymark.tallies.scores import ScoreTally
from tallymark.tallies.summaries import Extent
from tallymark.tasks import refusals
from tallymark.tasks.assumptions import about_models, order_of_columns, with_scores
from tallymark.tasks.base import Columns, PairReader
from tallymark.tasks.class_names import score_classes
from tallymark.tasks.classification import in_canonical_form, tally_each_class, walk_each_class
from tallymark.tasks.model import Model, Walked
from tallymark.tasks.one_label import OneLabel, OneLabelModel, class_numbers, winners
from tallymark.tasks.score_kinds import about_kinds, softmax, without_logits


@dataclass(frozen=True)
class Multiclass(OneLabel):
    name = "multiclass"
    title = Message("multiclass", "多分类")
    full_title = Message("Multiclass classification", "多分类")
    walks_losses = False

    @classmethod
    def planned(cls, values: ValueSummary, schema: Schema, options: Options) -> Multiclass:
        cls.check_columns(schema)
        if len((truth := values.columns[TRUTH]).values) == 3 and schema.having("score") and not schema.having("pred"):
            raise InputError(
                "{title} has three values ({values}), and one score is for two classes. If one means not known yet, "
                "name it with {option.unknown}. For three classes, pass {option.class_scores}.",
                "{title} 有三种取值（{values}），而单列分数只适用于二分类。如果其中之一表示尚未到表现期，"
                "请用 {option.unknown} 指明；如果是三分类，请传入 {option.class_scores}。",
                title=schema.titles[TRUTH],
                values=listed(truth.sorted_values),
            )
        refusals.refuse_lone_score(cls.title, schema)
        refusals.refuse_options_of_two_classes(cls.title, options)
        cls.check_labels(values, schema, options, ())
        truth, tabled = values.columns[TRUTH], schema.having("class_scores")
        return cls((), tuple((model, score_classes(model, truth, schema, options)) for model in tabled))

    def ranks_each_class(self, options: Options) -> bool:
        return bool(self.score_classes) and options.wants(RankMetric)

    def arrange(self, rows: Rows, options: Options) -> Columns:
        return in_canonical_form(without_logits(self.with_winners(rows), options, softmax), options)

    def tally(self, rows: Rows, model: str, options: Options) -> ModelTallies:
        tallies = ModelTallies(labels=self.tally_labels(rows, model))
        if tallies.labels is not None and options.wants(CalibrationMetric):
            tallies = tallies._replace(confidence=self._tally_confidence(rows, model, tallies.labels.labels))
        if (table := rows.get(("class_scores", model))) is None:
            return tallies
        classes = dict(self.score_classes)[model]
        _true_columns(classes, rows)  # Refuses a class without a column.
        return tallies._replace(
            extent=Extent(*extent(table, "class_scores")),
            class_scores=tally_each_class(_each_class(classes, model), rows) if options.wants(RankMetric) else (),
            means=self.tally_means(rows, model, options, "classes"),
        )

    def _tally_confidence(self, rows: Rows, model: str, labels: Array) -> ScoreTally | None:
        if (confidence := rows.get(("score", model))) is not None:
            return tally_scores(np.equal(*class_numbers(labels, model, rows)), confidence, rows.weight)
        if (table := rows.get(("class_scores", model))) is None:
            return None
        highest = winners(model, rows)
        is_right = highest == _true_columns(dict(self.score_classes)[model], rows)
        return tally_scores(is_right, np.take_along_axis(table, highest[:, None], axis=1)[:, 0], rows.weight)

    def mean_reader(self, metric: MeanMetric, model: str, options: Options, output: int) -> PairReader:
        """The truth holds the column of each row's class."""
        return partial(_columns_and_table, dict(self.score_classes)[model], model)

    def model(self, data: TalliedData, name: str) -> Model:
        return MulticlassModel(data, name)

    def outcomes(self, data: TalliedData, rows: Rows) -> Array:
        """Whether the first model is right."""
        return np.equal(*class_numbers(data.whole.labels.labels, next(iter(data.whole.models)), rows))

    def assumptions(self, data: TalliedData, models: Sequence[Model]) -> Iterator[Message]:
        yield Message("Macro averages run over the true classes.", "宏平均仅针对真实出现的类别。")
        yield from order_of_columns(data)
        scored, confident = with_scores(data, models), data.schema.having("score")
        unread = [] if data.options.wants(CalibrationMetric) else confident
        yield from about_kinds(data.options, scored)
        yield from about_models(
            not_probabilities=[each.name for each in scored if not each.has_probabilities and each.name not in unread],
            confidence=confident,
        )


class MulticlassModel(OneLabelModel):
    def walks(
        self, groups: list[Group], metrics: Sequence[Walked], with_variance: Collection[str], extra: ExtraScans
    ) -> list[Walk]:
        reads = _each_class(dict(self.data.task.score_classes)[self.name], self.name)
        return walk_each_class(self, reads, groups, metrics, with_variance)


def _each_class(classes: tuple[Label, ...], model: str) -> list[PairReader]:
    return [partial(_class_against_rest, label, model, column) for column, label in enumerate(classes)]


def _class_against_rest(label: Label, model: str, column: int, rows: Rows) -> tuple[Array, Array]:
    return is_label(rows.truth, label), rows["class_scores", model][:, column]


def _columns_and_table(classes: tuple[Label, ...], model: str, rows: Rows) -> tuple[Array, Array]:
    return _true_columns(classes, rows), rows["class_scores", model]


def _true_columns(classes: tuple[Label, ...], rows: Rows) -> Array:
    """For each row, the column of `class_scores` that holds its true class."""

    def look_up() -> Array:
        occurring = classes_of(rows.truth)
        order = np.argsort(wanted := read_column(list(classes), "labels").decoded())
        places = positions(occurring, wanted[order])
        if (places < 0).any():
            raise InputError(
                "{option.class_scores} has no column for {classes}. Pass one for every class.",
                "{option.class_scores} 缺少 {classes} 的列。请为每个类别提供一列。",
                classes=listed(occurring[places < 0]),
            )
        return order[places].take(class_codes(rows.truth, occurring).astype(np.intp, copy=False))

    return rows.derived(classes, look_up)
