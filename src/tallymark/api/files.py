"""Evaluate files: open them, find the columns, and read them here or on Dask."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tallymark import sources
from tallymark.api.joining import Location, join_on_id, outline_of, places_to_join
from tallymark.api.opening import FileOptions, Opened, require_dask, require_names
from tallymark.engine.collector import collect
from tallymark.engine.conventions import inferred
from tallymark.engine.data import TalliedData
from tallymark.engine.drivers.files import FileSource, Progress, first_layout
from tallymark.engine.drivers.memory import Reading
from tallymark.engine.further_columns import with_further_columns
from tallymark.engine.options import Options, as_classes
from tallymark.engine.pooling import refuse_pooling
from tallymark.engine.selection import Arguments
from tallymark.engine.tallies import present
from tallymark.engine.training_rows import with_reference
from tallymark.evidence.columns import ID_NAMES, FileHead, refuse_same_rows
from tallymark.inputs.conditions import Condition
from tallymark.inputs.containers import read_column
from tallymark.inputs.labels import is_text
from tallymark.inputs.rows import COUNT, GROUPING, TRUTH
from tallymark.inputs.words import as_word
from tallymark.messages.message import Message, Text
from tallymark.records import Label
from tallymark.sources.case import fold_label
from tallymark.tasks.inferring import expects_classes, plan_task

if TYPE_CHECKING:
    from tallymark.sources import Part, Table


MOST_COMPARED, COMPARED_ROWS = 20, 3000  # files, and rows of each


@contextlib.contextmanager
def tallied_files(
    location: Location, given: Arguments, reading: FileOptions, options: Options, progress: Progress | None
) -> Iterator[Opened]:
    options = _folded(options) if reading.label_case == "fold" else options
    table, wanted, notes = _opened(location, given, reading, options)
    layout = first_layout(table, wanted, expects_classes(options))
    with contextlib.ExitStack() as connection:
        if reading.scheduler is None:
            source = FileSource(table, wanted, layout, progress)
            data, layout = collect(source, options, plan_task), source.layout
        else:
            require_dask(options)
            from tallymark.engine.drivers.dask import DaskSource, Partitions, connected

            connection.enter_context(connected(reading.scheduler))
            remote = DaskSource.of_parts(table.parts, Partitions(wanted, layout))
            data, layout = collect(remote, options, plan_task), present(remote.reading.layout)
            sources.check_label_case(_text_labels(data), table.label_case)  # No one worker has seen them all.
        data.notes = [*table.notes(layout), *notes]
        yield Opened(data, tuple(path.resolve() for path in table.paths))


def _opened(
    location: Location, given: Arguments, reading: FileOptions, options: Options
) -> tuple[Table, Reading, list[Text]]:
    def open_table(location: Location) -> Table:
        return sources.open_table(
            location, encoding=reading.encoding, sheet=reading.sheet, label_case=reading.label_case
        )

    places = places_to_join(location) if given.id is not None and given.model_column is None else []
    if len(places) > 1:
        table, given, notes = join_on_id(places, open_table, given, options)
    else:
        table = open_table(location)
        given, notes = inferred(given, outline_of(table), options)
        given, notes = with_reference(given, outline_of(table), notes)
        given, notes = with_further_columns(given, outline_of(table), options, notes)
    require_names(given, wanted := Reading.of(given, table.columns, options), Message("files", "文件"))
    if len(table.files) > 1 and given.model_column is None and given.id is None:
        refuse_same_rows(_heads(table, wanted))
    refuse_pooling(outline_of(table), wanted.selection, given)
    return table, wanted, notes


def _heads(table: Table, reading: Reading) -> list[FileHead]:
    """Of the files that the conditions on their paths choose."""
    selection = reading.selection
    truth = [*selection.get(TRUTH, ())[:MOST_COMPARED], *selection.get(COUNT, ())]
    ids = [name for name in table.columns if ID_NAMES.fullmatch(name) and name not in table.path_columns][:3]
    groups = [name for (role, _), names in selection.items() if role in GROUPING for name in names]
    chosen = (part for part in table.files if _is_chosen(part, reading.conditions))
    heads = []
    for part in itertools.islice(chosen, MOST_COMPARED if truth or ids else 0):
        for chunk in itertools.islice(
            part.chunks(list(dict.fromkeys([*truth, *ids, *groups])), rows=2 * COMPARED_ROWS), 1
        ):
            cells = {column.name: list[object](map(as_word, column.head(COMPARED_ROWS))) for column in chunk.frame}
            truths, grouped = (
                list[object](zip(*map(cells.__getitem__, names), strict=True)) for names in (truth, groups)
            )
            unique = next((cells[name] for name in ids if len(set(cells[name])) == len(cells[name])), None)
            name = part.reader.name
            heads.append(FileHead(name, Path(str(name)).name, truths or unique or [], unique, set(grouped or [()])))
    return heads


def _is_chosen(part: Part, conditions: Sequence[Condition]) -> bool:
    on_path = (condition for condition in conditions if condition.column in part.constants)
    return all(each.met_by(read_column([part.constants[each.column]], each.column))[0] for each in on_path)


def _folded(options: Options) -> Options:
    """Spell the user's labels as a table with `label_case="fold"` does."""

    def fold(label: Label) -> Label:
        return fold_label(label) if isinstance(label, str) else label

    labels = None if options.labels is None else as_classes(list(map(fold, options.labels)))
    return dataclasses.replace(options, positive=options.positive and fold(options.positive), labels=labels)


def _text_labels(data: TalliedData) -> list[str]:
    tallies = [own.labels for own in data.whole.models.values() if own.labels is not None]
    return [label for tally in tallies if is_text(tally.labels) for label in tally.labels]
