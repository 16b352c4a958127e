"""Honest figures for a tuned cut-off: each row is judged by a cut-off that was chosen without it."""

from __future__ import annotations

import numpy as np

from tallymark.analysis.cutoff_rules import Rule
from tallymark.analysis.cutoffs import choose
from tallymark.inference.row_variance import cluster_codes
from tallymark.inputs.rows import AMOUNT, CLUSTER, Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.grouping import mix
from tallymark.tallies.ordering import sort_with_rows
from tallymark.tallies.score_rows import tally_scores

FOLDS = 10


def assign_folds(rows: Rows, is_positive: Array, seed: int) -> Array:
    """Random folds that follow from what the rows hold, so that shuffling a file changes no figure.

    Clusters stay whole. Otherwise each class is spread evenly.
    """
    random = np.random.default_rng(seed)
    if CLUSTER in rows.columns:
        codes, clusters = cluster_codes(rows)
        return (random.permutation(len(clusters)) % FOLDS).astype(np.int8)[codes]
    order = _canonical_order(rows)
    folds, dealt = np.empty(len(rows), np.int8), 0
    for members in (order[is_positive[order]], order[~is_positive[order]]):
        folds[members] = random.permutation((np.arange(dealt, dealt + len(members)) % FOLDS).astype(np.int8))
        dealt += len(members)
    return folds


def _canonical_order(rows: Rows) -> Array:
    """By a hash of the scores, amount and slices. Weight only breaks ties, so that scaling it changes nothing."""
    digest = np.zeros(len(rows), np.uint64)
    for (role, _), column in sorted(rows.columns.items()):
        if role in ("score", "pred", "amount", "by"):
            digest += mix(digest + (column.values.astype(np.float64) + 0.0).view(np.uint64) + np.uint64(1))
    keys = (digest >> np.uint64(11)).astype(np.float64)
    if rows.weight is None:
        return sort_with_rows(keys)[1]
    by_weight = sort_with_rows(rows.weight)[1]
    return by_weight[sort_with_rows(keys[by_weight])[1]]


def held_out_flags(
    rule: Rule, rows: Rows, is_positive: Array, scores: Array, folds: Array, confidence: float | None
) -> Array:
    """Where the other folds cannot meet a constraint, nothing in the fold is flagged."""
    # In order of score, each fold's tally needs no real sort.
    ordered, order = sort_with_rows(scores)
    columns = [
        is_positive[order],
        ordered,
        *(None if c is None else c[order] for c in (rows.weight, rows.values(AMOUNT))),
    ]
    fold_of, thresholds = folds[order], np.full(FOLDS, np.inf)
    for fold in range(FOLDS):
        training = np.flatnonzero(fold_of != fold)
        if 0 < len(training) < len(rows):
            tally = tally_scores(*(None if column is None else column.take(training) for column in columns))  # type: ignore[arg-type]
            thresholds[fold] = choose(rule, tally, confidence).threshold
    return scores >= thresholds[folds]
