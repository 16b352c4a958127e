"""A binary score at every threshold: its curves, its deciles and its distribution."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from tallymark.analyses.curves import bands, points
from tallymark.analyses.curves.records import Curve, Deciles, Histogram
from tallymark.analyses.curves.sentences import say
from tallymark.analyses.report import Report
from tallymark.analyses.section import MOST_CURVES, NEEDS_SCORES, Section
from tallymark.display.grids import Grid
from tallymark.display.parts import Part, Series, SheetChart
from tallymark.display.tables import Table
from tallymark.display.text import Words
from tallymark.inputs.rows import FOLD
from tallymark.measuring.measurements import Measurements

_CURVES = ("roc", "precision_recall", "ks", "gain", "lift", "det", "tradeoff")
_SHEET_POINTS = 100


@dataclass
class Curves(Section):
    sentences = say
    plots = dict.fromkeys((*_CURVES, "scores"), NEEDS_SCORES)
    scan = staticmethod(points.points_scan)

    curves: dict[str, Curve]
    deciles: dict[str, Deciles]
    histograms: dict[str, Histogram]
    with_edges: frozenset[str]  # the models whose bands are not their own deciles
    are_bands_asked: bool

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        found = measured.scanned(cls.scan).items()
        ranked = (
            [(model, points.over_folds(model)) for model, _ in found] if FOLD in measured.data.schema.titles else found
        )
        return cls(
            {model.name: curve for model, own in ranked if (curve := points.curve(model, own, measured.inflation))},
            {model.name: points.deciles(model, own) for model, own in ranked},
            {model.name: points.histogram(model, own) for model, own in found},
            frozenset(model.name for model, _ in found if model.edges is not None),
            bool(measured.data.options.bands),
        )

    def tables(self, report: Report) -> dict[str, Table]:
        parts = {model: own._asdict() for model, own in self.deciles.items()}
        return {"deciles": Table.of_models(bands.kinds(report.count_kind), parts)}

    def page(self, report: Report, words: Words) -> list[Part]:
        plots = [plot for kind in _CURVES for plot in self.plot_of_all(kind, report)]
        title = words("bands" if self.with_edges else "deciles")
        return [
            Part(words("curves"), gallery=plots + self.plot_of_each("scores", report)),
            Part(title, [[grid] for grid in self._grids(report, words)], is_asked=self.are_bands_asked),
        ]

    def screen(self, report: Report, words: Words) -> list[Grid]:
        return self._grids(report, words)[-1:] if self.are_bands_asked else []

    def sheet_charts(self, report: Report, words: Words) -> list[SheetChart]:
        charts, drawn = [], [model for model in report.leading(MOST_CURVES) if model.name in self.curves]
        for kind, x, y, titles in (
            ("roc", "fpr", "tpr", ("plot.fpr", "plot.tpr")),
            ("gain", "flagged", "tpr", ("plot.flagged", "plot.captured")),
        ):
            each = [Series(words.name(model.name), *_thinned(self.curves[model.name], x, y)) for model in drawn]
            charts += (
                [SheetChart(words(f"plot.{kind}"), words(titles[0]), words(titles[1]), each, highest=1)] if each else []
            )
        for model in (model for model in report.detailed if model.name in self.deciles):
            own = self.deciles[model.name]
            names = bands.names(own, model.name in self.with_edges, words)
            series = [
                Series(words(key), names, values.tolist())
                for key, values in (("positive_rate", own.rate), ("cumulative_rate", own.cumulative_rate))
            ]
            charts.append(
                SheetChart(
                    report.caption(words("bands"), model, words),
                    words("score"),
                    words("positive_rate"),
                    series,
                    "column",
                )
            )
        return charts

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return self.curves if kind in _CURVES else self.histograms

    def _grids(self, report: Report, words: Words) -> list[Grid]:
        return [
            bands.grid(
                own, model.name in self.with_edges, report.caption(words("deciles.caption"), model, words), words
            )
            for model in report.detailed
            if (own := self.deciles.get(model.name))
        ]


def _thinned(curve: Curve, x: str, y: str) -> tuple[list[float], list[float]]:
    kept = np.unique(np.linspace(0, len(curve.tpr) - 1, _SHEET_POINTS).astype(int))
    return getattr(curve, x)[kept].tolist(), getattr(curve, y)[kept].tolist()
