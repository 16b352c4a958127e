"""What regression metrics share: mean losses per output, quantiles, and the `multioutput` option."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from tallymark.inputs.numbers import as_vector, extent
from tallymark.inputs.targets import Targets
from tallymark.kernels.compiling import Array
from tallymark.metrics import _options as options
from tallymark.tallies.losses import checked, sum_losses, total_weight

if TYPE_CHECKING:
    from tallymark.metrics._keywords import OverOutputs

MULTIOUTPUT = ("raw_values", "uniform_average")


def mean_loss(loss: Callable[..., None], targets: Targets, parameter: float = 0.0) -> Array:
    totals = checked(sum_losses(loss, *targets, None, parameter), targets)
    return totals[1] / float(total_weight(targets.weight, len(targets.truth)))


def combine(values: Array, multioutput: str | OverOutputs) -> float | Array:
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


def rescaled(targets: Targets) -> tuple[Targets, Array]:
    """Each output times a power of two that brings it near 1, for when its squares leave the range of float64."""
    if targets.weight is not None:
        counted = targets.weight != 0
        rest = None if targets.rest is None else targets.rest[counted]
        targets = Targets(targets.truth[counted], targets.pred[counted], rest, targets.weight[counted])
    largest = np.maximum(np.abs(targets.truth).max(axis=0), np.abs(targets.pred).max(axis=0)).astype(np.float64)
    exponents = np.atleast_1d(np.frexp(largest)[1])
    truth, pred = (np.ldexp(table, -exponents, dtype=np.float64) for table in (targets.truth, targets.pred))
    rest = None if targets.rest is None else np.ldexp(targets.rest, -exponents, dtype=np.float64)
    return Targets(truth, pred, rest, targets.weight), exponents


def squares_fit(sums: Array) -> bool:
    low, high = (sums.item(), sums.item()) if len(sums) == 1 else (sums.min(), sums.max())
    return bool(low > 1e-250 and high < 1e300)
