"""Users' own metrics, which are records of the same kinds as ours."""

from __future__ import annotations

import contextlib
import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from tallymark.catalogue import is_taken, reasons
from tallymark.catalogue.record import ANY, BINARY, CLASSIFYING, REGRESSION, CountMetric, MeanMetric, Metric
from tallymark.formulas.rates import Ratio
from tallymark.inference.derivative import Traced
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import ArgumentError, InputError
from tallymark.records import Label
from tallymark.tallies.counts import Counts, Quantity

Better = Literal["higher", "lower"]

# Tables of results have a column for each metric beside these.
RESERVED = frozenset(
    "model column value rows positives positive_rate low high difference difference_low difference_high p_value".split()
)
TRIAL_COUNTS = np.array([[2.0, 30, 41], [3, 50, 13], [5, 7, 17], [7, 110, 190]])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowMetric(MeanMetric):
    """Its function sees the truth and the predictions as the user spells them."""

    takes: Literal["labels", "scores"] | None

    def is_blind_to_scores(self, classes: list[Label]) -> bool:
        """Whether it tells labels apart but not scores, as a function that tests `pred == 1` does."""

        def varies(predictions: Array) -> bool:
            return any(np.ptp(self.per_row(np.full(len(predictions), each), predictions) * 1.0) for each in classes)

        with contextlib.suppress(InputError), np.errstate(all="ignore"):
            return varies(np.array(classes)) and not varies(np.array([1e-9, 0.01, 0.3, 0.5, 0.7, 0.99, 1 - 1e-9]))
        return False


