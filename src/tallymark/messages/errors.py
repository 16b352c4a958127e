"""Warnings and errors that every layer raises the same way."""

from __future__ import annotations

import contextlib
import functools
import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import Self

from tallymark.messages.message import Message, Option, series

LONGEST_QUOTE = 60


class UndefinedMetricWarning(UserWarning):
    """A metric has no value on this input, and a stand-in was returned."""

    def __reduce__(self) -> tuple[object, ...]:
        return UndefinedMetricWarning, self.args


class InputError(ValueError):
    """The data or an option cannot be used. It takes a `Message`'s arguments, and names the cause and the remedy."""

    def __init__(self, english: str, chinese: str, /, **values: object) -> None:
        self.message = Message(english, chinese, **values)
        super().__init__(self.render())

    @classmethod
    def of(cls, message: Message) -> Self:
        return cls(message.english, message.chinese, **message.values)

    def render(self, lang: str = "en", as_flags: bool = False) -> str:
        text = self.message.render(lang, as_flags)
        return text[0].upper() + text[1:] if lang == "en" and _opens_with_our_word(self.message) else text

    def __reduce__(self) -> tuple[object, ...]:
        return self.of, (self.message,)


def _opens_with_our_word(text: object) -> bool:
    """As opposed to a name, whose case matters."""
    if not isinstance(text, Message) or isinstance(text, Option):
        return False
    if not text.english.startswith("{"):
        return True
    return _opens_with_our_word(text.values.get(text.english[1:].partition("}")[0]))


class OptionError(InputError, TypeError):
    """An option has a value or a type that is not taken."""


class ArgumentError(ValueError, TypeError):
    """The same for a function of `tallymark.metrics`. These have no language to choose."""


@contextlib.contextmanager
def in_language(lang: object) -> Iterator[None]:
    """Errors about the input leave this block in the user's language."""
    try:
        yield
    except InputError as error:
        error.args = (error.render(str(lang)),)
        raise


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the caller's own line, however deep in the package we are."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("tallymark", "contextlib"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_undefined(message: str) -> None:
    # Nobody can have filtered on scikit-learn's category without importing it first.
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", None)
    warn(message, _also(theirs) if theirs else UndefinedMetricWarning)


@functools.cache
def _also(category: type[Warning]) -> type[Warning]:
    return type("UndefinedMetricWarning", (UndefinedMetricWarning, category), {"__module__": __name__})


def listed(values: Iterable[object], most: int = 8) -> Message:
    """The first few values in quotes, and how many more there are."""
    items = list(values)
    return series([*map(quoted, items[:most]), *items[most:]], most)


def quoted(value: object) -> str:
    """A value as Python writes it, so that control characters are escaped. Long text is cut short."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, str) and len(value) > LONGEST_QUOTE:
        return repr(value[:LONGEST_QUOTE] + "...")
    return repr(value)
