"""The difference between two estimates from separate samples, by their intervals alone (Zou and Donner, 2008)."""

from __future__ import annotations

import math
from dataclasses import replace

from tallymark.inference.distributions import critical_value, two_sided_p
from tallymark.inference.reasons import TURNED_OFF
from tallymark.messages.message import Message
from tallymark.records import Comparison, Estimate, MetricInfo

NO_SAVED_INTERVAL = Message("the saved result has no interval", "已保存的结果没有置信区间")


def unpaired(
    names: tuple[str, str],
    metric: MetricInfo,
    own: Estimate,
    base: Estimate,
    levels: tuple[float | None, float | None],
    tests: int,
) -> Comparison:
    """`levels` are those of the two intervals. The p-value and the outcome allow for so many `tests`."""
    bare, (level, base_level) = Comparison(*names, metric.name, own.value - base.value), levels
    if math.isnan(bare.difference) or level is None or math.isnan(own.low):
        return replace(bare, reason=own.reason or base.reason or TURNED_OFF)
    if base_level is None or math.isnan(base.low):
        return replace(bare, reason=NO_SAVED_INTERVAL)
    critical = float(critical_value(level))
    stretch = critical / float(critical_value(base_level))
    below = math.hypot(own.value - own.low, stretch * (base.high - base.value))
    above = math.hypot(own.high - own.value, stretch * (base.value - base.low))
    reach = below if bare.difference > 0 else above
    p_value = (
        min(1.0, tests * float(two_sided_p(bare.difference * critical / reach)))
        if reach
        else float(not bare.difference)
    )
    low, high, se = bare.difference - below, bare.difference + above, math.hypot(own.se, base.se)
    found = replace(bare, se=se, low=low, high=high, p_value=p_value, method="unpaired")
    gain = -bare.difference if metric.better == "lower" else bare.difference
    if metric.better == "zero":
        unit = (own.value + base.value) / 2 if metric.is_ratio else 1.0
        gain = (metric.distance(base.value) - metric.distance(own.value)) * unit
    if p_value >= 1 - level or metric.better is None or abs(gain) <= reach:
        return found
    return replace(found, outcome="better" if gain > 0 else "worse")
