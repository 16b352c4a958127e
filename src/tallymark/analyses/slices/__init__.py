"""The metrics of each slice, in natural order, and the slices that stand out."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import isnan, nan
from typing import Self

from tallymark.analyses.report import Report, comparison_of
from tallymark.analyses.section import Section
from tallymark.analyses.slices import layout
from tallymark.analyses.slices.findings import slice_findings
from tallymark.analyses.slices.measuring import measure_slices
from tallymark.analyses.slices.records import Slice, by_column
from tallymark.analyses.slices.sentences import say
from tallymark.display import formats
from tallymark.display.estimates import comparison_json, estimates_json
from tallymark.display.parts import Part, Plot, Row
from tallymark.display.tables import Json, Table, kinds_of, plain
from tallymark.display.text import Words
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Message
from tallymark.records import Comparison, Estimate, Finding

_MOST_COLUMNS = 6  # on the page
_MOST_BRIEF_SLICES = 20  # in Markdown
_UNDEFINED = Estimate(nan)
_NOT_COMPARED = Comparison("", "", "", nan)


@dataclass
class Slices(Section):
    sentences = say
    plots = {"slices": Message("slices: pass by=", "分组：请传入 by=")}

    slices: list[Slice]
    findings: Sequence[Finding]

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        slices = measure_slices(measured, measured.data.schema.slice_columns)
        return cls(slices, list(slice_findings(measured, slices)))

    def tables(self, report: Report) -> dict[str, Table]:
        """A row per slice and model. `low`, `high` and the comparison are about the headline."""
        names, rows = [metric.name for metric in report.metrics], []
        for part in self.slices:
            for model, estimates in part.models.items():
                headline = estimates.get(report.slice_metric, _UNDEFINED)
                versus = comparison_of(part.comparisons, model, report.slice_metric) or _NOT_COMPARED
                rows.append(
                    _facts(part)
                    | {"model": model, "low": headline.low, "high": headline.high, "p_value": versus.p_value}
                    | {"difference": versus.difference, "difference_low": versus.low, "difference_high": versus.high}
                    | {name: estimate.value for name, estimate in estimates.items()}
                )
        kinds = kinds_of(str, "column value") | kinds_of(int, "rows positives") | {"positive_rate": float, "model": str}
        kinds |= {"pending": int} if report.pending else {}
        kinds |= dict.fromkeys(names, float) | kinds_of(
            float, "low high difference difference_low difference_high p_value"
        )
        return {"slices": Table.of_rows(kinds, rows)}

    def json(self, report: Report, lang: str) -> Json:
        slices = [
            {name: plain(value) for name, value in _facts(part).items()}
            | {
                "models": {name: estimates_json(estimates, lang) for name, estimates in part.models.items()},
                "comparisons": [comparison_json(each, lang) for each in part.comparisons],
            }
            for part in self.slices
        ]
        return {"slices": slices}

    def page(self, report: Report, words: Words) -> list[Part]:
        columns, models = by_column(self.slices), report.detailed
        rows: list[Row] = [
            [layout.grid(report, parts, words, layout.MOST_SLICES), Plot(replace(self, slices=parts), "slices", models)]
            for parts in columns[:_MOST_COLUMNS]
        ]
        left_out = sum(map(len, columns[_MOST_COLUMNS:]))
        notes = [words("page.more", count=formats.count(left_out))] if left_out else []
        estimates = (each for part in self.slices for model in part.models.values() for each in model.values())
        intro = words("page.slices") if any(not isnan(estimate.low) for estimate in estimates) else ""
        return [Part(words("slices"), rows, intro=intro, notes=notes, is_asked=True)]

    def markdown(self, report: Report, words: Words) -> list[Part]:
        return [Part(words("slices"), [[layout.grid(report, self.slices, words, _MOST_BRIEF_SLICES)]], is_detail=True)]

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return self.slices[0].models if self.slices else ()


def _facts(part: Slice) -> dict[str, object]:
    return {name: getattr(part, name) for name in ("column", "value", "rows", "positives", "positive_rate", "pending")}
