"""The tables of a saved result that need no more than their rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.analyses.sheet_words import SheetWords
from tallymark.display import formats
from tallymark.display.grids import Grid, cells
from tallymark.display.parts import Part
from tallymark.display.tables import Json, Table
from tallymark.display.text import Words

NAMES = (
    "found_slices folds samples gaps bands band_shares swaps deciles thresholds group_gaps calibration "
    "slice_calibration"
).split()
NAMES_OF_GROUPS = {
    "group_gaps": ("highest", "lowest"),
    "slice_calibration": ("value",),
}  # which JSON keeps as numbers where they are
MOST_ROWS = 40  # of each, on the page


@dataclass
class SavedTables(Section):
    by_name: dict[str, Table]

    @classmethod
    def of_document(cls, document: Json) -> Self:
        return cls({name: _table(document.get(name, []), NAMES_OF_GROUPS.get(name, ())) for name in NAMES})

    def tables(self, report: Report) -> dict[str, Table]:
        return self.by_name

    def page(self, report: Report, words: Words) -> list[Part]:
        names, parts = SheetWords(report, words.lang), []
        for name, table in self.by_name.items():
            if rows := table.as_rows(words.lang):
                header = [words.name(names.column(column, list(table.kinds))) for column in table.kinds]
                shown = [
                    cells(*(_written(names.value(*each), words) for each in row.items())) for row in rows[:MOST_ROWS]
                ]
                notes = [words("page.more", count=formats.count(len(rows) - MOST_ROWS))] if rows[MOST_ROWS:] else []
                title = names.sheet(name).replace("_", " ").capitalize()
                parts.append(Part(title, [[Grid(header, shown, notes=notes)]], is_detail=True))
        return parts


def _table(saved: Json | list[Json], texts: tuple[str, ...]) -> Table:
    rows = [{"model": model} | row for model, own in saved.items() for row in own] if isinstance(saved, dict) else saved
    kinds = {name: _kind([row.get(name) for row in rows]) for first in rows[:1] for name in first}
    kinds |= {name: str for name in texts if name in kinds}
    return Table.of_rows(kinds or {"model": str}, rows)


def _kind(values: list[object]) -> type:
    kinds = {type(value) for value in values if value is not None}
    return kinds.pop() if len(kinds) == 1 else float if kinds <= {int, float} else str


def _written(value: object, words: Words) -> str:
    if isinstance(value, float):
        return formats.significant(abs(value), 4)(value)
    if value is None:
        return formats.ABSENT
    return words.name("; ".join(map(str, value)) if isinstance(value, list) else str(value), 60)
