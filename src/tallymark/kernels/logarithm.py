"""A logarithm made of arithmetic alone. Unlike a library's, it has the same bits in NumPy and in a vectorised loop."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tallymark.kernels.compiling import helper

LN_2 = math.log(2)
FRACTION_BITS, FRACTION, BITS_OF_ONE = 52, 2**52 - 1, 1023 << 52
# (2 atanh(g / 2) - g) / g³ as a polynomial in g², highest power first: a Chebyshev fit for |g| <= 0.401, where it
# is off by less than 6e-17 of the logarithm.
SERIES = (
    4.6159973039540475e-06,
    1.8655892982317956e-05,
    8.879220180097942e-05,
    0.0004340269954038483,
    0.00223214287821563,
    0.012499999999787554,
    0.08333333333333368,
)


@helper
def relative_gap(gap: Any, start: Any) -> Any:
    """A gap over the midpoint of its two ends."""
    return gap / (start + 0.5 * gap)


@helper
def log_ratio(above: Any, below: Any) -> tuple[Any, Any]:
    """ln(above / below) in two parts: their relative gap, and the rest. Both must be positive and not subnormal.

    Near a ratio of 1 the rest is of the third order and keeps all its digits, so a deviance need not cancel.
    """
    below_bits = np.float64(below).view(np.int64)
    distance = np.float64(above).view(np.int64) - below_bits
    doublings = (distance + (1 << FRACTION_BITS - 1)) >> FRACTION_BITS
    start_bits = (below_bits & FRACTION) | BITS_OF_ONE
    start = np.int64(start_bits).view(np.float64)
    end = np.int64(start_bits + (distance - (doublings << FRACTION_BITS))).view(np.float64)
    gap, reduced = relative_gap(above - below, below), relative_gap(end - start, start)
    square = reduced * reduced
    rest = SERIES[0] * square
    for coefficient in SERIES[1:]:
        rest += coefficient
        rest *= square
    rest *= reduced
    rest += np.int32(doublings) * LN_2 + (reduced - gap)
    return gap, rest
