"""A regression's errors: point by point, and output by output."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from math import nan
from typing import Self

from tallymark.analyses.errors.sentences import say
from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.display import formats
from tallymark.display.grids import Cell, Grid
from tallymark.display.parts import Part
from tallymark.display.tables import Json, Table, kinds_of, plain_numbers
from tallymark.display.text import Words
from tallymark.inference.estimator import MeanOverParts
from tallymark.inputs.rows import TRUTH
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Message
from tallymark.records import ModelResult
from tallymark.tallies.summaries import Sample
from tallymark.tasks.model import Model

_NEEDS = Message(
    "the rows of a regression: pass numbers as pred=, with task='regression'",
    "回归任务的数据：请用 pred= 传入数值，并指定 task='regression'",
)
_MOST_OUTPUTS, _MOST_BRIEF_OUTPUTS = 40, 20

Outputs = dict[str, dict[str, float]]  # each output's metrics


@dataclass
class Errors(Section):
    sentences = say
    plots = {"residuals": _NEEDS, "predicted_vs_actual": _NEEDS}

    points: dict[str, Sample]
    outputs: dict[str, Outputs]  # if there are several

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        return cls(
            {model.name: model.tallies.points for model in measured.models if model.tallies.points is not None},
            {model.name: _outputs(measured, model) for model in measured.models if model.outputs > 1},
        )

    def tables(self, report: Report) -> dict[str, Table]:
        rows = [
            {"model": model, "output": output, "metric": metric, "value": value}
            for model, outputs in self.outputs.items()
            for output, values in outputs.items()
            for metric, value in values.items()
        ]
        return {"outputs": Table.of_rows(kinds_of(str, "model output metric") | {"value": float}, rows)}

    def json(self, report: Report, lang: str) -> Json:
        each = self.outputs.items()
        return {"outputs": {model: {name: plain_numbers(own[name]) for name in own} for model, own in each}}

    def page(self, report: Report, words: Words) -> list[Part]:
        rows = report.beside(self.plot_of_each("predicted_vs_actual", report), self.plot_of_each("residuals", report))
        rows += [[self.grid(report, model, words, _MOST_OUTPUTS)] for model in report.detailed]
        return [Part(words("errors"), rows, is_detail=True)]

    def markdown(self, report: Report, words: Words) -> list[Part]:
        return [Part(words("errors"), [[self.grid(report, report.focus, words, _MOST_BRIEF_OUTPUTS)]], is_detail=True)]

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return self.points

    def grid(self, report: Report, model: ModelResult, words: Words, most: int) -> Grid | None:
        """The metrics of each output."""
        outputs = self.outputs.get(model.name, {})
        shown = dict(list(outputs.items())[:most])
        if not shown:
            return None
        metrics = [metric for metric in report.prominent if any(metric.name in values for values in shown.values())]
        rows = []
        for name, values in zip(words.names(list(shown)), shown.values(), strict=True):
            row = [Cell(name)]
            for metric in metrics:
                value = values.get(metric.name, nan)
                row.append(Cell(formats.figure(value, metric)))
            rows.append(row)
        caption = words("outputs.all")
        if len(shown) < len(outputs):
            caption = words("outputs.first", shown=len(shown), total=formats.count(len(outputs)))
        header = [words("output"), *(words.of(metric.title) for metric in metrics)]
        return Grid(header, rows, report.caption(caption, model, words))


def _outputs(measured: Measurements, model: Model) -> Outputs:
    names = measured.data.schema.column_names.get(TRUTH) or map(str, range(model.outputs))
    estimators = measured.estimators[model]
    means = [
        (metric, each) for metric in measured.metrics if isinstance(each := estimators[metric.name], MeanOverParts)
    ]
    return {
        name: {metric.name: mean.estimators[at].values(metric).item() for metric, mean in means}
        for at, name in enumerate(names)
    }
