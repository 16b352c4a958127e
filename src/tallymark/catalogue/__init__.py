"""The catalogue: one record for each metric, and the one vocabulary in which they are named."""

from __future__ import annotations

import dataclasses
import difflib
import functools
import math
import re

from tallymark.catalogue import of_errors, of_labels, of_queries, of_ranks, of_rows, of_validation, tables
from tallymark.catalogue.averages import AVERAGES, averaged, can_be_averaged
from tallymark.catalogue.record import CountMetric, Entry, Family, Metric
from tallymark.messages.errors import InputError, OptionError, listed
from tallymark.messages.message import Message, joined

__all__ = ["FAMILIES", "METRICS", "Metric", "entries", "is_taken", "metric_named"]

_HOMES = (of_labels, of_ranks, of_rows, of_validation, of_queries, of_errors)
_RATES = (of_labels.PRECISION, of_labels.RECALL, of_labels.F1, of_labels.JACCARD)
METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        *(metric for home in _HOMES for metric in home.METRICS),
        *(averaged(average, rate) for average in AVERAGES for rate in _RATES),
    )
}
FAMILIES: dict[str, Family] = {family.name: family for home in _HOMES for family in home.FAMILIES}
NAME = r"\w+(?:\.\d+\w*)?(?:@[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)?"


def entries() -> list[Entry]:
    """Every metric, with an example for each family, and every table and curve."""
    return [*METRICS.values(), *(_member(family, family.example) for family in FAMILIES.values()), *tables.ENTRIES]


@functools.cache
def _familiar_names() -> dict[str, str]:
    """Also each function's name, with and without its "_score"."""
    familiar: dict[str, str] = {}
    plain = [metric for metric in METRICS.values() if not metric.arguments]
    for metric in (*plain, *(family.build(family.example) for family in FAMILIES.values())):
        own = metric.name if metric.name in METRICS or metric.name in FAMILIES else "fbeta"
        function = metric.function or own
        for name in (*metric.aliases, function, function.removesuffix("_score"), function.removesuffix("_loss")):
            familiar.setdefault(name, own)
    return {name: metric.name for metric in METRICS.values() for name in metric.aliases} | familiar


def metric_named(name: object) -> Metric:
    if not isinstance(name, str):
        raise OptionError(
            "A metric is a name, or comes from row_metric or count_metric, but this is {given!r}.",
            "指标应为名称，或由 row_metric、count_metric 创建，实际为 {given!r}。",
            given=name,
        )
    if metric := _found(re.sub(r"(?<=[a-z])[ -](?=[a-z]{2})", "_", name.strip().lower())):
        return metric
    if any(name in (entry.name, entry.function) for entry in tables.ENTRIES):
        raise InputError(
            "{name} is a table or a curve, not one number. Call it from tallymark.metrics.",
            "{name} 是表格或曲线，不是单个数值。请从 tallymark.metrics 调用。",
            name=name,
        )
    advice = Message("Choose from {names}.", "可选：{names}。", names=joined([*METRICS, *FAMILIES]))
    if close := difflib.get_close_matches(name.lower(), {*METRICS, *FAMILIES, *_familiar_names()}, 3):
        advice = Message("The closest are {names}.", "最接近的是 {names}。", names=listed(close))
    raise InputError(
        "There is no metric called {name!r}. {advice}", "没有名为 {name!r} 的指标。{advice}", name=name, advice=advice
    )


def is_taken(name: str) -> bool:
    return name.lower() in FAMILIES or _found(name.lower()) is not None


@functools.lru_cache(maxsize=1024)
def _found(name: str) -> Metric | None:
    base, at, parameter = name.partition("@")
    base = base if base in METRICS or base in FAMILIES else _familiar_names().get(base, base)
    if (family := FAMILIES.get(base)) and (at or base not in METRICS):
        return _of_family(family, parameter if at else None)
    if base in METRICS and at:
        raise InputError(
            "{name} takes no parameter. Leave out '@{parameter}'.",
            "{name} 不带参数。请去掉 '@{parameter}'。",
            name=base,
            parameter=parameter,
        )
    if base in METRICS:
        return METRICS[base]
    if re.fullmatch(r"f\d{1,6}(\.\d+)?", name):
        return _of_family(FAMILIES["fbeta"], name[1:])
    for average in AVERAGES:
        rest = base.removeprefix(f"{average}_") if base.startswith(average) else base.removesuffix(f"_{average}")
        rate = _found(rest + at + parameter) if rest != base else None
        if isinstance(rate, CountMetric) and rate.needs_positive and can_be_averaged(rate):
            return METRICS.get(f"{average}_{rate.name}") or averaged(average, rate)
    return None


def _of_family(family: Family, parameter: str | None) -> Metric:
    if parameter is None and family.default is not None:
        metric = family.build(family.default)
        return dataclasses.replace(metric, title=_member(family, family.default).title) if family.default else metric
    number = float(parameter) if parameter and re.fullmatch(NAME, f"a@{parameter}") else math.nan
    if not (math.isfinite(number) and family.domain.holds(number)):
        raise InputError(
            "{name} takes {takes}, as in '{name}@{example:g}'.",
            "{name} 的参数应为{takes}，如 '{name}@{example:g}'。",
            name=family.name,
            takes=family.domain.description,
            example=family.example,
        )
    return _member(family, number)


def _member(family: Family, number: float) -> Metric:
    metric = family.build(number)
    if metric.name != family.name:  # It has spelt out its number itself, as F2 does.
        return METRICS.get(metric.name, metric)
    english, chinese = (f"{title}@{number:.12g}" for title in metric.title)
    return dataclasses.replace(metric, name=f"{family.name}@{number:.12g}", title=(english, chinese))
