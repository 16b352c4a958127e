"""Which metrics an evaluation gives, and which of them is the headline."""

from __future__ import annotations

from collections.abc import Callable

from tallymark.analysis.study import Study
from tallymark.formulas.catalogue import Metric, offered
from tallymark.messages import Phrase
from tallymark.records import MetricInfo

_SCORES = "roc_auc average_precision log_loss brier ece"
_AVERAGES = "macro_precision macro_recall macro_f1 weighted_f1 micro_f1 min_class_recall"
# For each situation: the candidates for headline, every default metric, and those shown on the screen.
MENUS = {
    "positive": (
        "roc_auc f1",
        "roc_auc ks gini average_precision accuracy precision recall f1 specificity npv fpr balanced_accuracy mcc "
        "kappa log_loss brier ece",
        "roc_auc ks average_precision accuracy precision recall f1 brier",
    ),
    "classes": (
        "macro_f1",
        f"accuracy {_AVERAGES} balanced_accuracy mcc kappa {_SCORES}",
        "accuracy macro_precision macro_recall macro_f1 min_class_recall roc_auc log_loss ece",
    ),
    "multilabel": (
        "macro_f1 roc_auc",
        f"accuracy {_AVERAGES} {_SCORES}",
        "accuracy macro_f1 micro_f1 roc_auc average_precision",
    ),
    "regression": (
        "mae",
        "mae rmse mse r2 explained_variance median_ae wape mape bias max_error",
        "mae rmse r2 median_ae wape mape bias",
    ),
}
WITHOUT_SCORES = ("specificity", "mcc")  # These take the screen lines that score metrics leave free.


def _situation(study: Study) -> str:
    task = study.plan.task
    return task if task in ("regression", "multilabel") else "classes" if study.positive is None else "positive"


def candidates(study: Study) -> list[Metric]:
    """The metrics that were asked for, or else all that suit the task."""
    situation, options = _situation(study), study.options
    defaults = MENUS[situation][1].split()
    metrics = [offered(name) for name in dict.fromkeys([*(options.metrics or defaults), *options.also])]
    for metric in metrics:
        if metric.name in defaults or (situation == "positive" and metric.tally != "errors"):
            continue
        if metric.needs_positive and study.plan.task == "binary":
            raise ValueError(f"{metric.name} needs to know which class is positive. Pass positive=.")
        raise ValueError(
            f"{metric.name} does not apply to a {study.plan.task} task. Choose from {', '.join(defaults)}."
        )
    return metrics


def settle(study: Study, metrics: list[Metric], models_with: Callable[[Metric], int]) -> list[Metric]:
    """Leave out default metrics that no model can give, and put the headline first."""
    kept = [metric for metric in metrics if models_with(metric) or is_asked_for(study, metric)]
    if study.options.metrics:
        return kept
    headlines = [metric for name in MENUS[_situation(study)][0].split() for metric in kept if metric.name == name]
    headline = max(headlines, key=models_with)
    return [headline, *(metric for metric in kept if metric is not headline)]


def is_asked_for(study: Study, metric: Metric) -> bool:
    return metric.name in (*(study.options.metrics or ()), *study.options.also)


def title(metric: Metric) -> Phrase:
    return Phrase(*metric.title)


def describe(study: Study, metrics: list[Metric]) -> list[MetricInfo]:
    situation = _situation(study)
    shown = set(MENUS[situation][2].split())
    if situation == "positive" and all(metric.tally == "labels" for metric in metrics):
        shown.update(WITHOUT_SCORES)
    return [
        MetricInfo(
            metric.name,
            title(metric),
            Phrase(*metric.meaning),
            metric.better or "higher",
            metric.in_target_units,
            metric.name in shown or is_asked_for(study, metric),
            metric.interval != "none",
        )
        for metric in metrics
    ]
