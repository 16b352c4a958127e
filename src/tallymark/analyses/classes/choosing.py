"""What to show when there are more classes than fit."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tallymark.analyses.classes.records import ClassRates, Confusion
from tallymark.records import Array

_MOST_STRAY_COLUMNS = 3


def weakest_classes(classes: ClassRates, most: int) -> Array:
    """Indices of all classes in their own order if they fit, else of those with the lowest F1."""
    if len(classes.f1) <= most:
        return np.arange(len(classes.f1))
    return np.lexsort((-classes.support, classes.f1))[:most]


def mistakes(confusion: Confusion, by_share: bool = False) -> Array:
    """Indices of the off-diagonal cells, largest first."""
    cells = np.flatnonzero((confusion.truth != confusion.pred) & (confusion.count > 0))
    first, second = (confusion.share, confusion.count) if by_share else (confusion.count, confusion.share)
    return cells[np.lexsort((-second[cells], -first[cells]))]


@dataclass(frozen=True, slots=True)
class Matrix:
    """A dense part of a confusion matrix. Its columns are its rows' classes, then predictions that are no class."""

    columns: list[object]
    count: Array
    share: Array


def dense_matrix(confusion: Confusion, class_count: int, most: int, stray_name: str) -> Matrix:
    """The whole matrix, or that of the `most` classes most often confused. Many stray labels share one column."""
    shown = list(range(class_count)) if class_count <= most else _most_confused(confusion, class_count, most)
    columns: list[object] = [confusion.labels[index] for index in shown]
    place = np.full(len(confusion.labels), -1)
    place[shown] = np.arange(len(shown))
    strays = confusion.labels[class_count:]
    if len(strays) > _MOST_STRAY_COLUMNS:
        place[class_count:] = len(shown)
        columns.append(stray_name)
    else:
        place[class_count:] = len(shown) + np.arange(len(strays))
        columns += strays

    row, column = place[confusion.truth], place[confusion.pred]
    kept = (row >= 0) & (column >= 0)
    count, share = np.zeros((2, len(shown), len(columns)))
    np.add.at(count, (row[kept], column[kept]), confusion.count[kept])
    np.add.at(share, (row[kept], column[kept]), confusion.share[kept])
    return Matrix(columns, count, share)


def _most_confused(confusion: Confusion, class_count: int, most: int) -> list[int]:
    cells = mistakes(confusion)
    pairs = np.column_stack([confusion.truth[cells], confusion.pred[cells]]).ravel()
    candidates = np.concatenate([pairs[pairs < class_count], np.arange(class_count)])
    classes, first_seen = np.unique(candidates, return_index=True)
    return sorted(classes[np.argsort(first_seen)[:most]].tolist())
