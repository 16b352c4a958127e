"""The grid of rates and net benefit at each threshold."""

from __future__ import annotations

import numpy as np

from tallymark.analyses.report import Report
from tallymark.display import formats
from tallymark.display.grids import Grid, cells
from tallymark.display.text import Words
from tallymark.records import Array

_RATES = ("precision", "recall", "specificity")
_BENEFITS = ("net_benefit", "net_benefit_of_all")


def grids(by_model: dict[str, dict[str, Array]], report: Report, words: Words, most: int) -> list[Grid]:
    found = []
    for model in report.detailed:
        if (columns := by_model.get(model.name)) is None:
            continue
        has_benefit = not np.isnan(columns["net_benefit"]).all()
        names = _RATES + _BENEFITS * has_benefit
        rows = [
            cells(formats.score(threshold, in_full=True), formats.percent(columns["flagged"][at]))
            + cells(*(formats.UNITLESS(columns[name][at]) for name in names))
            for at, threshold in enumerate(columns["threshold"][:most])
        ]
        more = len(columns["threshold"]) - most
        notes = [words("page.more", count=formats.count(more))] * (more > 0)
        header = [words("threshold"), words("flagged"), *map(words, names)]
        found.append(Grid(header, rows, report.caption(words("thresholds.caption"), model, words), notes))
    return found
