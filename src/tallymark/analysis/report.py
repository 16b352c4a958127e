"""The whole analysis, in order."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tallymark import __version__
from tallymark.analysis import curves, findings, readers, results, selection
from tallymark.analysis.assumptions import assumptions
from tallymark.analysis.classes import class_labels, positive_mass
from tallymark.analysis.gauges import Gauges, gauges_of
from tallymark.analysis.models import Model
from tallymark.analysis.sampling import design_of
from tallymark.analysis.slice_findings import slice_findings
from tallymark.analysis.slices import measure_groups, slice_results
from tallymark.analysis.standing import standing
from tallymark.analysis.study import Study
from tallymark.analysis.trivial import Constant, trivial_predictors
from tallymark.analysis.verdict import verdict
from tallymark.catalogue import Metric
from tallymark.catalogue.errors import MSE
from tallymark.catalogue.labels import KAPPA
from tallymark.catalogue.scores import ECE, ROC_AUC
from tallymark.formulas import probabilities, ranking
from tallymark.inference.estimates import estimates
from tallymark.inference.probability_gauge import ECE_EDGES
from tallymark.inference.row_variance import cluster_inflation, count_clusters
from tallymark.inputs.rows import CLUSTER
from tallymark.messages import say
from tallymark.records import Estimate, Finding, Report
from tallymark.tallies.ledger import EVERYTHING


def analyse(study: Study) -> Report:
    labels = class_labels(study)
    models = [Model(study, name) for name in study.shape.models]
    metrics = selection.settle(
        study, selection.candidates(study), lambda metric: sum(m.can_give(metric) for m in models)
    )
    names = [metric.name for metric in metrics]
    for model in models:
        model.cross_fit()
    gauges, scans = {}, {}
    for model in models:
        gauges[model.name], scans[model.name] = _walk(model, metrics)
    measured = measure_groups(study, models, [EVERYTHING], metrics, names, gauges)
    inflation = _inflation(study)
    trivial = trivial_predictors(study, metrics, labels)
    positives, positive_weight = (None, math.nan) if study.positive is None else positive_mass(study, EVERYTHING)
    rows = study.at_hand()
    report = Report(
        task=study.plan.task,
        rows=study.size.rows,
        verdict="",
        metrics=selection.describe(study, metrics),
        models=[
            results.model_result(m, metrics, gauges[m.name], measured, labels, scans[m.name], inflation) for m in models
        ],
        trivial={name: constant.value for name, constant in trivial.items()},
        trivial_name=trivial[names[0]].description if names[0] in trivial else say("trivial.each"),
        confidence=study.options.confidence,
        labels=labels,
        positive=study.positive,
        positives=positives,
        positive_rate=positive_weight / study.size.weight,
        dropped=study.losses.dropped,
        clusters=count_clusters(rows) if rows is not None and CLUSTER in rows.columns else None,
        weighted=bool(study.shape.having("weight")),
        comparisons=measured.comparisons[0],
        slices=slice_results(study, models, metrics, len(labels)),
        assumptions=assumptions(study, models),
        command=study.command,
        version=__version__,
    )
    by_chance = [model.name for model in models if _is_chance(model, report, metrics[0])]
    judged = _judged_against_trivial(study, metrics, trivial)
    standings = {
        model.name: standing(model, gauges[model.name], judged, result.metrics[judged.name], trivial[judged.name])
        for model, result in zip(models, report.models, strict=True)
        if judged.name in trivial and judged.name in result.metrics
    }
    backwards = findings.worst_first(
        {
            model.name: scans[model.name][ROC_AUC.name]
            for model in models
            if _is_reversed(model, report, scans[model.name])
        }
    )
    found = [
        findings.finding("auc_below_half", model=name, auc=f"{scans[name][ROC_AUC.name]:.4f}") for name in backwards
    ]
    found += findings.no_better_than_trivial(report, judged, trivial, standings, by_chance, backwards)
    found += _other_findings(study, report, metrics[0], scans, inflation, backwards)
    sentence = verdict(report, metrics, standings if judged is metrics[0] else {}, by_chance)
    return dataclasses.replace(report, verdict=sentence, findings=found)


def _judged_against_trivial(study: Study, metrics: list[Metric], trivial: dict[str, Constant]) -> Metric:
    """The headline; or squared error, where the rows went by without leaving the truth's median behind."""
    if study.plan.task != "regression" or metrics[0].name in trivial:
        return metrics[0]
    return next(
        (metric for metric in metrics if MSE in (metric, metric.ordered_as) and metric.name in trivial), metrics[0]
    )


