"""Whether a model is clearly ahead of the trivial predictor, or clearly behind it."""

from __future__ import annotations

import dataclasses
import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.record import CountMetric, ScanMetric
from tallymark.engine.cleaning import Batch
from tallymark.engine.collector import tally_group, tally_source
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import EVERYTHING
from tallymark.engine.options import Options
from tallymark.engine.tallies import Tallies, present
from tallymark.inference.reasons import NO_SPREAD
from tallymark.inputs.containers import read_column
from tallymark.inputs.labels import signed
from tallymark.inputs.rows import TRUTH, WEIGHT, Rows
from tallymark.measuring.estimating import Estimating, Pair
from tallymark.records import Estimate, Outcome
from tallymark.tasks.base import Task
from tallymark.tasks.estimators import Estimators, prepare
from tallymark.tasks.model import Model
from tallymark.tasks.trivial import Constant

BEYOND_DOUBT = 5  # times the reach of a model's own interval, and pairing could not change the answer
TRIVIAL = "\0trivial"  # No column has this name.


def standing(
    model: Model, estimators: Estimators, metric: Metric, estimate: Estimate, trivial: Constant
) -> Outcome | None:
    """None if there is nothing to judge by. Without intervals, the values alone decide."""
    if metric.better in ("zero", None) or metric.no_interval or math.isnan(estimate.value):
        return None
    is_perfect = trivial.value == metric.range[metric.better == "higher"]
    if is_perfect and isinstance(metric, CountMetric) and metric.needs_positive:
        return None  # Flagging every row has a perfect recall.
    lead = (estimate.value - trivial.value) * (-1 if metric.better == "lower" else 1)
    doubt = 1e-12 * abs(trivial.value)
    if model.data.options.confidence is not None:
        has_no_spread = estimate.reason == NO_SPREAD
        if math.isnan(estimate.low) and not has_no_spread:
            return None
        low, high = (estimate.value, estimate.value) if has_no_spread else (estimate.low, estimate.high)
        is_close = has_no_spread or abs(lead) < BEYOND_DOUBT * (high - low) / 2
        if is_close and trivial.prediction and metric.at_chance is None and model.data.source is not None:
            outcome = _paired(model, estimators, metric, trivial)
            if outcome or model.data.rows_in_memory() is not None:
                return outcome
        doubt += estimate.value - low if estimate.value > trivial.value else high - estimate.value
    return "unclear" if abs(lead) <= doubt else "better" if lead > 0 else "worse"


def over_folds(data: TalliedData, constants: dict[Metric, Constant]) -> dict[Metric, Constant]:
    """Each constant's value as a model gets its own: the mean over the folds."""
    alike: dict[str, list[Metric]] = defaultdict(list)
    for metric, constant in constants.items():
        if constant.prediction and math.isfinite(constant.value) and not isinstance(metric, ScanMetric):
            alike[repr(constant.prediction)].append(metric)
    found = dict(constants)
    for metrics in alike.values():
        extended = _with_constant(data, metrics, constants[metrics[0]])
        for name, own in prepare(extended.task.model(extended, TRIVIAL), [EVERYTHING], metrics, ()).estimators.items():
            metric = next(each for each in metrics if each.name == name)
            found[metric] = constants[metric]._replace(value=float(own.values(metric)[0]))
    return found


def _paired(model: Model, estimators: Estimators, metric: Metric, trivial: Constant) -> Outcome | None:
    """The usual comparison, with the constant as one more model on the same rows."""
    data = _with_constant(model.data, [metric], trivial)
    constant = data.task.model(data, TRIVIAL)
    both = {constant: prepare(constant, [EVERYTHING], [metric], [metric.name]).estimators, model: estimators}
    (test,) = Estimating(data, [EVERYTHING], both, [Pair(model.name, TRIVIAL)], [metric]).run([]).comparisons[0]
    return None if math.isnan(test.low) else test.outcome


def _with_constant(data: TalliedData, metrics: list[Metric], trivial: Constant) -> TalliedData:
    task = dataclasses.replace(data.task, score_classes=(*data.task.score_classes, (TRIVIAL, trivial.classes)))
    options = Options(
        labels=data.options.labels,
        positive=data.options.positive,
        metrics=tuple(metrics),
        confidence=data.options.confidence,
    )
    arrange = partial(_add_constant, data.arranged, metrics[0].name, trivial)
    own = tally_source(present(data.source), partial(_tally_constant, task, options, arrange)).groups[EVERYTHING]
    whole = data.whole._replace(models=data.whole.models | own.models)
    titles = data.schema.titles | {(role, TRIVIAL): TRIVIAL for role in present(trivial.prediction)}
    schema, tallies = data.schema._replace(titles=titles), Tallies({EVERYTHING: whole})
    return TalliedData(options, schema, data.values, task, tallies, data.source, arrange=arrange)


def _add_constant(arrange: Callable[[Rows], Rows], metric: str, trivial: Constant, given: Rows) -> Rows:
    def with_constant() -> Rows:
        first_row = np.zeros(len(given), np.intp)
        columns = {
            (role, TRIVIAL): signed(read_column(np.array([value]), role)).take(first_row)
            for role, value in present(trivial.prediction).items()
        }
        return Rows(arrange(given).columns | columns)

    return given.derived((TRIVIAL, metric), with_constant)


def _tally_constant(task: Task, options: Options, arrange: Callable[[Rows], Rows], batch: Batch) -> Tallies:
    if not len(batch.kept):
        return Tallies({})
    columns = arrange(batch.kept).columns
    alone = Rows({key: column for key, column in columns.items() if key in (TRUTH, WEIGHT) or key[1] == TRIVIAL})
    return Tallies({EVERYTHING: tally_group(task, options, alone)})
