"""What a predictor that ignores the inputs would score: the majority class, the class shares, or the mean."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from tallymark.analysis import readers
from tallymark.analysis.classes import class_weights, positive_mass
from tallymark.analysis.study import Study
from tallymark.formulas import labels as formulas
from tallymark.formulas.catalogue import Metric
from tallymark.formulas.probabilities import trivial_brier, trivial_log_loss
from tallymark.inputs.numbers import extent
from tallymark.inputs.rows import TRUTH
from tallymark.kernels import sums
from tallymark.kernels.compiling import Array
from tallymark.messages import say
from tallymark.records import Label
from tallymark.tallies.counts import Counts
from tallymark.tallies.errors import Terms
from tallymark.tallies.ledger import EVERYTHING
from tallymark.tallies.losses import sum_losses
from tallymark.tallies.scores import Span


def trivial_predictor(study: Study, metrics: list[Metric], labels: list[Label]) -> tuple[str, dict[str, float]]:
    """Its description, and its value for each metric that it has."""
    if study.plan.task == "regression":
        outputs = [_of_mean(study, output) for output in range(study.shape.widths.get(TRUTH, 1))]
        name, values = say("trivial.mean"), _mean_of(outputs)
    elif study.plan.task == "multilabel":
        name, values = say("trivial.each_label"), _of_indicators(study, metrics)
    else:
        if study.positive is None:
            weights = class_weights(study, EVERYTHING)
        else:
            positives = positive_mass(study, EVERYTHING)[1]
            negative = next(label for label in labels if label != study.positive)
            weights = {negative: max(study.size.weight - positives, 0.0), study.positive: positives}
        shares = np.array(list(weights.values())) / sum(weights.values())
        name = say("trivial.majority", label=list(weights)[shares.argmax()])
        values = _of_shares(shares, study.positive is not None) | _of_majority(shares, metrics)
    return name, {
        metric.name: values[metric.name] for metric in metrics if math.isfinite(values.get(metric.name, math.nan))
    }


def _mean_of(each: list[dict[str, float]]) -> dict[str, float]:
    return {name: sum(values.get(name, math.nan) for values in each) / len(each) for name in each[0]}


def _of_shares(shares: Array, is_binary: bool) -> dict[str, float]:
    values = {
        "log_loss": trivial_log_loss(shares),
        "brier": trivial_brier(shares) / (2 if is_binary else 1),
        "ece": 0.0,
    }
    if np.count_nonzero(shares) > 1:
        values |= {
            "roc_auc": 0.5,
            "gini": 0.0,
            "ks": 0.0,
            "average_precision": float(shares[1] if is_binary else shares.mean()),
        }
    return values


def _label_values(counts: Counts, metrics: list[Metric]) -> dict[str, float]:
    return {
        metric.name: float(formulas.divide(metric.formula(counts.of_class(1) if metric.needs_positive else counts)))
        for metric in metrics
        if metric.tally == "labels" and metric.formula
    }


def _of_majority(shares: Array, metrics: list[Metric]) -> dict[str, float]:
    chosen = np.arange(len(shares)) == shares.argmax()
    counts = Counts.of_classes(shares * chosen, shares[~chosen].sum() * chosen, shares * ~chosen)
    return _label_values(counts, metrics) | {"mcc": 0.0}


def _of_indicators(study: Study, metrics: list[Metric]) -> dict[str, float]:
    shares = study.tally(study.shape.models[0], "labels").counts().support / study.size.weight
    chosen = shares > 0.5
    counts = Counts(shares * chosen, (1 - shares) * chosen, shares * ~chosen, (1 - shares) * ~chosen)
    each = [_of_shares(np.array([1 - share, share]), True) for share in shares.clip(0, 1)]
    ranked = _mean_of([values for values in each if "roc_auc" in values] or each)
    # Whether whole rows match depends on how the labels occur together, which the tally does not hold.
    values = _label_values(counts, metrics) | ranked | {"accuracy": math.nan}
    return values | {name: _mean_of(each)[name] for name in ("log_loss", "brier")}


def _of_mean(study: Study, output: int) -> dict[str, float]:
    errors = study.tally(study.shape.models[0], "errors", output)
    mean, variance = errors.truth_moments()
    values = {"mse": variance, "rmse": math.sqrt(variance), "bias": 0.0}
    if variance:
        values |= {"r2": 0.0, "explained_variance": 0.0}
    if (rows := study.at_hand()) is not None:
        parts = [_distances(mean, readers.targets(TRUTH, output, rows).truth, rows.weight)]
    elif truth := study.tally("", "truth", output):
        parts = truth.scan(partial(_distances_in_span, mean))
    else:
        return values
    absolute, relative, largest = np.array(parts).T
    return values | {
        "mae": float(absolute.sum() / study.size.weight),
        "mape": float(relative.sum() / study.size.weight),
        "wape": formulas.divide((float(absolute.sum()), float(Terms(*errors.moments.sums).size))),
        "max_error": float(largest.max()),
    }


def _distances(mean: float, truth: Array, weight: Array | None) -> tuple[float, float, float]:
    """The summed absolute and relative errors of predicting the mean, and the largest."""
    absolute, relative = (
        sum_losses(loss, truth, None, None, weight, np.array([mean])) for loss in (sums.absolute, sums.relative)
    )
    return absolute.item(1), relative.item(1), max(abs(end - mean) for end in extent(truth, "truth"))


def _distances_in_span(mean: float, span: Span) -> tuple[float, float, float]:
    return _distances(mean, span.positives.values, span.positives.measure("weight"))
