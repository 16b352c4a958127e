"""Walk sorted scores from the top.

A walk gives steps: the weight of each class at or above every distinct score. Entry 0 is the weight above the
range that was walked, so that the same loops serve one range or many.
"""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array, Out, kernel


@kernel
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
    thresholds, tps, fps = steps[0], steps[1], steps[2]
    thresholds[0], tps[0], fps[0] = np.inf, tp_above, fp_above
    positive, negative = len(positives) - 1, len(negatives) - 1
    tp = fp = 0.0
    step, previous = np.uint64(0), np.inf
    while positive >= 0 or negative >= 0:
        high_positive = np.float64(positives[positive]) if positive >= 0 else -np.inf
        high_negative = np.float64(negatives[negative]) if negative >= 0 else -np.inf
        # Arithmetic, not branches: which class comes next cannot be predicted.
        take_positive, take_negative = int(high_positive >= high_negative), int(high_negative >= high_positive)
        if positive >= 0:
            tp += take_positive * (1.0 if positive_weight is None else np.float64(positive_weight[positive]))
        if negative >= 0:
            fp += take_negative * (1.0 if negative_weight is None else np.float64(negative_weight[negative]))
        positive -= take_positive
        negative -= take_negative
        threshold = max(high_positive, high_negative)
        step += np.uint64(threshold != previous)
        previous = threshold
        thresholds[step], tps[step], fps[step] = threshold, tp_above + tp, fp_above + fp
    return int(step) + 1


@kernel
def twice_area(tp: Array, fp: Array) -> float:
    """Twice the area under tp against fp: exact for counts."""
    total = 0.0
    for step in range(len(tp) - 1):
        total += (fp[step + 1] - fp[step]) * (tp[step + 1] + tp[step])
    return total


@kernel
def precision_sum(tp: Array, fp: Array) -> float:
    """The precision at each positive, summed by weight."""
    total = 0.0
    for step in range(len(tp) - 1):
        flagged = tp[step + 1] + fp[step + 1]
        total += (tp[step + 1] - tp[step]) * (tp[step + 1] / flagged if flagged != 0 else 0.0)
    return total


@kernel
def largest_gap(tp: Array, fp: Array, positives: float, negatives: float) -> tuple[float, int]:
    """The largest |tp·negatives - fp·positives| after entry 0, and the first step that has it to within rounding."""
    largest, lead, first = -1.0, -1.0, 1
    rounding = 1e-13 * abs(positives * negatives)
    for step in range(1, len(tp)):
        gap = abs(tp[step] * negatives - fp[step] * positives)
        if gap > largest:
            largest = gap
            if gap > lead + rounding or step == 1:
                lead, first = gap, step
    return largest, first
