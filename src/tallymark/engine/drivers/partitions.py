"""How the workers of a cluster read their partitions, with the code that one machine uses."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from tallymark.engine.cleaning import Batch, numbered_on
from tallymark.engine.drivers.files import read_batch
from tallymark.engine.drivers.memory import Frame, Reading, read_frame
from tallymark.engine.source import Merge, Result, merge_in_turn
from tallymark.inputs.aliases import ArrayLike
from tallymark.messages.message import Message

if TYPE_CHECKING:
    from tallymark.sources import Layout


class Partitions(NamedTuple):
    """A partition is a piece of a file or, where `layout` is None, a frame or an iterator of frames."""

    reading: Reading
    layout: Layout | None = None
    starts: tuple[int, ...] = ()  # of each partition in the input, where rows are numbered

    def batches(self, partition: ArrayLike, number: int) -> Iterator[Batch]:
        return numbered_on(self._batches(partition, number), self.starts[number] if self.starts else 0)

    def _batches(self, partition: ArrayLike, number: int) -> Iterator[Batch]:
        if self.layout is not None:
            yield from (read_batch(typed, self.reading) for typed in partition.batches(self.layout))
            return
        start = 0
        for frame in filter(len, partition if isinstance(partition, Iterator) else [partition]):
            yield read_frame(Frame.of(frame), self.reading, partial(_place_in_partition, number, start))
            start += len(frame)


def _place_in_partition(number: int, start: int, row: int) -> Message:
    return Message("position {row} of partition {number}", "分区 {number} 的位置 {row}", row=start + row, number=number)


def span_of(batches: Iterator[Batch]) -> list[int]:
    return [sum(batch.span for batch in batches)]


def one_after_another(parts: Sequence[list[Result]]) -> list[Result]:
    return [each for part in parts for each in part]


def of_batches(function: Callable[[Batch], Result], merge: Merge[Result], batches: Iterator[Batch]) -> Result:
    return merge_in_turn(map(function, batches), merge)
