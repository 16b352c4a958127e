"""Dask as a source. Rows never reach the client."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import dask
from dask.delayed import Delayed
from distributed import Client

from tallymark import __version__
from tallymark.engine.cleaning import Batch
from tallymark.engine.drivers.exchange import job
from tallymark.engine.drivers.partitions import Partitions, of_batches, one_after_another, span_of
from tallymark.engine.drivers.placing import placed
from tallymark.engine.drivers.score_ranges import leave_scores_on_workers, outlined
from tallymark.engine.source import Ask, Merge, Places, Rest, Result, Source
from tallymark.engine.tallies import Tallies, merge_scores
from tallymark.inference.ranking_influence import Ranking
from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.rows import Key
from tallymark.messages.errors import InputError
from tallymark.sources import Layout, Part, Retype
from tallymark.sources.wording import reason

CONNECT_SECONDS = 5
WORKER_SECONDS = 60
FAN_IN = 8


class DaskSource(Source):
    """A partition that needs a wider layout gives that in place of its result, and all are then read again."""

    def __init__(self, partitions: list[Delayed], reading: Partitions) -> None:
        self.partitions, self.reading = partitions, reading
        if reading.reading.numbers_rows:
            spans: list[int] = self._reduced(lambda: self._of_each(span_of), one_after_another)
            self.reading = self.reading._replace(starts=tuple(itertools.accumulate(spans, initial=0)))

    @classmethod
    def of_parts(cls, parts: Sequence[Part], reading: Partitions) -> DaskSource:
        return cls([dask.delayed(part, traverse=False) for part in parts], reading)

    def _of_each(self, work: Callable[[Iterator[Batch]], object], most: int | None = None) -> list[Delayed]:
        on_partition = job(partial(_on_partition, self.reading, work))
        return [on_partition(partition, number) for number, partition in enumerate(self.partitions[:most])]

    def _reduced(self, make_parts: Callable[[], list[Delayed]], merge: Merge[Result]) -> Result:
        merge_some = job(partial(_merge_or_widen, merge))
        while True:
            parts = make_parts()
            while len(parts) > 1:
                parts = [merge_some(parts[start : start + FAN_IN]) for start in range(0, len(parts), FAN_IN)]
            if not isinstance(result := dask.compute(parts[0])[0], Layout):
                return result
            self.reading = self.reading._replace(layout=result)

    def map_reduce(self, function: Callable[[Batch], Result], merge: Merge[Result]) -> Result:
        return self._reduced(lambda: self._of_each(partial(of_batches, function, merge)), merge)

    def map_first(self, function: Callable[[Batch], Result]) -> Result | None:
        return self._reduced(lambda: self._of_each(partial(_of_first_batch, function), most=1), lambda parts: parts[0])

    def tally(
        self, function: Callable[[Batch], tuple[Tallies, Rest]], merge: Merge[tuple[Tallies, Rest]]
    ) -> tuple[Tallies, Rest]:
        """Sorted scores stay on the workers, and only their outlines are merged."""
        on_workers: list[Delayed] = []

        def outlines() -> list[Delayed]:
            on_workers[:] = dask.persist(*self._of_each(partial(of_batches, function, merge)))
            return [job(_outlined)(part) for part in on_workers]

        tallies, rest = self._reduced(outlines, merge)
        return leave_scores_on_workers(tallies, [part[0] for part in on_workers]), rest

    def map_placed(
        self, rankings: dict[Key, Ranking], ask: Ask, function: Callable[[Places, Batch], Result], merge: Merge[Result]
    ) -> Result:
        """The layout is settled by now, as every partition has been tallied."""
        places = placed(rankings, self._of_each(partial(of_batches, ask, merge_scores)))
        work = job(partial(_with_places, self.reading, function, merge))
        return self._reduced(lambda: list(map(work, self.partitions, itertools.count(), places)), merge)


def _with_places(
    reading: Partitions,
    function: Callable[[Places, Batch], Result],
    merge: Merge[Result],
    partition: ArrayLike,
    number: int,
    places: Places,
) -> Result:
    return of_batches(partial(function, places), merge, reading.batches(partition, number))


def _on_partition(
    reading: Partitions, work: Callable[[Iterator[Batch]], Result], partition: ArrayLike, number: int
) -> Result | Layout:
    try:
        return work(reading.batches(partition, number))
    except Retype as wider:
        return wider.layout


def _of_first_batch(function: Callable[[Batch], Result], batches: Iterator[Batch]) -> Result | None:
    return next(map(function, itertools.islice(batches, 1)), None)


def _merge_or_widen(merge: Merge[Result], parts: Sequence[Result | Layout]) -> Result | Layout:
    if layouts := [part for part in parts if isinstance(part, Layout)]:
        return functools.reduce(Layout.merged, layouts)
    return merge([part for part in parts if not isinstance(part, Layout)])


def _outlined(part: tuple[Tallies, Rest] | Layout) -> tuple[Tallies, Rest] | Layout:
    return part if isinstance(part, Layout) else (outlined(part[0]), part[1])


@contextlib.contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Without an address, Dask's current client or its local threads do the work."""
    if address is None:
        yield
        return
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (TypeError, RuntimeError) as error:
        raise InputError(
            "Cannot connect to {address!r}: {reason}. For tls://, give Dask its certificates in distributed.comm.tls.",
            "无法连接 {address!r}：{reason}。使用 tls:// 时，请在 Dask 的 distributed.comm.tls 中配置证书。",
            address=address,
            reason=reason(error),
        ) from None
    except (OSError, ValueError):
        raise InputError(
            "No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, or check the address.",
            "{address!r} 上没有 Dask 调度器响应。请用 `dask scheduler` 启动，或检查地址。",
            address=address,
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                "The scheduler at {address!r} has no workers. Start some with `dask worker`.",
                "{address!r} 上的调度器没有工作进程。请用 `dask worker` 启动。",
                address=address,
            ) from None
        _require_our_release(client)
        yield


def _require_our_release(client: Client) -> None:
    """The scheduler unpickles our tasks too."""

    def release() -> str:  # Being local, it is pickled whole, and so can run where tallymark is absent.
        return str(__import__("tallymark").__version__)

    try:
        releases = {client.run_on_scheduler(release), *client.run(release).values()}
    except ImportError:
        releases = {None}
    if releases != {__version__}:
        raise InputError(
            "The scheduler or a worker lacks tallymark {release}. Install that release on each of them.",
            "调度器或某个工作进程没有安装 tallymark {release}。请在它们上面都安装这个版本。",
            release=__version__,
        )
