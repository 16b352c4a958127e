"""The grids of classes and of mistakes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tallymark.analyses.classes import choosing
from tallymark.analyses.report import Report
from tallymark.display import formats
from tallymark.display.grids import CROSS_FITTED, Cell, Grid, cells, share_cell
from tallymark.display.text import Words
from tallymark.records import ModelResult

if TYPE_CHECKING:
    from tallymark.analyses.classes import Classes

_RATES = ("precision", "recall", "f1", "specificity")


def _of_labels(caption: str, report: Report, model: ModelResult, words: Words) -> str:
    """A caption, marked where the labels are cross-fitted."""
    return report.caption(caption + CROSS_FITTED * bool(model.cross_fitted), model, words)


def matrix(section: Classes, report: Report, model: ModelResult, words: Words, most: int) -> Grid | None:
    """The confusion matrix, if it has at most `most` classes."""
    confusion, size = section.confusions.get(model.name), len(report.labels)
    if confusion is None or size > most:
        return None
    dense = choosing.dense_matrix(confusion, size, most, words("no_class"))
    names = words.names(dense.columns)
    rows = [cells(name, *map(formats.count, counts)) for name, counts in zip(names, dense.count, strict=False)]
    return Grid([words("truth_by_pred"), *names], rows, _of_labels(words("confusion_matrix"), report, model, words))


def classes(section: Classes, report: Report, model: ModelResult, words: Words, most: int) -> Grid | None:
    table = section.rates.get(model.name)
    if table is None or not most:
        return None
    shown = choosing.weakest_classes(table, most)
    rows = [
        cells(name, formats.count(table.support[index]))
        + cells(*(formats.UNITLESS(getattr(table, metric)[index]) for metric in _RATES))
        for index, name in zip(shown, words.names([report.labels[index] for index in shown]), strict=True)
    ]
    caption = words("classes.all")
    if len(shown) < len(report.labels):
        caption = words("classes.weakest", shown=len(shown), total=formats.count(len(report.labels)))
    header = [words("class"), words("support"), *map(words, _RATES)]
    return Grid(header, rows, _of_labels(caption, report, model, words))


def confusions(
    section: Classes, report: Report, model: ModelResult, words: Words, most: int, by_share: bool = False
) -> Grid | None:
    confusion = section.confusions.get(model.name)
    if confusion is None or len(confusion.labels) <= 2:
        return None
    rows = [
        [
            Cell(words.name(confusion.labels[confusion.truth[cell]])),
            Cell(words.name(confusion.labels[confusion.pred[cell]])),
            Cell(formats.count(confusion.count[cell])),
            share_cell(confusion.share[cell]),
        ]
        for cell in choosing.mistakes(confusion, by_share)[:most]
    ]
    header = [words("true_class"), words("predicted_as"), words("count"), words("of_class")]
    caption = _of_labels(words("confusions.by_share" if by_share else "confusions.by_count"), report, model, words)
    return Grid(header, rows, caption, name_columns=2) if rows else None
