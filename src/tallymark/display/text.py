"""Make text safe to show, and measure it in terminal cells, where a Chinese character takes two."""

from __future__ import annotations

import re
import unicodedata
from collections import ChainMap, Counter
from collections.abc import Iterable, Sequence

from tallymark.display.vocabulary import COMMON
from tallymark.messages.message import LONE_MODEL, Message, Phrasebook, Text, render

_HIDDEN_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}
_JOINERS = "\u200c\u200d"  # invisible, but Persian and emoji are spelt with them
_NOT_IN_XML = "\ufffe\uffff"

_WIDE = "\u2e80-\ud7a3\uf900-\ufaff\uff00-\uffef"
_OPENING = "（“‘《「【"
_CLOSING = "，。、；：！？）”’》」】"
# A line may break at a space or beside a wide character, but never parts punctuation from its word.
_UNBREAKABLE = rf" *[{_OPENING}]*(?:[^ {_WIDE}{_OPENING}]+|[^ ])[{_CLOSING},.;:)]*"
_LONGEST_SENTENCE = 600


def cell_len(text: str) -> int:
    """Of printable text. Rich takes long to import, and English has no need of it."""
    if text.isascii():
        return len(text)
    from rich import cells

    return cells.cell_len(text)


def printable(text: str) -> str:
    """Spell out control characters, line ends, escape codes and bidi controls, as in `\\x1b` and `\\u202e`."""
    if text.isprintable():
        return str(text)
    return "".join(ascii(char)[1:-1] if _is_hidden(char) else char for char in text)


def _is_hidden(char: str) -> bool:
    return char in _NOT_IN_XML or (unicodedata.category(char) in _HIDDEN_CATEGORIES and char not in _JOINERS)


def shorten(text: str, width: int) -> str:
    """Cut out the middle, since names such as `run_2024_a` and `run_2024_b` differ at the end."""
    most = 2 * width  # combining marks take no cell, so the width alone bounds nothing
    if len(text) <= most and cell_len(text) <= width:
        return text
    head, tail = text[:width], text[-width:]
    while cell_len(head) > width // 2:
        head = head[:-1]
    while tail and cell_len(head + tail) >= width:
        tail = tail[1:]
    return f"{head}…{tail}"


def shorten_apart(texts: Sequence[str], width: int) -> list[str]:
    """Shorten each text, and number those that would then look alike."""
    short = [shorten(text, width) for text in texts]
    originals = Counter(cut for cut, _ in set(zip(short, texts, strict=True)))
    return [
        cut if originals[cut] == 1 else f"{shorten(text, max(width - len(str(place)) - 1, 1))}#{place}"
        for place, (cut, text) in enumerate(zip(short, texts, strict=True), 1)
    ]


def wrap(text: str, width: int) -> list[str]:
    """Break English at spaces and Chinese between characters."""
    lines = [""]
    for piece in re.findall(_UNBREAKABLE, text):
        if cell_len(lines[-1] + piece) <= width:
            lines[-1] += piece
        elif cell_len(piece := piece.lstrip(" ")) <= width:
            lines.append(piece)
        else:
            from rich.cells import chop_cells

            lines += chop_cells(piece, width)
    return [line for line in lines if line]


class Words:
    """All the text of a view in one language, printable and of bounded length."""

    def __init__(self, lang: str, *books: Phrasebook, has_lone_model: bool = False, as_flags: bool = False) -> None:
        self._as_flags = as_flags
        self._translates_model = has_lone_model and lang != "en"
        self.lang, self._wordings = lang, ChainMap(COMMON, *books)

    def __call__(self, key: str, /, **values: object) -> str:
        """An entry of the common vocabulary or of an analysis's sentences."""
        return self.of(Message(*self._wordings[key], **values))

    def of(self, sentence: Text) -> str:
        """A sentence or title that came with the report."""
        return shorten(printable(render(sentence, self.lang, self._as_flags)), _LONGEST_SENTENCE)

    def name(self, label: object, width: int = 60) -> str:
        """A user's class, model, column or slice value."""
        return self.names([label], width)[0]

    def names(self, labels: Sequence[object], width: int = 60) -> list[str]:
        """Names that stand together, and so must stay distinct."""
        return shorten_apart([self._in_full(label) for label in labels], width)

    def listing(self, items: Sequence[str]) -> str:
        return self("comma").join(items)

    def sentences(self, items: Iterable[str]) -> str:
        """Run sentences together. Chinese punctuation brings its own space."""
        return "".join(item if item.endswith(tuple(_CLOSING)) else f"{item} " for item in items).rstrip(" ")

    def _in_full(self, label: object) -> str:
        if label is None:
            return self("missing")
        if self._translates_model and label == LONE_MODEL:
            return self("model")
        text = printable(str(label))
        return text if text.strip() else f'"{text}"'
