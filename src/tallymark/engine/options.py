"""The options of an evaluation, checked before any row is read."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Literal, get_args

from tallymark.catalogue import Metric, metric_named
from tallymark.catalogue.menus import EVERY_DEFAULT
from tallymark.engine.cutoff_rules import Rule, number_or_nan, parse_rule
from tallymark.engine.limits import MOST_RESAMPLES, MOST_THRESHOLDS
from tallymark.inputs.labels import label_list
from tallymark.inputs.words import spelled
from tallymark.messages.errors import InputError, OptionError, listed
from tallymark.messages.message import LANGUAGES, Message, Option
from tallymark.records import Label, TaskName

TASK_NAMES = get_args(TaskName)
SCORE_KINDS = ("logit", "confidence", "raw", "probability")

Cutoffs = float | str | Metric | Mapping[str, float | str | Metric] | Sequence[str] | None


@dataclass(frozen=True)
class Options:
    """See `tallymark.evaluate`. Lists have become tuples, so that two sets of options can be compared."""

    task: TaskName | None = None
    positive: Label | None = None
    labels: tuple[Label, ...] | None = None
    lower_is_positive: tuple[str, ...] | Literal[True] = ()
    score_kinds: tuple[tuple[str, str], ...] = ()  # by model, where "" stands for all
    tags: str | None = None
    lower_is_better: bool = False
    baseline: str | None = None
    missing: str = "error"
    unknown: tuple[str, ...] = ()  # truths that are not known yet, as text
    bands: tuple[float, ...] = ()
    prevalence: float | None = None
    title: str | None = None
    metrics: tuple[Metric, ...] | None = None
    rule: Rule | None = None
    confidence: float | None = 0.95
    interval: str = "analytic"
    resamples: int = 1000
    seed: int = 0
    lang: str = "en"
    numbers_rows: bool = False  # Each row carries its place in the input.
    for_checks: tuple[Metric, ...] = ()  # metrics to give as well
    of_analyses: Mapping[str, object] = field(default_factory=dict)  # those that only one analysis reads

    def is_lower(self, model: str) -> bool:
        return self.lower_is_positive is True or model in self.lower_is_positive

    def rule_of(self, model: str) -> Rule | None:
        return self.rule and self.rule.of(model)

    @property
    def has_costs(self) -> bool:
        return self.rule is not None and self.rule.has_costs

    @property
    def needs_truth(self) -> bool:
        return not self.metrics or any(metric.reads != "score_alone" for metric in self.asked)

    def score_kind(self, model: str) -> str | None:
        kinds = dict(self.score_kinds)
        return kinds.get(model, kinds.get(""))

    @property
    def asked(self) -> tuple[Metric, ...]:
        return (*(self.metrics or ()), *self.for_checks)

    def wants(self, kind: type[Metric]) -> bool:
        """Whether some metric of this kind is to be given, if the task has one."""
        return any(isinstance(metric, kind) for metric in (*(self.metrics or EVERY_DEFAULT), *self.for_checks))


def checked_options(
    *,
    task: TaskName | None = None,
    positive: Label | None = None,
    labels: Sequence[Label] | None = None,
    lower_is_positive: bool | str | Sequence[str] = False,
    score_kind: str | Mapping[str, str] | None = None,
    tags: str | None = None,
    lower_is_better: bool = False,
    baseline: str | None = None,
    missing: str = "error",
    metrics: str | Metric | Sequence[str | Metric] | None = None,
    unknown: Label | Sequence[Label] | None = None,
    bands: Sequence[float] | None = None,
    prevalence: float | None = None,
    title: str | None = None,
    cutoff: Cutoffs = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    confidence: float | None = 0.95,
    interval: str = "analytic",
    resamples: int = 1000,
    seed: int = 0,
    lang: str = "en",
) -> Options:
    require_choice("lang", lang, LANGUAGES)
    require_choice("task", task, (*TASK_NAMES, None))
    require_choice("missing", missing, ("error", "drop"))
    require_choice("interval", interval, ("analytic", "bootstrap"))
    if confidence is not None and not (isinstance(confidence, Real) and 0 < confidence < 1):
        raise out_of_range("confidence", confidence, Message("a share such as 0.95", "一个比例，如 0.95"))
    if tags is not None and not (isinstance(tags, str) and tags and not tags.isalpha()):
        raise out_of_range("tags", tags, Message("the separator, such as '|'", "分隔符，如 '|'"))
    if lower_is_better not in (True, False):
        raise out_of_range("lower_is_better", lower_is_better, Message("True or False", " True 或 False"))
    if prevalence is not None and not (isinstance(prevalence, Real) and 0 < prevalence < 1):
        raise out_of_range("prevalence", prevalence, Message("a share such as 0.02", "一个比例，如 0.02"))
    require_whole("resamples", resamples, 2, MOST_RESAMPLES)
    require_whole("seed", seed, 0, math.inf)
    return Options(
        task=task,
        positive=_as_label(positive),
        labels=None if labels is None else as_classes(labels),
        lower_is_positive=True if lower_is_positive is True else _as_names(lower_is_positive or ()),
        score_kinds=_as_score_kinds(score_kind),
        tags=tags,
        lower_is_better=bool(lower_is_better),
        baseline=None if baseline is None else str(baseline),
        missing=missing,
        unknown=() if unknown is None else tuple(map(_as_text, one_or_many(unknown))),
        bands=() if bands is None else tuple(sorted(as_scores("bands", bands))),
        prevalence=prevalence and float(prevalence),
        title=None if title is None else str(title),
        metrics=None if metrics is None else _as_metrics(metrics),
        rule=parse_rule(cutoff, cost_fp, cost_fn),
        confidence=confidence,
        interval=interval,
        resamples=resamples,
        seed=seed,
        lang=lang,
    )


def one_or_many(given: object) -> list[object]:
    is_one = isinstance(given, str) or getattr(given, "ndim", 1) == 0
    return list(given) if isinstance(given, Iterable) and not is_one else [given]


def between_commas(text: str) -> list[str]:
    """Also the full-width ones of a Chinese keyboard."""
    return [part.strip() for part in re.split("[,，、]", text)]


def as_scores(name: str, given: object) -> tuple[float, ...]:
    """The command gives text, in which commas may separate several."""
    items = [
        part for item in one_or_many(given) for part in (between_commas(item) if isinstance(item, str) else [item])
    ]
    for item in items:
        if isinstance(item, bool) or not math.isfinite(number_or_nan(item)):
            raise OptionError(
                "{given} has {item!r}, which is no finite number. Pass scores to cut at, such as 0.1.",
                "{given} 中的 {item!r} 不是有限的数值。请传入作为分界的分数，如 0.1。",
                given=Option(name),
                item=item,
            )
    if not 0 < len(items) <= MOST_THRESHOLDS:
        raise OptionError(
            "{given} has {count:,} values. Pass from 1 to {most:,}.",
            "{given} 有 {count:,} 个值。请传入 1 至 {most:,} 个。",
            given=Option(name),
            count=len(items),
            most=MOST_THRESHOLDS,
        )
    return tuple(dict.fromkeys(map(number_or_nan, items)))


def _as_text(label: object) -> str:
    return "" if label is None or label != label else str(spelled(_as_label(label))).strip()


def by_model(given: object) -> dict[str, object]:
    """From a dict, or from items of which each is `value` for all models or `model=value`, as flags give them."""
    if isinstance(given, Mapping):
        return {str(model): value for model, value in given.items()}
    return dict(item.rpartition("=")[::2] if isinstance(item, str) else ("", item) for item in one_or_many(given))


def _as_score_kinds(given: object) -> tuple[tuple[str, str], ...]:
    kinds = {} if given is None else by_model(given)
    for kind in kinds.values():
        require_choice("score_kind", kind, SCORE_KINDS)
    return tuple((model, str(kind)) for model, kind in kinds.items())


def _as_label(given: object) -> Label | None:
    label = given.item() if hasattr(given, "item") and getattr(given, "ndim", 0) == 0 else given
    if not isinstance(label, str | int | float | None):
        raise OptionError(
            "{given} is not a label. Pass one number, boolean or string.",
            "{given} 不是标签。请传入一个数字、布尔值或字符串。",
            given=Option("positive", label),
        )
    return label


def as_classes(given: Sequence[Label]) -> tuple[Label, ...]:
    labels = tuple(label_list(given).tolist())
    if len(set(labels)) < max(len(labels), 2):
        raise InputError(
            "{option.labels} must list two or more classes once each, but has {labels}.",
            "{option.labels} 必须列出至少两个类别且不重复，实际为 {labels}。",
            labels=listed(labels),
        )
    return labels


def _as_names(given: object) -> tuple[str, ...]:
    items = one_or_many(given)
    if len(names := [item for item in items if isinstance(item, str)]) < len(items):
        raise OptionError(
            "{option.lower_is_positive} takes a name or a list of names, but got {given!r}.",
            "{option.lower_is_positive} 应为名称或名称列表，实际为 {given!r}。",
            given=given,
        )
    return tuple(dict.fromkeys(names))


def _as_metrics(given: object) -> tuple[Metric, ...]:
    metrics: dict[Metric, Metric] = {}
    for item in one_or_many(given):
        metric = item if isinstance(item, Metric) else metric_named(item)
        if metrics.setdefault(metric, metric) is not metric and isinstance(item, Metric):
            raise InputError(
                "Two metrics are called {name!r}. Give each its own name.",
                "有两个指标都叫 {name!r}。请分别命名。",
                name=metric.name,
            )
    if not metrics:
        raise InputError(
            "{option.metrics} is empty. Name at least one metric, or leave it out.",
            "{option.metrics} 为空。请至少指定一个指标，或省略该选项。",
        )
    return tuple(metrics)


def require_choice(name: str, value: object, allowed: tuple[str | None, ...]) -> None:
    if not (isinstance(value, str | None) and value in allowed):
        raise OptionError(
            "{given} is not an option. Choose from {allowed}.",
            "{given} 不是有效的取值。可选：{allowed}。",
            given=Option(name, value),
            allowed=listed(filter(None, allowed)),
        )


def require_whole(name: str, value: object, low: int, high: float) -> None:
    if isinstance(value, Integral) and low <= int(value) <= high:
        return
    if math.isinf(high):
        raise out_of_range(name, value, Message("a whole number from {low} up", "不小于 {low} 的整数", low=low))
    wanted = Message("a whole number from {low} to {high:,}", "介于 {low} 与 {high:,} 之间的整数", low=low, high=high)
    raise out_of_range(name, value, wanted)


def out_of_range(name: str, value: object, wanted: Message) -> OptionError:
    given = Option(name, value)
    return OptionError(
        "{given} is out of range. Pass {wanted}.", "{given} 超出范围。请传入{wanted}。", given=given, wanted=wanted
    )
