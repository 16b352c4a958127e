"""What all findings share. Each needs strong evidence and a size that matters, so clean data stays quiet."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tallymark.messages.message import Message, series

ALPHA = 0.01  # for each kind of finding, shared among the models and slices that it looks at


def worst_first(merits: Mapping[str, float]) -> list[str]:
    return sorted(merits, key=merits.__getitem__)


def likewise(message: Message, others: Sequence[str]) -> Message:
    """Add the other models that it holds for."""
    if not others:
        return message
    return Message(
        "{message} The same holds for {models}.", "{message}{models} 同样如此。", message=message, models=series(others)
    )
