"""The grids of metrics, in the layout that suits the number of models."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from math import ceil, isnan, nan

from tallymark.analyses.report import Report, comparison_of
from tallymark.display import formats
from tallymark.display.grids import CROSS_FITTED, Cell, Grid, cells, clear_outcome, difference_cell, estimate_cell
from tallymark.display.parts import Part
from tallymark.display.text import Words
from tallymark.records import MetricInfo, ModelResult

_MOST_NOTES = 8
_MOST_COLUMNS = 6
_MOST_METRICS_IN_A_COLUMN = 8


def on_page(report: Report, words: Words) -> Part:
    leading, detailed = report.prominent, report.detailed
    ordered = leading + [metric for metric in report.metrics if metric not in leading and not metric.is_idle]
    intro = []
    if report.confidence is not None and any(metric.has_interval for metric in report.metrics):
        intro.append(words("page.intervals", level=formats.level(report.confidence)))
    if report.comparisons:
        intro.append(words("page.differences", baseline=words.name(report.comparisons[0].baseline)))
    if report.trivial:
        intro.append(words("trivial_is"))
    notes = correction_notes(report, words) + no_interval_notes(report, words)
    if any(model.cross_fitted for model in report.models):
        notes.insert(0, words("page.cross_fitted", mark=CROSS_FITTED))
    if len(detailed) < len(report.models):
        notes.append(words("page.some_models", models=words.listing(words.names([model.name for model in detailed]))))
    rows = [[grid] for grid in metric_grids(report, ordered, words)]
    if len(report.models) == 1 and len(ordered) > _MOST_METRICS_IN_A_COLUMN:
        half = (len(ordered) + 1) // 2
        rows = [[by_metric(report, part, words) for part in (ordered[:half], ordered[half:])]]
    elif report.leaderboard:
        rows = rows[1:]  # The leaderboard has a part of its own.
    return Part(words("metrics"), rows, intro=words.sentences(intro), notes=notes, is_asked=True)


def by_metric(report: Report, metrics: Sequence[MetricInfo], words: Words) -> Grid:
    """A row per metric: the trivial predictor, one or two models, and their difference."""
    header = [words("metric"), words("trivial"), *words.names([model.name for model in report.models], 40)]
    rows = []
    for metric in metrics:
        scale = report.scale(metric)
        row = cells(title_of(report, metric, words), scale(report.trivial.get(metric.name, nan)))
        row += [estimate_cell(model.metrics.get(metric.name), scale, words) for model in report.models]
        if report.comparisons:
            row.append(difference(report, report.models[-1], metric))
        rows.append(row)
    if report.comparisons:
        header.append(words("difference"))
    if not report.trivial:
        header, rows = [header[0], *header[2:]], [[row[0], *row[2:]] for row in rows]
    return Grid(header, rows, notes=undefined_notes(report, metrics, words))


def by_model(report: Report, metrics: Sequence[MetricInfo], words: Words) -> Grid:
    """A row per model, best first, for when the models are too many to be columns."""
    scales = [report.scale(metric) for metric in metrics]
    rows = []
    names = dict(
        zip((model.name for model in report.models), words.names([model.name for model in report.models]), strict=True)
    )
    for model in _in_order(report):
        row = [Cell(names[model.name])]
        for metric, scale in zip(metrics, scales, strict=True):
            outcome = clear_outcome(comparison_of(report.comparisons, model.name, metric.name))
            row.append(estimate_cell(model.metrics.get(metric.name), scale, words, outcome))
        rows.append(row)
    trivial = [scale(report.trivial.get(metric.name, nan)) for metric, scale in zip(metrics, scales, strict=True)]
    rows += [cells(words("trivial"), *trivial)] * any(metric.name in report.trivial for metric in metrics)
    header = [words("model"), *(title_of(report, metric, words) for metric in metrics)]
    return Grid(header, rows, notes=undefined_notes(report, metrics, words))


def _in_order(report: Report) -> list[ModelResult]:
    return [report.model(each.model) for each in report.leaderboard] or report.models


def headline_by_model(report: Report, words: Words) -> Grid:
    """The leaderboard: each model's headline, whether it could be the best, and its difference from the baseline."""
    headline, placings = report.metrics[0], {each.model: each for each in report.leaderboard}
    grid, has_ties = by_model(report, [headline], words), any(each.tied_with_best for each in report.leaderboard)
    grid.header.extend([*[words("tied_with_best")] * has_ties, words("difference"), words("p_value")])
    for model, row in zip_longest(_in_order(report), grid.rows):
        if model is None:
            row += cells(*[""] * (len(grid.header) - len(row)))
            continue
        placing, comparison = placings.get(model.name), comparison_of(report.comparisons, model.name, headline.name)
        estimate = placing.estimate if placing and headline.name in model.metrics else model.metrics.get(headline.name)
        row[1] = estimate_cell(estimate, report.scale(headline), words)
        if has_ties and placing:
            row.append(Cell(words("best" if placing.rank == 1 else "tied") if placing.tied_with_best else ""))
        if model is report.models[0]:
            row += cells(words("baseline"), "")
        else:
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
    is_cross_fitted = any(metric.name in model.cross_fitted for model in report.models)
    return words.of(metric.title) + CROSS_FITTED * is_cross_fitted


def difference(report: Report, model: ModelResult, metric: MetricInfo) -> Cell:
    comparison = comparison_of(report.comparisons, model.name, metric.name)
    return difference_cell(comparison, report.scale(metric))


def correction_notes(report: Report, words: Words) -> list[str]:
    """With several challengers, an interval can exclude zero where the difference is not called clear."""
    tested = {each.model for each in report.comparisons if not isnan(each.low)}
    return [words("corrected")] if len(tested) > 1 else []


def undefined_notes(report: Report, metrics: Sequence[MetricInfo], words: Words) -> list[str]:
    return _reasons(report, metrics, words, undefined=True)


def no_interval_notes(report: Report, words: Words) -> list[str]:
    return (
        []
        if report.confidence is None
        else _reasons(report, [each for each in report.metrics if not each.is_idle], words, undefined=False)
    )


def withheld_notes(report: Report, metrics: Sequence[MetricInfo], words: Words) -> list[str]:
    """Why these rows allow no interval, unless the verdict has said so."""
    unsaid = [
        metric
        for metric in metrics
        for model in report.models
        if (each := model.metrics.get(metric.name)) and each.reason and str(each.reason) not in str(report.verdict)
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
