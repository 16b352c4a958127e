"""For each slice column, the largest gap between its groups in who is flagged, found and falsely flagged."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import isfinite, isnan, nan
from typing import NamedTuple, Self

import numpy as np

from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.catalogue import Metric
from tallymark.catalogue.of_labels import FPR, RECALL
from tallymark.catalogue.of_validation import FLAGGED
from tallymark.display import formats
from tallymark.display.grids import Cell, Grid, cells
from tallymark.display.parts import Part
from tallymark.display.tables import Table, kinds_of
from tallymark.display.text import Words
from tallymark.engine.groups import Group
from tallymark.formulas import rates
from tallymark.inference.count_estimator import CountEstimator
from tallymark.inference.distributions import critical_value
from tallymark.inference.intervals import wilson
from tallymark.inference.row_variance import cluster_inflation
from tallymark.inputs.rows import CLUSTER
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Phrasebook
from tallymark.records import Array, Label

say = Phrasebook(
    {
        "group_gaps": ("Largest gaps between groups", "组间最大差距"),
        "group_gaps.column": ("Column", "分组变量"),
        "group_gaps.highest": ("Highest", "最高的分组"),
        "group_gaps.lowest": ("Lowest", "最低的分组"),
        "group_gaps.gap": ("Gap", "差距"),
        "group_gaps.note": (
            "The limits allow for having picked the extremes. "
            "Groups in which a rate rests on under {least} rows are left out.",
            "区间已考虑挑选两端分组带来的偏差。比率的分母不足 {least} 条样本的分组未计入。",
        ),
    }
)
RATES = ((FLAGGED, rates.flagged), (RECALL, rates.recall), (FPR, rates.fpr))
LEAST_ROWS, MOST_GROUPS = 20, 200


class Gap(NamedTuple):
    model: str
    column: str
    metric: Metric
    highest: Label | None
    highest_value: float
    lowest: Label | None
    lowest_value: float
    gap: float
    low: float
    high: float


@dataclass
class GroupGaps(Section):
    sentences = say

    gaps: list[Gap]

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        data, gaps = measured.data, list[Gap]()
        for column in data.schema.slice_columns if data.positive is not None else ():
            groups = [group for group in data.slices_by(column) if group in data.tallies.groups]
            for model in (model for model in measured.models if model.has_labels and 1 < len(groups) <= MOST_GROUPS):
                inflation = measured.inflation
                if CLUSTER in data.schema.titles and (rows := data.rows_in_memory()) is not None:
                    inflation = max(inflation, cluster_inflation(rows, model.flags(held_out=True)(rows)))
                gaps += _gaps(model.name, groups, model.label_estimator(groups), inflation, data.options.confidence)
        return cls(gaps)

    def tables(self, report: Report) -> dict[str, Table]:
        kinds = kinds_of(str, "model column metric highest") | {"highest_value": float, "lowest": str}
        rows = [gap._asdict() | {"metric": gap.metric.name} for gap in self.gaps]
        return {"group_gaps": Table.of_rows(kinds | kinds_of(float, "lowest_value gap low high"), rows)}

    def page(self, report: Report, words: Words) -> list[Part]:
        header = [
            words(key)
            for key in ("group_gaps.column", "metric", "group_gaps.highest", "group_gaps.lowest", "group_gaps.gap")
        ]
        grids, notes = [], [words("group_gaps.note", least=LEAST_ROWS)]
        for model in () if report.has_idle_cutoff else report.detailed:
            if rows := [_row(gap, words) for gap in self.gaps if gap.model == model.name]:
                grids.append(
                    [Grid(header, rows, report.caption(words("group_gaps"), model, words), notes, name_columns=4)]
                )
        return [Part(words("slices"), grids)]


def _row(gap: Gap, words: Words) -> list[Cell]:
    ends = (
        words("of_model", caption=words.name(name, 24), model=formats.percent(value))
        for name, value in (gap[3:5], gap[5:7])
    )
    limits = None if isnan(gap.low) else (formats.percent(gap.low), formats.percent(gap.high))
    return [
        *cells(words.name(gap.column, 24), words.of(gap.metric.caption), *ends),
        Cell(formats.percent(gap.gap), limits),
    ]


def _gaps(
    model: str, groups: list[Group], estimator: CountEstimator, inflation: float, confidence: float | None
) -> Iterator[Gap]:
    assert estimator.positive is not None
    counts, squares = (each.of_class(estimator.positive) for each in (estimator.counts, estimator.squares()))
    for metric, rate in RATES:
        whole = rate(counts)[1].astype(np.float64)
        sizes = rates.or_zero((whole * whole, rate(squares)[1]))
        if len(kept := np.flatnonzero(sizes >= LEAST_ROWS - 1e-9)) > 1:
            values = rates.divide(rate(counts))[kept].clip(0, 1)
            (top, high), (bottom, low) = (
                (groups[kept[at]][0].value, float(values[at])) for at in (values.argmax(), values.argmin())
            )
            limits = _limits(values, sizes[kept] / inflation, confidence)
            yield Gap(model, groups[0][0].column, metric, top, high, bottom, low, high - low, *limits)


def _limits(values: Array, sizes: Array, confidence: float | None) -> tuple[float, float]:
    """The largest of Newcombe's lower limits, which hold for all pairs at once, and the largest of his upper ones."""
    if confidence is None or not (sizes > 0).all() or not isfinite(sizes.sum()):
        return nan, nan
    differences, pairs = values[:, None] - values, len(values) * (len(values) - 1) / 2
    low, high = wilson(values, sizes, critical_value(1 - (1 - confidence) / pairs))
    least = (differences - np.hypot((values - low)[:, None], high - values)).max()
    low, high = wilson(values, sizes, critical_value(confidence))
    most = (differences + np.hypot((high - values)[:, None], values - low))[~np.eye(len(values), dtype=bool)].max()
    return max(float(least), 0.0), min(float(most), 1.0)
