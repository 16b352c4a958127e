"""Findings about slices and clusters. Each kind names its worst case, corrected for the number looked at."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tallymark.analysis import readers
from tallymark.analysis.findings import ALPHA, finding, shares_differ
from tallymark.analysis.selection import title
from tallymark.analysis.study import Study
from tallymark.analysis.verdict import NOTABLE_LOSS_RATIO, NOTABLE_SCORE_GAP
from tallymark.analysis.wording import figure, percent, series, slice_name
from tallymark.catalogue import Metric
from tallymark.inference.distributions import critical_value, two_sided_p
from tallymark.inference.row_variance import cluster_codes
from tallymark.inputs.rows import CLUSTER, TRUTH
from tallymark.kernels.compiling import Array
from tallymark.messages import say
from tallymark.records import Finding, Report, Slice
from tallymark.tallies.errors import Terms
from tallymark.tallies.ledger import SIZE
from tallymark.tallies.losses import absolute_errors

LEAST_ROWS, LEAST_PER_CLASS = 30, 10  # below these a slice's test is not trusted far into its tail
NOTABLE_ODDS_RATIO = 1.25
DOMINANT_SHARE, DOMINANT_RATIO = 0.3, 3
DOMINANT_EXCESS = 2.33  # standard errors: a group that owes its share to two or three huge errors falls short of this


def slice_findings(study: Study, report: Report, headline: Metric, inflation: float) -> Iterator[Finding]:
    """`inflation` is what clusters multiply the variance of the positive rate by."""
    told: set[tuple[str, Any]] = set()
    if study.plan.task == "regression" and TRUTH not in study.shape.widths:
        yield from _dominant_group(study, report, told)
    if report.confidence is None or not report.slices:
        return
    columns = [[part for part in report.slices if part.column == column] for column in study.shape.having("by")]
    yield from _worse_than_baseline(report, headline, told)
    yield from _weak_slice(study, report, headline, columns, told)
    if study.positive is not None:
        yield from _unusual_rate(study, report, inflation)


def _is_large(part: Slice) -> bool:
    rarer = math.inf if part.positives is None else min(part.positives, part.rows - part.positives)
    return part.rows >= LEAST_ROWS and rarer >= LEAST_PER_CLASS


def _others(parts: list[Slice]) -> str:
    names = list(dict.fromkeys(slice_name(part.column, part.value) for part in parts))[1:]
    return say("finding.also_in", slices=series(names)) if names else ""


def _worse_than_baseline(report: Report, headline: Metric, told: set[tuple[str, Any]]) -> Iterator[Finding]:
    tests = [(test, part) for part in report.slices if _is_large(part) for test in part.comparisons]
    worse_overall = {
        test.model for test in report.comparisons if test.metric == headline.name and test.outcome == "worse"
    }
    clear = [
        (test, part) for test, part in tests if test.outcome == "worse" and test.p_value < ALPHA / len(report.slices)
    ]
    clear.sort(key=lambda pair: -abs(pair[0].difference))
    for model in dict.fromkeys(test.model for test, _ in clear if test.model not in worse_overall):
        own = sorted((pair for pair in clear if pair[0].model == model), key=lambda pair: pair[0].p_value)
        test, part = own[0]
        told.update((part.column, part.value) for _, part in own)
        yield finding(
            "worse_in_slice",
            slice=slice_name(part.column, part.value),
            model=model,
            baseline=test.baseline,
            metric=title(headline),
            difference=figure(abs(test.difference), headline),
            others=_others([part for _, part in own]),
        )


def _weak_slice(
    study: Study, report: Report, headline: Metric, columns: list[list[Slice]], told: set[tuple[str, Any]]
) -> Iterator[Finding]:
    """Each slice against the mean of its column's other slices."""
    if headline.better == "zero" or headline.is_extreme or report.confidence is None:
        return
    clear = []
    for parts in columns:
        for model in report.models:
            own = [(part, estimate) for part in parts if (estimate := part.models[model.name].get(headline.name))]
            own = [(part, estimate) for part, estimate in own if _is_large(part) and estimate.low == estimate.low]
            if len(own) < 2:
                continue
            values, lows, highs = np.array([(each.value, each.low, each.high) for _, each in own]).T
            # From the interval's kinder end, which unlike the standard error allows for a small slice's bias.
            ses = (values - lows if headline.better == "lower" else highs - values) / critical_value(report.confidence)
            sizes = np.array([study.ledger[part.column, part.value][SIZE].effective for part, _ in own])
            rest, p_values = _against_the_rest(values, ses * ses, sizes)
            shortfall = (values - rest) * (1 if headline.better == "lower" else -1)
            notable = shortfall > ((NOTABLE_LOSS_RATIO - 1) * rest if headline.better == "lower" else NOTABLE_SCORE_GAP)
            for at in np.flatnonzero(notable & (p_values < ALPHA / len(report.slices) / len(report.models))):
                if (own[at][0].column, own[at][0].value) not in told:
                    clear.append((shortfall[at], model.name, own[at][0], values[at], rest[at]))
    if clear:
        clear.sort(key=lambda case: -case[0])
        _, name, part, value, rest_value = clear[0]
        yield finding(
            "weak_slice",
            slice=slice_name(part.column, part.value),
            model=name,
            metric=title(headline),
            value=figure(value, headline),
            rest=figure(rest_value, headline),
            others=_others([case[2] for case in clear]),
        )


