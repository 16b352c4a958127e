"""Evaluate a confusion matrix that is already counted."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from tallymark.analyses.running import analyse
from tallymark.api.calls import python_call
from tallymark.api.evaluation import Evaluation
from tallymark.api.options import options_from
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import EVERYTHING
from tallymark.engine.schema import Schema, Titles
from tallymark.engine.tallies import GroupTallies, ModelTallies, Tallies
from tallymark.engine.values import ValueSummary
from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import EXACT_IN_FLOAT
from tallymark.inputs.column_names import column_names
from tallymark.inputs.containers import read_column
from tallymark.inputs.labels import label_list
from tallymark.inputs.numbers import as_numbers
from tallymark.inputs.rows import TRUTH, Key, Rows
from tallymark.messages.errors import InputError, OptionError, in_language
from tallymark.messages.message import LONE_MODEL, Message
from tallymark.records import Array, Label
from tallymark.tallies.cells import CellSums
from tallymark.tallies.confusion import LabelTally
from tallymark.tallies.summaries import Size
from tallymark.tasks.inferring import plan_task, task_of_classes

PRED: Key = ("pred", LONE_MODEL)
TITLES: Titles = {TRUTH: Message("the rows of the matrix", "矩阵的行"), PRED: Message("its columns", "矩阵的列")}


def from_counts(
    matrix: ArrayLike = None,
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
    call = (four if matrix is None else {"matrix": matrix}) | ({} if labels is None else {"labels": labels}) | options
    with in_language(options.get("lang")):
        if sum(count is not None for count in four.values()) != (4 if matrix is None else 0):
            raise OptionError(
                "Pass either a matrix, or all four of tp, fp, fn and tn.", "请传入矩阵，或同时传入 tp、fp、fn 和 tn。"
            )
        data = _tallied([[tn, fp], [fn, tp]] if matrix is None else matrix, labels, matrix is None, options)
        return Evaluation(analyse(data, python_call("from_counts", call, False)), data.options.lang)


def _tallied(matrix: ArrayLike, labels: ArrayLike, is_second_positive: bool, given: dict[str, Any]) -> TalliedData:
    order = None
    if columns := column_names(matrix):
        order, (matrix, labels) = labels, _by_name(matrix, columns, labels)
    counts = _counts(matrix)
    names = np.arange(len(counts)) if labels is None else label_list(labels)
    if len(names) != len(counts):
        raise InputError(
            "labels= has {names} names for {classes} classes. Pass one for each row of the matrix.",
            "labels= 有 {names} 个名称，而类别有 {classes} 个。请为矩阵的每一行提供一个名称。",
            names=len(names),
            classes=len(counts),
        )
    defaults = {
        "task": task_of_classes(len(counts)).name,
        "positive": names[1] if is_second_positive else None,
        "labels": names if order is None else order,
    }
    options, schema = options_from(defaults | given, "from_counts"), Schema(TITLES, {}, {})
    vocabulary, ranks = np.unique(names, return_inverse=True)
    truth, pred = counts.nonzero()
    tally = LabelTally.of_cells(vocabulary, ranks[truth], ranks[pred], CellSums(*[counts[truth, pred]] * 3))
    cells = Rows({TRUTH: read_column(names[truth], "labels"), PRED: read_column(names[pred], "labels")})
    values = ValueSummary.of(cells, TITLES, options)
    whole = GroupTallies(Size.of(int(counts.sum()), None), {LONE_MODEL: ModelTallies(labels=tally)})
    return TalliedData(options, schema, values, plan_task(values, schema, options), Tallies({EVERYTHING: whole}), None)


def _by_name(frame: ArrayLike, columns: list[Hashable], labels: ArrayLike) -> tuple[ArrayLike, ArrayLike]:
    """A cross-tabulation names its classes, and may lack a row or a column for some."""
    rows = list(getattr(frame, "index", ()))
    if rows in ([], list(range(len(rows)))) and not set(rows) & set(columns):
        return frame, columns
    if rows == columns == list(range(len(rows))) and labels is not None and not set(rows) <= set(labels):
        return frame, labels
    if not set(rows) & set(columns):
        raise InputError(
            "The rows and columns of the matrix have no name in common. Pass its values, with labels=.",
            "矩阵的行名与列名没有相同之处。请传入其数值，并给出 labels=。",
        )
    names = list(dict.fromkeys([*rows, *columns]))
    return frame.reindex(index=names, columns=names, fill_value=0), names


def _counts(matrix: ArrayLike) -> Array:
    counts = as_numbers(matrix, "matrix")
    if counts.ndim != 2 or counts.shape[0] != counts.shape[1]:
        raise InputError(
            "The matrix has shape {shape}. Pass a square one, of at least two classes.",
            "矩阵的形状为 {shape}。请传入至少含两个类别的方阵。",
            shape=counts.shape,
        )
    are_whole = ((counts >= 0) & (counts == np.floor(counts))).all()
    if not (are_whole and 0 < counts.sum(dtype=np.float64) <= EXACT_IN_FLOAT):
        raise InputError(
            "Counts must be whole, not negative and not all zero: intervals need numbers of rows, not shares.",
            "计数必须是非负整数，且不能全为零：计算区间需要的是行数，而不是比例。",
        )
    return counts.astype(np.int64)
