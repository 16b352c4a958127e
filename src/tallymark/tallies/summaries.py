"""Small tallies that only an evaluation needs: of sizes, of ranges and of points to plot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tallymark.kernels.compiling import Array

MOST_POINTS = 20_000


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
    """The range of a table of scores."""

    low: float
    high: float

    @classmethod
    def merge(cls, parts: Sequence[Extent]) -> Extent:
        lows, highs = zip(*parts, strict=True)
        return cls(min(lows), max(highs))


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
