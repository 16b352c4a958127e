"""Resample the tally, not the rows.

A weighted cell is drawn as its effective number of rows, each of equal weight. That keeps the mean and the variance
of its total, and makes the draws the same for any scaling of the weights.
"""

from __future__ import annotations

import numpy as np

from tallymark.formulas.labels import divide, or_zero
from tallymark.formulas.ranking import all_steps
from tallymark.kernels.compiling import Array
from tallymark.kernels.ranking import precision_sum, twice_area
from tallymark.kernels.threads import chunks, in_blocks
from tallymark.tallies.counts import Counts
from tallymark.tallies.labels import LabelTally, counts_of_cells
from tallymark.tallies.scores import Scannable

MOST_DRAWS = 50_000_000
RESAMPLES_TOGETHER, ROWS_TOGETHER = 256, 1 << 13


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
    sides = np.resize(np.arange(2, dtype=np.uint8), rows.size).repeat(rows.ravel())
    row_weight = each.repeat(rows.ravel())
    # Steps without positives add up as one, in both metrics.
    has_positives = rows[:, 0] > 0
    ends_step = np.zeros(len(sides), bool)
    ends_step[rows.sum(1).cumsum()[has_positives | np.append(has_positives[1:], True)] - 1] = True
    streams = np.random.default_rng(seed).integers(0, 2**32, resamples, np.uint32)
    resample = (precision_sum if with_precision else twice_area).resampled

    def walk(batch: slice) -> Array:
        state = np.zeros((5, len(streams[batch])))
        for block in chunks(len(sides), ROWS_TOGETHER):
            resample(sides[block], row_weight[block], ends_step[block], block.start, streams[batch], state)
        return state

    tp, fp, _, _, total = np.hstack(in_blocks(walk, resamples, RESAMPLES_TOGETHER))
    return divide((total, tp if with_precision else 2 * tp * fp))
