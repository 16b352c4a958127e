"""Curves over every distinct score. Throughout, a row is flagged when its score is at least the threshold."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, ParamSpec, TypeVar

import numpy as np

from tallymark.formulas.ranking import all_steps, counts_at_steps
from tallymark.inputs.numbers import as_vector, is_wide, same_length
from tallymark.inputs.targets import exact_offsets
from tallymark.kernels.compiling import Array
from tallymark.kernels.ranking import twice_area
from tallymark.kernels.threads import BLOCK, CHUNK, in_blocks
from tallymark.messages.errors import warn, warn_undefined
from tallymark.metrics import _options as options
from tallymark.metrics._scored import Scored, read_scored

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._options import ClassLabel

Curve = tuple[Array, Array, Array]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _steps(
    y_true: ArrayLike, y_score: ArrayLike, pos_label: ClassLabel | None, sample_weight: ArrayLike | None
) -> tuple[Scored, Array, Array, Array]:
    """Thresholds, tp and fp, from flagging nothing to flagging everything."""
    scored = read_scored(y_true, y_score, sample_weight, keep_scale=True)
    return scored, *all_steps(scored.tally(pos_label, may_be_absent=True))


def _from_infinity(scored: Scored, thresholds: Array) -> Array:
    """Thresholds as floats in the scores' own units. The first one is infinite."""
    if scored.given.dtype.kind != "f":
        thresholds[1:] = scored.in_own_units(thresholds[1:])
    return thresholds


def _divided(values: Array, total: float) -> Array:
    """In place, as a curve's time goes mostly into fresh memory."""
    if len(values) <= BLOCK:
        return np.divide(values, total, out=values)
    in_blocks(lambda block: np.divide(values[block], total, out=values[block]), len(values))
    return values


def _rate(flagged: Array, lacking: str) -> Array:
    if flagged[-1] > 0:
        return _divided(flagged, flagged[-1])
    warn_undefined(f"y_true has no {lacking}, so their rate is undefined and NaN stands in.")
    return np.full(len(flagged), np.nan)


def _thinned(steps: Curve, is_needed: Callable[[Array, Array], Array], first: int) -> Curve:
    """The first few entries, the last, and those between that `is_needed` marks, given tp and fp with neighbours."""
    _, tp, fp = steps
    is_kept = np.ones(len(tp), bool)

    def mark(block: slice) -> int:
        start, stop = max(block.start, first), min(block.stop, len(tp) - 1)
        is_kept[start:stop] = is_needed(tp[start - 1 : stop + 1], fp[start - 1 : stop + 1])
        return int(np.count_nonzero(is_kept[block]))

    starts = [0, *itertools.accumulate(in_blocks(mark, len(tp), CHUNK))]
    kept = np.empty(starts[-1]), np.empty(starts[-1]), np.empty(starts[-1])

    def copy(block: slice) -> None:
        places, start = is_kept[block].nonzero()[0], starts[block.start // CHUNK]
        for whole, thinned in zip(steps, kept, strict=True):
            whole[block].take(places, out=thinned[start : start + len(places)], mode="clip")

    in_blocks(copy, len(tp), CHUNK)
    return kept


def _is_corner(tp: Array, fp: Array) -> Array:
    rises, runs = tp[1:] - tp[:-1], fp[1:] - fp[:-1]
    return (rises[1:] != rises[:-1]) | (runs[1:] != runs[:-1])


def _tp_moves(tp: Array, fp: Array) -> Array:
    moves = tp[1:] != tp[:-1]
    return moves[1:] | moves[:-1]


def _also_by_position(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Type checkers see the function's own signature, without the deprecated form."""
    unchecked: Callable[..., Result] = function

    @functools.wraps(function)
    def call(*args: object, **kwargs: object) -> Result:
        if by_position := dict(zip(("pos_label", "sample_weight"), args[2:], strict=False)):
            warn(
                f"Pass {' and '.join(by_position)} by name: scikit-learn 1.11 drops the positional form.", FutureWarning
            )
        return unchecked(*args[:2], *args[4:], **by_position, **kwargs)

    return call


@_also_by_position
def confusion_matrix_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[Array, Array, Array, Array, Array]:
    """tn, fp, fn, tp and the thresholds, from the highest score down.

    >>> confusion_matrix_at_thresholds([0, 1, 1], [0.2, 0.2, 0.9])[3].tolist()
    [1.0, 2.0]
    """
    scored, thresholds, tp, fp = _steps(y_true, y_score, pos_label, sample_weight)
    counts = counts_at_steps(tp[1:], fp[1:], tp[-1], fp[-1])
    return counts.tn, counts.fp, counts.fn, counts.tp, scored.in_own_units(thresholds[1:])


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
) -> Curve:
    """FPR, TPR and falling thresholds, starting from (0, 0) at an infinite threshold.

    `drop_intermediate` leaves out points that are midway between their neighbours.

    >>> [part.tolist() for part in roc_curve([0, 1], [0.2, 0.9])]
    [[0.0, 0.0, 1.0], [0.0, 1.0, 1.0], [inf, 0.9, 0.2]]
    """
    options.flag("drop_intermediate", drop_intermediate)
    scored, thresholds, tp, fp = _steps(y_true, y_score, pos_label, sample_weight)
    if drop_intermediate and len(tp) > 3:
        thresholds, tp, fp = _thinned((thresholds, tp, fp), _is_corner, 2)
    return _rate(fp, "negatives"), _rate(tp, "positives"), _from_infinity(scored, thresholds)


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> Curve:
    """Precision, recall and rising thresholds. A last point, precision 1 at recall 0, has no threshold.

    `drop_intermediate` leaves out points inside a run of equal recall.

    >>> [part.tolist() for part in precision_recall_curve([0, 1], [0.2, 0.9])]
    [[0.5, 1.0, 1.0], [1.0, 1.0, 0.0], [0.2, 0.9]]
    """
    options.flag("drop_intermediate", drop_intermediate)
    scored, thresholds, tp, fp = _steps(y_true, y_score, pos_label, sample_weight)
    if drop_intermediate and len(tp) > 3:
        thresholds, tp, fp = _thinned((thresholds, tp, fp), _tp_moves, 2)
    if not (positives := tp[-1]):
        warn("y_true has no positives, so recall is undefined and 1.0 stands in at every threshold.")
    precision, recall = fp, tp  # whose memory they take over

    def fill(block: slice) -> None:
        flagged = np.add(tp[block], fp[block], out=precision[block])
        flagged[flagged == 0] = np.inf  # Flagging no weight has a precision of 0.
        np.divide(tp[block], flagged, out=flagged)
        if positives:
            recall[block] /= positives
        else:
            recall[block] = 1.0

    in_blocks(fill, len(tp), CHUNK)
    precision[0], recall[0] = 1.0, 0.0
    return precision[::-1], recall[::-1], scored.in_own_units(thresholds[1:])[::-1]


def det_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> Curve:
    """FPR, FNR and rising thresholds, over the range where the two errors trade against each other.

    >>> [part.tolist() for part in det_curve([0, 1, 0, 1], [0.1, 0.3, 0.5, 0.9])]
    [[0.5, 0.5, 0.0], [0.0, 0.5, 0.5], [0.3, 0.5, 0.9]]
    """
    options.flag("drop_intermediate", drop_intermediate)
    scored, thresholds, tp, fp = _steps(y_true, y_score, pos_label, sample_weight)
    if len(scored.two_classes()) < 2:
        raise ValueError("y_true has only one class, so there is no trade-off to trace. Pass rows of both classes.")
    steps = _from_infinity(scored, thresholds), tp, fp
    thresholds, tp, fp = _thinned(steps, _tp_moves, 1) if drop_intermediate and len(tp) > 2 else steps
    traded = slice(max(fp.searchsorted(0.0, "right") - 1, 0), tp.searchsorted(tp[-1]) + 1)
    positives, negatives = tp[-1], fp[-1]
    missed = np.subtract(positives, tp[traded], out=tp[traded])
    return _divided(fp[traded], negatives)[::-1], _divided(missed, positives)[::-1], thresholds[traded][::-1]


def ks_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
) -> Curve:
    """FPR, TPR and falling thresholds at every distinct score. KS is the widest gap between the first two.

    >>> [part.tolist() for part in ks_curve([0, 1], [0.2, 0.9])]
    [[0.0, 1.0], [1.0, 1.0], [0.9, 0.2]]
    """
    scored, thresholds, tp, fp = _steps(y_true, y_score, pos_label, sample_weight)
    return _rate(fp[1:], "negatives"), _rate(tp[1:], "positives"), scored.in_own_units(thresholds[1:])


