"""Exact quantiles of values that are not sorted, for the cost of far less than a sort."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from tallymark.formulas.ranking import quantiles, short_quantiles
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import BLOCK, map_blocks
from tallymark.tallies.scores import SPAN, ScoreTally
from tallymark.tallies.sorted_values import Sorted

LONG_ROW, RUN = 2 * BLOCK, 32
SAMPLE, WINDOW, HUGE = 4096, 0.04, np.finfo(np.float64).max


def row_quantiles(values: Array, weight: Array | None, share: float) -> Array:
    """The quantile of each row of `values`. Rows of up to `LONG_ROW` values may be reordered."""
    if weight is None and values.shape[1] > LONG_ROW:
        return np.concatenate([_select_in_window(share, row) for row in values])
    if weight is None:
        return np.concatenate(map_blocks(partial(_select, *_ranks(share, values.shape[1])), values))
    if not weight.all():
        values, weight = values[:, weight != 0], weight[weight != 0]
    if values.shape[1] <= SPAN:
        return np.concatenate(map_blocks(partial(short_quantiles, weight, share), values))
    return np.concatenate([_long_quantile(row, weight, share) for row in values])


def _window(values: Array, weight: Array | None, share: float) -> Array:
    """Two values that the quantile very likely lies between, judged from a sample."""
    sample = values[:: len(values) // SAMPLE | 1].copy() if weight is None else values.take(_rows_by_weight(weight))
    return quantiles(ScoreTally.of_one_class(Sorted.of(sample)), np.clip([share - WINDOW, share + WINDOW], 0, 1))


def _rows_by_weight(weight: Array) -> Array:
    """Rows at equal steps of the running weight, so that a few heavy ones cannot be missed."""
    runs = weight[: len(weight) - len(weight) % RUN].reshape(-1, RUN)
    running = np.abs(np.einsum("ij->i", runs)).cumsum()
    steps = (np.arange(SAMPLE) + 0.5) / SAMPLE * running[-1]
    chosen = running.searchsorted(steps)
    within = np.abs(runs[chosen]).cumsum(axis=1)
    short = np.count_nonzero(within < (within[:, -1] - (running[chosen] - steps))[:, None], axis=1)
    return chosen * RUN + np.minimum(short, RUN - 1)


def _long_quantile(values: Array, weight: Array, share: float) -> Array:
    """Sorts only a window that a sample suggests, with the rest as one entry at each end; or all, if that misses."""

    def of(entries: Array, weights: Array) -> Array:
        return quantiles(ScoreTally.of_one_class(Sorted.of(entries, weights)), [share])

    low, high = _window(values, weight, share)

    def narrow(block: Array, weights: Array) -> tuple[Array, Array]:
        under, over = block < low, block > high
        inside = np.flatnonzero(~(under | over))
        ends = np.array([np.einsum("i,i->", weights, side) for side in (under, over)])
        entries = np.concatenate([block.take(inside), np.array([-HUGE, HUGE])[ends != 0]])
        return entries, np.concatenate([weights.take(inside), ends[ends != 0]])

    found = of(*map(np.concatenate, zip(*map_blocks(narrow, values, weight, block=4 * SPAN), strict=True)))
    return found if low <= found[0] <= high else of(values, weight)


def _ranks(share: float, rows: int) -> tuple[int, int]:
    """The places in sorted order that a quantile is the mean of. They are neighbours, or the same."""
    position = share * rows
    is_between = math.isclose(position, round(position), rel_tol=1e-15)
    upper = min(round(position) if is_between else int(position), rows - 1)
    return upper - (is_between and 0 < round(position) < rows), upper


def _select(lower: int, upper: int, values: Array) -> Array:
    """Without weights one selection is enough, and several times faster than a sort."""
    values.partition(upper)
    return values[:, upper] if lower == upper else values[:, upper] / 2 + values[:, :upper].max(axis=1) / 2


def _select_in_window(share: float, values: Array) -> Array:
    """Threads can share the search for the window's values, but not a selection among all."""
    low, high = _window(values, None, share)

    def narrow(block: Array) -> tuple[int, Array]:
        is_inside = block >= low
        under = len(block) - int(np.count_nonzero(is_inside))
        is_inside &= block <= high
        return under, block.take(is_inside.nonzero()[0])

    unders, insides = zip(*map_blocks(narrow, values), strict=True)
    under, inside, (lower, upper) = sum(unders), np.concatenate(insides), _ranks(share, len(values))
    if under <= lower and upper < under + len(inside):
        return _select(lower - under, upper - under, inside[None])
    return _select(lower, upper, values[None].copy())
