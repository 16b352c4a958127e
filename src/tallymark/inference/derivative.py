"""Reverse-mode derivatives of the formulas, so that no metric needs its gradient written by hand."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Quantity

_clock = itertools.count()

# For each ufunc, its derivative by each operand, given the result and the operands.
SLOPES: dict[np.ufunc, tuple[Callable[..., Quantity], ...]] = {
    np.add: (lambda out, x, y: 1.0, lambda out, x, y: 1.0),
    np.subtract: (lambda out, x, y: 1.0, lambda out, x, y: -1.0),
    np.multiply: (lambda out, x, y: y, lambda out, x, y: x),
    np.divide: (lambda out, x, y: 1 / y, lambda out, x, y: -out / y),
    np.power: (lambda out, x, y: y * x ** (y - 1), lambda out, x, y: out * np.log(x)),
    np.maximum: (lambda out, x, y: x >= y, lambda out, x, y: x < y),
    np.minimum: (lambda out, x, y: x <= y, lambda out, x, y: x > y),
    np.hypot: (lambda out, x, y: x / out, lambda out, x, y: y / out),
    np.negative: (lambda out, x: -1.0,),
    np.positive: (lambda out, x: 1.0,),
    np.absolute: (lambda out, x: np.sign(x),),
    np.reciprocal: (lambda out, x: -out * out,),
    np.square: (lambda out, x: 2 * x,),
    np.sqrt: (lambda out, x: 0.5 / out,),
    np.cbrt: (lambda out, x: out / x / 3,),
    np.exp: (lambda out, x: out,),
    np.expm1: (lambda out, x: out + 1,),
    np.log: (lambda out, x: 1 / x,),
    np.log1p: (lambda out, x: 1 / (1 + x),),
    np.log2: (lambda out, x: 1 / (x * np.log(2)),),
    np.log10: (lambda out, x: 1 / (x * np.log(10)),),
    np.tanh: (lambda out, x: 1 - out * out,),
}
PLAIN = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal, np.sign, np.isnan, np.isfinite)


class Traced(NDArrayOperatorsMixin):
    """An array that remembers how it was made. Comparisons give plain arrays."""

    __slots__ = ("made", "parents", "value")

    def __init__(self, value: Quantity, *parents: tuple[Quantity, Callable[[Quantity], Quantity]]) -> None:
        self.value, self.made = value, next(_clock)
        self.parents = [(parent, back) for parent, back in parents if isinstance(parent, Traced)]

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *operands: Quantity, out: object = None, **options: object
    ) -> Quantity:
        """`out` is ignored, so that `x += y` makes a new array and the old one keeps its past."""
        if method != "__call__" or options or not (ufunc in SLOPES or ufunc in PLAIN):
            raise TypeError(f"np.{ufunc.__name__} is not supported")
        values = [_value(operand) for operand in operands]
        result = ufunc(*values)
        if ufunc in PLAIN:
            return result
        backs = [lambda slope, rule=rule: slope * rule(result, *values) for rule in SLOPES[ufunc]]
        return Traced(result, *zip(operands, backs, strict=True))

    def __array_function__(
        self, function: Callable[..., object], types: object, operands: tuple[Quantity, ...], options: dict[str, object]
    ) -> Quantity:
        if function is np.clip and len(operands) == 3 and not options:
            value, low, high = operands
            return np.minimum(np.maximum(value, -np.inf if low is None else low), np.inf if high is None else high)
        if function is not np.where or len(operands) != 3:
            raise TypeError(f"np.{function.__name__} is not supported")
        condition, chosen, other = operands
        holds = _value(condition) != 0
        return Traced(
            np.where(holds, _value(chosen), _value(other)),
            (chosen, lambda slope: np.where(holds, slope, 0.0)),
            (other, lambda slope: np.where(holds, 0.0, slope)),
        )

    def __bool__(self) -> bool:
        raise TypeError("an array of counts is neither true nor false")

    def __getitem__(self, index: int) -> Traced:
        is_picked = np.arange(len(self.value))[:, None] == index
        return Traced(self.value[index], (self, lambda slope: np.where(is_picked, slope, 0.0)))

    def sum(self, axis: int) -> Traced:
        return Traced(self.value.sum(axis), (self, lambda slope: slope + np.zeros(self.value.shape)))


def _value(operand: Quantity) -> Quantity:
    return operand.value if isinstance(operand, Traced) else operand


def gradient(ratio_of: Callable[..., tuple[Quantity, Quantity]], inputs: Sequence[Array]) -> Array:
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
