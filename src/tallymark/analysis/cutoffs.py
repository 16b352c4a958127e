"""The exact best cut-off among the distinct scores, and flagging none. Thresholds here are in the tally's units."""

from __future__ import annotations

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tallymark.analysis.cutoff_rules import Rule
from tallymark.formulas import labels as formulas
from tallymark.formulas.catalogue import offered
from tallymark.formulas.ranking import counts_at_steps, outcomes_at
from tallymark.inference.distributions import critical_value
from tallymark.inference.intervals import wilson
from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Counts
from tallymark.tallies.scores import Scannable, Span, Totals

# Optima this close are equal, and the one that flags fewer rows wins. Otherwise the rounding of weighted sums,
# which depends on the order of the rows, would choose.
TIE = 1e-12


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
    parts = tally.scan(partial(_best_in_span, rule, tally.totals(), confidence or 0.95))
    best = max(value for value, _, _ in parts)
    threshold = next(threshold for value, threshold, _ in parts if value >= best - TIE)
    closest = max(closest for _, _, closest in parts)
    return Choice(threshold if best > -math.inf else math.nan, closest if rule.at_least else -closest)


def _best_in_span(rule: Rule, totals: Totals, confidence: float, span: Span) -> tuple[float, float, float]:
    """The best value, the highest threshold that reaches it, and the closest approach to the constraint."""
    thresholds = span.steps("amount" if rule.kind == "cost" else "weight")[0]
    values, closest = _objective(rule, totals, span), -math.inf
    if rule.limited:
        rates = np.nan_to_num(_limited_rate(rule, totals, confidence, span) * (1 if rule.at_least else -1), nan=-np.inf)
        values[rates < (rule.limit if rule.at_least else -rule.limit) - TIE] = -np.inf
        closest = rates.max()
    if any(span.above["rows"]):
        values[0] = -np.inf  # Entry 0 is "flag none" only in the first span; later it repeats the span above.
    best = values.max()
    return float(best), float(thresholds[(values >= best - TIE).argmax()]), float(closest)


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
    counts = _counts(totals, span, "weight")
    if rule.goal == "ks":
        return formulas.or_zero(formulas.recall(counts)) - formulas.or_zero(formulas.fpr(counts))
    metric = offered(rule.goal)
    assert metric.formula is not None
    return formulas.divide(metric.formula(counts if metric.needs_positive else counts.as_two_classes()), 0.0)


def _limited_rate(rule: Rule, totals: Totals, confidence: float, span: Span) -> Array:
    formula: Any = formulas.flagged if rule.limited == "flagged" else offered(rule.limited).formula
    ratio = formula(_counts(totals, span, "weight"))
    rate = formulas.divide(ratio)
    if not rule.with_margin:
        return rate
    effective = formulas.divide((ratio[1] * ratio[1], formula(_counts(totals, span, "squares"))[1]))
    return wilson(np.clip(rate, 0, 1), effective, critical_value(confidence))[not rule.at_least]


def unreachable(rule: Rule, model: str, choice: Choice) -> ValueError:
    rate = rule.text.split(">=" if rule.at_least else "<=")[0].strip()
    if abs(choice.closest) > 1:
        return ValueError(f"No cut-off of {model!r} meets {rule.text}: {rate} is undefined with only one class.")
    return ValueError(
        f"No cut-off of {model!r} meets {rule.text}: the {'highest' if rule.at_least else 'lowest'} {rate} that any "
        f"reaches is {choice.closest:.4f}. Relax the constraint."
    )
