"""Which estimator reads which of a model's tallies, for each kind of metric."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Hashable, Sequence
from functools import partial
from typing import NamedTuple, NoReturn

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.record import (
    CalibrationMetric,
    CountMetric,
    ErrorMetric,
    LateMean,
    MeanMetric,
    MedianMetric,
    ProbabilityLoss,
    ShiftMetric,
)
from tallymark.engine.collector import tally_group
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Group, folds_of
from tallymark.engine.tallies import present
from tallymark.inference.error_estimator import ErrorEstimator, MedianEstimator
from tallymark.inference.estimator import Estimator, MeanOverParts
from tallymark.inference.fold_estimator import MeanOverFolds, Part
from tallymark.inference.mean_estimator import MeanEstimator, TableLossEstimator
from tallymark.inference.walk import ExtraScans, Walk
from tallymark.inputs.rows import FOLD, Rows
from tallymark.messages.errors import InputError
from tallymark.tallies.means import MeanTally
from tallymark.tasks.base import PairReader
from tallymark.tasks.late_means import ShiftEstimator, late_estimator
from tallymark.tasks.model import Model, Walked
from tallymark.tasks.regression import targets
from tallymark.tasks.scoring_model import OneScore

Estimators = dict[str, Estimator]  # by metric


class Prepared(NamedTuple):
    estimators: Estimators
    scanned: dict[Hashable, object]  # what the extra scans found in the first group


def prepare(
    model: Model,
    groups: list[Group],
    metrics: Sequence[Metric],
    with_variance: Collection[str],
    extra: ExtraScans | None = None,
) -> Prepared:
    """Estimators of the metrics that the model can give. `extra` scans go along on the walk over its score."""
    if FOLD not in model.data.schema.titles:
        return _prepared(model, groups, metrics, with_variance, extra)
    totals = [metric for metric in metrics if isinstance(metric, LateMean) and metric.is_total]  # They add up.
    metrics = [metric for metric in metrics if metric not in totals]
    cells = fold_groups(model.data, groups)
    inner = _prepared(model, [cell for own in cells for cell in own], metrics, with_variance, None).estimators
    parts, numbers = [], itertools.count()
    for group, own in zip(groups, cells, strict=True):
        folds = folds_of(present(model.data.rows_in_memory(group)))
        parts.append([Part(str(cell[-1].value), next(numbers), *folds[cell[-1]]) for cell in own])
    means: Estimators = {name: MeanOverFolds(own, parts, model.data.schema.repeats) for name, own in inner.items()}
    return Prepared(means | _prepared(model, groups, totals, with_variance, None).estimators, {})


def fold_groups(data: TalliedData, groups: list[Group]) -> list[list[Group]]:
    """The folds of each group, which are tallied when they are first asked for."""
    found = []
    for group in groups:
        cells = {
            (*group, condition): fold.rows for condition, fold in folds_of(present(data.rows_in_memory(group))).items()
        }
        for cell, rows in cells.items():
            if cell not in data.tallies.groups:
                data.tallies.groups[cell] = tally_group(data.task, data.options, rows)
        found.append(list(cells))
    return found


def _prepared(
    model: Model,
    groups: list[Group],
    metrics: Sequence[Metric],
    with_variance: Collection[str],
    extra: ExtraScans | None,
) -> Prepared:
    wanted = [metric for metric in metrics if model.can_give(metric)]
    walked = [metric for metric in wanted if isinstance(metric, Walked) and _is_walked(model, metric)]
    walks = model.walks(groups, walked, with_variance, extra or {}) if walked or extra else []
    estimators = {metric.name: _mean_of([walk.estimator(metric) for walk in walks], True) for metric in walked}
    shared: dict[type, Estimator] = {}
    for metric in wanted:
        if metric.name in estimators:
            continue
        if isinstance(metric, LateMean):
            estimators[metric.name] = late_estimator(model, groups, metric)
        elif isinstance(metric, ShiftMetric) and isinstance(model, OneScore):
            estimators[metric.name] = ShiftEstimator(model, groups)
        elif isinstance(metric, MeanMetric):
            each = [_mean_estimator(model, groups, metric, output) for output in range(model.outputs)]
            estimators[metric.name] = _mean_of(each, False)
        else:
            if type(metric) not in shared:
                shared[type(metric)] = _shared_estimator(model, groups, metric)
            estimators[metric.name] = shared[type(metric)]
    return Prepared(estimators, {key: walks[0].results[0][key] for key in extra or ()})


def _is_walked(model: Model, metric: Walked) -> bool:
    is_of_probabilities = isinstance(metric, CalibrationMetric | ProbabilityLoss)
    return model.data.task.walks_losses or not is_of_probabilities


def _mean_of(parts: Sequence[Estimator], skips_undefined: bool) -> Estimator:
    """Over classes, of which some may have no value, or over outputs."""
    return parts[0] if len(parts) == 1 else MeanOverParts(parts, skips_undefined)


def _shared_estimator(model: Model, groups: list[Group], metric: Metric) -> Estimator:
    """One that serves every metric of this kind."""
    if isinstance(metric, CountMetric):
        return model.label_estimator(groups)
    tallies = model.in_groups(groups)
    if isinstance(metric, CalibrationMetric):
        return Walk([present(own.confidence) for own in tallies], [metric], (), 0.0, _no_rows).estimator(metric)
    reads = [partial(targets, ("pred", model.name), output) for output in range(model.outputs)]
    if isinstance(metric, ErrorMetric):
        each = [ErrorEstimator([own.errors[at] for own in tallies], read) for at, read in enumerate(reads)]
        return _mean_of(each, False)
    if isinstance(metric, MedianMetric):
        sizes = [model.data.tallies.groups[group].size for group in groups]
        by_output = zip(*(own.absolute_errors for own in tallies), strict=True)
        return _mean_of([MedianEstimator(own, sizes, read) for own, read in zip(by_output, reads, strict=True)], False)
    raise TypeError(f"No estimator reads a {type(metric).__name__}.")


def _no_rows(rows: Rows) -> NoReturn:
    raise TypeError("A calibration error has no interval, so it reads no rows.")


def _mean_estimator(model: Model, groups: list[Group], metric: MeanMetric, output: int) -> Estimator:
    read = model.mean_reader(metric, output)
    if model.data.task.needs_rows_for(metric):
        tallies = [_tally_in_memory(model, group, metric, read) for group in groups]
    else:
        tallies = [present(own.means)[metric.name][output] for own in model.in_groups(groups)]
    if isinstance(metric, ProbabilityLoss):
        lowest = np.array([present(own.extent).low for own in model.in_groups(groups)])
        return TableLossEstimator(metric.per_row, tallies, read, lowest)
    return MeanEstimator(model.data.task.per_row(metric), tallies, read)


def _tally_in_memory(model: Model, group: Group, metric: MeanMetric, read: PairReader) -> MeanTally:
    if (rows := model.data.rows_in_memory(group)) is None:
        raise InputError(
            "{metric} needs the rows themselves. Pass arrays, a frame or files to evaluate, or leave it out.",
            "{metric} 需要逐行的数据。请向 evaluate 传入数组、数据框或文件，或去掉该指标。",
            metric=metric.name,
        )
    truth, pred = read(rows)
    constant = metric.best_constant(truth, pred, rows.weight) if metric.is_relative and metric.best_constant else None
    return MeanTally.of(metric.per_row, truth, pred, rows.weight, constant)
