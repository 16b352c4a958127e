"""Later rows against those that the models were developed on, and the course of a metric over time."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tallymark.analyses.curves import bands
from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.analyses.slices import Slices
from tallymark.analyses.slices.records import Slice, by_column
from tallymark.analyses.stability import findings, layout
from tallymark.analyses.stability.measuring import gaps, samples
from tallymark.analyses.stability.records import Gap, Sample
from tallymark.analyses.stability.sentences import say
from tallymark.display.estimates import estimates_json
from tallymark.display.grids import Grid
from tallymark.display.parts import Part, Plot, Row, Series, SheetChart
from tallymark.display.tables import Json, Table, kinds_of, plain
from tallymark.display.text import Words
from tallymark.engine.data import TalliedData
from tallymark.inputs.words import as_number, dates_in, is_code
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Message
from tallymark.records import Finding

_PERIODS = re.compile(r"date|day|week|month|quarter|year|period|vintage|cohort|日期|周|月|季|年|期", re.IGNORECASE)
_LEAST_PERIODS, _MOST_PERIODS = 3, 400


@dataclass
class Stability(Section):
    sentences = say
    plots = {
        "trend": Message(
            "slices that have an order, such as months: pass by=", "有先后顺序的分组（如月份）：请传入 by="
        )
    }

    conditions: tuple[str, ...]
    samples: list[Sample]  # with the development rows first
    gaps: list[Gap]
    ordered: dict[str, bool]  # the slice columns that have an order, and whether it is that of time. Those come first.
    findings: Sequence[Finding]

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        data = measured.data
        ordered = dict(sorted(_ordered_columns(data), key=lambda pair: not pair[1]))
        section = cls(tuple(str(each) for each in data.schema.reference if each.column), [], [], ordered, [])
        if data.reference is not None:
            section.samples = samples(measured, data.reference)
            section.gaps = list(gaps(measured, section.samples[0]))
            section.findings = [
                *findings.overfitted(measured, data.reference, section.gaps),
                *findings.score_shift(measured),
            ]
        section.findings = [*section.findings, *findings.outcomes_pending(data)]
        return section

    def periods(self, report: Report) -> list[Slice]:
        """Of the first ordered column."""
        parts = (
            own for own in by_column(report.section(Slices).slices) if own[0].column == next(iter(self.ordered), None)
        )
        return [part for part in next(parts, []) if part.value is not None]

    def tables(self, report: Report) -> dict[str, Table]:
        names = [metric.name for metric in report.metrics]
        facts = kinds_of(int, "rows pending positives") | {"positive_rate": float}
        of_samples = [
            {"model": model.name, "sample": sample.name}
            | {name: getattr(sample, name) for name in facts}
            | {name: estimate.value for name, estimate in sample.models[model.name].items()}
            for model in layout.sampled(self.samples, report.models)
            for sample in self.samples
        ]
        leading = kinds_of(str, "model sample")
        of_gaps = kinds_of(str, "model metric") | kinds_of(float, "reference value gap low high")
        return {
            "samples": Table.of_rows(leading | facts | dict.fromkeys(names, float), of_samples),
            "gaps": Table.of_rows(of_gaps, [gap._asdict() for gap in self.gaps]),
            "band_shares": Table.of_rows(
                leading | kinds_of(float, "score_from score_to rows share"), self._bands(report, "shares")
            ),
            "bands": Table.of_rows(leading | bands.kinds(report.count_kind), self._bands(report, "bands")),
        }

    def _bands(self, report: Report, kind: str) -> list[dict[str, object]]:
        return [
            {"model": model.name, "sample": sample.name} | dict(zip(own._fields, band, strict=True))
            for model in report.models
            for sample in self.samples
            if (own := getattr(sample, kind).get(model.name))
            for band in zip(*(values.tolist() for values in own), strict=True)
        ]

    def json(self, report: Report, lang: str) -> Json:
        reference = None
        for sample in self.samples[:1]:
            reference = {
                name: plain(getattr(sample, name)) for name in ("rows", "pending", "positives", "positive_rate")
            } | {
                "conditions": list(self.conditions),
                "models": {model: estimates_json(own, lang) for model, own in sample.models.items()},
            }
        return {"pending": report.pending, "reference": reference, **super().json(report, lang)}

    def screen(self, report: Report, words: Words) -> list[Grid]:
        return [layout.by_sample(self.samples, report, words)] if self.samples else []

    def page(self, report: Report, words: Words) -> list[Part]:
        in_time = [replace(self, ordered={column: True}) for column, is_time in self.ordered.items() if is_time]
        trends: Row = [Plot(section, "trend", report.detailed) for section in in_time[:2]]
        if not self.samples:
            return [Part(words("slices"), [trends])]
        models = layout.sampled(self.samples, report.detailed)
        rows: list[Row] = [[layout.of_model(self.samples, model, report, words)] for model in models]
        rows += [[layout.of_gaps(self.gaps, model, report, words) for model in models], trends]
        rows.append([layout.of_shares(self.samples, model, report, words) for model in models])
        grids = [
            [bands.grid(own, True, report.caption(words.name(words.of(sample.name)), model, words), words)]
            for model in report.detailed
            for sample in self.samples
            if (own := sample.bands.get(model.name))
        ]
        return [
            Part(words("stability"), rows, intro=words("page.stability"), is_asked=True),
            Part(words("sample_bands"), grids, is_detail=True),
        ]

    def sheet_charts(self, report: Report, words: Words) -> list[SheetChart]:
        charts, metric, periods = [], report.of_slices, self.periods(report)
        if periods and self.ordered[periods[0].column]:
            names = words.names([part.value for part in periods])
            series = [
                Series(
                    words.name(model.name),
                    names,
                    [own.value if (own := part.models[model.name].get(metric.name)) else np.nan for part in periods],
                )
                for model in report.detailed
            ]
            column = words.name(periods[0].column)
            charts.append(
                SheetChart(
                    words("plot.trend", metric=metric.title, column=column),
                    column,
                    words.of(metric.title),
                    series,
                    "line",
                )
            )
        for model in report.detailed:
            if self.samples and model.name in self.samples[0].shares:
                names = bands.names(self.samples[0].shares[model.name], True, words)
                series = [
                    Series(words.of(each.name), names, each.shares[model.name].share.tolist()) for each in self.samples
                ]
                title = report.caption(words("plot.band_shares"), model, words)
                charts.append(SheetChart(title, words("score"), words("share"), series, "column"))
        return charts

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return [model.name for model in report.models if self.ordered and report.slice_metric in model.metrics]


def _ordered_columns(data: TalliedData) -> Iterator[tuple[str, bool]]:
    for column in data.schema.slice_columns:
        values = [str(group[0].value) for group in data.slices_by(column) if group[0].value is not None]
        if not _LEAST_PERIODS <= len(values) <= _MOST_PERIODS:
            continue
        are_dates = dates_in(values) is not None
        if (
            are_dates
            or column in dict(data.schema.slice_orders)
            or all(as_number(each) is not None or is_code(each) for each in values)
        ):
            yield column, are_dates or bool(_PERIODS.search(column))
