"""A binary score at every threshold: its curves, its deciles and its distribution."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from tallymark.analyses.curves import points
from tallymark.analyses.curves.records import Curve, Deciles, Histogram
from tallymark.analyses.curves.sentences import say
from tallymark.analyses.report import Report
from tallymark.analyses.section import NEEDS_SCORES, Section
from tallymark.display import formats
from tallymark.display.grids import Cell, Grid, cells, share_cell
from tallymark.display.parts import Part
from tallymark.display.tables import Table, kinds_of
from tallymark.display.text import Words
from tallymark.inputs.rows import FOLD
from tallymark.measuring.measurements import Measurements
from tallymark.records import ModelResult

_CURVES = ("roc", "precision_recall", "ks", "gain", "lift", "det")


@dataclass
class Curves(Section):
    sentences = say
    plots = dict.fromkeys((*_CURVES, "scores"), NEEDS_SCORES)
    scan = staticmethod(points.points_scan)

    curves: dict[str, Curve]
    deciles: dict[str, Deciles]
    histograms: dict[str, Histogram]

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
        )

    def tables(self, report: Report) -> dict[str, Table]:
        kinds = kinds_of(float, "score_from score_to") | kinds_of(report.count_kind, "rows positives")
        parts = {model: bands._asdict() for model, bands in self.deciles.items()}
        return {"deciles": Table.of_models(kinds | kinds_of(float, "rate lift capture ks"), parts)}

    def page(self, report: Report, words: Words) -> list[Part]:
        plots = [plot for kind in _CURVES for plot in self.plot_of_all(kind, report)]
        grids = [[self._grid(report, model, words)] for model in report.detailed]
        return [
            Part(words("curves"), gallery=plots + self.plot_of_each("scores", report)),
            Part(words("deciles"), grids),
        ]

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return self.curves if kind in _CURVES else self.histograms

    def _grid(self, report: Report, model: ModelResult, words: Words) -> Grid | None:
        if (bands := self.deciles.get(model.name)) is None:
            return None
        rows = [
            [
                Cell(words("range", low=formats.score(low), high=formats.score(high))),
                *cells(formats.count(bands.rows[band]), formats.count(bands.positives[band])),
                *cells(formats.percent(bands.rate[band]), formats.Scale(2)(bands.lift[band])),
                share_cell(bands.capture[band]),
                Cell(formats.UNITLESS(bands.ks[band])),
            ]
            for band, (low, high) in enumerate(map(sorted, zip(bands.score_from, bands.score_to, strict=True)))
        ]
        header = [words(key) for key in ("score", "rows", "positives", "positive_rate", "lift", "captured", "ks")]
        return Grid(header, rows, report.caption(words("deciles.caption"), model, words))
