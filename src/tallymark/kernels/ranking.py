"""Walk sorted scores from the top.

A walk gives steps: the weight of each class at or above every distinct score. Entry 0 is the weight above the
range that was walked, so that the same loops serve one range or many.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tallymark.kernels.compiling import Array, Out, helper, kernel
from tallymark.kernels.sorting import rank_of, value_of

LOWEST, HIGHEST = -(2**63), 2**63 - 1


@helper
def _fill_ranks(values: Array, ranks: Out) -> None:
    """After a first entry that is below everything, so that the walk needs no test for either end."""
    ranks[0] = LOWEST
    for at in range(len(values)):
        ranks[at + 1] = rank_of(values[at])


@helper
def _merge_steps(
    positives: Array,
    positive_weight: Array | None,
    negatives: Array,
    negative_weight: Array | None,
    tp_above: float,
    fp_above: float,
    steps: Out,
) -> int:
    """Fill the rows of `steps` with threshold, tp and fp. Returns the number of entries.

    Each turn waits for the comparison before it, so it compares integers, which take half as long as floats, and
    uses arithmetic instead of branches: which class comes next cannot be predicted.
    """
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


merge_steps = kernel(_merge_steps)


class StepSum(NamedTuple):
    """A sum over steps. `walking` makes the steps too, which halves the cost of calling on small inputs."""

    of_steps: Callable[[Array, Array], float]
    walking: Callable[..., tuple[float, float, float]]


def _step_sum(total: Callable[[Array, Array], float]) -> StepSum:
    helper(total)

    @kernel
    def walking(
        positives: Array,
        positive_weight: Array | None,
        negatives: Array,
        negative_weight: Array | None,
        tp: float,
        fp: float,
    ) -> tuple[float, float, float]:
        steps = np.empty((3, len(positives) + len(negatives) + 1))
        size = _merge_steps(positives, positive_weight, negatives, negative_weight, tp, fp, steps)
        return total(steps[1, :size], steps[2, :size]), steps[1, size - 1], steps[2, size - 1]

    return StepSum(kernel(total), walking)


@_step_sum
def twice_area(tp: Array, fp: Array) -> float:
    """Twice the area under tp against fp: exact for counts."""
    total = 0.0
    for step in range(len(tp) - 1):
        total += (fp[step + 1] - fp[step]) * (tp[step + 1] + tp[step])
    return total


@_step_sum
def precision_sum(tp: Array, fp: Array) -> float:
    """The precision at each positive, summed by weight."""
    terms = np.empty(len(tp) - 1)  # Apart from the sum, the divisions are vectorised.
    for step in range(len(terms)):
        flagged = tp[step + 1] + fp[step + 1]
        terms[step] = (tp[step + 1] - tp[step]) * (tp[step + 1] / (flagged + (flagged == 0)))
    total = 0.0
    for term in terms:
        total += term
    return total


@kernel
def largest_gap(tp: Array, fp: Array, positives: float, negatives: float) -> tuple[float, int]:
    """The largest |tp·negatives - fp·positives| after entry 0, and the first step that has it to within rounding."""
    gaps = np.empty(len(tp) - 1)
    for step in range(len(gaps)):
        gaps[step] = abs(tp[step + 1] * negatives - fp[step + 1] * positives)
    bits, highest = gaps.view(np.int64), np.int64(0)  # As integers they sort alike, and their maximum is vectorised.
    for step in range(len(bits)):
        highest = max(highest, bits[step])
    largest = value_of(highest)
    enough, step = largest - 1e-13 * abs(positives * negatives), 0
    while step < len(gaps) - 1 and gaps[np.uint64(step)] < enough:
        step += 1
    return largest, step + 1
