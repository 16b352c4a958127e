"""Numbers and lists inside sentences."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tallymark.catalogue import Metric
from tallymark.messages import Phrase, say, translate


def figure(value: float, metric: Metric | None = None, signed: bool = False, like: float = 0.0) -> str:
    """Four decimals for a unitless score. In the target's units, five significant digits of it or of `like`."""
    sign, size = "+" if signed else "", abs(like or value)
    if metric is not None and not metric.in_target_units:
        if metric.better == "lower" and 0 < size < 1e-3:  # The losses of a rare class are all small.
            return f"{value:{sign}.{min(2 - math.floor(math.log10(size)), 12)}f}"
        return f"{value:{sign}.4f}" if abs(value) < 1e6 else f"{value:{sign}.4g}"
    if 1e-3 <= size < 1e12:
        return f"{value:{sign},.{max(0, 4 - math.floor(math.log10(size)))}f}"
    return f"{value:{sign}.5g}"


def is_too_small_to_show(value: float, baseline: float, metric: Metric) -> bool:
    difference = figure(abs(value - baseline), metric, like=baseline)
    return figure(value, metric) == figure(baseline, metric) or not float(difference.replace(",", ""))


def percent(share: float) -> str:
    return f"{100 * share:.1f}%" if share >= 0.001 or not share else f"{100 * share:.2g}%"


def confidence_text(confidence: float) -> str:
    return f"{100 * confidence:g}%"


def series(items: Sequence[Any], most: int = 3) -> Phrase:
    shown = [item if isinstance(item, str) else str(item) for item in items[:most]]
    joined = Phrase(", ".join(shown), "、".join(translate(item, "zh") for item in shown))
    return joined if len(items) <= most else say("and_more", items=joined, count=len(items) - most)


def joined(sentences: Sequence[str]) -> Phrase:
    return Phrase(" ".join(sentences), "".join(translate(sentence, "zh") for sentence in sentences))


def slice_name(column: str, value: Any) -> Phrase:
    return say("slice", column=column, value=say("missing_value") if value is None else value)
