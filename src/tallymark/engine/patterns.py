"""Column names with `*` and `?`, and the columns that conditions name."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from tallymark.engine.selection import EXCLUSIVE, OF_COLUMNS, POOLED, Arguments, Given, is_names, names_in, slicing_of
from tallymark.inputs.column_names import order_by_name
from tallymark.inputs.conditions import Condition, readings
from tallymark.inputs.rows import PREDICTIONS
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Option
from tallymark.sources.columns import conventional, find_column, fold, is_pattern, likeliest_first, matching
from tallymark.sources.wording import MOST_NAMES


def with_patterns_matched(given: Arguments, columns: Sequence[str], roles: Sequence[str] = OF_COLUMNS) -> Arguments:
    """A pattern passes over the columns that another role names exactly."""
    exact = set(columns)
    patterned = [role for role in roles if any(is_pattern(name, exact) for name in names_in(getattr(given, role)))]
    for role in patterned:
        taken = {name for other in EXCLUSIVE if other != role for name in names_in(getattr(given, other))}
        taken |= set(conventional("truth", columns)) if role in PREDICTIONS and given.truth is None else set()
        free = dict.fromkeys(column for column in columns if column not in taken or role == "by")
        are_tables = role == "class_scores" or (role in PREDICTIONS and len(names_in(given.truth)) > 1)
        given = given._replace(**{role: _matched(getattr(given, role), free, role, are_tables)})
    return _paired_by_name(given) if {"pred", "score"} & set(patterned) else given


def _paired_by_name(given: Arguments) -> Arguments:
    """A pattern hides the order of its columns, so that cannot say which label goes with which score."""
    if not (is_names(given.pred) and is_names(given.score)) or len(scores := tuple(names_in(given.score))) < 2:
        return given
    if (order := order_by_name(scores, preds := tuple(names_in(given.pred)))) is None:
        raise InputError(
            "The names {preds} and {scores} do not show which belong to one model. Name them in pairs, in order.",
            "从 {preds} 和 {scores} 的名称看不出哪些属于同一个模型。请按顺序成对地写出列名。",
            preds=listed(preds),
            scores=listed(scores),
        )
    return given._replace(pred=[preds[at] for at in order])


def _matched(given: Given, columns: Collection[str], role: str, are_tables: bool) -> Given:
    if isinstance(given, Mapping):
        return {name: _matched(source, columns, role, False) for name, source in given.items()}
    if not is_names(given):
        return given
    each = {
        name: _matches(name, columns, role) if _is_pattern(name, columns, role) else [name] for name in names_in(given)
    }
    first, *others = map(tuple, each.values())
    if are_tables and others and first[1:] and all(order_by_name(first, other) for other in others):
        # Patterns that each give the same classes or labels are a model each.
        return {re.sub("[*?]", "", pattern).strip("_.- ") or pattern: names for pattern, names in each.items()}
    return list(dict.fromkeys(name for names in each.values() for name in names))


def _is_pattern(name: str, columns: Collection[str], role: str) -> bool:
    """Among slices, a star between two columns crosses them."""
    return is_pattern(name, columns) and not (role == "by" and slicing_of(name, list(columns)))


def _matches(pattern: str, columns: Collection[str], role: str) -> list[str]:
    if not (names := matching(pattern, columns)):
        raise InputError(
            "{given} matches no column. The columns are {columns}.",
            "{given} 没有匹配到任何列。现有的列为 {columns}。",
            given=Option(role, pattern),
            columns=listed(likeliest_first(list(columns)), MOST_NAMES),
        )
    return names


def conditions_in(given: Given, columns: Sequence[str], option: str = "where") -> tuple[Condition, ...]:
    return tuple(_condition(text, columns, option) for text in names_in(given))


def reference_in(given: Given, columns: Sequence[str]) -> tuple[Condition, ...]:
    return () if names_in(given) == [POOLED] else conditions_in(given, columns, "reference")


def _condition(text: str, columns: Sequence[str], option: str) -> Condition:
    if not (ways := readings(text)):
        raise InputError(
            "{given} is no condition. Write a column, one of = != < <= > >=, and a value, with quotes in a shell.",
            "{given} 不是条件。请依次写出列名、= != < <= > >= 之一和取值；在命令行中请加引号。",
            given=Option(option, text),
        )
    known = set(map(fold, columns))
    chosen = next((way for way in ways if fold(way.column) in known), ways[0])
    value = str(chosen.value)
    if any(fold(part.column.split()[-1].lstrip("&|,")) in known for part in _further(value)):
        raise InputError(
            "{given} holds more than one condition. Pass each by itself: rows must meet them all.",
            "{given} 含有多个条件。请逐个传入；各行须同时满足全部条件。",
            given=Option(option, text),
        )
    return chosen._replace(column=find_column(chosen.column, columns, Option(option)))


def _further(value: str) -> list[Condition]:
    """Such as `b>2` in the value of `a=1 and b>2`."""
    return readings(value.replace("&", " ").replace(",", " ").replace("|", " "))
