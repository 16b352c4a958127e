"""Grids that break a result down: by class, mistake, decile, output or slice."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan, nan

from tallymark.records import ModelResult, Report, Slice
from tallymark.views import formats, selection
from tallymark.views.grids.cells import CROSS_FITTED, Cell, Grid, cells, difference_cell, estimate_cell, share_cell
from tallymark.views.grids.metrics import prominent
from tallymark.views.text import Words

_CLASS_METRICS = ("precision", "recall", "f1", "specificity")


def about(caption: str, report: Report, model: ModelResult, words: Words) -> str:
    """A caption, with the model's name when there are others."""
    return words("of_model", caption=caption, model=words.name(model.name, 30)) if len(report.models) > 1 else caption


def _of_labels(caption: str, report: Report, model: ModelResult, words: Words) -> str:
    """The same, marked where the labels are cross-fitted."""
    return about(caption + CROSS_FITTED * bool(model.cutoff and model.cutoff.held_out), report, model, words)


def matrix(report: Report, model: ModelResult, words: Words, most: int) -> Grid | None:
    """The confusion matrix, if it has at most `most` classes."""
    size = len(report.labels)
    if model.confusion is None or size > most:
        return None
    dense = selection.dense_matrix(model.confusion, size, most, words("no_class"))
    names = words.names(dense.columns)
    rows = [cells(name, *map(formats.count, counts)) for name, counts in zip(names, dense.count, strict=False)]
    return Grid([words("truth_by_pred"), *names], rows, _of_labels(words("confusion_matrix"), report, model, words))


def classes(report: Report, model: ModelResult, words: Words, most: int) -> Grid | None:
    table = model.classes
    if table is None or not most:
        return None
    shown = selection.weakest_classes(table, most)
    rows = [
        cells(name, formats.count(table.support[index]))
        + cells(*(formats.UNITLESS(getattr(table, metric)[index]) for metric in _CLASS_METRICS))
        for index, name in zip(shown, words.names([report.labels[index] for index in shown]), strict=True)
    ]
    caption = words("classes.all")
    if len(shown) < len(report.labels):
        caption = words("classes.weakest", shown=len(shown), total=formats.count(len(report.labels)))
    header = [words("class"), words("support"), *map(words, _CLASS_METRICS)]
    return Grid(header, rows, _of_labels(caption, report, model, words))


def confusions(report: Report, model: ModelResult, words: Words, most: int, by_share: bool = False) -> Grid | None:
    confusion = model.confusion
    if confusion is None or len(confusion.labels) <= 2:
        return None
    rows = [
        [
            Cell(words.name(confusion.labels[confusion.truth[cell]])),
            Cell(words.name(confusion.labels[confusion.pred[cell]])),
            Cell(formats.count(confusion.count[cell])),
            share_cell(confusion.share[cell]),
        ]
        for cell in selection.mistakes(confusion, by_share)[:most]
    ]
    header = [words("true_class"), words("predicted_as"), words("count"), words("of_class")]
    caption = _of_labels(words("confusions.by_share" if by_share else "confusions.by_count"), report, model, words)
    return Grid(header, rows, caption, name_columns=2) if rows else None


def deciles(report: Report, model: ModelResult, words: Words) -> Grid | None:
    bands = model.deciles
    if bands is None:
        return None
    rows = [
        [
            Cell(words("range", low=formats.score(low), high=formats.score(high))),
            *cells(formats.count(bands.rows[band]), formats.count(bands.positives[band])),
            *cells(formats.percent(bands.rate[band]), formats.Scale(2)(bands.lift[band])),
            share_cell(bands.capture[band]),
            Cell(formats.UNITLESS(bands.ks[band])),
        ]
        for band, (low, high) in enumerate(map(sorted, zip(bands.score_from, bands.score_to, strict=True)))
    ]
    header = [words(key) for key in ("score", "rows", "positives", "positive_rate", "lift", "captured", "ks")]
    return Grid(header, rows, about(words("deciles.caption"), report, model, words))


def outputs(report: Report, model: ModelResult, words: Words, most: int) -> Grid | None:
    """The metrics of each output of a regression."""
    shown = dict(list(model.outputs.items())[:most])
    if not shown:
        return None
    metrics = [metric for metric in prominent(report) if any(metric.name in values for values in shown.values())]
    rows = []
    for name, values in zip(words.names(list(shown)), shown.values(), strict=True):
        row = [Cell(name)]
        for metric in metrics:
            value = values.get(metric.name, nan)
            row.append(Cell((formats.significant(value) if metric.in_target_units else formats.UNITLESS)(value)))
        rows.append(row)
    caption = words("outputs.all")
    if len(shown) < len(model.outputs):
        caption = words("outputs.first", shown=len(shown), total=formats.count(len(model.outputs)))
    header = [words("output"), *(words.of(metric.title) for metric in metrics)]
    return Grid(header, rows, about(caption, report, model, words))


def slice_names(parts: Sequence[Slice], words: Words, width: int = 60) -> tuple[str, list[str]]:
    """A heading and a name for each slice. A column that they all share goes in the heading."""
    if len({part.column for part in parts}) == 1:
        return words.name(parts[0].column, width), words.names([part.value for part in parts], width)
    names = [f"{words.name(part.column, 30)} = {words.name(part.value)}" for part in parts]
    return words("slice"), words.names(names, width)


def slices_caption(report: Report, shown: Sequence[Slice], total: int, words: Words) -> str:
    metric = report.metrics[0].title
    if len(shown) < total:
        key = "slices.weakest" if selection.can_be_judged(report, shown[0]) else "slices.largest"
        return words(key, metric=metric, shown=len(shown), total=formats.count(total))
    columns = list(dict.fromkeys(part.column for part in shown))
    return words("slices.all", metric=metric, column=words.listing(words.names(columns, 20)))


def slices(report: Report, parts: Sequence[Slice], words: Words, most: int) -> Grid | None:
    """The headline of the baseline and the last model in each slice, or in the weakest."""
    shown = selection.weakest_slices(report, parts, most)
    if not shown:
        return None
    headline, models = report.metrics[0], selection.first_and_last(report.models, 2)
    scale = formats.scale_of(report, headline)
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
            row.append(
                difference_cell(selection.comparison_of(part.comparisons, models[-1].name, headline.name), scale)
            )
        rows.append(row)
    header = [heading, words("rows"), *[words("positive_share")] * with_rate]
    titles = words.names([model.name for model in report.models], 40)  # look-alikes are numbered among all models
    header += [titles[0], titles[-1]] if len(models) > 1 else [words.of(headline.title)]
    header += [words("difference")] * with_difference
    notes = [words("slices.two_models")] if len(models) < len(report.models) else []
    if len(shown) < len(parts) and (too_small := sum(not selection.can_be_judged(report, part) for part in parts)):
        notes.append(words("slices.too_small", count=formats.count(too_small)))
    estimates = (part.models.get(model.name, {}).get(headline.name) for part in shown for model in models)
    reasons = {isnan(each.value): words.of(each.reason) for each in estimates if each and each.reason}
    for undefined, reason in reasons.items():  # One of each kind stands for the rest.
        notes.append(
            words("note", subject=words("slices.no_value" if undefined else "slices.no_interval"), reason=reason)
        )
    return Grid(header, rows, slices_caption(report, shown, len(parts), words), notes)
