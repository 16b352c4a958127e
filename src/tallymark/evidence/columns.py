"""Columns and files that do not play the roles that they were given."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tallymark.inputs.rows import PREDICTIONS, TRUTH, Key
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Option, Text

ID_NAMES = re.compile(
    r"(.*[ _.])?(id|idx|index)|row(index|id)?|example|sample|question|item|doc|.*编号|序号", re.IGNORECASE
)
REPEAT_NAMES = re.compile(r"(seed|repeat|repetition|rep|run|trial|epoch)(id)?|重复|种子")
LOSS_NAMES = re.compile(
    r"(?<![a-z])(?<!no_)(latency|loss|perplexity|ppl|nll|wer|cer)(?![a-z])|延迟|耗时|损失", re.IGNORECASE
)
RANK_NAMES = re.compile(r"(.*[ _.])?(rank|position)|名次|排名", re.IGNORECASE)
COUNT_NAMES = re.compile(r"n|counts?|cnt|freq|frequency|人数|频数|数量|样本数", re.IGNORECASE)
LEAST_ROWS = 8
LONGEST_PERIOD = 20
_WRITTEN_AS_A_PART = re.compile(r"(part|shard|chunk)[-_.]?\d", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*(fold|batch|split|rank)[-_. ]?)?\d", re.IGNORECASE)


def refuse_truth_as_prediction(named: Mapping[Key, Sequence[str]]) -> None:
    truths = set(named.get(TRUTH, ()))
    for (role, _), names in named.items():
        if role in PREDICTIONS and (both := truths.intersection(names)):
            raise InputError(
                "Column {column!r} is given as both {option.truth} and {role}, which would score the truth against "
                "itself. Name another column, or if the predictions are in another file, "
                "join the two with {option.id}.",
                "{column!r} 列同时被用作 {option.truth} 和 {role}，这等于拿真实值与自身比较。"
                "请另选一列；如果预测值在另一个文件中，请用 {option.id} 关联。",
                column=min(both),
                role=Option(role),
            )


def refuse_table_of_counts(column: str, truth: list[object], pred: list[object], counts: Array) -> None:
    """It has each pair of a truth and a prediction once, and most of the pairs that there could be."""
    pairs = set(zip(map(str, truth), map(str, pred), strict=True))
    truths, preds = ({pair[side] for pair in pairs} for side in (0, 1))
    is_crossed = len(truths) > 1 and len(truth) == len(pairs) >= max(1.5 * len(preds), len(truths) * len(preds) / 4)
    if is_crossed and (counts % 1 == 0).all() and counts.max() > 1:
        raise InputError(
            "Each pair of a truth and a prediction comes once, beside a column {column!r}, as in a table of counts. "
            "Pass {count}, or name the truth and the predictions to score the rows as they are.",
            "每种真实值与预测值的组合只出现一次，且有 {column!r} 列，看起来是计数表。请传入 {count}；"
            "如需按现有各行评估，请明确指定真实值和预测值的列。",
            column=column,
            count=Option("count", column),
        )


class FileHead(NamedTuple):
    """The first rows of one of some stacked files."""

    file: Text
    base_name: str
    truth: list[object]
    ids: list[object] | None  # if they are all different
    groups: set[object]  # the values of the columns that tell its rows apart in the results


class Sample(NamedTuple):
    """The first rows that share a value of some column."""

    truth: list[object]
    ids: list[object] | None
    is_whole: bool


def refuse_repeated_rows(samples: Sequence[Sample], column: str, id_column: str | None, names_models: bool) -> None:
    pairs = list(itertools.pairwise(samples))
    if not pairs or 2 * sum(_are_same_rows(*pair) for pair in pairs) <= len(pairs):
        return
    pairing = Option("id", id_column) if id_column else Option("id")
    of_models = Message(
        "To compare its models, pass {model_column} with {id}; to pool them, {option.model_column:none}.",
        "如需比较各模型，请传入 {model_column} 和 {id}；如需合并，请传入 {option.model_column:none}。",
        model_column=Option("model_column", column),
        id=pairing,
    )
    of_repeats = Message(
        "Pass {id} to say which rows are the same, and for repeated cross-validation {fold} too.",
        "请用 {id} 指明哪些行是同一个样本；重复的交叉验证还需传入 {fold}。",
        id=pairing,
        fold=Option("fold", column),
    )
    raise InputError(
        "The same rows come again for each value of column {column!r}, and pooling them would overstate the evidence. "
        "{remedy}",
        "同一批样本在 {column!r} 列的每个取值下重复出现，合并评估会夸大证据。{remedy}",
        column=column,
        remedy=of_models if names_models else of_repeats,
    )


def refuse_repeated_ids(sample: Sample, column: str) -> None:
    ids = sample.ids or []
    if 1.5 * (count := len(set(ids))) <= len(ids) and LEAST_ROWS <= count == len(
        set(zip(ids, sample.truth, strict=True))
    ):
        raise InputError(
            "The values of column {column!r} come again, and counting each row as new would overstate the evidence. "
            "Pass {id} to say which rows are the same, with further columns if it takes several.",
            "{column!r} 列的取值重复出现，把每一行都当作新样本会夸大证据。"
            "请传入 {id} 指明哪些行是同一个样本，必要时可用多列。",
            column=column,
            id=Option("id", column),
        )


def _are_same_rows(first: Sample, second: Sample) -> bool:
    """By id, if one fixes the truth. Else by a truth that is the same in order, or in sum."""
    if first.ids is not None and second.ids is not None:
        truth_of = dict(zip(first.ids, first.truth, strict=True))
        if len(truth_of) == len(set(zip(first.ids, first.truth, strict=True))) >= min(len(first.ids) / 20 + 2, 50):
            common = [
                truth_of[own] == truth for own, truth in zip(second.ids, second.truth, strict=True) if own in truth_of
            ]
            least = min(len(first.ids), len(second.ids)) / 2 if first.is_whole else 2 * LEAST_ROWS
            return len(common) >= max(least, 3) and sum(common) >= 0.95 * len(common)
    if first.truth[:1] == [None] and first.ids is None:  # Results per row leave nothing to go by but their number.
        return len(first.truth) == len(second.truth) >= LEAST_ROWS
    shorter = min(len(first.truth), len(second.truth))
    if shorter < LEAST_ROWS or len(set(first.truth)) < 2:
        return False
    return Counter(first.truth) == Counter(second.truth) or (
        shorter >= 100 and first.truth[:100] == second.truth[:100] and len(set(first.truth[:100])) > 1
    )


def refuse_same_rows(heads: Sequence[FileHead]) -> None:
    """Files that hold the same rows are several models, which stacking would pool into one."""
    for first, second in itertools.combinations(heads, 2):
        if first.groups & second.groups and (_same_by_id(first, second) or _same_in_order(first, second)):
            raise InputError(
                "{first} and {second} hold the same rows, so they look like two models and not parts of one table. "
                "Compare them with {option.id}, naming the column that pairs their rows, or pass {option.by:file}.",
                "{first} 与 {second} 含有相同的样本，看起来是两个模型，而不是同一张表的两个部分。"
                "请用 {option.id} 指定用于配对的列来比较它们，或传入 {option.by:file}。",
                first=first.file,
                second=second.file,
            )


def _same_by_id(first: FileHead, second: FileHead) -> bool:
    if first.ids is None or second.ids is None or first.ids == second.ids:
        return False
    truth_of = dict(zip(first.ids, first.truth, strict=True))
    pairs = [(truth_of[own], truth) for own, truth in zip(second.ids, second.truth, strict=True) if own in truth_of]
    return len(pairs) >= 2 * LEAST_ROWS and len(set(pairs)) > 1 and all(one == other for one, other in pairs)


def _same_in_order(first: FileHead, second: FileHead) -> bool:
    truth = first.truth
    if truth != second.truth or len(truth) < LEAST_ROWS or len(set(truth)) < 2 or first.ids != second.ids:
        return False
    # Equal folds of a sorted or a rotating truth are alike by design.
    is_sorted = len(list(itertools.groupby(truth))) == len(set(truth)) < len(truth) / 2
    rotates = any(truth[period:] == truth[:-period] for period in range(2, min(LONGEST_PERIOD, len(truth) // 2) + 1))
    stems = {re.sub(r"\d+", "0", head.base_name) for head in (first, second)}
    are_parts = len(stems) == 1 and (first.base_name == second.base_name or _NUMBERED.match(first.base_name))
    are_parts = are_parts and (first.ids is None or first.base_name != second.base_name)
    if first.base_name != second.base_name and _WRITTEN_AS_A_PART.search(first.base_name):
        return False
    return not (are_parts and (is_sorted or rotates or len(truth) < 4 * LEAST_ROWS))
