"""A source whose batches come one after another, as often as they are asked for."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from tallymark.engine.cleaning import NONE_LEFT_OUT, Batch, join_batches
from tallymark.engine.source import MemorySource, Merge, Result, Source, bytes_in, merge_in_turn


class Stream(Source):
    def __init__(self) -> None:
        self.restart()

    def batches(self) -> Iterator[Batch]:
        raise NotImplementedError

    def settled(self, read: Callable[[], Result]) -> Result:
        """Where late rows can change how early ones are read, this reads until they do not."""
        return read()

    def restart(self) -> None:
        self._read_ahead: deque[Batch] = deque()  # the first batches of the next pass
        self._unread = self.batches()

    def _ends_within(self, most_bytes: float) -> bool:
        """Read ahead until the rows end, or pass the limit."""
        held = sum(bytes_in(batch.kept.columns) for batch in self._read_ahead if len(batch.kept))
        while held <= most_bytes:
            if (batch := next(self._unread, None)) is None:
                return True
            self._read_ahead.append(batch)
            held += bytes_in(batch.kept.columns) if len(batch.kept) else 0
        return False

    def one_pass(self) -> Iterator[Batch]:
        ahead, unread = self._read_ahead, self._unread
        self.restart()
        return itertools.chain((ahead.popleft() for _ in range(len(ahead))), unread)

    def in_memory(self, most_bytes: float) -> Source:
        if not self.settled(lambda: self._ends_within(most_bytes)):
            return self
        if not self._read_ahead:
            raise NONE_LEFT_OUT.nothing_left()
        return MemorySource(join_batches(list(self.one_pass())))

    def map_first(self, function: Callable[[Batch], Result]) -> Result | None:
        self.settled(lambda: self._ends_within(0))
        filled = (batch for batch in self._read_ahead if len(batch.kept))
        return function(next(filled, self._read_ahead[0])) if self._read_ahead else None

    def map_reduce(self, function: Callable[[Batch], Result], merge: Merge[Result]) -> Result:
        return self.settled(lambda: merge_in_turn(map(function, self.one_pass()), merge))

    def in_batches_of(self, rows: int) -> Source:
        return _Joined(self, rows)


class _Joined(Source):
    def __init__(self, stream: Stream, rows: int) -> None:
        self.stream, self.rows = stream, rows

    def map_reduce(self, function: Callable[[Batch], Result], merge: Merge[Result]) -> Result:
        stream = self.stream
        return stream.settled(lambda: merge_in_turn(map(function, joined_up_to(self.rows, stream.one_pass())), merge))


def joined_up_to(rows: int, batches: Iterable[Batch]) -> Iterator[Batch]:
    waiting: list[Batch] = []
    held = 0

    def all_waiting() -> Batch:  # The parts are let go before the whole is worked on.
        return join_batches([waiting.pop(0) for _ in range(len(waiting))])

    for batch in batches:
        waiting.append(batch)
        if (held := held + len(batch.kept)) >= rows:
            held = 0
            yield all_waiting()
    if waiting:
        yield all_waiting()
