"""A column as a few bins, and the conditions that pick some of them."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np

from tallymark.inputs.column import Column
from tallymark.inputs.conditions import Condition
from tallymark.inputs.scales import as_days, as_numbers, shortest_between
from tallymark.inputs.words import spelled
from tallymark.kernels.compiling import Array

BINS, FINE_BINS, MOST_LEVELS, FEW_NUMBERS = 10, 100, 40, 12
LEAST_SHARE = 0.004  # of a category
EDGE_SAMPLE = 5000

Conditions = tuple[Condition, ...]


class Feature(NamedTuple):
    """Each of `choices` is one condition, and has a row of `masks`, which marks its bins."""

    name: str
    codes: Array
    masks: Array
    choices: list[Conditions]
    is_ordered: bool = False

    def with_ranges(self) -> Feature:
        """By itself, a column can also have two conditions: from one edge up to another."""
        signs = [own[0].sign for own in self.choices]
        pairs = [
            (low, high)
            for low, high in itertools.product(range(len(signs)), repeat=2)
            if (signs[low], signs[high]) == (">=", "<")
        ]
        masks = [self.masks[low] * self.masks[high] for low, high in pairs]
        choices = [self.choices[low] + self.choices[high] for low, high in pairs]
        return self._replace(masks=np.vstack([self.masks, *masks]), choices=self.choices + choices)


def feature_of(name: str, column: Column, bins: int = BINS) -> Feature:
    if column.values.dtype != bool and (column.names is None or len(column.names) > FEW_NUMBERS):
        is_coded = column.names is not None and any(
            str(each).startswith("0") and str(each).isdigit() for each in column.names[:3]
        )
        if not is_coded and (numbers := as_numbers(column)) is not None:
            return _of_numbers(name, numbers, bins, False)
        if column.names is not None and (days := as_days(column)) is not None:
            return _of_numbers(name, np.where(np.isnat(days), np.nan, days.view(np.int64)), bins, True)
    return _of_categories(name, column)


def _of_numbers(name: str, values: Array, bins: int, are_days: bool) -> Feature:
    gaps = np.isnan(values)
    sample = values[:: len(values) // EDGE_SAMPLE + 1]
    distinct = np.unique(sample := np.sort(sample[np.isfinite(sample)]))
    is_few = len(distinct) <= FEW_NUMBERS
    firsts = distinct[1:] if is_few else np.unique(sample[np.arange(1, bins) * len(sample) // bins])
    places = distinct.searchsorted(firsts[firsts > distinct[0]] if len(distinct) else firsts)
    # An edge may move a little, to a round number.
    slack = 0 if is_few else len(distinct) // bins // 4
    ends = zip(
        distinct[np.maximum(places - 1 - slack, 0)].tolist(),
        distinct[np.minimum(places + slack, len(distinct) - 1)],
        strict=True,
    )
    edges = sorted({float(spelled(at)) if is_few or are_days else shortest_between(below, at) for below, at in ends})
    codes = np.zeros(len(values), np.uint8)
    for edge in np.array(edges, values.dtype):  # For so few edges, this is quicker than a search.
        codes += values >= edge
    codes[gaps] = (count := len(edges) + 1)
    places, written = (
        np.arange(count + 1),
        [str(np.datetime64(int(edge), "D")) if are_days else spelled(edge) for edge in edges],
    )
    found = {Condition(name, None): places == count} if gaps.any() else {}
    if is_few and not are_days:
        found |= {Condition(name, spelled(value)): places == at for at, value in enumerate(distinct)}
    for at, value in enumerate(written if count > 2 or not is_few else (), 1):
        found |= {
            Condition(name, value, ">="): (places >= at) & (places < count),
            Condition(name, value, "<"): places < at,
        }
    masks = np.array(list(found.values()), np.float64).reshape(-1, count + 1)
    return Feature(name, codes, masks, [(each,) for each in found], not is_few)


def _of_categories(name: str, column: Column) -> Feature:
    """Rare ones share a bin that no condition picks."""
    values, names, missing = column
    labels = [False, True] if names is None else names
    own = values.astype(np.intp) if missing is None else np.where(missing, len(labels), values)
    counts = np.bincount(own, minlength=len(labels) + 1)
    common = counts.argsort(kind="stable")[::-1][:MOST_LEVELS]
    common = np.sort(common[counts[common] >= max(LEAST_SHARE * len(own), 1)])
    bins = np.full(len(counts), len(common), np.uint8)
    bins[common] = np.arange(len(common))
    choices = [(Condition(name, None if at == len(labels) else spelled(labels[at])),) for at in common.tolist()]
    return Feature(name, bins.take(own), np.eye(len(common), len(common) + 1), list(choices))
