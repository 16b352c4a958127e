"""The facts about the data, and the grids of metrics and cut-offs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, isnan, nan

from tallymark.records import MetricInfo, ModelResult, Report
from tallymark.views import formats
from tallymark.views.grids.cells import (
    CROSS_FITTED,
    Cell,
    Grid,
    cells,
    clear_outcome,
    difference_cell,
    estimate_cell,
)
from tallymark.views.selection import comparison_of
from tallymark.views.text import Words

_MOST_NOTES = 8
_MOST_COLUMNS = 6


def facts(report: Report, words: Words, most_models: int | None = None) -> list[str]:
    """What was evaluated, in a few words each."""
    said = [words("fact.rows", rows=formats.count(report.rows))]
    if report.dropped:
        said.append(words("fact.dropped", rows=formats.count(report.dropped)))
    if report.positive is not None:
        rate = formats.percent(report.positive_rate)
        said.append(words("fact.positive", label=words.name(report.positive, 30), rate=rate))
    elif report.labels:
        key = "fact.labels" if report.task == "multilabel" else "fact.classes"
        said.append(words(key, count=formats.count(len(report.labels))))
    if report.weighted:
        said.append(words("fact.weighted"))
    if report.clusters is not None:
        said.append(words("fact.clusters", count=formats.count(report.clusters)))
    if report.confidence is not None:
        said.append(words("fact.intervals", level=formats.level(report.confidence)))
    if most_models is not None and len(report.models) > most_models:
        said.append(words("fact.some_models", shown=most_models, total=len(report.models)))
    return said


def prominent(report: Report) -> list[MetricInfo]:
    return [report.metrics[0], *(metric for metric in report.metrics[1:] if metric.prominent)]


def by_metric(report: Report, metrics: Sequence[MetricInfo], words: Words) -> Grid:
    """A row per metric: the trivial predictor, one or two models, and their difference."""
    header = [words("metric"), words("trivial"), *words.names([model.name for model in report.models], 40)]
    rows = []
    for metric in metrics:
        scale = formats.scale_of(report, metric)
        row = cells(title_of(report, metric, words), scale(report.trivial.get(metric.name, nan)))
        row += [estimate_cell(model.metrics.get(metric.name), scale, words) for model in report.models]
        if report.comparisons:
            row.append(difference(report, report.models[-1], metric))
        rows.append(row)
    if report.comparisons:
        header.append(words("difference"))
    return Grid(header, rows, notes=undefined_notes(report, metrics, words))


def by_model(report: Report, metrics: Sequence[MetricInfo], words: Words) -> Grid:
    """A row per model, for when the models are too many to be columns."""
    scales = [formats.scale_of(report, metric) for metric in metrics]
    rows = []
    for model, name in zip(report.models, words.names([model.name for model in report.models]), strict=True):
        row = [Cell(name)]
        for metric, scale in zip(metrics, scales, strict=True):
            outcome = clear_outcome(comparison_of(report.comparisons, model.name, metric.name))
            row.append(estimate_cell(model.metrics.get(metric.name), scale, words, outcome))
        rows.append(row)
    trivial = [scale(report.trivial.get(metric.name, nan)) for metric, scale in zip(metrics, scales, strict=True)]
    rows.append(cells(words("trivial"), *trivial))
    header = [words("model"), *(title_of(report, metric, words) for metric in metrics)]
    return Grid(header, rows, notes=undefined_notes(report, metrics, words))


def headline_by_model(report: Report, words: Words) -> Grid:
    """Each model's headline, with its difference from the baseline."""
    headline = report.metrics[0]
    grid = by_model(report, [headline], words)
    grid.header.extend([words("difference"), words("p_value")])
    grid.rows[0].extend(cells(words("baseline"), ""))
    grid.rows[-1].extend(cells("", ""))
    for model, row in zip(report.models[1:], grid.rows[1:-1], strict=True):
        comparison = comparison_of(report.comparisons, model.name, headline.name)
        row[1] = replace(row[1], outcome="")  # the difference says it
        p_value = comparison.p_value if comparison and not isnan(comparison.low) else nan
        row += [difference(report, model, headline), Cell(formats.p_value(p_value))]
    return grid


