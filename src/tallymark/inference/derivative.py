"""Reverse-mode derivatives of the formulas, so that no metric needs its gradient written by hand."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tallymark.kernels.compiling import Array

_clock = itertools.count()


class Traced:
    """An array that remembers how it was made. Comparisons give plain arrays."""

    __slots__ = ("made", "parents", "value")
    __array_ufunc__ = None  # Makes `array * traced` come here.
    __hash__ = object.__hash__

    def __init__(self, value: Any, *parents: tuple[Any, Callable[[Any], Any]]) -> None:
        self.value, self.made = value, next(_clock)
        self.parents = [(parent, back) for parent, back in parents if isinstance(parent, Traced)]

    def __add__(self, other: Any) -> Traced:
        return Traced(self.value + _value(other), (self, _same), (other, _same))

    def __sub__(self, other: Any) -> Traced:
        return Traced(self.value - _value(other), (self, _same), (other, np.negative))

    def __mul__(self, other: Any) -> Traced:
        factor = _value(other)
        return Traced(
            self.value * factor, (self, lambda slope: slope * factor), (other, lambda slope: slope * self.value)
        )

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> Traced:
        divisor = _value(other)
        quotient = self.value / divisor
        return Traced(
            quotient, (self, lambda slope: slope / divisor), (other, lambda slope: -slope * quotient / divisor)
        )

    def __pow__(self, power: float) -> Traced:
        return Traced(self.value**power, (self, lambda slope: slope * power * self.value ** (power - 1)))

    def __eq__(self, other: Any) -> Any:
        return self.value == other

    def __gt__(self, other: Any) -> Any:
        return self.value > other

    def __getitem__(self, index: int) -> Traced:
        is_picked = np.arange(len(self.value))[:, None] == index
        return Traced(self.value[index], (self, lambda slope: np.where(is_picked, slope, 0.0)))

    def sum(self, axis: int) -> Traced:
        return Traced(self.value.sum(axis), (self, lambda slope: slope + np.zeros(self.value.shape)))


def _value(operand: Any) -> Any:
    return operand.value if isinstance(operand, Traced) else operand


def _same(slope: Any) -> Any:
    return slope


def gradient(ratio_of: Callable[..., tuple[Any, Any]], inputs: Sequence[Array]) -> Array:
    """The derivative of numerator / denominator by each input, stacked. Each place on the last axis stands alone."""
    leaves = [Traced(values) for values in inputs]
    with np.errstate(all="ignore"):
        numerator, denominator = ratio_of(*leaves)
        result = numerator / denominator
        slopes, pending = {result.made: np.ones(result.value.shape)}, {result.made: result}
        while pending:
            node = pending.pop(max(pending))  # Everything made from it has already been visited.
            for parent, back in node.parents:
                slopes[parent.made] = slopes.get(parent.made, 0.0) + back(slopes[node.made])
                pending[parent.made] = parent
    stacked = np.zeros((len(inputs), *inputs[0].shape))
    for row, leaf in zip(stacked, leaves, strict=True):
        row += slopes.get(leaf.made, 0.0)
    stacked[~np.isfinite(stacked)] = 0.0
    return stacked
