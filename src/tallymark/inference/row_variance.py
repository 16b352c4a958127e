"""Variances that need the rows: of clustered estimates, of differences, and of means over labels or outputs."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tallymark.inference.gauge import Influence, Strata
from tallymark.inference.label_gauge import LabelInfluence
from tallymark.inference.score_gauge import unbiasing
from tallymark.inputs.encoding import factorize
from tallymark.inputs.rows import CLUSTER, Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.influence import ROW_LANES, sum_squared_differences
from tallymark.kernels.threads import map_threads

ROWS_TOGETHER = 1 << 15


class Request(NamedTuple):
    """The variance of a metric, or with `minus` of its difference from `sign` times the baseline's."""

    influence: Influence
    minus: Influence | None = None
    strata: Strata | None = None
    sign: float = 1.0

    def weighted(self, block: Rows) -> Array:
        values = self.influence(block)
        if self.minus is not None:
            values = values - self.minus(block) if self.sign > 0 else values + self.minus(block)
        return values if block.weight is None else values * block.weight


def count_clusters(rows: Rows) -> int:
    return len(cluster_codes(rows)[1])


def cluster_codes(rows: Rows) -> tuple[Array, Array]:
    return rows.derived(CLUSTER, lambda: factorize(rows.values(CLUSTER)))


def cluster_inflation(rows: Rows, values: Array) -> float:
    """How many times larger clusters make the variance of a mean, and at least 1."""
    centred = values - np.average(values, weights=rows.weight)
    request = Request(lambda block: centred)
    independent = _independent(request, rows)
    return (
        max(_clustered(request, rows) * float(unbiasing(count_clusters(rows))) / independent, 1.0)
        if independent
        else 1.0
    )


def variances(rows: Rows, requests: dict[Any, Request]) -> dict[Any, float]:
    """Without clusters, the results for parts of the rows add up to the result for all of them."""
    if CLUSTER in rows.columns:
        return {key: _clustered(request, rows) for key, request in requests.items()}
    vocabulary = max(0 if column.names is None else len(column.names) for column in rows.columns.values())
    width = rows.truth.values.size // len(rows)
    step = max(ROWS_TOGETHER // max(1, width // 8), 64 * vocabulary, 256)

    alike: dict[Any, list[Any]] = defaultdict(list)  # All label metrics of two models share one pass.
    for key, (own, base, _, _) in requests.items():
        if isinstance(own, LabelInfluence) and isinstance(base, LabelInfluence):
            alike[own.read, base.read].append(key)
    tables = {
        reads: [np.stack([requests[key][side].table.ravel() for key in keys], axis=1) for side in (0, 1)]  # type: ignore[union-attr]
        for reads, keys in alike.items()
    }
    together = [key for keys in alike.values() for key in keys]
    apart = [key for key in requests if key not in together]

    def one_block(start: int) -> list[float]:
        block = rows.take(slice(start, start + step))
        sums = [total for reads, pair in tables.items() for total in _label_differences(block, reads, pair)]
        return sums + [_independent(requests[key], block) for key in apart]

    totals = np.sum(map_threads(one_block, range(0, len(rows), step)), axis=0)
    return dict(zip(together + apart, totals.tolist(), strict=True))


def _label_differences(block: Rows, reads: Any, tables: list[Array]) -> Array:
    own, base = ([np.ascontiguousarray(codes) for codes in block.derived(read, partial(read, block))] for read in reads)
    weight = None if block.weight is None else np.ascontiguousarray(block.weight)
    lanes = np.zeros((ROW_LANES, tables[0].shape[1]))
    sum_squared_differences(own[0], own[1], tables[0], base[0], base[1], tables[1], weight, lanes)
    return lanes.sum(0)


def _squared(values: Array) -> float:
    return float(np.einsum("i,i->", values, values))


def _independent(request: Request, block: Rows) -> float:
    values = request.weighted(block)
    if request.strata is None:
        return _squared(values)
    of_positives = values * request.strata.is_positive(block)
    return float(
        _squared(of_positives) * unbiasing(request.strata.positives)
        + _squared(values - of_positives) * unbiasing(request.strata.negatives)
    )


def _clustered(request: Request, rows: Rows) -> float:
    codes, names = cluster_codes(rows)
    values, clusters = request.weighted(rows), len(names)
    if request.strata is None:
        return _squared(np.bincount(codes, values, clusters))
    # Obuchowski (1997): each class is centred over the clusters that hold it.
    cells = 2 * codes + request.strata.is_positive(rows)
    negatives, positives = np.bincount(cells, values, 2 * clusters).reshape(-1, 2).T
    holding = np.count_nonzero(np.bincount(cells, minlength=2 * clusters).reshape(-1, 2), axis=0)
    variance = _squared(negatives) * unbiasing(holding[0]) + _squared(positives) * unbiasing(holding[1])
    return max(float(variance + 2 * unbiasing(clusters) * np.einsum("i,i->", negatives, positives)), 0.0)
