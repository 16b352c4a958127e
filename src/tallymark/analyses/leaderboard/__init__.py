"""Three or more models, sorted by the headline. The placings are in the report, since the verdict needs them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from tallymark.analyses.comparison.layout import headline_by_model
from tallymark.analyses.leaderboard.sentences import say
from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.display.parts import Part, Plot, Row
from tallymark.display.tables import Json, Table, kinds_of
from tallymark.display.text import Words
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Message

KINDS = {"model": str, "rank": int} | kinds_of(float, "value low high") | {"tied_with_best": bool}


@dataclass
class Leaderboard(Section):
    sentences = say
    plots = {"leaderboard": Message("three or more models", "至少三个模型")}

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        return cls()

    def tables(self, report: Report) -> dict[str, Table]:
        rows = [
            {name: getattr(each.estimate if kind is float else each, name) for name, kind in KINDS.items()}
            for each in report.leaderboard
        ]
        return {"leaderboard": Table.of_rows(KINDS, rows)}

    def json(self, report: Report, lang: str) -> Json:
        return {"leaderboard": self.tables(report)["leaderboard"].as_rows(lang)}

    def page(self, report: Report, words: Words) -> list[Part]:
        if not report.leaderboard:
            return []
        row: Row = [
            headline_by_model(report, words),
            Plot(self, "leaderboard", report.models) if report.ranking else None,
        ]
        return [
            Part(
                words("leaderboard"), [row], intro=words("page.leaderboard") if report.confidence else "", is_asked=True
            )
        ]

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return [each.model for each in report.leaderboard if each.rank is not None]
