"""Text that is put into words last: in the reader's language, and with options as arguments or as flags."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

LANGUAGES = ("en", "zh")
LONE_MODEL = "model"  # the name of one that was given none

# A Chinese sentence puts spaces around a value, which belong there only if the value is not itself Chinese.
_JOINT = "\uffff"
_BETWEEN_CHINESE = f"(?<=[一-鿿）”]){_JOINT}(?=[一-鿿（“])"


class Message:
    """A sentence, or part of one, as a `str.format` template in each language and the values that fill it.

    Values that are messages follow the language of the sentence. `{option.cutoff}` names an option as the reader
    would pass it, `cutoff=` or `--cutoff`, and `{option.missing:drop}` gives it a value.

    >>> advice = Message("Pass {option.missing:drop} for {name}.", "请对 {name} 传入 {option.missing:drop}。", name="x")
    >>> str(advice), advice.render("zh", as_flags=True)
    ("Pass missing='drop' for x.", '请对 x 传入 --missing drop。')
    """

    __slots__ = ("chinese", "english", "values")

    def __init__(self, english: str, chinese: str, /, **values: object) -> None:
        self.english, self.chinese, self.values = english, chinese, values

    def render(self, lang: str = "en", as_flags: bool = False) -> str:
        values = {
            name: value.render(lang, as_flags) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        options = _Options(as_flags)
        if lang != "zh":
            return self.english.format(option=options, **values)
        values |= {name: "模型" for name, value in values.items() if _is_lone_model(name, value)}
        marked = self.chinese.replace("} ", "}" + _JOINT).replace(" {", _JOINT + "{").format(option=options, **values)
        return re.sub(_BETWEEN_CHINESE, "", marked).replace(_JOINT, " ")

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"Message({self.render()!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.english, self.values) == (other.english, other.values)

    def __hash__(self) -> int:
        return hash(self.english)


def _is_lone_model(name: str, value: object) -> bool:
    return isinstance(value, str) and value == LONE_MODEL and name in ("model", "_0")


Text = str | Message  # A plain string is the user's own text, or the same in every language.


class FileName(str):
    """A path as the user gave it, which is how errors show it. Bytes that are no text are spelt out."""

    def __new__(cls, path: str | os.PathLike[str]) -> FileName:
        return super().__new__(cls, os.fsencode(path).decode(errors="backslashreplace"))

    @property
    def relative(self) -> str:
        """For a report, which should not give away where it was made."""
        try:
            return os.path.relpath(self) if os.path.isabs(self) else str(self)
        except ValueError:  # It is on another drive.
            return os.path.basename(self)


def with_relative_paths(text: Text) -> Text:
    if not isinstance(text, Message) or isinstance(text, Option):
        return text.relative if isinstance(text, FileName) else text
    values = {
        name: with_relative_paths(value) if isinstance(value, str | Message) else value
        for name, value in text.values.items()
    }
    return Message(text.english, text.chinese, **values)


class Option(Message):
    """An option whose name or value is known only at run time."""

    __slots__ = ("given",)

    def __init__(self, name: str, *value: object) -> None:
        super().__init__(name, name, given=value)
        self.given = value

    def render(self, lang: str = "en", as_flags: bool = False) -> str:
        given = [str(value) if as_flags and _is_one_word(value) else repr(value) for value in self.given]
        if as_flags:
            return " ".join(["--" + self.english.replace("_", "-"), *given])
        return "".join([self.english, "=", *given])


def _is_one_word(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[\w.@:/-]+", value) is not None


class _Options:
    """What `option` is in a template."""

    def __init__(self, as_flags: bool, name: str = "") -> None:
        self._as_flags, self._name = as_flags, name

    def __getattr__(self, name: str) -> _Options:
        return _Options(self._as_flags, name)

    def __format__(self, value: str) -> str:
        return Option(self._name, *([value] if value else [])).render(as_flags=self._as_flags)


class Phrasebook(dict[str, tuple[str, str]]):
    """Templates by key, in English and Chinese. Call it with a key and values for a message."""

    def __call__(self, key: str, /, **values: object) -> Message:
        return Message(*self[key], **values)


def render(text: Text, lang: str = "en", as_flags: bool = False) -> str:
    return text.render(lang, as_flags) if isinstance(text, Message) else str(text)


def joined(parts: Iterable[object], english: str = ", ", chinese: str = "、") -> Message:
    """The parts, with a separator in each language."""
    values = {f"_{place}": part for place, part in enumerate(parts)}
    fields = [f"{{{name}}}" for name in values]
    return Message(english.join(fields), chinese.join(fields), **values)


def sentences(parts: Iterable[Text]) -> Message:
    return joined(parts, " ", "")


def series(items: Sequence[object], most: int = 3) -> Message:
    """The first few, and how many more there are."""
    shown = joined(items[:most])
    if len(items) <= most:
        return shown
    more = len(items) - most
    return Message("{items} and {count:,} more", "{items} 等（另有 {count:,} 个）", items=shown, count=more)
