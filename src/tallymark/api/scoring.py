"""A `scoring=` for scikit-learn's model selection, in which one prediction and one tally serve every name."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from tallymark import metrics
from tallymark.catalogue import Metric, metric_named
from tallymark.catalogue.custom import RowMetric
from tallymark.catalogue.of_ranks import AVERAGE_PRECISION
from tallymark.catalogue.record import QUERIES, CountMetric
from tallymark.catalogue.record import VALUES as VALUES_ALONE
from tallymark.inputs.labels import as_labels
from tallymark.messages.errors import listed
from tallymark.metrics._pairs import Pair
from tallymark.metrics._scored import read_scored
from tallymark.tallies.confusion import classes_of

if TYPE_CHECKING:
    from sklearn.utils.metadata_routing import MetadataRequest

    from tallymark.inputs.aliases import ArrayLike
    from tallymark.kernels.compiling import Array
    from tallymark.records import Label

LABELS, VALUES, PROBABILITIES, SCORES = "labels", "values", "probabilities", "scores"
GIVEN_SCORES = "scores as the estimator gives them"
READS = {"labels": LABELS, "errors": VALUES, "probabilities": PROBABILITIES, "scores": SCORES, "rows": SCORES}
METHODS = {
    GIVEN_SCORES: ("predict_proba", "decision_function"),
    PROBABILITIES: ("predict_proba",),
    SCORES: ("decision_function", "predict_proba"),
}
UNREAD = (metrics.dcg_score, metrics.ndcg_score)  # They take graded truth, so they do not share what was read.
# Clusterings are not ours to score, so these go to scikit-learn.
FORWARDED = tuple(
    f"{name}_score"
    for name in "adjusted_mutual_info adjusted_rand completeness fowlkes_mallows homogeneity mutual_info "
    "normalized_mutual_info rand v_measure".split()
)

Made = TypeVar("Made")


class Scoring(NamedTuple):
    function: Callable[..., float]
    reads: str
    sign: int = 1
    positive: Label | None = None  # the class whose score is read, if not the last


def _likelihood_ratio(which: int, *args: ArrayLike, **kwargs: ArrayLike) -> float:
    return metrics.class_likelihood_ratios(*args, replace_undefined_by=1.0, **kwargs)[which]


def _only_in_scikit_learn() -> dict[str, Scoring]:
    """Its scoring names that the catalogue lacks, or for which it has a convention of its own."""
    entries = {}
    for name in ("precision", "recall", "f1", "jaccard"):
        of_rows = partial(getattr(metrics, f"{name}_score"), average="samples", pos_label=None)
        entries[f"{name}_samples"] = Scoring(of_rows, LABELS)
    for scheme in ("ovr", "ovo"):
        for suffix, average in (("", "macro"), ("_weighted", "weighted")):
            area = partial(metrics.roc_auc_score, multi_class=scheme, average=average)
            entries[f"roc_auc_{scheme}{suffix}"] = Scoring(area, PROBABILITIES)
    entries["positive_likelihood_ratio"] = Scoring(partial(_likelihood_ratio, 0), LABELS)
    entries["neg_negative_likelihood_ratio"] = Scoring(partial(_likelihood_ratio, 1), LABELS, -1)
    return entries


SCORINGS = _only_in_scikit_learn()


def _entry(metric: Metric, is_our_name: bool = True) -> Scoring:
    if not set(metric.situations) - {*VALUES_ALONE, *QUERIES}:
        raise ValueError(f"{metric.name} needs value= or query=, which an estimator does not give. Use evaluate.")
    if metric.needs or metric.reads == "score_alone":
        raise ValueError(f"{metric.name} cannot rank estimators by itself. Use evaluate.")
    sign, reads = 1 if metric.better == "higher" else -1, READS[metric.reads]
    if metric.function is None:
        takes_scores = metric.takes == "scores" if isinstance(metric, RowMetric) else reads not in (LABELS, VALUES)
        return Scoring(partial(_by_evaluate, metric), GIVEN_SCORES if takes_scores else VALUES, sign)
    function = getattr(metrics, metric.function)
    if is_our_name and isinstance(metric, CountMetric) and metric.per_class and metric.arguments:
        return Scoring(partial(_over_true_classes, partial(function, **metric.arguments)), VALUES)
    if metric.arguments:
        function = partial(function, **metric.arguments, **{"pos_label": None} if "average" in metric.arguments else {})
    if metric.better == "zero":
        function = partial(_size_of, function)
    return Scoring(function, reads, sign, 1 if metric == AVERAGE_PRECISION else None)


def _over_true_classes(
    function: Callable[..., float], truth: ArrayLike, pred: ArrayLike, **weights: ArrayLike
) -> float:
    """As in `evaluate`. scikit-learn's names also average over classes that are only predicted."""
    labels = as_labels(truth, "y_true")
    present = classes_of(labels) if labels.values.ndim == 1 else np.flatnonzero((labels.values == 1).sum(0))
    return function(truth, pred, labels=present, **weights)


