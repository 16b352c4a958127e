"""Variances that need the rows: of clustered estimates, of differences, and of means over labels or outputs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import numpy as np

from tallymark.inference.estimator import Influence, Strata
from tallymark.inference.intervals import unbiasing
from tallymark.inference.label_influence import LabelInfluence, LabelSwap, Reader
from tallymark.inputs.encoding import factorize
from tallymark.inputs.rows import CLUSTER, Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.influence import ROW_LANES, sum_squared_differences
from tallymark.kernels.threads import map_threads

ROWS_TOGETHER = 1 << 15
LEFT_OUT = "left out"  # With a key, it names the variance in which each cluster is judged without its own pull.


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
    return rows.derived(CLUSTER, lambda: factorize(rows[CLUSTER]))


def cluster_shares(rows: Rows) -> Array:
    """Each cluster's share of the weight."""
    weights = rows.derived((CLUSTER, "weights"), lambda: np.bincount(cluster_codes(rows)[0], rows.weight))
    return weights / weights.sum()


def cluster_inflation(rows: Rows, values: Array) -> float:
    """How many times larger clusters make the variance of a mean, and at least 1."""
    centred = values - np.average(values, weights=rows.weight)
    request = Request(lambda block: centred)
    independent = _independent(request, rows)
    return max(_clustered(request, rows)[1] / independent, 1.0) if independent else 1.0


def variances(rows: Rows, requests: dict[Hashable, Request]) -> dict[Hashable, float]:
    """Without clusters, the results for parts of the rows add up to the result for all of them."""
    if CLUSTER in rows.columns:
        both = {key: _clustered(request, rows) for key, request in requests.items()}
        return {key: pair[0] for key, pair in both.items()} | {(LEFT_OUT, key): pair[1] for key, pair in both.items()}
    vocabulary = max(0 if column.names is None else len(column.names) for column in rows.columns.values())
    width = next(iter(rows.columns.values())).values.size // len(rows)
    step = max(ROWS_TOGETHER // max(1, width // 8), 64 * vocabulary, 256)

    alike: dict[tuple[Reader, Reader, bool], list[Hashable]] = defaultdict(
        list
    )  # All label metrics of two models share one pass.
    paired: dict[Hashable, tuple[LabelInfluence, LabelInfluence]] = {}
    for key, (own, base, _, _) in requests.items():
        if isinstance(own, LabelSwap):
            paired[key] = own.gains, own.losses
        elif isinstance(own, LabelInfluence) and isinstance(base, LabelInfluence):
            paired[key] = own, base
        else:
            continue
        alike[paired[key][0].read, paired[key][1].read, isinstance(own, LabelSwap)].append(key)
    tables = {
        kind: [np.stack([paired[key][side].table.ravel() for key in keys], axis=1) for side in (0, 1)]
        for kind, keys in alike.items()
    }
    together = [key for keys in alike.values() for key in keys]
    apart = [key for key in requests if key not in paired]

    def one_block(start: int) -> list[float]:
        block = rows.take(slice(start, start + step))
        sums = [total for kind, pair in tables.items() for total in _label_differences(block, pair, *kind)]
        return sums + [_independent(requests[key], block) for key in apart]

    totals = np.sum(map_threads(one_block, range(0, len(rows), step)), axis=0)
    return dict(zip(together + apart, totals.tolist(), strict=True))


def _label_differences(
    block: Rows, tables: list[Array], read: Reader, read_base: Reader, only_disagreements: bool
) -> Array:
    columns, weight = (
        [*block.derived(read, partial(read, block)), *block.derived(read_base, partial(read_base, block))],
        block.weight,
    )
    classes = max(map(len, tables)) // 4
    if classes**4 <= min(
        len(block) // 4, ROWS_TOGETHER
    ):  # Rows that are alike count once, with the root of their summed squares.
        first, second, third, fourth = (column.astype(np.uint16) for column in columns)
        key = ((first * classes + second) * classes + third) * classes + fourth
        squares = np.bincount(key, None if weight is None else weight * weight)
        occupied = squares.nonzero()[0]
        columns, weight = list(np.unravel_index(occupied, (classes,) * 4)), np.sqrt(squares[occupied])
    if only_disagreements:
        differing = (columns[1] != columns[3]).nonzero()[0]
        columns, weight = (
            [values.take(differing) for values in columns],
            None if weight is None else weight.take(differing),
        )
    truth, pred, base_truth, base = map(np.ascontiguousarray, columns)
    weight = None if weight is None else np.ascontiguousarray(weight)
    lanes = np.zeros((ROW_LANES, tables[0].shape[1]))
    sum_squared_differences(truth, pred, tables[0], base_truth, base, tables[1], weight, lanes)
    return lanes.sum(0)


def _squared(values: Array) -> float:
    return float(np.einsum("i,i->", values, values))


def _independent(request: Request, block: Rows) -> float:
    values = request.weighted(block)
    if request.strata is None:
        return _squared(values)
    of_positives = _squared(values * request.strata.is_positive(block))
    of_negatives = max(_squared(values) - of_positives, 0.0)
    return float(
        of_positives * unbiasing(request.strata.positives) + of_negatives * unbiasing(request.strata.negatives)
    )


def _clustered(request: Request, rows: Rows) -> tuple[float, float]:
    """The usual variance, and the one under `LEFT_OUT`. A large cluster draws the estimate its way and looks tame."""
    codes, names = cluster_codes(rows)
    values, clusters = request.weighted(rows), len(names)
    sums = np.bincount(codes, values, clusters)
    left_out = _squared(sums / np.maximum(1 - cluster_shares(rows), 1e-9))
    if request.strata is None:
        return _squared(sums), left_out
    # Obuchowski (1997): each class is centred over the clusters that hold it.
    cells = 2 * codes + request.strata.is_positive(rows)
    negatives, positives = np.bincount(cells, values, 2 * clusters).reshape(-1, 2).T
    holding = np.count_nonzero(np.bincount(cells, minlength=2 * clusters).reshape(-1, 2), axis=0)
    variance = _squared(negatives) * unbiasing(holding[0]) + _squared(positives) * unbiasing(holding[1])
    return max(float(variance + 2 * unbiasing(clusters) * np.einsum("i,i->", negatives, positives)), 0.0), left_out
