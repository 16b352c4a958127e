"""Columns and files that do not play the roles that they were given."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tallymark.inputs.rows import PREDICTIONS, TRUTH, Key
from tallymark.messages.errors import InputError
from tallymark.messages.message import Option, Text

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


class FileHead(NamedTuple):
    """The first rows of one of some stacked files."""

    file: Text
    base_name: str
    truth: list[object]
    ids: list[object] | None
    groups: set[object]  # the values of the columns that tell its rows apart in the results


def refuse_same_rows(heads: Sequence[FileHead]) -> None:
    """Files that hold the same rows are several models, which stacking would pool into one."""
    for first, second in itertools.pairwise(heads):
        if first.groups & second.groups and (_same_by_id(first, second) or _same_in_order(first, second)):
            raise InputError(
                "{first} and {second} hold the same truth, so they look like two models and not parts of one table. "
                "Compare them with {option.id}, naming the column that pairs their rows, or pass {option.by:file}.",
                "{first} 与 {second} 的真实值相同，看起来是两个模型，而不是同一张表的两个部分。"
                "请用 {option.id} 指定用于配对的列来比较它们，或传入 {option.by:file}。",
                first=first.file,
                second=second.file,
            )


def _same_by_id(first: FileHead, second: FileHead) -> bool:
    if first.ids is None or second.ids is None or first.ids == second.ids or len(set(first.ids)) < len(first.ids):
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
    are_parts = first.base_name == second.base_name or _NUMBERED.match(first.base_name)
    if first.base_name != second.base_name and _WRITTEN_AS_A_PART.search(first.base_name):
        return False
    return not (are_parts and (is_sorted or rotates or len(truth) < 4 * LEAST_ROWS))
