"""A truth in which some values mean "not known yet"."""

from __future__ import annotations

import numpy as np

from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import Column
from tallymark.inputs.containers import read_column
from tallymark.inputs.words import as_number
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import OptionError
from tallymark.messages.message import Text


def read_with_unknown(source: ArrayLike, title: Text, unknown: tuple[str, ...]) -> tuple[Column, Array]:
    """The column as it would be without those values, and the rows that hold them."""
    try:
        values, names, missing = read_column(source, title)
    except OptionError:  # A word stands among its numbers.
        values, names, missing = read_column(
            [None if str(each) in ("None", "nan", "<NA>") else str(each) for each in source], title
        )
    gaps = np.zeros(values.shape, bool) if missing is None else missing
    if names is None:
        gaps = gaps | (values != values)
        pending = np.isin(values, [number for text in unknown if (number := as_number(text)) is not None]) & ~gaps
    else:
        texts = [str(name).strip().removesuffix(".0") for name in names.tolist()]
        is_unknown = np.array([text in unknown for text in texts] or [False])
        pending = is_unknown[values] & ~gaps
        numbers = [0 if text in unknown else as_number(text) for text in texts]
        is_by_a_word = any(text in unknown and as_number(text) is None for text in texts)
        if is_by_a_word and None not in numbers:  # That word alone had made it text.
            values, names = np.array(numbers)[values], None
    return Column(values, names, gaps | pending), pending | (gaps & ("" in unknown))
