"""What the user asks of a cut-off."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from numbers import Real
from typing import Literal, NamedTuple, SupportsFloat

from tallymark.catalogue import Metric, metric_named
from tallymark.catalogue.constraints import CONSTRAINTS, Constraint
from tallymark.catalogue.record import CountMetric, GapMetric
from tallymark.messages.errors import InputError, OptionError
from tallymark.messages.message import Message, Option, joined

CONSTRAINT = re.compile(r"(?P<name>[a-z0-9_]+)(\.(?P<end>low|high))?\s*(?P<sign>>=|<=)\s*(?P<limit>\S+)")
OF_MODEL = re.compile(r"(.*[^<>])=(.+)")
EXAMPLES = Message(
    "Pass a number, a metric to maximise ('f1', 'ks', 'mcc'), or a constraint such as 'precision>=0.9'.",
    "请传入数值、要最大化的指标（'f1'、'ks'、'mcc'），或 'precision>=0.9' 这样的约束。",
)


class Rule(NamedTuple):
    kind: Literal["default", "fixed", "best", "cheapest"]
    text: str = ""
    threshold: float = 0.0  # if it is fixed
    goal: CountMetric | GapMetric | None = None  # the metric to make as good as possible
    constraint: Constraint | None = None
    limit: float = 0.0
    with_margin: bool = False  # the constraint is on the unfavourable end of the rate's interval
    cost_fp: float = 0.0
    cost_fn: float = 0.0
    by_model: tuple[tuple[str, Rule], ...] = ()  # those that some models have in its place

    def of(self, model: str) -> Rule | None:
        own = dict(self.by_model).get(model, self)._replace(cost_fp=self.cost_fp, cost_fn=self.cost_fn, by_model=())
        return None if own.kind == "default" else own

    @property
    def tuned(self) -> bool:
        return self.kind in ("best", "cheapest") or any(own.tuned for _, own in self.by_model)

    @property
    def has_costs(self) -> bool:
        return bool(self.cost_fp or self.cost_fn)


def parse_rule(cutoff: object, cost_fp: object, cost_fn: object) -> Rule | None:
    """With both a cut-off and costs, the cut-off decides and the costs price it."""
    rule = None if cutoff is None else _parse_cutoffs(cutoff)
    if cost_fp is None and cost_fn is None:
        return rule
    false_alarm, miss = (float(cost) if isinstance(cost, Real) else math.nan for cost in (cost_fp, cost_fn))
    if not (0 <= false_alarm < 1e60 and 0 <= miss < 1e60 and false_alarm + miss):
        raise OptionError(
            "Costs need both {option.cost_fp} and {option.cost_fn}, from 0 to 1e60 and not both zero.",
            "成本需要同时给出 {option.cost_fp} 和 {option.cost_fn}，取值为 0 至 1e60，且不能都为零。",
        )
    rule = rule or Rule("default")
    return rule._replace(kind="cheapest" if rule.kind == "default" else rule.kind, cost_fp=false_alarm, cost_fn=miss)


def number_or_nan(given: object) -> float:
    try:
        return float(given) if isinstance(given, str | SupportsFloat) else math.nan
    except (TypeError, ValueError):
        return math.nan


def _parse_cutoffs(given: object) -> Rule:
    """One for all models, or a dict by model, or as flags give them: `rule` and `model=rule`."""
    pairs: list[tuple[object, object]] = list(given.items()) if isinstance(given, Mapping) else []
    for item in () if pairs else given if isinstance(given, list | tuple) and given else [given]:
        match = OF_MODEL.fullmatch(item) if isinstance(item, str) else None
        pairs.append((match[1].strip(), match[2]) if match else ("", item))
    rules = {str(model): _parse_cutoff(cutoff) for model, cutoff in pairs}
    if len(rules) < len(pairs):
        raise OptionError(
            "{option.cutoff} gives a model two cut-offs. Name each one's model, as in {example}.",
            "{option.cutoff} 为同一个模型给出了两个阈值。请指明各自的模型，如 {example}。",
            example=Option("cutoff", "points=554"),
        )
    general = rules.pop("", Rule("default"))
    with_margin = any(each.with_margin for each in (general, *rules.values())) and general.kind == "default"
    return general._replace(by_model=tuple(rules.items()), with_margin=general.with_margin or with_margin)


def _parse_cutoff(cutoff: object) -> Rule:
    if isinstance(cutoff, Metric):
        return _best(cutoff)
    if not math.isnan(threshold := number_or_nan(cutoff)) and not isinstance(cutoff, bool):
        return Rule("fixed", threshold=threshold)
    text = cutoff.strip().lower() if isinstance(cutoff, str) else ""
    if match := CONSTRAINT.fullmatch(text):
        return _constraint(text, *match.group("name", "end", "sign", "limit"))
    try:
        metric = metric_named(text)
    except InputError:
        given = Option("cutoff", cutoff)
        raise OptionError(
            "{given} is not understood. {examples}", "无法理解 {given}。{examples}", given=given, examples=EXAMPLES
        ) from None
    return _best(metric)


def _best(metric: Metric) -> Rule:
    if isinstance(metric, GapMetric):
        return Rule("best", metric.name, goal=metric)
    if isinstance(metric, CountMetric) and (metric.better == "higher" or metric.takes_totals):
        return Rule("best", metric.name, goal=metric)
    raise OptionError(
        "A cut-off cannot maximise {metric}. {examples}",
        "阈值无法用来最大化 {metric}。{examples}",
        metric=metric.name,
        examples=EXAMPLES,
    )


def _constraint(text: str, name: str, end: str | None, sign: str, limit: str) -> Rule:
    constraint = next((each for each in CONSTRAINTS if name in each.names and sign == each.sign), None)
    if constraint is None or end not in (None, "low" if sign == ">=" else "high"):
        raise OptionError(
            "The cut-off constraint {text!r} is not supported. Use {allowed}, or as in 'precision.low>='.",
            "不支持阈值约束 {text!r}。请使用 {allowed}，或 'precision.low>=' 这样的写法。",
            text=text,
            allowed=joined(each.names[0] + each.sign for each in CONSTRAINTS),
        )
    if not 0 <= (share := number_or_nan(limit)) <= 1:
        raise OptionError(
            "The limit in the cut-off constraint {text!r} must be a share from 0 to 1, such as 0.9.",
            "阈值约束 {text!r} 中的限值必须是 0 至 1 之间的比例，如 0.9。",
            text=text,
        )
    return Rule("best", text, goal=constraint.goal, constraint=constraint, limit=share, with_margin=bool(end))
