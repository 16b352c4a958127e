"""Requirements such as `roc_auc>=0.74`, judged on the last model."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Collection
from typing import NamedTuple

from tallymark.analyses.cutoffs import Cutoffs
from tallymark.analyses.report import Report, comparison_of
from tallymark.analyses.slices import Slices
from tallymark.analyses.slices.layout import can_be_judged, has_enough_rows
from tallymark.catalogue import NAME, is_taken, metric_named
from tallymark.catalogue.reasons import LACKS
from tallymark.catalogue.record import GapMetric
from tallymark.engine.cutoff_rules import number_or_nan
from tallymark.engine.groups import group_name
from tallymark.inference.reasons import TURNED_OFF
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Text, joined
from tallymark.records import Check, Comparison, Estimate, ModelResult

SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
SYNTAX = re.compile(
    r"\s*(?P<best>best\.)?(?P<worst>worst(\[(?P<column>.+)\])?\.)?(?P<delta>delta\.)?"
    rf"(?P<name>{NAME})(\.(?P<end>low|high))?\s*(?P<sign>[<>]=?)\s*(?P<limit>\S+)\s*"
)
ROUNDING = 1e-12  # 0.8 - 0.81 is -0.01 to anyone who writes that check


class Requirement(NamedTuple):
    text: str
    of_best: bool
    in_worst_slice: bool
    of_difference: bool
    metric: str
    end: str | None
    sign: str
    limit: float
    column: str | None  # the one whose slices it is about, if not all


def parse_check(text: str, given: Collection[str] = ()) -> Requirement:
    """`given` are the names of the metrics at hand, among which may be users' own."""
    match = SYNTAX.fullmatch(_in_ascii(text)) if isinstance(text, str) else None
    if match is None or math.isnan(limit := number_or_nan(re.sub("%$", "e-2", match["limit"]))):
        raise InputError(
            "The check {text!r} is not understood. Write it like 'roc_auc>=0.74', 'recall.low>=0.8' or "
            "'delta.macro_f1>=-0.01', with quotes in a shell.",
            "无法理解检查 {text!r}。写法如 'roc_auc>=0.74'、'recall.low>=0.8' 或 "
            "'delta.macro_f1>=-0.01'；在命令行中请加引号。",
            text=text,
        )
    name = match["name"] if match["name"] in given else metric_named(match["name"]).name
    prefixes = bool(match["best"]), bool(match["worst"]), bool(match["delta"])
    return Requirement(text.strip(), *prefixes, name, match["end"], match["sign"], limit, match["column"])


def _in_ascii(text: str) -> str:
    return text.translate(str.maketrans({"≥": ">=", "≤": "<=", "＞": ">", "＜": "<", "＝": "=", "％": "%"}))


def judge(report: Report, requirement: Requirement) -> Check:
    text, subject = requirement.text, _subject(report, requirement)
    found = _figure_of(report, requirement, subject)
    model: Text = subject.name
    if requirement.in_worst_slice:
        found, model = _in_worst_slice(report, requirement, subject)
    if (
        subject.name in report.backwards
        and is_taken(requirement.metric)
        and isinstance(metric_named(requirement.metric), GapMetric)
    ):
        found = Estimate(math.nan, reason=Message("the scores rank the classes backwards", "分数的排序方向相反"))
    if math.isnan(value := _value_of(found, requirement)):
        lacks = Message("no interval", "无置信区间")
        if math.isnan(found.difference if isinstance(found, Comparison) else found.value):
            lacks = Message("undefined", "无定义")
        reason = found.reason or TURNED_OFF
        if isinstance(model, Message) or len(report.models) > 1:
            reason = Message("{model}: {reason}", "{model}：{reason}", model=model, reason=reason)
        message = Message(
            "{check}: {lacks} ({reason})", "{check}：{lacks}（{reason}）", check=text, lacks=lacks, reason=reason
        )
        return Check(text, False, value, message)
    at_limit = math.isclose(value, requirement.limit, rel_tol=ROUNDING)
    passed = "=" in requirement.sign if at_limit else SIGNS[requirement.sign](value, requirement.limit)
    shown = f"{value:.4g}" if float(f"{value:.4g}") != requirement.limit or at_limit else f"{value:.12g}"
    message = Message(
        "{check}: {model} has {value}", "{check}：实际为 {value}（{model}）", check=text, model=model, value=shown
    )
    return Check(text, passed, value, message)


def _subject(report: Report, requirement: Requirement) -> ModelResult:
    is_of_best = requirement.of_best or report.checks_the_best
    # A difference is from the baseline, so it is about the best of the others.
    ranking = [name for name in report.ranking if not (requirement.of_difference and name == report.models[0].name)]
    return report.model(ranking[0]) if is_of_best and ranking else report.models[-1]


def _in_worst_slice(report: Report, requirement: Requirement, model: ModelResult) -> tuple[Estimate | Comparison, Text]:
    """Of those that are large enough to judge, the one that comes nearest to failing."""
    name, slices = (
        requirement.metric,
        [part for part in report.section(Slices).slices if requirement.column in (None, part.column)],
    )
    if not slices:
        raise InputError(
            "The check {text!r} is about slices, and there are none. Pass {option.by}.",
            "检查 {text!r} 针对分组，但没有分组。请传入 {option.by}。",
            text=requirement.text,
        )
    if (requirement.end or requirement.of_difference) and name != report.slice_metric:
        raise InputError(
            "Slices have intervals and differences of the headline alone. Put {name} first in {option.metrics}.",
            "分组内只有主指标才有区间和差值。请把 {name} 放在 {option.metrics} 的第一位。",
            name=name,
        )
    figures = []
    for part in slices:
        estimate, test = part.models[model.name].get(name), comparison_of(part.comparisons, model.name, name)
        if estimate is None or (own := test if requirement.of_difference else estimate) is None:
            continue
        if can_be_judged(report, part) or (has_enough_rows(part) and math.isnan(estimate.value)):
            value = _value_of(own, requirement) * (1 if ">" in requirement.sign else -1)
            figures.append((-math.inf if math.isnan(value) else value, own, part))
    if not figures:
        return Estimate(
            math.nan, reason=Message("no slice is large enough to judge", "没有样本量足以判断的分组")
        ), model.name
    _, own, part = min(figures, key=lambda figure: figure[0])
    return own, Message("{model} in {slice}", "{model}，{slice}", model=model.name, slice=group_name(part.group))


def _value_of(found: Estimate | Comparison, requirement: Requirement) -> float:
    return float(getattr(found, requirement.end or ("difference" if isinstance(found, Comparison) else "value")))


def _figure_of(report: Report, requirement: Requirement, model: ModelResult) -> Estimate | Comparison:
    name = requirement.metric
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
    lacking = Estimate(math.nan, reason=LACKS.get(metric.reads) if metric else None)
    if requirement.of_difference:
        return comparison_of(report.comparisons, model.name, name) or lacking
    estimate = model.metrics.get(name, lacking)
    if report.saved and (cutoff := report.section(Cutoffs).by_model.get(model.name)):
        estimate = cutoff.held_out.get(name, estimate)  # The first release kept the cross-fitted figures apart.
    if report.leaderboard and name == report.metrics[0].name and (requirement.of_best or report.checks_the_best):
        estimate = report.leaderboard[0].estimate
    if model.flattered and estimate.reason == model.flattered and (metric is None or metric.reads == "labels"):
        return Estimate(math.nan, reason=model.flattered)  # The tuned figure flatters, so it may not pass a check.
    return estimate
