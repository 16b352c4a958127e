"""Find a column that marks the training rows, which must stay out of the verdict."""

from __future__ import annotations

import contextlib
import re

import numpy as np

from tallymark.engine.conventions import Outline
from tallymark.engine.patterns import conditions_in
from tallymark.engine.selection import EXCLUSIVE, Arguments, names_in
from tallymark.inputs.conditions import Condition
from tallymark.inputs.words import spelled
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message, Option, Text
from tallymark.sources.columns import fold


def _word(words: str) -> re.Pattern[str]:
    """It may be numbered, or name a set or a file: test_2, 训练集, 1_train.csv."""
    nouns = "[ _-]?(set|data|sample|cohort|group|fold|split|pred[a-z]*)|数据|样本|集|组|队列"
    return re.compile(rf"(.*[/\\])?[\d._ -]*({words})({nouns})*[\d._ -]*(\.[a-z.]+)?")


TRAINING = _word("train|training|trn|development|derivation|ins|in[ _-]?sample|训练|建模|开发")
EITHER = _word("dev")  # In credit risk it is what the model was built on, and elsewhere what it was not.
HELD_OUT = _word(
    "test|testing|tst|val|valid|validate|validation|eval|hold[ _-]?out|oot|oos|out[ _-]?of[ _-]?(time|sample)"
    "|(internal|external)([ _-]?(validation|test))?|(内部|外部)?(测试|验证)|(时间外|跨时间|跨期|样本外)(验证|测试)?"
)
OUT_OF_TIME = re.compile("oot|out.?of.?time|时间外|跨时间|跨期", re.IGNORECASE)
SAMPLE_NAMES = re.compile(
    r"(data|sample)?(split|sample|set|subset|partition|cohort)(type|name|flag)?|样本(类型|类别|划分|集)?|数据集"
)
FLAG_NAMES = re.compile(r"(is|in)train(ing)?|是否训练(集|样本)?")
MOST_GLANCED, MOST_VALUES, MOST_TOLD = 200, 50, 10  # columns; values of one; values in its first rows


class Inferred(list[str]):
    """Conditions that the user did not give."""


def with_reference(given: Arguments, table: Outline, notes: list[Text]) -> tuple[Arguments, list[Text]]:
    """Fill in the reference if none is given, and add a note that says so."""
    if given.reference is not None:
        return given, notes
    found = [each for column in _suspects(given, table) if (each := _training_rows(table, column, given))]
    if len(found) > 1:
        raise _undecided(found)
    if not found:
        return given, notes
    note = Message(
        "The rows with {condition} are taken as the development sample; "
        "{option.reference:none} pools them with the rest.",
        "{condition} 的行视为开发样本；如需合并评估，请传入 {option.reference:none}。",
        condition=found[0],
    )
    return given._replace(reference=Inferred(found)), [*notes, note]


def _suspects(given: Arguments, table: Outline) -> list[str]:
    """By their name, or by their first cell."""
    used = {fold(name) for role in (*EXCLUSIVE, "model_column", "fold") for name in names_in(getattr(given, role))}
    used |= {fold(each.column) for each in _conditions(given, table) if each.sign == "="}
    free = [name for name in table.columns if fold(name) not in used]
    named = [name for name in free if SAMPLE_NAMES.fullmatch(fold(name)) or FLAG_NAMES.fullmatch(fold(name))]
    firsts = table.first_rows(free[:MOST_GLANCED]) if free else {}
    words = {
        name: {cell.strip().casefold() for cell in cells if isinstance(cell, str)} for name, cells in firsts.items()
    }
    telling = [name for name, own in words.items() if len(own) < MOST_TOLD and any(map(_tells, own))]
    return list(dict.fromkeys(named + telling))


def _tells(word: str) -> bool:
    return len(word) < 200 and any(each.fullmatch(word) for each in (TRAINING, EITHER, HELD_OUT))


def _training_rows(table: Outline, column: str, given: Arguments) -> str | None:
    values = _values(table, column, given)
    if len(values) < 2:
        return None
    if FLAG_NAMES.fullmatch(fold(column)):
        return next((f"{column}={each}" for each in values if each.casefold() in ("1", "true", "yes", "y", "是")), None)
    training, either, held_out = (
        [each for each in values if pattern.fullmatch(each.casefold())] for pattern in (TRAINING, EITHER, HELD_OUT)
    )
    if len(training) == len(values) or not (held_out or either or SAMPLE_NAMES.fullmatch(fold(column))):
        return None  # Trains are also a means of travel.
    is_of_credit = any(map(OUT_OF_TIME.search, held_out))
    if len(training) > 1 or (either and not training and is_of_credit):
        raise _undecided([f"{column}={each}" for each in training or either])
    return f"{column}={training[0]}" if training else None


def _values(table: Outline, column: str, given: Arguments) -> list[str]:
    """Among the rows that are used. There are none if they are too many to be samples."""
    conditions, values = _conditions(given, table), set[str]()
    names = list(dict.fromkeys([column, *(each.column for each in conditions)]))
    with contextlib.suppress(InputError):
        for piece in table.pieces(names):
            is_used = np.ones(len(piece[0].values), bool) if piece[0].missing is None else ~piece[0].missing
            for condition in conditions:
                is_used &= condition.met_by(piece[names.index(condition.column)])
            codes = np.unique(piece[0].values[is_used])[: MOST_VALUES + 1]
            values.update(str(spelled(each)).strip() for each in piece[0]._replace(values=codes).decoded().tolist())
            if len(values) > MOST_VALUES:
                return []
    return sorted(values)


def _conditions(given: Arguments, table: Outline) -> list[Condition]:
    """Of joined files, each has only some of the columns."""
    found: list[Condition] = []
    for text in names_in(given.where):
        with contextlib.suppress(InputError):
            found += conditions_in(text, table.columns)
    return found


def _undecided(conditions: list[str]) -> InputError:
    return InputError(
        "The rows with {conditions} may be those that the models were trained on, which would flatter them. "
        "Name the development rows, as in {example}, or pass {option.reference:none} to evaluate all rows.",
        "满足 {conditions} 的行可能是模型的训练样本，计入评估会高估效果。"
        "请指明开发样本，如 {example}；如需评估全部样本，请传入 {option.reference:none}。",
        conditions=listed(conditions),
        example=Option("reference", conditions[0]),
    )
