"""Draw a section's plots on Matplotlib. The page draws with the same functions."""

from __future__ import annotations

from importlib import import_module

from matplotlib.axes import Axes

from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.display import fonts
from tallymark.display.chart import Chart
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message, joined
from tallymark.records import ModelResult


def draw(report: Report, kind: str, ax: Axes | None = None, lang: str = "en", model: str | None = None) -> Axes:
    """Draw one plot on `ax`, or on a new pyplot figure.

    Curves and slices show every model unless `model` names one. The other kinds show the best of a
    leaderboard, or else the last.
    """
    section, models = _chosen(report, kind, model)
    owns_figure = ax is None
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="constrained").add_subplot()
    chart = Chart(ax, report, models, report.words(lang), owns_figure)
    paint(section, kind, chart)
    if not fonts.cover(chart.texts()):
        fonts.warn_of_missing_font()
    return ax


def paint(section: Section, kind: str, chart: Chart) -> None:
    getattr(import_module(f"{type(section).__module__}.plots"), kind)(section, chart)
    # Names are text: `$x$` is no formula.
    for text in chart.texts():
        text.set_parse_math(False)
        text.set_usetex(False)


def _chosen(report: Report, kind: str, name: str | None) -> tuple[Section, list[ModelResult]]:
    homes: dict[str, Section] = {}
    for section in report.sections:  # Where several can draw a kind, the first that has it does.
        homes |= {each: section for each in section.plots if each not in homes or not homes[each].plotted(each, report)}
    if kind not in homes:
        raise InputError(
            "There is no plot of kind {kind!r}. Pass one of: {kinds}.",
            "没有 {kind!r} 这种图。可选：{kinds}。",
            kind=kind,
            kinds=joined(sorted(homes)),
        )
    names = [model.name for model in report.models]
    if name is not None and name not in names:
        raise InputError(
            "There is no model named {name!r}. Pass model= one of: {names}.",
            "没有名为 {name!r} 的模型。model= 可选：{names}。",
            name=name,
            names=listed(names, len(names)),
        )
    able = homes[kind].plotted(kind, report)
    if not (models := [model for model in report.models if model.name in able and name in (None, model.name)]):
        possible = [other for other, section in homes.items() if section.plotted(other, report)]
        raise InputError(
            "The {kind} plot{of_model} needs {needs}. Plots that this result can give: {possible}.",
            "{of_model}{kind} 图需要{needs}。此结果可绘制：{possible}。",
            kind=kind,
            of_model="" if name is None else Message(" of {name!r}", "{name!r} 的 ", name=name),
            needs=homes[kind].plots[kind],
            possible=joined(possible) if possible else Message("none", "无"),
        )
    return homes[kind], models
