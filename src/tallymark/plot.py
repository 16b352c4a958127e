"""Plots from truth and predictions. Each takes them as `evaluate` does, plus `ax=`, and returns Matplotlib axes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tallymark.api.entry import evaluate
from tallymark.engine.selection import Given
from tallymark.tasks.class_names import Undecided

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = [
    "calibration",
    "confusion_matrix",
    "cutoff",
    "decision_curve",
    "det",
    "found_slices",
    "gain",
    "ks",
    "leaderboard",
    "lift",
    "precision_recall",
    "predicted_vs_actual",
    "residuals",
    "roc",
    "scores",
    "slices",
    "tradeoff",
    "trend",
]


def _draw(kind: str, truth: Given, pred: Given, ax: Axes | None, options: dict[str, Any], **defaults: Any) -> Axes:
    arguments = defaults | options
    model = arguments.pop("model", None)
    return evaluate(truth, pred, **arguments).plot(kind, ax, model=model)


def _of_scores(kind: str, metric: str, truth: Given, score: Given, ax: Axes | None, options: dict[str, Any]) -> Axes:
    """Only the metric that the plot shows is computed, whatever `metrics=` says."""
    is_table = len(getattr(score, "shape", ())) == 2 and score.shape[1] > 1 and "data" not in options
    scores = {"class_scores" if is_table else "score": score}
    metrics = [metric, "roc_auc"] if kind == "calibration" and (is_table or "class_scores" in options) else metric
    return _draw(kind, truth, options.pop("pred", None), ax, options | {"metrics": metrics}, **scores)


def confusion_matrix(truth: Given = None, pred: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """A heat map of true against predicted classes, coloured by share of the true class."""
    try:
        return _draw("confusion_matrix", truth, pred, ax, options)
    except Undecided:  # `evaluate` asks whether many whole numbers are classes. Asking for this plot is the answer.
        options.setdefault("task", "multiclass")
    return _draw("confusion_matrix", truth, pred, ax, options)


def roc(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """True against false positive rate, with AUC, a confidence band and the cut-off."""
    return _of_scores("roc", "roc_auc", truth, score, ax, options)


def precision_recall(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Precision against recall, with the positive rate as the line of chance."""
    return _of_scores("precision_recall", "average_precision", truth, score, ax, options)


def ks(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """The shares of positives and negatives flagged at each score, with their widest gap."""
    return _of_scores("ks", "ks", truth, score, ax, options)


def det(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Misses against false alarms, on normal scales."""
    return _of_scores("det", "roc_auc", truth, score, ax, options)


def gain(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """The share of positives captured against the share of rows flagged."""
    return _of_scores("gain", "roc_auc", truth, score, ax, options)


def lift(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """How many times the overall positive rate the flagged rows have."""
    return _of_scores("lift", "roc_auc", truth, score, ax, options)


def calibration(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Observed rates against predicted probabilities."""
    return _of_scores("calibration", "ece", truth, score, ax, options)


def scores(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """The distribution of scores in each class."""
    return _of_scores("scores", "roc_auc", truth, score, ax, options)


def cutoff(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Precision, recall and cost against the threshold."""
    return _of_scores("cutoff", "roc_auc", truth, score, ax, options)


def decision_curve(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """The net benefit of acting from each probability on, against acting on everyone and on no one."""
    return _of_scores("decision_curve", "roc_auc", truth, score, ax, options)


def tradeoff(truth: Given = None, score: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """The share of rows that are accepted, against the rate of positives among them."""
    return _of_scores("tradeoff", "roc_auc", truth, score, ax, options)


def trend(truth: Given = None, pred: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """The headline metric along slices that have an order, such as months. Needs `by=`."""
    return _draw("trend", truth, pred, ax, options)


def residuals(truth: Given = None, pred: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Errors against predictions."""
    return _draw("residuals", truth, pred, ax, options, task="regression", metrics=["rmse", "r2"])


def predicted_vs_actual(truth: Given = None, pred: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Predictions against the truth."""
    return _draw("predicted_vs_actual", truth, pred, ax, options, task="regression", metrics=["rmse", "r2"])


def leaderboard(truth: Given = None, pred: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """The headline metric and its interval for three or more models, best first."""
    return _draw("leaderboard", truth, pred, ax, options)


def found_slices(truth: Given = None, pred: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """The groups in which a model is weak, against the other rows. It searches every column unless told which."""
    return _draw("found_slices", truth, pred, ax, options, find_slices=True)


def slices(truth: Given = None, pred: Given = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """The headline metric and its interval in each slice. Needs `by=`."""
    return _draw("slices", truth, pred, ax, options)
