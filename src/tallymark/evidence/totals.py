"""Rows of totals, subtotals and averages, which a spreadsheet keeps among its data."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tallymark.inputs.column import Column
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import Message, Text

Cells = Callable[[int], Sequence[str]]  # every cell of a row, in use or not

SHEET_ROWS = 1 << 21  # A longer table was not laid out by hand.
FIRST_ROWS, FIRST_GROUP, LAST_ROWS = 20_000, 1000, 4  # where subtotals, a first mean, and a closing row are sought
SMALL = 20
ROUNDING = 0.005
LEAST_TERMS_IF_BLANK, LEAST_TERMS_IF_UNMARKED = 3, 8
MOST_TRIED = 8

_TOTAL = r"(grand |sub-? ?)?totals?|sum|summe|gesamt|合计|总计|小计|汇总|合計|總計"
_ALONE = re.compile(rf"({_TOTAL})\s*[:：]?", re.IGNORECASE)
_SUM_OF = re.compile(
    rf"(\S+ ){{0,3}}({_TOTAL}|\w*ergebnis|result)\s*[:：]?|({_TOTAL})[ :：].{{0,30}}"
    r"|.*(合计|总计|小计|汇总)|all|overall|全部|总体",
    re.IGNORECASE,
)
_VAGUE = re.compile(r"all|overall|result|全部|总体", re.IGNORECASE)
_AVERAGE_OF = re.compile(r"((\S+ ){0,3}(average|avg|mean)|.*(平均值?|均值))\s*[:：]?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?\s?%?", re.IGNORECASE)


def refuse_totals(labels: Sequence[Column], cells: Cells, locate: Callable[[int], Text], is_file: bool) -> None:
    """`labels` begin with the truth. A sum alone can be chance, so it takes a word or a blank too."""
    truth = labels[0]
    if truth.values.ndim > 1 or not 2 < len(truth.values) <= SHEET_ROWS:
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
        is_fraction = truth.names is None and truth.values.dtype.kind == "f"
        if not (_ALONE.fullmatch(word) or (is_fraction and _AVERAGE_OF.fullmatch(word))):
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
    """Rows in which the truth and every prediction are the sum or the mean of the same other rows."""
    truth = labels[0].values
    if (
        labels[0].names is not None
        or truth.dtype.kind == "b"
        or (truth.dtype.kind != "f" and 0 <= truth.min() <= truth.max() <= 1)
    ):
        return
    columns = [_filled(each.values) for each in labels if each.names is None and each.values.ndim == 1]
    for summary in itertools.islice(
        filter(lambda each: each.fits(columns, ROUNDING), _candidates(columns)), MOST_TRIED
    ):
        row, terms, _ = summary
        own, neighbour = ([cell.strip() for cell in cells(at)] for at in (row, terms.start + (terms.start == row)))
        words = filter((_AVERAGE_OF if summary.is_mean else _SUM_OF).fullmatch, own)
        word = next((word for word in words if _is_set_apart(word, row, cells, len(truth))), None)
        value, count = float(columns[0][row]), np.count_nonzero(columns[0][terms])
        # Small whole numbers, such as classes, add up by chance. A total of those is larger than any of them.
        if value % 1 == 0 and abs(value) <= SMALL and not summary.is_mean and np.count_nonzero(columns[0] >= value) > 1:
            continue
        is_exact = summary.fits(columns, 1e-9) and len(columns) > 1
        is_blank = not own[0] and bool(neighbour[0]) and count >= LEAST_TERMS_IF_BLANK
        is_whole = terms.stop - terms.start >= len(truth) - LAST_ROWS and count >= LEAST_TERMS_IF_UNMARKED
        is_precise = (
            len({float(each[row]) for each in columns if len(f"{abs(each[row]):.9g}".strip("0.").replace(".", "")) > 4})
            > 1
        )
        if word is not None and (not summary.is_mean or len(set(columns[0][terms].tolist())) > 1):
            yield row, _marked(word)
        elif is_exact and not summary.is_mean and (is_blank or is_whole or is_precise):
            yield row, Message("it holds the sum of other rows", "该行的值是其他各行之和")


def _is_set_apart(word: str, row: int, cells: Cells, rows: int) -> bool:
    """A word such as "all" is also an ordinary value, so it must be alone among many rows."""
    reach = SMALL if _VAGUE.fullmatch(word) else 1
    near = (at for at in range(max(row - reach, 0), min(row + reach + 1, rows)) if at != row)
    return not any(word in map(str.strip, cells(at)) for at in near)


class Summary(NamedTuple):
    row: int
    terms: slice  # which may include the row itself
    is_mean: bool = False

    def fits(self, columns: Sequence[Array], tolerance: float) -> bool:
        row, terms, is_mean = self
        is_within = terms.start <= row < terms.stop
        for values in columns:
            total = values[terms].sum(dtype=np.float64) - float(values[row]) * is_within
            if not _is_near(
                values[row], total / (terms.stop - terms.start - is_within) if is_mean else total, tolerance
            ):
                return False
        return True


def _filled(values: Array) -> Array:
    return np.where(np.isnan(values), 0, values) if values.dtype.kind == "f" and np.isnan(values.sum()) else values


def _is_near(value: Array, wanted: Array, tolerance: float) -> Array:
    return np.abs(value - wanted) <= tolerance * np.abs(value)


def _candidates(columns: Sequence[Array]) -> Iterator[Summary]:
    values = columns[0]
    yield from (
        Summary(row, slice(0, len(values))) for row in {int(values.argmax()), int(values.argmin())} if values[row]
    )
    head, last = (each[:FIRST_ROWS].astype(np.float64) for each in (values, columns[-1]))
    running, of_last = (np.append(0, each.cumsum()) for each in (head, last))
    # Subtotals under their rows, of which the largest are the least likely to be chance.
    order = running.argsort(kind="stable")
    starts = order.take(
        running.searchsorted(running[:-1] - head - 1e-9 * np.abs(running[:-1]), sorter=order), mode="clip"
    )
    is_sum = _is_near(head, running[:-1] - running[starts], 1e-6) & _is_near(
        last, of_last[:-1] - of_last[starts], ROUNDING
    )
    rows = np.flatnonzero(is_sum & (starts < np.arange(len(head)) - 1) & (head != 0))
    for row in np.sort(rows[np.abs(head[rows]).argsort()[-MOST_TRIED // 2 :]]).tolist():
        yield Summary(row, slice(int(starts[row]), row))
    for row in (0, 1):  # A subtotal over its rows.
        ends = np.flatnonzero(_is_near(head[row], running[row + 3 :] - running[row + 1], ROUNDING) & (head[row] != 0))
        yield from (Summary(row, slice(row + 1, end + row + 3)) for end in ends[:1].tolist())
    for row in range(max(len(values) - LAST_ROWS, 2), len(values)):
        yield Summary(row, slice(0, row), is_mean=True)
    first = slice(2, min(len(head), FIRST_GROUP))  # The first group's rounded sum, or its mean.
    for is_mean in (False, True):
        wanted = running[first] / (np.arange(first.stop)[first] if is_mean else 1)
        rows = np.flatnonzero(_is_near(head[first], wanted, ROUNDING) & (head[first] != 0))[:MOST_TRIED] + 2
        yield from (Summary(row, slice(0, row), is_mean) for row in rows.tolist())
