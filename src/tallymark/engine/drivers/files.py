"""Files as a source: their batches stream by, as often as they are asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from tallymark import sources
from tallymark.engine.cleaning import Batch, numbered_on
from tallymark.engine.drivers.memory import Reading
from tallymark.engine.drivers.streams import Stream
from tallymark.engine.reading import NUMERIC_ROLES, labels_of, read_rows
from tallymark.engine.source import Result
from tallymark.evidence.totals import refuse_totals
from tallymark.inputs.rows import GROUPING, TRUTH, Key

if TYPE_CHECKING:
    from tallymark.sources import Layout, Table

Progress = Callable[[float], None]
MEASURED_ROLES = ("by", "cut", "search")


def _use(key: Key) -> str:
    return "numbers" if key[0] in NUMERIC_ROLES else "keys" if key[0] in GROUPING else "labels"


def first_layout(table: Table, reading: Reading, has_classes: bool | None) -> Layout:
    labels, numbers, keys = (
        tuple(dict.fromkeys(name for key, names in reading.selection.items() if _use(key) == use for name in names))
        for use in ("labels", "numbers", "keys")
    )
    options, truth = reading.options, reading.selection.get(TRUTH, ())
    unknown = (truth[0], options.unknown) if options.unknown and truth else None
    uses = [(name, role in MEASURED_ROLES) for (role, _), names in reading.selection.items() for name in names]
    measures = frozenset(keys) - {
        name for name, may_be_cut in uses if not may_be_cut and name in keys and name not in (*labels, *numbers)
    }
    wanted = sources.Wanted(labels, numbers, keys, has_classes, reading.conditions, options.tags, unknown, measures)
    return table.layout(wanted)


def read_batch(typed: sources.Batch, reading: Reading) -> Batch:
    rows, schema = read_rows(
        reading.selection, lambda key, name: getattr(typed, _use(key))[name], reading.options, typed.pending
    )
    if typed.cells is not None and labels_of(rows):
        refuse_totals(list(labels_of(rows).values()), typed.cells, typed.locate, is_file=True)
    return reading.cleaned(rows, schema, typed.locate, typed.unmet, typed.places)


class FileSource(Stream):
    """`layout` widens as later rows need it to, and the pass that was under way then starts again."""

    def __init__(self, table: Table, reading: Reading, layout: Layout, progress: Progress | None) -> None:
        self.table, self.reading, self.layout, self.progress = table, reading, layout, progress
        super().__init__()

    def batches(self) -> Iterator[Batch]:
        for batch in numbered_on(read_batch(typed, self.reading) for typed in self.table.batches(self.layout)):
            yield batch
            if self.progress:
                self.progress(self.table.progress)

    def settled(self, read: Callable[[], Result]) -> Result:
        while True:
            try:
                return read()
            except sources.Retype as wider:
                self.layout = wider.layout
                self.restart()
