"""Which metrics an evaluation gives, and which of them is the headline."""

from __future__ import annotations

from collections.abc import Sequence

from tallymark.catalogue import METRICS, Metric, entries
from tallymark.catalogue.menus import MENUS
from tallymark.catalogue.record import BINARY, QUERIES
from tallymark.engine.data import TalliedData
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, joined
from tallymark.records import MetricInfo
from tallymark.tasks.model import Model


def chosen_metrics(data: TalliedData, models: Sequence[Model]) -> list[Metric]:
    """Those that were asked for, or else the defaults that some model can give. The headline comes first."""
    situation, options = data.task.situation(data), data.options
    metrics = list(dict.fromkeys([*(options.metrics or MENUS[situation].defaults), *options.for_checks]))
    for metric in options.asked:
        if situation not in metric.situations:
            data.task.refuse_metric(metric)
            if metric.situations == QUERIES:
                raise InputError(
                    "{metric} is about the ranking within each query. Name their column with {option.query}.",
                    "{metric} 衡量的是每个查询内部的排序。请用 {option.query} 指定查询所在的列。",
                    metric=metric.name,
                )
            if metric.situations == BINARY and metric.name not in METRICS:
                raise InputError(
                    "{metric} is for two classes, but the task is {task}. Leave it out.",
                    "{metric} 仅适用于二分类，而任务是{task}。请去掉该指标。",
                    metric=metric.name,
                    task=data.task.title,
                )
            apt = [each.name for each in entries() if isinstance(each, Metric) and situation in each.situations]
            raise InputError(
                "{metric} does not apply to a {task} task. Choose from {apt}.",
                "{metric} 不适用于{task}任务。可选：{apt}。",
                metric=metric.name,
                task=data.task.title,
                apt=joined([name for name in apt if name.endswith(f"_{metric.name}")] or apt),
            )
    metrics = [data.task.fitted(metric, data) for metric in metrics]
    if options.metrics:
        return metrics
    givers = {metric: sum(model.can_give(metric) for model in models) for metric in metrics}
    headline = max(MENUS[situation].headlines, key=givers.__getitem__)
    given = [each for each in metrics if each == headline or givers[each] or each in options.asked]
    return sorted(given, key=lambda metric: metric != headline)


def described(data: TalliedData, metrics: Sequence[Metric]) -> list[MetricInfo]:
    menu = MENUS[data.task.situation(data)]
    shown = menu.on_screen + menu.without_scores * all(metric.reads == "labels" for metric in metrics)
    return [
        MetricInfo(
            metric.name,
            metric.caption,
            Message(*metric.meaning),
            metric.better or "higher",
            metric.in_target_units,
            metric in data.options.asked or metric in shown,
            not metric.no_interval,
        )
        for metric in metrics
    ]
