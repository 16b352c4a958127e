"""What a cell of text may stand for: a number, a date, or no value."""

from __future__ import annotations

import datetime
import math
import re
from collections.abc import Sequence

import numpy as np

from tallymark.kernels.compiling import Array
from tallymark.records import Label

MISSING_WORDS = ("", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n")
# Among text labels, as programs write them. Other spellings, such as "none" and "na", are more often classes.
MISSING_LABELS = frozenset(("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "\\N"))

_DATE = re.compile(
    r"(\d{4})(?:[-/年]|\.(?=\d+\.))(\d{1,2})"
    r"(?:月|[-/.月](\d{1,2})日?(?:[ T]+(\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?)(?:Z| UTC| ?[-+]\d\d:?\d\d)?)?)?"
)


def is_code(text: str) -> bool:
    """Such as B2 or 2025Q1, which have an order."""
    return re.fullmatch(r"[A-Z]{1,3}|[^\W\d]*[ _-]?\d+[^\W\d]{0,2}|\d{4}-?[A-Z]\d+", text) is not None


def means_missing(text: str) -> bool:
    """Where it stands among numbers, booleans or dates."""
    return text.strip().lower() in MISSING_WORDS


def as_number(text: str) -> float | None:
    """Whole numbers stay exact. True and false are 1 and 0."""
    text = text.strip().lower()
    if re.fullmatch(r"[-+]?\d{1,30}", text):
        return int(text)
    try:
        number = float({"true": "1", "false": "0"}.get(text, text[:-1] + "e-2" if text.endswith("%") else text))
    except ValueError:
        return None
    return None if math.isnan(number) or "_" in text else number


def dates_in(cells: Sequence[object] | Array) -> Array | None:
    """As `datetime64` on the local clock, if every cell that is not missing is a date with the year first."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "M":
        return cells
    written = []
    for cell in map(str, cells):
        if match := _DATE.fullmatch(cell.strip()):
            year, month, day, hour, rest = match.groups()
            written.append(
                f"{year}-{month:0>2}" + (f"-{day:0>2}" if day else "") + (f"T{hour:0>2}{rest}" if hour else "")
            )
        elif means_missing(cell):
            written.append("NaT")
        else:
            return None
    try:
        dates = np.array(written, "datetime64")
    except ValueError:
        return None
    return None if np.isnat(dates).all() else dates


def spelled(value: object) -> Label:
    """As people write it: a date without its midnight, and 0.1 without the digits that float32 adds."""
    if isinstance(value, str | int):
        return value
    if isinstance(value, np.datetime64 | datetime.date):
        return re.sub(r"\.0+$", "", str(value).replace("T", " ")).removesuffix(" 00:00:00")
    if isinstance(value, np.timedelta64):
        return str(value.astype("m8[us]").item())
    if isinstance(value, float | np.floating) and np.isfinite(value):
        return int(value) if value.is_integer() else float(str(value))
    return str(value)


def as_word(cell: object) -> str:
    """The same for a value in any format of file, and in any case."""
    return str(spelled(cell)).strip().removesuffix(".0").casefold()


def natural_key(value: Label | None) -> tuple[object, ...]:
    """Numbers by size, also inside text, so that 2025-2 comes before 2025-10. Missing values come last."""
    if not isinstance(value, str):
        return (2,) if value is None else (0, value)
    if re.fullmatch(r"-?\d+(\.\d+)?", value):
        return 0, float(value), value
    parts = re.split(r"(\d{1,30})", value.casefold())
    return 1, [int(part) if at % 2 else part for at, part in enumerate(parts)], value
