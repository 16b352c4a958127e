"""Losses and calibration of predicted probabilities."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from tallymark.formulas import probabilities as formulas
from tallymark.formulas.ranking import quantiles
from tallymark.inputs.labels import is_label, is_text, label_list
from tallymark.inputs.numbers import extent
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import listed, warn
from tallymark.metrics import _options as options
from tallymark.metrics._explained import explained_share, too_few_rows
from tallymark.metrics._scored import Scored, read_scored
from tallymark.tallies.cells import count_grid
from tallymark.tallies.losses import NUMPY_BLOCK, sum_rows, total_weight
from tallymark.tallies.scores import ScoreTally
from tallymark.tallies.sorted_values import Sorted

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._options import BinStrategy, ClassLabel


class _Probabilities(NamedTuple):
    """Checked probabilities, and each row's class as a column number (0 or 1 for a vector) or as indicators."""

    scored: Scored
    codes: Array

    @property
    def total(self) -> float:
        return total_weight(self.scored.weight, len(self.codes))

    def shares(self) -> Array:
        if self.codes.ndim == 2:
            return np.average(self.codes, axis=0, weights=self.scored.weight)
        classes = 2 if self.scored.scores.ndim == 1 else self.scored.scores.shape[1]
        grid = count_grid(
            self.codes, (0, classes - 1), np.broadcast_to(False, len(self.codes)), (0, 0), self.scored.weight
        )
        assert grid is not None
        return grid.weight / grid.weight.sum()

    def sum_loss(self, logarithmic: bool) -> float:
        """The log loss, or the Brier loss over all classes, summed over the rows."""
        scores, clip = self.scored.scores, self.scored.clip
        gaps = [0.0]

        def loss(codes: Array, block: Array) -> Array:
            if block.ndim == 1 and not logarithmic:
                return formulas.binary_brier(codes, block)
            if block.ndim == 1:
                return formulas.log_losses(codes, block, clip)
            gaps.append(formulas.sum_gap(block))
            if codes.ndim == 2:
                cells = (
                    codes * formulas.log_loss(block.astype(np.float64), clip)
                    if logarithmic
                    else formulas.binary_brier(codes, block)
                )
                return cells.sum(axis=1)
            if logarithmic:
                return formulas.log_losses(codes, block, clip)
            return formulas.table_brier(codes, block)

        total = float(sum_rows(loss, self.scored.weight, self.codes, scores, block=2 * NUMPY_BLOCK))
        if max(gaps) > math.sqrt(self.scored.precision):
            warn(f"Rows of y_proba miss a sum of 1 by up to {max(gaps):.3g}. They are used as given: normalise them.")
        return 2 * total if scores.ndim == 1 and not logarithmic else total


def _read(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    sample_weight: ArrayLike | None,
    name: str = "y_proba",
    keep_scale: bool = False,
) -> Scored:
    scored = read_scored(y_true, y_proba, sample_weight, name, keep_scale)
    low, high = extent(scored.given, name)
    if low < 0 or high > 1:
        raise ValueError(
            f"{name} runs from {low:g} to {high:g}, but probabilities lie within 0 and 1. Pass probabilities."
        )
    return scored


def _by_column(scored: Scored, labels: ArrayLike | None) -> _Probabilities:
    if scored.truth.values.ndim == 2:
        return _Probabilities(scored, scored.indicators())
    classes = scored.column_classes(labels, must_be_sorted=False)
    if labels is not None and not np.array_equal(classes, label_list(labels)):
        warn(f"The columns of y_proba are read in sorted order ({listed(classes)}), not in the order of labels.")
    return _Probabilities(scored, scored.codes(classes))


def _for_brier(scored: Scored, pos_label: ClassLabel | None, labels: ArrayLike | None) -> _Probabilities:
    if scored.scores.ndim == 2:
        return _by_column(scored, labels)
    classes = scored.two_classes()
    if pos_label is None and len(classes) == 1 and labels is not None and not is_text(scored.classes()):
        pos_label = scored.column_classes(labels, must_be_sorted=False).tolist()[-1]
    if pos_label is None and not is_text(scored.classes()) and classes not in ([0], [-1]):
        pos_label = classes[-1]
    return _Probabilities(scored, is_label(scored.truth, scored.positive(pos_label)))


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike | None = None,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    y_pred: ArrayLike = "deprecated",
) -> float:
    """The mean of -ln(the probability given to the true class), or with `normalize=False` the sum.

    `y_proba` has a column per class in sorted order, or for two classes is the greater label's probability. It is
    clipped to one machine epsilon of its dtype from 0 and 1. `labels` lists the classes if y_true lacks some.

    >>> round(log_loss([0, 1], [0.5, 0.5]), 4)
    0.6931
    """
    options.flag("normalize", normalize)
    y_proba = options.renamed_probabilities(y_proba, y_pred)
    given = _by_column(_read(y_true, y_proba, sample_weight, keep_scale=not normalize), labels)
    return given.sum_loss(True) / (given.total if normalize else 1)


