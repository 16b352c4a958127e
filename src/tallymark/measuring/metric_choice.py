"""Which metrics an evaluation gives, and which of them is the headline."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tallymark.catalogue import METRICS, Metric, entries
from tallymark.catalogue.menus import MENUS
from tallymark.catalogue.of_validation import AT_PREVALENCE, CALIBRATION_SLOPE, COST, OE_RATIO, PSI
from tallymark.catalogue.record import BINARY, QUERIES
from tallymark.engine.data import TalliedData
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Option, joined
from tallymark.records import MetricInfo
from tallymark.tasks.model import Model
from tallymark.tasks.scoring_model import OneScore


def chosen_metrics(data: TalliedData, models: Sequence[Model]) -> list[Metric]:
    """Those that were asked for, or else the defaults that some model can give. The headline comes first."""
    situation, options = data.task.situation(data), data.options
    brought = _brought_by_options(data)
    metrics = list(dict.fromkeys([*(options.metrics or MENUS[situation].defaults), *brought, *options.for_checks]))
    _refuse_idle_options(data, models)
    for metric in options.asked:
        if metric.needs and not _is_given(metric.needs, data):
            raise InputError(
                "{metric} needs {needed}. Pass that too.",
                "{metric} 需要 {needed}。请一并传入。",
                metric=metric.name,
                needed=Option(metric.needs),
            )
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
    leading = [metric for metric in brought if metric == COST or situation == "no_truth"]
    headline = max(leading + MENUS[situation].headlines, key=givers.__getitem__)
    given = [each for each in metrics if each == headline or givers[each] or each in options.asked]
    return sorted(given, key=lambda metric: metric != headline)


def _is_given(option: str, data: TalliedData) -> bool:
    return bool(
        {"cost_fp": data.options.has_costs, "reference": data.reference, "prevalence": data.options.prevalence}[option]
    )


def _brought_by_options(data: TalliedData) -> list[Metric]:
    options, situation = data.options, data.task.situation(data)
    brought: list[Metric] = list(AT_PREVALENCE) if options.prevalence else []
    if not options.metrics:
        brought += [COST] * options.has_costs + [PSI, OE_RATIO, CALIBRATION_SLOPE] * (data.reference is not None)
    return [metric for metric in brought if situation in metric.situations]


def _refuse_idle_options(data: TalliedData, models: Sequence[Model]) -> None:
    options, has_scores = data.options, any(isinstance(model, OneScore) for model in models)
    if options.has_costs and data.task.situation(data) == "classes":
        data.task.refuse_metric(COST)
    for name, is_idle in (
        ("bands", options.bands and not has_scores),
        ("prevalence", options.prevalence and data.positive is None),
    ):
        if is_idle:
            raise InputError(
                "{given} is for the scores of two classes, of which one is positive. Leave it out.",
                "{given} 仅适用于已指定正类的二分类分数。请去掉该选项。",
                given=Option(name),
            )


def described(data: TalliedData, metrics: Sequence[Metric], models: Sequence[Model]) -> list[MetricInfo]:
    menu, brought = MENUS[data.task.situation(data)], _brought_by_options(data)
    shown = menu.on_screen + menu.without_scores * all(metric.reads == "labels" for metric in metrics) + brought
    labelling = [model for model in models if model.has_labels]
    is_idle = not data.options.metrics and metrics[0].reads != "labels" and all(map(flags_nobody_by_default, labelling))
    idle = [metric for metric in metrics if is_idle and metric.reads == "labels" and metric not in data.options.asked]
    asked = data.options.asked
    return [info_of(each, (each in asked or each in shown) and each not in idle, each in idle) for each in metrics]


def info_of(metric: Metric, is_prominent: bool, is_idle: bool = False) -> MetricInfo:
    return MetricInfo(
        metric.name,
        metric.caption,
        Message(*metric.meaning),
        metric.better,
        metric.in_target_units,
        is_prominent,
        not metric.no_interval,
        metric.ideal,
        is_idle,
        metric.is_ratio,
    )


def flags_nobody_by_default(model: Model) -> bool:
    return isinstance(model, OneScore) and model.rule is None and model.ends[1] < (model.threshold or -math.inf)
