"""A `scoring=` for scikit-learn's model selection, in which one prediction and one tally serve every name."""

from __future__ import annotations

import difflib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tallymark import metrics
from tallymark.formulas.catalogue import CATALOGUE
from tallymark.inputs.complaints import listed
from tallymark.metrics._pairs import Pair
from tallymark.metrics._scored import read_scored

LABELS, VALUES, PROBABILITIES, SCORES = "labels", "values", "probabilities", "scores"
METHODS = {PROBABILITIES: ("predict_proba",), SCORES: ("decision_function", "predict_proba")}
# Clusterings are not ours to score, so these go to scikit-learn.
FORWARDED = tuple(
    f"{name}_score"
    for name in "adjusted_mutual_info adjusted_rand completeness fowlkes_mallows homogeneity mutual_info "
    "normalized_mutual_info rand v_measure".split()
)


class Entry(NamedTuple):
    function: Callable[..., Any]
    reads: str
    sign: int = 1
    positive: Any = None  # the class whose score is read, if not the last


def _likelihood_ratio(which: int, *args: Any, **kwargs: Any) -> float:
    return metrics.class_likelihood_ratios(*args, replace_undefined_by=1.0, **kwargs)[which]


def _entries() -> dict[str, Entry]:
    """Each metric that has a direction, under its function's name and its own, with `neg_` for a loss."""
    entries = {}
    for metric in CATALOGUE.values():
        needs_argument = metric.name in ("fbeta", "precision_at_recall", "recall_at_precision")
        if (
            metric.function is None
            or metric.better not in ("higher", "lower")
            or metric.tally == "rows"
            or needs_argument
        ):
            continue
        function, prefix = getattr(metrics, metric.function), "neg_" if metric.better == "lower" else ""
        reads = VALUES if metric.tally == "errors" else metric.tally
        entry = Entry(function, reads, -1 if prefix else 1, 1 if metric.name == "average_precision" else None)
        for name in (metric.name, metric.function.removesuffix("_loss") if metric.name == "brier" else metric.function):
            entries[prefix + name] = entry
        if reads == LABELS and "average" in (function.__kwdefaults__ or ()):
            for average in ("macro", "micro", "samples", "weighted"):
                averaged = partial(function, average=average, pos_label=None)
                entries[f"{prefix}{metric.name}_{average}"] = entry._replace(function=averaged)
    for scheme in ("ovr", "ovo"):
        for suffix, average in (("", "macro"), ("_weighted", "weighted")):
            area = partial(metrics.roc_auc_score, multi_class=scheme, average=average)
            entries[f"roc_auc_{scheme}{suffix}"] = Entry(area, PROBABILITIES)
    entries["positive_likelihood_ratio"] = Entry(partial(_likelihood_ratio, 0), LABELS)
    entries["neg_negative_likelihood_ratio"] = Entry(partial(_likelihood_ratio, 1), LABELS, -1)
    return entries


ENTRIES = _entries()


class Scorer:
    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self._weight_request: Any = None

    def _accept_sample_weight(self) -> bool:
        """scikit-learn asks this of each scorer in a dict."""
        return True

    def set_score_request(self, *, sample_weight: Any) -> Scorer:
        """With scikit-learn's metadata routing enabled, say whether to be given weights."""
        self._weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weight_request)
        return request

    def __repr__(self) -> str:
        return f"tallymark.scorer({listed(self.names, len(self.names))})"

    def __call__(self, estimator: Any, X: Any, y_true: Any, sample_weight: Any = None) -> Any:
        outputs: dict[Any, Any] = {}

        def once(key: Any, make: Callable[[], Any]) -> Any:
            if key not in outputs:
                outputs[key] = make()
            return outputs[key]

        def output(method: str) -> Any:
            return once(method, lambda: getattr(estimator, method)(X))

        def score(name: str) -> float:
            weights = {} if sample_weight is None else {"sample_weight": sample_weight}
            if name in FORWARDED:
                return getattr(metrics, name)(y_true, output("predict"), **weights)
            function, reads, sign, positive = ENTRIES[name]
            if reads == VALUES:
                return sign * function(y_true, output("predict"), **weights)
            if reads == LABELS:
                return sign * function(once(LABELS, lambda: Pair(y_true, output("predict"), sample_weight)), None)
            method, column = _method(estimator, reads, name), _column(estimator, positive)
            read = once(
                (method, column),
                lambda: read_scored(y_true, _scores(y_true, method, output(method), column), sample_weight),
            )
            is_unsettled = read.scores.ndim == 1 and function in (metrics.calibration_error, metrics.brier_score_loss)
            return sign * function(read, None, **({"pos_label": estimator.classes_[1]} if is_unsettled else {}))

        scores = {name: score(name) for name in self.names}
        return scores if len(scores) > 1 else scores[self.names[0]]


def _method(estimator: Any, reads: str, name: str) -> str:
    for method in METHODS[reads]:
        if hasattr(estimator, method):
            return method
    raise AttributeError(
        f"Scoring {name!r} needs {' or '.join(METHODS[reads])}, which {type(estimator).__name__} lacks."
    )


def _column(estimator: Any, positive: Any) -> int:
    classes = getattr(estimator, "classes_", [])
    is_first = positive is not None and not isinstance(classes, list) and len(classes) == 2 and classes[0] == positive
    return 0 if is_first else 1


def _scores(y: Any, method: str, output: Any, column: int) -> Any:
    """For two classes, the score of one of them; otherwise a column per class or label."""
    if isinstance(output, list):
        return np.column_stack([label[:, -1] for label in output])
    if method == "decision_function":
        return output if column else -output
    is_multilabel = np.shape(y)[1:] == (2,)
    return output[:, column] if output.shape[1] == 2 and not is_multilabel else output


def scorer(*names: str) -> Scorer:
    """A `scoring=` for `cross_validate` and `GridSearchCV`. One name scores as a float, several as a dict.

    It takes scikit-learn's scoring names, and those of the catalogue. Higher is always better, so a loss is `neg_`.

    >>> scorer("roc_auc", "f1_macro", "neg_log_loss")
    tallymark.scorer('roc_auc', 'f1_macro', 'neg_log_loss')
    """
    if not names:
        raise ValueError("scorer needs at least one name, such as 'roc_auc'.")
    for name in names:
        if not isinstance(name, str):
            raise ValueError(f"scorer takes names as separate strings, but got {name!r}. Write scorer(*names).")
        for loss in (f"neg_{name}", f"neg_{name.removesuffix('_loss')}"):
            if loss in ENTRIES:
                raise ValueError(f"{name!r} is a loss, and model selection maximises. Pass {loss!r}.")
        if name not in ENTRIES and name not in FORWARDED:
            close = difflib.get_close_matches(name, ENTRIES, 4, 0.3) or ["accuracy", "roc_auc", "r2"]
            raise ValueError(f"There is no scoring name {name!r}. The closest are {listed(close)}.")
    return Scorer(tuple(dict.fromkeys(names)))
