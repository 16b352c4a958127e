"""Read one batch of arranged rows into a ledger: every model, overall and for each slice."""

from __future__ import annotations

import datetime
import itertools
import re
from typing import Any

import numpy as np

from tallymark.analysis import readers
from tallymark.analysis.limits import MOST_CLASSES, check_classes, check_slices
from tallymark.analysis.options import Options
from tallymark.analysis.shape import Plan
from tallymark.catalogue.errors import MEDIAN_AE
from tallymark.catalogue.menus import MENUS
from tallymark.catalogue.record import MeanMetric, ProbabilityLoss
from tallymark.catalogue.scores import AVERAGE_PRECISION, ECE, ROC_AUC
from tallymark.formulas.probabilities import sum_gap
from tallymark.inputs.column import Column
from tallymark.inputs.encoding import factorize
from tallymark.inputs.labels import class_codes, signed
from tallymark.inputs.numbers import extent
from tallymark.inputs.rows import AMOUNT, TRUTH, Rows, models_of
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_blocks, map_if_large
from tallymark.records import Label
from tallymark.tallies.cells import ALWAYS_DENSE
from tallymark.tallies.errors import ErrorTally
from tallymark.tallies.indicators import tally_indicators
from tallymark.tallies.labels import tally_labels
from tallymark.tallies.ledger import DROPPED, EVERYTHING, SIZE, Extent, Group, Ledger, Sample, Size, Tallies
from tallymark.tallies.losses import all_absolute_errors
from tallymark.tallies.means import MeanTally
from tallymark.tallies.ordering import Grouping
from tallymark.tallies.score_rows import tally_scores
from tallymark.tallies.scores import ScoreTally
from tallymark.tallies.sorted_values import Sorted


def tally_rows(rows: Rows, plan: Plan, options: Options, in_memory: bool) -> Ledger:
    """`in_memory` says that these are all the rows, and that they stay at hand."""
    ledger = {EVERYTHING: _tally_group(rows, plan, options)}
    if plan.task == "regression":
        ledger[EVERYTHING] |= _for_the_whole(rows, options.wants(MEDIAN_AE) and not in_memory)
    slices = slices_of(rows)
    work = 4 * len(rows) if plan.task == "regression" or plan.positive is not None else 0  # Sorting holds no lock.
    tallies = map_if_large(lambda part: _tally_group(part, plan, options), list(slices.values()), work)
    return ledger | dict(zip(slices, tallies, strict=True))


def tally_dropped(rows: Rows, plan: Plan) -> Ledger:
    """The truth of dropped rows, as a model that predicts it, to compare with the rows that were kept."""
    if rows.truth.values.ndim > 1:
        return {}
    if plan.task == "regression":
        tally: Any = ErrorTally.of(readers.targets(TRUTH, 0, rows))
    else:
        tally = tally_labels(signed(rows.truth), signed(rows.truth), rows.weight)
    return {DROPPED: {SIZE: Size.of(len(rows), rows.weight), ("", "truth", 0): tally}}


def slices_of(rows: Rows) -> dict[Group, Rows]:
    names = [name for role, name in rows.columns if role == "by"]
    return rows.derived("slices", lambda: {group: part for name in names for group, part in _split(rows, name)})


def slice_values(rows: Rows, name: str) -> frozenset[Any]:
    codes, values = _slice_codes(rows.columns["by", name], name)
    return frozenset(values[code] for code in np.unique(codes).tolist())


def _split(rows: Rows, name: str) -> list[tuple[Group, Rows]]:
    codes, values = _slice_codes(rows.columns["by", name], name)
    grouping = Grouping(codes, len(values))
    check_slices(int(np.count_nonzero(np.diff(grouping.bounds))), name)
    grouped = [
        (key, grouping.apply(column.values), column.names) for key, column in rows.columns.items() if key[0] != "by"
    ]
    return [
        ((name, value), Rows({key: Column(cells[low:high], names) for key, cells, names in grouped}))
        for value, (low, high) in zip(values, itertools.pairwise(grouping.bounds.tolist()), strict=True)
        if high > low
    ]


def _slice_codes(column: Column, name: str) -> tuple[Array, list[Any]]:
    """A code per row, and each code's value. The last value is None, for missing ones."""
    codes, names, missing = column
    if names is None:
        low, high = extent(codes, name) if codes.dtype.kind in "iu" else (-1, 0)
        codes, names = (codes, np.arange(high + 1)) if low >= 0 and high < 4 * ALWAYS_DENSE else factorize(codes)
    values = names.tolist() if names.dtype.kind in "iub" else [_slice_value(value) for value in names]
    return codes if missing is None else np.where(missing, np.int64(len(values)), codes), [*values, None]


def _slice_value(value: Any) -> Label:
    """As people write it: a date without its midnight, and 0.1 without the digits that float32 adds."""
    if isinstance(value, np.datetime64 | datetime.date):
        return re.sub(r"\.0+$", "", str(value).replace("T", " ")).removesuffix(" 00:00:00")
    if isinstance(value, np.timedelta64):
        return str(value.astype("m8[us]").item())
    if isinstance(value, np.floating) and np.isfinite(value):
        return int(value) if value.is_integer() else float(str(value))
    return value if isinstance(value, str | int) else str(value)


def _tally_group(rows: Rows, plan: Plan, options: Options) -> Tallies:
    tallies: Tallies = {SIZE: Size.of(len(rows), rows.weight)}
    for model in models_of(rows.columns):
        tally_model = _tally_errors if plan.task == "regression" else _tally_classes
        tallies |= {(model, *entry): tally for entry, tally in tally_model(rows, model, plan, options).items()}
        tallies |= _tally_means(rows, model, plan, options)
    return tallies


