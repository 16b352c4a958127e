"""The order in which primitives add floats: terms are dealt to many lanes, and then the lanes are added in turn.

NumPy and a loop can both follow it with vector instructions, and it rounds less than one running sum.
"""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array, Out

LANES = 128


def add_to_lanes(terms: Out, lanes: Out) -> None:
    """Add term i to lane i modulo the lanes. This spoils `terms`."""
    width = len(lanes)
    whole = len(terms) - len(terms) % width
    if whole:
        terms[:width] += lanes
        np.add.reduce(terms[:whole].reshape(-1, width), out=lanes)
    if whole < len(terms):
        lanes[: len(terms) - whole] += terms[whole:]


def add_in_turn(terms: Array, axis: int = 0) -> Array:
    """A sum from first to last, where `np.sum` would choose its own order."""
    return np.add.accumulate(terms, axis).take(-1, axis)
