"""The columns to search for weak groups, and those that name a row among the worst."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence

from tallymark.engine.conventions import Outline
from tallymark.engine.options import Options
from tallymark.engine.patterns import reference_in
from tallymark.engine.selection import OF_COLUMNS, Arguments, is_names, names_in
from tallymark.evidence.columns import ID_NAMES
from tallymark.inputs.words import as_number, dates_in
from tallymark.messages.errors import InputError, OptionError
from tallymark.messages.message import Message, Option, Text, series
from tallymark.sources.columns import conventional, find_column, fold

MOST_SEARCHED = 200
LEAST_CELLS, MOST_IDS = 30, 100  # A column named as an id may yet have few values, as stores do.
OF_RESULTS = re.compile(
    r"(y|p)?(pred|prob|proba|logit|predicted|prediction)(?![a-z]{3}).*|(is)?(correct|wrong|error|residual|loss)"
)


def with_further_columns(
    given: Arguments, table: Outline, options: Options, notes: list[Text]
) -> tuple[Arguments, list[Text]]:
    if options.numbers_rows and given.shown is None:
        names = [name for name in table.columns if ID_NAMES.fullmatch(name)][:1]
        given = given._replace(
            shown=given.query if given.query is not None else given.id if given.id is not None else names
        )
    if given.find_slices is False or given.find_slices is None:
        return given._replace(find_slices=None), notes
    if given.find_slices is True:
        names, skipped = _without_a_role(given, table)
    elif is_names(given.find_slices):
        names, skipped = (
            [find_column(name, table.columns, Option("find_slices")) for name in names_in(given.find_slices)],
            [],
        )
    else:
        return given, notes
    if len(names) > MOST_SEARCHED:
        raise InputError(
            "{count:,} columns are too many to search. Name up to {most} with {option.find_slices}.",
            "待搜索的列多达 {count:,} 个。请用 {option.find_slices} 指定至多 {most} 列。",
            count=len(names),
            most=MOST_SEARCHED,
        )
    unfit = [
        name for name, cells in zip(names, table.head(names) if names else (), strict=True) if _is_unfit(name, cells)
    ]
    if not (names := [name for name in names if name not in unfit]):
        raise _nothing_to_search()
    return given._replace(find_slices=names), [*notes, *_skipping(unfit, skipped)]


def with_further_arrays(given: Arguments, options: Options) -> tuple[Arguments, list[Text]]:
    if options.numbers_rows:
        given = given._replace(shown=given.query if given.query is not None else given.id)
    if given.find_slices is True and given.by is None:
        raise _nothing_to_search()
    if isinstance(given.find_slices, bool):
        by = given.by if isinstance(given.by, Mapping) or hasattr(given.by, "columns") else {"slice": given.by}
        given = given._replace(find_slices=by if given.find_slices else None)
    return given, []


def _without_a_role(given: Arguments, table: Outline) -> tuple[list[str], list[str]]:
    """Also gives those that look like outcomes or predictions, in which every group of errors could be found."""
    taken = {fold(name) for role in OF_COLUMNS if role != "by" for name in names_in(getattr(given, role))}
    taken |= {fold(each.column) for each in reference_in(given.reference, table.columns) if each.sign == "="}
    free = [
        name
        for name in table.columns
        if name and fold(name) not in taken and (name != "file" or table.is_stacked or name not in table.path_columns)
    ]
    results = {*conventional("truth", free), *conventional("pred", free), *conventional("score", free)}
    results |= {name for name in free if OF_RESULTS.fullmatch(fold(name))}
    return [name for name in free if name not in results], [name for name in free if name in results]


def _is_unfit(name: str, cells: Sequence[object]) -> bool:
    """An id, free text, or lists."""
    if any(hasattr(cell, "__len__") and not isinstance(cell, str) for cell in cells):
        return True
    texts = [str(cell) for cell in cells if cell is not None]
    distinct = len(set(texts))
    if ID_NAMES.fullmatch(name) and distinct > min(MOST_IDS, len(texts) / 2):
        return True
    if len(texts) < LEAST_CELLS or distinct < 0.9 * len(texts):
        return False
    numbers = [as_number(text.replace(",", ".")) for text in texts[:LEAST_CELLS]]
    if None not in numbers:
        return all(before is not None and after == before + 1 for before, after in itertools.pairwise(numbers))
    return dates_in(texts[:LEAST_CELLS]) is None and numbers.count(None) > LEAST_CELLS / 2


def _skipping(unfit: list[str], results: list[str]) -> list[Message]:
    said = (
        (
            unfit,
            "The search skips {names}: ids, lists or free text.",
            "搜索时略过了 {names}：它们是 ID、列表或自由文本。",
        ),
        (
            results,
            "The search skips {names}: they look like results.",
            "搜索时略过了 {names}：它们看起来是真实值或预测结果。",
        ),
    )
    return [Message(english, chinese, names=series(names, 5)) for names, english, chinese in said if names]


def _nothing_to_search() -> InputError:
    return OptionError(
        "There is no column to search for weak groups. Pass some that describe the rows as {option.find_slices}.",
        "没有可用于搜索薄弱群体的列。请用 {option.find_slices} 传入描述样本特征的列。",
    )
