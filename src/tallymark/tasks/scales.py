"""Numbers that users give in a score's own units, where models differ in those units; and the bands of a score."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from tallymark.engine.tallies import present
from tallymark.formulas.ranking import flagged_at
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.messages.message import Option
from tallymark.tallies.scores import Scannable, Span

if TYPE_CHECKING:
    from tallymark.tasks.scoring_model import OneScore

Scored = TypeVar("Scored", bound="OneScore")

TENTHS = np.arange(1, 11) / 10 - 1e-12
UNLIKE_WIDTHS = 3


def _range(model: OneScore) -> tuple[float, float]:
    low, high = (0.0, 1.0) if model.has_probabilities else sorted(map(model.in_own_units, model.ends))
    return low, high


def _suits(number: float, model: OneScore, others: Sequence[OneScore]) -> bool:
    """Unless it is far more likely meant for another's scale."""
    low, high = _range(model)
    fitting = [other for other in others if _range(other)[0] <= number <= _range(other)[1]]
    if model not in fitting:
        return not fitting or (model.has_probabilities == fitting[0].has_probabilities and _overlap(model, fitting[0]))
    return high - low <= UNLIKE_WIDTHS or not any(other.has_probabilities for other in fitting)


def _overlap(first: OneScore, second: OneScore) -> bool:
    return max(_range(first)[0], _range(second)[0]) <= min(_range(first)[1], _range(second)[1])


def on_their_scales(numbers: Sequence[float], models: Sequence[Scored]) -> dict[Scored, list[float]]:
    """Each model's numbers: a probability is not for a score in points."""
    each = {model: [number for number in numbers if _suits(number, model, models)] for model in models}
    return {model: own for model, own in each.items() if own}


def require_on_a_scale(name: str, numbers: Sequence[float], models: Sequence[OneScore]) -> None:
    if all(model.has_probabilities for model in models) and (beyond := [each for each in numbers if each > 1]):
        raise InputError(
            "{given} has {number:g}, but the scores are probabilities. Write 5% as 0.05.",
            "{given} 中有 {number:g}，但分数是概率。5% 请写作 0.05。",
            given=Option(name),
            number=beyond[0],
        )


def require_one_scale(models: Sequence[OneScore]) -> None:
    """Of the models that share a fixed cut-off."""
    rule = models[0].data.options.rule if models else None
    if rule is None or rule.kind != "fixed":
        return
    sharing = [model for model in models if model.name not in dict(rule.by_model)]
    is_symmetric = rule.threshold == 0.5 and all(model.has_probabilities for model in sharing)
    for model in sharing:
        others = [other for other in sharing if other.is_lower != model.is_lower and not is_symmetric]
        if not _suits(rule.threshold, model, sharing):
            others = [other for other in sharing if _suits(rule.threshold, other, sharing)]
        others = others or [other for other in sharing if not _overlap(model, other)]
        if others:
            raise InputError(
                "{given} cannot be right for both {model} and {other}, whose scores are on different scales. "
                "Give each model its own, as in {example}.",
                "{model} 与 {other} 的分数刻度不同，不能共用 {given}。请分别指定，如 {example}。",
                given=Option("cutoff", rule.threshold),
                model=model.name,
                other=others[0].name,
                example=Option("cutoff", f"{others[0].name}={rule.threshold:g}"),
            )


def given_edges(model: OneScore, others: Sequence[OneScore]) -> Array | None:
    """The lowest score of each band but the last, falling and in the tally's units. None leaves its own deciles."""
    if edges := on_their_scales(model.data.options.bands, others).get(model):
        return np.sort(list(map(model.in_tally_units, edges)))[::-1]
    if model.data.reference is None:
        return None
    base = model.reference_scores
    found = np.concatenate(base.scan(partial(_crossings, TENTHS[:-1] * sum(base.totals()["weight"]))))
    return np.unique(found[found > base.ends()[0]])[::-1]


def _crossings(levels: Array, span: Span) -> Array:
    thresholds, tp, fp = span.steps()
    running = tp + fp
    return thresholds[running.searchsorted(levels[(levels > running[0]) & (levels <= running[-1])])]


def in_bands(tally: Scannable | None, edges: Array) -> Array:
    """The weight of the positives and of the negatives in each band."""
    return np.diff(flagged_at(np.append(edges, -np.inf)).over(present(tally))[0], prepend=0).clip(0)


def stability_index(actual: Array, expected: Array, rows: float, expected_rows: float) -> float:
    """From the weight in each band. An empty band counts as half a row."""
    is_used = (actual > 0) | (expected > 0)
    now, before = (
        np.where(each > 0, each / each.sum(), 0.5 / count)[is_used]
        for each, count in ((actual, rows), (expected, expected_rows))
    )
    return float(((now - before) * np.log(now / before)).sum())
