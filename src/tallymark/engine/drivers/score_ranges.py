"""Score tallies that stay on the workers, each cut into ranges of score so that ties stay together."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import dask
import numpy as np
from dask.delayed import Delayed

from tallymark.engine.drivers.exchange import Post, exchanged, job
from tallymark.engine.tallies import Path, Tallies, find_each, replace_each
from tallymark.kernels.compiling import Array
from tallymark.tallies.scores import NOTHING, ScoreTally, Span, Totals, running_totals

RANGE_ENTRIES = 1 << 22  # 32 MB of unweighted scores in one task
OUTLINE_POINTS = 64

Part = TypeVar("Part")
RangeKey = tuple[Path, int]  # a range's tally, and its number from the top
Bucket = dict[RangeKey, ScoreTally]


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


def outlined(tallies: Tallies) -> Tallies:
    return replace_each(tallies, ScoreTally, lambda path, tally: Outline.of(tally))


class Shuffle(NamedTuple):
    """Where each tally is cut, and the bucket that each of its ranges goes to."""

    cuts: dict[Path, Array]
    homes: dict[Path, list[int]]
    buckets: int

    @classmethod
    def of(cls, outlines: dict[Path, Outline]) -> Shuffle:
        """Small tallies share a bucket, so that many slices do not become many tasks."""
        cuts = {name: outline.cuts() for name, outline in outlines.items()}
        homes: dict[Path, list[int]] = defaultdict(list)
        bucket, filled = 0, 0.0
        for name, outline in outlines.items():
            entries = outline.entries.sum() / (len(cuts[name]) + 1)
            for _ in range(len(cuts[name]) + 1):
                if filled and filled + entries > RANGE_ENTRIES:
                    bucket, filled = bucket + 1, 0.0
                homes[name].append(bucket)
                filled += entries
        return cls(cuts, dict(homes), bucket + 1)

    def deal(self, tallies: Tallies) -> Post:
        dealt: dict[int, Bucket] = defaultdict(dict)
        for path, tally in find_each(tallies, ScoreTally).items():
            for number, scores in enumerate(tally.split_at(self.cuts[path])):
                if scores.size:
                    dealt[self.homes[path][number]][path, number] = scores
        return {home: [bucket] for home, bucket in dealt.items()}


def _gather(pieces: list[Bucket]) -> Bucket:
    keys = dict.fromkeys(key for piece in pieces for key in piece)
    return {key: ScoreTally.merge([piece[key] for piece in pieces if key in piece]) for key in keys}


def _summaries(bucket: Bucket) -> dict[RangeKey, tuple[Totals, tuple[float, float], int]]:
    return {key: (tally.totals(), tally.ends(), len(tally.scan(id))) for key, tally in bucket.items()}


class Position(NamedTuple):
    """Of a range in its tally."""

    key: RangeKey
    above: Totals
    first_span: int

    def tally_in(self, bucket: Bucket) -> ScoreTally:
        return bucket[self.key]._replace(above=self.above, first_span=self.first_span)


def _scan_range(position: Position, visit: Callable[[Span], Part], bucket: Bucket) -> list[Part]:
    return position.tally_in(bucket).scan(visit)


class Range(NamedTuple):
    bucket: Delayed
    key: RangeKey
    totals: Totals
    ends: tuple[float, float]
    spans: int


class RangedScores:
    """Scans each range where it lives, given the totals of the ranges above it. `ranges` start from the top."""

    def __init__(self, ranges: list[Range], dtype: np.dtype) -> None:
        self.ranges, self.dtype = ranges, dtype
        *aboves, self._totals = running_totals(NOTHING, [each.totals for each in ranges])
        firsts = itertools.accumulate((each.spans for each in ranges), initial=0)
        self.positions = list(map(Position, (each.key for each in ranges), aboves, firsts))

    def totals(self) -> Totals:
        return self._totals

    def ends(self) -> tuple[float, float]:
        return self.ranges[-1].ends[0], self.ranges[0].ends[1]

    def scan(self, visit: Callable[[Span], Part]) -> list[Part]:
        visits = [
            job(partial(_scan_range, position, visit))(each.bucket)
            for each, position in zip(self.ranges, self.positions, strict=True)
        ]
        return [part for parts in dask.compute(*visits) for part in parts]


def leave_scores_on_workers(merged: Tallies, parts: list[Delayed]) -> Tallies:
    """Replace each outline by a tally that is scanned remotely. `parts` are the tallies of the partitions."""
    if not (outlines := find_each(merged, Outline)):
        return merged
    shuffle = Shuffle.of(outlines)
    dealt = exchanged(list(map(job(shuffle.deal), parts)), shuffle.buckets)
    buckets = dask.persist(*map(job(_gather), dealt))
    summaries = {key: value for part in dask.compute(*map(job(_summaries), buckets)) for key, value in part.items()}

    def ranged(path: Path, outline: Outline) -> RangedScores:
        keyed = [(buckets[home], (path, number)) for number, home in enumerate(shuffle.homes[path])]
        ranges = [Range(bucket, key, *summaries[key]) for bucket, key in keyed if key in summaries]
        return RangedScores(ranges, outline.values.dtype)

    return replace_each(merged, Outline, ranged)
