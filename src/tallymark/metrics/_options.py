"""Checks on the options of metric functions."""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from tallymark.inputs.complaints import OptionError, listed, warn


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Real)  # The built-in types come first because Real is slow to test.


def choice(name: str, value: Any, allowed: tuple[str | None, ...]) -> None:
    if not ((value is None or isinstance(value, str)) and value in allowed):
        raise OptionError(f"{name}={value!r} is not an option here. Choose from {listed(allowed)}.")


def flag(name: str, value: Any) -> None:
    if not isinstance(value, bool | np.bool_):
        raise OptionError(f"{name}={value!r} is not an option here. Pass True or False.")


def number(name: str, value: Any, low: float, high: float = math.inf, *, above: bool = False) -> None:
    """`above` excludes the lower limit."""
    if not (is_number(value) and (low < value if above else low <= value) and value <= high):
        limit = f" and at most {high:g}" if high < math.inf else ""
        raise OptionError(
            f"{name}={value!r} is out of range. Pass a number {'above' if above else 'at least'} {low:g}{limit}."
        )


def whole(name: str, value: Any, low: int) -> None:
    if not (isinstance(value, int | Integral) and int(value) >= low):
        raise OptionError(f"{name}={value!r} is out of range. Pass a whole number of at least {low}.")


def label(name: str, value: Any) -> None:
    if not (value is None or isinstance(value, int | str | np.bool_ | Real)):
        raise OptionError(f"{name}={value!r} is not a label. Pass one number, boolean or string.")


def zero_division_value(zero_division: Any) -> float:
    if isinstance(zero_division, str):
        if zero_division == "warn":
            return 0.0
    elif is_number(zero_division) and (zero_division in (0, 1) or math.isnan(zero_division)):
        return float(zero_division)
    raise OptionError(f"zero_division={zero_division!r} is not an option here. Choose from 'warn', 0, 1, np.nan.")


def renamed_probabilities(y_proba: Any, y_pred: Any) -> Any:
    """scikit-learn 1.9 still takes `y_pred` as the old name of `y_proba`."""
    if isinstance(y_pred, str) and y_pred == "deprecated":
        return y_proba
    if y_proba is not None:
        raise ValueError("y_pred is the old name of y_proba, and both were given. Pass y_proba alone.")
    warn("y_pred is the old name of y_proba, and scikit-learn 1.11 drops it. Pass y_proba.", FutureWarning)
    return y_pred


def plain(value: Any) -> Any:
    """A Python float, unless a sweep over thresholds has made it an array."""
    return value if isinstance(value, np.ndarray) and value.ndim else float(value)
