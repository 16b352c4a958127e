"""The Poisson bootstrap of a ranking, with the resamples side by side so that the work on them is vectorised."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from tallymark.kernels.compiling import Array, Floats, NumberOrArray, Out, helper, loop_of, primitive
from tallymark.kernels.grouping import mix
from tallymark.kernels.lanes import add_in_turn
from tallymark.kernels.threads import CHUNK, chunks

# P(Poisson(1) <= k), scaled to signed 32 bits. A count above 8 has a chance of one in a million.
LIMITS = tuple(int(sum(1 / math.factorial(j) for j in range(k + 1)) / math.e * 2**32) - 2**31 for k in range(8))


class StepTerm(Protocol):
    def __call__(self, tp_before: Floats, tp: Floats, fp_before: Floats, fp: Floats, /) -> Floats: ...


@helper
def _keys(row: NumberOrArray) -> tuple[NumberOrArray, NumberOrArray]:
    key = mix(np.uint64(row + 1))
    return np.uint32(key & np.uint64(0xFFFFFFFF)), np.uint32(key >> np.uint64(32))


@helper
def _poisson(first_key: NumberOrArray, second_key: NumberOrArray, stream: NumberOrArray) -> NumberOrArray:
    """How often a row occurs in a resample: a hash of the two, so that no generator state is shared."""
    word = np.uint32(np.uint32(stream ^ first_key) * np.uint32(0x7FEB352D))
    word = np.uint32(np.uint32(np.uint32(word ^ np.uint32(word >> np.uint32(15))) + second_key) * np.uint32(0x846CA68B))
    uniform = np.int32(word)
    count = np.int32(0)
    for limit in LIMITS:
        count = np.int32(count + np.int32(uniform > np.int32(limit)))
    return count


def resampling(term: StepTerm) -> Callable[..., None]:
    """The primitive that sums `term` over the steps of each resample."""

    @primitive
    def resample(sides: Array, weight: Array, ends_step: Array, first_row: int, streams: Array, state: Out) -> None:
        """Walk on through rows in order of score. `sides` is 0 for a positive and 1 for a negative.

        `streams` has a random word per resample. The rows of `state` are each resample's tp and fp, the same two at
        the end of the last step, and its sum so far.
        """
        for chunk in chunks(len(sides), CHUNK // len(streams)):
            ends, levels = ends_step[chunk].nonzero()[0], []
            for side in (0, 1):
                own = (sides[chunk] == side).nonzero()[0]
                drawn = weight[chunk][own, None] * _poisson(*_keys(first_row + chunk.start + own[:, None]), streams)
                running = np.vstack((state[side], drawn)).cumsum(axis=0)
                levels.append(np.vstack((state[2 + side], running[own.searchsorted(ends, "right")])))
                state[side], state[2 + side] = running[-1], levels[side][-1]
            tp, fp = levels
            state[4] = add_in_turn(np.vstack((state[4], term(tp[:-1], tp[1:], fp[:-1], fp[1:]))))

    @loop_of(resample)
    def _resample(sides: Array, weight: Array, ends_step: Array, first_row: int, streams: Array, state: Out) -> None:
        tp, fp, tp_before, fp_before, total = state[0], state[1], state[2], state[3], state[4]
        for row in range(len(sides)):
            running, row_weight, (first_key, second_key) = state[sides[row]], weight[row], _keys(first_row + row)
            for at in range(len(streams)):
                running[at] += row_weight * _poisson(first_key, second_key, streams[at])
            if ends_step[row]:
                for at in range(len(streams)):
                    total[at] += term(tp_before[at], tp[at], fp_before[at], fp[at])
                for at in range(len(streams)):
                    tp_before[at], fp_before[at] = tp[at], fp[at]

    return resample
