"""Paired tests of a model against the baseline."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tallymark.formulas.catalogue import Metric
from tallymark.inference.distributions import beta_below, critical_value, two_sided_p
from tallymark.inference.estimates import Design, why_no_spread
from tallymark.inference.score_gauge import unbiasing
from tallymark.messages import say
from tallymark.records import Comparison, Outcome


class Difference(NamedTuple):
    """Two values in one group, and what the rows say about their difference."""

    model: str
    baseline: str
    value: float
    baseline_value: float
    variance: float  # NaN if the rows were not at hand
    variance_of_sizes: float  # of |value| - |baseline|, for a metric that is best at zero
    tested: Callable[[], float]  # the independent observations behind it
    is_auc: bool


def compare(metric: Metric, differences: list[Difference], design: Design, group: int) -> list[Comparison]:
    """Test each challenger, and correct for their number by Holm's method."""
    tests = [_test(metric, difference, design, group) for difference in differences]
    adjusted = holm([test.p_value for test in tests])
    # Obuchowski's p-value refers to the normal, which is too eager with few clusters, so a verdict needs Student's t.
    cautious = holm(
        [
            float(two_sided_p(t.difference / t.se, design.freedom[group])) if t.method == "obuchowski" else t.p_value
            for t in tests
        ]
    )
    return [
        dataclasses.replace(test, p_value=p_value, outcome=_outcome(metric, difference, deciding, design))
        for test, difference, p_value, deciding in zip(tests, differences, adjusted, cautious, strict=True)
    ]


def holm(p_values: list[float]) -> list[float]:
    adjusted, floor = list(p_values), 0.0
    known = sorted((p_value, at) for at, p_value in enumerate(p_values) if p_value == p_value)
    for rank, (p_value, at) in enumerate(known):
        adjusted[at] = floor = max(floor, min(1.0, p_value * (len(known) - rank)))
    return adjusted


def _test(metric: Metric, given: Difference, design: Design, group: int) -> Comparison:
    gap = given.value - given.baseline_value
    bare = Comparison(given.model, given.baseline, metric.name, gap)
    if gap != gap:
        return dataclasses.replace(bare, reason=say(f"undefined.{metric.undefined}"))
    if design.confidence is None:
        return bare
    reason = (
        say(f"no_interval.{metric.name}") if metric.interval == "none" else why_no_spread(design, group, given.variance)
    )
    if reason:
        return dataclasses.replace(bare, reason=reason)
    if metric.name == "accuracy" and design.is_simple[group]:
        return _mcnemar(bare, given.variance, int(design.rows[group]), design.confidence)
    freedom = math.inf if given.is_auc else design.freedom[group]
    se = math.sqrt(given.variance * (1 if given.is_auc else unbiasing(design.units[group])))
    scale = max(abs(given.value), abs(given.baseline_value))
    if se <= 1e-12 * scale:  # Every row moves the same way, which is all that a sign test needs.
        is_equal = abs(gap) <= 1e-12 * scale
        p_value = 1.0 if is_equal else min(1.0, 2 ** (1 - given.tested()))
        if not is_equal and p_value >= 1 - design.confidence:
            return dataclasses.replace(bare, p_value=p_value, method="sign", reason=say("no_interval.no_spread"))
        return dataclasses.replace(bare, se=0.0, low=gap, high=gap, p_value=p_value, method="sign")
    reach = float(critical_value(design.confidence, freedom)) * se
    widest = metric.range[1] - metric.range[0]
    methods = ("delong", "paired") if design.clusters is None else ("obuchowski", "clustered")
    p_value = float(two_sided_p(gap / se, freedom))
    return dataclasses.replace(
        bare,
        se=se,
        low=max(gap - reach, -widest),
        high=min(gap + reach, widest),
        p_value=p_value,
        method=methods[not given.is_auc],
    )


def _mcnemar(bare: Comparison, variance: float, rows: int, confidence: float) -> Comparison:
    """The exact test, with Agresti and Min's interval. The variance is (b + c - n·d²) / n², which gives back b + c."""
    lead = round(bare.difference * rows)
    discordant = round(variance * rows * rows + lead * lead / rows)
    fewer = (discordant - abs(lead)) // 2
    p_value = min(1.0, 2 * float(beta_below(discordant - fewer, fewer + 1, 0.5))) if lead else 1.0
    centre = lead / (rows + 2)
    reach = float(critical_value(confidence)) * math.sqrt(discordant + 1 - lead * centre) / (rows + 2)
    low, high = max(min(centre - reach, bare.difference), -1.0), min(max(centre + reach, bare.difference), 1.0)
    return dataclasses.replace(bare, se=math.sqrt(variance), low=low, high=high, p_value=p_value, method="mcnemar")


def _outcome(metric: Metric, given: Difference, p_value: float, design: Design) -> Outcome:
    if design.confidence is None or not p_value < 1 - design.confidence:
        return "unclear"
    gain = given.value - given.baseline_value
    if metric.better == "zero":
        gain = abs(given.baseline_value) - abs(given.value)
        if abs(gain) <= critical_value(design.confidence) * np.sqrt(given.variance_of_sizes):
            return "unclear"
    return "better" if (gain < 0 if metric.better == "lower" else gain > 0) else "worse"
