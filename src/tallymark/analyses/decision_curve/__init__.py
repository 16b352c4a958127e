"""What acting on a score is worth at each threshold: the decision curve, and a table at the thresholds asked for."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Self

from tallymark.analyses.decision_curve import layout
from tallymark.analyses.decision_curve.benefit import AT_PREVALENCE, Benefit, at_thresholds, benefit, scan_of_risks
from tallymark.analyses.decision_curve.sentences import say
from tallymark.analyses.report import Report
from tallymark.analyses.section import NEEDS_PROBABILITIES, OwnOption, Section
from tallymark.display.grids import Grid
from tallymark.display.parts import Part
from tallymark.display.tables import Table, kinds_of
from tallymark.display.text import Words
from tallymark.engine.options import as_scores
from tallymark.measuring.measurements import Measurements
from tallymark.messages.errors import InputError
from tallymark.records import Array
from tallymark.tasks.scales import on_their_scales, require_on_a_scale
from tallymark.tasks.scoring_model import ScoringModel

_MOST_ON_SCREEN, _MOST_ON_PAGE = 12, 40  # thresholds


@dataclass
class DecisionCurve(Section):
    sentences = say
    plots = {"decision_curve": NEEDS_PROBABILITIES}
    options = {
        "thresholds": OwnOption(partial(as_scores, "thresholds"), "SCORE", "a table of rates and net benefit at each")
    }
    scan = staticmethod(scan_of_risks)

    curves: dict[str, Benefit]
    at_thresholds: dict[str, dict[str, Array]]  # each model's columns of the table

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        found = measured.scanned(cls.scan)
        curves = {model.name: benefit(model, flagged, measured.inflation) for model, flagged in found.items()}
        if not isinstance(thresholds := measured.data.options.of_analyses.get("thresholds"), tuple):
            return cls(curves, {})
        if not (scoring := [model for model in measured.models if isinstance(model, ScoringModel)]):
            raise InputError(
                "{option.thresholds} is for the scores of two classes, and there are none. "
                "Pass {option.score}, or leave it out.",
                "{option.thresholds} 仅适用于二分类的分数，而这里没有。请传入 {option.score}，或去掉该选项。",
            )
        require_on_a_scale("thresholds", thresholds, scoring)
        each = on_their_scales(thresholds, scoring).items()
        return cls(curves, {model.name: at_thresholds(model, own) for model, own in each})

    def tables(self, report: Report) -> dict[str, Table]:
        kinds = kinds_of(float, "threshold flagged") | kinds_of(report.count_kind, "tp fp fn tn")
        kinds |= kinds_of(float, "accuracy precision recall specificity npv f1 net_benefit net_benefit_of_all")
        if any(AT_PREVALENCE[0] in columns for columns in self.at_thresholds.values()):
            kinds |= dict.fromkeys(AT_PREVALENCE, float)
        return {"thresholds": Table.of_models(kinds, self.at_thresholds)}

    def page(self, report: Report, words: Words) -> list[Part]:
        grids = layout.grids(self.at_thresholds, report, words, _MOST_ON_PAGE)
        plots = self.plot_of_all("decision_curve", report)
        if not grids:
            return [Part(words("curves"), gallery=plots)]
        return [Part(words("thresholds"), [plots, *([grid] for grid in grids)], is_asked=True)]

    def screen(self, report: Report, words: Words) -> list[Grid]:
        return layout.grids(self.at_thresholds, report, words, _MOST_ON_SCREEN)

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return self.curves
