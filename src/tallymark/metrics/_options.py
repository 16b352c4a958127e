"""The options of metric functions: their types, and checks on their values."""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeGuard, get_args

import numpy as np

from tallymark.messages.errors import ArgumentError, listed, warn

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.records import Label
    from tallymark.tallies.counts import Quantity

    ClassLabel: TypeAlias = Label | np.integer | np.floating | np.bool_
    ZeroDivision: TypeAlias = Literal["warn"] | float
    WarnFor: TypeAlias = list[str] | tuple[str, ...] | set[str]

Average = Literal["binary", "micro", "macro", "weighted", "samples"]
AreaAverage = Literal["macro", "micro", "weighted", "samples"]
MultiClass = Literal["raise", "ovr", "ovo"]
Normalize = Literal["true", "pred", "all"]
KappaWeights = Literal["linear", "quadratic"]
BinStrategy = Literal["uniform", "quantile"]
EachOutput = Literal["raw_values"]

AVERAGES = (*get_args(Average), None)
AREA_AVERAGES = (*get_args(AreaAverage), None)
MULTI_CLASS = get_args(MultiClass)
NORMALIZE = (*get_args(Normalize), None)
KAPPA_WEIGHTS = (*get_args(KappaWeights), None)
BIN_STRATEGIES = get_args(BinStrategy)


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float | Real)  # The built-in types come first because Real is slow to test.


def choice(name: str, value: object, allowed: tuple[str | None, ...]) -> None:
    if not ((value is None or isinstance(value, str)) and value in allowed):
        raise ArgumentError(f"{name}={value!r} is not an option here. Choose from {listed(allowed)}.")


def flag(name: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise ArgumentError(f"{name}={value!r} is not an option here. Pass True or False.")


def number(name: str, value: object, low: float, high: float = math.inf, *, above: bool = False) -> None:
    """`above` excludes the lower limit."""
    if not (is_number(value) and (low < value if above else low <= value) and value <= high):
        limit = f" and at most {high:g}" if high < math.inf else ""
        raise ArgumentError(
            f"{name}={value!r} is out of range. Pass a number {'above' if above else 'at least'} {low:g}{limit}."
        )


def whole(name: str, value: object, low: int) -> None:
    if not (isinstance(value, int | Integral) and int(value) >= low):
        raise ArgumentError(f"{name}={value!r} is out of range. Pass a whole number of at least {low}.")


def label(name: str, value: object) -> None:
    if not (value is None or isinstance(value, int | str | np.bool_ | Real)):
        raise ArgumentError(f"{name}={value!r} is not a label. Pass one number, boolean or string.")


def zero_division_value(zero_division: object) -> float:
    if isinstance(zero_division, str):
        if zero_division == "warn":
            return 0.0
    elif is_number(zero_division) and (zero_division in (0, 1) or math.isnan(zero_division)):
        return float(zero_division)
    raise ArgumentError(f"zero_division={zero_division!r} is not an option here. Choose from 'warn', 0, 1, np.nan.")


def renamed_probabilities(y_proba: ArrayLike | None, y_pred: ArrayLike) -> ArrayLike:
    """scikit-learn 1.9 still takes `y_pred` as the old name of `y_proba`."""
    if isinstance(y_pred, str) and y_pred == "deprecated":
        return y_proba
    if y_proba is not None:
        raise ValueError("y_pred is the old name of y_proba, and both were given. Pass y_proba alone.")
    warn("y_pred is the old name of y_proba, and scikit-learn 1.11 drops it. Pass y_proba.", FutureWarning)
    return y_pred


def plain(value: Quantity) -> Quantity:
    """A Python float, unless a sweep over thresholds has made it an array."""
    return value if isinstance(value, np.ndarray) and value.ndim else float(value)
