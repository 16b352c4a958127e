"""Label metrics at every threshold, and the best operating point under a constraint."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from tallymark.formulas import rates as formulas
from tallymark.formulas.best_threshold import best_under
from tallymark.formulas.ranking import all_steps, counts_at_steps
from tallymark.inputs.labels import label_list
from tallymark.inputs.numbers import extent, require_finite
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import ArgumentError, warn_undefined
from tallymark.metrics import _agreement, _matrices, _rates
from tallymark.metrics import _options as options
from tallymark.metrics._pairs import Pair
from tallymark.metrics._scored import Scored, read_scored
from tallymark.tallies.cells import CellSums
from tallymark.tallies.confusion import ZERO_AND_ONE, LabelTally
from tallymark.tallies.counts import Counts

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._options import ClassLabel

LABEL_MODULES = {module.__name__ for module in (_agreement, _matrices, _rates)}


class _Sweep(Pair):
    """The 0/1 predictions of many thresholds at once, along a last axis of the counts."""

    def __init__(self, counts: Counts, weight: Array | None) -> None:
        self.multilabel, self.weight, self.whole_weights = False, weight, weight is None
        self._positive = counts
        self._classes = ZERO_AND_ONE, counts.as_two_classes()

    def cells(self) -> LabelTally:
        tp, fp, fn, tn = self._positive
        table = np.stack([tn, fp, fn, tp])
        return LabelTally(ZERO_AND_ONE, np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), CellSums(table, table, table))


def metric_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    metric_func: Callable[..., Any],
    *,
    sample_weight: ArrayLike | None = None,
    metric_params: dict[str, Any] | None = None,
) -> tuple[Array, Array]:
    """`metric_func(y_true, y_score >= threshold)` at each distinct score, and those thresholds, highest first.

    One of tallymark's label metrics is computed in a single sweep. Any other function is called per threshold.

    >>> from tallymark.metrics import recall_score
    >>> [part.tolist() for part in metric_at_thresholds([0, 1, 1], [0.1, 0.4, 0.8], recall_score)]
    [[0.5, 1.0, 1.0], [0.8, 0.4, 0.1]]
    """
    if not callable(metric_func) or not isinstance(metric_params, dict | None):
        raise ArgumentError(
            "metric_func must be a function, such as f1_score, and metric_params a dict of its options."
        )
    scored = read_scored(y_true, y_score, sample_weight, keep_scale=True)
    function, params = metric_func, dict(metric_params or {})
    if isinstance(metric_func, functools.partial) and not metric_func.args:
        function, params = metric_func.func, metric_func.keywords | params
    if function is _agreement.cohen_kappa_score and _are_both_classes(params.get("labels")):
        params.pop("labels", None)  # Kappa is symmetric, so the order of two labels changes nothing.
    sweeps = getattr(function, "__module__", None) in LABEL_MODULES and "sample_weight" not in params
    sweeps &= function is not _agreement.cohen_kappa_score or "labels" not in params
    if sweeps and (tally := scored.zero_one_tally()) and tally.positives.size and tally.negatives.size:
        thresholds, tp, fp = all_steps(tally)
        counts = counts_at_steps(tp[1:], fp[1:], tp[-1], fp[-1])
        counts = counts.map(lambda values: values.astype(np.int64)) if scored.weight is None else counts
        values = function(_Sweep(counts, scored.weight), None, **params)
        values = np.stack(np.broadcast_arrays(*values)) if isinstance(values, tuple) else values
        return np.moveaxis(values, -1, 0), scored.in_own_units(thresholds[1:])
    return _call_per_threshold(scored, metric_func, metric_params or {})


def _are_both_classes(labels: ArrayLike | None) -> bool:
    return labels is None or label_list(labels).tolist() in ([0, 1], [1, 0])


def _call_per_threshold(scored: Scored, metric: Callable[..., Any], params: dict[str, Any]) -> tuple[Array, Array]:
    truth, scores = scored.truth.decoded(), scored.one_score_per_row()
    if truth.ndim != 1:
        raise ValueError(f"y_true has shape {truth.shape}. Pass one label per row.")
    extent(scores, "y_score")
    require_finite(truth, "y_true")
    rows = np.argsort(-scores, kind="stable")
    if scored.weight is not None:
        rows = rows[scored.weight[rows] != 0]
        params = params | {"sample_weight": scored.weight[rows]}
    truth, scores = truth[rows], scores[rows]
    thresholds = np.unique(scores)[::-1]
    values = [metric(truth, (scores >= threshold).astype(np.int32), **params) for threshold in thresholds]
    return np.asarray(values), scored.in_own_units(thresholds)


def precision_at_recall(
    y_true: ArrayLike,
    y_score: ArrayLike,
    min_recall: float,
    *,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The best precision of any threshold whose recall is at least `min_recall`.

    >>> precision_at_recall([0, 1, 0, 1], [0.1, 0.3, 0.5, 0.9], 0.5)
    1.0
    """
    options.number("min_recall", min_recall, 0, 1)
    return _best(
        formulas.precision, formulas.recall, min_recall, read_scored(y_true, y_score, sample_weight), pos_label
    )


def recall_at_precision(
    y_true: ArrayLike,
    y_score: ArrayLike,
    min_precision: float,
    *,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The best recall of any threshold whose precision is at least `min_precision`; 0, with a warning, if none has.

    >>> recall_at_precision([0, 1, 0, 1], [0.1, 0.3, 0.5, 0.9], 0.9)
    0.5
    """
    options.number("min_precision", min_precision, 0, 1)
    return _best(
        formulas.recall, formulas.precision, min_precision, read_scored(y_true, y_score, sample_weight), pos_label
    )


def _best(
    goal: formulas.Formula, limited: formulas.Formula, least: float, scored: Scored, pos_label: ClassLabel | None
) -> float:
    tally = scored.tally(pos_label)
    if not tally.positives.total():
        warn_undefined("y_true has no positives, so recall is undefined and NaN stands in.")
        return np.nan
    if (best := best_under(goal, limited, least, tally.totals()).over(tally).value) < 0:
        warn_undefined(f"No threshold reaches a {limited.__name__} of {least:g}, so 0.0 stands in.")
    return max(best, 0.0)
