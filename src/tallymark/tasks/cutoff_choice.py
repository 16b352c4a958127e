"""The exact best cut-off among the distinct scores, and flagging none. Thresholds here are in the tally's units."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from tallymark.catalogue.constraints import Constraint
from tallymark.catalogue.record import GapMetric
from tallymark.engine.cutoff_rules import Rule
from tallymark.engine.tallies import present
from tallymark.formulas import rates as formulas
from tallymark.formulas.best_threshold import best_threshold
from tallymark.formulas.ranking import counts_at_steps, outcomes_at
from tallymark.inference.distributions import critical_value
from tallymark.inference.intervals import wilson
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message
from tallymark.tallies.counts import Counts, Quantity
from tallymark.tallies.scores import Scannable, Span, Totals


class Choice(NamedTuple):
    threshold: float  # NaN if the constraint cannot be met
    closest: float  # the limited rate's most favourable value


def cost_of(rule: Rule, missed: Quantity, false_alarms: Quantity) -> Quantity:
    return rule.cost_fn * missed + rule.cost_fp * false_alarms


def cost_at(rule: Rule, tally: Scannable, threshold: float) -> float:
    _, false_alarms, missed, _ = outcomes_at(threshold).over(tally)["amount"]
    return float(cost_of(rule, missed, false_alarms))


def choose(rule: Rule, tally: Scannable, confidence: float | None) -> Choice:
    totals, constraint = tally.totals(), rule.constraint
    sign = -1 if constraint and not constraint.at_least else 1
    margin = critical_value(confidence or 0.95) if rule.with_margin else None
    constrained = partial(_limited_rate, constraint, totals, margin) if constraint else None
    optimum = best_threshold(partial(_objective, rule, totals), constrained, sign * rule.limit).over(tally)
    return Choice(optimum.threshold, sign * optimum.closest)


def _counts(totals: Totals, span: Span, measure: str) -> Counts:
    _, tp, fp = span.steps(measure)
    scale = math.ldexp(1.0, -math.frexp(sum(totals["weight"]))[1] * (2 if measure == "squares" else 1))
    counts = counts_at_steps(tp, fp, *totals[measure]).map(lambda values: values * scale)
    return counts.map(lambda values: np.where(np.abs(values) < 1e-15 * sum(totals[measure]) * scale, 0.0, values))


def _objective(rule: Rule, totals: Totals, span: Span) -> Array:
    """Higher is better, on a scale of about 1."""
    if rule.kind == "cheapest":
        _, caught, false_alarms = span.steps("amount")
        positives, negatives = totals["amount"]
        return cost_of(rule, positives - caught, false_alarms) / -(cost_of(rule, positives, negatives) or 1.0)
    counts, goal = _counts(totals, span, "weight"), present(rule.goal)
    if isinstance(goal, GapMetric):
        return formulas.divide(goal.at_threshold(counts))
    if not goal.takes_totals:
        return formulas.divide(goal.formula(counts if goal.needs_positive else counts.as_two_classes()), 0.0)
    factor = sum(totals["weight"]) / sum(counts)
    values = formulas.divide(goal.formula(counts.map(lambda each: each * factor)))
    return np.where(np.isnan(values), -np.inf, values if goal.better == "higher" else -values)


def _limited_rate(constraint: Constraint, totals: Totals, margin: float | None, span: Span) -> Array:
    """Negated if it has to stay under its limit. `margin` is the critical value of its interval, if that counts."""
    ratio = constraint.formula(_counts(totals, span, "weight"))
    rate = formulas.divide(ratio)
    if margin is not None:
        effective = formulas.divide((ratio[1] * ratio[1], constraint.formula(_counts(totals, span, "squares"))[1]))
        rate = wilson(np.clip(rate, 0, 1), effective, margin)[not constraint.at_least]
    return rate if constraint.at_least else -rate


def unreachable(rule: Rule, model: str, choice: Choice) -> InputError:
    if rule.constraint is None:
        return InputError(
            "{goal} has no value at any cut-off of {model!r}. Check its formula.",
            "{goal} 在 {model!r} 的任何阈值下都没有数值。请检查其公式。",
            goal=rule.text,
            model=model,
        )
    rate = rule.text.split(rule.constraint.sign)[0].strip()
    cause = Message(
        "the {best} {rate} that any reaches is {closest:.4f}. Relax the constraint.",
        "{rate} {best}只能达到 {closest:.4f}。请放宽约束。",
        best=Message("highest", "最高") if rule.constraint.at_least else Message("lowest", "最低"),
        rate=rate,
        closest=choice.closest,
    )
    if abs(choice.closest) > 1:
        cause = Message("{rate} is undefined with only one class.", "只有一个类别时 {rate} 无定义。", rate=rate)
    return InputError(
        "No cut-off of {model!r} meets {rule}: {cause}",
        "{model!r} 没有任何阈值满足 {rule}：{cause}",
        model=model,
        rule=rule.text,
        cause=cause,
    )
