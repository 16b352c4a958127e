"""Where rows come from. The collector asks a source for one thing: a function of every batch, merged."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TypeVar, cast

from tallymark.engine.cleaning import Batch
from tallymark.engine.tallies import Tallies
from tallymark.inference.ranking_influence import Ranking, of_some_rows
from tallymark.inputs.rows import Key
from tallymark.kernels.compiling import Array
from tallymark.tallies.scores import ScoreTally

Result = TypeVar("Result")
Rest = TypeVar("Rest")
Merge = Callable[[Sequence[Result]], Result]  # It must take any number of parts, and none.

Places = Mapping[Key, Callable[[Array, Array], Array]]  # by ranking: the ψ of rows, from their classes and scores
Ask = Callable[[Batch], dict[Key, ScoreTally]]  # by ranking: the scores that a batch wants placed

PLACING_SCANS = 8  # Placing a batch scans every score, so batches are joined until there are about this many.
UNMERGED_BYTES, UNMERGED_PARTS = 100_000_000, 64


class Source:
    whole: Batch | None = None  # all rows, if they are in memory

    def map_reduce(self, function: Callable[[Batch], Result], merge: Merge[Result]) -> Result:
        """Both functions may have to travel to other machines."""
        raise NotImplementedError

    def map_first(self, function: Callable[[Batch], Result]) -> Result | None:
        """Of the first batch, if that is easy to come by."""
        raise NotImplementedError

    def tally(
        self, function: Callable[[Batch], tuple[Tallies, Rest]], merge: Merge[tuple[Tallies, Rest]]
    ) -> tuple[Tallies, Rest]:
        """`map_reduce`, for results that may be too large to bring together."""
        return self.map_reduce(function, merge)

    def map_placed(
        self, rankings: dict[Key, Ranking], ask: Ask, function: Callable[[Places, Batch], Result], merge: Merge[Result]
    ) -> Result:
        """`map_reduce`, for a function that needs each row's place among all rows. These rankings are at hand."""
        places = {
            key: partial(of_some_rows, tally, shifts, tally.totals()["weight"])
            for key, (tally, shifts, _) in rankings.items()
        }
        largest = max(cast(ScoreTally, each.tally).size for each in rankings.values())
        return self.in_batches_of(largest // PLACING_SCANS).map_reduce(partial(function, places), merge)

    def in_batches_of(self, rows: int) -> Source:
        """At least so many, where that can be done."""
        return self

    def in_memory(self, most_bytes: float) -> Source:
        """The same rows held in memory, if that can be done within the limit. Otherwise this source."""
        return self


class MemorySource(Source):
    whole: Batch

    def __init__(self, whole: Batch) -> None:
        self.whole = whole

    def map_reduce(self, function: Callable[[Batch], Result], merge: Merge[Result]) -> Result:
        return function(self.whole)

    def map_first(self, function: Callable[[Batch], Result]) -> Result:
        return function(self.whole)


def merge_in_turn(results: Iterable[Result], merge: Merge[Result]) -> Result:
    pile: list[Result] = []
    for result in results:
        pile = piled(pile, result, merge)
    return merge(pile)


def piled(pile: list[Result], result: Result, merge: Merge[Result]) -> list[Result]:
    """Add to a list whose first part is merged. Merging only once the rest outgrows it keeps the work linear."""
    pile = [*pile, merge([result])]
    merged, *rest = map(bytes_in, pile)
    if sum(rest) > max(4 * merged, UNMERGED_BYTES) or (len(rest) >= UNMERGED_PARTS and sum(rest) > merged):
        return [merge(pile)]
    return pile


def bytes_in(held: object) -> int:
    """About how much memory some nested tuples and dicts of arrays take."""
    if isinstance(held, dict | tuple):
        return sum(map(bytes_in, held.values() if isinstance(held, dict) else held))
    return 0 if held is None else getattr(held, "nbytes", 0) + 100
