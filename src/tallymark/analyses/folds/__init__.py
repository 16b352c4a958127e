"""Each fold's own metrics, their spread, and the folds that a mean leaves out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tallymark.analyses.folds.sentences import say
from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.display import formats
from tallymark.display.grids import Grid, cells
from tallymark.display.parts import Part
from tallymark.display.tables import Table, Values
from tallymark.display.text import Words
from tallymark.inference.fold_estimator import MeanOverFolds
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import series
from tallymark.records import Array, Finding

_MOST_ON_SCREEN = 3  # models


@dataclass
class Folds(Section):
    sentences = say

    rows: dict[str, int]  # by fold
    values: dict[str, dict[str, Array]]  # by model and metric, with one for each fold
    findings: Sequence[Finding] = ()

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        section = cls({}, {})
        for model, estimators in measured.estimators.items():
            for metric in measured.metrics:
                if isinstance(estimator := estimators.get(metric.name), MeanOverFolds):
                    section.rows = section.rows or {part.name: len(part.places) for part in estimator.parts[0]}
                    section.values.setdefault(model.name, {})[metric.name] = estimator.of_parts(metric)
        section.findings = list(section._left_out(measured))
        return section

    def _left_out(self, measured: Measurements) -> Iterator[Finding]:
        """Metrics that lack the same folds are told together."""
        alike: dict[tuple[str, ...], list[object]] = {}
        for metric in measured.metrics:
            each = [np.isnan(own[metric.name]) for own in self.values.values() if metric.name in own]
            if gaps := [own for own in each if own.any() and not own.all()]:
                names = np.array(list(self.rows))[np.logical_or.reduce(gaps)]
                alike.setdefault(tuple(f"({name})" if ", " in name else name for name in names.tolist()), []).append(
                    metric.caption
                )
        for names, metrics in list(alike.items())[:3]:
            yield Finding(
                "undefined_fold", say("finding.undefined_fold", metrics=series(metrics), folds=series(names, 5))
            )

    def tables(self, report: Report) -> dict[str, Table]:
        names, absent = [metric.name for metric in report.metrics], np.full(len(self.rows), np.nan)
        named: dict[str, Values] = {"fold": list(self.rows), "rows": list(self.rows.values())}
        parts = {model: named | {name: own.get(name, absent) for name in names} for model, own in self.values.items()}
        return {"folds": Table.of_models({"fold": str, "rows": int} | dict.fromkeys(names, float), parts)}

    def screen(self, report: Report, words: Words) -> list[Grid]:
        return self._spread(report.with_fewer_models(_MOST_ON_SCREEN), words)

    def page(self, report: Report, words: Words) -> list[Part]:
        return [Part(words("folds"), [self._spread(report, words)], intro=words("page.folds"), is_asked=True)]

    def _spread(self, report: Report, words: Words) -> list[Grid]:
        headline, rows = report.metrics[0], []
        for model in [report.model(each.model) for each in report.leaderboard] or report.models:
            values = self.values.get(model.name, {}).get(headline.name, np.empty(0))
            if len(values := values[~np.isnan(values)]) > 1:
                figures = values.mean(), values.std(ddof=1), values.min(), values.max()
                rows.append(cells(words.name(model.name), *(report.scale(headline)(each) for each in figures)))
        header = [words(key) for key in ("model", "folds.mean", "folds.spread", "folds.lowest", "folds.highest")]
        caption = words("folds.caption", metric=headline.title, count=formats.count(len(self.rows)))
        return [Grid(header, rows, caption)] if rows else []
