"""A logarithm made of arithmetic alone. Unlike a library's, it has the same bits in NumPy and in a vectorised loop."""

from __future__ import annotations

import math

import numpy as np

from tallymark.kernels.compiling import Floats, bits_of, helper

LN_2 = math.log(2)
FRACTION_BITS = 52
# Its last bit is worth 1, so adding an integer to its bits converts that to a float, which AVX2 cannot otherwise do.
SHIFTER = 1.5 * 2.0**FRACTION_BITS
BITS_OF_SHIFTER = int(bits_of(SHIFTER))
SMALLEST = 2.0**-1019  # An eighth of it is still a normal number.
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
def relative_gap(gap: Floats, start: Floats) -> Floats:
    """A gap over the midpoint of its two ends."""
    midpoint = 0.5 * gap
    midpoint += start
    return gap / midpoint


@helper
def log_ratio_beyond(gap: Floats, above: Floats, below: Floats) -> Floats:
    """ln(above / below) less `gap`, which is their relative gap. Both must be at least SMALLEST.

    Near a ratio of 1 this is of the third order and keeps all its digits, so a deviance need not cancel. The steps
    work in place, which nearly halves NumPy's time.
    """
    end = 0.25 * above  # so that no number near it overflows
    below_bits = bits_of(below)
    doublings = bits_of(end) - below_bits
    doublings += 1 << FRACTION_BITS - 1
    doublings >>= FRACTION_BITS
    start_bits = doublings << FRACTION_BITS
    start_bits += below_bits
    start = np.int64(start_bits).view(np.float64)  # `below`, doubled until it is near `end`
    end -= start
    reduced = relative_gap(end, start)
    square = reduced * reduced
    rest = SERIES[0] * square
    for coefficient in SERIES[1:]:
        rest += coefficient
        rest *= square
    rest *= reduced
    reduced -= gap
    doublings += BITS_OF_SHIFTER + 2  # 2 for the quarter
    whole = np.int64(doublings).view(np.float64)
    whole -= SHIFTER
    whole *= LN_2
    reduced += whole
    rest += reduced
    return rest
