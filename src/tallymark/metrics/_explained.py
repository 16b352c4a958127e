"""Scores of the form 1 - loss / the trivial predictor's loss: R², explained variance and the quantile D² scores."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Unpack, overload

import numpy as np

from tallymark.formulas.quantiles import row_quantiles
from tallymark.inputs.targets import Targets, as_targets, exact_offsets
from tallymark.kernels import sums
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import warn_undefined
from tallymark.metrics import _options as options
from tallymark.metrics._outputs import MULTIOUTPUT, by_output, combine, rescaled, squares_fit
from tallymark.tallies.losses import checked, spread, sum_losses, total_weight

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._keywords import OverOutputs, OverVariances, PinballKeywords, VarianceKeywords, Weighted
    from tallymark.metrics._options import EachOutput
    from tallymark.tallies.counts import Quantity


def too_few_rows(values: Array, metric: str) -> bool:
    if len(values) < 2:
        warn_undefined(f"{metric} is undefined for a single row, so NaN stands in.")
    return len(values) < 2


def explained_share(loss: Quantity, trivial_loss: Quantity, force_finite: bool = True) -> Quantity:
    """Where the truth is constant, `force_finite` gives 1 for a perfect prediction and 0 for any other."""
    if np.count_nonzero(trivial_loss) == np.size(trivial_loss):
        return 1 - loss / trivial_loss
    with np.errstate(divide="ignore", invalid="ignore"):
        share = 1 - np.divide(loss, trivial_loss)
    return np.where(trivial_loss == 0, loss == 0, share) if force_finite else share


def _squared_errors(targets: Targets, total: float) -> Array:
    return checked(sum_losses(sums.squared, *targets), targets)[1]


def _error_spread(targets: Targets, total: float) -> Array:
    truth, pred, _, weight = targets
    errors = checked(spread(*targets, total)[None], targets)[0]
    bias = np.subtract(pred[0], truth[0], dtype=np.float64)
    if np.count_nonzero(bias * bias * total > 1e6 * errors):  # Rounding each error has then lost part of its spread.
        return spread(exact_offsets(truth), exact_offsets(pred), None, weight, total)
    return errors


def _variance_share(
    loss_of: Callable[[Targets, float], Array],
    targets: Targets,
    multioutput: OverVariances | EachOutput,
    force_finite: bool,
) -> float | Array:
    options.flag("force_finite", force_finite)
    total = total_weight(targets.weight, len(targets.truth))

    def losses(scaled: Targets) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            return loss_of(scaled, total), spread(scaled.truth_alone(), None, None, scaled.weight, total)

    loss, variance = losses(targets)
    sizes = variance
    if not squares_fit(variance) and targets.rest is None:
        targets, exponents = rescaled(targets)
        loss, variance = losses(targets)
        sizes = np.ldexp(variance, 2 * (exponents - exponents[variance != 0].max(initial=exponents.min())))
    shares = explained_share(loss, variance, force_finite)
    if isinstance(multioutput, str) and multioutput != "uniform_average":
        options.choice("multioutput", multioutput, (*MULTIOUTPUT, "variance_weighted"))
        if multioutput == "variance_weighted":
            with np.errstate(invalid="ignore"):
                return float(np.average(shares, weights=sizes if sizes.any() else None))
    return combine(shares, multioutput)


@overload
def r2_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverVariances | None = ..., **rest: Unpack[VarianceKeywords]
) -> float: ...
@overload
def r2_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[VarianceKeywords]
) -> Array: ...
def r2_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverVariances | EachOutput | None = "uniform_average",
    force_finite: bool = True,
) -> float | Array:
    """The share of squared error removed, against always predicting the mean.

    `multioutput` also takes "variance_weighted". For a constant truth the score is 1 if the predictions are perfect
    and 0 otherwise; `force_finite=False` gives NaN and -inf instead.

    >>> r2_score([1, 2, 3], [1, 2, 4])
    0.5
    """
    targets = as_targets(y_true, y_pred, sample_weight)
    score = _variance_share(
        _squared_errors, targets, "uniform_average" if multioutput is None else multioutput, force_finite
    )
    return math.nan if too_few_rows(targets.truth, "R²") else score


@overload
def explained_variance_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverVariances = ..., **rest: Unpack[VarianceKeywords]
) -> float: ...
@overload
def explained_variance_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[VarianceKeywords]
) -> Array: ...
def explained_variance_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverVariances | EachOutput = "uniform_average",
    force_finite: bool = True,
) -> float | Array:
    """1 - the variance of the errors / the variance of the truth: `r2_score`, but blind to a constant bias.

    >>> explained_variance_score([1, 2, 3], [2, 3, 4])
    1.0
    """
    return _variance_share(_error_spread, as_targets(y_true, y_pred, sample_weight), multioutput, force_finite)


@overload
def d2_pinball_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[PinballKeywords]
) -> float: ...
@overload
def d2_pinball_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[PinballKeywords]
) -> Array: ...
def d2_pinball_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    alpha: float = 0.5,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """The share of pinball loss removed, against always predicting the truth's `alpha` quantile.

    >>> d2_pinball_score([1, 2, 3], [1, 2, 4], alpha=0.75)
    0.6666666666666667
    """
    options.number("alpha", alpha, 0, 1)
    targets = as_targets(y_true, y_pred, sample_weight)
    loss = checked(sum_losses(sums.pinball, *targets, None, float(alpha)), targets)[1]
    truth, weight = targets.truth_alone(), targets.weight
    constants = row_quantiles(by_output(truth).astype(np.float64, order="C"), weight, alpha)
    trivial_loss = sum_losses(sums.pinball, truth, None, None, weight, constants, float(alpha))[1]
    score = combine(explained_share(loss, trivial_loss), multioutput)
    return math.nan if too_few_rows(truth, "D²") else score


@overload
def d2_absolute_error_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: OverOutputs = ..., **rest: Unpack[Weighted]
) -> float: ...
@overload
def d2_absolute_error_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, multioutput: EachOutput, **rest: Unpack[Weighted]
) -> Array: ...
def d2_absolute_error_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: OverOutputs | EachOutput = "uniform_average",
) -> float | Array:
    """The share of absolute error removed, against always predicting the median.

    >>> d2_absolute_error_score([1, 2, 3], [1, 2, 4])
    0.5
    """
    return d2_pinball_score(y_true, y_pred, sample_weight=sample_weight, multioutput=multioutput)
