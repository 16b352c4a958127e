"""Paired tests of a model against the baseline."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from tallymark.inference import reasons
from tallymark.inference.design import Design
from tallymark.inference.distributions import beta_below, critical_value, two_sided_p
from tallymark.inference.estimates import RowVariances
from tallymark.inference.estimator import Caution
from tallymark.inference.intervals import unbiasing
from tallymark.messages.message import Message
from tallymark.records import Comparison

if TYPE_CHECKING:
    from tallymark.catalogue.record import Metric

FEW_DISAGREEMENTS = 10.5
POWER = 0.8
PRACTICAL_ROWS, PRACTICAL_GROWTH, LEAST_GROWTH = 1_000_000, 100, 1.5
# The variance from tuning comes from ten folds of each model, and leaves out that a threshold moves with the rows.
TUNING_FREEDOM, TUNING_MARGIN = 18, 1.5


class Swaps(NamedTuple):
    variance: float  # of the difference, if each row's two predictions could as well be the other way round
    largest_step: float


class Difference(NamedTuple):
    """Two values in one group, and what the rows say about their difference."""

    model: str
    baseline: str
    value: float
    baseline_value: float
    variances: RowVariances
    variance_of_sizes: float  # of |value| - |baseline|, for a metric that is best at zero
    caution: Caution
    swaps: Swaps | None
    tuning: float | None  # the variance from having chosen their cut-offs on these rows
    is_auc: bool
    counts_rows: bool
    why_unpaired: Message | None

    @property
    def gap(self) -> float:
        return self.value - self.baseline_value


class Test(NamedTuple):
    comparison: Comparison
    deciding: float = math.nan  # the p-value behind the outcome, which for AUC is more careful than the one reported


Correction = Callable[[list[float]], list[float]]  # of some p-values, for their number


def compare(
    metric: Metric, differences: list[Difference], design: Design, group: int, correct: Correction
) -> list[Comparison]:
    tests = [_test(metric, difference, design, group) for difference in differences]
    reported, deciding = (
        correct([test.comparison.p_value for test in tests]),
        correct([test.deciding for test in tests]),
    )
    comparisons = [replace(test.comparison, p_value=p_value) for test, p_value in zip(tests, reported, strict=True)]
    if design.confidence is None:
        return comparisons
    level = (1 - design.confidence) * 1e-9 / correct([1e-9] * len(tests))[0]  # that the first of them has to meet
    return [
        _decided(comparison, metric, given, design.confidence)
        if p_value < 1 - design.confidence
        else replace(comparison, rows_needed=_rows_needed(comparison, given, int(design.rows[group]), level))
        for comparison, given, p_value in zip(comparisons, differences, deciding, strict=True)
    ]


def _rows_needed(comparison: Comparison, given: Difference, rows: int, level: float) -> int | None:
    """For the test to find a difference of this size four times in five. Three digits are more than it is good for."""
    if math.isnan(comparison.low) or abs(given.gap) <= 1e-12 * abs(given.value):
        return None
    variance = max(comparison.se**2, given.variances.left_out) + TUNING_MARGIN * (given.tuning or 0.0)
    critical = critical_value(1 - level)
    needed = rows * variance * ((critical + critical_value(2 * POWER - 1)) / given.gap) ** 2
    if given.swaps is not None or given.counts_rows:  # A test on counts loses about one disagreement.
        needed += (rows * given.swaps.largest_step if given.swaps else 1) / abs(given.gap)
    if needed > max(PRACTICAL_ROWS, PRACTICAL_GROWTH * rows):
        return None
    needed = max(needed, LEAST_GROWTH * rows)
    unit = 10 ** max(math.floor(math.log10(needed)) - 2, 0)
    return math.ceil(needed / unit) * unit


def against_the_best(p_values: list[float]) -> list[float]:
    """The truly best model is ruled out only if one of the others passes it, which is one side of each test."""
    return [p_value if math.isnan(p_value) else min(1.0, p_value * max(len(p_values) / 2, 1)) for p_value in p_values]


def holm(p_values: list[float]) -> list[float]:
    adjusted, floor = list(p_values), 0.0
    known = sorted((p_value, at) for at, p_value in enumerate(p_values) if p_value == p_value)
    for rank, (p_value, at) in enumerate(known):
        adjusted[at] = floor = max(floor, min(1.0, p_value * (len(known) - rank)))
    return adjusted


def _test(metric: Metric, given: Difference, design: Design, group: int) -> Test:
    bare = Comparison(given.model, given.baseline, metric.name, given.gap)
    if math.isnan(given.gap):
        return Test(replace(bare, reason=metric.undefined))
    if design.confidence is None:
        return Test(bare)
    if reason := metric.no_interval or given.why_unpaired:
        return Test(replace(bare, reason=reason))
    is_exact = given.counts_rows and bool(design.is_simple[group]) and given.tuning is None
    too_little = design.too_little(group, is_exact)
    if too_little and not (given.is_auc and design.has_variance(group)):
        return Test(replace(bare, reason=too_little))
    if math.isnan(given.variances.plain):
        return Test(replace(bare, reason=reasons.NEEDS_ROWS))
    if is_exact:
        comparison, deciding = _mcnemar(bare, given.variances.plain, int(design.rows[group]), design.confidence)
    else:
        comparison, deciding = _by_variance(bare, given, design, group, design.confidence)
    if too_little:  # DeLong's own figures stand, though they allow no verdict.
        return Test(replace(comparison, low=math.nan, high=math.nan, reason=too_little))
    widest = metric.range[1] - metric.range[0]
    low, high = max(comparison.low, -widest), min(comparison.high, widest)
    if deciding >= 1 - design.confidence:  # An interval must not rule out what its test cannot.
        low, high = min(low, 0.0), max(high, 0.0)
    return Test(replace(comparison, low=low, high=high), deciding)


def _by_variance(bare: Comparison, given: Difference, design: Design, group: int, confidence: float) -> Test:
    gap, caution, is_clustered = given.gap, given.caution, design.clusters is not None
    if given.tuning:
        caution = caution._replace(variance=caution.variance + TUNING_MARGIN * given.tuning, freedom=TUNING_FREEDOM)
    plain = given.variances.plain * (1 if given.is_auc else float(unbiasing(design.units[group])))
    rounding = 1e-12 * max(abs(given.value), abs(given.baseline_value))
    se, gap = math.sqrt(plain) * (math.sqrt(plain) > rounding), gap * (abs(gap) > rounding)
    about_estimate = about_zero = max(se * se, given.variances.left_out)
    lead = max(abs(gap) - (caution.below if gap > 0 else caution.above), 0.0)
    if given.swaps is not None and given.swaps.variance > 0:
        swapped, step = given.swaps
        disagreements = swapped / step**2 if step else math.inf
        if is_clustered:
            disagreements = min(disagreements, design.units[group])
        about_estimate = max(about_estimate, swapped - gap * gap / disagreements)
        about_zero = about_estimate if is_clustered else max(about_estimate, swapped)
    if about_zero + caution.variance == 0:  # Every row moves the same way, which is all that a sign test needs.
        p_value = min(1.0, 2 ** (1 - design.units[group])) if gap else 1.0
        # Predictions that agree on every row may yet differ on the next, by about what a row adds to the value.
        reach = 0.0 if gap else float(critical_value(confidence) * abs(given.value) / design.units[group])
        low, high = bare.difference - reach, bare.difference + reach
        return Test(replace(bare, se=0.0, low=low, high=high, p_value=p_value, method="sign"), p_value)
    freedom = min(design.freedom[group], caution.freedom)
    deciding = float(two_sided_p(lead / math.sqrt(about_zero + caution.variance), freedom))
    if given.swaps is not None and 0 < given.swaps.variance < FEW_DISAGREEMENTS * given.swaps.largest_step**2:
        deciding = max(deciding, _exact_swaps(abs(gap), *given.swaps))
    reach = float(critical_value(confidence, freedom)) * math.sqrt(about_estimate + caution.variance)
    p_value = deciding
    if given.is_auc and se:
        p_value = float(two_sided_p(gap / se))
    methods = ("obuchowski", "clustered") if is_clustered else ("delong", "paired")
    low, high = bare.difference - caution.below - reach, bare.difference + caution.above + reach
    return Test(replace(bare, se=se, low=low, high=high, p_value=p_value, method=methods[not given.is_auc]), deciding)


def _exact_swaps(lead: float, variance: float, step: float) -> float:
    """The sign test, for as many equal steps as would give the variance. Smaller steps make the normal apt sooner."""
    steps, lead_in_steps = variance / step**2, lead / step
    if lead_in_steps <= steps * (1 + 1e-9):
        return _sign_test(steps, min(lead_in_steps, steps))
    return min(_sign_test(steps, steps), float(two_sided_p(max(lead - step, 0) / math.sqrt(variance))))


def _sign_test(disagreements: float, lead: float) -> float:
    return (
        min(1.0, 2 * float(beta_below((disagreements + lead) / 2, (disagreements - lead) / 2 + 1, 0.5)))
        if lead
        else 1.0
    )


def _mcnemar(bare: Comparison, variance: float, rows: int, confidence: float) -> Test:
    """The exact test, with Agresti and Min's interval. The variance is (b + c - n·d²) / n², which gives back b + c."""
    lead = round(bare.difference * rows)
    discordant = round(variance * rows * rows + lead * lead / rows)
    p_value = _sign_test(discordant, abs(lead))
    centre = lead / (rows + 2)
    reach = float(critical_value(confidence)) * math.sqrt(discordant + 1 - lead * centre) / (rows + 2)
    low, high = min(centre - reach, bare.difference), max(centre + reach, bare.difference)
    return Test(replace(bare, se=math.sqrt(variance), low=low, high=high, p_value=p_value, method="mcnemar"), p_value)


def _decided(comparison: Comparison, metric: Metric, given: Difference, confidence: float) -> Comparison:
    """For a difference that is not zero."""
    gain = -given.gap if metric.better == "lower" else given.gap
    if metric.better == "zero":
        gain = metric.distance(given.baseline_value) - metric.distance(given.value)
        unit = (given.value + given.baseline_value) / 2 if metric.is_ratio else 1.0
        if not abs(gain) * unit > critical_value(confidence) * math.sqrt(given.variance_of_sizes):
            return comparison
    return replace(comparison, outcome="better" if gain > 0 else "worse")
