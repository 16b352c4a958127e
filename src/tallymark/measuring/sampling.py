"""What each group's rows amount to as evidence."""

from __future__ import annotations

import math

import numpy as np

from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Group
from tallymark.inference.design import Design
from tallymark.inference.row_variance import cluster_codes, cluster_inflation, cluster_shares
from tallymark.inputs.rows import CLUSTER


def design_of(data: TalliedData, groups: list[Group]) -> Design:
    sizes, options = [data.tallies.groups[group].size for group in groups], data.options
    rows = np.array([size.rows for size in sizes])
    clusters, holding, balance = None, None, 1.0
    if CLUSTER in data.schema.titles:
        clusters, holding, balance = np.array([_clusters(data, group) for group in groups]).T
    return Design(
        rows=rows,
        effective=np.array([size.effective for size in sizes]),
        class_rows=data.task.class_rows(data, groups, rows) if options.confidence or len(groups) == 1 else {},
        clusters=clusters,
        holding_each_class=holding,
        balance=balance,
        confidence=options.confidence,
        resamples=options.resamples if options.interval == "bootstrap" else None,
        seed=options.seed,
    )


def _clusters(data: TalliedData, group: Group) -> tuple[float, float, float]:
    """How many there are, how many hold the largest class or any other, whichever is fewer, and their balance."""
    if (rows := data.rows_in_memory(group)) is None:
        return math.inf, math.inf, 1.0
    codes, names = cluster_codes(rows)
    count, shares = len(names), cluster_shares(rows)
    holding = count
    if (in_largest_class := data.task.largest_class(rows)) is not None:
        by_class = np.bincount(2 * codes + in_largest_class, minlength=2 * count)
        holding = np.count_nonzero(by_class.reshape(-1, 2), axis=0).min()
    return count, holding, 1 / (shares * shares).sum() / count


def inflation_by_clusters(data: TalliedData) -> float:
    """What clusters multiply the variance of a rate by. Tests that assume independent rows allow for it."""
    if CLUSTER not in data.schema.titles:
        return 1.0
    if (rows := data.rows_in_memory()) is None:
        return math.inf
    outcomes = data.task.outcomes(data, rows)
    return 1.0 if outcomes is None else cluster_inflation(rows, outcomes)
