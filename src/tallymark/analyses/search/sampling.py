"""The rows that choose groups, and the rows that measure them. Both are the same however the input is read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tallymark.engine.cleaning import Batch
from tallymark.engine.data import TalliedData
from tallymark.engine.tallies import present
from tallymark.inference.row_variance import cluster_codes
from tallymark.inputs.rows import CLUSTER, ROW, Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.grouping import mix

MOST_CHOOSING, MOST_ROWS = 60_000, 2_000_000


def draws(rows: Rows, data: TalliedData) -> Array:
    """A number from 0 to 1 for each row, which the rows of a cluster share."""
    if CLUSTER in rows.columns:
        codes, clusters = cluster_codes(rows)
        return ((np.random.default_rng(data.options.seed).permutation(len(clusters)) + 0.5) / len(clusters)).take(codes)
    return _by_place(np.arange(len(rows)) if data.schema.counted_by else rows[ROW], data.options.seed)


def _by_place(places: Array, seed: int) -> Array:
    start = mix(np.array([seed % 2**63 + 1], np.uint64))
    return (mix(places.astype(np.uint64) + start) >> np.uint64(11)) * 2.0**-53


def sampled(data: TalliedData) -> tuple[Rows, Array, float]:
    """Some rows, their draws, and the draw under which a row chooses."""
    size, rows = data.whole.size.rows, data.rows_in_memory()
    share = min(MOST_ROWS / size, 1.0)
    if rows is None:
        rows = Rows.concatenate(
            present(data.source).map_reduce(partial(_some, data.arranged, share, data.options.seed), _together)
        )
    drawn = draws(rows, data)
    if share < 1 and CLUSTER not in rows.columns and len(kept := np.flatnonzero(drawn < share)) < len(rows):
        rows, drawn = rows.take(kept), drawn[kept]
    return rows, drawn, min(MOST_CHOOSING / size, 0.5)


def _some(arrange: Callable[[Rows], Rows], share: float, seed: int, batch: Batch) -> list[Rows]:
    if not len(batch.kept):
        return []
    return [arrange(batch.kept).take(np.flatnonzero(_by_place(batch.kept[ROW], seed) < share))]


def _together(parts: Sequence[list[Rows]]) -> list[Rows]:
    return [rows for part in parts for rows in part if len(rows)]
