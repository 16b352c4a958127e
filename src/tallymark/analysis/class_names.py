"""Match the labels and column names that the user gave to the classes in the truth."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from typing import Any

from tallymark.analysis.cutoff_rules import number_or_nan
from tallymark.analysis.options import Options
from tallymark.analysis.shape import Shape
from tallymark.analysis.survey import Seen
from tallymark.inputs.complaints import listed
from tallymark.records import Label


class Undecided(ValueError):
    """The rows so far do not settle it, but more rows might."""


def like_truth(label: Label, truth: Seen) -> Label:
    """A label as the truth spells it. The command can only give text, and a file may hold 1 or TRUE."""
    if truth.text:
        return label if isinstance(label, str) else str(label)
    if isinstance(label, str):
        number = {"true": 1.0, "false": 0.0}.get(label.strip().lower(), number_or_nan(label))
        label = int(label) if re.fullmatch(r"-?\d+", label) else label if number != number else number
    example = next(iter(truth.values))
    if not isinstance(label, str) and label % 1 == 0 and (label in (0, 1) or not isinstance(example, bool)):
        return type(example)(label) if not truth.fractions else label
    return label


def declared_labels(truth: Seen, options: Options) -> list[Label] | None:
    return None if options.labels is None else [like_truth(label, truth) for label in options.labels]


def positive_class(truth: Seen, options: Options) -> Label | None:
    classes = set(declared_labels(truth, options) or truth.values)
    if options.positive is None:
        return like_truth(1, truth) if classes <= {0, 1} or classes <= {-1, 1} else None
    positive = like_truth(options.positive, truth)
    if positive not in classes and (len(classes) > 1 or isinstance(positive, str) != truth.text):
        raise ValueError(
            f"positive={options.positive!r} is not a class of the truth. Choose from {listed(sorted(classes))}."
        )
    return positive


def score_classes(model: str, truth: Seen, shape: Shape, options: Options) -> tuple[Label, ...]:
    key: Any = "class_scores", model
    width, declared = shape.widths[key], declared_labels(truth, options)
    if names := shape.column_names.get(key):
        for spelling in spellings(names):
            classes = [like_truth(name, truth) for name in spelling]
            same_kind = all(isinstance(label, str) == truth.text for label in classes)
            if same_kind and len(set(classes)) == width and truth.values.union(declared or ()) <= set(classes):
                return tuple(classes)
        raise ValueError(
            f"The columns of class_scores= ({listed(names)}) do not match the classes ({listed(truth.sorted_values)}). "
            "Name each column after its class, as in cat or prob_cat."
        )
    if declared is None and 0 in truth.values and truth.values < set(range(width)):
        declared = [like_truth(number, truth) for number in range(width)]
    if len(classes := declared or truth.sorted_values) != width or truth.many:
        raise (Undecided if declared is None and len(classes) < width else ValueError)(
            f"class_scores= has {width} columns, but the classes are {listed(classes)}. "
            "Pass labels= with the class of each column."
        )
    return tuple(classes)


def spellings(names: tuple[str, ...]) -> list[list[str]]:
    """The names as they are, and without the beginning or ending that they share."""
    start, end = _shared_start(names), _shared_start([name[::-1] for name in names])[::-1]
    to_separator = len(re.sub(r"[^\W_]*$", "", start)), len(re.sub(r"^[^\W_]*", "", end))
    cuts = [(0, 0), (to_separator[0], 0), (0, to_separator[1]), to_separator, (len(start.rstrip("0123456789")), 0)]
    return [[name[front : len(name) - back] for name in names] for front, back in cuts]


def order_by_name(wanted: tuple[str, ...], names: tuple[str, ...]) -> list[int] | None:
    """Where each wanted column is among `names`, if both name the same things."""
    for own, other in itertools.product(spellings(wanted), spellings(names)):
        if len(set(own)) == len(own) and sorted(own) == sorted(other):
            return [other.index(name) for name in own]
    return None


def _shared_start(names: Sequence[str]) -> str:
    alike = itertools.takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in alike)
