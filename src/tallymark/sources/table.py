"""A table: parts with the same columns, read under one layout."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from tallymark.messages.errors import InputError, listed, quoted
from tallymark.messages.message import Message, Text
from tallymark.sources.case import Spellings, clash_error
from tallymark.sources.layout import Kind, LabelCase, Layout, Notation, Wanted
from tallymark.sources.part import Batch, Part, settle
from tallymark.sources.wording import MOST_NAMES

SAMPLE_ROWS = 2_000
MOST_SPELLINGS = 250_000  # More are ids, which the analysis refuses.


@dataclass
class Table:
    name: Text
    columns: list[str]
    paths: list[Path]
    """Every input that is a file."""
    parts: list[Part]
    label_case: LabelCase
    file_notes: list[Message]
    progress: float = field(default=0.0, init=False)
    """About what share of the rows `batches` has read."""

    @property
    def files(self) -> list[Part]:
        """The first part of each."""
        return list({part.reader.name: part for part in reversed(self.parts)}.values())[::-1]

    @property
    def path_columns(self) -> list[str]:
        return list(self.parts[0].constants)

    def head(self, columns: Sequence[str], rows: int = SAMPLE_ROWS) -> pl.DataFrame | None:
        """The first rows as the file has them, if there are any."""
        return next((chunk.frame for part in self.parts for chunk in part.chunks(columns, rows=rows)), None)

    def layout(self, wanted: Wanted) -> Layout:
        """Type the wanted columns by their first rows. Later rows may raise `Retype`."""
        layout = Layout(wanted, self.label_case, self.parts[0].reader.suggests_decimal_commas)
        samples = (chunk for part in self.parts for chunk, _ in part.chosen(layout, SAMPLE_ROWS, may_parse=False))
        if (sample := next(samples, None)) is None:
            raise self.without_rows()
        # What is in doubt in a sample may be clear in a whole batch, which otherwise raises the same error.
        with suppress(InputError):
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

    def notes(self, layout: Layout) -> list[Message]:
        """Say what was skipped or inferred. A clean file has no notes."""
        notes = list(self.file_notes)
        for notation in (Notation.DECIMAL_COMMA, Notation.THOUSANDS, Notation.PERCENT):
            if columns := [column for column in layout.wanted.columns if notation in layout.notations_of(column)]:
                notes.append(_notation_note(notation, listed(columns, MOST_NAMES)))
        if layout.word_among_numbers:
            column, word = map(quoted, layout.word_among_numbers)
            notes.append(
                Message(
                    "Labels are read as text, and {word} as a class: it stands among the numbers of {column}.",
                    "{column} 列的数字中混有 {word}，因此标签按文本读取，{word} 计为一个类别。",
                    column=column,
                    word=word,
                )
            )
        if layout.label_case == "fold" and layout.has_any(Kind.TEXT):
            notes.append(
                Message(
                    "Labels are compared and shown in lower case, half-width and without a final full stop.",
                    "标签不区分大小写和全半角，并忽略末尾句号。",
                )
            )
        return notes

    def without_rows(self) -> InputError:
        return InputError(
            "There is a header but no rows in {file}. Check the export that wrote it.",
            "在 {file} 中只找到表头，没有数据行。请检查导出过程。",
            file=self.name,
        )


def _notation_note(notation: Notation, columns: Message) -> Message:
    if notation == Notation.DECIMAL_COMMA:
        return Message(
            "Commas in {columns} are read as decimal marks.", "{columns} 列中的逗号按小数点读取。", columns=columns
        )
    if notation == Notation.THOUSANDS:
        return Message(
            "Numbers in {columns} are read as having thousands separators.",
            "{columns} 列中的数字按带千位分隔符读取。",
            columns=columns,
        )
    return Message(
        "Percentages in {columns} are read as fractions: 45% is 0.45.",
        "{columns} 列中的百分数已换算为小数，如 45% 即 0.45。",
        columns=columns,
    )


def _refuse_case_clash(batch: Batch, spellings: Spellings) -> None:
    for column, labels in batch.labels.items():
        if labels.dtype != pl.String:
            continue
        distinct = labels.unique(maintain_order=True).drop_nulls()
        if len(distinct) <= MOST_SPELLINGS and (clash := spellings.clash(distinct)):
            place = batch.locate((labels == clash[1]).arg_true()[0])
            where = Message(
                " (column {column}, {place})", "（{column} 列，{place}）", column=quoted(column), place=place
            )
            raise clash_error(*clash, where)
