"""Regression errors in the target's units, or relative to it.

Each takes vectors, or tables with a column per output. `multioutput` is "uniform_average", "raw_values" for an
array with each output's value, or a weight per output.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Unpack, overload

import numpy as np

from tallymark.formulas.probabilities import EPSILON
from tallymark.formulas.quantiles import row_quantiles
from tallymark.formulas.rates import divide
from tallymark.formulas.regression import require_above_minus_one
from tallymark.inputs.numbers import lowest
from tallymark.inputs.targets import Targets, as_targets
from tallymark.kernels import sums
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import BLOCK, map_blocks
from tallymark.messages.errors import warn, warn_undefined
from tallymark.metrics import _options as options
from tallymark.metrics._outputs import by_output, combine, mean_loss, one_output, rescaled, squares_fit
from tallymark.tallies.losses import absolute_errors, all_absolute_errors, checked, sum_losses, total_weight

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._keywords import OverOutputs, PinballKeywords, Weighted
    from tallymark.metrics._options import EachOutput


@overload
def mean_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[Weighted]
) -> float: ...
@overload
def mean_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[Weighted]
) -> Array: ...
def mean_absolute_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """The mean of |prediction - truth|.

    >>> mean_absolute_error([1, 2], [2, 5])
    2.0
    """
    return combine(mean_loss(sums.absolute, as_targets(y_true, y_pred, sample_weight)), multioutput)


@overload
def mean_squared_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[Weighted]
) -> float: ...
@overload
def mean_squared_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[Weighted]
) -> Array: ...
def mean_squared_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """The mean of (prediction - truth)².

    >>> mean_squared_error([1, 2], [2, 5])
    5.0
    """
    return combine(mean_loss(sums.squared, as_targets(y_true, y_pred, sample_weight)), multioutput)


@overload
def root_mean_squared_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[Weighted]
) -> float: ...
@overload
def root_mean_squared_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[Weighted]
) -> Array: ...
def root_mean_squared_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """The square root of each output's mean squared error.

    >>> root_mean_squared_error([0, 0], [1, 7])
    5.0
    """
    targets = as_targets(y_true, y_pred, sample_weight)
    if squares_fit(squares := mean_loss(sums.squared, targets)) or not mean_loss(sums.absolute, targets).any():
        return combine(np.sqrt(squares), multioutput)
    targets, exponents = rescaled(targets)
    return combine(np.ldexp(np.sqrt(mean_loss(sums.squared, targets)), exponents), multioutput)


@overload
def mean_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[Weighted]
) -> float: ...
@overload
def mean_error(y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[Weighted]) -> Array: ...
def mean_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """The bias: the mean of prediction - truth, so positive when the model predicts too much.

    >>> mean_error([1, 2], [0, 5])
    1.0
    """
    targets = as_targets(y_true, y_pred, sample_weight)
    errors = checked(sum_losses(sums.absolute, *targets), targets)[0]
    return combine(errors / total_weight(targets.weight, len(targets.truth)), multioutput)


@overload
def mean_pinball_loss(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[PinballKeywords]
) -> float: ...
@overload
def mean_pinball_loss(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[PinballKeywords]
) -> Array: ...
def mean_pinball_loss(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    alpha: float = 0.5,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """The loss of an `alpha` quantile: a unit too low costs `alpha`, and a unit too high 1 - `alpha`.

    >>> mean_pinball_loss([4, 4], [0, 4], alpha=0.75)
    1.5
    """
    options.number("alpha", alpha, 0, 1)
    return combine(mean_loss(sums.pinball, as_targets(y_true, y_pred, sample_weight), float(alpha)), multioutput)


@overload
def mean_absolute_percentage_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[Weighted]
) -> float: ...
@overload
def mean_absolute_percentage_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[Weighted]
) -> Array: ...
def mean_absolute_percentage_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """The mean of |error| / |truth|, as a fraction. A zero truth counts as machine epsilon, with a warning.

    >>> mean_absolute_percentage_error([2, 4], [3, 4])
    0.25
    """
    targets = as_targets(y_true, y_pred, sample_weight)
    values = mean_loss(sums.relative, targets)
    if not math.isfinite(values.sum()) and (zeros := targets.truth.size - np.count_nonzero(targets.truth)):
        warn(
            f"y_true has {zeros:,} zeros, where a percentage error is undefined; dividing by {EPSILON:.1e} instead "
            "can make the result huge. Use weighted_absolute_percentage_error."
        )
        values = mean_loss(sums.relative, targets, EPSILON)
    return combine(values, multioutput)


@overload
def weighted_absolute_percentage_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[Weighted]
) -> float: ...
@overload
def weighted_absolute_percentage_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[Weighted]
) -> Array: ...
def weighted_absolute_percentage_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """WAPE: Σ|error| / Σ|truth|, as a fraction. Unlike MAPE it is defined when some truths are zero.

    >>> weighted_absolute_percentage_error([0, 4], [1, 4])
    0.25
    """
    targets = as_targets(y_true, y_pred, sample_weight)
    errors = checked(sum_losses(sums.absolute, *targets), targets)[1]
    sizes = sum_losses(sums.absolute, targets.truth, None, None, targets.weight)[1]
    if not sizes.all():
        warn_undefined("WAPE is undefined because y_true is zero throughout, so NaN stands in.")
    return combine(divide((errors, sizes)), multioutput)


@overload
def median_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[Weighted]
) -> float: ...
@overload
def median_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[Weighted]
) -> Array: ...
def median_absolute_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    multioutput: OverOutputs | EachOutput = "uniform_average",
    sample_weight: ArrayLike | None = None,
) -> float | Array:
    """The median of |prediction - truth|.

    >>> median_absolute_error([0, 0, 0], [1, 2, 90])
    2.0
    """
    targets = as_targets(y_true, y_pred, sample_weight)
    errors, largest = all_absolute_errors(*targets[:3])
    if not math.isfinite(largest):
        targets.require_finite()
    return combine(row_quantiles(by_output(errors), targets.weight, 0.5), multioutput)


def max_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The largest |prediction - truth|, for one output.

    >>> max_error([1, 2], [2, 5])
    3.0
    """
    targets = one_output(as_targets(y_true, y_pred))
    if targets.rest is None:
        blocks = map_blocks(sums.largest_distance, targets.truth, targets.pred, block=2 * BLOCK)
    else:
        blocks = [absolute_errors(*targets[:3]).max()]
    if not math.isfinite(sum(blocks)):
        targets.require_finite()
    return float(max(blocks))


def _mean_squared_log_errors(targets: Targets) -> Array:
    if not (low := min(lowest(targets.truth), lowest(targets.pred))) > -1:
        targets.require_finite()
        require_above_minus_one(low)
    return mean_loss(sums.squared_log, targets)


@overload
def mean_squared_log_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[Weighted]
) -> float: ...
@overload
def mean_squared_log_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[Weighted]
) -> Array: ...
def mean_squared_log_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """The mean of (ln(1 + prediction) - ln(1 + truth))².

    >>> round(mean_squared_log_error([0], [1]), 4)
    0.4805
    """
    return combine(_mean_squared_log_errors(as_targets(y_true, y_pred, sample_weight)), multioutput)


@overload
def root_mean_squared_log_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[Weighted]
) -> float: ...
@overload
def root_mean_squared_log_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[Weighted]
) -> Array: ...
def root_mean_squared_log_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """The square root of each output's mean squared logarithmic error.

    >>> round(root_mean_squared_log_error([0], [1]), 4)
    0.6931
    """
    return combine(np.sqrt(_mean_squared_log_errors(as_targets(y_true, y_pred, sample_weight))), multioutput)
