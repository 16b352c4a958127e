"""Ranking metrics as scans: a part for each span of sorted scores, and a finish over the parts in order.

The same scan serves one thread, several, and a cluster.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from tallymark.kernels.compiling import Array
from tallymark.kernels.ranking import precision_sum, twice_area
from tallymark.kernels.threads import map_threads
from tallymark.tallies.counts import Counts, Quantity
from tallymark.tallies.scores import SPAN, Part, Scannable, Span
from tallymark.tallies.sorted_values import MEASURES

Key = TypeVar("Key")
Result = TypeVar("Result")


class Scan(NamedTuple, Generic[Result]):
    """What `part` gives for a span concerns only `finish`."""

    part: Callable[[Span], Any]
    finish: Callable[[list[Any]], Result]

    def over(self, tally: Scannable) -> Result:
        return self.finish(tally.scan(self.part))


def scan_together(tally: Scannable, scans: dict[Key, Scan[Result]]) -> dict[Key, Result]:
    """Run several scans in one walk."""
    parts = tally.scan(partial(_each_part, [scan.part for scan in scans.values()])) if scans else []
    return {key: scan.finish([part[at] for part in parts]) for at, (key, scan) in enumerate(scans.items())}


def _each_part(parts: list[Callable[[Span], Part]], span: Span) -> list[Part]:
    span.steps()  # Made once here, they serve every part.
    return [part(span) for part in parts]


def _area(span: Span) -> tuple[float, float]:
    area, tp, fp = span.sum(twice_area)
    return area, 2 * tp * fp


def _precisions(span: Span) -> tuple[float, float]:
    return span.sum(precision_sum)[:2]


def _share_of_last(parts: list[tuple[float, float]]) -> float:
    """Only the last span has seen the totals."""
    part, whole = parts[-1]
    if len(parts) > 1:
        part = math.fsum(part for part, _ in parts)
    return float(part / whole) if whole else math.nan


ROC_AUC = Scan(_area, _share_of_last)
AVERAGE_PRECISION = Scan(_precisions, _share_of_last)


def gini(auc: Quantity) -> Quantity:
    return 2 * auc - 1


def precision_of_guessing(shares: Array, has_positive: bool) -> float:
    return float(shares[1] if has_positive else shares.mean()) if np.count_nonzero(shares) > 1 else math.nan


def partial_auc(max_fpr: float, tally: Scannable) -> Scan[float]:
    """The area up to `max_fpr`, rescaled so that chance is 0.5 and perfect is 1 (McClish)."""
    positives, negatives = tally.totals()["weight"]

    def finish(areas: list[float]) -> float:
        if not (positives and negatives):
            return math.nan
        return 0.5 + mcclish_scale(max_fpr) * (math.fsum(areas) / (2 * positives * negatives) - max_fpr * max_fpr / 2)

    return Scan(partial(_area_up_to, max_fpr * negatives), finish)


def mcclish_scale(max_fpr: float) -> float:
    return 0.5 / (max_fpr - max_fpr * max_fpr / 2)


def tp_at(false_alarms: float) -> Scan[float]:
    """The weight of positives that is flagged along with so much weight of negatives."""
    return Scan(partial(_tp_at, false_alarms), max)


def _tp_at(false_alarms: float, span: Span) -> float:
    _, tp, fp = span.steps()
    return float(np.interp(false_alarms, fp, tp)) if fp[0] <= false_alarms else 0.0


def _area_up_to(limit: float, span: Span) -> float:
    if span.above["weight"][1] >= limit:
        return 0.0
    _, tp, fp = span.steps()
    whole = int(fp.searchsorted(limit, "right"))
    area = twice_area.of_steps(tp[:whole], fp[:whole])
    if whole < len(fp):
        width = limit - fp[whole - 1]
        area += width * (2 * tp[whole - 1] + (tp[whole] - tp[whole - 1]) * width / (fp[whole] - fp[whole - 1]))
    return float(area)


class Gap(NamedTuple):
    """The widest gap between TPR and FPR, and the highest threshold that has it."""

    value: float
    threshold: float
    tp: float
    fp: float
    step: int  # within its span


def ks(positives: float, negatives: float) -> Scan[Gap]:
    return Scan(partial(widest_gap, positives, negatives), _first_widest)


def _first_widest(gaps: list[Gap]) -> Gap:
    widest = max(gap.value for gap in gaps)
    return next((gap for gap in gaps if gap.value >= widest - 1e-13), gaps[0])


def widest_gap(positives: float, negatives: float, span: Span) -> Gap:
    if not (positives and negatives):
        return Gap(math.nan, math.inf, 0.0, 0.0, 0)
    thresholds, tp, fp = span.steps()
    gaps = tp[1:] * negatives
    gaps -= fp[1:] * positives
    gap = np.abs(gaps, out=gaps).item(gaps.argmax())
    step = 1 + int((gaps >= gap - 1e-13 * abs(positives * negatives)).argmax())  # The first, to within rounding.
    return Gap(min(gap / (positives * negatives), 1.0), thresholds.item(step), tp.item(step), fp.item(step), step)


def near_widest(widest: Gap, slack: float, positives: float, negatives: float) -> Scan[list[Gap]]:
    """The widest gap, between the highest and the lowest threshold whose gap is within `slack` of it."""
    sign = math.copysign(1.0, widest.tp / positives - widest.fp / negatives)

    def finish(parts: list[list[Gap]]) -> list[Gap]:
        near = [gap for part in parts for gap in part] or [widest]
        return [near[0], widest, near[-1]]

    return Scan(partial(_ends_above, widest.value - slack, sign / positives, sign / negatives), finish)


def _ends_above(least: float, per_positive: float, per_negative: float, span: Span) -> list[Gap]:
    tp_above, fp_above = span.above["weight"]
    gained = max(span.positives.total() * per_positive, -span.negatives.total() * per_negative)
    if tp_above * per_positive - fp_above * per_negative + gained < least - 1e-9:
        return []  # Not even with one class wholly first.
    thresholds, tp, fp = span.steps()
    gaps = tp * per_positive - fp * per_negative
    steps = np.flatnonzero(gaps[1:] >= least) + 1
    return [Gap(gaps.item(at), thresholds.item(at), tp.item(at), fp.item(at), at) for at in (*steps[:1], *steps[-1:])]


def all_steps(tally: Scannable, measure: str = "weight") -> tuple[Array, Array, Array]:
    """Thresholds, tp and fp at every distinct score, after a first entry that flags nothing."""
    parts = tally.scan(partial(Span.steps, measure=measure))
    if len(parts) == 1:
        return parts[0]
    stops = np.cumsum([1] + [len(thresholds) - 1 for thresholds, _, _ in parts])
    joined = np.empty(stops[-1]), np.empty(stops[-1]), np.empty(stops[-1])
    # A span starts from totals that were added in another order. It is shifted to meet the span before it, or
    # rounding could make a curve step back.
    shifts = [(0.0, 0.0, 0.0)]
    for (_, tp_before, fp_before), (_, tp, fp) in itertools.pairwise(parts):
        _, tp_shift, fp_shift = shifts[-1]
        shifts.append((0.0, tp_before[-1] + tp_shift - tp[0], fp_before[-1] + fp_shift - fp[0]))

    def copy_span(at: int) -> None:
        first = 1 if at else 0
        for whole, part, shift in zip(joined, parts[at], shifts[at], strict=True):
            np.add(part[first:], shift, out=whole[stops[at] - 1 + first : stops[at + 1]])

    map_threads(copy_span, range(len(parts)))
    return joined


def counts_at_steps(tp: float | Array, fp: float | Array, positives: float, negatives: float) -> Counts:
    return Counts(tp, fp, positives - tp, negatives - fp)


def outcomes_at(threshold: float) -> Scan[dict[str, Array]]:
    """For each measure: tn, fp, fn and tp when scores of at least `threshold` are flagged."""
    return Scan(partial(_outcomes, threshold), lambda parts: dict(zip(MEASURES, np.array(parts).sum(0).T, strict=True)))


def _outcomes(threshold: float, span: Span) -> list[list[float]]:
    return [totals for side in (span.negatives, span.positives) for totals in side.totals_around(threshold)]


def flagged_at(thresholds: Array) -> Scan[Array]:
    """Σw and Σw², of the positives and of the negatives, from each threshold upwards."""
    return Scan(partial(_flagged_in, thresholds), partial(np.sum, axis=0))


def _flagged_in(thresholds: Array, span: Span) -> Array:
    rising = span.steps()[0][::-1]
    steps = len(rising) - 1 - rising.searchsorted(thresholds)
    return np.array([[side[steps] - side[0] for side in span.steps(measure)[1:]] for measure in ("weight", "squares")])


def quantiles(tally: Scannable, shares: Sequence[float] | Array) -> Array:
    """Quantiles of the positives. A share that falls exactly between two values gives their mean."""
    totals = tally.totals()
    weight, rows = totals["weight"][0], totals["rows"][0]
    limits = _limits(shares, weight, rows, 1.0 if weight == rows else min(tally.scan(_lightest)))
    upper, lower = np.fmax.reduce(tally.scan(partial(_first_beyond, limits))).reshape(2, -1)
    return np.where(np.isnan(lower), upper, upper / 2 + lower / 2)


def short_quantiles(weight: Array, share: float, values: Array) -> Array:
    """The same for each row of a table at once, where a scan per row would be mostly overhead."""
    order = values.argsort(axis=1)[:, ::-1]
    running = weight.take(order).cumsum(axis=1)
    limits = _limits([share], weight.sum(), len(weight), np.abs(weight).min())
    places = np.minimum([np.count_nonzero(running <= limit, axis=1) for limit in limits], len(weight) - 1)
    each = np.arange(len(values))
    upper, lower = values[each, order[each, places]]
    return upper / 2 + lower / 2


def _limits(shares: Sequence[float] | Array, weight: float, rows: float, lightest: float) -> Array:
    """The weight from the top just short of each share, then just beyond it.

    Weights such as 0.1 must land on the boundary that whole weights would, despite the rounding of their sum. That
    slack must never swallow a row.
    """
    slack = min(abs(weight) * np.finfo(np.float64).eps * min(rows, SPAN), lightest / 4)
    from_top = (1 - np.asarray(shares, np.float64)) * weight
    return np.concatenate([from_top - slack, from_top + slack])


def _lightest(span: Span) -> float:
    return float(np.abs(span.positives.filled("weight")).min())


def _first_beyond(limits: Array, span: Span) -> Array:
    """The span's highest value with more than each limit's weight at or above it, or NaN."""
    above = span.above["weight"][0]
    values = span.positives.values
    found = np.where(limits < above, np.float64(values[-1]), np.nan)
    if (inside := (limits >= above) & (limits < above + span.positives.total() * (1 + 1e-9))).any():
        thresholds, weight, _ = span.steps()
        found[inside] = np.append(thresholds, np.nan)[weight.searchsorted(limits[inside], "right")]
    return found
