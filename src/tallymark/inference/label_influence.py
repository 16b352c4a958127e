"""What tables by class say about a block of rows. These are plain objects so that they can travel to workers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array

Reader = Callable[[Rows], tuple[Array, Array]]  # a block's truth and predictions, as class numbers or indicators


def _read(read: Reader, block: Rows) -> tuple[Array, Array]:
    return block.derived(read, partial(read, block))


@dataclass(frozen=True)
class LabelInfluence:
    """`table` has, for each class, a right row's ψ, a zero, and the two parts of a wrong row's ψ."""

    table: Array
    read: Reader

    def __call__(self, block: Rows) -> Array:
        (truth, pred), table = _read(self.read, block), self.table
        return np.where(truth == pred, table[:, 0].take(truth), table[:, 2].take(truth) + table[:, 3].take(pred))


@dataclass(frozen=True)
class LabelSwap:
    """Where two models disagree, what the prediction of one adds to their difference and that of the other takes.

    Both readers must number the classes alike.
    """

    gains: LabelInfluence
    losses: LabelInfluence

    def __call__(self, block: Rows) -> Array:
        differs = _read(self.gains.read, block)[1] != _read(self.losses.read, block)[1]
        return (self.gains(block) - self.losses(block)) * differs


def renumbered(places: Array, read: Reader, block: Rows) -> tuple[Array, Array]:
    truth, pred = _read(read, block)
    return places.take(truth), places.take(pred)


def of_match(share: float, weight: float, read: Reader, block: Rows) -> Array:
    truth, pred = _read(read, block)
    return ((truth == pred).all(axis=1) - share) / weight


def of_indicators(slopes: Array, read: Reader, block: Rows) -> Array:
    """`slopes` has a row for each of tp, fp, fn and tn."""

    def cells() -> Array:
        truth, pred = _read(read, block)
        return (2 * ~pred + ~truth) * truth.shape[1] + np.arange(truth.shape[1])

    return np.einsum("ij->i", slopes.ravel().take(block.derived((read, "cells"), cells), mode="clip"))


def swap_of_indicators(secants: Array, read: Reader, read_base: Reader, block: Rows) -> Array:
    """`secants` has a row for true labels and one for false ones."""

    def disagreements() -> tuple[Array, Array]:
        (truth, own), base = _read(read, block), _read(read_base, block)[1]
        rows, labels = (own != base).nonzero()
        return rows, (2 * base[rows, labels] + ~truth[rows, labels]) * truth.shape[1] + labels

    rows, cells = block.derived((read, read_base), disagreements)
    return np.bincount(rows, np.concatenate([secants, -secants]).ravel().take(cells), len(block))
