"""The rows that two models' cut-offs both flag, those that only one does, and those that neither does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.display import formats
from tallymark.display.grids import Grid, cells
from tallymark.display.parts import Part
from tallymark.display.tables import Json, Table, kinds_of
from tallymark.display.text import Words
from tallymark.engine.groups import EVERYTHING
from tallymark.formulas.rates import divide
from tallymark.inputs.rows import Rows
from tallymark.kernels.threads import in_blocks
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Phrasebook
from tallymark.records import Array, Label
from tallymark.tasks.scoring_model import ScoringModel, positives

say = Phrasebook(
    {
        "swaps": ("Swap sets", "换入换出分析"),
        "swaps.flagged_by": ("Flagged by", "命中情况"),
        "swaps.both": ("both", "两者均命中"),
        "swaps.baseline": ("only {baseline}", "仅 {baseline} 命中（换入）"),
        "swaps.model": ("only {model}", "仅 {model} 命中（换出）"),
        "swaps.neither": ("neither", "两者均未命中"),
    }
)
SETS = ("both", "baseline", "model", "neither")
Flags = Callable[[Rows], Array]


@dataclass
class Swaps(Section):
    sentences = say

    models: dict[str, str]  # the `baseline`, and the `model` that is the best of the rest
    counts: Array  # the weight of negatives and positives in each of `SETS`
    is_asked: bool

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        data, baseline = measured.data, measured.models[0]
        rest = sorted(measured.models[1:], key=measured.rank_of)
        pair = [
            model for model in (baseline, *rest[:1]) if isinstance(model, ScoringModel) and model.threshold is not None
        ]
        if len(pair) < 2 or data.source is None:
            return cls({}, np.empty((0, 2)), False)
        count = partial(_counts, pair[0].positive, pair[0].flags(held_out=False), pair[1].flags(held_out=False))
        (counts,) = data.in_groups([EVERYTHING], count, _added)
        return cls(
            {"baseline": pair[0].name, "model": pair[1].name}, counts.reshape(4, 2)[::-1], data.options.rule is not None
        )

    def tables(self, report: Report) -> dict[str, Table]:
        rows = self.counts.sum(1)
        columns = {name: [self.models.get(name)] * len(rows) for name in ("baseline", "model")}
        figures = {
            "rows": rows,
            "share": rows / (rows.sum() or 1),
            "positives": self.counts[:, 1],
            "positive_rate": self._rates,
        }
        kinds = kinds_of(str, "baseline model flagged_by") | {"rows": report.count_kind, "share": float}
        kinds |= {"positives": report.count_kind, "positive_rate": float}
        return {"swaps": Table(kinds, {**columns, "flagged_by": SETS[: len(rows)], **figures})}

    def json(self, report: Report, lang: str) -> Json:
        return {"swaps": self.tables(report)["swaps"].as_rows(lang)}

    @property
    def _rates(self) -> Array:
        return divide((self.counts[:, 1], self.counts.sum(1)))

    def page(self, report: Report, words: Words) -> list[Part]:
        if not self.models or report.has_idle_cutoff:
            return []
        names, sizes = {role: words.name(name, 30) for role, name in self.models.items()}, self.counts.sum(1)
        rows = [
            cells(words(f"swaps.{name}", **names), formats.count(size), formats.percent(size / sizes.sum()))
            + cells(formats.count(found), formats.rate(rate))
            for name, size, found, rate in zip(SETS, sizes, self.counts[:, 1], self._rates, strict=True)
        ]
        header = [words(key) for key in ("swaps.flagged_by", "rows", "share", "positives", "positive_rate")]
        return [Part(words("cutoff"), [[Grid(header, rows, words("swaps"))]], is_asked=self.is_asked)]


def _counts(positive: Label, of_baseline: Flags, of_model: Flags, rows: Rows) -> Array:
    def of_block(block: slice) -> Array:
        some = rows.take(block)
        cells = of_baseline(some).view(np.uint8) * 4 + of_model(some).view(np.uint8) * 2 + positives(positive, some)
        return np.bincount(cells, some.weight, 8)

    return _added(in_blocks(of_block, len(rows)))


def _added(parts: Sequence[Array]) -> Array:
    return np.sum(parts, axis=0)
