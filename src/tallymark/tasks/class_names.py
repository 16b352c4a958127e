"""Match the labels and column names that the user gave to the classes in the truth."""

from __future__ import annotations

import math
import re

from tallymark.engine.cutoff_rules import number_or_nan
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.values import ColumnValues
from tallymark.inputs.column_names import spellings
from tallymark.inputs.rows import Key
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Option
from tallymark.records import Label


class Undecided(InputError):
    """The rows so far do not settle it, but more rows might."""


def like_truth(label: Label, truth: ColumnValues) -> Label:
    """A label as the truth spells it. The command can only give text, and a file may hold 1 or TRUE."""
    if truth.text:
        return label if isinstance(label, str) else str(label)
    if isinstance(label, str):
        label = _as_number(label)
    example = next(iter(truth.values))
    if not isinstance(label, str) and label % 1 == 0 and (label in (0, 1) or not isinstance(example, bool)):
        return type(example)(label) if not truth.fractions else label
    return label


def _as_number(text: str) -> Label:
    """Or the text itself, if it is none."""
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    number = {"true": 1.0, "false": 0.0}.get(text.strip().lower(), number_or_nan(text))
    return text if math.isnan(number) else number


def declared_labels(truth: ColumnValues, options: Options) -> list[Label] | None:
    return None if options.labels is None else [like_truth(label, truth) for label in options.labels]


def positive_class(truth: ColumnValues, options: Options) -> Label | None:
    classes = set(declared_labels(truth, options) or truth.values)
    if options.positive is None:
        return like_truth(1, truth) if classes <= {0, 1} or classes <= {-1, 1} else None
    positive = like_truth(options.positive, truth)
    if positive not in classes and (len(classes) > 1 or isinstance(positive, str) != truth.text):
        raise InputError(
            "{given} is not a class of the truth. Choose from {classes}.",
            "{given} 不是真实值中的类别。可选：{classes}。",
            given=Option("positive", options.positive),
            classes=listed(sorted(classes)),
        )
    return positive


def score_classes(model: str, truth: ColumnValues, schema: Schema, options: Options) -> tuple[Label, ...]:
    key: Key = "class_scores", model
    width, declared = schema.widths[key], declared_labels(truth, options)
    if names := schema.column_names.get(key):
        by_case = {str(label).casefold(): label for label in truth.values} if truth.text else {}
        by_case = by_case if len(by_case) == len(truth.values) else {}
        for spelling in spellings(names):
            classes = [by_case.get(name.casefold()) or like_truth(name, truth) for name in spelling]
            same_kind = all(isinstance(label, str) == truth.text for label in classes)
            if same_kind and len(set(classes)) == width and truth.values.union(declared or ()) <= set(classes):
                return tuple(classes)
        spelt = {str(label) for label in declared or ()}
        if declared is not None and len(declared) == width and not any(spelt & set(each) for each in spellings(names)):
            return tuple(declared)
        raise InputError(
            "The columns of {option.class_scores} ({names}) do not match the classes ({classes}). Name each after its "
            "class, as in cat or prob_cat, or after none and pass {option.labels} with the class of each column.",
            "{option.class_scores} 的列（{names}）与类别（{classes}）对不上。请用类别命名各列，如 cat 或 prob_cat；"
            "或者都不用类别命名，并用 {option.labels} 依次给出每一列的类别。",
            names=listed(names),
            classes=listed(truth.sorted_values),
        )
    if declared is None and 0 in truth.values and truth.values < set(range(width)):
        declared = [like_truth(number, truth) for number in range(width)]
    if len(classes := declared or truth.sorted_values) != width or truth.many:
        raise (Undecided if declared is None and len(classes) < width else InputError)(
            "{option.class_scores} has {width} columns, but the classes are {classes}. "
            "Pass {option.labels} with the class of each column.",
            "{option.class_scores} 有 {width} 列，但类别为 {classes}。请用 {option.labels} 给出每一列的类别。",
            width=width,
            classes=listed(classes),
        )
    return tuple(classes)
