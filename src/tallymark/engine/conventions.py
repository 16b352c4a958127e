"""Find the columns that were not named, by their names and by what their first rows hold."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tallymark.engine.options import Options
from tallymark.engine.patterns import with_patterns_matched
from tallymark.engine.selection import EXCLUSIVE, Arguments, is_names, names_in
from tallymark.evidence.columns import COUNT_NAMES, refuse_table_of_counts
from tallymark.evidence.scores import ScoresByLabel, could_be_confidence, rows_off_probabilities
from tallymark.inputs.column import Column
from tallymark.inputs.words import MISSING_WORDS, as_number, as_word
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import LONE_MODEL, Message, Option, Text, joined, series
from tallymark.sources.columns import Role, conventional, find_column, likeliest_first

HEAD_ROWS, GLANCED_ROWS = 500, 30
SCORE_PREFIX = re.compile("logit|score|prob|pred|decision|output", re.IGNORECASE)
LONE_COLUMNS: tuple[Role, ...] = ("pred", "score")
NOUNS = {
    "truth": Message("the truth", "真实值"),
    "pred": Message("the predictions", "预测值"),
    "score": Message("the scores", "分数"),
}
FOUND_AS = {
    "truth": ("truth {column}", "真实值“{column}”"),
    "pred": ("prediction {column}", "预测值“{column}”"),
    "score": ("score {column}", "分数“{column}”"),
    "class_scores": ("class scores {column}", "各类别分数“{column}”"),
}


class Outline(NamedTuple):
    """What is known of a table before it is read."""

    name: Text
    columns: Sequence[str]
    head: Callable[[Sequence[str]], list[list[object]]]  # the first `HEAD_ROWS` cells of some columns
    pieces: Callable[[Sequence[str]], Iterator[list[Column]]]  # all their cells, some rows at a time
    first_rows: Callable[[Sequence[str]], dict[str, list[object]]]  # `GLANCED_ROWS` of those that may be text
    is_stacked: bool = False  # It is several files.
    path_columns: Sequence[str] = ()  # These take a role only when they are named.


def inferred(given: Arguments, table: Outline, options: Options) -> tuple[Arguments, list[Text]]:
    """Match patterns, fill in the truth and predictions, and say which were found."""
    stored = [column for column in table.columns if column not in table.path_columns]
    given, exact = with_patterns_matched(given, stored), set(table.columns)
    if given.value is not None:
        return given, []
    taken = {
        name if name in exact else find_column(name, table.columns, Option(role))
        for role in EXCLUSIVE
        for name in names_in(getattr(given, role))
    }
    taken |= {*names_in(given.model_column), *names_in(given.query)}
    free = [column for column in stored if column not in taken]
    needs_predictions = given.pred is None and given.score is None and given.class_scores is None
    roles: list[Role] = ["truth"] if given.truth is None and options.needs_truth else []
    found = {
        role: name for role in (*roles, *LONE_COLUMNS * needs_predictions) if (name := find_conventional(role, free))
    }
    given, notes = given._replace(**found), list[tuple[str, Text]](found.items())
    others = [column for column in free if column not in found.values()]
    if needs_predictions and (tables := class_columns(given, table, others, table, options)):
        given = given._replace(class_scores=tables if len(tables) > 1 else next(iter(tables.values())))
        notes += [("class_scores", series(names)) for names in tables.values()]
    lacking: list[Role] = ["truth"] if given.truth is None and options.needs_truth else []
    if given.pred is None and given.score is None and given.class_scores is None:
        lacking.append("pred")
    if lacking:
        raise no_columns(lacking, others, table)
    if given.pred is None and (pred := _label_behind_score(given, others, table, options)):
        given, notes = given._replace(pred=pred), [*notes, ("pred", pred)]
    if notes and given.count is None and given.weight is None:
        _refuse_counts(given, others, table)
    return given, columns_note(notes)


def _refuse_counts(given: Arguments, free: list[str], table: Outline) -> None:
    labels = [*names_in(given.truth), *(names_in(given.pred) or names_in(given.score))]
    for name in filter(COUNT_NAMES.fullmatch, free) if len(labels) == 2 else ():
        columns = table.head([*(find_column(label, table.columns, "") for label in labels), name])
        if len(columns[0]) < HEAD_ROWS:
            refuse_table_of_counts(name, columns[0], columns[1], _numbers(columns[2:])[:, 0])


def find_conventional(role: Role, columns: Sequence[str]) -> str | None:
    """The one column that conventionally has this role. Several are an error: position never decides."""
    if len(matches := conventional(role, columns)) > 1:
        raise InputError(
            "Several columns could be {noun}: {matches}. Choose with {role}.",
            "有多列都可能是{noun}：{matches}。请用 {role} 指定。",
            noun=NOUNS[role],
            matches=listed(matches),
            role=Option(role),
        )
    return matches[0] if matches else None


def no_columns(roles: Sequence[Role], candidates: Sequence[str], table: Outline) -> InputError:
    asked = {
        "truth": Message("the truth with {option.truth}", "用 {option.truth} 指定真实值"),
        "pred": Message(
            "the predictions with {option.pred}, {option.score} or {option.class_scores}",
            "用 {option.pred}、{option.score} 或 {option.class_scores} 指定预测值",
        ),
    }
    joining = Message(
        " The files were stacked. If one holds the truth and another the predictions, join them with {option.id}.",
        "这些文件已上下拼接。如果真实值和预测值分别在不同的文件中，请用 {option.id} 关联。",
    )
    scored = Message(
        " For results that are already scored, pass {option.value}.", "已经评好分的结果请用 {option.value} 传入。"
    )
    return InputError(
        "No column of {where} looks like {nouns}. Name {asked}. {candidates}{joining}",
        "{where} 中没有看起来像{nouns}的列。请{asked}。{candidates}{joining}",
        where=table.name,
        nouns=joined([NOUNS[role] for role in roles], " or ", "或"),
        asked=joined([asked[role] for role in roles], ", and ", "，并"),
        candidates=Message(
            "Choose from {columns}.", "可选的列：{columns}。", columns=listed(likeliest_first(candidates), 30)
        )
        if candidates
        else Message("It has no other column.", "表中没有其他列。"),
        joining=joining if table.is_stacked else scored if len(roles) > 1 else "",
    )


def columns_note(found: Iterable[tuple[str, Text]]) -> list[Text]:
    """`found` has the role and name of each column that was taken unasked."""
    parts = [Message(*FOUND_AS[role], column=name) for role, name in dict.fromkeys(found)]
    return [Message("Columns: {columns}.", "使用的列：{columns}。", columns=series(parts, 6))] if parts else []


def class_columns(
    given: Arguments, of_truth: Outline, free: list[str], table: Outline, options: Options
) -> dict[str, list[str]]:
    """By model, columns that are named after the classes and hold probabilities that add up to 1."""
    if len(free) < 2 or not is_names(given.truth) or len(truths := names_in(given.truth)) > 1 or options.tags:
        return {}
    (cells,) = of_truth.head([find_column(truths[0], of_truth.columns, Option("truth"))])
    classes = {as_word(cell) for cell in cells if cell is not None and cell == cell}
    if len(classes) > len(free) + 1:
        return {}
    tables, is_alone = {}, given.pred is None and given.score is None
    for prefix in dict.fromkeys(_prefixes(free, classes)):
        names = [name for name in free if name.startswith(prefix) and (prefix or name.casefold() in classes)]
        if len(names) > 1 and (
            (options.score_kinds and SCORE_PREFIX.search(prefix))
            or _hold_probabilities(table.head(names), may_have_gaps=is_alone)
        ):
            tables[prefix.strip("_.-( ") or LONE_MODEL] = names
    if is_alone:
        return tables
    # Beside other predictions they are a bonus, which must not bring a question of its own.
    is_binary = any(len(names) == 2 for names in tables.values())
    has_positive = options.positive is not None or classes <= {"0", "1", "-1", "true", "false"}
    return tables if len(tables) == 1 and (not is_binary or (given.score is None and has_positive)) else {}


def _prefixes(columns: list[str], classes: set[str]) -> Iterable[str]:
    """The beginnings that, with each class after them, make the name of a column."""
    names, classes = {column.casefold().removesuffix(")") for column in columns}, classes - {"?", *MISSING_WORDS}
    for column in columns if classes else ():
        if (name := column.casefold().removesuffix(")")).endswith(first := min(classes)):
            prefix = name.removesuffix(first)
            if all(prefix + label in names for label in classes):
                yield column[: len(prefix)]


def _numbers(columns: list[list[object]]) -> Array:
    """NaN for what is no number."""
    return np.array([[as_number(str(cell).replace(",", ".")) for cell in cells] for cells in columns], np.float64).T


def _hold_probabilities(columns: list[list[object]], may_have_gaps: bool) -> bool:
    """Zeros and ones alone could be the truth again."""
    table = _numbers(columns)
    whole = table[~np.isnan(table).any(axis=1)]
    is_enough = len(whole) == len(table) or may_have_gaps
    return is_enough and bool((whole % 1 != 0).any()) and not len(rows_off_probabilities(whole))


def _label_behind_score(given: Arguments, free: list[str], table: Outline, options: Options) -> str | None:
    """An unnamed column of predictions, if the one score is their confidence or looks it."""
    if not is_names(given.score) or len(scores := names_in(given.score)) > 1:
        return None
    score = find_column(scores[0], table.columns, Option("score"))
    if (kind := options.score_kind(score)) not in (None, "confidence") or len(preds := conventional("pred", free)) != 1:
        return None
    if kind is not None:
        return preds[0]
    labels, cells = table.head([preds[0], score])
    words, values = np.array(list(map(as_word, labels))), _numbers([cells])[:, 0]
    words, values = words[~np.isnan(values)], values[~np.isnan(values)]
    if len(set(words)) != 2:
        return None
    sides = (ScoresByLabel.of(words == word, values) for word in set(words))
    return preds[0] if all(map(could_be_confidence, sides)) else None
