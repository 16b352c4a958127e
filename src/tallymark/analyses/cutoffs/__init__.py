"""Where each model's score becomes a decision, what that costs, and how much tuning flatters it."""

from __future__ import annotations

import decimal
import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from math import inf, isinf, nan
from typing import Self

import numpy as np

from tallymark.analyses.curves import Curves
from tallymark.analyses.cutoffs import layout
from tallymark.analyses.cutoffs.records import Cutoff
from tallymark.analyses.cutoffs.sentences import say
from tallymark.analyses.report import Report
from tallymark.analyses.section import NEEDS_SCORES, Section
from tallymark.catalogue import Metric, metric_named
from tallymark.display import formats
from tallymark.display.estimates import estimates_json
from tallymark.display.parts import Part
from tallymark.display.tables import Json, Table, kinds_of, plain
from tallymark.display.text import Words
from tallymark.engine.cutoff_rules import Rule
from tallymark.engine.tallies import present
from tallymark.formulas import rates
from tallymark.formulas.best_threshold import counts_at
from tallymark.inference.estimates import point_estimates
from tallymark.inputs.rows import AMOUNT
from tallymark.measuring.estimating import why_flattered
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Message
from tallymark.records import Estimate
from tallymark.tallies.scores import Span
from tallymark.tasks.cutoff_choice import cost_at, cost_of
from tallymark.tasks.scoring_model import ScoringModel, positives

_INFINITE = Message("The threshold lies beyond every score.", "阈值超出了所有分数的范围。")
_AMOUNTS = "flagged cost cost_flagging_none held_out_cost"


@dataclass
class Cutoffs(Section):
    sentences = say
    plots = {"cutoff": NEEDS_SCORES}

    by_model: dict[str, Cutoff]
    is_asked: bool

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        cutoffs = {}
        for model in measured.models:
            if isinstance(model, ScoringModel) and model.threshold is not None:
                estimates = measured.results[model.name].metrics
                of_labels = {
                    metric: estimates[metric.name] for metric in measured.metrics if model.takes_labels(metric)
                }
                cutoffs[model.name] = cutoff_of(model, of_labels)
        return cls(cutoffs, measured.data.options.rule is not None)

    def tables(self, report: Report) -> dict[str, Table]:
        rows = []
        figures: dict[str, type] = {}
        for model, cutoff in self.by_model.items():
            own = {
                f"{kind}_{metric}": estimate.value
                for kind, estimates in (("held_out", cutoff.held_out), ("in_sample", cutoff.in_sample))
                for metric, estimate in estimates.items()
            }
            figures |= dict.fromkeys(own, float)
            rows.append({"model": model, **_fields(cutoff), **own})
        kinds = (
            kinds_of(str, "model rule") | {"threshold": float, "lower_is_positive": bool} | kinds_of(float, _AMOUNTS)
        )
        return {"cutoffs": Table.of_rows(kinds | figures | kinds_of(str, "reason held_out_reason"), rows)}

    def json(self, report: Report, lang: str) -> Json:
        cutoffs = {
            model: {name: plain(value, lang) for name, value in _fields(cutoff).items()}
            | {"held_out": estimates_json(cutoff.held_out, lang), "in_sample": estimates_json(cutoff.in_sample, lang)}
            for model, cutoff in self.by_model.items()
        }
        return {"cutoffs": cutoffs}

    def page(self, report: Report, words: Words) -> list[Part]:
        grid = layout.cutoffs(self.by_model, report, words)
        return [
            Part(words("cutoff"), report.beside([grid], self.plot_of_each("cutoff", report)), is_asked=self.is_asked)
        ]

    def markdown(self, report: Report, words: Words) -> list[Part]:
        return [Part(words("cutoff"), [[layout.cutoffs(self.by_model, report, words)]])]

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return report.section(Curves).curves


def _fields(cutoff: Cutoff) -> dict[str, object]:
    is_infinite = isinf(cutoff.threshold)
    return {
        "rule": cutoff.rule,
        "threshold": None if is_infinite else cutoff.threshold,
        **{name: getattr(cutoff, name) for name in f"lower_is_positive tuned {_AMOUNTS}".split()},
        "reason": _INFINITE if is_infinite else None,
        "held_out_reason": cutoff.reason,
    }


