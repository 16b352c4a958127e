"""Requirements such as `roc_auc>=0.74`, judged on the last model."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Collection
from typing import NamedTuple

from tallymark.analysis.cutoff_rules import number_or_nan
from tallymark.catalogue import NAME, is_taken, metric_named
from tallymark.messages import say
from tallymark.records import Check, Comparison, Estimate, Report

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
        raise ValueError(
            f"The check {text!r} is not understood. Write it like 'roc_auc>=0.74', 'recall.low>=0.8' or "
            "'delta.macro_f1>=-0.01', with quotes in a shell."
        )
    name = match["name"] if match["name"] in given else metric_named(match["name"]).name
    return Requirement(text.strip(), bool(match["delta"]), name, match["end"], match["sign"], limit)


def judge(report: Report, requirement: Requirement) -> Check:
    text, found = requirement.text, _figure_of(report, requirement)
    value = getattr(found, requirement.end or ("difference" if isinstance(found, Comparison) else "value"))
    if math.isnan(value):
        has_value = not math.isnan(found.difference if isinstance(found, Comparison) else found.value)
        key, reason = "no_interval" if has_value else "undefined", found.reason or say("no_interval.skipped")
        return Check(text, False, value, say(f"check.{key}", check=text, reason=reason))
    at_limit = math.isclose(value, requirement.limit, rel_tol=ROUNDING)
    passed = "=" in requirement.sign if at_limit else SIGNS[requirement.sign](value, requirement.limit)
    shown = f"{value:.4g}" if float(f"{value:.4g}") != requirement.limit or at_limit else f"{value:.12g}"
    return Check(text, passed, value, say("check.result", check=text, model=report.models[-1].name, value=shown))


def _figure_of(report: Report, requirement: Requirement) -> Estimate | Comparison:
    name, model = requirement.metric, report.models[-1]
    reads = metric_named(name).reads if is_taken(name) else None  # None for a metric of the user's own
    parts = {"labels": model.classes, "scores": model.deciles, "probabilities": model.calibration}
    cannot_have = report.task == "binary" and parts.get(reads or "", True) is None
    if name not in (known := [info.name for info in report.metrics]) and not cannot_have:
        raise ValueError(
            f"{name} was not computed, so it cannot be checked. Add it to metrics=, or use {', '.join(known)}."
        )
    if requirement.of_difference and len(report.models) < 2:
        raise ValueError(f"The check {requirement.text!r} compares with a baseline, but there is one model. Pass two.")
    lacking = Estimate(math.nan, reason=say(f"lacks.{reads}") if reads else None)
    if requirement.of_difference:
        return next((test for test in report.comparisons if (test.model, test.metric) == (model.name, name)), lacking)
    if reads == "labels" and model.cutoff and model.cutoff.reason:
        return Estimate(math.nan, reason=model.cutoff.reason)  # The tuned figure flatters, so it may not pass a check.
    return model.metrics.get(name, lacking)
