"""Groups of one or two conditions in which a model is weak, or worse than the baseline."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from tallymark.analyses.report import Report
from tallymark.analyses.search.sentences import say
from tallymark.analyses.section import Section
from tallymark.display import formats
from tallymark.display.grids import Cell, Grid, cells
from tallymark.display.parts import Part, Plot
from tallymark.display.tables import Json, Table, kinds_of
from tallymark.display.text import Words
from tallymark.inputs.conditions import Condition
from tallymark.inputs.rows import CLUSTER
from tallymark.measuring.measurements import Measurements
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, joined, series
from tallymark.records import Finding

if TYPE_CHECKING:
    from tallymark.analyses.search.searching import Found

KINDS = (
    {"conditions": list}
    | kinds_of(str, "kind model")
    | {"rows": int, "metric": str}
    | kinds_of(float, "value low high rest")
)


@dataclass
class FoundSlices(Section):
    sentences = say
    plots = {"found_slices": Message("a group that find_slices= has found", "find_slices= 找到的群体")}

    columns: list[str]
    groups: list[Found]  # the most important first
    findings: Sequence[Finding] = ()

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        data = measured.data
        if not (columns := data.schema.having("search")):
            return cls([], [])
        if CLUSTER in data.schema.titles and data.rows_in_memory() is None:
            raise InputError(
                "{option.find_slices} with {option.cluster} needs all rows on one machine. Leave one out.",
                "同时使用 {option.find_slices} 和 {option.cluster} 需要把所有样本放在同一台机器上。请去掉其中之一。",
            )
        from tallymark.analyses.search.searching import search

        groups = search(measured)
        return cls(columns, groups, [_finding(groups, measured.models[0].name)] if groups else [])

    def tables(self, report: Report) -> dict[str, Table]:
        rows = [
            group._asdict()
            | {"conditions": [each.written() for each in group.conditions], "metric": group.metric.name}
            | {name: getattr(group.estimate, name) for name in ("value", "low", "high")}
            for group in self.groups
        ]
        return {"found_slices": Table.of_rows(KINDS, rows)}

    def json(self, report: Report, lang: str) -> Json:
        return {"found_slices": self.tables(report)["found_slices"].as_rows(lang)}

    def page(self, report: Report, words: Words) -> list[Part]:
        grids = self.screen(report, words)
        if not self.groups:
            return [Part(words("found_slices"), [grids], is_asked=True)]
        each = (type(self)(self.columns, own) for own in self.by_kind())
        rows: list[list[Grid | Plot]] = [
            [grid, Plot(own, "found_slices", report.models)] for grid, own in zip(grids, each, strict=True)
        ]
        return [Part(words("found_slices"), rows, intro=words("found.method"), is_asked=True)]

    def markdown(self, report: Report, words: Words) -> list[Part]:
        return [Part(words("found_slices"), [self.screen(report, words)])]

    def screen(self, report: Report, words: Words) -> list[Grid]:
        if self.columns and not self.groups:
            return [Grid([], [], notes=[words("found.none", columns=series(self.columns, 6))])]
        return [_grid(groups, report, words) for groups in self.by_kind()]

    def by_kind(self) -> list[list[Found]]:
        kinds = dict.fromkeys(group.kind for group in self.groups)
        return [[group for group in self.groups if group.kind == kind] for kind in kinds]

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return {group.model for group in self.groups}


def named(group: Found) -> Message:
    return joined(map(_in_words, group.conditions), *say["found.and"])


def _in_words(condition: Condition) -> Message:
    if condition.value is None:
        return say("found.missing", column=condition.column)
    return joined([condition.column, condition.sign, condition.value], " ", " ")


def caption(group: Found, report: Report, words: Words) -> str:
    return words(f"found.{group.kind}", metric=group.metric.caption, model=group.model, baseline=report.models[0].name)


def _grid(groups: list[Found], report: Report, words: Words) -> Grid:
    scale, rows = formats.scale_for(groups[0].metric, max(abs(group.estimate.value) for group in groups)), []
    for group, name in zip(groups, words.names([words.of(named(group)) for group in groups], 70), strict=True):
        figures = group.estimate.value, group.estimate.low, group.estimate.high, group.rest
        value, low, high, rest = (scale(figure, group.kind == "worse") for figure in figures)
        rows.append([*cells(name, formats.count(group.rows)), Cell(value, (low, high)), Cell(rest)])
    header = [words(key) for key in ("found.group", "rows", "found.inside", "found.rest")]
    return Grid(header, rows, caption(groups[0], report, words))


def _finding(groups: list[Found], baseline: str) -> Finding:
    first, metric = groups[0], groups[0].metric
    value = formats.figure(abs(first.estimate.value) if first.kind == "worse" else first.estimate.value, metric)
    others = say("finding.found_more", count=len(groups) - 1) if groups[1:] else ""
    told = {"group": named(first), "model": first.model, "metric": metric.caption, "value": value, "others": others}
    return Finding(
        "found_slice",
        say(f"finding.found_{first.kind}", baseline=baseline, rest=formats.figure(first.rest, metric), **told),
    )
