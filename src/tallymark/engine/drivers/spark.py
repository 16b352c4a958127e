"""A Spark frame as a source. Its executors tally their partitions, and the driver merges the tallies."""

from __future__ import annotations

import itertools
import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow
from pyspark import TaskContext

from tallymark.engine.cleaning import NONE_LEFT_OUT, Batch, join_batches
from tallymark.engine.drivers.lazy import BATCH_ROWS, LazyTable
from tallymark.engine.drivers.memory import Reading
from tallymark.engine.drivers.partitions import Partitions, of_batches, one_after_another, span_of
from tallymark.engine.drivers.streams import joined_up_to
from tallymark.engine.source import MemorySource, Merge, Result, Source, merge_in_turn
from tallymark.inputs.aliases import ArrayLike
from tallymark.messages.errors import InputError

RESULTS = "partition int, result binary"

Work = Callable[[Iterator[pyarrow.Table], int], object]  # of a partition's rows and its number


class SparkTable(LazyTable):
    def narrowed(self, names: Sequence[str]) -> ArrayLike:
        return self.frame.to_native().select(*("`{}`".format(name.replace("`", "``")) for name in names))

    def first(self, names: Sequence[str], rows: int) -> ArrayLike:
        return self.narrowed(names).limit(rows).toArrow()

    def whole(self, names: Sequence[str]) -> ArrayLike:
        return self.narrowed(names).toArrow()

    def frames(self, names: Sequence[str]) -> Iterator[ArrayLike]:
        for row in _mapped(self.narrowed(names), _as_list).toLocalIterator():
            yield from pickle.loads(row.result)

    def source(self, reading: Reading) -> Source:
        source = SparkSource(self.narrowed(reading.columns), Partitions(reading))
        if reading.numbers_rows:
            spans = source.of_each(span_of)
            sizes = (sum(spans.get(number, ())) for number in range(max(spans, default=0)))
            source.reading = source.reading._replace(starts=tuple(itertools.accumulate(sizes, initial=0)))
        return source


class SparkSource(Source):
    def __init__(self, frame: ArrayLike, reading: Partitions, least_rows: int = 0) -> None:
        self.frame, self.reading, self.least_rows = frame, reading, least_rows

    def of_each(self, work: Callable[[Iterator[Batch]], Result]) -> dict[int, Result]:
        """By the number of each partition that has rows."""
        rows = _mapped(self.frame, partial(_of_partition, self.reading, self.least_rows, work)).collect()
        results: dict[int, Any] = {row.partition: pickle.loads(row.result) for row in sorted(rows)}
        for error in (each for each in results.values() if isinstance(each, InputError)):
            raise error
        return results

    def map_reduce(self, function: Callable[[Batch], Result], merge: Merge[Result]) -> Result:
        return merge_in_turn(self.of_each(partial(of_batches, function, merge)).values(), merge)

    def map_first(self, function: Callable[[Batch], Result]) -> Result | None:
        first = self.reading.batches(self.frame.limit(BATCH_ROWS // 8).toArrow(), 0)
        return next(map(function, first), None)

    def in_batches_of(self, rows: int) -> Source:
        return SparkSource(self.frame, self.reading, rows)

    def in_memory(self, most_bytes: float) -> Source:
        """Rows come to the driver only if nothing else will do."""
        if most_bytes < math.inf:
            return self
        if not (batches := one_after_another(list(self.of_each(list).values()))):
            raise NONE_LEFT_OUT.nothing_left()
        return MemorySource(join_batches(batches))


def _of_partition(
    reading: Partitions,
    least_rows: int,
    work: Callable[[Iterator[Batch]], Result],
    tables: Iterator[pyarrow.Table],
    number: int,
) -> Result:
    return work(joined_up_to(least_rows, reading.batches(tables, number)))


def _as_list(tables: Iterator[pyarrow.Table], number: int) -> list[pyarrow.Table]:
    return list(tables)


def _mapped(frame: ArrayLike, work: Work) -> ArrayLike:
    """mapInArrow takes a dot in a name for a field, so the columns travel under plain names."""
    plain = frame.toDF(*(f"c{number}" for number in range(len(frame.columns))))
    return plain.mapInArrow(partial(_on_executor, work, frame.columns), RESULTS)


def _on_executor(work: Work, names: list[str], batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
    number, tables = TaskContext.get().partitionId(), (table.rename_columns(names) for table in _in_tables(batches))
    if (first := next(tables, None)) is None:
        return
    try:
        result = work(itertools.chain([first], tables), number)
    except InputError as error:  # Spark would bury it in a Java traceback.
        result = error
    columns = {"partition": pyarrow.array([number], pyarrow.int32()), "result": [pickle.dumps(result)]}
    yield pyarrow.RecordBatch.from_pydict(columns)


def _in_tables(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.Table]:
    """Spark's own batches are too small to tally quickly."""
    for first in filter(len, batches):
        others = itertools.islice(batches, BATCH_ROWS // len(first))
        yield pyarrow.Table.from_batches([first, *others]).combine_chunks()
