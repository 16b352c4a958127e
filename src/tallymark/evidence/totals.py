"""Rows of totals, subtotals and averages, which a spreadsheet keeps among its data."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tallymark.inputs.column import Column
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import Message, Text

Cells = Callable[[int], Sequence[str]]  # every cell of a row, in use or not

SHEET_ROWS = 1 << 21  # A longer table was not laid out by hand.
FIRST_ROWS, LAST_ROWS = 20_000, 4  # where a first subtotal, and a closing row, may stand
ROUNDING = 0.005
LEAST_TERMS_IF_BLANK, LEAST_TERMS_IF_UNMARKED = 3, 8
MOST_TRIED = 8

_TOTAL = r"(grand |sub-? ?)?totals?|sum|summe|gesamt|合计|总计|小计|汇总|合計|總計"
_ALONE = re.compile(rf"({_TOTAL})\s*[:：]?", re.IGNORECASE)
_BESIDE_A_SUM = re.compile(
    rf"(.*\b)?({_TOTAL})(\b.*)?|.*(合计|总计|小计|汇总)|(all|overall|全部|总体)\s*[:：]?", re.IGNORECASE
)
_AVERAGE = re.compile(r"(average|avg|mean|平均值?|均值)\s*[:：]?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?\s?%?", re.IGNORECASE)


def refuse_totals(labels: Sequence[Column], cells: Cells, locate: Callable[[int], Text], is_file: bool) -> None:
    """`labels` are the truth and the predictions. A sum alone can be chance, so it takes a word or a blank too."""
    truth, rows = labels[0], len(labels[0].values)
    if truth.values.ndim > 1 or not 2 < rows <= SHEET_ROWS:
        return
    for row, sign in (*_summaries(labels, cells), *(_marked_ends(truth, cells) if is_file else ())):
        raise InputError(
            "There is a totals row on {place}: {sign}. Delete such rows, or leave them out with {option.where}.",
            "发现合计行（{place}）：{sign}。请删除这类行，或用 {option.where} 排除。",
            place=locate(row),
            sign=sign,
        )


def _marked(word: str) -> Message:
    return Message("it is marked {marker}", "该行标有 {marker}", marker=quoted(word))


def _marked_ends(truth: Column, cells: Cells) -> Iterator[tuple[int, Message]]:
    """A first or last row with nothing but numbers after a word that the rows near it do not have."""
    last = len(truth.values) - 1
    for row, near in ((last, range(max(last - 20, 0), last)), (0, range(1, min(last + 1, 20)))):
        word, *others = [text for cell in cells(row) if (text := cell.strip())] or [""]
        is_class = truth.names is not None and word in truth.names.tolist()
        if not (_ALONE.fullmatch(word) or (_AVERAGE.fullmatch(word) and not is_class)):
            continue
        if truth.names is None and row == 0 and 0 <= truth.values[0] <= truth.values[1:].max():
            continue  # A total on top is larger than its rows.
        is_common = is_class and np.count_nonzero(truth.values == truth.values[row]) > 1
        if (
            all(map(_NUMBER.fullmatch, others))
            and not is_common
            and not any(word in map(str.strip, cells(at)) for at in near)
        ):
            yield row, _marked(word)


def _summaries(labels: Sequence[Column], cells: Cells) -> Iterator[tuple[int, Message]]:
    if labels[0].names is not None or labels[0].values.dtype.kind == "b":
        return
    truth = labels[0].values
    if truth.dtype.kind != "f" and truth.min() >= 0 and truth.max() <= 1:
        return
    truth = _filled(truth)
    preds = [column.values for column in labels[1:] if column.names is None and column.values.ndim == 1]
    for row, terms in _sums(truth):
        own = [cell.strip() for cell in cells(row)]
        if word := next(filter(_BESIDE_A_SUM.fullmatch, own), None):
            yield row, _marked(word)
        is_blank = not own[0] and bool(cells(row - 1 if row else 1)[0].strip())
        least = LEAST_TERMS_IF_BLANK if is_blank else LEAST_TERMS_IF_UNMARKED
        is_whole = terms.stop - terms.start >= len(truth) - LAST_ROWS
        is_telling = np.count_nonzero(truth[terms]) >= least and (is_blank or (is_whole and preds))
        if is_telling and all(_is_sum(_filled(values), row, terms, 1e-6) for values in (truth, *preds)):
            yield row, Message("it holds the sum of other rows", "该行的值是其他各行之和")
    for row in range(max(len(truth) - LAST_ROWS, 2), len(truth)):
        if _is_near(truth[row], truth[:row].mean(), 2 * ROUNDING):
            yield from ((row, _marked(word)) for word in map(str.strip, cells(row)[:2]) if _AVERAGE.fullmatch(word))


def _filled(values: Array) -> Array:
    return np.where(np.isnan(values), 0, values) if values.dtype.kind == "f" and np.isnan(values.sum()) else values


def _is_near(value: Array, wanted: Array, tolerance: float) -> Array:
    return np.abs(value - wanted) <= tolerance * np.abs(value)


def _is_sum(values: Array, row: int, terms: slice, tolerance: float) -> bool:
    own = float(values[row])
    return bool(
        _is_near(values[row], values[terms].sum(dtype=np.float64) - own * (terms.start <= row < terms.stop), tolerance)
    )


def _sums(values: Array) -> Iterator[tuple[int, slice]]:
    """Rows that are the sum of all others, of all above them, or of some below the top, with those others."""
    for row in {int(values.argmax()), int(values.argmin())}:
        if values[row] and _is_sum(values, row, slice(0, len(values)), ROUNDING):
            yield row, slice(0, len(values))
    head = values[:FIRST_ROWS].astype(np.float64)
    running = head.cumsum()
    for row in np.flatnonzero(_is_near(head[2:], running[1:-1], ROUNDING) & (head[2:] != 0))[:MOST_TRIED] + 2:
        yield int(row), slice(0, int(row))
    for row in (0, 1):
        if head[row] and len(ends := np.flatnonzero(_is_near(head[row], running[row + 2 :] - running[row], ROUNDING))):
            yield row, slice(row + 1, int(ends[0]) + row + 3)
