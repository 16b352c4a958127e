"""The score tally: each class's scores, sorted, and the scan that every ranking metric is written as."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from tallymark.kernels.compiling import Array
from tallymark.kernels.ranking import StepSum, merge_steps
from tallymark.kernels.threads import map_threads
from tallymark.tallies.sorted_values import MEASURES, Sorted

# Entries of each class in one span. Longer spans hand Python's lock between threads less often, and shorter ones
# keep their steps in cache and small beside the tally.
SPAN, LONGEST_SPAN, SPANS = 1 << 15, 1 << 17, 24

Part = TypeVar("Part")
Totals = dict[str, tuple[float, float]]  # each of MEASURES, for positives and negatives
NOTHING: Totals = dict.fromkeys(MEASURES, (0.0, 0.0))


class Span:
    """A range of scores small enough for the cache, and the totals of the scores above it."""

    __slots__ = ("_steps", "above", "negatives", "number", "positives")

    def __init__(self, positives: Sorted, negatives: Sorted, above: Totals, number: int = 0) -> None:
        self.positives, self.negatives, self.above, self.number = positives, negatives, above, number
        self._steps: dict[str, tuple[Array, Array, Array]] = {}

    def steps(self, measure: str = "weight") -> tuple[Array, Array, Array]:
        """Distinct scores from the top, and each class's total at or above them. Entry 0 is what lies above."""
        positives, negatives = self.positives, self.negatives
        if measure != "amount" and positives.weight is None and negatives.weight is None:
            measure = "rows"
        if measure in self._steps:
            return self._steps[measure]
        of_positives, of_negatives = positives.measure(measure), negatives.measure(measure)
        table = np.empty((3, len(positives.values) + len(negatives.values) + 1))
        tp, fp = self.above[measure]
        size = merge_steps(positives.values, of_positives, negatives.values, of_negatives, tp, fp, table)
        steps = self._steps[measure] = table[0, :size], table[1, :size], table[2, :size]
        return steps

    def sum(self, step_sum: StepSum) -> tuple[float, float, float]:
        """The sum over this span's steps, and the weight of each class down to its end."""
        if self._steps:
            _, tp, fp = self.steps()
            return step_sum.of_steps(tp, fp), tp.item(-1), fp.item(-1)
        positives, negatives = self.positives, self.negatives
        return step_sum.walking(
            positives.values,
            positives.measure("weight"),
            negatives.values,
            negatives.measure("weight"),
            *self.above["weight"],
        )


class Scannable(Protocol):
    """Sorted scores, on this machine or spread over a cluster."""

    def scan(self, visit: Callable[[Span], Part]) -> list[Part]:
        """What `visit` returns for each span, from the highest scores down."""

    @property
    def dtype(self) -> np.dtype: ...

    def totals(self) -> Totals: ...

    def ends(self) -> tuple[float, float]:
        """The lowest and the highest score."""


class ScoreTally(NamedTuple):
    """Higher means positive. `above` and `first_span` are zero unless this is one range of a larger tally."""

    positives: Sorted
    negatives: Sorted
    above: Totals = NOTHING
    first_span: int = 0

    @classmethod
    def of_one_class(cls, values: Sorted) -> ScoreTally:
        """Lets quantiles use the same scan."""
        return cls(values, Sorted(np.empty(0, values.values.dtype)))

    @classmethod
    def merge(cls, tallies: Sequence[ScoreTally]) -> ScoreTally:
        positives = Sorted.merge([tally.positives for tally in tallies])
        return cls(positives, Sorted.merge([tally.negatives for tally in tallies]))

    @property
    def size(self) -> int:
        return self.positives.size + self.negatives.size

    @property
    def dtype(self) -> np.dtype:
        return (self.positives if self.positives.size else self.negatives).values.dtype

    def totals(self) -> Totals:
        return dict(zip(MEASURES, zip(self.positives.totals(), self.negatives.totals(), strict=True), strict=True))

    def ends(self) -> tuple[float, float]:
        values = [side.values.item(at) for side in (self.positives, self.negatives) if side.size for at in (0, -1)]
        return min(values), max(values)

    def split_at(self, cuts: Array) -> list[ScoreTally]:
        """The ranges between ascending cuts, highest first. A score equal to a cut goes above it, ties together."""
        sides = []
        for side in (self.positives, self.negatives):
            bounds = [0, *side.below(cuts).tolist(), side.size]
            sides.append([side.part(slice(low, high)) for low, high in itertools.pairwise(bounds)])
        return [ScoreTally(*pair) for pair in zip(*sides, strict=True)][::-1]

    def scan(self, visit: Callable[[Span], Part]) -> list[Part]:
        positives, negatives, above, first_span = self
        if len(positives.values) <= SPAN and len(negatives.values) <= SPAN:
            return [visit(Span(positives, negatives, above, first_span))]
        span = min(max(SPAN, self.size // SPANS), LONGEST_SPAN)
        ranges = self.split_at(np.sort(np.concatenate([side.values[span::span] for side in (positives, negatives)])))
        ranges = [scores for scores in ranges if scores.size]
        aboves = running_totals(above, [scores.totals() for scores in ranges])

        def visit_range(at: int) -> Part:
            # Only a long run of one tied score can make a range large.
            positives, negatives = (side.folded() if side.size > 2 * span else side for side in ranges[at][:2])
            return visit(Span(positives, negatives, aboves[at], first_span + at))

        return map_threads(visit_range, range(len(ranges)))


def running_totals(start: Totals, totals: Sequence[Totals]) -> list[Totals]:
    """What lies above each of some consecutive ranges, and last the grand total."""

    def add(first: Totals, second: Totals) -> Totals:
        return {name: (first[name][0] + second[name][0], first[name][1] + second[name][1]) for name in MEASURES}

    return list(itertools.accumulate(totals, add, initial=start))