def _tally_means(rows: Rows, model: str, plan: Plan, options: Options) -> Tallies:
    """Those that are wanted and have no other source. Their kind is their name and "()", unlike any other."""
    tallies: Tallies = {}
    has_table = ("class_scores", model) in rows.columns
    has_scores = has_table or (("score", model) in rows.columns and plan.positive is not None)
    defaults = MENUS["classes"].defaults if options.metrics is None and plan.task == "multiclass" else ()
    for metric in dict.fromkeys([*defaults, *options.asked]):
        if not isinstance(metric, MeanMetric) or metric.needs_rows(plan.task):
            continue
        situation = plan.task if plan.task in ("regression", "multilabel") else "classes" if has_table else "positive"
        is_walked = isinstance(metric, ProbabilityLoss) and plan.task != "multiclass"
        if situation not in metric.situations or is_walked or not (has_scores or plan.task == "regression"):
            continue
        for output in _outputs(rows) if plan.task == "regression" else [0]:
            truth, pred = readers.for_mean(metric.reads, plan, model, options.is_lower(model), output, rows)
            tallies[model, metric.name + "()", output] = MeanTally.of(metric.per_row, truth, pred, rows.weight)
    return tallies


def _one_class(values: Array, weight: Array | None) -> ScoreTally:
    return ScoreTally.of_one_class(Sorted.of(values, weight))


def _outputs(rows: Rows) -> range:
    return range(rows.truth.values.size // len(rows))


def _tally_errors(rows: Rows, model: str, plan: Plan, options: Options) -> dict[tuple[str, int], Any]:
    tallies: dict[tuple[str, int], Any] = {}
    for output in _outputs(rows):
        targets = readers.targets(("pred", model), output, rows)
        tallies["errors", output] = ErrorTally.of(targets, with_tails=options.confidence is not None)
        if options.wants(MEDIAN_AE):
            tallies["absolute", output] = _one_class(all_absolute_errors(*targets[:3])[0], rows.weight)
    return tallies


def _for_the_whole(rows: Rows, with_truth: bool) -> Tallies:
    """Points to plot, and the truth's values, from which the trivial predictor's absolute errors follow.

    Those grow with the rows, so they are kept only where a median makes the ledger grow anyway.
    """
    truth = rows.truth.values
    tallies: Tallies = {
        (model, "points", 0): Sample.of(truth, rows.values(("pred", model))) for model in models_of(rows.columns)
    }
    for output in _outputs(rows) if with_truth else ():
        tallies["", "truth", output] = _one_class(
            readers.targets(TRUTH, output, rows).truth.astype(np.float64), rows.weight
        )
    return tallies


def _tally_classes(rows: Rows, model: str, plan: Plan, options: Options) -> dict[tuple[str, int], Any]:
    tallies: dict[tuple[str, int], Any] = {}
    pred, score, table = (rows.columns.get((role, model)) for role in ("pred", "score", "class_scores"))
    if pred is not None and plan.task == "multilabel":
        tallies["labels", 0] = tally_indicators(rows.truth.values, pred.values, rows.weight)
    elif pred is not None:
        if len(rows) > 2 * MOST_CLASSES and len(np.unique(rows.truth.values[:64])) > 60:  # Refuse ids before counting.
            check_classes(len(np.unique(rows.truth.values[: 2 * MOST_CLASSES], return_counts=True)[1]), "The truth")
        tallies["labels", 0] = tally_labels(rows.truth, pred, rows.weight)
        check_classes(len(tallies["labels", 0].labels), "The data")
    if score is not None and plan.positive is not None:
        is_positive = readers.positives(plan.positive, rows)
        tallies["scores", 0] = tally_scores(is_positive, score.values, rows.weight, rows.values(AMOUNT))
    if plan.task == "multiclass" and pred is not None and (score or table) and options.wants(ECE):
        if score is not None:
            labels = tallies["labels", 0].labels
            is_right, confidence = class_codes(rows.truth, labels) == class_codes(pred, labels), score.values
        else:
            scores = rows.values(("class_scores", model))
            winners = readers.winners(model, rows)
            is_right = winners == readers.true_columns(dict(plan.score_classes)[model], rows)
            confidence = np.take_along_axis(scores, winners[:, None], axis=1)[:, 0]
        tallies["confidence", 0] = tally_scores(is_right, confidence, rows.weight)
    if table is not None:
        tallies |= _tally_table(rows, model, dict(plan.score_classes).get(model), options)
    return tallies


def _tally_table(rows: Rows, model: str, classes: Any, options: Options) -> dict[tuple[str, int], Any]:
    table = rows.values(("class_scores", model))
    gap = 0.0 if classes is None else max(map_blocks(sum_gap, table))
    if classes is not None:
        readers.true_columns(classes, rows)  # Refuses a class without a column.
    tallies: dict[tuple[str, int], Any] = {("extent", 0): Extent(*extent(table, "class_scores"), gap)}
    if classes is None or options.wants(ROC_AUC, AVERAGE_PRECISION):

        def tally_column(column: int) -> ScoreTally:
            return tally_scores(*readers.class_against_rest(classes, model, column, rows), rows.weight)

        columns = map_if_large(tally_column, range(table.shape[1]), table.size)
        tallies |= {("class", column): tally for column, tally in enumerate(columns)}
    return tallies
