"""Choose what to show when a report holds more models, classes or slices than fit."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, isnan

import numpy as np

from tallymark.records import LEAST_EVIDENCE, Array, Classes, Comparison, Confusion, ModelResult, Report, Slice

_MOST_STRAY_COLUMNS = 3


def first_and_last(models: Sequence[ModelResult], most: int) -> list[ModelResult]:
    """The baseline and the latest challengers; checks are about the last one."""
    return list(models) if len(models) <= most else [models[0], *models[len(models) - most + 1 :]]


def with_fewer_models(report: Report, most: int) -> Report:
    return replace(report, models=first_and_last(report.models, most))


def comparison_of(comparisons: Sequence[Comparison], model: str, metric: str) -> Comparison | None:
    return next((each for each in comparisons if each.model == model and each.metric == metric), None)


def weakest_classes(classes: Classes, most: int) -> Array:
    """Indices of all classes in their own order if they fit, else of those with the lowest F1."""
    if len(classes.f1) <= most:
        return np.arange(len(classes.f1))
    return np.lexsort((-classes.support, classes.f1))[:most]


def mistakes(confusion: Confusion, by_share: bool = False) -> Array:
    """Indices of the off-diagonal cells, largest first."""
    cells = np.flatnonzero((confusion.truth != confusion.pred) & (confusion.count > 0))
    first, second = (confusion.share, confusion.count) if by_share else (confusion.count, confusion.share)
    return cells[np.lexsort((-second[cells], -first[cells]))]


def can_be_judged(report: Report, part: Slice) -> bool:
    rarer = part.rows if part.positives is None else min(part.positives, part.rows - part.positives)
    estimate = part.models.get(report.models[-1].name, {}).get(report.metrics[0].name)
    overall = report.models[-1].metrics.get(report.metrics[0].name)
    lacks_interval = estimate is None or (overall is not None and isnan(estimate.low) and not isnan(overall.low))
    return rarer >= LEAST_EVIDENCE and not lacks_interval


def weakest_slices(report: Report, slices: Sequence[Slice], most: int) -> list[Slice]:
    """All slices in their own order if they fit, else the poorest first of those that are large enough to judge.

    Up to half of the places go to slices where the last model is clearly worse than the baseline. If none can be
    judged, the largest stand in.
    """
    if len(slices) <= most:
        return list(slices)
    headline, last = report.metrics[0], report.models[-1].name
    if not (judged := [part for part in slices if can_be_judged(report, part)]):
        return heapq.nlargest(most, slices, key=lambda part: part.rows)
    slices = judged

    def merit(index: int) -> float:
        estimate = slices[index].models.get(last, {}).get(headline.name)
        if estimate is None or isnan(estimate.value):
            return inf
        # Judge by the kinder end of the interval, or tiny slices would fill the list by chance.
        low, high = (estimate.value,) * 2 if isnan(estimate.low) else (estimate.low, estimate.high)
        return {"higher": high, "lower": -low, "zero": -max(low, -high)}[headline.better]

    setbacks = [
        (each.p_value, index)
        for index, part in enumerate(slices)
        for each in part.comparisons
        if each.model == last and each.outcome == "worse"
    ]
    candidates = [index for _, index in heapq.nsmallest(most // 2, setbacks)]
    candidates += heapq.nsmallest(most, range(len(slices)), key=merit)
    return [slices[index] for index in sorted(list(dict.fromkeys(candidates))[:most], key=merit)]


def slices_by_column(report: Report) -> dict[str, list[Slice]]:
    columns: dict[str, list[Slice]] = {}
    for part in report.slices:
        columns.setdefault(part.column, []).append(part)
    return columns


@dataclass(frozen=True, slots=True)
class Matrix:
    """A dense part of a confusion matrix. Its columns are its rows' classes, then predictions that are no class."""

    columns: list[object]
    count: Array
    share: Array


def dense_matrix(confusion: Confusion, class_count: int, most: int, stray_name: str) -> Matrix:
    """The whole matrix, or that of the `most` classes most often confused. Many stray labels share one column."""
    shown = list(range(class_count)) if class_count <= most else _most_confused(confusion, class_count, most)
    columns: list[object] = [confusion.labels[index] for index in shown]
    place = np.full(len(confusion.labels), -1)
    place[shown] = np.arange(len(shown))
    strays = confusion.labels[class_count:]
    if len(strays) > _MOST_STRAY_COLUMNS:
        place[class_count:] = len(shown)
        columns.append(stray_name)
    else:
        place[class_count:] = len(shown) + np.arange(len(strays))
        columns += strays

    row, column = place[confusion.truth], place[confusion.pred]
    kept = (row >= 0) & (column >= 0)
    count, share = np.zeros((2, len(shown), len(columns)))
    np.add.at(count, (row[kept], column[kept]), confusion.count[kept])
    np.add.at(share, (row[kept], column[kept]), confusion.share[kept])
    return Matrix(columns, count, share)


def _most_confused(confusion: Confusion, class_count: int, most: int) -> list[int]:
    cells = mistakes(confusion)
    pairs = np.column_stack([confusion.truth[cells], confusion.pred[cells]]).ravel()
    candidates = np.concatenate([pairs[pairs < class_count], np.arange(class_count)])
    classes, first_seen = np.unique(candidates, return_index=True)
    return sorted(classes[np.argsort(first_seen)[:most]].tolist())
