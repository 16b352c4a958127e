"""Labels that differ only by case, width or a final full stop: one class or two is for the user to say."""

from __future__ import annotations

from collections.abc import Iterable

from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import Message, Text
from tallymark.sources.layout import LabelCase

_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


def fold_label(label: str) -> str:
    """Without what people and language models vary by accident. Full-width letters come from a Chinese keyboard."""
    narrow = label.translate(_NARROW).casefold()
    return narrow.removesuffix(".").removesuffix("。") or narrow


class Spellings:
    """The first spelling of every label seen so far."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def clash(self, labels: Iterable[str]) -> tuple[str, str] | None:
        """Take in labels. Return the first that was spelled otherwise before, after that earlier spelling."""
        for label in labels:
            if (earlier := self._first.setdefault(fold_label(label), label)) != label:
                return earlier, label
        return None


def clash_error(earlier: str, later: str, where: Text = "") -> InputError:
    if earlier.casefold() == later.casefold():
        difference = Message("case", "大小写")
    else:
        difference = Message("case, character width or a final full stop", "大小写、全半角或末尾句号")
    return InputError(
        "The labels {earlier} and {later}{where} differ only by {difference}. "
        "Use {option.label_case:fold} to make them one class, or {option.label_case:keep} to keep them apart.",
        "标签 {earlier} 和 {later}{where} 只有 {difference} 不同。"
        "请用 {option.label_case:fold} 将其合并为一个类别，或用 {option.label_case:keep} 保留为不同类别。",
        earlier=quoted(earlier),
        later=quoted(later),
        where=where,
        difference=difference,
    )


def check_label_case(labels: Iterable[str], label_case: LabelCase) -> None:
    """Refuse labels that differ only by case, unless `label_case` has settled it."""
    if label_case is None and (clash := Spellings().clash(labels)):
        raise clash_error(*clash)
