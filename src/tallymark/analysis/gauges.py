"""Which gauge reads which of a model's tallies, for each kind of metric."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np

from tallymark.analysis import readers
from tallymark.analysis.models import Model
from tallymark.catalogue import Metric
from tallymark.catalogue.custom import RowMetric
from tallymark.catalogue.record import (
    CalibrationMetric,
    CountMetric,
    ErrorMetric,
    MeanMetric,
    MedianMetric,
    ProbabilityLoss,
    ScanMetric,
)
from tallymark.formulas.ranking import Scan
from tallymark.inference.error_gauge import ErrorGauge, MedianGauge
from tallymark.inference.gauge import Gauge, Mean
from tallymark.inference.mean_gauge import MeanGauge, TableLossGauge
from tallymark.inference.walk import Walk
from tallymark.inputs.rows import TRUTH
from tallymark.tallies.ledger import SIZE, Group
from tallymark.tallies.means import MeanTally

Gauges = dict[str, Gauge]  # by metric name


def gauges_of(
    model: Model,
    groups: list[Group],
    metrics: list[Metric],
    with_variance: Collection[str],
    extra: dict[Any, Scan] | None = None,
) -> tuple[Gauges, dict[Any, Any]]:
    """For the metrics that the model can give, and the results of `extra` scans on the walk over its score."""
    wanted = [metric for metric in metrics if model.can_give(metric)]
    walked: list[Any] = [metric for metric in wanted if _is_walked(model, metric)]
    walks = _walks(model, groups, walked, with_variance, extra) if walked or extra else []
    gauges: Gauges = {metric.name: _over_classes([walk.gauge(metric) for walk in walks]) for metric in walked}
    shared: dict[type, Gauge] = {}
    for metric in wanted:
        if metric.name in gauges:
            continue
        if isinstance(metric, MeanMetric):
            gauges[metric.name] = _over_outputs([_mean_gauge(model, groups, metric, at) for at in _outputs(model)])
        else:
            if type(metric) not in shared:
                shared[type(metric)] = _shared_gauge(model, groups, metric)
            gauges[metric.name] = shared[type(metric)]
    return gauges, walks[0].results[0] if extra else {}


def _is_walked(model: Model, metric: Metric) -> bool:
    if isinstance(metric, CalibrationMetric | ProbabilityLoss):
        return model.study.plan.task != "multiclass"
    return isinstance(metric, ScanMetric)


def _walks(
    model: Model, groups: list[Group], metrics: list[Any], with_variance: Collection[str], extra: Any
) -> list[Walk]:
    """Over the one score, or over each class's column against the rest."""
    study = model.study
    if model.scores is not None:
        read = partial(readers.binary_scores, study.positive, model.name)
        return [Walk(model.tallies(groups, "scores"), metrics, with_variance, float(model.is_lower), read, extra)]
    classes = dict(study.plan.score_classes).get(model.name)
    columns = range(study.shape.widths[TRUTH] if classes is None else len(classes))
    reads = [partial(readers.class_against_rest, classes, model.name, at) for at in columns]
    return [Walk(model.tallies(groups, "class", at), metrics, with_variance, 0.0, reads[at]) for at in columns]


def _over_classes(gauges: list[Any]) -> Gauge:
    return gauges[0] if len(gauges) == 1 else Mean(gauges, skips_undefined=True)


def _over_outputs(gauges: list[Any]) -> Gauge:
    return gauges[0] if len(gauges) == 1 else Mean(gauges, skips_undefined=False)


def _outputs(model: Model) -> range:
    return range(model.study.shape.widths.get(TRUTH, 1) if model.study.plan.task == "regression" else 1)


def _shared_gauge(model: Model, groups: list[Group], metric: Metric) -> Gauge:
    """One that serves every metric of this kind."""
    if isinstance(metric, CountMetric):
        return model.label_gauge(groups)
    if isinstance(metric, CalibrationMetric):
        return Walk(model.tallies(groups, "confidence"), [metric], (), 0.0, None).gauge(metric)  # type: ignore[arg-type]
    reads = {at: partial(readers.targets, ("pred", model.name), at) for at in _outputs(model)}
    if isinstance(metric, ErrorMetric):
        return _over_outputs([ErrorGauge(model.tallies(groups, "errors", at), read) for at, read in reads.items()])
    if isinstance(metric, MedianMetric):
        sizes = [model.study.ledger[group][SIZE] for group in groups]
        return _over_outputs(
            [MedianGauge(model.tallies(groups, "absolute", at), sizes, read) for at, read in reads.items()]
        )
    raise TypeError(f"No gauge reads a {type(metric).__name__}.")


def _mean_gauge(model: Model, groups: list[Group], metric: MeanMetric, output: int) -> Gauge:
    study = model.study
    if isinstance(metric, RowMetric) and study.plan.task != "regression":
        read: Any = model.as_given(metric)
    else:
        read = partial(readers.for_mean, metric.reads, study.plan, model.name, model.is_lower, output)
    if metric.needs_rows(study.plan.task):
        tallies = [_tally_at_hand(model, group, metric, read) for group in groups]
    else:
        tallies = model.tallies(groups, metric.name + "()", output)
    if isinstance(metric, ProbabilityLoss):
        lowest = np.array([extent.low for extent in model.tallies(groups, "extent")])
        return TableLossGauge(metric.per_row, tallies, read, lowest)
    return MeanGauge(metric.per_row, tallies, read)


def _tally_at_hand(model: Model, group: Group, metric: MeanMetric, read: Any) -> MeanTally:
    if (rows := model.study.at_hand(group)) is None:
        raise ValueError(
            f"{metric.name} needs all rows on one machine. Pass arrays, a frame or files, or leave it out."
        )
    truth, pred = read(rows)
    constant = metric.best_constant(truth, pred, rows.weight) if metric.is_relative and metric.best_constant else None
    return MeanTally.of(metric.per_row, truth, pred, rows.weight, constant)
