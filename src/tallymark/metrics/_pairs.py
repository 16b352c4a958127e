"""Truth and predicted labels, read once and tallied on demand."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tallymark.inputs.labels import as_labels, distinct_labels, positions
from tallymark.inputs.numbers import as_vector, as_weights, same_length, warn_if_misaligned
from tallymark.kernels.compiling import Array
from tallymark.tallies.confusion import LabelTally, count_classes, tally_labels
from tallymark.tallies.counts import Counts
from tallymark.tallies.indicators import IndicatorTally, count_by_row, tally_indicators

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike


class Pair:
    """Every label metric takes one of these in place of `y_true`, which is how several metrics share a tally."""

    whole_weights = True
    _classes: tuple[Array, Counts] | None = None
    _indicators: IndicatorTally | None = None

    def __init__(self, y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None) -> None:
        self.truth, self.pred = as_labels(y_true, "y_true"), as_labels(y_pred, "y_pred")
        shape, other = self.truth.values.shape, self.pred.values.shape
        if shape != other or 0 in shape:
            same_length(self.truth.values, "y_true", self.pred.values, "y_pred")
            raise ValueError(
                f"y_true has shape {shape} but y_pred has {other}. "
                "Pass one label per row in both, or 0/1 tables with the same columns."
            )
        warn_if_misaligned(y_true, y_pred, "y_pred", sample_weight)
        self.multilabel = len(shape) == 2
        if sample_weight is not None:
            sample_weight = as_vector(sample_weight, "sample_weight")
            self.whole_weights = sample_weight.dtype.kind != "f"
        self.weight = as_weights(sample_weight, self.truth.values, keep_scale=True)

    def classes(self) -> tuple[Array, Counts]:
        """The sorted labels that occur (for indicators, the column numbers) and their counts."""
        if self._classes is None and self.multilabel:
            counts = self.indicators().counts()
            whole = counts.map(lambda values: values.astype(np.int64)) if self.weight is None else counts
            self._classes = np.arange(len(counts.tp)), whole
        if self._classes is None:
            self._classes = count_classes(self.truth, self.pred, self.weight)
        return self._classes

    def chosen(self, labels: ArrayLike | None) -> tuple[Array, Counts]:
        """The same for the `labels` option, in its order."""
        present, counts = self.classes()
        if labels is None:
            return present, counts
        wanted = self._columns(labels) if self.multilabel else distinct_labels(labels)
        return wanted, counts.select(positions(wanted, present))

    def rows(self, labels: ArrayLike | None) -> Counts:
        if not self.multilabel:
            raise ValueError(
                "Scoring each sample needs multilabel indicator tables. With one label per row, score classes."
            )
        tables = [self.truth.values, self.pred.values]
        return count_by_row(*(tables if labels is None else [table[:, self._columns(labels)] for table in tables]))

    def indicators(self) -> IndicatorTally:
        if self._indicators is None:
            self._indicators = tally_indicators(self.truth.values, self.pred.values, self.weight)
        return self._indicators

    def cells(self) -> LabelTally:
        return tally_labels(self.truth, self.pred, self.weight)

    def _columns(self, labels: ArrayLike) -> Array:
        wanted, columns = distinct_labels(labels), self.truth.values.shape[1]
        places = positions(wanted, np.arange(columns))
        if (places < 0).any():
            raise ValueError(f"With indicator tables, labels are column numbers. Pass numbers from 0 to {columns - 1}.")
        return places


def read_pair(y_true: ArrayLike | Pair, y_pred: ArrayLike, sample_weight: ArrayLike | None) -> Pair:
    return y_true if isinstance(y_true, Pair) else Pair(y_true, y_pred, sample_weight)


def read_single_label(y_true: ArrayLike | Pair, y_pred: ArrayLike, sample_weight: ArrayLike | None) -> Pair:
    pair = read_pair(y_true, y_pred, sample_weight)
    if pair.multilabel:
        raise ValueError("This metric needs one label per row, but got tables. Pass vectors, or score each column.")
    return pair