def cutoff_of(model: ScoringModel, of_labels: dict[Metric, Estimate]) -> Cutoff:
    """`of_labels` has the label metrics as they are reported."""
    rule, threshold = model.rule, present(model.threshold)
    everyone = present((model.data.with_pending or model.data).whole.models[model.name].scores)
    cutoff = Cutoff(
        rule=_described(rule)
        if model.is_tuned or not (rule and rule.tuned)
        else say("rule.carried", rule=_described(rule)),
        threshold=rule.threshold if rule and not rule.tuned else model.in_own_units(threshold),
        lower_is_positive=model.is_lower,
        flagged=float(rates.divide(rates.flagged(counts_at(threshold, everyone)))),
        tuned=model.is_tuned,
        held_out={metric.name: estimate for metric, estimate in of_labels.items() if model.is_cross_fitted},
        in_sample={
            metric.name: point_estimates(metric, model.values_at(metric, [threshold]))[0]
            for metric in of_labels
            if model.is_tuned
        },
        written=_written(model, threshold),
        reason=why_flattered(model),
    )
    if rule is None or not rule.has_costs:
        return cutoff
    return replace(
        cutoff,
        cost=cost_at(rule, model.scores, threshold),
        cost_flagging_none=cost_at(rule, model.scores, inf),
        held_out_cost=_held_out_cost(model, rule) if model.is_cross_fitted else nan,
    )


def _written(model: ScoringModel, threshold: float) -> str:
    """Whoever types it again must flag the same rows, so it is never rounded past a score."""
    if model.rule is not None and not model.rule.tuned:
        return formats.score(model.rule.threshold, in_full=True)
    if model.rule is None or isinf(threshold):
        return ""
    tallies = [model.scores, *([model.reference_scores] if model.data.reference else [])]
    next_lower = max(each for tally in tallies for each in tally.scan(partial(_highest_under, threshold)))
    towards_unflagged = decimal.ROUND_CEILING if model.is_lower else decimal.ROUND_FLOOR
    exact = decimal.Decimal(model.in_own_units(threshold))
    candidates = (
        float(decimal.Context(digits, rounding).plus(exact))
        for digits in range(6, 18)
        for rounding in (decimal.ROUND_HALF_EVEN, towards_unflagged)
    )
    return formats.score(
        next(each for each in candidates if next_lower < model.in_tally_units(each) <= threshold), in_full=True
    )


def _highest_under(threshold: float, span: Span) -> float:
    sides = [side.values[: side.below(threshold)] for side in (span.positives, span.negatives)]
    return max((values.item(-1) for values in sides if len(values)), default=-inf)


def _held_out_cost(model: ScoringModel, rule: Rule) -> float:
    rows = present(model.data.rows_in_memory())
    is_positive, is_flagged = positives(model.positive, rows), rows["held_out", model.name]
    factors = (values for values in (rows.weight, rows.get(AMOUNT)) if values is not None)
    stakes = math.prod(factors, start=np.ones(len(rows)))
    return float(cost_of(rule, stakes[is_positive & ~is_flagged].sum(), stakes[is_flagged & ~is_positive].sum()))


def _described(rule: Rule | None) -> Message:
    if rule is None or not rule.tuned:
        return say("rule.default" if rule is None else "rule.fixed")
    if rule.goal is None:
        return say("rule.cost", fp=f"{rule.cost_fp:g}", fn=f"{rule.cost_fn:g}")
    if rule.constraint is None:
        return say("rule.best", metric=rule.goal.caption)
    end, relation = ("的置信下限", "不低于") if rule.constraint.at_least else ("的置信上限", "不超过")
    rate = metric_named(rule.constraint.names[0]).title[1] + end * rule.with_margin
    bound = Message(rule.text, f"{rate}{relation} {100 * rule.limit:g}%")  # In English it reads well as it was typed.
    return say("rule.constrained", metric=rule.goal.caption, constraint=bound)
