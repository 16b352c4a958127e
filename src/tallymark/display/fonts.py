"""Find a font for Chinese, Japanese and Korean text, which Matplotlib's own font draws as boxes."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.text import Text

_CJK = re.compile("[\u2e80-\ud7a3\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
# Simplified Chinese shapes first: Linux, macOS, Windows. Noto's other regions cover the same characters.
_FAMILIES = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Source Han Sans CN",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "Noto Sans CJK JP",
    "Noto Sans CJK TC",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Heiti SC",
    "Heiti TC",
    "SimHei",
    "Arial Unicode MS",
    "Droid Sans Fallback",
)
_FILE_NAMES = re.compile("cjk|notosanssc|sourcehan|wqy|msyh|simhei|pingfang|hiragino", re.IGNORECASE)


def cover(texts: Iterable[Text]) -> bool:
    """Give each text that needs one a CJK font to fall back on. False if one is needed and none is installed."""
    for text in texts:
        if _CJK.search(text.get_text()):
            family = installed_family()
            if family is None:
                return False
            text.set_fontfamily([*text.get_fontfamily(), family])
            if not _has_bold(family):
                text.set_fontweight("normal")  # or Matplotlib logs a complaint
    return True


@cache
def _has_bold(family: str) -> bool:
    return any(font.name == family and font.weight == 700 for font in font_manager.fontManager.ttflist)


@cache
def installed_family() -> str | None:
    if family := _known_family():
        return family
    # Matplotlib's list of fonts is a cache, which lacks any installed since it was made.
    for path in sorted(font_manager.findSystemFonts()):
        if _FILE_NAMES.search(Path(path).name):
            with suppress(OSError, RuntimeError):
                font_manager.fontManager.addfont(path)
    return _known_family()


def _known_family() -> str | None:
    known = set(font_manager.get_font_names())
    return next((family for family in _FAMILIES if family in known), None)


def warn_of_missing_font() -> None:
    """Warn once, in place of Matplotlib's warning for each character at each drawing."""
    warnings.warn(
        "This plot has Chinese, Japanese or Korean text, but no font for it is installed, so it will show boxes. "
        "Install Noto Sans CJK (on Debian and Ubuntu: apt install fonts-noto-cjk) and restart Python.",
        stacklevel=4,
    )
    warnings.filterwarnings("ignore", r"Glyph \d+ \(\\N\{(CJK|HIRAGANA|KATAKANA|HANGUL|FULLWIDTH|IDEOGRAPHIC)")
