"""Honest figures for a tuned cut-off: each row is judged by a cut-off that was chosen without it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tallymark.engine.cutoff_rules import Rule
from tallymark.inference.row_variance import cluster_codes
from tallymark.inputs.rows import AMOUNT, CLUSTER, Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.grouping import mix
from tallymark.kernels.threads import map_if_large
from tallymark.tallies.ordering import gather, sort_with_rows
from tallymark.tallies.scores import ScoreTally
from tallymark.tallies.sorted_values import Sorted
from tallymark.tasks.cutoff_choice import choose

FOLDS, HALVES = 10, 20


class CrossFit(NamedTuple):
    flags: Array  # each row's decision
    rival_thresholds: Array  # chosen on random halves of the rows, they vary as those of other samples would


def cross_fit(
    rule: Rule, rows: Rows, model: str, is_positive: Array, seed: int, confidence: float | None
) -> CrossFit | None:
    """None with a single cluster. Rows on which the constraint cannot be met choose to flag nothing."""
    random = np.random.default_rng(seed)
    scores = rows["score", model]
    order = _canonical_order(rows, scores)
    ordered, is_positive = gather(scores, order), gather(is_positive, order)
    folds = _deal(rows, order, is_positive, random)
    if not folds.any():
        return None
    weight, amount = (None if values is None else gather(values, order) for values in (rows.weight, rows.get(AMOUNT)))
    everything = Sorted(ordered, weight=weight, amount=amount if amount is None or weight is None else amount * weight)
    sides = [(everything.part(members), folds[members]) for members in map(np.flatnonzero, (is_positive, ~is_positive))]

    def threshold_of(is_chosen: Array) -> float:
        positives, negatives = (side.part(is_chosen.take(own).nonzero()[0]) for side, own in sides)
        return choose(rule, ScoreTally(positives, negatives), confidence).threshold

    count = folds.max() + 1
    halves = random.permuted(np.tile(np.arange(count) < count // 2, (HALVES // 2 if confidence else 0, 1)), axis=1)
    choices = [*~np.eye(count, dtype=bool), *halves, *~halves]
    thresholds = np.array(map_if_large(threshold_of, choices, len(rows) * len(choices)))
    flags = np.empty(len(rows), bool)
    flags[order] = ordered >= thresholds.take(folds)
    return CrossFit(flags, np.nan_to_num(thresholds[count:], nan=np.inf, posinf=np.inf))


def _deal(rows: Rows, order: Array, is_positive: Array, random: np.random.Generator) -> Array:
    """Random folds, in canonical order. Clusters stay whole; otherwise each class is spread evenly."""
    if CLUSTER in rows.columns:
        codes, clusters = cluster_codes(rows)
        return (random.permutation(len(clusters)) % FOLDS).astype(np.int8).take(codes.take(order))
    folds, dealt = np.empty(len(rows), np.int8), 0
    for members in (np.flatnonzero(is_positive), np.flatnonzero(~is_positive)):
        folds[members] = random.permutation(np.resize(np.roll(np.arange(FOLDS), -dealt), len(members)))
        dealt += len(members)
    return folds


def _canonical_order(rows: Rows, scores: Array) -> Array:
    """By score, then amount, weight and a hash of the rest: an order that follows from what the rows hold.

    Shuffling a file then changes no figure. Nor does adding a slice or a model, since the hash only orders rows
    that are alike to this model.
    """
    ordered, order = sort_with_rows(scores)
    if not (ordered[1:] == ordered[:-1]).any():
        return order
    digest = np.zeros(len(rows), np.uint64)
    for (role, _), column in sorted(rows.columns.items()):
        if role in ("score", "pred", "by") and column.values is not scores:
            digest += mix(digest + (column.values.astype(np.float64) + 0.0).view(np.uint64) + np.uint64(1))
    hashes = (digest >> np.uint64(11)).astype(np.float64) if digest.any() else None
    if not (keys := [key for key in (hashes, rows.weight, rows.get(AMOUNT)) if key is not None]):
        return order
    order = sort_with_rows(keys[0])[1]
    for key in (*keys[1:], scores):
        order = gather(order, sort_with_rows(gather(key, order))[1])
    return order
