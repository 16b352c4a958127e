"""Logits and confidences become probabilities."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.inputs.column import Column
from tallymark.inputs.labels import is_label
from tallymark.inputs.numbers import extent
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_blocks
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message, Option
from tallymark.records import Label
from tallymark.tasks.assumptions import about_models

if TYPE_CHECKING:
    from tallymark.tasks.base import Columns
    from tallymark.tasks.model import Model


def check_score_kinds(schema: Schema, options: Options, scoring_preds: Sequence[str]) -> None:
    scored = [*schema.having("score"), *schema.having("class_scores"), *scoring_preds]
    for model, _ in options.score_kinds:
        if not scored or model not in ("", *scored):
            choices = Message("Choose from {names}.", "可选：{names}。", names=listed(scored))
            raise InputError(
                "{option.score_kind} is for models that give scores of classes. {choices}",
                "{option.score_kind} 仅适用于给出类别分数的模型。{choices}",
                choices=choices if scored else Message("There is none here.", "这里没有这样的模型。"),
            )
    for model in scored:
        has_both = ("pred", model) in schema.titles and ("score", model) in schema.titles
        if options.score_kind(model) == "confidence" and (options.is_lower(model) or not has_both):
            raise InputError(
                "{given} is the confidence in a predicted label, so {model!r} needs {option.pred} and {option.score}, "
                "and no {option.lower_is_positive}.",
                "{given} 表示对所预测标签的置信度，因此 {model!r} 需要 {option.pred} 和 {option.score}，"
                "且不能使用 {option.lower_is_positive}。",
                given=Option("score_kind", "confidence"),
                model=model,
            )


def sigmoid(logits: Array) -> Array:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(np.negative(logits, dtype=np.float64)))


def softmax(logits: Array) -> Array:
    powers = np.exp(np.subtract(logits, logits.max(axis=1, keepdims=True), dtype=np.float64))
    return np.divide(powers, np.einsum("ij->i", powers)[:, None], out=powers)


def without_logits(columns: Columns, options: Options, of_table: Callable[[Array], Array]) -> Columns:
    return columns | {
        (role, model): Column(np.concatenate(map_blocks(sigmoid if role == "score" else of_table, column.values)))
        for (role, model), column in columns.items()
        if role in ("score", "class_scores") and options.score_kind(model) == "logit"
    }


def from_confidence(confidence: Array, pred: Column, positive: Label, model: str) -> Column:
    """The probability of the positive class."""
    low, high = extent(confidence, model)
    if low < 0 or high > 1:
        raise InputError(
            "The confidence of {model!r} reaches {value:g}. Pass it as a share from 0 to 1.",
            "{model!r} 的置信度达到 {value:g}。请传入 0 至 1 之间的比例。",
            model=model,
            value=low if low < 0 else high,
        )
    # Rounding keeps 1 - 0.7 tied with 0.3.
    other = np.subtract(1, confidence, dtype=np.float64).round(15 if confidence.itemsize == 8 else 7)
    return Column(np.where(is_label(pred, positive), confidence, other.astype(np.result_type(confidence, np.float32))))


def about_kinds(options: Options, scored: Sequence[Model]) -> Iterator[Message]:
    return about_models(logits=[model.name for model in scored if options.score_kind(model.name) == "logit"])
