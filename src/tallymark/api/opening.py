"""Open whatever was passed as data, and tally it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tallymark.engine.collector import collect
from tallymark.engine.data import TalliedData
from tallymark.engine.drivers.memory import Frame, Reading, is_mask, planned, read_frame, read_in_memory
from tallymark.engine.options import Options
from tallymark.engine.selection import Arguments, Named
from tallymark.engine.source import MemorySource
from tallymark.inputs.aliases import ArrayLike
from tallymark.messages.errors import InputError, OptionError
from tallymark.messages.message import Message, Option
from tallymark.tasks.inferring import plan_task

if TYPE_CHECKING:
    from tallymark.engine.drivers.files import Progress
    from tallymark.engine.drivers.lazy import LazyTable
    from tallymark.sources.layout import LabelCase

COPIED_VALUES = 1 << 15  # Rows this small are copied, so that a result can go back to them later.


class FileOptions(NamedTuple):
    encoding: str | None = None
    sheet: str | None = None
    label_case: LabelCase = None
    scheduler: str | None = None


class Opened(NamedTuple):
    data: TalliedData
    paths: tuple[Path, ...] = ()  # of the files that were read
    is_own_copy: bool = False  # No later change by the user can reach it.


@contextlib.contextmanager
def tallied(
    data: ArrayLike, given: Arguments, reading: FileOptions, options: Options, progress: Progress | None = None
) -> Iterator[Opened]:
    """On Dask, the tallies live as long as the context."""
    items = data if isinstance(data, list | tuple) else [data]
    if all(isinstance(item, str | os.PathLike) for item in items):
        from tallymark.api.files import tallied_files

        with tallied_files(data, given, reading, options, progress) as opened:
            yield opened
        return
    is_dask = type(data).__module__.startswith("dask")
    for name, value in zip(reading._fields, reading, strict=True):
        if value is not None and not (is_dask and name == "scheduler"):
            raise OptionError(
                "{given} is for files, but data= is not a path. Leave it out.",
                "{given} 仅适用于文件，而 data= 不是路径。请去掉该选项。",
                given=Option(name),
            )
    if is_dask:
        require_dask(options)
        from tallymark.engine.drivers.dask import connected
        from tallymark.engine.drivers.dask_frames import DaskTable

        with connected(reading.scheduler):
            yield Opened(_tallied_table(DaskTable(data), given, options, is_dask))
        return
    if data is not None and (table := _lazy_table(data)):
        yield Opened(_tallied_table(table, given, options, is_dask))
        return
    batch, notes = read_in_memory(given, data, options, is_whole_table=True)
    is_small = sum(column.values.size for column in batch.kept.columns.values()) <= COPIED_VALUES
    batch = batch._replace(kept=batch.kept.copy()) if is_small else batch
    collected = collect(MemorySource(batch), options, plan_task)
    collected.notes = notes
    yield Opened(collected, is_own_copy=is_small)


def _lazy_table(data: ArrayLike) -> LazyTable | None:
    if isinstance(data, Mapping):
        return None
    import narwhals

    if not isinstance(frame := narwhals.from_native(data, pass_through=True), narwhals.LazyFrame):
        return None
    if frame.implementation.is_pyspark() or frame.implementation.is_pyspark_connect():
        from tallymark.engine.drivers.spark import SparkTable

        return SparkTable(data)
    from tallymark.engine.drivers.lazy import LazyTable

    return LazyTable(data)


def _tallied_table(table: LazyTable, given: Arguments, options: Options, is_dask: bool) -> TalliedData:
    mask = given.where if is_mask(given.where) else None
    reading, notes = planned(given, table.outline, options, is_whole_table=True)
    if is_dask:
        require_names(given, reading, Message("a Dask frame", "Dask 数据框"))
    if mask is None and all(isinstance(each, Named) for each in reading.selection.values()):
        source = table.source(reading)
    else:  # Arrays beside it are matched by position.
        source = MemorySource(
            read_frame(Frame.of(table.whole(reading.columns) if reading.columns else {}), reading, mask=mask)
        )
    data = collect(source, options, plan_task)
    data.notes = notes
    return data


def require_names(given: Arguments, reading: Reading, source: Message) -> None:
    arrays: dict[str, object] = {
        role: each for (role, _), each in reading.selection.items() if not isinstance(each, Named)
    }
    if is_mask(given.where):
        arrays["where"] = given.where
    for role, array in arrays.items():
        raise OptionError(
            "With {source}, {role} must name a column, but is {kind}.",
            "使用{source}时，{role} 必须是列名，实际为 {kind}。",
            source=source,
            role=Option(role),
            kind=type(array).__name__,
        )


def require_dask(options: Options) -> None:
    """It must be installed, and nothing may be asked for that needs all rows on one machine."""
    for module in ("dask", "distributed"):
        if find_spec(module) is None:
            raise InputError(
                "Evaluating on a cluster needs {module}. Install tallymark with its [dask] extra.",
                "在集群上评估需要 {module}。请安装带 [dask] 附加依赖的 tallymark。",
                module=module,
            )
    if options.interval == "bootstrap":
        raise InputError(
            "{option.interval:bootstrap} needs all scores on one machine. Use {option.interval:analytic} on a cluster.",
            "{option.interval:bootstrap} 需要把所有分数放在同一台机器上。在集群上请使用 {option.interval:analytic}。",
        )
    for metric in options.asked:
        if metric.needs_rows:
            raise InputError(
                "{metric} needs all rows on one machine. Leave it out on a cluster.",
                "{metric} 需要把所有样本放在同一台机器上。在集群上请去掉该指标。",
                metric=metric.name,
            )
