"""The metrics of each slice, in natural order."""

from __future__ import annotations

import math
import re
from typing import Any

from tallymark.analysis.classes import positive_mass
from tallymark.analysis.gauges import Gauges, gauges_of
from tallymark.analysis.measuring import Measured, Measuring
from tallymark.analysis.models import Model
from tallymark.analysis.selection import is_asked_for
from tallymark.analysis.study import Study
from tallymark.catalogue import Metric
from tallymark.catalogue.record import CalibrationMetric
from tallymark.records import Slice
from tallymark.tallies.ledger import SIZE, Group

COUNTS_TOGETHER = 1 << 20  # classes times slices that are measured at once


def natural_key(value: Any) -> tuple[Any, ...]:
    """Numbers by size, also inside text, so that 2025-2 comes before 2025-10. Missing values come last."""
    if not isinstance(value, str):
        return (2,) if value is None else (0, value)
    if re.fullmatch(r"-?\d+(\.\d+)?", value):
        return 0, float(value), value
    parts = re.split(r"(\d{1,30})", value.casefold())
    return 1, [int(part) if at % 2 else part for at, part in enumerate(parts)], value


def _in_order(study: Study, column: str) -> list[Group]:
    ranks = {value: rank for rank, value in enumerate(dict(study.shape.slice_orders).get(column, ()))}
    groups = [group for group in study.ledger if group[0] == column]
    return sorted(groups, key=lambda group: (ranks.get(str(group[1]), len(ranks)), natural_key(group[1])))


def measure_groups(
    study: Study,
    models: list[Model],
    groups: list[Group],
    metrics: list[Metric],
    detailed: list[str],
    gauges: dict[str, Gauges],
) -> Measured:
    """Estimates and comparisons, which allow for cut-offs that were tuned on these rows."""
    of_labels = [metric for metric in metrics if models[0].takes_labels(metric)]
    flattered = [
        (model.name, metric.name)
        for model in models
        if model.is_tuned and not model.is_cross_fitted
        for metric in of_labels
    ]
    tuning = {model.name: model.tuning(of_labels) for model in models}
    return Measuring(study, groups, metrics, gauges, tuning).run(detailed, flattered)


def slice_results(study: Study, models: list[Model], metrics: list[Metric], classes: int) -> list[Slice]:
    # Noise inflates a calibration error, the more the smaller the slice, so slices have one only on request.
    metrics = [metric for metric in metrics if not isinstance(metric, CalibrationMetric) or is_asked_for(study, metric)]
    groups = [group for column in study.shape.having("by") for group in _in_order(study, column)]
    together = max(1, COUNTS_TOGETHER // max(classes, 1))
    chunks = [groups[start : start + together] for start in range(0, len(groups), together)]
    return [result for chunk in chunks for result in _measure(study, models, chunk, metrics)]


def _measure(study: Study, models: list[Model], groups: list[Group], metrics: list[Metric]) -> list[Slice]:
    headline = [metrics[0].name]
    with_variance = headline if study.options.confidence else []
    gauges = {model.name: gauges_of(model, groups, metrics, with_variance)[0] for model in models}
    measured = measure_groups(study, models, groups, metrics, headline, gauges)
    results = []
    for at, group in enumerate(groups):
        size = study.ledger[group][SIZE]
        positives, weight = (None, math.nan) if study.positive is None else positive_mass(study, group)
        estimates = {model: {name: each[at] for name, each in own.items()} for model, own in measured.estimates.items()}
        results.append(Slice(*group, size.rows, positives, weight / size.weight, estimates, measured.comparisons[at]))
    return results
