"""Choose the groups that stand out most, on rows that will not measure them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tallymark.analyses.search.contrasts import Contrast, Standing
from tallymark.analyses.search.features import FINE_BINS, Conditions, Feature, feature_of
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_if_large

MOST_GROUPS = 5
LEAST_Z = 3.0  # Under this, the other rows would hardly ever confirm it.
MOST_PAIRED, WORK = 40, 12_000_000  # columns that are crossed with all others; rows times pairs of columns


class Candidate(NamedTuple):
    merit: float  # z², less what the best of so many groups would have by chance
    z: float
    conditions: Conditions


NOTHING = Candidate(-math.inf, 0.0, ())


def is_in(conditions: Conditions, rows: Rows) -> Array:
    return np.logical_and.reduce([each.met_by(rows.columns["search", each.column]) for each in conditions])


def explore(contrast: Contrast, features: list[Feature], rows: Rows, must_lose: bool) -> Iterator[Conditions]:
    """Each is the best of the rows that those before it leave, so that one weakness is found once."""
    for _ in range(MOST_GROUPS):
        if (best := _best(contrast, features, must_lose)).z < LEAST_Z:
            return
        conditions = _sharpened(best, contrast, features, rows, must_lose).conditions
        yield conditions
        left = np.flatnonzero(~is_in(conditions, rows))
        contrast, rows = contrast.of(left), rows.take(left)
        features = [feature._replace(codes=feature.codes.take(left)) for feature in features]


def _best(contrast: Contrast, features: list[Feature], must_lose: bool) -> Candidate:
    everyone, size = _everyone(len(contrast.values)), len(contrast.values)
    choices = max(sum(len(feature.choices) for feature in features), 2)
    singles = [_best_of(contrast, feature.with_ranges(), [everyone], choices, must_lose) for feature in features]
    # Of very many columns, only those that show most by themselves are crossed.
    leading = [features[at] for at in np.argsort([-each.z for each in singles], kind="stable")]
    count = min(MOST_PAIRED, len(features) - 1, max(WORK // (size * len(features)) * 2, 4))
    pairs = map_if_large(
        lambda at: _best_of(contrast, leading[at], leading[at + 1 :], choices, must_lose), range(count), size * count
    )
    return max([*singles, *pairs], key=lambda each: each.merit, default=NOTHING)


def _everyone(rows: int) -> Feature:
    return Feature("", np.zeros(rows, np.uint8), np.ones((1, 1)), [()])


def standings(contrast: Contrast, first: Feature, others: Sequence[Feature]) -> Iterator[Standing]:
    """Of every choice of the first with every choice of each other."""
    stride = max(other.masks.shape[1] for other in others)
    offsets = contrast.offsets(first.codes, stride)
    for other in others:
        table = contrast.table(offsets + other.codes, (first.masks.shape[1], stride))[..., : other.masks.shape[1]]
        yield contrast.standing(first.masks @ table @ other.masks.T, table.sum((1, 2)))


def _best_of(contrast: Contrast, first: Feature, others: Sequence[Feature], choices: int, must_lose: bool) -> Candidate:
    best, lengths = NOTHING, np.array([len(each) for each in first.choices])[:, None]
    for other, (z, level, _) in zip(others, standings(contrast, first, others), strict=True):
        if z.size:
            z = np.where(level > 0, z, 0.0) if must_lose else z
            merits = np.where(z > 0, z * z - 2 * math.log(choices) * (lengths + len(other.choices[0])), -np.inf)
            down, across = np.unravel_index(merits.argmax(), z.shape)
            if merits[down, across] > best.merit:
                best = Candidate(merits[down, across], z[down, across], first.choices[down] + other.choices[across])
    return best


def _sharpened(best: Candidate, contrast: Contrast, features: list[Feature], rows: Rows, must_lose: bool) -> Candidate:
    """Move each edge to the best of many, with the other condition held."""
    ordered = {feature.name for feature in features if feature.is_ordered}
    for at, condition in enumerate(best.conditions):
        if condition.column in ordered and condition.value is not None:
            held = best.conditions[:at] + best.conditions[at + 1 :]
            fine = feature_of(condition.column, rows.columns["search", condition.column], FINE_BINS)
            is_alike = np.array([own[0].sign == condition.sign for own in fine.choices], bool)
            fine = fine._replace(
                masks=fine.masks[is_alike], choices=[own for own in fine.choices if own[0].sign == condition.sign]
            )
            other = (
                Feature("", is_in(held, rows).view(np.uint8), np.array([[0.0, 1.0]]), [held])
                if held
                else _everyone(len(rows))
            )
            if (found := _best_of(contrast, fine, [other], 2, must_lose)).conditions:
                best = best._replace(conditions=(*held[:at], found.conditions[0], *held[at:]))
    return best