def _walk(model: Model, metrics: list[Metric]) -> tuple[Gauges, dict[str, Any]]:
    """A model's gauges, and the scans that tables, plots and findings need whatever the metrics, in the same walk."""
    extra = {}
    if model.scores is not None:
        extra = {"points": curves.points_scan(model), ROC_AUC.name: ranking.ROC_AUC}
        if model.has_probabilities:
            extra[ECE.name] = probabilities.bins(ECE_EDGES, float(model.is_lower))
    with_variance = [metric.name for metric in metrics] if model.study.options.confidence else []
    gauges, found = gauges_of(model, [EVERYTHING], metrics, with_variance, extra)
    if model.has_probabilities and (confidence := model.study.tally(model.name, "confidence")):
        found = {ECE.name: probabilities.bins(ECE_EDGES, 0.0).over(confidence)}
    return gauges, found


def _inflation(study: Study) -> float:
    """What clusters multiply the variance of the positive rate by. Tests that assume independent rows allow for it."""
    if CLUSTER not in study.shape.titles:
        return 1.0
    if (rows := study.at_hand()) is None:
        return math.inf
    if study.positive is not None:
        return cluster_inflation(rows, readers.positives(study.positive, rows))
    if study.plan.task != "multiclass":
        return 1.0
    model = study.shape.models[0]
    return cluster_inflation(rows, np.equal(*readers.class_numbers(study.tally(model, "labels").labels, model, rows)))


def _with_interval(model: Model, report: Report, metric: Metric) -> Estimate:
    """A metric that a finding rests on, even if neither it nor intervals were asked for."""
    found = next(result for result in report.models if result.name == model.name).metrics.get(metric.name)
    if found is not None and report.confidence is not None and found.reason != say("no_interval.needs_rows"):
        return found
    design = design_of(model.study, [EVERYTHING])
    design = dataclasses.replace(design, confidence=0.95, clusters=None, holding_each_class=None, resamples=None)
    return estimates(gauges_of(model, [EVERYTHING], [metric], [metric.name])[0][metric.name], metric, design, None)[0]


def _is_reversed(model: Model, report: Report, scans: dict[str, Any]) -> bool:
    return scans.get(ROC_AUC.name, math.nan) < 0.5 and _with_interval(model, report, ROC_AUC).high < 0.5


def _is_chance(model: Model, report: Report, headline: Metric) -> bool:
    """Whether its labels might be guesses. On F1 and its kin, guessing at random beats the majority class."""
    if headline.reads != "labels" or not model.has_labels or report.task == "multilabel":
        return False
    return _with_interval(model, report, KAPPA).low <= 0


def _other_findings(
    study: Study,
    report: Report,
    headline: Metric,
    scans: dict[str, dict[str, Any]],
    inflation: float,
    backwards: list[str],
) -> Iterator[Finding]:
    for result in report.models:
        yield from findings.label_findings(report, result)
    yield from slice_findings(study, report, headline, inflation)
    yield from findings.dropped_rows(study, report)
    if math.isfinite(inflation):
        bins = {name: found[ECE.name] for name, found in scans.items() if ECE.name in found and name not in backwards}
        yield from findings.miscalibration(bins, inflation, of_winner=study.positive is None)
