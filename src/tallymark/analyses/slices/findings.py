"""Findings about slices. Each kind names its worst case, corrected for the number looked at."""

from __future__ import annotations

import math
from collections.abc import Iterator
from math import isnan
from typing import NamedTuple

import numpy as np

from tallymark.analyses.findings import ALPHA
from tallymark.analyses.slices.dominance import dominant_group
from tallymark.analyses.slices.records import Slice, by_column
from tallymark.analyses.slices.sentences import say
from tallymark.display import formats
from tallymark.engine.groups import Group, group_name
from tallymark.inference.distributions import critical_value, two_sided_p
from tallymark.inference.shares import shares_differ
from tallymark.measuring.measurements import Measurements
from tallymark.measuring.verdict import NOTABLE_LOSS_RATIO, NOTABLE_SCORE_GAP
from tallymark.messages.message import Text, series
from tallymark.records import Array, Finding, Label

LEAST_ROWS, LEAST_PER_CLASS = 30, 10  # below these a slice's test is not trusted far into its tail
NOTABLE_ODDS_RATIO = 1.25


def slice_findings(measured: Measurements, slices: list[Slice]) -> Iterator[Finding]:
    told: set[Group] = set()  # One slice gets one finding about its metric.
    yield from dominant_group(measured, slices, told, LEAST_PER_CLASS)
    if measured.data.options.confidence is None or not slices:
        return
    yield from _worse_than_baseline(measured, slices, told)
    yield from _weak_slice(measured, slices, told, measured.data.options.confidence)
    if measured.data.positive is not None:
        yield from _unusual_rate(measured, slices, measured.data.positive)


def _is_large(part: Slice) -> bool:
    rarer = math.inf if part.positives is None else min(part.positives, part.rows - part.positives)
    return part.rows >= LEAST_ROWS and rarer >= LEAST_PER_CLASS


def _others(parts: list[Slice]) -> Text:
    groups = list(dict.fromkeys(part.group for part in parts))[1:]
    return say("finding.also_in", slices=series(list(map(group_name, groups)))) if groups else ""


def _worse_than_baseline(measured: Measurements, slices: list[Slice], told: set[Group]) -> Iterator[Finding]:
    headline = measured.of_slices
    tests = [(test, part) for part in slices if _is_large(part) for test in part.comparisons]
    worse_overall = {
        each.model for each in measured.comparisons if each.metric == headline.name and each.outcome == "worse"
    }
    clear = [(test, part) for test, part in tests if test.outcome == "worse" and test.p_value < ALPHA / len(slices)]
    clear.sort(key=lambda pair: -abs(pair[0].difference))
    for model in dict.fromkeys(test.model for test, _ in clear if test.model not in worse_overall):
        own = sorted((pair for pair in clear if pair[0].model == model), key=lambda pair: pair[0].p_value)
        test, part = own[0]
        told.update(part.group for _, part in own)
        message = say(
            "finding.worse_in_slice",
            slice=group_name(part.group),
            model=model,
            baseline=test.baseline,
            metric=headline.caption,
            difference=formats.figure(abs(test.difference), headline),
            others=_others([part for _, part in own]),
        )
        yield Finding("worse_in_slice", message)


class Weakness(NamedTuple):
    shortfall: float
    model: str
    part: Slice
    value: float
    rest: float


def _weak_slice(measured: Measurements, slices: list[Slice], told: set[Group], confidence: float) -> Iterator[Finding]:
    """Each slice against the mean of its column's other slices."""
    headline, alpha = measured.of_slices, ALPHA / len(slices) / len(measured.models)
    if headline.better == "zero" or headline.is_extreme or not headline.compares_groups:
        return
    clear = [
        weakness
        for parts in by_column(slices)
        for model in measured.results
        for weakness in _weaknesses(measured, parts, model, confidence, alpha)
        if weakness.part.group not in told
    ]
    if clear:
        clear.sort(key=lambda weakness: -weakness.shortfall)
        message = say(
            "finding.weak_slice",
            slice=group_name(clear[0].part.group),
            model=clear[0].model,
            metric=headline.caption,
            value=formats.figure(clear[0].value, headline),
            rest=formats.figure(clear[0].rest, headline),
            others=_others([weakness.part for weakness in clear]),
        )
        yield Finding("weak_slice", message)


