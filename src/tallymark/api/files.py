"""Evaluate files: open them, find the columns, and stream their batches through the tallies."""

from __future__ import annotations

import dataclasses
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tallymark import sources
from tallymark.analysis.cleaning import Cleaned, Losses, clean
from tallymark.analysis.options import Options
from tallymark.analysis.plan import make_plan
from tallymark.analysis.shape import Plan, Shape
from tallymark.analysis.study import Study, join_batches, keeps_rows, nothing_left, tally_batch, with_ledger
from tallymark.analysis.survey import Survey
from tallymark.api.arguments import Arguments, Named, Selection, inferred, select
from tallymark.api.arrays import NUMERIC_ROLES, read_rows, study_in_memory
from tallymark.api.joining import join_on_id
from tallymark.inputs.complaints import OptionError
from tallymark.inputs.rows import Key
from tallymark.sources.case import fold_label
from tallymark.tallies.ledger import Ledger, merge_ledgers

if TYPE_CHECKING:
    from tallymark.sources import Batch, Layout, Table

Progress = Callable[[float], None]


class FileOptions(NamedTuple):
    id: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    label_case: Any = None


class Files(NamedTuple):
    table: Table
    selection: Selection
    notes: list[str]

    @property
    def paths(self) -> list[Path]:
        return [path.resolve() for path in self.table.paths]


def is_location(data: Any) -> bool:
    items = data if isinstance(data, list | tuple) else [data]
    return all(isinstance(item, str | os.PathLike) for item in items)


def open_files(data: Any, given: Arguments, reading: FileOptions, options: Options) -> Files:
    def open_table(location: Any) -> Table:
        return sources.open_table(
            location, encoding=reading.encoding, sheet=reading.sheet, label_case=reading.label_case
        )

    if reading.id is None:
        table = open_table(data)
        given, notes = inferred(given, table.columns, table.name)
    else:
        table, given, notes = join_on_id(data, open_table, reading.id, given, options.missing == "drop")
    selection = select(given, table.columns)
    for (role, _), source in selection.items():
        if not isinstance(source, Named):
            raise OptionError(f"With files, {role}= must name a column, but is {type(source).__name__}.")
    return Files(table, selection, notes)


def folded(options: Options) -> Options:
    """Spell the user's labels as a table with `label_case="fold"` does."""

    def fold(label: Any) -> Any:
        return fold_label(label) if isinstance(label, str) else label

    labels = None if options.labels is None else [fold(label) for label in options.labels]
    return dataclasses.replace(options, positive=fold(options.positive), labels=labels)


def _use(key: Key) -> str:
    return "numbers" if key[0] in NUMERIC_ROLES else "keys" if key[0] in ("by", "cluster") else "labels"


def first_layout(files: Files, options: Options) -> Layout:
    uses: dict[str, Any] = {
        use: tuple(dict.fromkeys(name for key, names in files.selection.items() if _use(key) == use for name in names))
        for use in ("labels", "numbers", "keys")
    }
    return files.table.layout(
        sources.Wanted(**uses, classes=bool(options.labels) or options.task not in (None, "regression"))
    )


def read_batch(batch: Batch, selection: Selection, missing: str) -> tuple[Cleaned, Shape]:
    rows, shape = read_rows(selection, lambda key, name: getattr(batch, _use(key))[name])
    return clean(rows, shape.titles, missing, batch.locate), shape


def study_of_files(files: Files, options: Options, progress: Progress | None) -> Study:
    def batches(layout: Layout) -> Iterator[tuple[Cleaned, Shape]]:
        for batch in files.table.batches(layout):
            yield read_batch(batch, files.selection, options.missing)
            if progress:
                progress(files.table.progress)

    study, layout = sources.with_settled_layout(
        lambda layout: _read(partial(batches, layout), options), first_layout(files, options)
    )
    study.notes = [*files.table.notes(layout), *files.notes]
    return study


def _read(batches: Callable[[], Iterator[tuple[Cleaned, Shape]]], options: Options) -> Study:
    stream = batches()
    start = list(itertools.islice(stream, 2))
    if not start:
        raise nothing_left(Losses())
    shape = start[0][1]
    cleaned = (batch for batch, _ in itertools.chain(_drained(start), stream))
    if len(start) == 1 or keeps_rows(shape, options, options.task or "multiclass"):
        return study_in_memory(join_batches(list(cleaned)), shape, options)
    plan, survey, ledgers, losses = _stream(cleaned, shape, options, None)
    if (final := make_plan(survey, shape, options)) != plan:
        _, _, ledgers, _ = _stream((batch for batch, _ in batches()), shape, options, final)
    return Study(options, shape, survey, final, merge_ledgers(ledgers), None, losses)


def _drained(items: list[Any]) -> Iterator[Any]:
    while items:
        yield items.pop(0)


def _stream(
    batches: Iterator[Cleaned], shape: Shape, options: Options, settled: Plan | None
) -> tuple[Plan | None, Survey, Sequence[Ledger], Losses]:
    """Tally under the plan that the first rows suggest. If later rows overturn it, only the survey goes on."""
    plan, survey, holds = settled, None, True
    ledgers: list[Ledger] = []
    losses = Losses()
    for batch in batches:
        losses = Losses.merge([losses, batch.losses])
        if len(batch.kept) and not (survey and survey.covers(batch.kept)):
            seen = Survey.of(batch.kept, shape.titles, options)
            survey = Survey.merge([survey, seen]) if survey else seen
        if settled is None and holds:
            suggested = _suggested(survey, shape, options)
            holds, plan = suggested is not None and plan in (None, suggested), suggested
        ledgers = with_ledger(ledgers, tally_batch(batch, plan, options)) if holds and plan else []
    if survey is None:
        raise nothing_left(losses)
    return plan if holds else None, survey, ledgers, losses


def _suggested(survey: Survey | None, shape: Shape, options: Options) -> Plan | None:
    try:
        return survey and make_plan(survey, shape, options)
    except ValueError:  # Later rows may settle it; if not, the final plan raises this again.
        return None
