"""What each group's rows amount to as evidence."""

from __future__ import annotations

import math

import numpy as np

from tallymark.analysis.classes import positive_mass
from tallymark.analysis.study import Study
from tallymark.inference.design import Design
from tallymark.inference.row_variance import cluster_codes, cluster_shares
from tallymark.inputs.encoding import factorize
from tallymark.inputs.rows import CLUSTER
from tallymark.kernels.compiling import Array
from tallymark.tallies.ledger import SIZE, Group


def design_of(study: Study, groups: list[Group]) -> Design:
    sizes, options = [study.ledger[group][SIZE] for group in groups], study.options
    rows = np.array([size.rows for size in sizes])
    clusters, holding, balance = None, None, 1.0
    if CLUSTER in study.shape.titles:
        clusters, holding, balance = np.array([_clusters(study, group) for group in groups]).T
    return Design(
        rows=rows,
        effective=np.array([size.effective for size in sizes]),
        class_rows=_class_rows(study, groups, rows) if options.confidence or len(groups) == 1 else {},
        clusters=clusters,
        holding_each_class=holding,
        balance=balance,
        confidence=options.confidence,
        resamples=options.resamples if options.interval == "bootstrap" else None,
        seed=options.seed,
    )


def _class_rows(study: Study, groups: list[Group], rows: Array) -> dict[str, Array]:
    if study.plan.task == "regression":
        return {}
    if study.plan.task == "multilabel":
        return _cells(study, groups, rows)
    if study.positive is not None:
        positives = np.array([positive_mass(study, group)[0] for group in groups])
        return {"positives": positives, "negatives": rows - positives}
    tallies = [
        next(tally for (_, kind, _), tally in study.ledger[group].items() if kind == "labels") for group in groups
    ]
    return {"rarer": rows - [np.bincount(tally.truth, tally.mass.count).max() for tally in tallies]}


def _cells(study: Study, groups: list[Group], rows: Array) -> dict[str, Array]:
    """The ones and the zeros of a table of labels. With weights, as if those had no bearing on them."""
    each = [study.tally(study.shape.models[0], "labels", group=group).counts().support for group in groups]
    weights = np.array([study.ledger[group][SIZE].weight for group in groups])
    positives = np.rint(np.sum(each, axis=1) / weights * rows)
    return {"positives": positives, "negatives": rows * len(each[0]) - positives}


def _clusters(study: Study, group: Group) -> tuple[float, float, float]:
    """How many there are, how many hold the largest class or any other, whichever is fewer, and their balance."""
    if (rows := study.at_hand(group)) is None:
        return math.inf, math.inf, 1.0
    codes, names = cluster_codes(rows)
    count, shares = len(names), cluster_shares(rows)
    holding = count
    if study.plan.task in ("binary", "multiclass"):
        classes = factorize(rows.truth.values)[0]
        by_class = np.bincount(2 * codes + (classes == np.bincount(classes).argmax()), minlength=2 * count)
        holding = np.count_nonzero(by_class.reshape(-1, 2), axis=0).min()
    return count, holding, 1 / (shares * shares).sum() / count
