"""scikit-learn's conventions for per-class rates: `average`, `labels`, `pos_label` and `zero_division`."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tallymark.formulas import rates as formulas
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import listed, warn, warn_undefined
from tallymark.metrics import _options as options
from tallymark.metrics._pairs import Pair
from tallymark.tallies.counts import Counts

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._options import Average, ClassLabel, ZeroDivision

WHY_UNDEFINED = {
    "precision": "no positive predictions",
    "recall": "no actual positives",
    "f-score": "neither actual nor predicted positives",
    "jaccard": "neither actual nor predicted positives",
    "specificity": "no actual negatives",
    "npv": "no negative predictions",
    "fpr": "no actual negatives",
    "fnr": "no actual positives",
}


class Units(NamedTuple):
    """What an average runs over: classes, rows, or for "binary" and "micro" one set of counts."""

    counts: Counts
    names: Array | str  # of each class, or of all the counts together
    average: Average | None
    weight: Array | None = None

    def score(
        self, name: str, formula: formulas.Formula, zero_division: ZeroDivision, *, warns: bool = True
    ) -> float | Array:
        stand_in = options.zero_division_value(zero_division)
        ratio = formula(self.counts)
        if warns and zero_division == "warn" and not (ratio[1].all() if ratio[1].ndim else ratio[1]):
            self._warn(name, ratio[1] == 0)
        values = formulas.divide(ratio, stand_in)
        if self.average in ("binary", "micro"):
            return options.plain(values)
        return values if self.average is None else options.plain(_mean(values, self.weight, math.isnan(stand_in)))

    def _warn(self, name: str, undefined: Array) -> None:
        if self.average == "samples":
            where = f"{np.count_nonzero(undefined):,} of {len(undefined):,} rows"
        elif isinstance(self.names, str):
            where = self.names
        else:
            names = self.names[undefined.reshape(len(undefined), -1).any(axis=1)]
            where = f"{len(names):,} of {len(undefined):,} classes ({listed(names)})"
        warn_undefined(
            f"{name} is undefined for {where}, with {WHY_UNDEFINED[name]}, so 0.0 stands in. "
            "Set zero_division to choose the value."
        )


def _mean(values: Array, weight: Array | None, skips_nan: bool) -> float | Array:
    """Down the first axis. Where the weights that remain are all zero, each value counts equally."""
    known = ~np.isnan(values) if skips_nan else None
    if known is not None:
        values = np.where(known, values, 0.0)
    unweighted = formulas.divide((values.sum(0), len(values) if known is None else known.sum(0)))
    if weight is None:
        return unweighted
    total = (weight * (1 if known is None else known)).sum(0)
    return np.where(total == 0, unweighted, formulas.or_zero(((values * weight).sum(0), total)))


def units_of(pair: Pair, labels: ArrayLike | None, pos_label: ClassLabel | None, average: Average | None) -> Units:
    options.choice("average", average, options.AVERAGES)
    options.label("pos_label", pos_label)
    if average == "binary":
        return _positive_class(pair, pos_label)
    if pos_label is not None and pos_label != 1:
        warn(f"pos_label={pos_label!r} is unused with average={average!r}. For one class, pass labels=[{pos_label!r}].")
    if average == "samples":
        return Units(pair.rows(labels), "the rows", average, pair.weight)
    names, counts = pair.chosen(labels)
    if average == "micro":
        return Units(counts.pooled(), "the pooled classes", average)
    return Units(counts, names, average, counts.support if average == "weighted" else None)


def _positive_class(pair: Pair, pos_label: ClassLabel | None) -> Units:
    present, counts = pair.classes()
    if pair.multilabel or len(present) > 2:
        raise ValueError(
            f"average='binary' needs two classes, but there are {len(present):,} "
            f"{'label columns' if pair.multilabel else f'({listed(present)})'}. "
            "Pass average='macro', 'weighted' or 'micro', or None for each class."
        )
    names = present.tolist()
    if pos_label in names:
        counts = counts.of_class(names.index(pos_label))
    elif len(names) == 1:
        counts = counts.select(np.array([-1])).of_class(0)
    else:
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels ({listed(names)}). Pass the positive one.")
    return Units(counts, "the positive class", "binary")


def fbeta_formula(beta: float) -> formulas.Formula:
    options.number("beta", beta, 0)
    return partial(formulas.fbeta, beta=float(beta))
