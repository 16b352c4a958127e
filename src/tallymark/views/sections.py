"""What the page holds under its verdict, in order: sections of grids, plots and remarks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import isnan

from tallymark.records import ModelResult, Report
from tallymark.views import formats, selection
from tallymark.views.grids import breakdowns, metrics
from tallymark.views.grids.cells import CROSS_FITTED, Grid
from tallymark.views.plots.kinds import models_with
from tallymark.views.plots.slices import MOST_SLICES
from tallymark.views.text import Words

_MOST_DETAILED_MODELS = 3
_MOST_METRICS_IN_A_COLUMN = 8
_MOST_CLASSES = 40
_MOST_CONFUSIONS = 10
_MOST_SLICE_COLUMNS = 6


@dataclass(frozen=True, slots=True, eq=False)
class Plot:
    """A plot yet to be drawn, if the page has room for it."""

    report: Report
    kind: str
    models: list[ModelResult]


Row = Sequence[Grid | Plot | None]


@dataclass(frozen=True, slots=True)
class Section:
    """A heading over rows, each of grids and plots that stand side by side on a wide screen."""

    title: str
    rows: Sequence[Row]
    intro: str = ""
    notes: list[str] = field(default_factory=list)


def sections(report: Report, words: Words) -> list[Section]:
    few = report.models
    if len(few) > _MOST_DETAILED_MODELS:
        few = selection.first_and_last(few, 2)
    cutoffs = _beside(report, [metrics.cutoffs(report, words)], _each(report, few, "cutoff"))
    errors = _beside(report, _each(report, few, "predicted_vs_actual"), _each(report, few, "residuals"))
    outputs = [[breakdowns.outputs(report, model, words, _MOST_CLASSES)] for model in few]
    candidates = [
        _metrics(report, few, words),
        Section(words("cutoff"), cutoffs),
        Section(words("confusion_matrix"), [_each(report, few, "confusion_matrix"), *_confusions(report, few, words)]),
        Section(words("curves"), [_curves(report, few)]),
        Section(words("deciles"), [[breakdowns.deciles(report, model, words)] for model in few]),
        Section(words("classes"), [[breakdowns.classes(report, model, words, _MOST_CLASSES) for model in few]]),
        Section(words("errors"), [*errors, *outputs]),
        _slices(report, words),
    ]
    filled = [replace(each, rows=[list(filter(None, row)) for row in each.rows if any(row)]) for each in candidates]
    return [section for section in filled if section.rows]


def _metrics(report: Report, detailed: list[ModelResult], words: Words) -> Section:
    leading = metrics.prominent(report)
    ordered = leading + [metric for metric in report.metrics if metric not in leading]
    intro = []
    if report.confidence is not None:
        intro.append(words("page.intervals", level=formats.level(report.confidence)))
    if report.comparisons:
        intro.append(words("page.differences", baseline=words.name(report.models[0].name)))
    if report.trivial:
        intro.append(words("trivial_is"))
    notes = metrics.correction_notes(report, words) + metrics.no_interval_notes(report, words)
    if any(model.cutoff and model.cutoff.held_out for model in report.models):
        notes.insert(0, words("page.cross_fitted", mark=CROSS_FITTED))
    if len(detailed) < len(report.models):
        notes.append(words("page.some_models", models=words.listing(words.names([model.name for model in detailed]))))
    rows = [[grid] for grid in metrics.metric_grids(report, ordered, words)]
    if len(report.models) == 1 and len(ordered) > _MOST_METRICS_IN_A_COLUMN:
        half = (len(ordered) + 1) // 2
        rows = [[metrics.by_metric(report, part, words) for part in (ordered[:half], ordered[half:])]]
    return Section(words("metrics"), rows, words.sentences(intro), notes)


def _beside(report: Report, first: Row, second: Row) -> list[Row]:
    """Two rows, or one if a single model would leave each half empty."""
    return [[*first, *second]] if len(report.models) == 1 else [first, second]


def _each(report: Report, models: list[ModelResult], kind: str) -> list[Plot]:
    """A plot apiece for those of `models` that can give it."""
    able = {model.name for model in models_with(report, kind)}
    return [Plot(report, kind, [model]) for model in models if model.name in able]


def _curves(report: Report, detailed: list[ModelResult]) -> list[Plot]:
    kinds = ("roc", "precision_recall", "ks", "gain", "lift", "det", "calibration")
    shared = [Plot(report, kind, models) for kind in kinds if (models := models_with(report, kind))]
    return shared + _each(report, detailed, "scores")


def _confusions(report: Report, models: list[ModelResult], words: Words) -> list[Row]:
    return [
        [breakdowns.confusions(report, model, words, _MOST_CONFUSIONS, by_share) for by_share in (False, True)]
        for model in models
    ]


def _slices(report: Report, words: Words) -> Section:
    columns = list(selection.slices_by_column(report).values())
    rows: list[Row] = [
        [
            breakdowns.slices(report, parts, words, MOST_SLICES),
            Plot(replace(report, slices=parts), "slices", selection.first_and_last(report.models, 2)),
        ]
        for parts in columns[:_MOST_SLICE_COLUMNS]
    ]
    left_out = sum(map(len, columns[_MOST_SLICE_COLUMNS:]))
    notes = [words("page.more", count=formats.count(left_out))] if left_out else []
    estimates = (each for part in report.slices for model in part.models.values() for each in model.values())
    with_intervals = any(not isnan(estimate.low) for estimate in estimates)
    return Section(words("slices"), rows, words("page.slices") if with_intervals else "", notes)
