"""How each kind of metric sees a block of rows. They are plain functions so that they can travel to workers."""

from __future__ import annotations

from typing import Any

import numpy as np

from tallymark.analysis.options import Options
from tallymark.analysis.shape import Plan
from tallymark.formulas.probabilities import from_scores
from tallymark.inputs.column import Column
from tallymark.inputs.complaints import listed
from tallymark.inputs.containers import read_column
from tallymark.inputs.labels import class_codes, is_label, positions, signed
from tallymark.inputs.numbers import as_sortable, numbers_of
from tallymark.inputs.rows import Key, Rows
from tallymark.inputs.targets import Targets, targets_of
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_blocks
from tallymark.records import Label
from tallymark.tallies.labels import classes_of


def arranged(rows: Rows, plan: Plan, options: Options) -> Rows:
    """Put every model's predictions under the roles that the plan gives them, with higher scores positive."""
    columns = dict(rows.columns)
    for model in plan.scoring_preds:
        columns["score" if plan.task == "binary" else "class_scores", model] = columns.pop(("pred", model))
    for model, classes in plan.score_classes:
        if ("pred", model) not in columns:
            columns["pred", model] = read_column(list(classes), "labels").take(winners(model, rows))
        if plan.task == "binary":
            columns["score", model] = Column(
                columns.pop(("class_scores", model)).values[:, classes.index(plan.positive)]
            )
    for (role, model), column in list(columns.items()):
        if role in ("score", "class_scores"):
            scores = as_sortable(column.values)[0]
            columns[role, model] = Column(0 - scores if options.is_lower(model) else scores)
        elif role in ("truth", "pred") and plan.task != "regression":
            columns[role, model] = signed(column)
    if plan.task == "multilabel":
        for model in [model for role, model in columns if role == "class_scores"]:
            if options.rule or ("pred", model) not in columns:
                threshold = options.rule.threshold if options.rule else 0.5
                columns["pred", model] = Column(columns["class_scores", model].values >= threshold)
    return Rows(columns)


def winners(model: str, rows: Rows) -> Array:
    """The column of each row's highest score. The first one wins a tie."""
    return np.concatenate(map_blocks(lambda block: block.argmax(axis=1), rows.values(("class_scores", model))))


def positives(positive: Label, rows: Rows) -> Array:
    return rows.derived(("is", positive), lambda: is_label(rows.truth, positive))


def binary_scores(positive: Label, model: str, rows: Rows) -> tuple[Array, Array]:
    return positives(positive, rows), rows.values(("score", model))


def flags_at(positive: Label, model: str, threshold: float, rows: Rows) -> tuple[Array, Array]:
    return positives(positive, rows).astype(np.intp), (rows.values(("score", model)) >= np.float64(threshold)).view(
        np.uint8
    )


def held_out_flags(positive: Label, model: str, rows: Rows) -> tuple[Array, Array]:
    return positives(positive, rows).astype(np.intp), rows.values(("held_out", model)).view(np.uint8)


def class_numbers(labels: Array, model: str, rows: Rows) -> tuple[Array, Array]:
    truth, pred = (
        class_codes(column, labels).astype(np.intp, copy=False) for column in (rows.truth, rows.columns["pred", model])
    )
    return truth, pred


def indicators(model: str, rows: Rows) -> tuple[Array, Array]:
    return rows.truth.values == 1, rows.values(("pred", model)) == 1


def true_columns(classes: tuple[Label, ...], rows: Rows) -> Array:
    """For each row, the column of `class_scores` that holds its true class."""

    def look_up() -> Array:
        present = classes_of(rows.truth)
        order = np.argsort(wanted := read_column(list(classes), "labels").decoded())
        places = positions(present, wanted[order])
        if (places < 0).any():
            raise ValueError(
                f"class_scores= has no column for {listed(present[places < 0])}. Pass one for every class."
            )
        return order[places].take(class_codes(rows.truth, present).astype(np.intp, copy=False))

    return rows.derived(classes, look_up)


def class_against_rest(classes: tuple[Label, ...] | None, model: str, column: int, rows: Rows) -> tuple[Array, Array]:
    """`classes` is None for a multilabel table."""
    is_positive = rows.truth.values[:, column] == 1 if classes is None else is_label(rows.truth, classes[column])
    return is_positive, rows.values(("class_scores", model))[:, column]


def for_mean(reads: str, plan: Plan, model: str, is_lower: bool, output: int, rows: Rows) -> tuple[Array, Array]:
    """The truth and the predictions that a mean over rows is given.

    For regression they are floats. With one score, the truth says which rows are positive. With a table of scores it
    holds the column of each row's class, or with several labels per row says which labels each has.
    """
    if plan.task == "regression":
        truth, pred, _, _ = targets(("pred", model), output, rows)
        return truth.astype(np.float64, copy=False), pred.astype(np.float64, copy=False)
    if plan.positive is not None:
        is_positive, scores = binary_scores(plan.positive, model, rows)
        return is_positive, from_scores(scores, float(is_lower and reads == "probabilities"))
    classes = dict(plan.score_classes).get(model)
    return rows.truth.values == 1 if classes is None else true_columns(classes, rows), rows.values(
        ("class_scores", model)
    )


def given_labels(model: str, rows: Rows) -> tuple[Array, Array]:
    return rows.truth.decoded(), rows.columns["pred", model].decoded()


def given_decisions(names: Array, read: Any, rows: Rows) -> tuple[Array, Array]:
    """`names` are those of the negative and the positive class, and `read` gives each row's decision."""
    return rows.truth.decoded(), names.take(read(rows)[1])


def given_scores(model: str, is_lower: bool, rows: Rows) -> tuple[Array, Array]:
    scores = rows.columns.get(("class_scores", model)) or rows.columns["score", model]
    return rows.truth.decoded(), 0 - scores.values if is_lower else scores.values


def targets(key: Key, output: int, rows: Rows) -> Targets:
    both: Any = [numbers_of(column, "A regression column") for column in (rows.truth, rows.columns[key])]
    truth, pred = both if both[0].ndim == 1 else [table[:, output] for table in both]
    return targets_of(truth, pred, rows.weight)
