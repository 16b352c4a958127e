"""Text that reads as English and can be said again in another language."""

from __future__ import annotations

import re
from typing import Any

from tallymark.messages import analysis, sources, views

LANGUAGES = ("en", "zh")
CATALOGUE: dict[str, tuple[str, str]] = analysis.MESSAGES | sources.MESSAGES | views.MESSAGES

# A Chinese sentence puts spaces around a value, which belong there only if the value is not itself Chinese.
_JOINT = "\uffff"
_BETWEEN_CHINESE = re.compile(f"(?<=[一-鿿）”]){_JOINT}(?=[一-鿿（“])")


class Phrase(str):
    """An English string that carries its Chinese wording."""

    chinese: str

    def __new__(cls, english: str, chinese: str = "") -> Phrase:
        phrase = super().__new__(cls, english)
        phrase.chinese = chinese or english
        return phrase


def say(key: str, /, **values: Any) -> Phrase:
    """Fill in a catalogue entry. Values that are phrases follow the language of the sentence."""
    english, chinese = CATALOGUE[key]
    in_chinese = {name: value.chinese if isinstance(value, Phrase) else value for name, value in values.items()}
    marked = re.sub(r"(?<=\}) | (?=\{)", _JOINT, chinese).format_map(in_chinese)
    return Phrase(english.format_map(values), _BETWEEN_CHINESE.sub("", marked).replace(_JOINT, " "))


def translate(text: str, lang: str) -> str:
    """Give a phrase in `lang` as a plain string. Users' own text passes unchanged."""
    return text.chinese if lang == "zh" and isinstance(text, Phrase) else str(text)
