"""The Poisson bootstrap of a ranking, with the resamples side by side so that the loop over them is vectorised."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tallymark.kernels.compiling import Array, Out, first_by_last, helper, kernel
from tallymark.kernels.grouping import mix

# P(Poisson(1) <= k), scaled to signed 32 bits. A count above 8 has a chance of one in a million.
LIMITS = tuple(int(sum(1 / math.factorial(j) for j in range(k + 1)) / math.e * 2**32) - 2**31 for k in range(8))


@helper
def _poisson(first_key: Any, second_key: Any, stream: Any) -> Any:
    """How often a row occurs in a resample: a hash of the two, so that no generator state is shared."""
    word = np.uint32(np.uint32(stream ^ first_key) * np.uint32(0x7FEB352D))
    word = np.uint32(np.uint32(np.uint32(word ^ np.uint32(word >> np.uint32(15))) + second_key) * np.uint32(0x846CA68B))
    uniform = np.int32(word)
    count = np.int32(0)
    for limit in LIMITS:
        count = np.int32(count + np.int32(uniform > np.int32(limit)))
    return count


@helper
def _add_draws(total: Out, streams: Array, counter: int, rows: int, weight: float) -> None:
    for row in range(rows):
        key = mix(np.uint64(counter + row + 1))
        first_key, second_key = np.uint32(key & np.uint64(0xFFFFFFFF)), np.uint32(key >> np.uint64(32))
        for resample in range(len(streams)):
            total[resample] += weight * _poisson(first_key, second_key, streams[resample])


@kernel
@first_by_last
def resample_steps(rows: Array, weights: Array, with_precision: bool, out: Out, streams: Array) -> None:
    """Step s has `rows[s]` positives and negatives, each of `weights[s]`. `streams` has a random word per resample.

    The rows of `out` become each resample's tp, fp, twice its area, and its summed precision.
    """
    tp, fp, area, precisions = out[0], out[1], out[2], out[3]
    gained, lost = np.zeros(len(streams)), np.zeros(len(streams))
    counter = 0
    for step in range(len(rows)):
        positives, negatives = int(rows[step, 0]), int(rows[step, 1])
        _add_draws(gained, streams, counter, positives, weights[step, 0])
        _add_draws(lost, streams, counter + positives, negatives, weights[step, 1])
        counter += positives + negatives
        if negatives:
            for resample in range(len(streams)):
                area[resample] += lost[resample] * (2 * tp[resample] + gained[resample])
                fp[resample] += lost[resample]
                lost[resample] = 0.0
        if positives:
            for resample in range(len(streams) if with_precision else 0):
                found = tp[resample] + gained[resample]
                precisions[resample] += gained[resample] * found / (found + fp[resample] + (found == 0))
            for resample in range(len(streams)):
                tp[resample] += gained[resample]
                gained[resample] = 0.0
