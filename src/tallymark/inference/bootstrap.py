"""Resample the tally, not the rows.

A weighted cell is drawn as its effective number of rows, each of equal weight. That keeps the mean and the variance
of its total, and makes the draws the same for any scaling of the weights.
"""

from __future__ import annotations

import numpy as np

from tallymark.formulas.ranking import all_steps
from tallymark.formulas.rates import divide, or_zero
from tallymark.kernels.compiling import Array
from tallymark.kernels.ranking import StepSum, twice_area
from tallymark.kernels.threads import in_blocks
from tallymark.tallies.confusion import LabelTally, counts_of_cells
from tallymark.tallies.counts import Counts
from tallymark.tallies.scores import Scannable

MOST_DRAWS = 50_000_000
RESAMPLES_TOGETHER, ROWS_TOGETHER = 256, 1 << 13


def _as_equal_rows(count: Array, weight: Array, squares: Array) -> tuple[Array, Array]:
    """There are never more than `count`, even where a light cell's squares were lost in rounding."""
    effective = np.where(squares > 0, np.rint(weight * or_zero((weight, squares))), count)
    rows = np.where(weight > 0, np.clip(effective, 1, np.maximum(count, 1)), 0)
    return rows.astype(np.int64), or_zero((weight, rows))


def resample_cells(tally: LabelTally, resamples: int, seed: int) -> Counts:
    """Multinomial draws over the occupied cells, with a column per resample."""
    if tally.size * resamples > MOST_DRAWS:
        raise ValueError(
            f"A bootstrap of {tally.size:,} confusion cells by {resamples:,} resamples is over the limit of "
            f"{MOST_DRAWS:,} draws. Lower resamples=, or use interval='analytic'."
        )
    rows, each = _as_equal_rows(*tally.sums)
    draws = np.random.default_rng(seed).multinomial(rows.sum(), rows / rows.sum(), resamples)
    truth, pred = (codes * resamples + np.arange(resamples)[:, None] for codes in (tally.truth, tally.pred))
    shares = draws * (each / tally.sums.weight.sum())
    return counts_of_cells(truth.ravel(), pred.ravel(), shares.ravel(), (len(tally.labels), resamples))


def resample_ranking(tally: Scannable, step_sum: StepSum, resamples: int, seed: int) -> Array:
    """Each resample's AUC, or its average precision. The scores are sorted once."""
    rows, each = _as_equal_rows(*(np.diff(all_steps(tally, name)[1:]).T for name in ("rows", "weight", "squares")))
    each, ends = each.ravel(), rows.cumsum()  # A step has two cells: its positives, and then its negatives.
    # Steps without positives add up as one, in both metrics.
    has_positives = rows[:, 0] > 0
    last_rows = ends[1::2][has_positives | np.append(has_positives[1:], True)] - 1
    streams = np.random.default_rng(seed).integers(0, 2**32, resamples, np.uint32)
    resample = step_sum.resampled

    def walk(batch: slice) -> Array:
        state = np.zeros((5, len(streams[batch])))
        for start in range(0, ends[-1], ROWS_TOGETHER):  # Tied rows are spelt out only a block at a time.
            stop = min(start + ROWS_TOGETHER, ends[-1])
            first, last = ends.searchsorted([start, stop - 1], "right")
            cells = np.arange(first, last + 1).repeat(np.diff(ends[first : last + 1].clip(max=stop), prepend=start))
            ends_step = np.zeros(len(cells), bool)
            ends_step[last_rows[slice(*last_rows.searchsorted([start, stop]))] - start] = True
            resample((cells & 1).astype(np.uint8), each.take(cells), ends_step, start, streams[batch], state)
        return state

    tp, fp, _, _, total = np.hstack(in_blocks(walk, resamples, RESAMPLES_TOGETHER))
    return divide((total, 2 * tp * fp if step_sum is twice_area else tp))
