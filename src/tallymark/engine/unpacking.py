"""Sources whose rows must be spelt out: a row that stands for many, and a cell that holds many labels."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np

from tallymark.engine.cleaning import NONE_LEFT_OUT, Batch
from tallymark.engine.limits import MOST_UNPACKED_BYTES
from tallymark.engine.source import Ask, MemorySource, Merge, Places, Rest, Result, Source
from tallymark.engine.tallies import Tallies, merge_scores
from tallymark.inference.ranking_influence import Ranking
from tallymark.inputs.rows import COUNT, Key, Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError


class Unpacking(Protocol):
    """It travels to workers."""

    def apply(self, function: Callable[[Batch], Result], merge: Merge[Result], batch: Batch) -> Result:
        """What the function gives for all the rows that a batch stands for, in bounded memory."""

    def glance(self, batch: Batch) -> Batch:
        """Enough of it to tell the task by."""

    def whole(self, batch: Batch) -> Batch: ...

    def size(self, batch: Batch) -> float:
        """The bytes that `whole` would take."""


class Unpacked(Source):
    def __init__(self, packed: Source, unpacking: Unpacking) -> None:
        self.packed, self.unpacking = packed, unpacking

    def map_reduce(self, function: Callable[[Batch], Result], merge: Merge[Result]) -> Result:
        return self.packed.map_reduce(partial(self.unpacking.apply, function, merge), merge)

    def map_first(self, function: Callable[[Batch], Result]) -> Result | None:
        return self.packed.map_first(partial(_of_glance, self.unpacking, function))

    def tally(
        self, function: Callable[[Batch], tuple[Tallies, Rest]], merge: Merge[tuple[Tallies, Rest]]
    ) -> tuple[Tallies, Rest]:
        return self.packed.tally(partial(self.unpacking.apply, function, merge), merge)

    def map_placed(
        self, rankings: dict[Key, Ranking], ask: Ask, function: Callable[[Places, Batch], Result], merge: Merge[Result]
    ) -> Result:
        asking = partial(self.unpacking.apply, ask, merge_scores)
        return self.packed.map_placed(rankings, asking, partial(_with_places, self.unpacking, function, merge), merge)

    def in_memory(self, most_bytes: float) -> Source:
        held = self.packed.in_memory(most_bytes)
        if held.whole is None or (size := self.unpacking.size(held.whole)) > most_bytes:
            return Unpacked(held, self.unpacking)
        if size > MOST_UNPACKED_BYTES:
            raise InputError(
                "This needs the rows side by side, and spelt out they would take {size:,.1f} GB, over the limit of "
                "{most:g}. Leave out clusters and tuned cut-offs, or pass fewer rows.",
                "这需要把所有行放在一起，而展开后将占用 {size:,.1f} GB，超过 {most:g} GB 的上限。"
                "请去掉群组和阈值调优，或减少行数。",
                size=size / 1e9,
                most=MOST_UNPACKED_BYTES / 1e9,
            )
        return MemorySource(self.unpacking.whole(held.whole))


def _with_places(
    unpacking: Unpacking,
    function: Callable[[Places, Batch], Result],
    merge: Merge[Result],
    places: Places,
    batch: Batch,
) -> Result:
    return unpacking.apply(partial(function, places), merge, batch)


def _of_glance(unpacking: Unpacking, function: Callable[[Batch], Result], batch: Batch) -> Result:
    return function(unpacking.glance(batch))


class Repeating:
    """Each row stands for as many as its count."""

    def apply(self, function: Callable[[Batch], Result], merge: Merge[Result], batch: Batch) -> Result:
        """Doubling a result and adding the rows with a bit set takes a step for each binary digit of the counts."""
        largest = max(int(_counts(rows).max(initial=1)) for rows in (batch.kept, batch.dropped) if rows is not None)
        above: list[Result] = []
        for bit in reversed(range(largest.bit_length())):
            piece = _chosen(batch, lambda counts, bit=bit: np.flatnonzero(counts >> bit & 1))  # type: ignore[misc]
            above = [merge([*above, *above, function(piece._replace(left_out=NONE_LEFT_OUT) if bit else piece)])]
        return above[0]

    def glance(self, batch: Batch) -> Batch:
        return _chosen(batch, np.flatnonzero)

    def whole(self, batch: Batch) -> Batch:
        return _chosen(batch, lambda counts: np.repeat(np.arange(len(counts)), counts))

    def size(self, batch: Batch) -> float:
        each = sum(column.values[:1].nbytes for column in batch.kept.columns.values())
        return each * sum(float(rows[COUNT].sum()) for rows in (batch.kept, batch.dropped) if rows is not None)


def _counts(rows: Rows) -> Array:
    return rows[COUNT].astype(np.int64)


def _chosen(batch: Batch, choose: Callable[[Array], Array]) -> Batch:
    """`choose` goes from the counts to the rows to take."""

    def taken(rows: Rows) -> Rows:
        return Rows({key: column for key, column in rows.columns.items() if key != COUNT}).take(choose(_counts(rows)))

    titles = dict(batch.schema.titles)
    schema = batch.schema._replace(counted_by=titles.pop(COUNT), titles=titles)
    dropped = None if batch.dropped is None else taken(batch.dropped)
    return Batch(schema, taken(batch.kept), dropped if dropped and len(dropped) else None, batch.left_out)