def _size_of(function: Callable[..., float], *args: object, **kwargs: object) -> float:
    return abs(function(*args, **kwargs))


def _by_evaluate(
    metric: Metric, truth: ArrayLike, given: ArrayLike, classes: ArrayLike = None, sample_weight: ArrayLike = None
) -> float:
    """For a metric that has no function. `given` are scores if the estimator's `classes` come with them."""
    from tallymark.api.entry import evaluate
    from tallymark.tasks.inferring import task_for

    if isinstance(metric, RowMetric):
        truth, given = np.asarray(truth), np.asarray(given)
        outputs = zip(truth.T, given.T, strict=True) if truth.ndim > 1 and not np.isin(truth, (0, 1)).all() else None
        each = [metric.per_row(*pair) for pair in outputs or [(truth, given)]]
        return float(np.average(np.mean(each, axis=0), weights=sample_weight))
    is_table = np.ndim(truth) > 1
    predictions: dict[str, Any] = {"pred": given, "task": task_for(metric, is_table).name}
    if classes is not None and np.ndim(given) == 1:
        predictions = {"score": given, "labels": classes}
    elif classes is not None:
        predictions = {"class_scores": given, "labels": None if is_table else classes}
    value = evaluate(truth, **predictions, weight=sample_weight, metrics=metric, confidence=None)[metric].value
    return metric.distance(value) if metric.better == "zero" else value


def _entry_named(name: str) -> Scoring:
    if name in SCORINGS:
        return SCORINGS[name]
    metric = metric_named(name.removeprefix("neg_"))
    if metric.better != "higher" and not name.startswith("neg_"):
        usual = f"neg_{name.replace('_score_loss', '_score')}"
        raise ValueError(f"{name!r} is a loss, and model selection maximises. Pass {usual!r}.")
    if metric.better == "higher" and name.startswith("neg_"):
        raise ValueError(f"Higher is already better for {metric.name}. Pass {name.removeprefix('neg_')!r}.")
    return _entry(metric, name == metric.name)