def metric_grids(report: Report, metrics: Sequence[MetricInfo], words: Words) -> list[Grid]:
    """The layout that suits the number of models. `metrics` starts with the headline."""
    if len(report.models) <= 2:
        return [by_metric(report, metrics, words)]
    others = metrics[1:]
    parts = ceil(len(others) / _MOST_COLUMNS)
    groups = [others[len(others) * part // parts : len(others) * (part + 1) // parts] for part in range(parts)]
    return [headline_by_model(report, words), *(by_model(report, group, words) for group in groups)]


def title_of(report: Report, metric: MetricInfo, words: Words) -> str:
    is_cross_fitted = any(model.cutoff and metric.name in model.cutoff.held_out for model in report.models)
    return words.of(metric.title) + CROSS_FITTED * is_cross_fitted


def difference(report: Report, model: ModelResult, metric: MetricInfo) -> Cell:
    comparison = comparison_of(report.comparisons, model.name, metric.name)
    return difference_cell(comparison, formats.scale_of(report, metric))


def correction_notes(report: Report, words: Words) -> list[str]:
    """With several challengers, an interval can exclude zero where the difference is not called clear."""
    tested = {each.model for each in report.comparisons if not isnan(each.low)}
    return [words("corrected")] if len(tested) > 1 else []


def undefined_notes(report: Report, metrics: Sequence[MetricInfo], words: Words) -> list[str]:
    return _reasons(report, metrics, words, undefined=True)


def no_interval_notes(report: Report, words: Words) -> list[str]:
    return [] if report.confidence is None else _reasons(report, report.metrics, words, undefined=False)


def withheld_notes(report: Report, metrics: Sequence[MetricInfo], words: Words) -> list[str]:
    """Why these rows allow no interval, unless the verdict has said so."""
    unsaid = [
        metric
        for metric in metrics
        for model in report.models
        if (each := model.metrics.get(metric.name)) and each.reason and each.reason not in report.verdict
    ]
    return _reasons(report, [metric for metric in unsaid if metric.has_interval], words, undefined=False)


def _reasons(report: Report, metrics: Sequence[MetricInfo], words: Words, undefined: bool) -> list[str]:
    """One note per distinct reason, naming the metrics that it applies to."""
    titles: dict[str, dict[str, None]] = {}
    for metric in metrics:
        for model in report.models:
            estimate = model.metrics.get(metric.name)
            if estimate and estimate.reason and isnan(estimate.value) == undefined:
                titles.setdefault(words.of(estimate.reason), {})[words.of(metric.title)] = None
    notes = [words("note", subject=words.listing(list(names)), reason=reason) for reason, names in titles.items()]
    return notes[:_MOST_NOTES]


def cutoffs(report: Report, words: Words) -> Grid | None:
    """Each model's cut-off and cost."""
    chosen = {model.name: model.cutoff for model in report.models if model.cutoff}
    if not chosen:
        return None
    each = list(chosen.values())
    columns = {
        words("cutoff"): words.names(list(chosen)),
        words("flag_when"): [formats.flag_condition(cutoff, words) for cutoff in each],
        words("flagged"): [formats.percent(cutoff.flagged) for cutoff in each],
        words("cost"): [formats.cost(cutoff.cost) for cutoff in each],
        words("cost") + CROSS_FITTED: [formats.cost(cutoff.held_out_cost, estimate=True) for cutoff in each],
    }
    filled = {title: texts for title, texts in columns.items() if set(texts) != {formats.ABSENT}}
    columns = dict(list(columns.items())[:3]) | filled

    rules = list(dict.fromkeys(words.of(cutoff.rule) for cutoff in each))
    notes = [words("cutoff.rule", rule=words.listing(rules))]
    if not isnan(each[0].cost_flagging_none):
        notes.append(words("cutoff.none_costs", cost=formats.cost(each[0].cost_flagging_none)))
    if any(cutoff.held_out or not isnan(cutoff.held_out_cost) for cutoff in each):
        notes.append(words("cutoff.cross_fitted", mark=CROSS_FITTED))
    notes += dict.fromkeys(words.of(cutoff.reason) for cutoff in each if cutoff.reason)
    return Grid(list(columns), [cells(*row) for row in zip(*columns.values(), strict=True)], notes=notes)
