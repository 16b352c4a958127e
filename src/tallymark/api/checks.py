"""Requirements such as `roc_auc>=0.74`, judged on the last model."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Collection
from typing import NamedTuple

from tallymark.analyses.report import Report, comparison_of
from tallymark.catalogue import NAME, is_taken, metric_named
from tallymark.catalogue.reasons import LACKS
from tallymark.engine.cutoff_rules import number_or_nan
from tallymark.inference.reasons import TURNED_OFF
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, joined
from tallymark.records import Check, Comparison, Estimate

SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
SYNTAX = re.compile(
    rf"\s*(?P<delta>delta\.)?(?P<name>{NAME})(\.(?P<end>low|high))?\s*(?P<sign>[<>]=?)\s*(?P<limit>\S+)\s*"
)
ROUNDING = 1e-12  # 0.8 - 0.81 is -0.01 to anyone who writes that check


class Requirement(NamedTuple):
    text: str
    of_difference: bool
    metric: str
    end: str | None
    sign: str
    limit: float


def parse_check(text: str, given: Collection[str] = ()) -> Requirement:
    """`given` are the names of the metrics at hand, among which may be users' own."""
    match = SYNTAX.fullmatch(text) if isinstance(text, str) else None
    if match is None or math.isnan(limit := number_or_nan(match["limit"])):
        raise InputError(
            "The check {text!r} is not understood. Write it like 'roc_auc>=0.74', 'recall.low>=0.8' or "
            "'delta.macro_f1>=-0.01', with quotes in a shell.",
            "无法理解检查 {text!r}。写法如 'roc_auc>=0.74'、'recall.low>=0.8' 或 "
            "'delta.macro_f1>=-0.01'；在命令行中请加引号。",
            text=text,
        )
    name = match["name"] if match["name"] in given else metric_named(match["name"]).name
    return Requirement(text.strip(), bool(match["delta"]), name, match["end"], match["sign"], limit)


def judge(report: Report, requirement: Requirement) -> Check:
    text, found = requirement.text, _figure_of(report, requirement)
    value = getattr(found, requirement.end or ("difference" if isinstance(found, Comparison) else "value"))
    if math.isnan(value):
        lacks = Message("no interval", "无置信区间")
        if math.isnan(found.difference if isinstance(found, Comparison) else found.value):
            lacks = Message("undefined", "无定义")
        reason = found.reason or TURNED_OFF
        message = Message(
            "{check}: {lacks} ({reason})", "{check}：{lacks}（{reason}）", check=text, lacks=lacks, reason=reason
        )
        return Check(text, False, value, message)
    at_limit = math.isclose(value, requirement.limit, rel_tol=ROUNDING)
    passed = "=" in requirement.sign if at_limit else SIGNS[requirement.sign](value, requirement.limit)
    shown = f"{value:.4g}" if float(f"{value:.4g}") != requirement.limit or at_limit else f"{value:.12g}"
    model = report.models[-1].name
    message = Message(
        "{check}: {model} has {value}", "{check}：{model} 为 {value}", check=text, model=model, value=shown
    )
    return Check(text, passed, value, message)


def _figure_of(report: Report, requirement: Requirement) -> Estimate | Comparison:
    name, model = requirement.metric, report.models[-1]
    metric = metric_named(name) if is_taken(name) else None  # None for one of the user's own
    is_beyond_model = metric is not None and report.situation in metric.situations and metric.reads not in model.inputs
    if name not in (known := [info.name for info in report.metrics]) and not is_beyond_model:
        raise InputError(
            "{name} was not computed, so it cannot be checked. Add it to {option.metrics}, or use {known}.",
            "未计算 {name}，因此无法检查。请将它加入 {option.metrics}，或改用 {known}。",
            name=name,
            known=joined(known),
        )
    if requirement.of_difference and len(report.models) < 2:
        raise InputError(
            "The check {text!r} compares with a baseline, but there is one model. Pass two.",
            "检查 {text!r} 需要与基线比较，但只有一个模型。请传入两个模型。",
            text=requirement.text,
        )
    lacking = Estimate(math.nan, reason=LACKS[metric.reads] if metric else None)
    if requirement.of_difference:
        return comparison_of(report.comparisons, model.name, name) or lacking
    estimate = model.metrics.get(name, lacking)
    if model.flattered and estimate.reason == model.flattered and (metric is None or metric.reads == "labels"):
        return Estimate(math.nan, reason=model.flattered)  # The tuned figure flatters, so it may not pass a check.
    return estimate
