"""Put one model's estimates, cut-off, tables and curves into its record."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tallymark.analysis import curves, readers
from tallymark.analysis.classes import breakdown
from tallymark.analysis.cutoffs import cost_at, cost_of
from tallymark.analysis.gauges import Gauges
from tallymark.analysis.measuring import Measured
from tallymark.analysis.models import Model
from tallymark.analysis.selection import is_asked_for, title
from tallymark.analysis.study import Study
from tallymark.catalogue import Metric
from tallymark.catalogue.scores import ECE
from tallymark.formulas.labels import divide, flagged
from tallymark.inference.counts_gauge import CountsGauge
from tallymark.inference.estimates import point_estimates
from tallymark.inference.gauge import Mean
from tallymark.inputs.rows import AMOUNT, TRUTH
from tallymark.messages import say
from tallymark.records import Cutoff, Estimate, Label, ModelResult, Points
from tallymark.tallies.ledger import EVERYTHING


def describe_rule(model: Model) -> str:
    rule = model.study.options.rule
    if rule is None or not rule.tuned:
        return say("rule.default" if rule is None else "rule.fixed")
    if rule.kind == "cost":
        return say("rule.cost", fp=f"{rule.cost_fp:g}", fn=f"{rule.cost_fn:g}")
    assert rule.goal is not None
    return say("rule.constrained" if rule.limited else "rule.best", metric=title(rule.goal), constraint=rule.text)


def cutoff_of(model: Model, of_labels: dict[Metric, Estimate]) -> Cutoff:
    """`of_labels` has the label metrics as they are reported."""
    study, rule, threshold = model.study, model.study.options.rule, model.threshold
    assert threshold is not None
    rows = study.at_hand()
    flags = None if rows is None else rows.values(("held_out", model.name))
    costs = {}
    if rule is not None and rule.has_costs:
        costs = {
            "cost": cost_at(rule, model.scores, threshold),
            "cost_flagging_none": cost_at(rule, model.scores, math.inf),
        }
        if rows is not None and flags is not None:
            is_positive = readers.positives(study.positive, rows)
            stakes = math.prod(
                (values for values in (rows.weight, rows.values(AMOUNT)) if values is not None),
                start=np.ones(len(rows)),
            )
            costs["held_out_cost"] = float(
                cost_of(rule, stakes[is_positive & ~flags].sum(), stakes[flags & ~is_positive].sum())
            )
    gauge, reason = model.gauge_at_threshold([EVERYTHING]), None
    in_sample = {
        metric.name: point_estimates(metric, model.at_thresholds(metric, [threshold]))[0]
        for metric in of_labels
        if model.is_tuned
    }
    if model.is_tuned and flags is None:
        reason = say("no_interval.needs_rows" if rows is None else "no_interval.one_cluster")
    return Cutoff(
        rule=describe_rule(model),
        threshold=rule.threshold if rule and not rule.tuned else model.in_own_units(threshold),
        lower_is_positive=model.is_lower,
        flagged=float(divide(flagged(gauge.counts.of_class(1)))[0]),
        tuned=model.is_tuned,
        held_out={metric.name: each for metric, each in of_labels.items() if model.is_cross_fitted},
        in_sample=in_sample,
        reason=reason,
        **costs,
    )


def model_result(
    model: Model,
    metrics: list[Metric],
    gauges: Gauges,
    measured: Measured,
    labels: list[Label],
    scans: dict[str, Any],
    inflation: float,
) -> ModelResult:
    """`scans` has what the walk over its scores found."""
    study, own = model.study, measured.estimates[model.name]
    estimates = {
        metric.name: own[metric.name][0] if metric.name in own else Estimate(math.nan, reason=_lacking(model, metric))
        for metric in metrics
        if metric.name in own or is_asked_for(study, metric)
    }
    parts: dict[str, Any] = {}
    if model.has_labels:
        built = (gauge for gauge in gauges.values() if isinstance(gauge, CountsGauge))
        gauge = next(built, None) or model.label_gauge([EVERYTHING])
        if model.threshold is not None:
            own_labels = sorted(labels, key=lambda label: label == study.positive)
            of_labels = {metric: estimates[metric.name] for metric in metrics if model.takes_labels(metric)}
            parts["cutoff"] = cutoff_of(model, of_labels)
        else:
            own_labels = labels if study.plan.task == "multilabel" else model.labels.tolist()
        parts["classes"], parts["confusion"] = breakdown(gauge, own_labels, labels)
    if points := scans.get("points"):
        parts["curve"] = curves.curve(model, points, inflation)
        parts["deciles"], parts["histogram"] = curves.deciles(model, points), curves.histogram(model, points)
    if ECE.name in scans:
        parts["calibration"] = curves.calibration(scans[ECE.name])
    if sample := study.tally(model.name, "points"):
        parts["points"] = Points(sample.points[0], sample.points[1], sample.total)
    if study.plan.task == "regression" and TRUTH in study.shape.widths:
        parts["outputs"] = _outputs(study, metrics, gauges)
    return ModelResult(model.name, estimates, **parts)


def _lacking(model: Model, metric: Metric) -> str:
    return say("lacks.labels" if model.takes_labels(metric) else f"lacks.{metric.reads.replace('errors', 'scores')}")


def _outputs(study: Study, metrics: list[Metric], gauges: Gauges) -> dict[str, dict[str, float]]:
    names = study.shape.column_names.get(TRUTH) or tuple(map(str, range(study.shape.widths[TRUTH])))
    means = [(metric, gauge) for metric in metrics if isinstance(gauge := gauges[metric.name], Mean)]
    return {
        name: {metric.name: mean.gauges[at].values(metric).item() for metric, mean in means}
        for at, name in enumerate(names)
    }
