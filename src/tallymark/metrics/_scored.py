"""Truth and scores, read once and tallied on demand."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tallymark.inputs.column_names import refuse_other_order
from tallymark.inputs.labels import PLAIN, as_indicators, as_labels, class_codes, distinct_labels, is_label, positions
from tallymark.inputs.numbers import (
    FLOATS,
    as_numbers,
    as_sortable,
    as_weights,
    precision_of,
    same_length,
    warn_if_misaligned,
)
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import listed
from tallymark.metrics import _options as options
from tallymark.tallies.confusion import classes_of
from tallymark.tallies.score_rows import tally_if_zero_one, tally_scores
from tallymark.tallies.scores import ScoreTally

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._options import ClassLabel


class Scored:
    """Every score metric takes one of these in place of `y_true`, which is how several metrics share a tally."""

    _classes: Array | None = None
    _tallies: dict[int | tuple[str, ClassLabel], ScoreTally | None]

    def __init__(
        self, y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike | None, name: str, keep_scale: bool
    ) -> None:
        self.name, self._y_score = name, y_score
        self.truth = as_labels(y_true, "y_true")
        self.given = as_numbers(y_score, name)
        same_length(self.truth.values, "y_true", self.given, name)
        warn_if_misaligned(y_true, y_score, name, sample_weight)
        self.scores, self._originals = as_sortable(self.given)
        self.weight = as_weights(sample_weight, self.given, keep_scale=keep_scale)
        self._tallies = {}

    @property
    def precision(self) -> float:
        return max(precision_of(self._y_score), precision_of(self.given))

    @property
    def clip(self) -> float:
        """bfloat16 has the range of float32, and its own epsilon would flatten every confident row."""
        return self.precision if self.precision < 2.0**-7 else precision_of(self.given)

    def classes(self) -> Array:
        """The sorted labels in the truth."""
        if self._classes is None:
            if self.truth.values.ndim != 1:
                raise ValueError(f"y_true has shape {self.truth.values.shape}. Pass one label per row.")
            self._classes = classes_of(self.truth)
        return self._classes

    def two_classes(self) -> list[ClassLabel]:
        """One or two, that is."""
        if len(classes := self.classes()) > 2:
            raise ValueError(
                f"y_true has {len(classes):,} classes ({listed(classes)}), but one score per row serves two. "
                "Pass y_true == the class of interest."
            )
        return classes.tolist()

    def zero_one_tally(self) -> ScoreTally | None:
        """The tally, if truth turns out to be 0 and 1 while it is being made: no pass is spent on finding classes."""
        if 1 not in self._tallies:
            truth = self.truth
            if truth.names is not None or truth.values.ndim != 1 or self.scores.ndim != 1:
                return None
            self._tallies[1] = tally_if_zero_one(truth.values, self.scores, self.weight)
        return self._tallies[1]

    def positive(self, pos_label: ClassLabel | None, may_be_absent: bool = False) -> ClassLabel:
        """Check `pos_label`, or settle it where the labels leave no doubt. A misspelt one is never just absent."""
        options.label("pos_label", pos_label)
        if pos_label is None:
            if set(classes := self.two_classes()) <= {0, 1} or set(classes) <= {-1, 1}:
                return 1
            raise ValueError(f"It is not clear which of {listed(classes)} is the positive class. Pass pos_label.")
        if len(classes := self.classes().tolist()) > 1 and pos_label not in classes:
            spelling = str(pos_label).strip().casefold()
            same_kind = isinstance(pos_label, str) == isinstance(classes[0], str)
            if may_be_absent and same_kind and spelling not in (str(label).casefold() for label in classes):
                return pos_label
            raise ValueError(f"pos_label={pos_label!r} is not in y_true ({listed(classes)}). Pass the positive class.")
        return pos_label

    def tally(self, pos_label: ClassLabel | None, may_be_absent: bool = False) -> ScoreTally:
        """`pos_label` against all other labels."""
        if (pos_label is None or (type(pos_label) is int and pos_label == 1)) and (tally := self.zero_one_tally()):
            return tally
        key = "label", self.positive(pos_label, may_be_absent)
        if (tally := self._tallies.get(key)) is None:
            tally = tally_scores(is_label(self.truth, key[1]), self.one_score_per_row(), self.weight)
            self._tallies[key] = tally
        return tally

    def tally_of_greater_label(self) -> ScoreTally:
        return self.zero_one_tally() or self.tally(self.two_classes()[-1])

    def one_score_per_row(self) -> Array:
        if self.scores.ndim != 1:
            raise ValueError(
                f"{self.name} has shape {self.scores.shape}, but two classes need one score per row. "
                f"Pass the positive class's column, such as {self.name}[:, 1]."
            )
        return self.scores

    def in_own_units(self, thresholds: Array) -> Array:
        if self._originals is None:
            dtype = self._y_score.dtype if type(self._y_score) is np.ndarray else self.given.dtype
            return thresholds.astype(dtype if dtype.kind in "biuf" else self.given.dtype, copy=False)
        return self._originals[thresholds.astype(np.int64)]

    def column_classes(self, labels: ArrayLike | None, *, must_be_sorted: bool = True) -> Array:
        """The class of each column of scores: `labels`, or else the truth's, sorted. A vector stands for two."""
        classes = present = self.classes()
        if labels is not None:
            given = distinct_labels(labels)
            classes = np.unique(given)
            if must_be_sorted and not np.array_equal(classes, given):
                raise ValueError(f"labels ({listed(given)}) must be sorted. Sort them and the columns alike.")
            if (unknown := positions(present, classes) < 0).any():
                raise ValueError(
                    f"y_true has {listed(present[unknown])}, which labels lacks. List every class in labels."
                )
        if len(classes) != (2 if self.scores.ndim == 1 else self.scores.shape[1]):
            raise ValueError(
                f"{self.name} has shape {self.scores.shape} for {len(classes):,} classes ({listed(classes)}). "
                "Pass a column per class, and list them all in labels= if y_true lacks some."
            )
        refuse_other_order(classes.tolist(), self._y_score, self.name)
        return classes

    def codes(self, classes: Array) -> Array:
        return class_codes(self.truth, classes)

    def indicators(self) -> Array:
        """Multilabel truth as booleans."""
        shape = self.truth.values.shape
        if len(shape) != 2 or shape != self.scores.shape:
            raise ValueError(
                f"y_true has shape {shape} and {self.name} has {self.scores.shape}. "
                "Pass a 0/1 table and a table of scores, each with one column per label and at least two."
            )
        return as_indicators(self.truth.values, "y_true")


def read_scored(
    y_true: ArrayLike | Scored,
    y_score: ArrayLike,
    sample_weight: ArrayLike | None,
    name: str = "y_score",
    keep_scale: bool = False,
) -> Scored:
    return y_true if isinstance(y_true, Scored) else Scored(y_true, y_score, sample_weight, name, keep_scale)


def plain_tally(y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike | None) -> ScoreTally | None:
    """The tally of 0/1 truth in arrays that need no reading. On small inputs, reading is a tenth of the call."""
    if type(y_true) is not np.ndarray or type(y_score) is not np.ndarray or sample_weight is not None:
        return None
    if y_true.dtype in PLAIN and y_score.dtype in FLOATS and y_true.shape == y_score.shape == (y_true.size or -1,):
        return tally_if_zero_one(y_true, y_score)
    return None
