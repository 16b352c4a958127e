"""Which metrics an evaluation gives, and which of them is the headline."""

from __future__ import annotations

from collections.abc import Callable

from tallymark.analysis.study import Study
from tallymark.catalogue import METRICS, Metric
from tallymark.catalogue.menus import MENUS
from tallymark.catalogue.record import Situation
from tallymark.messages import Phrase
from tallymark.records import MetricInfo


def _situation(study: Study) -> Situation:
    task = study.plan.task
    if task == "regression" or task == "multilabel":
        return task
    return "classes" if study.positive is None else "positive"


def candidates(study: Study) -> list[Metric]:
    """The metrics that were asked for, or else all that suit the task."""
    situation, options = _situation(study), study.options
    metrics = list(dict.fromkeys([*(options.metrics or MENUS[situation].defaults), *options.also]))
    for metric in metrics:
        if situation in metric.situations:
            continue
        if "positive" in metric.situations and study.plan.task == "binary":
            raise ValueError(f"{metric.name} needs to know which class is positive. Pass positive=.")
        apt = [name for name, other in METRICS.items() if situation in other.situations]
        averages = [name for name in apt if name.endswith(f"_{metric.name}")]
        raise ValueError(
            f"{metric.name} does not apply to a {study.plan.task} task. Choose from {', '.join(averages or apt)}."
        )
    return metrics


def settle(study: Study, metrics: list[Metric], models_with: Callable[[Metric], int]) -> list[Metric]:
    """Leave out default metrics that no model can give, and put the headline first."""
    kept = [metric for metric in metrics if models_with(metric) or is_asked_for(study, metric)]
    if study.options.metrics:
        return kept
    headline = max((metric for metric in MENUS[_situation(study)].headlines if metric in kept), key=models_with)
    return [headline, *(metric for metric in kept if metric != headline)]


def is_asked_for(study: Study, metric: Metric) -> bool:
    return metric in study.options.asked


def title(metric: Metric) -> Phrase:
    return Phrase(*metric.title)


def describe(study: Study, metrics: list[Metric]) -> list[MetricInfo]:
    menu = MENUS[_situation(study)]
    shown = menu.on_screen + menu.without_scores * all(metric.reads == "labels" for metric in metrics)
    return [
        MetricInfo(
            metric.name,
            title(metric),
            Phrase(*metric.meaning),
            metric.better or "higher",
            metric.in_target_units,
            metric in shown or is_asked_for(study, metric),
            not metric.no_interval,
        )
        for metric in metrics
    ]
