"""The grid of rates and net benefit at each threshold."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from tallymark.analyses.decision_curve.benefit import AT_PREVALENCE
from tallymark.analyses.report import Report
from tallymark.display import formats
from tallymark.display.grids import Grid, cells
from tallymark.display.text import Words
from tallymark.records import Array

_RATES = ("recall", "specificity", "precision", "npv")
_BENEFITS = ("net_benefit", "net_benefit_of_all")


def grids(by_model: dict[str, dict[str, Array]], report: Report, words: Words, most: int) -> list[Grid]:
    found = []
    for model in report.detailed:
        if (columns := by_model.get(model.name)) is None:
            continue
        has_benefit = not np.isnan(columns["net_benefit"]).all()
        names = _RATES + _BENEFITS * has_benefit
        caption = report.caption(words("thresholds.caption"), model, words)
        found.append(_grid(columns, names, names, caption, words, most))
        if AT_PREVALENCE[0] in columns:
            adjusted = AT_PREVALENCE[: 2 + has_benefit]
            caption = report.caption(
                words("thresholds.at", share=formats.percent(report.prevalence or 0)), model, words
            )
            found.append(_grid(columns, adjusted, ("precision", "npv", "net_benefit"), caption, words, most))
    return found


def _grid(
    columns: dict[str, Array], names: tuple[str, ...], titles: tuple[str, ...], caption: str, words: Words, most: int
) -> Grid:
    leading: list[tuple[str, Callable[[float], str]]] = [("threshold", partial(formats.score, in_full=True))]
    leading += [("flagged", formats.percent)] * (names == _RATES)  # There is no room for it beside net benefit.
    shown = leading + [(name, formats.UNITLESS) for name in names]
    count = len(columns["threshold"])
    rows = [cells(*(write(columns[name][at]) for name, write in shown)) for at in range(min(count, most))]
    header = [words(key) for key in (*(name for name, _ in leading), *titles[: len(names)])]
    return Grid(header, rows, caption, [words("page.more", count=formats.count(count - most))] * (count > most))
