"""A score in bands: its own deciles, or between edges that were given."""

from __future__ import annotations

import numpy as np

from tallymark.analyses.curves.records import Deciles
from tallymark.display import formats
from tallymark.display.grids import Cell, Grid, cells, share_cell
from tallymark.display.tables import Kinds, kinds_of
from tallymark.display.text import Words
from tallymark.formulas.rates import divide
from tallymark.records import Array
from tallymark.tallies.scores import Scannable
from tallymark.tasks.scales import in_bands
from tallymark.tasks.scoring_model import OneScore

_TITLES = "score rows share positives negatives positive_rate cumulative_rate lift captured ks"


def banded(model: OneScore, ends: tuple[Array, Array], tp: Array, fp: Array) -> Deciles:
    """From each band's first and last score, and each class's total down to its end."""
    if not model.data.schema.having("weight"):
        tp, fp = np.rint(tp + fp).astype(np.int64) - (whole := np.rint(fp).astype(np.int64)), whole
    positives, negatives = np.diff(tp, prepend=0), np.diff(fp, prepend=0)
    rows, total = positives + negatives, tp[-1] + fp[-1]
    rate, capture = divide((positives, rows)), divide((tp, np.full(len(tp), tp[-1])))
    lift, ks = (
        divide((rate, np.full(len(tp), tp[-1] / total))),
        np.abs(capture - divide((fp, np.full(len(tp), fp[-1])))),
    )
    first, last = map(model.in_own_units, ends)
    return Deciles(
        first, last, rows, positives, rate, lift, capture, ks, negatives, divide((tp, tp + fp)), rows / total
    )


def between_edges(model: OneScore, tally: Scannable, edges: Array) -> Deciles:
    low, high = model.ends
    ends = np.append(max(high, *edges[:1], low), edges), np.append(edges, min(low, *edges[-1:], high))
    return banded(model, ends, *in_bands(tally, edges).cumsum(axis=1))


def kinds(count_kind: type) -> Kinds:
    first = kinds_of(float, "score_from score_to") | kinds_of(count_kind, "rows positives")
    return (
        first
        | kinds_of(float, "rate lift capture ks")
        | {"negatives": count_kind}
        | kinds_of(float, "cumulative_rate share")
    )


def names(bands: Deciles, has_edges: bool, words: Words) -> list[str]:
    """A score on an edge is in the more positive band."""
    ends = [sorted(pair) for pair in zip(bands.score_from.tolist(), bands.score_to.tolist(), strict=True)]
    if not has_edges or len(ends) < 2:
        return [words("range", low=formats.score(low), high=formats.score(high)) for low, high in ends]
    is_falling = bands.score_from[0] > bands.score_to[-1]
    inner = [("[{}, {})" if is_falling else "({}, {}]").format(*map(formats.score, pair)) for pair in ends[1:-1]]
    first, last = formats.score(bands.score_to[0]), formats.score(bands.score_from[-1])
    return [f"{'>=' if is_falling else '<='} {first}", *inner, f"{'<' if is_falling else '>'} {last}"]


def grid(bands: Deciles, has_edges: bool, caption: str, words: Words) -> Grid:
    rows = [
        [
            *cells(name, formats.count(bands.rows[at]), formats.percent(bands.share[at])),
            *cells(formats.count(bands.positives[at]), formats.count(bands.negatives[at])),
            *cells(formats.percent(bands.rate[at]), formats.percent(bands.cumulative_rate[at])),
            Cell(formats.Scale(2)(bands.lift[at])),
            share_cell(bands.capture[at]),
            Cell(formats.UNITLESS(bands.ks[at])),
        ]
        for at, name in enumerate(names(bands, has_edges, words))
    ]
    return Grid([words(key) for key in _TITLES.split()], rows, caption)
