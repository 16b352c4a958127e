"""The exact best cut-off among the distinct scores, and flagging none. Thresholds here are in the tally's units."""

from __future__ import annotations

import math
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from tallymark.analysis.cutoff_rules import Rule
from tallymark.catalogue import METRICS
from tallymark.catalogue.record import GapMetric
from tallymark.formulas import labels as formulas
from tallymark.formulas.best_threshold import best_threshold
from tallymark.formulas.ranking import counts_at_steps, outcomes_at
from tallymark.inference.distributions import critical_value
from tallymark.inference.intervals import wilson
from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Counts
from tallymark.tallies.scores import Scannable, Span, Totals


class Choice(NamedTuple):
    threshold: float  # NaN if the constraint cannot be met
    closest: float  # the limited rate's most favourable value


def cost_of(rule: Rule, missed: Any, false_alarms: Any) -> Any:
    return rule.cost_fn * missed + rule.cost_fp * false_alarms


def cost_at(rule: Rule, tally: Scannable, threshold: float) -> float:
    _, false_alarms, missed, _ = outcomes_at(threshold).over(tally)["amount"]
    return float(cost_of(rule, missed, false_alarms))


def choose(rule: Rule, tally: Scannable, confidence: float | None) -> Choice:
    if not rule.tuned:
        return Choice(rule.threshold, math.nan)
    totals, sign = tally.totals(), 1 if rule.at_least else -1
    constrained = partial(_limited_rate, rule, totals, confidence or 0.95) if rule.limited else None
    optimum = best_threshold(partial(_objective, rule, totals), constrained, sign * rule.limit).over(tally)
    return Choice(optimum.threshold, sign * optimum.closest)


def _counts(totals: Totals, span: Span, measure: str) -> Counts:
    _, tp, fp = span.steps(measure)
    scale = math.ldexp(1.0, -math.frexp(sum(totals["weight"]))[1] * (2 if measure == "squares" else 1))
    counts = counts_at_steps(tp, fp, *totals[measure]).map(lambda values: values * scale)
    return counts.map(lambda values: np.where(np.abs(values) < 1e-15 * sum(totals[measure]) * scale, 0.0, values))


def _objective(rule: Rule, totals: Totals, span: Span) -> Array:
    """Higher is better, on a scale of about 1."""
    if rule.kind == "cost":
        _, caught, false_alarms = span.steps("amount")
        positives, negatives = totals["amount"]
        return cost_of(rule, positives - caught, false_alarms) / -(cost_of(rule, positives, negatives) or 1.0)
    counts, goal = _counts(totals, span, "weight"), cast(Any, rule.goal)
    if isinstance(goal, GapMetric):
        return formulas.divide(goal.at_threshold(counts))
    if not goal.takes_totals:
        return formulas.divide(goal.formula(counts if goal.needs_positive else counts.as_two_classes()), 0.0)
    factor = sum(totals["weight"]) / sum(counts)
    values = formulas.divide(goal.formula(counts.map(lambda each: each * factor)))
    return np.where(np.isnan(values), -np.inf, values if goal.better == "higher" else -values)


def _limited_rate(rule: Rule, totals: Totals, confidence: float, span: Span) -> Array:
    """Negated if it has to stay under its limit."""
    formula = cast(Any, METRICS[rule.limited]).formula if rule.limited in METRICS else formulas.flagged
    ratio = formula(_counts(totals, span, "weight"))
    rate = formulas.divide(ratio)
    if rule.with_margin:
        effective = formulas.divide((ratio[1] * ratio[1], formula(_counts(totals, span, "squares"))[1]))
        rate = wilson(np.clip(rate, 0, 1), effective, critical_value(confidence))[not rule.at_least]
    return rate if rule.at_least else -rate


def unreachable(rule: Rule, model: str, choice: Choice) -> ValueError:
    rate = rule.text.split(">=" if rule.at_least else "<=")[0].strip()
    if not rule.limited:
        return ValueError(f"{rule.text} has no value at any cut-off of {model!r}. Check its formula.")
    if abs(choice.closest) > 1:
        return ValueError(f"No cut-off of {model!r} meets {rule.text}: {rate} is undefined with only one class.")
    return ValueError(
        f"No cut-off of {model!r} meets {rule.text}: the {'highest' if rule.at_least else 'lowest'} {rate} that any "
        f"reaches is {choice.closest:.4f}. Relax the constraint."
    )
