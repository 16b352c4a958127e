"""Evaluate a confusion matrix that is already counted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tallymark.analysis.options import Options
from tallymark.analysis.plan import make_plan
from tallymark.analysis.report import analyse
from tallymark.analysis.shape import Shape
from tallymark.analysis.study import Study
from tallymark.analysis.survey import Survey
from tallymark.api.arguments import column_names
from tallymark.api.evaluation import Evaluation
from tallymark.api.spelling import python_call
from tallymark.inputs.column import EXACT_IN_FLOAT
from tallymark.inputs.complaints import OptionError
from tallymark.inputs.containers import read_column
from tallymark.inputs.labels import label_list
from tallymark.inputs.numbers import as_numbers
from tallymark.inputs.rows import TRUTH, Key, Rows
from tallymark.records import Label
from tallymark.tallies.cells import Mass
from tallymark.tallies.labels import LabelTally
from tallymark.tallies.ledger import EVERYTHING, SIZE, Ledger, Size

PRED: Key = ("pred", "model")


def from_counts(
    matrix: Any = None,
    labels: Sequence[Label] | None = None,
    *,
    tp: int | None = None,
    fp: int | None = None,
    fn: int | None = None,
    tn: int | None = None,
    **options: Any,
) -> Evaluation:
    """Evaluate four counts, or a square `matrix` with the truth in rows. Takes `evaluate`'s options.

    With four counts, `labels` is [negative, positive].

    >>> from_counts(tp=20, fp=5, fn=10, tn=65)["precision"].value
    0.8
    """
    four = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    if sum(count is not None for count in four.values()) != (4 if matrix is None else 0):
        raise OptionError("Pass either a matrix, or all four of tp, fp, fn and tn.")
    call = (four if matrix is None else {"matrix": matrix}) | ({} if labels is None else {"labels": labels}) | options
    order = None
    if columns := column_names(matrix):
        order, (matrix, labels) = labels, _by_name(matrix, columns, labels)
    counts = _counts([[tn, fp], [fn, tp]] if matrix is None else matrix)
    names = np.arange(len(counts)) if labels is None else label_list(labels)
    if len(names) != len(counts):
        raise ValueError(
            f"labels has {len(names)} names for {len(counts)} classes. Pass one for each row of the matrix."
        )
    defaults = {
        "task": "binary" if len(counts) == 2 else "multiclass",
        "positive": names[1] if matrix is None else None,
    }
    settings = Options.of(defaults | {"labels": names if order is None else order} | options, "from_counts")
    vocabulary, ranks = np.unique(names, return_inverse=True)
    truth, pred = counts.nonzero()
    tally = LabelTally.of_cells(vocabulary, ranks[truth], ranks[pred], Mass(*[counts[truth, pred]] * 3))
    shape = Shape({TRUTH: "the rows of the matrix", PRED: "its columns"}, {}, {})
    seen = Rows({TRUTH: read_column(names[truth], "labels"), PRED: read_column(names[pred], "labels")})
    survey = Survey.of(seen, shape.titles, settings)
    ledger: Ledger = {EVERYTHING: {SIZE: Size.of(int(counts.sum()), None), (PRED[1], "labels", 0): tally}}
    study = Study(settings, shape, survey, make_plan(survey, shape, settings), ledger, None)
    study.command = python_call("from_counts", call, False)
    return Evaluation(analyse(study), settings.lang)


def _by_name(frame: Any, columns: list[Any], labels: Any) -> tuple[Any, Any]:
    """A cross-tabulation names its classes, and may lack a row or a column for some."""
    rows = list(getattr(frame, "index", ()))
    if rows in ([], list(range(len(rows)))) and not set(rows) & set(columns):
        return frame, columns
    if rows == columns == list(range(len(rows))) and labels is not None and not set(rows) <= set(labels):
        return frame, labels
    if not set(rows) & set(columns):
        raise ValueError("The rows and columns of the matrix have no name in common. Pass its values, with labels=.")
    names = list(dict.fromkeys([*rows, *columns]))
    return frame.reindex(index=names, columns=names, fill_value=0), names


def _counts(matrix: Any) -> np.ndarray:
    counts = as_numbers(matrix, "matrix")
    if counts.ndim != 2 or counts.shape[0] != counts.shape[1]:
        raise ValueError(f"The matrix has shape {counts.shape}. Pass a square one, of at least two classes.")
    if (
        not ((counts >= 0) & (counts == np.floor(counts))).all()
        or not 0 < counts.sum(dtype=np.float64) <= EXACT_IN_FLOAT
    ):
        raise ValueError(
            "Counts must be whole, not negative and not all zero: intervals need numbers of rows, not shares."
        )
    return counts.astype(np.int64)
