"""Text that would pass for classes, but is missing values, lists or numbers."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from tallymark.inputs.rows import TRUTH
from tallymark.inputs.words import MISSING_LABELS
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Option, Text

if TYPE_CHECKING:
    from tallymark.engine.data import TalliedData
    from tallymark.engine.options import Options
    from tallymark.engine.schema import Schema
    from tallymark.engine.values import ValueSummary

SEPARATORS = "|;,；，、"
_DECORATED = re.compile(r"(\D{0,12}?)([-+]?\d[\d,. ]*(?<=\d))(\D{0,12})")


def missing_words(labels: Sequence[str], declared: Collection[object]) -> set[str]:
    """Those of a column's labels that mean "no value"."""
    words = set(MISSING_LABELS.intersection(labels)).difference(declared)
    if "None" in words and (len(labels) == 1 or any(each.istitle() and each not in words for each in labels)):
        words.remove("None")  # It is spelt like its fellows, as in None, Mild and Severe.
    return words


def refuse_words_read_both_ways(data: TalliedData) -> None:
    """Whether None is a class depends on the labels beside it, which one batch may not show."""
    declared = (*(data.options.labels or ()), data.options.positive)
    if (truth := data.values.columns.get(TRUTH)) is not None and truth.text:
        labels = list(map(str, truth.values))
        for word in missing_words(labels, declared) | data.left_out.missing_words.intersection(labels):
            raise InputError(
                "{word!r} could be a class or a missing value. "
                "List every class in {option.labels}, or leave those rows out with {option.where}.",
                "{word!r} 既可能是类别，也可能是缺失值。"
                "请用 {option.labels} 列出全部类别，或用 {option.where} 排除这些行。",
                word=word,
            )


def refuse_false_classes(values: ValueSummary, schema: Schema, options: Options) -> None:
    """`task=` or `labels=` says that they are classes after all."""
    truth = values.columns[TRUTH]
    if not truth.text or options.task is not None or options.labels is not None:
        return
    labels = {key: sorted(map(str, column.values)) for key, column in values.columns.items() if column.text}
    everything = sorted({label for own in labels.values() for label in own})
    for separator in SEPARATORS:
        if examples := _sets_among(everything, separator):
            raise InputError(
                "The labels look like sets, such as {examples}. "
                "Pass {tags} to score each label, or {option.task:multiclass} if each cell is one class.",
                "这些标签看起来是集合，如 {examples}。请传入 {tags} 逐个标签评估；"
                "如果每个单元格就是一个类别，请传入 {option.task:multiclass}。",
                examples=listed(examples[:2]),
                tags=Option("tags", separator),
            )
    is_scattered = len(everything) > 1.5 * len(truth.values) > 3
    if _are_quantities(labels[TRUTH], truth.many, is_scattered):
        raise _decorated(schema.titles[TRUTH], labels[TRUTH])


def _sets_among(labels: list[str], separator: str) -> list[str]:
    """In a path such as `sport|tennis`, each part keeps its place. In sets, parts turn up in several."""
    split = {label: [part.strip() for part in label.split(separator)] for label in labels}
    compound = [
        label for label, parts in split.items() if len(parts) > 1 and not re.search(r"\d,\d{3}\b|^[(\[]", label)
    ]
    places = defaultdict(set)
    for parts in split.values() if compound else ():
        for place, part in enumerate(parts):
            places[part].add(place)
    moving = [label for label in compound if any(len(places[part]) > 1 for part in split[label])]
    return moving if 2 * len(moving) >= len(compound) else []


def _are_quantities(labels: list[str], are_many: bool, is_scattered: bool) -> bool:
    """Numbers with one or two decorations between them, of a kind or in a variety that classes do not have."""
    parts = [match.groups() for label in labels if (match := _DECORATED.fullmatch(label))]
    dressings = {(before.strip("-+ "), after.strip()) for before, _, after in parts}
    if len(parts) < 0.9 * len(labels) or len(dressings) > 4 or dressings == {("", "")}:
        return False
    if any(re.search(r"[^\W\d]$|[_-]$", before) and not re.fullmatch("[A-Z]{3}", before) for before, _ in dressings):
        return False  # Codes such as class_7 and E11.9.
    is_money = any(unicodedata.category(letter) == "Sc" for pair in dressings for letter in "".join(pair))
    is_measured = is_money or any(re.search(r"[.,]", number) for _, number, _ in parts)
    has_unit = all(after and not before for before, after in dressings)
    return (are_many and (is_measured or has_unit)) or (is_scattered and is_measured)


def _decorated(title: Text, labels: list[str]) -> InputError:
    return InputError(
        "{title} holds numbers with signs or units, such as {examples}, which would each count as a class. "
        "Remove those from the truth and the predictions, or pass {option.task:multiclass} if they are classes.",
        "{title} 是带符号或单位的数字，如 {examples}，每个取值都会被当作一个类别。"
        "请从真实值和预测值中去掉这些符号；如果它们确实是类别，请传入 {option.task:multiclass}。",
        title=title,
        examples=listed(labels[:2]),
    )
