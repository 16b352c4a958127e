"""Resample the tally, not the rows.

A weighted cell is drawn as its effective number of rows, each of equal weight. That keeps the mean and the variance
of its total, and makes the draws the same for any scaling of the weights.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from tallymark.formulas.labels import divide, or_zero
from tallymark.formulas.ranking import all_steps
from tallymark.kernels.compiling import Array
from tallymark.kernels.resampling import resample_steps
from tallymark.kernels.threads import map_threads
from tallymark.tallies.counts import Counts
from tallymark.tallies.labels import LabelTally, counts_of_cells
from tallymark.tallies.scores import Scannable

MOST_DRAWS = 50_000_000
RESAMPLES_TOGETHER = 256


def _as_equal_rows(weight: Array, squares: Array) -> tuple[Array, Array]:
    rows = np.where(weight > 0, np.maximum(np.rint(weight * or_zero((weight, squares))), 1), 0)
    return rows.astype(np.int64), or_zero((weight, rows))


def resample_cells(tally: LabelTally, resamples: int, seed: int) -> Counts:
    """Multinomial draws over the occupied cells, with a column per resample."""
    if tally.size * resamples > MOST_DRAWS:
        raise ValueError(
            f"A bootstrap of {tally.size:,} confusion cells by {resamples:,} resamples is over the limit of "
            f"{MOST_DRAWS:,} draws. Lower resamples=, or use interval='analytic'."
        )
    rows, each = _as_equal_rows(tally.mass.weight, tally.mass.squares)
    draws = np.random.default_rng(seed).multinomial(rows.sum(), rows / rows.sum(), resamples)
    truth, pred = (codes * resamples + np.arange(resamples)[:, None] for codes in (tally.truth, tally.pred))
    shares = draws * (each / tally.mass.weight.sum())
    return counts_of_cells(truth.ravel(), pred.ravel(), shares.ravel(), (len(tally.labels), resamples))


def resample_ranking(tally: Scannable, with_precision: bool, resamples: int, seed: int) -> Array:
    """Each resample's AUC, or its average precision. The scores are sorted once."""
    weight, squares = (np.diff(np.stack(all_steps(tally, name)[1:], axis=1), axis=0) for name in ("weight", "squares"))
    rows, each = _as_equal_rows(weight, squares)
    streams = np.random.default_rng(seed).integers(0, 2**32, resamples, np.uint32)
    batches = [streams[start : start + RESAMPLES_TOGETHER] for start in range(0, resamples, RESAMPLES_TOGETHER)]
    tp, fp, area, precisions = np.hstack(map_threads(partial(_resample, rows, each, with_precision), batches))
    return divide((precisions, tp) if with_precision else (area, 2 * tp * fp))


def _resample(rows: Array, each: Array, with_precision: bool, streams: Array) -> Array:
    out = np.zeros((4, len(streams)))
    resample_steps(rows, each, with_precision, out, streams)
    return out
