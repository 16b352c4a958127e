"""Score tallies that stay on the workers, each cut into ranges of score so that ties stay together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import dask
import numpy as np

from tallymark.kernels.compiling import Array
from tallymark.tallies.ledger import Entry, Group, Ledger
from tallymark.tallies.scores import NOTHING, ScoreTally, Span, Totals, running_totals

RANGE_ENTRIES = 1 << 22  # 32 MB of unweighted scores in one task
OUTLINE_POINTS = 64

Name = tuple[Group, Entry]
Bucket = dict[tuple[Name, int], ScoreTally]  # some ranges, by their tally and their number from the top


class Outline(NamedTuple):
    """Stands in for a score tally on the client: a few of its values, and how many entries each represents."""

    values: Array
    entries: Array

    @classmethod
    def of(cls, tally: ScoreTally) -> Outline:
        sides = [(side.values[:: side.size // OUTLINE_POINTS + 1], side.size) for side in tally[:2] if side.size]
        entries = [np.full(len(values), size / len(values)) for values, size in sides]
        return cls(np.concatenate([values for values, _ in sides]), np.concatenate(entries))

    @classmethod
    def merge(cls, parts: Sequence[Outline]) -> Outline:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def cuts(self) -> Array:
        order = self.values.argsort()
        running = self.entries[order].cumsum()
        levels = np.linspace(0, running[-1], int(np.ceil(running[-1] / RANGE_ENTRIES)) + 1)[1:-1]
        return np.unique(self.values[order][running.searchsorted(levels)])


def outlined(ledger: Ledger) -> Ledger:
    return {
        group: {
            entry: Outline.of(tally) if isinstance(tally, ScoreTally) else tally for entry, tally in tallies.items()
        }
        for group, tallies in ledger.items()
    }


class Shuffle(NamedTuple):
    """Where each tally is cut, and the bucket that each of its ranges goes to."""

    cuts: dict[Name, Array]
    homes: dict[Name, list[int]]
    buckets: int

    @classmethod
    def of(cls, outlines: dict[Name, Outline]) -> Shuffle:
        """Small tallies share a bucket, so that many slices do not become many tasks."""
        cuts = {name: outline.cuts() for name, outline in outlines.items()}
        homes: dict[Name, list[int]] = defaultdict(list)
        bucket, filled = 0, 0.0
        for name, outline in outlines.items():
            entries = outline.entries.sum() / (len(cuts[name]) + 1)
            for _ in range(len(cuts[name]) + 1):
                if filled and filled + entries > RANGE_ENTRIES:
                    bucket, filled = bucket + 1, 0.0
                homes[name].append(bucket)
                filled += entries
        return cls(cuts, dict(homes), bucket + 1)

    def deal(self, ledger: Ledger) -> list[Bucket]:
        dealt: list[Bucket] = [{} for _ in range(self.buckets)]
        for (group, entry), cuts in self.cuts.items():
            if (tally := ledger.get(group, {}).get(entry)) is not None:
                for number, scores in enumerate(tally.split_at(cuts)):
                    dealt[self.homes[group, entry][number]][(group, entry), number] = scores
        return dealt


def _gather(pieces: list[Bucket]) -> Bucket:
    keys = dict.fromkeys(key for piece in pieces for key in piece)
    return {key: ScoreTally.merge([piece[key] for piece in pieces if key in piece]) for key in keys}


def _summaries(bucket: Bucket) -> dict[tuple[Name, int], tuple[Totals, tuple[float, float]]]:
    return {key: (tally.totals(), tally.ends()) for key, tally in bucket.items() if tally.size}


class _Visit(NamedTuple):
    key: tuple[Name, int]
    above: Totals
    visit: Callable[[Span], Any]

    def __call__(self, bucket: Bucket) -> list[Any]:
        return bucket[self.key]._replace(above=self.above).scan(self.visit)


class RangedScores:
    """Scans each range where it lives, given the totals of the ranges above it."""

    def __init__(self, ranges: list[tuple[Any, ...]], dtype: np.dtype) -> None:
        """Each range, from the top, is its bucket, its key there, its totals and its ends."""
        self.dtype = dtype
        buckets, keys, totals, ends = zip(*ranges, strict=True)
        self.ranges, self._ends = list(zip(buckets, keys, strict=True)), (ends[-1][0], ends[0][1])
        *self.above, self._totals = running_totals(NOTHING, totals)

    def totals(self) -> Totals:
        return self._totals

    def ends(self) -> tuple[float, float]:
        return self._ends

    def scan(self, visit: Callable[[Span], Any]) -> list[Any]:
        visits = [
            task(_Visit(key, above, visit).__call__)(bucket)
            for (bucket, key), above in zip(self.ranges, self.above, strict=True)
        ]
        return [part for parts in dask.compute(*visits) for part in parts]


def task(function: Callable[..., Any], **options: Any) -> Any:
    """Fixed arguments belong in `function`: Dask would otherwise search them, and rebuild their tuples."""
    return dask.delayed(function, pure=False, traverse=False, **options)


def leave_scores_on_workers(ledger: Ledger, partial_ledgers: list[Any]) -> None:
    """Replace each outline in the client's ledger by a tally that is scanned remotely."""
    outlines = {
        (group, entry): tally
        for group, tallies in ledger.items()
        for entry, tally in tallies.items()
        if isinstance(tally, Outline)
    }
    if not outlines:
        return
    shuffle = Shuffle.of(outlines)
    dealt = [list(task(shuffle.deal, nout=shuffle.buckets)(part)) for part in partial_ledgers]
    buckets = dask.persist(*(task(_gather)(list(pieces)) for pieces in zip(*dealt, strict=True)))
    summaries = {key: value for part in dask.compute(*map(task(_summaries), buckets)) for key, value in part.items()}
    for name, homes in shuffle.homes.items():
        keyed = [(buckets[home], (name, number)) for number, home in enumerate(homes)]
        ledger[name[0]][name[1]] = RangedScores(
            [(bucket, key, *summaries[key]) for bucket, key in keyed if key in summaries], outlines[name].values.dtype
        )
