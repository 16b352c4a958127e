"""What regression metrics share: mean losses per output, quantiles, and the `multioutput` option."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tallymark.formulas.ranking import quantiles, short_quantiles
from tallymark.inputs.numbers import as_vector, extent
from tallymark.inputs.targets import Targets
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import BLOCK, map_blocks
from tallymark.metrics import _options as options
from tallymark.tallies.losses import checked, sum_losses, total_weight
from tallymark.tallies.scores import SPAN, ScoreTally
from tallymark.tallies.sorted_values import Sorted

MULTIOUTPUT = ("raw_values", "uniform_average")
SAMPLE, WINDOW, HUGE = 4096, 0.04, np.finfo(np.float64).max


def mean_loss(loss: Callable[..., None], targets: Targets, parameter: float = 0.0) -> Array:
    totals = checked(sum_losses(loss, *targets, None, parameter), targets)
    return totals[1] / float(total_weight(targets.weight, len(targets.truth)))


def combine(values: Array, multioutput: Any) -> Any:
    """The value of each output, or their mean: plain, or by the weights given."""
    if isinstance(multioutput, str):
        if multioutput == "uniform_average":
            return values.item() if len(values) == 1 else float(values.mean())
        options.choice("multioutput", multioutput, MULTIOUTPUT)
        return values
    shares = as_vector(multioutput, "multioutput")
    if len(values) == 1 or len(shares) != len(values):
        raise ValueError(
            f"multioutput has {len(shares)} weights for {len(values)} outputs. "
            "Pass one weight per output, and only when there are several."
        )
    extent(shares, "multioutput")
    if not shares.sum():
        raise ValueError("The weights in multioutput sum to zero, so there is no average. Give some output a weight.")
    return float(np.average(values, weights=shares.astype(np.float64)))


def one_output(targets: Targets) -> Targets:
    if targets.outputs > 1:
        raise ValueError(f"This metric takes one output, but y_true has {targets.outputs}. Score each column.")
    return targets


def by_output(table: Array) -> Array:
    """A row for each output."""
    return table[None] if table.ndim == 1 else table.T


def output_quantiles(values: Array, weight: Array | None, share: float) -> Array:
    """The quantile of each row of `values`, which it reorders."""
    if weight is None and values.shape[1] > 2 * BLOCK:
        return np.concatenate([_select_in_window(share, row) for row in values])
    if weight is None:
        return np.concatenate(map_blocks(partial(_select, *_ranks(share, values.shape[1])), values))
    if np.count_nonzero(weight) < len(weight):
        values, weight = values[:, weight != 0], weight[weight != 0]
    if values.shape[1] <= SPAN:
        return np.concatenate(map_blocks(partial(short_quantiles, weight, share), values))
    return np.concatenate([_long_quantile(row, weight, share) for row in values])


def _window(values: Array, weight: Array | None, share: float) -> Array:
    """Two values that the quantile very likely lies between, judged from a sample."""
    sample = slice(None, None, len(values) // SAMPLE | 1)
    guide = Sorted.of(values[sample].copy(), None if weight is None else np.abs(weight[sample]))
    return quantiles(ScoreTally.of_one_class(guide), np.clip([share - WINDOW, share + WINDOW], 0, 1))


def _long_quantile(values: Array, weight: Array, share: float) -> Array:
    """Sorts only a window that a sample suggests, with the rest as one entry at each end; or all, if that misses."""

    def of(entries: Array, masses: Array) -> Array:
        return quantiles(ScoreTally.of_one_class(Sorted.of(entries, masses)), [share])

    low, high = _window(values, weight, share)

    def narrow(block: Array, masses: Array) -> tuple[Array, Array]:
        under, over = block < low, block > high
        inside = np.flatnonzero(~(under | over))
        ends = np.array([(masses * under).sum(), (masses * over).sum()])
        entries = np.concatenate([block.take(inside), np.array([-HUGE, HUGE])[ends != 0]])
        return entries, np.concatenate([masses.take(inside), ends[ends != 0]])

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
    return _select(lower, upper, values[None])


def rescaled(targets: Targets) -> tuple[Targets, Array]:
    """Each output times a power of two that brings it near 1, for when its squares leave the range of float64."""
    if targets.weight is not None:
        targets = Targets(*[None if array is None else array[targets.weight != 0] for array in targets])  # type: ignore[arg-type]
    largest = np.maximum(np.abs(targets.truth).max(axis=0), np.abs(targets.pred).max(axis=0)).astype(np.float64)
    exponents = np.atleast_1d(np.frexp(largest)[1])
    truth, pred, rest = (
        None if table is None else np.ldexp(table, -exponents, dtype=np.float64) for table in targets[:3]
    )
    return Targets(truth, pred, rest, targets.weight), exponents  # type: ignore[arg-type]


def squares_fit(sums: Array) -> bool:
    low, high = (sums.item(), sums.item()) if len(sums) == 1 else (sums.min(), sums.max())
    return bool(low > 1e-250 and high < 1e300)
