"""How much a row moves a metric. `inference.ranking_influence` and `inference.label_gauge` give the reasoning."""

from __future__ import annotations

from typing import Any

import numpy as np

from tallymark.kernels.compiling import Array, Out, helper, kernel


@kernel
def precision_influence(tp: Array, fp: Array, positives: float, out: Out) -> tuple[float, float]:
    """For average precision, ψ of a positive and of a negative at each step. Returns what each carries upwards."""
    raised = lowered = 0.0
    per_positive, last = 1.0 / positives, len(tp) - 1
    for back in range(last):
        step, before = np.uint64(last - back), np.uint64(last - back - 1)
        per_flagged = 1.0 / (tp[step] + fp[step])
        moved, precision = (tp[step] - tp[before]) * per_flagged * per_positive, tp[step] * per_flagged
        raised += moved * fp[step] * per_flagged
        lowered += moved * precision
        out[0, before], out[1, before] = precision * per_positive + raised, -lowered
    return raised, -lowered


@kernel
def step_moments(values: Array, running: Array) -> tuple[float, float]:
    """Σ m·x and Σ m·x², where m is what each step adds to `running`."""
    first = second = 0.0
    for step in range(len(values)):
        term = (running[step + 1] - running[step]) * values[step]
        first += term
        second += term * values[step]
    return first, second


@kernel
def spread_to_rows(values: Array, running: Array, rows: Array, out: Out) -> None:
    """Give each row its step's column of `values`. `running` counts `rows`, which are ascending, from the top."""
    steps = np.zeros(len(rows) + 1, np.int64)
    for step in range(len(running) - 1):  # Of steps that start at one row, only the last has any rows.
        steps[np.uint64(running[step] - running[0])] = step
    current = 0
    for place in range(len(rows)):
        current = max(current, steps[place])
        row = rows[np.uint64(len(rows) - 1 - place)]
        for metric in range(values.shape[0]):
            out[row, metric] = values[metric, np.uint64(current)]


@helper
def _outcome_rows(actual: Any, predicted: Any) -> tuple[Any, Any]:
    """Two rows of a table of (hit, nothing, missed, alarm) per class that add up to a row's ψ."""
    wrong = 2 * np.int64(actual != predicted)
    return 4 * actual + wrong, 4 * predicted + 1 + wrong


@kernel
def weigh_cells(truth: Array, pred: Array, squares: Array, table: Array) -> float:
    """Σ w²ψ² over confusion cells."""
    total = 0.0
    for cell in range(len(truth)):
        first, second = _outcome_rows(truth[cell], pred[cell])
        influence = table[first] + table[second]
        total += squares[cell] * influence * influence
    return total


@kernel
def weigh_differences(
    truth: Array,
    pred: Array,
    table: Array,
    base_truth: Array,
    base: Array,
    base_table: Array,
    weight: Array | None,
    sums: Out,
) -> None:
    """Σ w²(ψ - the baseline's ψ)² over rows, for a metric in each column of the tables."""
    for row in range(len(truth)):
        first, second = _outcome_rows(np.int64(truth[row]), np.int64(pred[row]))
        third, fourth = _outcome_rows(np.int64(base_truth[row]), np.int64(base[row]))
        own, other, base_own, base_other = table[first], table[second], base_table[third], base_table[fourth]
        mass = 1.0 if weight is None else weight[row]
        for metric in range(len(sums)):
            difference = mass * ((own[metric] + other[metric]) - (base_own[metric] + base_other[metric]))
            sums[metric] += difference * difference
