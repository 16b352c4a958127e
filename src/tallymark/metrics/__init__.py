"""scikit-learn's supervised metrics, with the same signatures, and some that it lacks.

Any other name of `sklearn.metrics` is forwarded to scikit-learn, if that is installed.
"""

import importlib
from types import FunctionType
from typing import Any

from tallymark.messages.errors import UndefinedMetricWarning
from tallymark.metrics._agreement import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    hamming_loss,
    matthews_corrcoef,
    zero_one_loss,
)
from tallymark.metrics._areas import average_precision_score, gini_score, ks_score, roc_auc_score
from tallymark.metrics._curves import (
    auc,
    confusion_matrix_at_thresholds,
    det_curve,
    gain_curve,
    ks_curve,
    lift_curve,
    precision_recall_curve,
    roc_curve,
)
from tallymark.metrics._deviances import (
    d2_tweedie_score,
    mean_gamma_deviance,
    mean_poisson_deviance,
    mean_tweedie_deviance,
)
from tallymark.metrics._errors import (
    max_error,
    mean_absolute_error,
    mean_absolute_percentage_error,
    mean_error,
    mean_pinball_loss,
    mean_squared_error,
    mean_squared_log_error,
    median_absolute_error,
    root_mean_squared_error,
    root_mean_squared_log_error,
    weighted_absolute_percentage_error,
)
from tallymark.metrics._explained import d2_absolute_error_score, d2_pinball_score, explained_variance_score, r2_score
from tallymark.metrics._matrices import confusion_matrix, multilabel_confusion_matrix
from tallymark.metrics._probabilities import (
    brier_score_loss,
    calibration_curve,
    calibration_error,
    d2_brier_score,
    d2_log_loss_score,
    log_loss,
)
from tallymark.metrics._rates import (
    f1_score,
    fbeta_score,
    fnr_score,
    fpr_score,
    jaccard_score,
    npv_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
    specificity_score,
)
from tallymark.metrics._report import classification_report
from tallymark.metrics._rows import (
    coverage_error,
    dcg_score,
    hinge_loss,
    label_ranking_average_precision_score,
    label_ranking_loss,
    ndcg_score,
    top_k_accuracy_score,
)
from tallymark.metrics._thresholds import metric_at_thresholds, precision_at_recall, recall_at_precision

__all__ = [
    "UndefinedMetricWarning",
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "calibration_curve",
    "calibration_error",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "coverage_error",
    "d2_absolute_error_score",
    "d2_brier_score",
    "d2_log_loss_score",
    "d2_pinball_score",
    "d2_tweedie_score",
    "dcg_score",
    "det_curve",
    "explained_variance_score",
    "f1_score",
    "fbeta_score",
    "fnr_score",
    "fpr_score",
    "gain_curve",
    "gini_score",
    "hamming_loss",
    "hinge_loss",
    "jaccard_score",
    "ks_curve",
    "ks_score",
    "label_ranking_average_precision_score",
    "label_ranking_loss",
    "lift_curve",
    "log_loss",
    "matthews_corrcoef",
    "max_error",
    "mean_absolute_error",
    "mean_absolute_percentage_error",
    "mean_error",
    "mean_gamma_deviance",
    "mean_pinball_loss",
    "mean_poisson_deviance",
    "mean_squared_error",
    "mean_squared_log_error",
    "mean_tweedie_deviance",
    "median_absolute_error",
    "metric_at_thresholds",
    "multilabel_confusion_matrix",
    "ndcg_score",
    "npv_score",
    "precision_at_recall",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "r2_score",
    "recall_at_precision",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "root_mean_squared_error",
    "root_mean_squared_log_error",
    "specificity_score",
    "top_k_accuracy_score",
    "weighted_absolute_percentage_error",
    "zero_one_loss",
]


class _HomeOfAMetric(str):
    """A module's name. scikit-learn refuses a metric given as `scoring=` only if this starts as its own do."""

    def startswith(self, prefix: Any, *span: Any) -> bool:
        return prefix == "sklearn.metrics." or super().startswith(prefix, *span)

    def __reduce__(self) -> tuple[object, ...]:
        return str, (str.__str__(self),)


for _function in (each for each in map(globals().get, __all__) if isinstance(each, FunctionType)):
    _function.__module__ = _HomeOfAMetric(_function.__module__)


def __getattr__(name: str) -> Any:
    absent = f"module {__name__!r} has no attribute {name!r}"
    if name.startswith("_"):
        raise AttributeError(absent)
    try:
        theirs = importlib.import_module("sklearn.metrics")
    except ImportError:
        raise AttributeError(f"{absent}. If it is one of scikit-learn's other tools, install scikit-learn.") from None
    if not hasattr(theirs, name):
        raise AttributeError(absent)
    return getattr(theirs, name)
