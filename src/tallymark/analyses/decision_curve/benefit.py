"""Net benefit along a grid of risks, with its band, and the rates at given thresholds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tallymark.formulas import rates
from tallymark.formulas.probabilities import least_flagged, net_benefit
from tallymark.formulas.ranking import Scan, counts_at_steps, flagged_at
from tallymark.inference.distributions import critical_value
from tallymark.inference.intervals import wilson
from tallymark.records import Array
from tallymark.tasks.scoring_model import ScoringModel

# Whole percents, and finer steps below them for rare outcomes.
RISKS = np.unique(np.concatenate([np.arange(1, 100) / 10**digits for digits in (2, 3, 4)]))
RATES = {
    "flagged": rates.flagged,
    "precision": rates.precision,
    "recall": rates.recall,
    "specificity": rates.specificity,
    "npv": rates.npv,
    "f1": rates.fbeta,
}

AT_PREVALENCE = ("precision_at_prevalence", "npv_at_prevalence", "net_benefit_at_prevalence")


class Benefit(NamedTuple):
    """At each of `RISKS`. The limits are pointwise, and None without intervals."""

    value: Array
    low: Array | None
    high: Array | None


def scan_of_risks(model: ScoringModel) -> Scan[Array] | None:
    if not model.has_probabilities:
        return None
    return flagged_at(least_flagged(RISKS, model.scores.dtype) - model.is_lower)


def benefit(model: ScoringModel, flagged: Array, inflation: float) -> Benefit:
    """`inflation` is what clusters multiply a variance by."""
    size, confidence = model.data.whole.size, model.data.options.confidence
    shares, squares = flagged[0] / size.weight, flagged[1] / size.weight / size.weight
    value = net_benefit(RISKS, *shares)
    if confidence is None or math.isinf(inflation):
        return Benefit(value, None, None)
    shares = shares.clip(0, 1)
    variances = squares * (1 - shares) ** 2 + (1 / size.effective - squares) * shares**2
    sizes = rates.divide((shares * (1 - shares), variances), size.effective)
    lows, highs = wilson(shares, np.where(sizes > 0, sizes, size.effective) / inflation, critical_value(confidence))
    # A row that is one of the two is not the other, so the shares of true and of false alarms move apart.
    opposition = np.sqrt(rates.or_zero((shares.prod(0), (1 - shares).prod(0)))).clip(max=1)

    def reach(of_true: Array, of_false: Array) -> Array:
        weighed = -net_benefit(RISKS, 0.0, of_false)
        return np.sqrt(of_true**2 + weighed**2 + 2 * opposition * of_true * weighed)

    down, up = shares - lows, highs - shares
    return Benefit(value, value - reach(down[0], up[1]), value + reach(up[0], down[1]))


def at_thresholds(model: ScoringModel, thresholds: Sequence[float]) -> dict[str, Array]:
    """They are in the score's own units. Net benefit needs a probability, and a threshold between 0 and 1."""
    given = np.array(thresholds)
    tp, fp = flagged_at(np.array(list(map(model.in_tally_units, thresholds)))).over(model.scores)[0]
    positives, negatives = model.scores.totals()["weight"]
    counts = counts_at_steps(tp, fp, positives, negatives).map(lambda values: values.clip(0))
    risks = np.where(
        model.has_probabilities & (given > 0) & (given < 1), 1 - given if model.is_lower else given, np.nan
    )
    total, is_weighted = positives + negatives, model.data.schema.having("weight")
    adjusted = {}
    if prevalence := model.data.options.prevalence:
        caught, wasted = (
            prevalence * rates.divide(rates.recall(counts)),
            (1 - prevalence) * rates.divide(rates.fpr(counts)),
        )
        each = (rates.divide(rates.at_prevalence(rate, prevalence, counts)) for rate in (rates.precision, rates.npv))
        adjusted = dict(zip(AT_PREVALENCE, (*each, net_benefit(risks, caught, wasted)), strict=True))
    return adjusted | {
        "threshold": given,
        **{name: each if is_weighted else each.astype(np.int64) for name, each in counts._asdict().items()},
        **{name: rates.divide(rate(counts)) for name, rate in RATES.items()},
        "accuracy": rates.divide(rates.accuracy(counts.as_two_classes())),
        "net_benefit": net_benefit(risks, tp, fp) / total,
        "net_benefit_of_all": net_benefit(risks, positives, negatives) / total,
    }
