"""The metrics of each model beside the trivial predictor's, and the differences between models."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from tallymark.analyses.comparison import layout
from tallymark.analyses.comparison.findings import no_better_than_trivial, ranks_backwards
from tallymark.analyses.comparison.sentences import say
from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.display.estimates import (
    COMPARISON,
    ESTIMATE,
    comparison_json,
    comparison_row,
    estimate_row,
    estimates_json,
)
from tallymark.display.parts import Part
from tallymark.display.tables import Json, Table, kinds_of, plain_numbers
from tallymark.display.text import Words
from tallymark.measuring.measurements import Measurements
from tallymark.records import Finding


@dataclass
class Metrics(Section):
    """The figures themselves are in the report, since the verdict and checks need them."""

    sentences = say

    findings: Sequence[Finding]

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        return cls([*ranks_backwards(measured), *no_better_than_trivial(measured)])

    def tables(self, report: Report) -> dict[str, Table]:
        estimates = [
            {"model": model.name, "metric": name, "trivial": report.trivial.get(name)} | estimate_row(estimate)
            for model in report.models
            for name, estimate in model.metrics.items()
        ]
        return {
            "metrics": Table.of_rows(kinds_of(str, "model metric") | ESTIMATE | {"trivial": float}, estimates),
            "comparisons": Table.of_rows(COMPARISON, [comparison_row(each) for each in report.comparisons]),
        }

    def json(self, report: Report, lang: str) -> Json:
        return {
            "models": {model.name: estimates_json(model.metrics, lang) for model in report.models},
            "trivial": {"name": report.trivial_name.render(lang), "metrics": plain_numbers(report.trivial)},
            "comparisons": [comparison_json(each, lang) for each in report.comparisons],
        }

    def page(self, report: Report, words: Words) -> list[Part]:
        return [layout.on_page(report, words)]

    def markdown(self, report: Report, words: Words) -> list[Part]:
        rows = [[grid] for grid in layout.metric_grids(report, report.prominent, words)]
        notes = [words("trivial_is")] * bool(report.trivial) + layout.correction_notes(report, words)
        return [Part(words("metrics"), rows, notes=notes)]
