"""The thread policy: fixed blocks, run on our own threads and returned in order.

Blocks never depend on the number of threads, so neither do the bits of a sum.
"""

from __future__ import annotations

import contextvars
import itertools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from tallymark.kernels.compiling import Array

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

BLOCK = 1 << 18  # elements: large enough to hide the Python around a primitive, small enough to stay in cache
CHUNK = 1 << 16  # elements that NumPy takes at once. With fewer, threads spend their time on Python's lock.
WORTH_A_THREAD = 1 << 15  # rows

# Until glibc has seen a large block freed, it gives each temporary of NumPy's fresh pages, which doubles the time of a
# first call. This block is never touched, so it costs no memory.
np.empty(31 << 20, np.uint8)

_pool: ThreadPoolExecutor | None = None


def _forget_pool() -> None:
    global _pool
    _pool = None


if hasattr(os, "register_at_fork"):  # The parent's threads do not exist in a child.
    os.register_at_fork(after_in_child=_forget_pool)


def cap_in(variable: str) -> int:
    """The number of threads that an environment variable allows, or 0 if it does not say."""
    cap = os.environ.get(variable, "").split(",")[0].strip()
    return int(cap) if cap.isdecimal() else 0


def thread_count() -> int:
    """The cores this process may use, capped by TALLYMARK_THREADS and OMP_NUM_THREADS."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cap_in("TALLYMARK_THREADS") or count, cap_in("OMP_NUM_THREADS") or count, count)


def cap_threads_of_polars() -> None:
    """Polars sizes its own pool, once, as it is imported."""
    if "polars" not in sys.modules and (cap := cap_in("TALLYMARK_THREADS")):
        os.environ.setdefault("POLARS_MAX_THREADS", str(min(cap, os.cpu_count() or 1)))


def map_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`[work(item) for item in items]`, shared between the calling thread and the pool."""
    if len(items) < 2 or (threads := min(thread_count(), len(items))) < 2:
        return [work(item) for item in items]
    results: dict[int, Result] = {}
    failures: dict[int, BaseException] = {}
    tickets = itertools.count()

    def drain() -> None:
        while not failures and (index := next(tickets)) < len(items):
            try:
                results[index] = work(items[index])
            except BaseException as failure:
                failures[index] = failure

    assistants = _start(drain, threads - 1)
    drain()
    for assistant in assistants:
        if not assistant.cancel():  # Never waiting for a queued job is what makes nested calls safe.
            assistant.result()
    if failures:
        raise failures[min(failures)]
    return [results[index] for index in range(len(items))]


def read_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, none of them None. Another thread makes each while the caller works on the one before."""
    item = next(items, None)
    while item is not None:
        assistants = _start(lambda: next(items, None), min(thread_count() - 1, 1))
        yield item
        item = assistants[0].result() if assistants and not assistants[0].cancel() else next(items, None)


def _start(job: Callable[[], Result], copies: int) -> list[Future[Result]]:
    global _pool
    try:
        if _pool is None:
            from concurrent.futures import ThreadPoolExecutor

            _pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="tallymark")
        return [_pool.submit(contextvars.copy_context().run, job) for _ in range(copies)]
    except RuntimeError:  # The interpreter is shutting down, so the caller works alone.
        return []


def map_blocks(work: Callable[..., Result], first: Array, *others: Array | None, block: int = BLOCK) -> list[Result]:
    """Call `work` on each block of rows of the arrays, made contiguous. None passes through."""
    if first.size <= block:
        contiguous = [other if other is None else np.ascontiguousarray(other) for other in others]
        return [work(np.ascontiguousarray(first), *contiguous)]
    step = max(1, block * len(first) // first.size)

    def one_block(start: int) -> Result:
        rows = slice(start, start + step)
        return work(*[array if array is None else np.ascontiguousarray(array[rows]) for array in (first, *others)])

    return map_threads(one_block, range(0, len(first), step))


def chunks(size: int, step: int = CHUNK) -> list[slice]:
    return [slice(start, start + step) for start in range(0, size, step)]


def in_blocks(work: Callable[[slice], Result], size: int, step: int = BLOCK) -> list[Result]:
    """Call `work` on each slice of so many rows, on several threads."""
    return map_threads(work, chunks(size, step))


def map_if_large(work: Callable[[Item], Result], items: Sequence[Item], rows: float) -> list[Result]:
    """Use threads only if the items, with `rows` between them, are large enough to outweigh Python's lock."""
    return map_threads(work, items) if rows >= WORTH_A_THREAD * len(items) else [work(item) for item in items]


def map_if_medium(work: Callable[[Item], Result], items: Sequence[Item], rows_of_each: int) -> list[Result]:
    """The same, except for items so large that each keeps every thread busy, and two at once only take more memory."""
    return map_if_large(work, items, rows_of_each * len(items) if rows_of_each <= 4 * BLOCK else 0)
