"""A table: parts with the same columns, read under one layout."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from tallymark.messages import Phrase, say
from tallymark.sources.case import Spellings, describe_clash
from tallymark.sources.layout import Kind, LabelCase, Layout, Notation, Wanted
from tallymark.sources.part import Batch, Part, settle
from tallymark.sources.wording import listed, quoted

SAMPLE_ROWS = 2_000
MOST_SPELLINGS = 250_000  # More are ids, which the analysis refuses.


@dataclass
class Table:
    name: str
    columns: list[str]
    paths: list[Path]
    """Every input that is a file."""
    parts: list[Part]
    label_case: LabelCase
    file_notes: list[Phrase]
    progress: float = field(default=0.0, init=False)
    """About what share of the rows `batches` has read."""

    def layout(self, wanted: Wanted) -> Layout:
        """Type the wanted columns by their first rows. Later rows may raise `Retype`."""
        sample = next((chunk for part in self.parts for chunk in part.chunks(wanted.columns, rows=SAMPLE_ROWS)), None)
        if sample is None:
            raise self.without_rows()
        layout = Layout(wanted, self.label_case, self.parts[0].reader.suggests_decimal_commas)
        # What is in doubt in a sample may be clear in a whole batch, which otherwise raises the same error.
        with suppress(ValueError):
            layout = settle(sample, layout)
        return layout

    def batches(self, layout: Layout) -> Iterator[Batch]:
        """Read every part in turn, with the checks that span parts."""
        spellings = Spellings()
        self.progress = 0.0
        for done, part in enumerate(self.parts):
            for batch in part.batches(layout):
                if layout.label_case is None:
                    _refuse_case_clash(batch, spellings)
                self.progress = (done + batch.progress) / len(self.parts)
                yield batch
        self.progress = 1.0

    def notes(self, layout: Layout) -> list[Phrase]:
        """Say what was skipped or inferred. A clean file has no notes."""
        notes = list(self.file_notes)
        for notation in (Notation.DECIMAL_COMMA, Notation.THOUSANDS, Notation.PERCENT):
            if columns := [column for column in layout.wanted.columns if notation in layout.notations_of(column)]:
                notes.append(say(f"source.{notation}", columns=listed(columns)))
        if layout.word_among_numbers:
            column, word = map(quoted, layout.word_among_numbers)
            notes.append(say("source.word_among_numbers", column=column, word=word))
        if layout.label_case == "fold" and layout.has_any(Kind.TEXT):
            notes.append(say("source.case_folded"))
        return notes

    def without_rows(self) -> ValueError:
        return ValueError(f"There is a header but no rows in {self.name}. Check the export that wrote it.")


def _refuse_case_clash(batch: Batch, spellings: Spellings) -> None:
    for column, labels in batch.labels.items():
        if labels.dtype != pl.String:
            continue
        distinct = labels.unique(maintain_order=True).drop_nulls()
        if len(distinct) <= MOST_SPELLINGS and (clash := spellings.clash(distinct)):
            place = batch.locate((labels == clash[1]).arg_true()[0])
            raise ValueError(describe_clash(*clash, where=f" (column {quoted(column)}, {place})"))
