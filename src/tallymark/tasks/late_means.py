"""Estimators of what can be measured only once the cut-offs, the bands and the order of the classes are known."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.record import LateMean
from tallymark.engine.groups import Group
from tallymark.engine.tallies import present
from tallymark.inference.estimator import Estimator
from tallymark.inference.mean_estimator import MeanEstimator, TotalEstimator
from tallymark.inputs.labels import class_codes
from tallymark.inputs.rows import AMOUNT, Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, listed
from tallymark.records import Label
from tallymark.tallies.means import MeanTally, PerRow
from tallymark.tasks.base import PairReader
from tallymark.tasks.model import Model
from tallymark.tasks.one_label import OneLabelModel
from tallymark.tasks.scales import in_bands, stability_index
from tallymark.tasks.scoring_model import OneScore, positives

OfRows = Callable[[Rows], Array]


def late_estimator(model: Model, groups: list[Group], metric: LateMean) -> Estimator:
    read = _reader(model, metric)
    tallies = model.data.in_groups(groups, partial(_tally, metric.per_row, read), MeanTally.merge)
    return (TotalEstimator if metric.is_total else MeanEstimator)(metric.per_row, tallies, read)


def _tally(per_row: PerRow, read: PairReader, rows: Rows) -> MeanTally:
    return MeanTally.of(per_row, *read(rows), rows.weight)


def _reader(model: Model, metric: LateMean) -> PairReader:
    if metric.of == "scores":
        return partial(_own_scores, model.name, -1.0 if model.is_lower else 1.0)
    if metric.of == "flags":
        return partial(_twice, model.flags(held_out=False))
    if metric.of == "costs":
        return partial(_costs, present(model.data.positive), metric.costs, model.flags(held_out=True))
    if model.threshold is not None:
        return partial(_flags_as_places, present(model.data.positive), model.flags(held_out=True))
    assert isinstance(model, OneLabelModel)
    return partial(_places, model.name, model.labels, _order_of_classes(model, metric))


def _own_scores(model: str, sign: float, rows: Rows) -> tuple[Array, Array]:
    return (scores := np.multiply(rows["score", model], sign, dtype=np.float64)), scores


def _twice(flags: OfRows, rows: Rows) -> tuple[Array, Array]:
    return (values := flags(rows)), values


def _costs(positive: Label, prices: tuple[float, float], flags: OfRows, rows: Rows) -> tuple[Array, Array]:
    costs = np.array([0, prices[0], prices[1], 0], np.float64).take(2 * positives(positive, rows) + flags(rows))
    if AMOUNT in rows.columns:
        costs *= rows[AMOUNT]
    return costs, costs


def _flags_as_places(positive: Label, flags: OfRows, rows: Rows) -> tuple[Array, Array]:
    return positives(positive, rows).astype(np.float64), flags(rows).astype(np.float64)


def _places(model: str, labels: Array, places: Array, rows: Rows) -> tuple[Array, Array]:
    truth, pred = (places.take(class_codes(column, labels)) for column in (rows.truth, rows.columns["pred", model]))
    return truth, pred


def _order_of_classes(model: OneLabelModel, metric: Metric) -> Array:
    """The place of each of its labels. The alphabet is no order."""
    data, labels = model.data, model.labels.tolist()
    order = list(map(str, data.classes)) if data.options.labels else list(data.schema.class_order)
    if not order and (len(labels) <= 2 or not isinstance(labels[0], str)):
        return np.arange(len(labels), dtype=np.float64)
    if unplaced := [label for label in labels if str(label) not in order]:
        raise InputError(
            "{metric} needs the order of the classes, and {labels} have no place in it. "
            "List them all in {option.labels}.",
            "{metric} 需要知道类别的顺序，而 {labels} 的位置未知。请用 {option.labels} 按顺序列出全部类别。",
            metric=metric.name,
            labels=listed(unplaced),
        )
    return np.array([order.index(str(label)) for label in labels], np.float64)


class ShiftEstimator(Estimator[Metric]):
    def __init__(self, model: OneScore, groups: list[Group]) -> None:
        edges, reference = present(model.edges), model.reference_scores
        expected, expected_rows = in_bands(reference, edges).sum(0), sum(reference.totals()["rows"])
        each = [present(own.scores) for own in model.in_groups(groups)]
        self.indexes = [
            stability_index(in_bands(own, edges).sum(0), expected, sum(own.totals()["rows"]), expected_rows)
            for own in each
        ]

    def values(self, metric: Metric) -> Array:
        return np.array(self.indexes)
