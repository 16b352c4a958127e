"""Walk sorted scores from the top.

A walk gives steps: the weight of each class at or above every distinct score. Entry 0 is the weight above the
range that was walked, so that the same walk serves one range or many.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tallymark.kernels.compiling import Array, Floats, Out, helper, loop_of, primitive
from tallymark.kernels.lanes import LANES, add_in_turn, add_to_lanes
from tallymark.kernels.resampling import StepTerm, resampling
from tallymark.kernels.sorting import rank_of, value_of
from tallymark.kernels.threads import chunks

LOWEST, HIGHEST = -(2**63), 2**63 - 1


@primitive
def merge_steps(
    positives: Array,
    positive_weight: Array | None,
    negatives: Array,
    negative_weight: Array | None,
    tp_above: float,
    fp_above: float,
    steps: Out,
) -> int:
    """Fill the rows of `steps` with threshold, tp and fp. Returns the number of entries."""
    both = np.concatenate((positives, negatives))
    order = both.argsort(kind="stable")  # A stable sort of two runs is a merge.
    thresholds, taken = both.take(order)[::-1], np.arange(1, len(both) + 1)
    positives_taken = (order < len(positives))[::-1].cumsum(out=order)
    if np.count_nonzero(is_tied := thresholds[1:] == thresholds[:-1]):
        ends = np.concatenate((~is_tied, [True])).nonzero()[0]
        thresholds, taken, positives_taken = thresholds[ends], ends + 1, positives_taken.take(ends)
    size = len(taken) + 1
    steps[:, 0] = np.inf, tp_above, fp_above
    np.add(thresholds, 0.0, out=steps[0, 1:size])
    np.add(_weight_of_highest(positives_taken, positive_weight), tp_above, out=steps[1, 1:size])
    taken -= positives_taken
    np.add(_weight_of_highest(taken, negative_weight), fp_above, out=steps[2, 1:size])
    return size


def _weight_of_highest(counts: Array, weight: Array | None) -> Array:
    return counts if weight is None else np.concatenate(([0.0], weight[::-1])).cumsum().take(counts)


@helper
def _fill_ranks(values: Array, ranks: Out) -> None:
    """After a first entry that is below everything, so that the walk needs no test for either end."""
    ranks[0] = LOWEST
    for at in range(len(values)):
        ranks[at + 1] = rank_of(values[at])


@helper
@loop_of(merge_steps)
def _merge_steps(
    positives: Array,
    positive_weight: Array | None,
    negatives: Array,
    negative_weight: Array | None,
    tp_above: float,
    fp_above: float,
    steps: Out,
) -> int:
    # Each turn waits for the comparison before it, so it compares integers, which take half as long as floats, and
    # uses arithmetic instead of branches: which class comes next cannot be predicted.
    ranks = np.empty(len(positives) + len(negatives) + 2, np.int64)
    of_positives, of_negatives = ranks[: len(positives) + 1], ranks[len(positives) + 1 :]
    _fill_ranks(positives, of_positives)
    _fill_ranks(negatives, of_negatives)
    thresholds, tps, fps = steps[0], steps[1], steps[2]
    thresholds[0], tps[0], fps[0] = np.inf, tp_above, fp_above
    positive, negative, one = np.uint64(len(positives)), np.uint64(len(negatives)), np.uint64(1)
    tp = fp = 0.0
    step, previous = np.uint64(0), np.int64(HIGHEST)
    while positive | negative:
        high_positive, high_negative = of_positives[positive], of_negatives[negative]
        take_positive, take_negative = high_positive >= high_negative, high_negative >= high_positive
        if positive_weight is not None and positive:
            tp += np.int64(take_positive) * positive_weight[positive - one]
        if negative_weight is not None and negative:
            fp += np.int64(take_negative) * negative_weight[negative - one]
        positive -= np.uint64(take_positive)
        negative -= np.uint64(take_negative)
        rank = max(high_positive, high_negative)
        step += np.uint64(rank != previous)
        previous = rank
        thresholds[step] = value_of(rank)
        tps[step] = tp_above + (np.float64(len(positives) - np.int64(positive)) if positive_weight is None else tp)
        fps[step] = fp_above + (np.float64(len(negatives) - np.int64(negative)) if negative_weight is None else fp)
    return int(step) + 1


class StepSum(NamedTuple):
    """The primitives that sum one term over steps: given, made on the way, or resampled.

    `walking` takes the arguments of `merge_steps` but for the last, and gives the sum and the final tp and fp. It
    halves the cost of a call on small inputs.
    """

    of_steps: Callable[[Array, Array], float]
    walking: Callable[..., tuple[float, float, float]]
    resampled: Callable[..., None]


def _summed_over_steps(term: StepTerm) -> StepSum:
    helper(term)

    def sum_steps(tp: Array, fp: Array) -> float:
        lanes = np.zeros(LANES)
        for chunk in chunks(len(tp) - 1):
            with_next = slice(chunk.start, chunk.stop + 1)
            tps, fps = np.asarray(tp[with_next], np.float64), np.asarray(fp[with_next], np.float64)
            add_to_lanes(term(tps[:-1], tps[1:], fps[:-1], fps[1:]), lanes)
        return float(add_in_turn(lanes))

    of_steps = primitive(sum_steps)

    @helper
    @loop_of(of_steps)
    def _sum_steps(tp: Array, fp: Array) -> float:
        lanes = np.zeros(LANES)
        for start in range(0, len(tp) - 1, LANES):
            for lane in range(min(LANES, len(tp) - 1 - start)):
                at, after = np.uint64(start + lane), np.uint64(start + lane + 1)
                lanes[lane] += term(
                    np.float64(tp[at]), np.float64(tp[after]), np.float64(fp[at]), np.float64(fp[after])
                )
        total = 0.0
        for lane in range(min(LANES, len(tp) - 1)):
            total += lanes[lane]
        return total

    walking = primitive(_walk_and_sum(merge_steps.primitive.definition, sum_steps))
    loop_of(walking)(_walk_and_sum(_merge_steps, _sum_steps))
    return StepSum(of_steps, walking, resampling(term))


def _walk_and_sum(merge: Callable[..., int], total: Callable[..., float]) -> Callable[..., tuple[float, float, float]]:
    def walk_and_sum(
        positives: Array,
        positive_weight: Array | None,
        negatives: Array,
        negative_weight: Array | None,
        tp: float,
        fp: float,
    ) -> tuple[float, float, float]:
        steps = np.empty((3, len(positives) + len(negatives) + 1))
        size = merge(positives, positive_weight, negatives, negative_weight, tp, fp, steps)
        return total(steps[1, :size], steps[2, :size]), float(steps[1, size - 1]), float(steps[2, size - 1])

    return walk_and_sum


@_summed_over_steps
def twice_area(tp_before: Floats, tp: Floats, fp_before: Floats, fp: Floats) -> Floats:
    """Twice the area under tp against fp: exact for counts."""
    return (fp - fp_before) * (tp + tp_before)


@_summed_over_steps
def precision_sum(tp_before: Floats, tp: Floats, fp_before: Floats, fp: Floats) -> Floats:
    """The precision at each positive, summed by weight."""
    flagged = tp + fp
    return (tp - tp_before) * (tp / (flagged + (flagged == 0)))
