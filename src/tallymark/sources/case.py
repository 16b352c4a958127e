"""Labels that differ only by case, width or a final full stop: one class or two is for the user to say."""

from __future__ import annotations

from collections.abc import Iterable

from tallymark.sources.layout import LabelCase
from tallymark.sources.wording import quoted

REMEDY = "Use --label-case fold to make them one class, or --label-case keep to keep them apart."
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


def describe_clash(earlier: str, later: str, where: str = "") -> str:
    how = "case" if earlier.casefold() == later.casefold() else "case, character width or a final full stop"
    return f"The labels {quoted(earlier)} and {quoted(later)}{where} differ only by {how}. {REMEDY}"


def check_label_case(labels: Iterable[str], label_case: LabelCase) -> None:
    """Refuse labels that differ only by case, unless `label_case` has settled it."""
    if label_case is None and (clash := Spellings().clash(labels)):
        raise ValueError(describe_clash(*clash))