def gain_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
) -> Curve:
    """The share of rows flagged, the share of positives captured, and falling thresholds, starting from (0, 0).

    >>> [part.tolist() for part in gain_curve([0, 1], [0.2, 0.9])]
    [[0.0, 0.5, 1.0], [0.0, 1.0, 1.0], [inf, 0.9, 0.2]]
    """
    scored, thresholds, tp, fp = _steps(y_true, y_score, pos_label, sample_weight)
    return _rate(tp + fp, "rows"), _rate(tp, "positives"), _from_infinity(scored, thresholds)


def lift_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
) -> Curve:
    """The share of rows flagged, how many times the overall positive rate they have, and falling thresholds.

    >>> [part.tolist() for part in lift_curve([0, 1], [0.2, 0.9])]
    [[0.5, 1.0], [2.0, 1.0], [0.9, 0.2]]
    """
    flagged, captured, thresholds = gain_curve(y_true, y_score, pos_label=pos_label, sample_weight=sample_weight)
    return flagged[1:], captured[1:] / flagged[1:], thresholds[1:]


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under a curve by trapezoids. `x` must never fall, or never rise.

    >>> auc([0, 1, 2], [0, 1, 1])
    1.5
    """
    across, up = np.ascontiguousarray(as_vector(x, "x")), np.ascontiguousarray(as_vector(y, "y"))
    same_length(across, "x", up, "y")
    if len(across) < 2:
        raise ValueError("x has one point, which encloses no area. Pass at least two.")
    if is_wide(across):
        across = exact_offsets(across)

    falls = across[-1] < across[0]

    def area_of(block: slice) -> float:
        with_next = slice(block.start, block.stop + 1)
        points = across[with_next]
        if np.count_nonzero(points[1:] > points[:-1] if falls else points[1:] < points[:-1]):
            raise ValueError("x both rises and falls. Sort the points by x.")
        return twice_area.of_steps(up[with_next], points)

    return float(sum(in_blocks(area_of, len(across) - 1, 2 * BLOCK))) / (-2 if falls else 2)
