"""Each class against the rest, for a model with a score for every class or label."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from tallymark.analyses.calibration import testing
from tallymark.analyses.calibration.testing import Rates
from tallymark.analyses.report import Report
from tallymark.analyses.section import NEEDS_PROBABILITIES, NEEDS_SCORES, Section
from tallymark.display.parts import Part
from tallymark.display.text import Words
from tallymark.formulas import probabilities, ranking
from tallymark.formulas.ranking import Scan, scan_together
from tallymark.kernels.threads import map_if_large
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Phrasebook
from tallymark.records import Array, Label
from tallymark.tallies.scores import Scannable, Span

say = Phrasebook(
    {
        "plot.macro": ("Macro average", "宏平均"),
        "plot.other_classes": ("{count} other classes", "其余 {count} 个类别"),
    }
)
SHARES = np.unique(np.concatenate([np.linspace(0, 1, 101), np.geomspace(1e-4, 0.01, 12)]))
EDGES = testing.fine_edges(1e-3, 1 - 1e-3)[::4]


class ClassCurve(NamedTuple):
    label: Label
    roc_auc: float
    average_precision: float
    tp: Array  # at some thresholds, from flagging none to all
    fp: Array
    calibration: Rates | None


@dataclass
class ClassCurves(Section):
    sentences = say
    plots = {"roc": NEEDS_SCORES, "precision_recall": NEEDS_SCORES, "calibration": NEEDS_PROBABILITIES}

    by_model: dict[str, list[ClassCurve]]  # of the classes that some rows have and some lack

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        data, found = measured.data, {}
        for model in (model for model in measured.models if model.tallies.class_scores):
            tallies = dict(
                zip(
                    dict(data.task.score_classes).get(model.name, data.classes), model.tallies.class_scores, strict=True
                )
            )
            each = [
                (label, tallies[label])
                for label in data.classes
                if label in tallies and all(tallies[label].totals()["weight"])
            ]
            found[model.name] = map_if_large(
                partial(_curve, model.has_probabilities), each, data.whole.size.rows * len(each)
            )
        return cls({name: curves for name, curves in found.items() if curves})

    def page(self, report: Report, words: Words) -> list[Part]:
        return [
            Part(words("curves"), gallery=[plot for kind in self.plots for plot in self.plot_of_each(kind, report)])
        ]

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        firsts = ((name, curves[0]) for name, curves in self.by_model.items())
        return [name for name, first in firsts if (first.calibration if kind == "calibration" else len(first.tp))]


def _curve(has_probabilities: bool, of_class: tuple[Label, Scannable]) -> ClassCurve:
    label, tally = of_class
    scans: dict[str, Scan[Any]] = {"auc": ranking.ROC_AUC, "precision": ranking.AVERAGE_PRECISION}
    scans["points"] = Scan(partial(_points, *tally.totals()["weight"]), np.hstack)
    if has_probabilities:
        scans["bins"] = probabilities.bins(EDGES)
    found = scan_together(tally, scans)
    rates = (
        testing.rates(testing.of_like_probability(testing.occupied(found["bins"])), 1.0, None)
        if has_probabilities
        else None
    )
    tp, fp = found["points"]
    return ClassCurve(label, found["auc"], found["precision"], np.append(0, tp), np.append(0, fp), rates)


def _points(positives: float, negatives: float, span: Span) -> Array:
    """Both sides of each crossing of a grid line."""
    _, tp, fp = span.steps()
    at = np.concatenate([side.searchsorted(SHARES * total) for side, total in ((tp, positives), (fp, negatives))])
    at = np.unique(np.clip(np.concatenate([at, at - 1, [len(tp)]]), 1, len(tp) - 1))
    return np.array([tp[at], fp[at]])
