"""Users' own metrics, which are records of the same kinds as ours."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from tallymark.catalogue import is_taken, reasons
from tallymark.catalogue.record import ANY, BINARY, CLASSIFYING, REGRESSION, CountMetric, MeanMetric
from tallymark.formulas.rates import Ratio
from tallymark.inference.derivative import Traced
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import ArgumentError, InputError
from tallymark.tallies.counts import Counts, Quantity

Better = Literal["higher", "lower"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowMetric(MeanMetric):
    """Its function sees the truth and the predictions as the user spells them."""

    takes: Literal["labels", "scores"] | None


def row_metric(
    name: str,
    function: Callable[[Array, Array], Quantity],
    *,
    better: Better = "higher",
    takes: Literal["labels", "scores"] | None = None,
    range: tuple[float, float] = ANY,
) -> RowMetric:
    """A metric that is the mean of `function(truth, pred)`, which takes arrays and gives a number for each row.

    With classes, `pred` holds labels if the model gave labels or a cut-off is asked for, and otherwise its scores.
    `takes` settles that. The function may be called on any part of the rows. `range` keeps intervals within it.

    >>> from tallymark import evaluate
    >>> within_one = row_metric("within_one", lambda truth, pred: abs(truth - pred) <= 1)
    >>> evaluate([1.5, 2, 3, 4], [1, 2, 3, 9], metrics=within_one)["within_one"].value
    0.75
    """
    if takes not in ("labels", "scores", None):
        raise ArgumentError(f"takes={takes!r} is not an option. Choose from 'labels', 'scores'.")
    return RowMetric(
        *_described(name, function, better, range),
        per_row=partial(_checked_rows, name, function, range),
        situations=CLASSIFYING if takes else CLASSIFYING + REGRESSION,
        takes=takes,
        in_target_units=not math.isfinite(range[1] - range[0]),
        undefined=reasons.BY_FORMULA,
    )


def count_metric(
    name: str,
    function: Callable[[Quantity, Quantity, Quantity, Quantity], Quantity],
    *,
    better: Better = "higher",
    range: tuple[float, float] = ANY,
) -> CountMetric:
    """A metric of two classes that is `function(tp, fp, fn, tn)`. It can also be the goal of `cutoff=`.

    The counts are arrays, and with weights sums of weights. Write the function with operators and NumPy's functions,
    such as `np.sqrt`, `np.minimum` and `np.where`: its interval comes from its derivative.

    >>> from tallymark import from_counts
    >>> profit = count_metric("profit", lambda tp, fp, fn, tn: 5 * tp - 2 * fp)
    >>> from_counts(tp=20, fp=5, fn=10, tn=65, metrics=profit)["profit"].value
    90.0
    """
    metric = CountMetric(
        *_described(name, function, better, range),
        formula=partial(_of_counts, function),
        needs_positive=True,
        takes_totals=True,
        situations=BINARY,
        in_target_units=not math.isfinite(range[1] - range[0]),
        undefined=reasons.BY_FORMULA,
    )
    try:
        is_traced = isinstance(metric.formula(Counts(*(Traced(np.array([2.0, n])) for n in (3, 5, 7, 11))))[0], Traced)
    except (TypeError, ValueError, AttributeError) as error:
        raise ArgumentError(
            f"The function of {name} cannot be differentiated ({error}). It takes tp, fp, fn and tn as arrays: write "
            "it with operators and NumPy's functions, and with np.where in place of `if`."
        ) from error
    if not is_traced:
        raise ArgumentError(f"The function of {name} does not depend smoothly on the counts. Return a formula of them.")
    return metric


Described = tuple[str, None, Better, tuple[float, float], tuple[str, str], tuple[str, str]]


def _described(name: str, function: object, better: Better, limits: tuple[float, float]) -> Described:
    if not (isinstance(name, str) and re.fullmatch(r"[^\W\d]\w*", name)):
        raise ArgumentError(f"{name!r} cannot name a metric. Use letters, digits and underscores, as checks do.")
    if is_taken(name):
        raise ValueError(f"There is already a metric called {name!r}. Choose another name.")
    if not callable(function):
        raise ArgumentError(f"The metric {name} needs a function, but got {function!r}.")
    if better not in ("higher", "lower"):
        raise ArgumentError(f"better={better!r} is not an option. Choose from 'higher', 'lower'.")
    if np.shape(limits) != (2,) or not limits[0] < limits[1]:
        raise ArgumentError(f"range={limits!r} is not a lowest and a highest value. Pass a pair such as (0, 1).")
    meaning = "A metric of the user's own.", "用户自定义的指标。"
    return name, None, better, (float(limits[0]), float(limits[1])), (name, name), meaning


def _of_counts(function: Callable[..., Quantity], counts: Counts) -> Ratio:
    with np.errstate(all="ignore"):
        value = function(*counts)
    return (value if isinstance(value, Traced) else np.where(np.isfinite(value), value, np.nan)), 1.0


def _checked_rows(
    name: str, function: Callable[..., Quantity], limits: tuple[float, float], truth: Array, pred: Array
) -> Array:
    truth, pred = truth.view(), pred.view()
    truth.flags.writeable = pred.flags.writeable = False
    values = np.asarray(function(truth, pred))
    if values.shape != truth.shape[:1] or values.dtype.kind not in "biuf":
        raise InputError(
            "The function of {name} gave {dtype} of shape {shape} for {rows:,} rows. "
            "Return one number for each row, from its truth and prediction alone.",
            "{name} 的函数对 {rows:,} 行返回了形状为 {shape} 的 {dtype}。"
            "请只根据各行的真实值和预测值，为每行返回一个数。",
            name=name,
            dtype=str(values.dtype),
            shape=values.shape,
            rows=len(truth),
        )
    if not (is_valid := np.isfinite(values) & (values >= limits[0]) & (values <= limits[1])).all():
        at = is_valid.argmin()
        raise InputError(
            "The function of {name} gave {value} for the truth {truth} and the prediction {pred}. "
            "Return a finite number within its range for every row.",
            "{name} 的函数对真实值 {truth} 和预测值 {pred} 返回了 {value}。请为每行返回取值范围内的有限数。",
            name=name,
            value=values[at],
            truth=truth[at],
            pred=pred[at],
        )
    return values