def _against_the_rest(values: Array, variances: Array, sizes: Array) -> tuple[Array, Array]:
    rest_sizes = sizes.sum() - sizes
    rest = ((values * sizes).sum() - values * sizes) / rest_sizes
    # A small slice can look precise by luck, so none is taken as more precise than its size suggests.
    variances = np.maximum(variances, np.average(variances * sizes, weights=sizes) / sizes)
    rest_variances = ((variances * sizes * sizes).sum() - variances * sizes * sizes) / rest_sizes**2
    with np.errstate(divide="ignore", invalid="ignore"):
        return rest, two_sided_p((values - rest) / np.sqrt(variances + rest_variances), sizes - 1)


def _unusual_rate(study: Study, report: Report, inflation: float) -> Iterator[Finding]:
    whole, clear = study.size, []
    for part in report.slices:
        size = study.ledger[part.column, part.value][SIZE]
        if part.rows < LEAST_ROWS or whole.rows - part.rows < LEAST_ROWS or whole.squares <= size.squares:
            continue
        rate, rest_weight = part.positive_rate, whole.weight - size.weight
        rest = min(max((report.positive_rate * whole.weight - rate * size.weight) / rest_weight, 0.0), 1.0)
        odds = sorted([rate * (1 - rest), rest * (1 - rate)])
        if odds[1] <= NOTABLE_ODDS_RATIO * odds[0]:
            continue
        rest_size = rest_weight * (rest_weight / (whole.squares - size.squares))
        shares = [np.array([share, max(1 - share, 0.0)]) for share in (rate, rest)]
        p_value = shares_differ(shares[0], size.effective / inflation, shares[1], rest_size / inflation)
        if p_value < ALPHA / len(report.slices):
            clear.append((p_value, part, rest))
    if clear:
        clear.sort(key=lambda case: case[0])
        _, part, rest = clear[0]
        told = {
            "rate": percent(part.positive_rate),
            "rest": percent(rest),
            "others": _others([case[1] for case in clear]),
        }
        yield finding("unusual_rate", slice=slice_name(part.column, part.value), **told)


def _error_by_group(study: Study, report: Report, model: str) -> Iterator[tuple[str, Any, Array, Array, Array, Array]]:
    """For each way to group rows: its column, its values, and their rows, weight, Σw·|error| and Σ(w·error)²."""
    for column in study.shape.having("by"):
        groups = [(column, part.value) for part in report.slices if part.column == column]
        sizes = np.array([study.ledger[group][SIZE][:2] for group in groups]).T
        moments = [study.tally(model, "errors", group=group).moments for group in groups]
        totals, squares = (
            Terms(*np.array(each).T).absolute_error
            for each in ([part.sums for part in moments], [part.products.diagonal() for part in moments])
        )
        yield column, [value for _, value in groups], sizes[0], sizes[1], totals, squares
    if CLUSTER in study.shape.titles and (rows := study.at_hand()) is not None:
        (codes, values), names = cluster_codes(rows), rows.columns[CLUSTER].names
        errors = absolute_errors(*readers.targets(("pred", model), 0, rows)[:3])
        weighted = errors if rows.weight is None else errors * rows.weight
        counts, weights, totals, squares = (
            np.bincount(codes, each) for each in (None, rows.weight, weighted, weighted**2)
        )
        yield study.shape.cluster_name, values if names is None else names[values], counts, weights, totals, squares


def _dominant_group(study: Study, report: Report, told: set[tuple[str, Any]]) -> Iterator[Finding]:
    """Told once, of the group with the largest share, and first of the model that it has this share of."""
    cases = []
    for model in study.shape.models:
        for column, values, rows, weights, errors, squares in _error_by_group(study, report, model):
            at = int(errors.argmax())
            share, size = errors[at] / (errors.sum() or 1), weights[at] / weights.sum()
            is_clear = errors[at] - size * errors.sum() > DOMINANT_EXCESS * math.sqrt(squares[at]) * (1 - size)
            if share >= max(DOMINANT_SHARE, DOMINANT_RATIO * size) and rows[at] >= LEAST_PER_CLASS and is_clear:
                cases.append((share, size, model, column, values[at]))
    if cases:
        (share, size, model, column, value), *rest = sorted(cases, key=lambda case: -case[0])
        told.add((column, value))
        alike = [f"{case[2]} ({case[0]:.0%})" for case in rest if case[3:] == (column, value)]
        message = say(
            "finding.dominant_group",
            slice=slice_name(column, value),
            model=model,
            share=f"{share:.0%}",
            size=percent(size),
        )
        yield Finding(
            "dominant_group", say("finding.and_likewise", message=message, models=series(alike)) if alike else message
        )
