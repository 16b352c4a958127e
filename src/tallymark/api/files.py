"""Evaluate files: open them, find the columns, and read them here or on Dask."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tallymark import sources
from tallymark.api.joining import Location, join_on_id
from tallymark.api.opening import FileOptions, Opened, require_dask
from tallymark.engine.collector import collect
from tallymark.engine.data import TalliedData
from tallymark.engine.drivers.files import FileSource, Progress, first_layout
from tallymark.engine.options import Options, as_classes
from tallymark.engine.selection import Arguments, Named, Selection, inferred, select
from tallymark.engine.tallies import present
from tallymark.inputs.labels import is_text
from tallymark.messages.errors import OptionError
from tallymark.messages.message import Option, Text
from tallymark.records import Label
from tallymark.sources.case import fold_label
from tallymark.tasks.inferring import expects_classes, plan_task

if TYPE_CHECKING:
    from tallymark.sources import Table


@contextlib.contextmanager
def tallied_files(
    location: Location, given: Arguments, reading: FileOptions, options: Options, progress: Progress | None
) -> Iterator[Opened]:
    options = _folded(options) if reading.label_case == "fold" else options
    table, selection, notes = _opened(location, given, reading, options)
    layout = first_layout(table, selection, expects_classes(options))
    with contextlib.ExitStack() as connection:
        if reading.scheduler is None:
            source = FileSource(table, selection, layout, options, progress)
            data, layout = collect(source, options, plan_task), source.layout
        else:
            require_dask(options)
            from tallymark.engine.drivers.dask import DaskSource, Reading, connected

            connection.enter_context(connected(reading.scheduler))
            remote = DaskSource.of_parts(table.parts, Reading(selection, options, layout))
            data, layout = collect(remote, options, plan_task), present(remote.reading.layout)
            sources.check_label_case(_text_labels(data), table.label_case)  # No one worker has seen them all.
        data.notes = [*table.notes(layout), *notes]
        yield Opened(data, tuple(path.resolve() for path in table.paths))


def _opened(
    location: Location, given: Arguments, reading: FileOptions, options: Options
) -> tuple[Table, Selection, list[Text]]:
    def open_table(location: Location) -> Table:
        return sources.open_table(
            location, encoding=reading.encoding, sheet=reading.sheet, label_case=reading.label_case
        )

    if reading.id is None:
        table = open_table(location)
        given, notes = inferred(given, table.columns, table.name)
    else:
        table, given, notes = join_on_id(location, open_table, reading.id, given, options.missing == "drop")
    selection = select(given, table.columns)
    for (role, _), source in selection.items():
        if not isinstance(source, Named):
            raise OptionError(
                "With files, {role} must name a column, but is {kind}.",
                "读取文件时，{role} 必须是列名，实际为 {kind}。",
                role=Option(role),
                kind=type(source).__name__,
            )
    return table, selection, notes


def _folded(options: Options) -> Options:
    """Spell the user's labels as a table with `label_case="fold"` does."""

    def fold(label: Label) -> Label:
        return fold_label(label) if isinstance(label, str) else label

    labels = None if options.labels is None else as_classes(list(map(fold, options.labels)))
    return dataclasses.replace(options, positive=options.positive and fold(options.positive), labels=labels)


def _text_labels(data: TalliedData) -> list[str]:
    tallies = [own.labels for own in data.whole.models.values() if own.labels is not None]
    return [label for tally in tallies if is_text(tally.labels) for label in tally.labels]