def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: ClassLabel | None = None,
    labels: ArrayLike | None = None,
    scale_by_half: bool | Literal["auto"] = "auto",
) -> float:
    """The mean squared gap between probabilities and outcomes, summed over classes and by default halved for two.

    `y_proba` is the probability of `pos_label`, or has a column per class as in `log_loss`.

    >>> brier_score_loss([0, 1], [0.5, 1.0])
    0.125
    """
    given = _for_brier(_read(y_true, y_proba, sample_weight), pos_label, labels)
    if isinstance(scale_by_half, str):
        options.choice("scale_by_half", scale_by_half, ("auto",))
        scale_by_half = given.scored.scores.shape[1:] in ((), (2,))
    options.flag("scale_by_half", scale_by_half)
    return given.sum_loss(False) / given.total / (2 if scale_by_half else 1)


def d2_log_loss_score(
    y_true: ArrayLike,
    y_proba: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    y_pred: ArrayLike = "deprecated",
) -> float:
    """The share of log loss removed, against always predicting the class shares. Arguments as in `log_loss`.

    >>> d2_log_loss_score([0, 1], [0.5, 0.5])
    0.0
    """
    scored = _read(y_true, options.renamed_probabilities(y_proba, y_pred), sample_weight)
    if too_few_rows(scored.given, "D²"):
        return math.nan
    given = _by_column(scored, labels)
    shares = given.shares()
    loss, trivial = given.sum_loss(True) / given.total, formulas.trivial_log_loss(shares, scored.clip)
    if np.count_nonzero(shares) == 1:  # The trivial loss is then only what clipping leaves.
        return float(loss < 2 * trivial)
    return float(explained_share(loss, trivial))


def d2_brier_score(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: ClassLabel | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """The share of Brier loss removed, against always predicting the class shares. Arguments as in `brier_score_loss`.

    >>> d2_brier_score([0, 1], [0.25, 0.75])
    0.75
    """
    scored = _read(y_true, y_proba, sample_weight)
    if too_few_rows(scored.given, "D²"):
        return math.nan
    given = _for_brier(scored, pos_label, labels)
    return float(explained_share(given.sum_loss(False) / given.total, formulas.trivial_brier(given.shares())))


def calibration_curve(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    pos_label: ClassLabel | None = None,
    n_bins: int = 5,
    strategy: BinStrategy = "uniform",
    sample_weight: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """The observed positive rate and the mean probability in each occupied bin.

    Bins have equal widths ("uniform") or about equal weight ("quantile"), and include their upper edge.

    >>> [part.tolist() for part in calibration_curve([0, 1, 1], [0.25, 0.25, 0.75], n_bins=2)]
    [[0.5, 1.0], [0.25, 0.75]]
    """
    bins = _bins(y_true, y_prob, pos_label, n_bins, strategy, sample_weight)
    filled = bins.rows > 0
    return bins.observed[filled] / bins.weight[filled], bins.predicted[filled] / bins.weight[filled]


def calibration_error(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    pos_label: ClassLabel | None = None,
    n_bins: int = 10,
    strategy: BinStrategy = "uniform",
    sample_weight: ArrayLike | None = None,
) -> float:
    """The expected calibration error: the gap in `calibration_curve`, averaged over bins by their weight.

    >>> calibration_error([0, 1, 1, 1], [0.25, 0.25, 0.75, 0.75])
    0.25
    """
    return _bins(y_true, y_prob, pos_label, n_bins, strategy, sample_weight).calibration_error()


def _bins(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    pos_label: ClassLabel | None,
    n_bins: int,
    strategy: BinStrategy,
    sample_weight: ArrayLike | None,
) -> formulas.Bins:
    options.whole("n_bins", n_bins, 1)
    options.choice("strategy", strategy, options.BIN_STRATEGIES)
    scored = _read(y_true, y_prob, sample_weight, "y_prob")
    scored.two_classes()
    tally, edges = scored.tally(pos_label), formulas.equal_width_edges(n_bins)
    if strategy == "quantile" and scored.weight is None:
        edges = np.percentile(scored.scores, 100 * edges)
    elif strategy == "quantile":
        rows = sum(tally.totals()["rows"])  # These shares pick the same rows as percentiles do when weights are equal.
        edges = quantiles(ScoreTally.of_one_class(Sorted.merge(tally[:2])), (edges * (rows - 1) + 1e-3) / rows)
    return formulas.bins(edges).over(tally)
