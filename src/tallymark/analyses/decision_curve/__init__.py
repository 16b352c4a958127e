"""What acting on a score is worth at each threshold: the decision curve, and a table at the thresholds asked for."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from tallymark.analyses.decision_curve import layout
from tallymark.analyses.decision_curve.benefit import Benefit, at_thresholds, benefit, scan_of_risks
from tallymark.analyses.decision_curve.sentences import say
from tallymark.analyses.report import Report
from tallymark.analyses.section import NEEDS_PROBABILITIES, OwnOption, Section
from tallymark.display.grids import Grid
from tallymark.display.parts import Part
from tallymark.display.tables import Table, kinds_of
from tallymark.display.text import Words
from tallymark.engine.cutoff_rules import number_or_nan
from tallymark.engine.options import between_commas, one_or_many
from tallymark.measuring.measurements import Measurements
from tallymark.messages.errors import InputError, OptionError
from tallymark.records import Array
from tallymark.tasks.scoring_model import ScoringModel

MOST_THRESHOLDS = 1000
_MOST_ON_SCREEN, _MOST_ON_PAGE = 12, 40  # thresholds


def _checked_thresholds(given: object) -> tuple[float, ...]:
    """The command gives text, in which commas may separate several."""
    items = [
        part for item in one_or_many(given) for part in (between_commas(item) if isinstance(item, str) else [item])
    ]
    for item in items:
        if isinstance(item, bool) or not math.isfinite(number_or_nan(item)):
            raise OptionError(
                "{option.thresholds} has {item!r}, which is no finite number. Pass scores to cut at, such as 0.1.",
                "{option.thresholds} 中的 {item!r} 不是有限的数值。请传入作为阈值的分数，如 0.1。",
                item=item,
            )
    if not 0 < len(items) <= MOST_THRESHOLDS:
        raise OptionError(
            "{option.thresholds} has {count:,} values. Pass from 1 to {most:,}.",
            "{option.thresholds} 有 {count:,} 个值。请传入 1 至 {most:,} 个。",
            count=len(items),
            most=MOST_THRESHOLDS,
        )
    return tuple(dict.fromkeys(map(number_or_nan, items)))


@dataclass
class DecisionCurve(Section):
    sentences = say
    plots = {"decision_curve": NEEDS_PROBABILITIES}
    options = {"thresholds": OwnOption(_checked_thresholds, "SCORE", "a table of rates and net benefit at each")}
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
        return cls(curves, {model.name: at_thresholds(model, thresholds) for model in scoring})

    def tables(self, report: Report) -> dict[str, Table]:
        kinds = kinds_of(float, "threshold flagged") | kinds_of(report.count_kind, "tp fp fn tn")
        kinds |= kinds_of(float, "accuracy precision recall specificity npv f1 net_benefit net_benefit_of_all")
        return {"thresholds": Table.of_models(kinds, self.at_thresholds)}

    def page(self, report: Report, words: Words) -> list[Part]:
        grids = layout.grids(self.at_thresholds, report, words, _MOST_ON_PAGE)
        return [
            Part(words("curves"), gallery=self.plot_of_all("decision_curve", report)),
            Part(words("thresholds"), [[grid] for grid in grids]),
        ]

    def screen(self, report: Report, words: Words) -> list[Grid]:
        return layout.grids(self.at_thresholds, report, words, _MOST_ON_SCREEN)

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return self.curves