class Scorer:
    def __init__(self, entries: dict[str, Scoring], positive: Label | None) -> None:
        self.entries, self.names, self.positive = entries, tuple(entries), positive
        self._weight_request: bool | str | None = None

    def _accept_sample_weight(self) -> bool:
        """scikit-learn asks this of each scorer in a dict."""
        return True

    def set_score_request(self, *, sample_weight: bool | str | None) -> Scorer:
        """With scikit-learn's metadata routing enabled, say whether to be given weights."""
        self._weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weight_request)
        return request

    def __repr__(self) -> str:
        return f"tallymark.scorer({listed(self.names, len(self.names))})"

    def __call__(
        self, estimator: Any, X: object, y_true: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float | dict[str, float]:
        if self.positive is not None:
            estimator = AsZeroAndOne(estimator, self.positive)
            y_true = estimator.recoded(y_true)
        outputs: dict[Hashable, Any] = {}

        def once(key: Hashable, make: Callable[[], Made]) -> Made:
            if key not in outputs:
                outputs[key] = make()
            return outputs[key]

        def output(method: str) -> ArrayLike:
            return once(method, lambda: getattr(estimator, method)(X))

        def score(name: str) -> float:
            weights = {} if sample_weight is None else {"sample_weight": sample_weight}
            function, reads, sign, positive = self.entries[name]
            if reads == VALUES:
                return sign * function(y_true, output("predict"), **weights)
            if reads == LABELS:
                return sign * function(once(LABELS, lambda: Pair(y_true, output("predict"), sample_weight)), None)
            method, column = _method(estimator, reads, name), _column(estimator, positive)
            if reads == GIVEN_SCORES:
                scores = _scores(y_true, method, output(method), column)
                return sign * function(y_true, scores, estimator.classes_, **weights)
            if getattr(function, "func", None) in UNREAD:
                return sign * function(y_true, _scores(y_true, method, output(method), column), **weights)
            read = once(
                (method, column),
                lambda: read_scored(y_true, _scores(y_true, method, output(method), column), sample_weight),
            )
            is_unsettled = read.scores.ndim == 1 and function in (metrics.calibration_error, metrics.brier_score_loss)
            return sign * function(read, None, **({"pos_label": estimator.classes_[1]} if is_unsettled else {}))

        scores = {name: score(name) for name in self.names}
        return scores if len(scores) > 1 else scores[self.names[0]]


class AsZeroAndOne:
    """A classifier of two classes, as if it had been fitted on 1 for the positive one and 0 for the other."""

    classes_ = np.array([0, 1])

    def __init__(self, estimator: Any, positive: Label) -> None:
        classes = list(getattr(estimator, "classes_", ()))
        if len(classes) != 2 or positive not in classes:
            raise ValueError(f"positive={positive!r} must be one of two classes, but they are {listed(classes)}.")
        self.recoded = lambda labels: (np.asarray(labels) == positive).astype(np.int64)
        self.predict = lambda inputs: self.recoded(estimator.predict(inputs))
        step = 1 if classes[1] == positive else -1
        if hasattr(estimator, "predict_proba"):
            self.predict_proba = lambda inputs: estimator.predict_proba(inputs)[:, ::step]
        if hasattr(estimator, "decision_function"):
            self.decision_function = lambda inputs: step * estimator.decision_function(inputs)


def _method(estimator: object, reads: str, name: str) -> str:
    for method in METHODS[reads]:
        if hasattr(estimator, method):
            return method
    raise AttributeError(
        f"Scoring {name!r} needs {' or '.join(METHODS[reads])}, which {type(estimator).__name__} lacks."
    )


def _column(estimator: object, positive: Label | None) -> int:
    classes = getattr(estimator, "classes_", [])
    is_first = positive is not None and not isinstance(classes, list) and len(classes) == 2 and classes[0] == positive
    return 0 if is_first else 1


def _scores(y: ArrayLike, method: str, output: Array | list[Array], column: int) -> Array:
    """For two classes, the score of one of them; otherwise a column per class or label."""
    if isinstance(output, list):
        return np.column_stack([label[:, -1] for label in output])
    if method == "decision_function":
        return output if column else -output
    is_multilabel = np.shape(y)[1:] == (2,)
    return output[:, column] if output.shape[1] == 2 and not is_multilabel else output


def scorer(*names: str | Metric, positive: Label | None = None) -> Scorer:
    """A `scoring=` for `cross_validate` and `GridSearchCV`. One name scores as a float, several as a dict.

    It takes scikit-learn's scoring names, and those of the catalogue. Higher is always better, so a loss is `neg_`.
    A metric from `row_metric` or `count_metric` is passed itself, and gets that prefix if lower is better.
    With `positive`, every metric sees that class as 1 and the other as 0.

    >>> scorer("roc_auc", "f1_macro", "neg_log_loss")
    tallymark.scorer('roc_auc', 'f1_macro', 'neg_log_loss')
    """
    if not names:
        raise ValueError("scorer needs at least one name, such as 'roc_auc'.")
    entries = {}
    for name in names:
        if isinstance(name, Metric):
            entries["neg_" * (name.better != "higher") + name.name] = _entry(name)
        elif not isinstance(name, str):
            raise ValueError(f"scorer takes names as separate strings, but got {name!r}. Write scorer(*names).")
        else:
            entries[name] = Scoring(partial(_forwarded, name), VALUES) if name in FORWARDED else _entry_named(name)
    return Scorer(entries, positive)


def _forwarded(name: str, *args: object, **kwargs: object) -> float:
    return getattr(metrics, name)(*args, **kwargs)
