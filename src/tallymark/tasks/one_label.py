"""What the tasks with one class per row share, whether there are two classes or more."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.record import CountMetric, Situation
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Group
from tallymark.engine.limits import MOST_CLASSES, check_classes
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.tallies import GroupTallies, ModelTallies, present
from tallymark.engine.values import ValueSummary
from tallymark.evidence.scores import sampled
from tallymark.inference.label_estimator import LabelEstimator
from tallymark.inputs.containers import read_column
from tallymark.inputs.encoding import factorize
from tallymark.inputs.labels import class_codes, label_list, signed, unite
from tallymark.inputs.rows import TRUTH, Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_blocks
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message
from tallymark.records import Label
from tallymark.tallies.confusion import LabelTally, tally_labels
from tallymark.tallies.counts import Counts
from tallymark.tallies.summaries import Size
from tallymark.tasks import refusals
from tallymark.tasks.base import Columns
from tallymark.tasks.class_names import declared_labels
from tallymark.tasks.classification import Classification
from tallymark.tasks.model import Classifier
from tallymark.tasks.trivial import SAME_SCORE, Constant, always, best_labels, value_of_shares

ID_GLANCE = 64  # rows. If nearly all differ, the truth may be an id, which is refused before it is counted.


@dataclass(frozen=True)
class OneLabel(Classification):
    @classmethod
    def check_columns(cls, schema: Schema) -> None:
        if TRUTH in schema.widths:
            raise refusals.wrong_truth(cls.name, schema, Message("a single column", "单独的一列"))
        refusals.require_width_of_truth(schema, "pred")
        if any(("class_scores", model) not in schema.widths for model in schema.having("class_scores")):
            raise refusals.wrong_class_scores(cls.title, 1)

    @classmethod
    def check_labels(cls, values: ValueSummary, schema: Schema, options: Options, scoring: tuple[str, ...]) -> None:
        truth, columns = values.columns[TRUTH], refusals.label_columns(values, scoring)
        for key, column in columns.items():
            if column.fractions and len(columns) > 1:
                raise InputError(
                    "{title} has fractions, so it does not hold classes. "
                    "Use {option.score}, or {option.task:regression}.",
                    "{title} 含有小数，因此不是类别。请改用 {option.score}，或传入 {option.task:regression}。",
                    title=schema.titles[key],
                )
            if column.text != truth.text:
                raise refusals.no_common_label(
                    schema, refusals.examples(truth), schema.titles[key], refusals.examples(column)
                )
        if options.labels and (unlisted := truth.values - set(declared_labels(truth, options) or ())):
            raise InputError(
                "The truth has {unlisted}, which {option.labels} lacks. List every class.",
                "真实值中有 {unlisted}，但 {option.labels} 未列出。请列出全部类别。",
                unlisted=listed(sorted(unlisted)),
            )

    def with_winners(self, rows: Rows) -> Columns:
        """A model that gave only class scores predicts the class of its highest."""
        columns = dict(rows.columns)
        for model, classes in self.score_classes:
            if ("pred", model) not in columns:
                columns["pred", model] = read_column(list(classes), "labels").take(winners(model, rows))
        return columns

    def tally_labels(self, rows: Rows, model: str) -> LabelTally | None:
        if (pred := rows.columns.get(("pred", model))) is None:
            return None
        truth = rows.truth.values
        if len(truth) > 2 * MOST_CLASSES and len(np.unique(truth[:ID_GLANCE])) > 0.94 * ID_GLANCE:
            distinct = len(np.unique(truth[: 2 * MOST_CLASSES], return_counts=True)[1])
            check_classes(distinct, Message("the truth", "真实值"))
        tally = tally_labels(rows.truth, pred, rows.weight)
        check_classes(len(tally.labels), Message("the data", "数据"))
        return tally

    def with_evidence(self, own: ModelTallies, given: Rows, model: str, options: Options) -> ModelTallies:
        if (
            ("pred", model) not in given.columns
            or ("class_scores", model) not in given.columns
            or model in self.scoring_preds
        ):
            return own
        some = given.take(sampled(len(given)))
        highest = read_column(list(dict(self.score_classes)[model]), "labels").take(winners(model, some))
        return own._replace(winners=tally_labels(signed(highest), signed(some.columns["pred", model]), None))

    def tally_truth(self, rows: Rows) -> GroupTallies:
        labels = tally_labels(signed(rows.truth), signed(rows.truth), rows.weight)
        return GroupTallies(Size.of(len(rows), rows.weight), {"": ModelTallies(labels=labels)})

    def situation(self, data: TalliedData) -> Situation:
        return "classes"

    def classes(self, data: TalliedData) -> list[Label]:
        require_common_labels(data)
        occurring = list(data.whole.class_weights())
        check_classes(len(occurring), data.schema.titles[TRUTH])
        ranks = {name: rank for rank, name in enumerate(dict(data.schema.slice_orders).get("", ()))}
        occurring.sort(key=lambda label: ranks.get(str(label), 0))
        return declared_labels(data.values.columns[TRUTH], data.options) or occurring

    def class_rows(self, data: TalliedData, groups: list[Group], rows: Array) -> dict[str, Array]:
        tallies = [data.tallies.groups[group].labels for group in groups]
        return {"rarer": rows - [np.bincount(tally.truth, tally.sums.count).max() for tally in tallies]}

    def largest_class(self, rows: Rows) -> Array:
        classes = factorize(rows.truth.values)[0]
        return classes == np.bincount(classes).argmax()

    def class_weights(self, data: TalliedData) -> dict[Label, float]:
        return data.whole.class_weights()

    def trivial(self, data: TalliedData, metrics: Sequence[Metric]) -> Iterator[tuple[Metric, Constant]]:
        weights, has_positive = self.class_weights(data), data.positive is not None
        classes, shares = tuple(weights), np.array(list(weights.values())) / sum(weights.values())
        for metric in metrics:
            if not isinstance(metric, CountMetric):
                value = value_of_shares(metric, shares, has_positive)
                if has_positive:
                    yield metric, Constant(value, SAME_SCORE, {"score": shares[1]})
                else:
                    yield metric, Constant(value, SAME_SCORE, {"class_scores": shares}, classes)
        if not any(isinstance(metric, CountMetric) for metric in metrics):
            return
        # No metric favours a rarer class over the largest, unless it is about one class.
        candidates = np.argsort(-shares, kind="stable")[: 2 if has_positive else 1]
        chosen = np.arange(len(shares))[:, None] == candidates
        column = shares[:, None] * data.whole.size.weight
        counts = Counts.of_classes(column * chosen, (column * ~chosen).sum(0) * chosen, column * ~chosen)
        for metric, value, best in best_labels(counts, metrics):
            yield metric, always(classes[candidates[best]], value)


def require_common_labels(data: TalliedData) -> None:
    for model, own in data.whole.models.items():
        if (tally := own.labels) is None or not data.gave_labels(model):
            continue
        actual, predicted = (np.bincount(side, minlength=len(tally.labels)) > 0 for side in (tally.truth, tally.pred))
        could_be_all_wrong = len(tally.labels) == 2 or set(tally.labels.tolist()) <= set(data.options.labels or ())
        if not (actual & predicted).any() and not could_be_all_wrong:
            truth, pred = listed(tally.labels[actual], 4), listed(tally.labels[predicted], 4)
            raise refusals.no_common_label(data.schema, truth, data.schema.titles["pred", model], pred)


class OneLabelModel(Classifier):
    @property
    def has_labels(self) -> bool:
        return self.threshold is not None or self.tallies.labels is not None

    @cached_property
    def labels(self) -> Array:
        """The classes and whatever else it predicts, sorted."""
        data = self.data
        known = declared_labels(data.values.columns[TRUTH], data.options) or []
        known += [] if data.positive is None else [data.positive]
        tallied = present(self.tallies.labels).labels
        return unite([tallied, np.unique(label_list(known))])[0] if known else tallied

    def class_names(self) -> list[Label]:
        return self.labels.tolist()

    def label_estimator(self, groups: list[Group]) -> LabelEstimator:
        positive = None if self.data.positive is None else self.labels.tolist().index(self.data.positive)
        tallies = [present(own.labels) for own in self.in_groups(groups)]
        return LabelEstimator(tallies, self.labels, positive, partial(class_numbers, self.labels, self.name))


def winners(model: str, rows: Rows) -> Array:
    """The column of each row's highest score. The first one wins a tie."""
    return np.concatenate(map_blocks(lambda block: block.argmax(axis=1), rows["class_scores", model]))


def class_numbers(labels: Array, model: str, rows: Rows) -> tuple[Array, Array]:
    truth, pred = (class_codes(column, labels) for column in (rows.truth, rows.columns["pred", model]))
    return truth.astype(np.intp, copy=False), pred.astype(np.intp, copy=False)
