"""Scores that do not mean what they would be taken to mean."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tallymark.formulas.ranking import ROC_AUC
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_blocks
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message, Option, Text
from tallymark.records import Label
from tallymark.tallies.confusion import LabelTally
from tallymark.tallies.scores import Scannable

if TYPE_CHECKING:
    from tallymark.engine.data import TalliedData

SUM_TOLERANCE = 0.011  # two probabilities, each rounded to two decimals
LEAST_ROWS = 5
AGREEING = 0.9  # the share of rows on which a prediction and its highest score are expected to agree
SAMPLED_ROWS = 1 << 16  # of each batch


def sampled(rows: int) -> slice:
    return slice(None, None, rows // SAMPLED_ROWS | 1)


def rows_off_probabilities(table: Array) -> Array:
    """Those that leave 0 to 1, or miss a sum of 1 by more than their rounding explains. NaN passes."""
    return np.flatnonzero(np.concatenate(map_blocks(_is_off, table)))


def _is_off(table: Array) -> Array:
    gaps = np.abs(np.einsum("ij->i", table, dtype=np.float64) - 1)
    if (is_off := gaps > SUM_TOLERANCE).any():
        for scale in (1e2, 1e3, 1e4, 1e5):
            is_rounded = (np.abs(table * scale - np.rint(table * scale)) < 1e-2).all(axis=1)
            is_off &= ~(is_rounded & (gaps <= min(table.shape[1] * 0.5 / scale, 0.25)))
    if not (table.min() >= 0 and table.max() <= 1):
        is_off |= ((table < 0) | (table > 1)).any(axis=1)
    return is_off


def not_probabilities(title: Text, place: Text, row: Array) -> InputError:
    return InputError(
        "{title} does not hold probabilities: "
        "at {place} they run from {low:.3g} to {high:.3g} and add up to {total:.3g}. "
        "Pass {option.score_kind:logit} for logits or log-probabilities, "
        "or {option.score_kind:raw} to rank each column "
        "as it is.",
        "{title} 不是概率：在 {place}，取值从 {low:.3g} 到 {high:.3g}，总和为 {total:.3g}。"
        "如果是 logit 或对数概率，请传入 {option.score_kind:logit}；"
        "如果按原值排序即可，请传入 {option.score_kind:raw}。",
        title=title,
        place=place,
        low=row.min(),
        high=row.max(),
        total=row.sum(dtype=np.float64),
    )


def refuse_probabilities_as_logits(table: Array, title: Text) -> None:
    """Their softmax would be flatter than they are. Ten rows of logits do not all add up to 1."""
    if len(head := table[:100]) >= 2 * LEAST_ROWS and not np.isnan(head).any() and not _is_off(head).any():
        raise InputError(
            "{title} already holds probabilities, so they are no logits. "
            "Leave out {option.score_kind}, or give it only for the models that need it, as {example}.",
            "{title} 已经是概率，而不是 logit。请去掉 {option.score_kind}，或只为需要的模型指定，如 {example}。",
            title=title,
            example=Option("score_kind", "NAME=logit"),
        )


class ScoresByLabel(NamedTuple):
    """The range of a score in the rows that were predicted positive, and in the others."""

    rows: int
    lows: tuple[float, float]
    highs: tuple[float, float]

    @classmethod
    def of(cls, is_flagged: Array, scores: Array) -> ScoresByLabel:
        flagged, others = scores[is_flagged].astype(np.float64), scores[~is_flagged].astype(np.float64)
        lows = flagged.min(initial=math.inf), others.min(initial=math.inf)
        return cls(len(scores), lows, (flagged.max(initial=-math.inf), others.max(initial=-math.inf)))

    @classmethod
    def merge(cls, parts: Sequence[ScoresByLabel]) -> ScoresByLabel:
        rows, lows, highs = zip(*parts, strict=True)
        return cls(sum(rows), tuple(np.min(lows, axis=0)), tuple(np.max(highs, axis=0)))


def could_be_confidence(scores: ScoresByLabel) -> bool:
    """No cut-off on the score gives the labels, and the lowest scores of the two labels add up to certainty."""
    (flagged_low, other_low), highest = scores.lows, max(scores.highs)
    certain = 100 if 95 <= highest <= 100 else 1
    if scores.rows < 2 * LEAST_ROWS or highest > certain or min(scores.lows) < 0 or math.isinf(other_low):
        return False
    if math.isinf(flagged_low):
        return other_low >= certain / 2
    return scores.highs[1] > flagged_low and flagged_low + other_low >= certain * (1 - SUM_TOLERANCE)


def refuse_misread_scores(data: TalliedData) -> None:
    score_classes = dict(data.task.score_classes)
    for model, own in data.whole.models.items():
        if own.scores_by_label is not None and could_be_confidence(own.scores_by_label):
            raise InputError(
                "{title} is high whichever label was predicted, so it looks like the confidence in that label. "
                "Pass {option.score_kind:confidence}, "
                "or {option.score_kind:probability} if it is that of the positive class.",
                "无论预测为哪个类别，{title} 都很高，看起来是对所预测类别的置信度。"
                "请传入 {option.score_kind:confidence}；"
                "如果它确实是正类的概率，请传入 {option.score_kind:probability}。",
                title=data.schema.titles["score", model],
            )
        if own.scores is not None and own.labels is None and data.options.score_kind(model) is None:
            _refuse_lone_confidence(own.scores, model)
        if model in score_classes:
            _refuse_other_order(data, model, list(score_classes[model]), own.winners)
    _refuse_logits_beside_probabilities(data)


def _refuse_lone_confidence(scores: Scannable, model: str) -> None:
    """Without its label, a confidence fills the range from 0.5 to 1 and ranks the classes poorly."""
    low, high = scores.ends()
    fills_upper_half = 0.5 <= low <= 0.55 and 0.9 <= high <= 1
    if fills_upper_half and min(scores.totals()["rows"]) >= 3 * LEAST_ROWS and ROC_AUC.over(scores) < 0.7:
        raise InputError(
            "The scores of {model!r} fill the range from 0.5 to 1, "
            "so they look like the confidence in a predicted label. "
            "Name that label's column with {option.pred} and pass {option.score_kind:confidence}, "
            "or pass {option.score_kind:probability} if they are of the positive class.",
            "{model!r} 的分数都在 0.5 至 1 之间，看起来是对所预测标签的置信度。"
            "请用 {option.pred} 指定预测标签的列，并传入 {option.score_kind:confidence}；"
            "如果它确实是正类的分数，请传入 {option.score_kind:probability}。",
            model=model,
        )


def _refuse_other_order(data: TalliedData, model: str, classes: list[Label], winners: LabelTally | None) -> None:
    """`winners` counts the class of each row's highest score against its predicted label."""
    is_assumed = data.options.labels is None and ("class_scores", model) not in data.schema.column_names
    categories = [label for name in data.schema.class_order for label in classes if str(label) == name]
    if winners is not None and (order := _order_shown(classes, winners)) is not None:
        because = Message("the predictions agree with", "与预测值一致的顺序是")
    elif is_assumed and len(categories) == len(classes):
        order, because = categories, Message("the truth's categories are in", "真实值的类别顺序是")
    else:
        return
    if order != classes:
        raise InputError(
            "The columns of {title} would be read as {classes}, but {because} the order {order}. {remedy}",
            "{title} 的各列会被依次当作 {classes}，但{because} {order}。{remedy}",
            title=data.schema.titles["class_scores", model],
            classes=listed(classes),
            because=because,
            order=listed(order),
            remedy=Message(
                "Pass {option.labels} with the class of each column.", "请用 {option.labels} 依次给出每一列的类别。"
            ),
        )


