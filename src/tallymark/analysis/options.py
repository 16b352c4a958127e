"""The options of an evaluation, checked before any row is read."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, get_args

from tallymark.analysis.cutoff_rules import Rule, parse_rule
from tallymark.analysis.limits import MOST_RESAMPLES
from tallymark.catalogue import Metric, metric_named
from tallymark.inputs.complaints import OptionError, listed
from tallymark.inputs.labels import label_list
from tallymark.messages import LANGUAGES
from tallymark.records import Label, Task


@dataclass
class Options:
    """See `tallymark.evaluate`. Lists become tuples, so that two sets of options can be compared."""

    task: Task | None = None
    positive: Label | None = None
    labels: Any = None
    lower_is_positive: Any = ()
    missing: str = "error"
    metrics: Any = None
    cutoff: float | str | Metric | None = None
    cost_fp: float | None = None
    cost_fn: float | None = None
    confidence: float | None = 0.95
    interval: str = "analytic"
    resamples: int = 1000
    seed: int = 0
    lang: str = "en"
    also: tuple[Metric, ...] = ()  # metrics that checks will ask for
    rule: Rule | None = field(init=False, compare=False)

    def __post_init__(self) -> None:
        require_choice("task", self.task, (*get_args(Task), None))
        require_choice("missing", self.missing, ("error", "drop"))
        require_choice("interval", self.interval, ("analytic", "bootstrap"))
        require_choice("lang", self.lang, LANGUAGES)
        if self.confidence is not None and not (isinstance(self.confidence, Real) and 0 < self.confidence < 1):
            raise OptionError(f"confidence={self.confidence!r} is out of range. Pass a share such as 0.95.")
        _require_whole("resamples", self.resamples, 2, MOST_RESAMPLES)
        _require_whole("seed", self.seed, 0, math.inf)
        if hasattr(self.positive, "item"):
            self.positive = self.positive.item()  # type: ignore[union-attr]
        if not isinstance(self.positive, str | int | float | None):
            raise OptionError(f"positive={self.positive!r} is not a label. Pass one number, boolean or string.")
        if self.labels is not None:
            self.labels = tuple(label_list(self.labels).tolist())
            if len(set(self.labels)) < max(len(self.labels), 2):
                raise ValueError(f"labels= must list two or more classes once each, but has {listed(self.labels)}.")
        if self.lower_is_positive is not True:
            self.lower_is_positive = as_names(self.lower_is_positive or (), "lower_is_positive")
        if self.metrics is not None:
            self.metrics = _as_metrics(self.metrics)
            if not self.metrics:
                raise ValueError("metrics= is empty. Name at least one metric, or leave it out.")
        self.rule = parse_rule(self.cutoff, self.cost_fp, self.cost_fn)

    @classmethod
    def of(cls, given: dict[str, Any], caller: str) -> Options:
        """For callers that take them as `**options`."""
        known = [option.name for option in fields(cls) if option.name not in ("also", "rule")]
        if unknown := [name for name in given if name not in known]:
            raise OptionError(f"{caller} does not take {unknown[0]}=. Its options are {', '.join(known)}.")
        return cls(**given)

    def is_lower(self, model: str) -> bool:
        return self.lower_is_positive is True or model in self.lower_is_positive

    @property
    def asked(self) -> tuple[Metric, ...]:
        return (*(self.metrics or ()), *self.also)

    def wants(self, *defaults: Metric) -> bool:
        """Whether any of these metrics, which are given by default, is to be given."""
        return self.metrics is None or any(metric in self.asked for metric in defaults)


def _as_metrics(given: Any) -> tuple[Metric, ...]:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    metrics: dict[Metric, Metric] = {}
    for item in items:
        metric = item if isinstance(item, Metric) else metric_named(item)
        if metrics.setdefault(metric, metric) is not metric and isinstance(item, Metric):
            raise ValueError(f"Two metrics are called {metric.name!r}. Give each its own name.")
    return tuple(metrics)


def require_choice(name: str, value: Any, allowed: tuple[Any, ...]) -> None:
    if not (isinstance(value, str | None) and value in allowed):
        raise OptionError(f"{name}={value!r} is not an option. Choose from {listed(filter(None, allowed))}.")


def _require_whole(name: str, value: Any, low: int, high: float) -> None:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        limit = f" to {high:,}" if high < math.inf else " up"
        raise OptionError(f"{name}={value!r} is out of range. Pass a whole number from {low}{limit}.")


def as_names(given: Any, option: str) -> tuple[str, ...]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(name, str) for name in names):
        raise OptionError(f"{option}= takes a name or a list of names, but got {given!r}.")
    return tuple(dict.fromkeys(names))
