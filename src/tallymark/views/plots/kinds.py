"""The kinds of plot: what each needs, and the function that draws it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from matplotlib.axes import Axes

from tallymark.records import ModelResult, Report
from tallymark.views.plots import curves, fonts, matrix, regression, slices, thresholds
from tallymark.views.plots.chart import Chart
from tallymark.views.text import Words


@dataclass(frozen=True, slots=True)
class Kind:
    paint: Callable[[Chart], None]
    part: str  # the field of `ModelResult` that it shows


_KINDS = {
    "confusion_matrix": Kind(matrix.confusion_matrix, "confusion"),
    "roc": Kind(curves.roc, "curve"),
    "precision_recall": Kind(curves.precision_recall, "curve"),
    "ks": Kind(curves.ks, "curve"),
    "det": Kind(curves.det, "curve"),
    "gain": Kind(curves.gain, "curve"),
    "lift": Kind(curves.lift, "curve"),
    "calibration": Kind(curves.calibration, "calibration"),
    "scores": Kind(thresholds.scores, "histogram"),
    "cutoff": Kind(thresholds.cutoff, "curve"),
    "residuals": Kind(regression.residuals, "points"),
    "predicted_vs_actual": Kind(regression.predicted_vs_actual, "points"),
    "slices": Kind(slices.slices, "metrics"),
}
KINDS: tuple[str, ...] = tuple(_KINDS)

_SCORES = "a binary task with both classes present and its scores: pass score="
_NEEDS = {
    "confusion": "one predicted class per row: pass pred=, or score= with cutoff=",
    "curve": _SCORES,
    "histogram": _SCORES,
    "calibration": "predicted probabilities: pass score= with every value between 0 and 1",
    "points": "the rows of a regression: pass numbers as pred=, with task='regression'",
    "metrics": "slices: pass by=",
}


def draw(report: Report, kind: str, ax: Axes | None = None, lang: str = "en", model: str | None = None) -> Axes:
    """Draw one plot on `ax`, or on a new pyplot figure.

    Curves and slices show every model unless `model` names one. The other kinds show the last by default.
    """
    words, models = Words(lang), _chosen_models(report, kind, model)
    owns_figure = ax is None
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="constrained").add_subplot()
    chart = Chart(ax, report, models, words, owns_figure)
    paint(chart, kind)
    if not fonts.cover(chart.texts()):
        fonts.warn_of_missing_font()
    return ax


def paint(chart: Chart, kind: str) -> None:
    _KINDS[kind].paint(chart)
    # Names are text: `$x$` is no formula.
    for text in chart.texts():
        text.set_parse_math(False)
        text.set_usetex(False)


def models_with(report: Report, kind: str) -> list[ModelResult]:
    """The models that have what this kind shows."""
    if kind == "slices" and not report.slices:
        return []
    return [model for model in report.models if getattr(model, _KINDS[kind].part) is not None]


def _chosen_models(report: Report, kind: str, name: str | None) -> list[ModelResult]:
    if kind not in _KINDS:
        raise ValueError(f"There is no plot of kind {kind!r}. Pass one of: {', '.join(KINDS)}.")
    names = [model.name for model in report.models]
    if name is not None and name not in names:
        raise ValueError(f"There is no model named {name!r}. Pass model= one of: {', '.join(map(repr, names))}.")
    models = [model for model in models_with(report, kind) if name in (None, model.name)]
    if not models:
        subject = f"The {kind} plot" if name is None else f"The {kind} plot of {name!r}"
        possible = ", ".join(other for other in KINDS if models_with(report, other)) or "none"
        raise ValueError(f"{subject} needs {_NEEDS[_KINDS[kind].part]}. Plots that this result can give: {possible}.")
    return models