def _weaknesses(
    measured: Measurements, parts: list[Slice], model: str, confidence: float, alpha: float
) -> Iterator[Weakness]:
    is_loss = measured.of_slices.better == "lower"
    own = [(part, estimate) for part in parts if (estimate := part.models[model].get(measured.of_slices.name))]
    own = [(part, estimate) for part, estimate in own if _is_large(part) and not isnan(estimate.low)]
    if len(own) < 2:
        return
    values, lows, highs = np.array([(each.value, each.low, each.high) for _, each in own]).T
    # From the interval's kinder end, which unlike the standard error allows for a small slice's bias.
    ses = (values - lows if is_loss else highs - values) / critical_value(confidence)
    sizes = np.array([measured.data.tallies.groups[part.group].size.effective for part, _ in own])
    rest, p_values = _against_the_rest(values, ses * ses, sizes)
    shortfall = values - rest if is_loss else rest - values
    is_notable = shortfall > (
        (NOTABLE_LOSS_RATIO - 1) * abs(rest) if is_loss or measured.of_slices.in_target_units else NOTABLE_SCORE_GAP
    )
    for at in np.flatnonzero(is_notable & (p_values < alpha)):
        yield Weakness(shortfall[at], model, own[at][0], values[at], rest[at])


def _against_the_rest(values: Array, variances: Array, sizes: Array) -> tuple[Array, Array]:
    rest_sizes = sizes.sum() - sizes
    rest = ((values * sizes).sum() - values * sizes) / rest_sizes
    # A small slice can look precise by luck, so none is taken as more precise than its size suggests.
    variances = np.maximum(variances, np.average(variances * sizes, weights=sizes) / sizes)
    rest_variances = ((variances * sizes * sizes).sum() - variances * sizes * sizes) / rest_sizes**2
    with np.errstate(divide="ignore", invalid="ignore"):
        return rest, two_sided_p((values - rest) / np.sqrt(variances + rest_variances), sizes - 1)


def _unusual_rate(measured: Measurements, slices: list[Slice], positive: Label) -> Iterator[Finding]:
    data, inflation, clear = measured.data, measured.inflation, []
    whole, positive_weight = data.whole.size, data.whole.size_of(positive)[1]
    for part in slices:
        if part.rows < LEAST_ROWS or whole.rows - part.rows < LEAST_ROWS:
            continue
        if whole.squares <= (size := data.tallies.groups[part.group].size).squares:
            continue
        rate, rest_weight = part.positive_rate, whole.weight - size.weight
        rest = min(max((positive_weight - rate * size.weight) / rest_weight, 0.0), 1.0)
        odds = sorted([rate * (1 - rest), rest * (1 - rate)])
        if odds[1] <= NOTABLE_ODDS_RATIO * odds[0]:
            continue
        rest_size = rest_weight * (rest_weight / (whole.squares - size.squares))
        shares = [np.array([share, max(1 - share, 0.0)]) for share in (rate, rest)]
        p_value = shares_differ(shares[0], size.effective / inflation, shares[1], rest_size / inflation)
        if p_value < ALPHA / len(slices):
            clear.append((p_value, part, rest))
    if clear:
        clear.sort(key=lambda case: case[0])
        _, part, rest = clear[0]
        message = say(
            "finding.unusual_rate",
            slice=group_name(part.group),
            rate=formats.percent(part.positive_rate),
            rest=formats.percent(rest),
            others=_others([part for _, part, _ in clear]),
        )
        yield Finding("unusual_rate", message)