def row_metric(
    name: str,
    function: Callable[[Array, Array], Quantity],
    *,
    better: Better = "higher",
    takes: Literal["labels", "scores"] | None = None,
    range: tuple[float, float] = ANY,
) -> RowMetric:
    """A metric that is the mean of `function(truth, pred)`, which takes arrays and gives a number for each row.

    With classes, `pred` holds labels if the model gave labels, a cut-off is asked for, or the function makes nothing
    of scores. Otherwise it holds the scores. `takes` settles that. The function may be called on any part of the rows.
    `range` keeps intervals within it.

    >>> from tallymark import evaluate
    >>> within_one = row_metric("within_one", lambda truth, pred: abs(truth - pred) <= 1)
    >>> evaluate([1.5, 2, 3, 4], [1, 2, 3, 9], metrics=within_one)["within_one"].value
    0.75
    """
    if takes not in ("labels", "scores", None):
        raise ArgumentError(f"takes={takes!r} is not an option. Choose from 'labels', 'scores'.")
    return RowMetric(
        *_described(name, function, better, range),
        per_row=partial(_checked_rows, name, _by_name(function, "truth", "pred"), range),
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
    described, formula = _described(name, function, better, range), _by_name(function, *Counts._fields)
    values = _tried(name, formula)
    if len(outside := values[(values < range[0] - 1e-9) | (values > range[1] + 1e-9)]):
        raise ArgumentError(
            f"The function of {name} can give {outside[0]:g}, outside range={range!r}. Widen the range."
        )
    return CountMetric(
        *described,
        formula=partial(_of_counts, formula),
        needs_positive=True,
        reads_negatives=True,
        takes_totals=True,
        compares_groups=np.allclose(values, _of_counts(formula, Counts(*(2 * TRIAL_COUNTS)))[0], equal_nan=True),
        situations=BINARY,
        in_target_units=not math.isfinite(range[1] - range[0]),
        undefined=reasons.BY_FORMULA,
    )


def _tried(name: str, function: Callable[..., Quantity]) -> Array:
    """Its values on a few tables of counts, once it has shown that it can be differentiated."""
    try:
        traced = _of_counts(function, Counts(*map(Traced, TRIAL_COUNTS)))[0]
        together = _of_counts(function, Counts(*TRIAL_COUNTS))[0]
        apart = [_of_counts(function, Counts(*counts[:, None]))[0] for counts in TRIAL_COUNTS.T]
    except (TypeError, ValueError, AttributeError) as error:
        raise ArgumentError(
            f"The function of {name} cannot be differentiated ({error}). It takes tp, fp, fn and tn as arrays: write "
            "it with operators and NumPy's functions, and with np.where in place of `if`."
        ) from error
    if not isinstance(traced, Traced):
        raise ArgumentError(f"The function of {name} does not depend smoothly on the counts. Return a formula of them.")
    if together.shape != (len(apart),) or not np.allclose(together, np.hstack(apart), equal_nan=True):
        raise ArgumentError(
            f"The function of {name} mixes the elements of its arrays, which are separate slices or thresholds. "
            "Write tp + fp in place of np.sum([tp, fp]) or np.mean."
        )
    return together


def _by_name(function: Callable[..., Quantity], *names: str) -> Callable[..., Quantity]:
    """Takes arguments in the order of `names`, even if the function has those names in another order."""
    with contextlib.suppress(TypeError, ValueError):
        own = [name.removeprefix("y_").replace("true", "truth") for name in inspect.signature(function).parameters]
        if sorted(own) == sorted(names) and tuple(own) != names:
            return partial(_reordered, function, list(map(names.index, own)))
    return function


def _reordered(function: Callable[..., Quantity], places: list[int], *arguments: Quantity) -> Quantity:
    return function(*(arguments[place] for place in places))


def definition(metric: Metric) -> object:
    """What tells two metrics of one name apart, and is the same after a pickle."""
    return metric.name, metric.better, metric.range, _source(getattr(metric, "per_row", getattr(metric, "formula", 0)))


def _source(held: object) -> object:
    if isinstance(held, partial):
        return [_source(part) for part in (held.func, *held.args) if callable(part)]
    if (code := getattr(held, "__code__", None)) is None:
        return type(held).__name__
    known = [*code.co_consts, *(cell.cell_contents for cell in getattr(held, "__closure__", None) or ())]
    return code.co_code, code.co_names, [value for value in known if isinstance(value, str | int | float)]


Described = tuple[str, None, Better, tuple[float, float], tuple[str, str], tuple[str, str]]


def _described(name: str, function: object, better: Better, limits: tuple[float, float]) -> Described:
    if not (isinstance(name, str) and re.fullmatch(r"[^\W\d]\w*", name)):
        raise ArgumentError(f"{name!r} cannot name a metric. Use letters, digits and underscores, as checks do.")
    if name in RESERVED:
        raise ValueError(f"The tables of a result already have a column called {name!r}. Choose another name.")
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
    # Narrow integers would wrap around in a difference.
    truth, pred = (each.astype(np.int64) if each.dtype.kind in "iu" else each.view() for each in (truth, pred))
    truth.flags.writeable = pred.flags.writeable = False
    try:
        values = np.asarray(function(truth, pred))
    except (TypeError, ValueError) as error:
        raise InputError(
            "The function of {name} failed ({error}). It gets two arrays, such as {truth} and {pred}: "
            "write it with NumPy's functions, and with np.where in place of `if`.",
            "{name} 的函数出错（{error}）。"
            "它接收两个数组，如 {truth} 和 {pred}：请使用 NumPy 的函数，并用 np.where 代替 if。",
            name=name,
            error=str(error),
            truth=truth[:3].tolist(),
            pred=pred[:3].tolist(),
        ) from error
    if values.shape != truth.shape[:1] or values.dtype.kind not in "biuf":
        raise InputError(
            "The function of {name} gave {count:,} {dtype} value(s) for {rows:,} rows. "
            "Return one number for each row, from its truth and prediction alone.",
            "{name} 的函数对 {rows:,} 行返回了 {count:,} 个 {dtype} 值。"
            "请只根据各行的真实值和预测值，为每行返回一个数。",
            name=name,
            dtype=str(values.dtype),
            count=values.size,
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
