"""All the tallies of an evaluation, and the small ones that only it needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tallymark.kernels.compiling import Array
from tallymark.tallies.scores import ScoreTally

Group = tuple[str, Any]  # a slice's column and value
EVERYTHING: Group = ("", "everything")
DROPPED: Group = ("", "dropped")
Entry = tuple[str, str, int]  # the model ("" for the truth alone), the kind of tally, and the class or output
SIZE: Entry = ("", "size", 0)
Tallies = dict[Entry, Any]
Ledger = dict[Group, Tallies]

MOST_POINTS = 20_000


def merge_ledgers(ledgers: Sequence[Ledger]) -> Ledger:
    """Merge like with like. The empty ledger is `{}`."""
    parts: dict[Group, dict[Entry, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for ledger in ledgers:
        for group, tallies in ledger.items():
            for entry, tally in tallies.items():
                parts[group][entry].append(tally)
    return {group: {entry: _merged(alike) for entry, alike in tallies.items()} for group, tallies in parts.items()}


def _merged(alike: list[Any]) -> Any:
    """A lone score tally still gains from merging, which folds its ties."""
    return alike[0] if len(alike) == 1 and not isinstance(alike[0], ScoreTally) else type(alike[0]).merge(alike)


def bytes_in(held: Any) -> int:
    """About how much memory a ledger, or any part of one, takes."""
    if isinstance(held, dict | tuple):
        return sum(map(bytes_in, held.values() if isinstance(held, dict) else held))
    return getattr(held, "nbytes", 0) + 100


class Size(NamedTuple):
    rows: int
    weight: float
    squares: float

    @classmethod
    def of(cls, rows: int, weight: Array | None) -> Size:
        if weight is None:
            return cls(rows, rows, rows)
        return cls(rows, float(weight.sum()), float(np.einsum("i,i->", weight, weight)))

    @classmethod
    def merge(cls, parts: Sequence[Size]) -> Size:
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def effective(self) -> float:
        """Kish's effective sample size, which no scaling of the weights changes."""
        return self.weight * (self.weight / self.squares) if self.squares else 0.0


class Extent(NamedTuple):
    """The range of a table of scores, and how far a row's sum gets from 1."""

    low: float
    high: float
    sum_gap: float

    @classmethod
    def merge(cls, parts: Sequence[Extent]) -> Extent:
        lows, highs, gaps = zip(*parts, strict=True)
        return cls(min(lows), max(highs), max(gaps))


class Sample(NamedTuple):
    """A bounded random sample of (truth, prediction) points out of `total`. Only plots read it."""

    points: Array
    total: int

    @classmethod
    def of(cls, truth: Array, pred: Array) -> Sample:
        chosen = np.unravel_index(_choose(truth.size, MOST_POINTS), truth.shape)
        return cls(np.stack([truth[chosen], pred[chosen]], dtype=np.float64), truth.size)

    @classmethod
    def merge(cls, parts: Sequence[Sample]) -> Sample:
        total = sum(part.total for part in parts)
        quotas = np.diff(np.cumsum([0] + [part.total for part in parts]) * min(MOST_POINTS, total) // total)
        kept = [part.points[:, _choose(part.size, quota)] for part, quota in zip(parts, quotas, strict=True)]
        return cls(np.concatenate(kept, axis=1), total)

    @property
    def size(self) -> int:
        return self.points.shape[1]


def _choose(size: int, most: int) -> Array:
    return np.arange(size) if size <= most else np.sort(np.random.default_rng(size).choice(size, most, replace=False))
