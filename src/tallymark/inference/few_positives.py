"""What ranking metrics must allow for when a class has few rows. `sizes` holds the two classes' effective rows."""

from __future__ import annotations

import math

import numpy as np

from tallymark.inference.distributions import critical_value
from tallymark.inference.estimator import Caution, Spread
from tallymark.inference.intervals import Limits, wilson
from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Quantity

ENOUGH_EVENTS = 10  # misplaced rows, from which on a sample's own variance gradually takes over
KS_BIAS, OWN_RANK_BIAS = 0.5, 0.55


def _fading(value: Quantity, size: Quantity) -> Quantity:
    """From 1 down to 0, as the rows that keep a value from the nearer end of its range grow in number."""
    return ENOUGH_EVENTS / np.hypot(ENOUGH_EVENTS, size * np.minimum(value, 1 - value))


@np.errstate(all="ignore")
def of_auc(auc: Array, sizes: Array, typical_weights: Array) -> Caution:
    """Newcombe's variance, which follows from the AUC and the sizes alone, is the least to believe."""
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    dispersion = (1 + (sizes.mean(0) - 1) * shape) / sizes.prod(0)
    fading = _fading(auc, sizes.min(0))
    misplaced = 0.75 * (auc - 0.5) / sizes.min(0) * fading  # by part of a row that is scored like the other class
    return Caution(below=np.maximum(misplaced, 0), above=np.maximum(-misplaced, 0), dispersion=dispersion * fading)


@np.errstate(all="ignore")
def of_share_of_positives(value: Array, sizes: Array, typical_weights: Array) -> Caution:
    """It is no surer than a share of the positives. Where negatives weigh more, half of one may be missing on top."""
    positives = sizes[0]
    below = _heavy_negative_on_top(0.5, value, positives, typical_weights)
    # Each positive counts towards the precision at its own rank, and the first few gain most by that.
    bias = OWN_RANK_BIAS * value * (1 - value) * (1 + np.log(positives)) / positives
    return Caution(
        below=below, dispersion=_fading(value, positives) / positives, freedom=np.maximum(positives - 1, 1), bias=bias
    )


@np.errstate(all="ignore")
def _heavy_negative_on_top(rows: float, value: Quantity, positives: Quantity, typical_weights: Array) -> Quantity:
    """About what average precision loses by it, for the weight that it has beyond a positive's."""
    unseen = rows * np.maximum(typical_weights[1] / typical_weights[0] - 1, 0) / positives
    return value * np.nan_to_num(unseen * np.log1p(1 / unseen))


@np.errstate(all="ignore")
def ks_limits(rates: Array, sizes: Array, spread: Spread) -> Limits:
    """Wilson's limits of the two rates at the widest gap, combined. Being the widest flatters that gap."""
    sizes = sizes / spread.inflation
    lows, highs = wilson(rates, sizes, critical_value(spread.confidence, spread.freedom))
    falls, rises = rates - lows, highs - rates
    narrowing, widening = np.hypot(falls[0], rises[1]), np.hypot(rises[0], falls[1])
    gap = rates[0] - rates[1]
    down, up = np.where(gap >= 0, [narrowing, widening], [widening, narrowing])
    bias = KS_BIAS * (1 / sizes).sum(0) ** (2 / 3)
    return np.maximum(np.abs(gap) - down - bias, 0.0), np.minimum(np.abs(gap) + up, 1.0)


def of_difference(own: float, base: float, unseen_step: float, sizes: Array, typical_weights: Array | None) -> Caution:
    """A few rows that happen to agree show too little variance. Some is added for the lead and for an unseen row."""
    present = [size for size in sizes.tolist() if size]
    if math.isnan(own - base):
        return Caution()
    value, fewest = (own + base) / 2, min(present)
    variance = 0.5 * (own - base) ** 2 / fewest + unseen_step * sum(1 / size**2 for size in present)
    variance *= _fading(value, fewest)
    if typical_weights is not None:
        variance += 0.5 * _heavy_negative_on_top(1.0, value, sizes[0], typical_weights) ** 2
    welch = sum(1 / size for size in present) ** 2 / sum(1 / size**2 / max(size - 1, 1) for size in present)
    return Caution(variance=variance, freedom=welch)
