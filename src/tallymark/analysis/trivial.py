"""For each metric, the best that a predictor can do which ignores the inputs."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tallymark.analysis.best_constants import best_constants
from tallymark.analysis.classes import class_weights, positive_mass
from tallymark.analysis.study import Study
from tallymark.formulas import labels as formulas
from tallymark.formulas.catalogue import Metric
from tallymark.formulas.probabilities import trivial_brier, trivial_log_loss
from tallymark.inputs.rows import TRUTH
from tallymark.kernels.compiling import Array
from tallymark.messages import say
from tallymark.records import Label
from tallymark.tallies.counts import Counts
from tallymark.tallies.ledger import EVERYTHING

# Every constant scores these on any rows, so there is nothing to pair a model with.
AT_CHANCE = {"roc_auc": 0.5, "gini": 0.0, "ks": 0.0, "mcc": 0.0, "kappa": 0.0}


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
    each = [best_constants(study, output, metrics) for output in range(study.shape.widths.get(TRUTH, 1))]
    for name, (_, kind, _) in each[0].items():
        if all(name in output for output in each):
            values, _, numbers = zip(*(output[name] for output in each), strict=True)
            yield name, Constant(sum(values) / len(values), say(f"trivial.{kind}"), np.squeeze(numbers))


def _of_classes(study: Study, metrics: list[Metric], labels: list[Label]) -> Iterator[tuple[str, Constant]]:
    if study.positive is None:
        weights = class_weights(study, EVERYTHING)
    else:
        positives = positive_mass(study, EVERYTHING)[1]
        negative = next(label for label in labels if label != study.positive)
        weights = {negative: max(study.size.weight - positives, 0.0), study.positive: positives}
    classes, shares = list(weights), np.array(list(weights.values())) / sum(weights.values())
    scores = shares[1] if study.positive is not None else dict(zip(classes, shares, strict=True))
    for name, value in _of_shares(shares, study.positive is not None).items():
        yield name, Constant(value, say("trivial.shares"), None if name in AT_CHANCE else scores)
    # No metric favours a rarer class over the largest, unless it is about one class.
    candidates = np.argsort(-shares, kind="stable")[: 1 if study.positive is None else 2]
    chosen = np.arange(len(shares))[:, None] == candidates
    column = shares[:, None]
    counts = Counts.of_classes(column * chosen, (column * ~chosen).sum(0) * chosen, column * ~chosen)
    for metric, value, best in _best_labels(counts, metrics):
        label = classes[candidates[best]]
        yield (
            metric.name,
            Constant(value, say("trivial.label", label=label), None if metric.name in AT_CHANCE else label),
        )


def _of_shares(shares: Array, is_binary: bool) -> dict[str, float]:
    values = {
        "log_loss": trivial_log_loss(shares),
        "brier": trivial_brier(shares) / (2 if is_binary else 1),
        "ece": 0.0,
    }
    if np.count_nonzero(shares) > 1:
        values |= {name: AT_CHANCE[name] for name in ("roc_auc", "gini", "ks")}
        values["average_precision"] = float(shares[1] if is_binary else shares.mean())
    return values


def _best_labels(counts: Counts, metrics: list[Metric]) -> Iterator[tuple[Metric, float, int]]:
    """Each label metric's best value over the columns of `counts`, and the first column that has it."""
    for metric in metrics:
        if metric.tally == "labels" and metric.formula:
            values = formulas.divide(metric.formula(counts.of_class(1) if metric.needs_positive else counts))
            best = int(np.nan_to_num(-values if metric.better == "lower" else values, nan=-np.inf).round(12).argmax())
            yield metric, AT_CHANCE.get(metric.name, float(values[best])), best


def _of_indicators(study: Study, metrics: list[Metric]) -> Iterator[tuple[str, Constant]]:
    shares = (study.tally(study.shape.models[0], "labels").counts().support / study.size.weight).clip(0, 1)
    each = [_of_shares(np.array([1 - share, share]), True) for share in shares]
    ranked = [values for values in each if "roc_auc" in values]
    for name in (ranked or each)[0]:
        value = float(
            np.mean(
                [
                    values[name]
                    for values in (ranked if name in ("roc_auc", "gini", "ks", "average_precision") else each)
                ]
            )
        )
        yield name, Constant(value, say("trivial.shares"), None if name in AT_CHANCE else shares)
    # Means over labels are best with every label given, and micro F1 with some of the commonest.
    commonest = np.sort(shares)[::-1]
    micro_f1 = commonest.cumsum() / (np.arange(1, len(shares) + 1) + shares.sum())
    chosen, column = shares[:, None] >= [0.0, commonest[micro_f1.argmax()]], shares[:, None]
    counts = Counts(column * chosen, (1 - column) * chosen, column * ~chosen, (1 - column) * ~chosen)
    # Whether whole rows match depends on how the labels occur together, which the tally does not hold.
    for metric, value, best in _best_labels(counts, [metric for metric in metrics if metric.name != "accuracy"]):
        kind = "every_label" if chosen[:, best].all() else "commonest_labels"
        yield metric.name, Constant(value, say(f"trivial.{kind}"), chosen[:, best])
