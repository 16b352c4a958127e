"""Which model is best, which others could be, and limits that allow for having picked among them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from tallymark.catalogue import Metric
from tallymark.measuring.estimating import Estimating
from tallymark.records import Estimate, MetricInfo, ModelResult, Placing

LEAST_MODELS = 3
TAIL_DOUBT = 1.3  # Far out, the limits of a mean without bounds miss more often than they say. Set by simulation.


def merit(value: float, metric: Metric | MetricInfo) -> float:
    """The higher the better."""
    return -metric.distance(value) if metric.better == "zero" else -value if metric.better == "lower" else value


def best_first(values: Mapping[str, float], metric: Metric | MetricInfo) -> list[str]:
    """The models that have a value. Of equals, the earlier leads."""
    return sorted(
        (name for name in values if not math.isnan(values[name])), key=lambda name: -merit(values[name], metric)
    )


def leaderboard(ranking: list[str], results: Mapping[str, ModelResult], estimating: Estimating) -> list[Placing]:
    """`estimating` has run, with the rest of `ranking` as rivals of its first."""
    headline, confidence = estimating.detailed[0], estimating.design.confidence
    if len(results) < LEAST_MODELS:
        return []
    estimates = {name: result.metrics.get(headline.name, Estimate(math.nan)) for name, result in results.items()}
    behind = {test.model: test for test in estimating.against_the_best()}
    tied = [name for name in ranking if name not in behind or behind[name].outcome != "worse"]
    merits = [merit(estimates[name].value, headline) for name in ranking]
    placings = []
    for name, own in zip(ranking, merits, strict=True):
        estimate = estimates[name]
        if confidence is not None and name in tied and len(tied) > 1 and not math.isnan(estimate.low):
            candidates = len(tied) ** (1 if headline.is_like_a_share else TAIL_DOUBT)
            estimate = _widened(estimate, estimating.estimate_at(name, 1 - (1 - confidence) / candidates), headline)
        is_tied = None if confidence is None else name in tied
        placings.append(Placing(name, merits.index(own) + 1, estimate, is_tied, behind.get(name)))
    return placings + [Placing(name, None, estimates[name], None) for name in results if name not in ranking]


def _widened(plain: Estimate, joint: Estimate, metric: Metric) -> Estimate:
    """Picking the best only ever flatters, so only the unflattering limit has to hold for all the candidates."""
    low = plain.low if metric.better == "lower" else min(plain.low, joint.low)
    return replace(plain, low=low, high=plain.high if metric.better == "higher" else max(plain.high, joint.high))
