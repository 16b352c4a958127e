"""Whether probabilities come true as often as they say: along their range, and in each slice."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import isfinite, nan
from typing import Self

import numpy as np

from tallymark.analyses.calibration import findings, testing
from tallymark.analyses.calibration.sentences import say
from tallymark.analyses.calibration.testing import Rates
from tallymark.analyses.report import Report
from tallymark.analyses.section import MOST_CURVES, NEEDS_PROBABILITIES, Section
from tallymark.catalogue.record import CalibrationMetric, FitMetric
from tallymark.display import formats
from tallymark.display.grids import Cell, Grid, cells
from tallymark.display.parts import Part, Series, SheetChart
from tallymark.display.tables import Table, Values, kinds_of
from tallymark.display.text import Words
from tallymark.engine.groups import Group, group_name
from tallymark.engine.tallies import present
from tallymark.formulas import probabilities
from tallymark.formulas.probabilities import Bins
from tallymark.formulas.ranking import Scan
from tallymark.kernels.threads import map_if_large
from tallymark.measuring.measurements import Measurements
from tallymark.records import Array, Finding
from tallymark.tasks.scoring_model import ScoringModel

_RATES = {"rows": int} | kinds_of(float, "predicted observed low high")
_MOST_ON_SCREEN, _MOST_ON_PAGE = 8, 40  # slices


@dataclass
class Calibration(Section):
    sentences = say
    plots = {"calibration": NEEDS_PROBABILITIES}

    by_model: dict[str, Rates]  # in bins of about equal count
    is_of_confidence: bool  # in the predicted class, as opposed to the probability of the positive one
    is_asked: bool
    slices: list[Group]
    in_slices: dict[str, tuple[Rates, Array]]  # with their p-values
    findings: Sequence[Finding]

    @staticmethod
    def scan(model: ScoringModel) -> Scan[Bins] | None:
        if not model.has_probabilities:
            return None
        return probabilities.bins(testing.fine_edges(*np.add(model.ends, model.is_lower)), float(model.is_lower))

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        data, inflation = measured.data, measured.inflation
        of_confidence = {
            model.name: probabilities.bins(testing.fine_edges(*tally.ends())).over(tally)
            for model in measured.models
            if (tally := model.tallies.confidence) is not None and model.has_probabilities
        }
        scored = measured.scanned(cls.scan)
        found = of_confidence or {model.name: own for model, own in scored.items()}
        bins = {name: testing.occupied(own) for name, own in found.items()}
        slices = [
            group
            for column in data.schema.slice_columns
            for group in data.slices_by(column)
            if group in data.tallies.groups
        ]
        in_slices = {model.name: _in_slices(model, slices) for model in scored if slices}
        is_tested = isfinite(inflation)
        tests = {
            name: testing.binomial_p_values(own, inflation) if is_tested else own.rows * nan
            for name, own in in_slices.items()
        }
        judged = {name: own for name, own in bins.items() if name not in measured.backwards and is_tested}
        confidence = data.options.confidence
        return cls(
            {name: testing.rates(testing.of_equal_count(own), inflation, confidence) for name, own in bins.items()},
            bool(of_confidence),
            any(isinstance(metric, FitMetric | CalibrationMetric) for metric in data.options.asked),
            slices,
            {name: (testing.rates(own, inflation, confidence), tests[name]) for name, own in in_slices.items()},
            [
                *findings.of_models(judged, inflation, bool(of_confidence)),
                *findings.of_slices(
                    slices, {name: own for name, own in in_slices.items() if name in judged}, inflation
                ),
            ],
        )

    def tables(self, report: Report) -> dict[str, Table]:
        named: dict[str, Values] = {
            "column": [group[0].column for group in self.slices],
            "value": [group[0].value for group in self.slices],
        }
        of_slices = {
            model: named | own._asdict() | {"p_value": p_values} for model, (own, p_values) in self.in_slices.items()
        }
        return {
            "calibration": Table.of_models(_RATES, {model: own._asdict() for model, own in self.by_model.items()}),
            "slice_calibration": Table.of_models(
                kinds_of(str, "column value") | _RATES | {"p_value": float}, of_slices
            ),
        }

    def page(self, report: Report, words: Words) -> list[Part]:
        plots, grids = self.plot_of_all("calibration", report), self._grids(report, words, _MOST_ON_PAGE)
        if not (grids or self.is_asked or report.reference_rows):
            return [Part(words("curves"), gallery=plots)]
        rows = report.beside(plots, grids[:1]) if len(grids) > 1 else [[*grids, *plots]]
        return [Part(words("calibration"), [*rows, *([grid] for grid in grids[1:])], is_asked=True)]

    def screen(self, report: Report, words: Words) -> list[Grid]:
        return self._grids(report, words, _MOST_ON_SCREEN)[-1:] if self.is_asked else []

    def sheet_charts(self, report: Report, words: Words) -> list[SheetChart]:
        drawn = {model.name: own for model in report.leading(MOST_CURVES) if (own := self.by_model.get(model.name))}
        if not drawn:
            return []
        series = [
            Series(words.name(name), own.predicted.tolist(), own.observed.tolist()) for name, own in drawn.items()
        ]
        ends = [0.0, max(float(own.predicted.max()) for own in drawn.values())]
        titles = map(words, ("plot.calibration", "plot.mean_prediction", "plot.observed_rate"))
        return [
            SheetChart(
                next(titles), next(titles), next(titles), [*series, Series(words("plot.perfect"), ends, ends, True)]
            )
        ]

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return self.by_model

    def _grids(self, report: Report, words: Words, most: int) -> list[Grid]:
        grids = []
        for model in (model for model in report.detailed if model.name in self.in_slices):
            own, p_values = self.in_slices[model.name]
            shown = np.sort(p_values.argsort(kind="stable")[:most])
            names = words.names([words.of(group_name(self.slices[at])) for at in shown])
            rows = [
                [
                    *cells(name, formats.count(own.rows[at]), formats.rate(own.predicted[at])),
                    _observed(own, at),
                    Cell(formats.p_value(p_values[at])),
                ]
                for at, name in zip(shown, names, strict=True)
            ]
            header = [words(key) for key in ("slice", "rows", "predicted", "observed", "p_value")]
            key = "calibration.slices" if len(shown) == len(p_values) else "calibration.some_slices"
            caption = report.caption(words(key, shown=len(shown), total=formats.count(len(p_values))), model, words)
            grids.append(Grid(header, rows, caption, [words("calibration.test")]))
        return grids


def _in_slices(model: ScoringModel, slices: list[Group]) -> Bins:
    whole = probabilities.bins(np.empty(0), float(model.is_lower))
    tallies = [present(own.scores) for own in model.in_groups(slices)]
    return Bins(*np.hstack(map_if_large(whole.over, tallies, model.data.whole.size.rows)))


def _observed(rates: Rates, at: int) -> Cell:
    limits = (formats.rate(rates.low[at]), formats.rate(rates.high[at])) if isfinite(rates.low[at]) else None
    return Cell(formats.rate(rates.observed[at]), limits)
