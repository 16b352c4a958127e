"""The best that a predictor can do which ignores the inputs. Each task finds its own, with these parts."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.record import CountMetric
from tallymark.formulas.rates import divide
from tallymark.inputs.rows import Role
from tallymark.kernels.compiling import Array
from tallymark.messages.message import Message
from tallymark.records import Label
from tallymark.tallies.counts import Counts

SAME_SCORE = Message("giving every row the same score", "对所有样本给出相同的分数")


class Constant(NamedTuple):
    value: float  # of a metric
    description: Message
    prediction: Mapping[Role, Label | Array] | None = None  # what it gives for every row
    classes: tuple[Label, ...] = ()  # of the columns of its class scores


def always(label: Label, value: float) -> Constant:
    return Constant(value, Message("always predicting {label}", "总是预测 {label}", label=label), {"pred": label})


def value_of_shares(metric: Metric, shares: Array, has_positive: bool) -> float:
    """Of giving every row the class shares as its scores."""
    if metric.of_shares is not None:
        return metric.of_shares(shares, has_positive)
    is_defined = metric.no_interval or np.count_nonzero(shares) > 1
    return metric.at_chance if metric.at_chance is not None and is_defined else math.nan


def best_labels(
    counts: Counts, metrics: Sequence[Metric], has_tags: bool = False
) -> Iterator[tuple[Metric, float, int]]:
    """Each label metric's best value over the columns of `counts`, and the first column that has it."""
    shares = counts.map(lambda values: values / sum(counts.of_class(0)))
    for metric in metrics:
        # Whether whole rows match depends on how the labels occur together, which the tally does not hold.
        if isinstance(metric, CountMetric) and not (has_tags and metric.of_matches):
            formula, own = (has_tags and metric.of_tags) or metric.formula, counts if metric.takes_totals else shares
            values = divide(formula(own.of_class(1) if metric.needs_positive else own))
            merits = -values if metric.better == "lower" else values
            best = int(np.where(np.isnan(merits), -np.inf, merits).round(12).argmax())
            yield metric, float(values[best]) if metric.at_chance is None else metric.at_chance, best
