"""The grid of slices, or of the weakest when there are more than fit."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from math import inf, isnan

from tallymark.analyses.report import Report, comparison_of
from tallymark.analyses.slices.records import Slice
from tallymark.display import formats
from tallymark.display.grids import Cell, Grid, cells, difference_cell, estimate_cell
from tallymark.display.text import Words
from tallymark.records import LEAST_EVIDENCE

MOST_SLICES = 40  # in a grid of the page, or in a plot


def has_enough_rows(part: Slice) -> bool:
    return (part.rows if part.positives is None else min(part.positives, part.rows - part.positives)) >= LEAST_EVIDENCE


def can_be_judged(report: Report, part: Slice) -> bool:
    estimate = part.models.get(report.focus.name, {}).get(report.of_slices.name)
    overall = report.focus.metrics.get(report.of_slices.name)
    lacks_interval = estimate is None or (overall is not None and isnan(estimate.low) and not isnan(overall.low))
    return has_enough_rows(part) and not lacks_interval


def weakest_slices(report: Report, slices: Sequence[Slice], most: int) -> list[Slice]:
    """All slices in their own order if they fit, else the poorest first of those that are large enough to judge.

    Up to half of the places go to slices where the model in focus is clearly worse than the baseline. If none can be
    judged, the largest stand in.
    """
    if len(slices) <= most:
        return list(slices)
    headline, last = report.of_slices, report.focus.name
    if not (judged := [part for part in slices if can_be_judged(report, part)]):
        return heapq.nlargest(most, slices, key=lambda part: part.rows)
    slices = judged

    def merit(index: int) -> float:
        estimate = slices[index].models.get(last, {}).get(headline.name)
        if estimate is None or isnan(estimate.value):
            return inf
        # Judge by the kinder end of the interval, or tiny slices would fill the list by chance.
        low, high = (estimate.value,) * 2 if isnan(estimate.low) else (estimate.low, estimate.high)
        off = max(low - headline.ideal, headline.ideal - high)
        return {"higher": high, "lower": -low, "zero": -off, None: 0.0}[headline.better]

    setbacks = [
        (each.p_value, index)
        for index, part in enumerate(slices)
        for each in part.comparisons
        if each.model == last and each.outcome == "worse"
    ]
    candidates = [index for _, index in heapq.nsmallest(most // 2, setbacks)]
    candidates += heapq.nsmallest(most, range(len(slices)), key=merit)
    return [slices[index] for index in sorted(list(dict.fromkeys(candidates))[:most], key=merit)]


def slice_names(parts: Sequence[Slice], words: Words, width: int = 60) -> tuple[str, list[str]]:
    """A heading and a name for each slice. A column that they all share goes in the heading."""
    if len({part.column for part in parts}) == 1:
        return words.name(parts[0].column, width), words.names([part.value for part in parts], width)
    names = [f"{words.name(part.column, 30)} = {words.name(part.value)}" for part in parts]
    return words("slice"), words.names(names, width)


def slices_caption(report: Report, shown: Sequence[Slice], total: int, words: Words) -> str:
    metric = report.of_slices.title
    if len(shown) < total:
        key = "slices.weakest" if can_be_judged(report, shown[0]) else "slices.largest"
        return words(key, metric=metric, shown=len(shown), total=formats.count(total))
    columns = list(dict.fromkeys(part.column for part in shown))
    return words("slices.all", metric=metric, column=words.listing(words.names(columns, 20)))


def grid(report: Report, parts: Sequence[Slice], words: Words, most: int) -> Grid | None:
    """The headline of the baseline and the last model in each slice, or in the weakest."""
    shown = weakest_slices(report, parts, most)
    if not shown:
        return None
    headline, models = report.of_slices, report.detailed
    scale = report.scale(headline)
    with_rate = any(part.positives is not None for part in shown)
    with_difference = any(part.comparisons for part in shown)
    heading, names = slice_names(shown, words)
    rows = []
    for part, name in zip(shown, names, strict=True):
        row = cells(name, formats.count(part.rows))
        if with_rate:
            row.append(Cell(formats.percent(part.positive_rate)))
        row += [estimate_cell(part.models.get(model.name, {}).get(headline.name), scale, words) for model in models]
        if with_difference:
            row.append(difference_cell(comparison_of(part.comparisons, models[-1].name, headline.name), scale))
        rows.append(row)
    header = [heading, words("rows" if report.queries is None else "queries"), *[words("positive_share")] * with_rate]
    titles = words.names([model.name for model in report.models], 40)  # look-alikes are numbered among all models
    header += (
        [titles[report.models.index(model)] for model in models] if len(models) > 1 else [words.of(headline.title)]
    )
    header += [words("difference")] * with_difference
    notes = [words("slices.two_models")] if len(models) < len(report.models) else []
    if len(shown) < len(parts) and (too_small := sum(not can_be_judged(report, part) for part in parts)):
        notes.append(words("slices.too_small", count=formats.count(too_small)))
    estimates = (part.models.get(model.name, {}).get(headline.name) for part in shown for model in models)
    reasons = {
        isnan(each.value): words.of(each.reason)
        for each in estimates
        if each and each.reason and (headline.has_interval or isnan(each.value))
    }
    for undefined, reason in reasons.items():  # One of each kind stands for the rest.
        notes.append(
            words("note", subject=words("slices.no_value" if undefined else "slices.no_interval"), reason=reason)
        )
    return Grid(header, rows, slices_caption(report, shown, len(parts), words), notes)