def _order_shown(classes: list[Label], winners: LabelTally) -> list[Label] | None:
    """The label that goes with each column, if there clearly is one."""
    labels, counts = winners.labels.tolist(), winners.sums.count
    cells = sorted(zip(counts.tolist(), winners.truth.tolist(), winners.pred.tolist(), strict=True))
    commonest = {labels[column]: (labels[pred], count) for count, column, pred in cells}
    shown = {column: pred for column, (pred, _) in commonest.items()}
    moved = sum(count for column, (pred, count) in commonest.items() if pred != column)
    is_clear = sum(count for _, count in commonest.values()) >= AGREEING * counts.sum()
    if not is_clear or len(set(shown.values())) < len(shown) or not set(shown.values()) <= set(classes):
        return None
    if moved and (moved < LEAST_ROWS or len(shown) < 2):  # One label for all rows comes of a high cut-off, too.
        return None
    unseen = iter(label for label in classes if label not in shown.values())
    return [shown[label] if label in shown else next(unseen) for label in classes]


def _refuse_logits_beside_probabilities(data: TalliedData) -> None:
    """A sigmoid puts probabilities between 0.5 and 0.73, where no model's logits all land."""
    ends = {
        model: sorted(map(abs, own.scores.ends()))
        for model, own in data.whole.models.items()
        if own.scores is not None
        and dict(data.options.score_kinds).keys() == {""}
        and data.options.score_kind(model) == "logit"
    }
    narrow = [model for model, (low, high) in ends.items() if low >= 0.5 and high <= 1 / (1 + math.exp(-1))]
    if narrow and data.whole.size.rows >= 4 * LEAST_ROWS:
        raise InputError(
            "The scores of {model!r} lie within 0 and 1, so they look like probabilities and not logits. "
            "Leave out {option.score_kind}, or give it for each model that needs it, as {example}.",
            "{model!r} 的分数介于 0 与 1 之间，看起来是概率而不是 logit。"
            "请去掉 {option.score_kind}，或只为需要的模型指定，如 {example}。",
            model=narrow[0],
            example=Option("score_kind", f"{next((model for model in ends if model not in narrow), 'NAME')}=logit"),
        )
