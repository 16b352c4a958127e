"""Whether a model is clearly ahead of the trivial predictor, or clearly behind it."""

from __future__ import annotations

import dataclasses
import math

import numpy as np

from tallymark.analysis import readers
from tallymark.analysis.gauges import Gauges, gauges_of
from tallymark.analysis.measuring import Measuring
from tallymark.analysis.models import Model
from tallymark.analysis.study import LocalRows, Study
from tallymark.analysis.tallying import tally_rows
from tallymark.analysis.trivial import Constant
from tallymark.catalogue import Metric
from tallymark.catalogue.record import CountMetric
from tallymark.inputs.column import Column
from tallymark.inputs.rows import CLUSTER, TRUTH, WEIGHT, Key, Rows
from tallymark.messages import say
from tallymark.records import Estimate, Outcome
from tallymark.tallies.ledger import EVERYTHING

BEYOND_DOUBT = 5  # times the reach of a model's own interval, and pairing could not change the answer
TRIVIAL = "\0trivial"  # No column has this name.


def standing(model: Model, gauges: Gauges, metric: Metric, estimate: Estimate, trivial: Constant) -> Outcome | None:
    """None if there is nothing to judge by. Without intervals, the values alone decide."""
    best_possible = metric.range[metric.better == "higher"]
    if metric.better == "zero" or metric.no_interval or math.isnan(estimate.value):
        return None
    if (
        isinstance(metric, CountMetric) and metric.needs_positive and trivial.value == best_possible
    ):  # Flagging every row has a perfect recall.
        return None
    sign = -1 if metric.better == "lower" else 1
    lead = sign * (estimate.value - trivial.value)
    if model.study.options.confidence is None:
        return "unclear" if abs(lead) <= 1e-12 * abs(trivial.value) else "better" if lead > 0 else "worse"
    has_no_spread = estimate.reason == say("no_interval.no_spread")
    if math.isnan(estimate.low) and not has_no_spread:
        return None
    low, high = (estimate.value, estimate.value) if has_no_spread else (estimate.low, estimate.high)
    toward_trivial = estimate.value - low if estimate.value > trivial.value else high - estimate.value
    is_in_doubt = has_no_spread or abs(lead) < BEYOND_DOUBT * (high - low) / 2
    if is_in_doubt and trivial.prediction is not None and (rows := model.study.at_hand()) is not None:
        return _paired(model, gauges, metric, trivial, rows)
    return "unclear" if abs(lead) <= toward_trivial + 1e-12 * abs(trivial.value) else "better" if lead > 0 else "worse"


def _paired(model: Model, gauges: Gauges, metric: Metric, trivial: Constant, rows: Rows) -> Outcome | None:
    """The usual comparison, with the constant as one more model on the same rows."""
    study = model.study
    key, column, classes = _predictions(study, metric, trivial, rows)
    plan = study.plan._replace(score_classes=(*study.plan.score_classes, *classes))
    options = dataclasses.replace(
        study.options,
        metrics=[metric],
        also=(),
        cutoff=None,
        cost_fp=None,
        cost_fn=None,
        lower_is_positive=(),
        interval="analytic",
    )
    alone = {role: rows.columns[role] for role in (TRUTH, WEIGHT, CLUSTER) if role in rows.columns} | {key: column}
    if plan.task == "multilabel":
        alone.setdefault(("pred", TRIVIAL), Column(column.values > 0.5))
    tallies = study.ledger[EVERYTHING] | tally_rows(Rows(alone), plan, options, in_memory=True)[EVERYTHING]
    both = LocalRows(Rows(rows.columns | alone))
    joint = dataclasses.replace(study, options=options, plan=plan, ledger={EVERYTHING: tallies}, rows=both)
    joint.shape = study.shape._replace(titles=study.shape.titles | {key: TRIVIAL})
    constant = gauges_of(Model(joint, TRIVIAL), [EVERYTHING], [metric], [metric.name])[0]
    measuring = Measuring(
        joint, [EVERYTHING], [metric], {TRIVIAL: constant, model.name: gauges}, {model.name: model.tuning([metric])}
    )
    (test,) = measuring.run([metric.name]).comparisons[0]
    return None if math.isnan(test.low) else test.outcome


def _predictions(study: Study, metric: Metric, trivial: Constant, rows: Rows) -> tuple[Key, Column, tuple]:
    """The constant as a column in its role, and the classes of its columns if it is a table of class scores."""
    given, truth = trivial.prediction, rows.truth
    if isinstance(given, dict):
        table = np.tile(list(given.values()), (len(rows), 1))
        return ("class_scores", TRIVIAL), Column(table), ((TRIVIAL, tuple(given)),)
    if metric.reads == "labels" and study.plan.task != "multilabel":
        is_label = readers.positives(given, rows)
        return ("pred", TRIVIAL), truth.take(np.full(len(rows), is_label.argmax())), ()
    is_prediction = metric.reads in ("labels", "errors")
    key: Key = ("pred" if is_prediction else "class_scores" if truth.values.ndim > 1 else "score", TRIVIAL)
    return key, Column(np.broadcast_to(given, truth.values.shape).copy()), ()
