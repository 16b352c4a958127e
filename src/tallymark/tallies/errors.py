"""The errors tally: the means of a few per-row terms, and the covariances that their intervals need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tallymark.inputs.targets import Targets
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_blocks
from tallymark.tallies.counts import Quantity

TERMS_BLOCK = 1 << 16
ORIGIN_SAMPLE = 64
LOSSES = ("absolute_error", "squared_error", "share")


class Terms(NamedTuple):
    """A row's terms, or their means. Variances come from terms measured from an origin near the mean."""

    one: Quantity
    shifted: Quantity  # error - its origin
    shifted_square: Quantity
    level: Quantity  # truth - its origin
    level_square: Quantity
    absolute_error: Quantity
    squared_error: Quantity
    size: Quantity  # |truth|
    share: Quantity  # |error / truth|, and 0 where truth is 0


class Moments(NamedTuple):
    """Σ w·z and Σ w²·z·z' for a vector z of per-row terms, the first of which is 1."""

    sums: Array
    products: Array

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, terms: Array, weight: Array | None) -> Moments:
        weighted = terms if weight is None else terms * weight
        sums, products = weighted.sum(axis=1), np.empty((len(terms), len(terms)))
        products[1:, 1:] = weighted[1:] @ weighted[1:].T  # Leaving out the constant saves a third of the time.
        products[0] = products[:, 0] = sums if weight is None else np.einsum("ij,j->i", weighted, weight)
        return cls(sums, products)

    @classmethod
    def merge(cls, parts: Sequence[Moments]) -> Moments:
        if len(parts) == 1:
            return parts[0]
        # With the parts along the last axis, NumPy adds them pairwise.
        return cls(*(np.stack(arrays, axis=-1).sum(-1) for arrays in zip(*parts, strict=True)))


class Tails(NamedTuple):
    """For each of some losses: the largest, weighted, and the sums of the second to fourth powers in its units."""

    largest: Array
    powers: Array

    @classmethod
    def of(cls, each: Sequence[Array], weight: Array | None) -> Tails:
        largest, powers = np.empty(len(each)), np.empty((len(each), 3))
        for at, plain in enumerate(each):
            losses = plain if weight is None else plain * weight
            largest[at] = losses.max()
            with np.errstate(all="ignore"):
                scaled = losses * (1 / largest[at] if largest[at] else 0.0)
            squares = scaled * scaled
            powers[at] = squares.sum(), np.einsum("i,i->", squares, scaled), np.einsum("i,i->", squares, squares)
        return cls(largest, powers)

    @classmethod
    def merge(cls, parts: Sequence[Tails]) -> Tails:
        if len(parts) == 1:
            return parts[0]
        each, powers = map(np.array, zip(*parts, strict=True))
        with np.errstate(all="ignore"):
            shares = np.nan_to_num(each / each.max(0))
        return cls(each.max(0), (powers * shares[..., None] ** np.arange(2, 5)).sum(0))


class ErrorTally(NamedTuple):
    """One output of one model."""

    moments: Moments
    error_origin: float
    truth_origin: float
    largest: float
    zero_truths: int
    tails: Tails | None  # of `LOSSES`, which only intervals need

    @classmethod
    def of(cls, targets: Targets, with_tails: bool = False) -> ErrorTally:
        truth, pred, rest, weight = targets
        sample = slice(None, None, len(truth) // ORIGIN_SAMPLE | 1)
        levels = truth[sample].astype(np.float64)
        # A median that is itself a row's value makes a constant column exactly zero.
        origins = [float(np.sort(values)[len(values) // 2]) for values in (pred[sample] - levels, levels)]

        def tally_block(
            actual: Array, predicted: Array, lost: Array | None, weights: Array | None
        ) -> tuple[Moments, float, int | np.intp, Tails | None]:
            terms = terms_of(actual, predicted, lost, *origins)
            named = Terms(*terms)
            tails = Tails.of([getattr(named, name) for name in LOSSES], weights) if with_tails else None
            return Moments.of(terms, weights), named.absolute_error.max(), np.count_nonzero(named.size == 0), tails

        moments, largest, zeros, tails = zip(
            *map_blocks(tally_block, truth, pred, rest, weight, block=TERMS_BLOCK), strict=True
        )
        whole_tails = Tails.merge(tails) if with_tails else None
        return cls(Moments.merge(moments), origins[0], origins[1], float(max(largest)), int(sum(zeros)), whole_tails)

    @classmethod
    def merge(cls, parts: Sequence[ErrorTally]) -> ErrorTally:
        anchor = max(parts, key=lambda part: part.moments.sums[0])
        moments = Moments.merge([part.measured_from(anchor) for part in parts])
        largest, zeros = max(part.largest for part in parts), sum(part.zero_truths for part in parts)
        tails = anchor.tails and Tails.merge([part.tails for part in parts if part.tails])
        return cls(moments, anchor.error_origin, anchor.truth_origin, largest, zeros, tails)

    def truth_moments(self) -> tuple[float, float]:
        """The mean and the variance of the truth."""
        means = Terms(*(self.moments.sums / self.moments.sums[0]).tolist())
        return self.truth_origin + means.level, max(means.level_square - means.level * means.level, 0.0)

    def measured_from(self, other: ErrorTally) -> Moments:
        """The moments about another tally's origins: x + d and (x + d)² are linear in 1, x and x²."""
        change = np.eye(len(Terms._fields))
        moves = {"shifted": self.error_origin - other.error_origin, "level": self.truth_origin - other.truth_origin}
        for name, move in moves.items():
            at = Terms._fields.index(name)
            change[at, 0], change[at + 1, 0], change[at + 1, at] = move, move * move, 2 * move
        return Moments(change @ self.moments.sums, change @ self.moments.products @ change.T)


@np.errstate(all="ignore")
def terms_of(truth: Array, pred: Array, rest: Array | None, error_origin: float, truth_origin: float) -> Array:
    terms = np.empty((len(Terms._fields), len(truth)))
    named = Terms(*terms)
    error = np.subtract(pred, truth, out=named.squared_error, dtype=np.float64)
    if rest is not None:
        error += rest
    named.one.fill(1.0)
    np.square(np.subtract(error, error_origin, out=named.shifted), out=named.shifted_square)
    np.square(np.subtract(truth, truth_origin, out=named.level, dtype=np.float64), out=named.level_square)
    np.abs(error, out=named.absolute_error)
    np.square(error, out=named.squared_error)
    size = np.abs(truth, out=named.size, dtype=np.float64)
    np.divide(named.absolute_error, size if size.min() else np.where(size == 0, np.inf, size), out=named.share)
    return terms
