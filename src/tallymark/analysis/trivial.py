"""For each metric, the best that a predictor can do which ignores the inputs."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tallymark.analysis import readers
from tallymark.analysis.classes import class_weights, positive_mass
from tallymark.analysis.study import Study
from tallymark.catalogue import Metric
from tallymark.catalogue.record import CountMetric, MeanMetric, RegressionMetric
from tallymark.formulas import labels as formulas
from tallymark.formulas.constants import Best, Truth, TruthInMemory, TruthInTally
from tallymark.inputs.rows import TRUTH
from tallymark.kernels.compiling import Array
from tallymark.messages import say
from tallymark.records import Label
from tallymark.tallies.counts import Counts
from tallymark.tallies.ledger import EVERYTHING
from tallymark.tallies.means import MeanTally


class Constant(NamedTuple):
    value: float
    description: str
    prediction: Any = None  # a label, a number or a score; or an array with one for each column


def trivial_predictors(study: Study, metrics: list[Metric], labels: list[Label]) -> dict[str, Constant]:
    """For the metrics that have one. The first of `metrics` is the headline."""
    if study.plan.task == "regression":
        found = dict(_of_outputs(study, metrics))
    elif study.plan.task == "multilabel":
        found = dict(_of_indicators(study, metrics))
    else:
        found = dict(_of_classes(study, metrics, labels))
    return {
        name: found[name] for metric in metrics if (name := metric.name) in found and math.isfinite(found[name].value)
    }


def _of_outputs(study: Study, metrics: list[Metric]) -> Iterator[tuple[str, Constant]]:
    truths = [_truth_of(study, output) for output in range(study.shape.widths.get(TRUTH, 1))]
    for metric in metrics:
        if isinstance(metric, RegressionMetric):
            each = [metric.trivial(truth, metric == metrics[0]) for truth in truths]
        else:
            each = [_best_for_mean(metric, truth) for truth in truths if isinstance(metric, MeanMetric)]
        if metric.at_chance is not None:
            yield metric.name, Constant(metric.at_chance, say("trivial.best_number"))
        elif each and None not in each:
            values, kinds, numbers = zip(*each, strict=True)
            yield metric.name, Constant(sum(values) / len(values), say(f"trivial.{kinds[0]}"), np.squeeze(numbers))


def _truth_of(study: Study, output: int) -> Truth:
    values: TruthInMemory | TruthInTally | None = None
    if (rows := study.at_hand()) is not None:
        values = TruthInMemory(readers.targets(TRUTH, output, rows).truth, rows.weight)
    elif tally := study.tally("", "truth", output):
        values = TruthInTally(tally)
    return Truth(study.tally(study.shape.models[0], "errors", output), values)


def _best_for_mean(metric: MeanMetric, truth: Truth) -> Best | None:
    if metric.best_constant is None or metric.is_relative or not isinstance(truth.values, TruthInMemory):
        return None
    values, weight = truth.values.values.astype(np.float64, copy=False), truth.values.weight
    number = metric.best_constant(values, values, weight)
    try:
        total, summed = MeanTally.of(metric.per_row, values, np.full(len(values), number), weight).moments.sums
    except ValueError:  # The best constant is no valid prediction, as the mean of negative values is for a deviance.
        return None
    return Best((metric.finish or float)(summed / total), "best_number", number)


def _of_classes(study: Study, metrics: list[Metric], labels: list[Label]) -> Iterator[tuple[str, Constant]]:
    if study.positive is None:
        weights = class_weights(study, EVERYTHING)
    else:
        positives = positive_mass(study, EVERYTHING)[1]
        negative = next(label for label in labels if label != study.positive)
        weights = {negative: max(study.size.weight - positives, 0.0), study.positive: positives}
    classes, shares = list(weights), np.array(list(weights.values())) / sum(weights.values())
    scores = shares[1] if study.positive is not None else dict(zip(classes, shares, strict=True))
    for metric in metrics:
        if not isinstance(metric, CountMetric):
            value = _of_shares(metric, shares, study.positive is not None)
            yield metric.name, Constant(value, say("trivial.shares"), scores if metric.at_chance is None else None)
    # No metric favours a rarer class over the largest, unless it is about one class.
    candidates = np.argsort(-shares, kind="stable")[: 1 if study.positive is None else 2]
    chosen = np.arange(len(shares))[:, None] == candidates
    column = shares[:, None] * study.size.weight
    counts = Counts.of_classes(column * chosen, (column * ~chosen).sum(0) * chosen, column * ~chosen)
    for metric, value, best in _best_labels(counts, metrics):
        label = classes[candidates[best]]
        yield (
            metric.name,
            Constant(value, say("trivial.label", label=label), label if metric.at_chance is None else None),
        )


def _of_shares(metric: Metric, shares: Array, has_positive: bool) -> float:
    if metric.of_shares is not None:
        return metric.of_shares(shares, has_positive)
    is_defined = metric.no_interval or np.count_nonzero(shares) > 1
    return metric.at_chance if metric.at_chance is not None and is_defined else math.nan


def _best_labels(counts: Counts, metrics: list[Metric], has_tags: bool = False) -> Iterator[tuple[Metric, float, int]]:
    """Each label metric's best value over the columns of `counts`, and the first column that has it."""
    shares = counts.map(lambda values: values / sum(counts.of_class(0)))
    for metric in metrics:
        # Whether whole rows match depends on how the labels occur together, which the tally does not hold.
        if isinstance(metric, CountMetric) and not (has_tags and metric.of_matches):
            formula, own = (has_tags and metric.of_tags) or metric.formula, counts if metric.takes_totals else shares
            values = formulas.divide(formula(own.of_class(1) if metric.needs_positive else own))
            best = int(np.nan_to_num(-values if metric.better == "lower" else values, nan=-np.inf).round(12).argmax())
            yield metric, float(values[best]) if metric.at_chance is None else metric.at_chance, best


def _of_indicators(study: Study, metrics: list[Metric]) -> Iterator[tuple[str, Constant]]:
    shares = (study.tally(study.shape.models[0], "labels").counts().support / study.size.weight).clip(0, 1)
    for metric in metrics:
        if not isinstance(metric, CountMetric):
            each = np.array([_of_shares(metric, np.array([1 - share, share]), True) for share in shares])
            value = float(each[~np.isnan(each)].mean()) if not np.isnan(each).all() else math.nan
            yield metric.name, Constant(value, say("trivial.shares"), shares if metric.at_chance is None else None)
    # Means over labels are best with every label given, micro F1 with some of the commonest, and losses with those
    # that most rows have.
    commonest = np.sort(shares)[::-1]
    micro_f1 = commonest.cumsum() / (np.arange(1, len(shares) + 1) + shares.sum())
    chosen, column = shares[:, None] >= [0.0, commonest[micro_f1.argmax()], commonest[0], 0.5], shares[:, None]
    counts = Counts(column * chosen, (1 - column) * chosen, column * ~chosen, (1 - column) * ~chosen)
    for metric, value, best in _best_labels(counts, metrics, has_tags=True):
        kind = "every_label" if chosen[:, best].all() else "commonest_labels"
        yield metric.name, Constant(value, say(f"trivial.{kind}"), chosen[:, best])
