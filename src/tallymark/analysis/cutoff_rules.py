"""What the user asks of a cut-off."""

from __future__ import annotations

import math
import re
from numbers import Real
from typing import Any, Literal, NamedTuple

from tallymark.catalogue import METRICS, Metric, metric_named
from tallymark.catalogue.record import CountMetric, GapMetric
from tallymark.inputs.complaints import OptionError

CONSTRAINT = re.compile(r"(?P<name>[a-z0-9_]+)(\.(?P<end>low|high))?\s*(?P<sign>>=|<=)\s*(?P<limit>\S+)")
# Each limited rate, its natural direction, and what is then made as high as possible.
GOALS = {
    "precision": (">=", "recall"),
    "specificity": (">=", "recall"),
    "fpr": ("<=", "recall"),
    "flagged": ("<=", "recall"),
    "recall": (">=", "precision"),
    "fnr": ("<=", "precision"),
    "npv": (">=", "specificity"),
}
EXAMPLES = "Pass a number, a metric to maximise ('f1', 'ks', 'mcc'), or a constraint such as 'precision>=0.9'."


class Rule(NamedTuple):
    kind: Literal["fixed", "best", "cost"]
    text: str = ""
    threshold: float = math.nan
    goal: Metric | None = None  # the metric to make as good as possible
    limited: str = ""  # the rate under a constraint
    at_least: bool = True
    limit: float = math.nan
    with_margin: bool = False  # the constraint is on the unfavourable end of the rate's interval
    cost_fp: float = math.nan
    cost_fn: float = math.nan

    @property
    def tuned(self) -> bool:
        return self.kind != "fixed"

    @property
    def has_costs(self) -> bool:
        return not math.isnan(self.cost_fp)


def parse_rule(cutoff: Any, cost_fp: Any, cost_fn: Any) -> Rule | None:
    """With both a cut-off and costs, the cut-off decides and the costs price it."""
    rule = None if cutoff is None else _parse_cutoff(cutoff)
    if cost_fp is None and cost_fn is None:
        return rule
    if (
        not all(isinstance(cost, Real) and 0 <= float(cost) < 1e60 for cost in (cost_fp, cost_fn))
        or not cost_fp + cost_fn
    ):
        raise OptionError("Costs need both cost_fp= and cost_fn=, from 0 to 1e60 and not both zero.")
    return (rule or Rule("cost"))._replace(cost_fp=float(cost_fp), cost_fn=float(cost_fn))


def number_or_nan(text: Any) -> float:
    try:
        return float(text)
    except (TypeError, ValueError):
        return math.nan


def _parse_cutoff(cutoff: Any) -> Rule:
    if isinstance(cutoff, Metric):
        return _best(cutoff)
    if not math.isnan(threshold := number_or_nan(cutoff)) and not isinstance(cutoff, bool):
        return Rule("fixed", threshold=threshold)
    text = cutoff.strip().lower() if isinstance(cutoff, str) else ""
    if match := CONSTRAINT.fullmatch(text):
        return _constraint(text, *match.group("name", "end", "sign", "limit"))
    try:
        metric = metric_named(text)
    except ValueError:
        raise OptionError(f"cutoff={cutoff!r} is not understood. {EXAMPLES}") from None
    return _best(metric)


def _best(metric: Metric) -> Rule:
    is_of_counts = isinstance(metric, CountMetric) and (metric.better == "higher" or metric.takes_totals)
    if not (is_of_counts or isinstance(metric, GapMetric)):
        raise OptionError(f"A cut-off cannot maximise {metric.name}. {EXAMPLES}")
    return Rule("best", metric.name, goal=metric)


def _constraint(text: str, name: str, end: str | None, sign: str, limit: str) -> Rule:
    name = next((own for own in GOALS if own in METRICS and name in METRICS[own].aliases), name)
    if name not in GOALS or sign != GOALS[name][0] or end not in (None, "low" if sign == ">=" else "high"):
        allowed = ", ".join(f"{rate}{direction}" for rate, (direction, _) in GOALS.items())
        raise OptionError(
            f"The cut-off constraint {text!r} is not supported. Use {allowed}, or as in 'precision.low>='."
        )
    if not 0 <= (share := number_or_nan(limit)) <= 1:
        raise OptionError(f"The limit in the cut-off constraint {text!r} must be a share from 0 to 1, such as 0.9.")
    return Rule(
        "best",
        text,
        goal=METRICS[GOALS[name][1]],
        limited=name,
        at_least=sign == ">=",
        limit=share,
        with_margin=bool(end),
    )
