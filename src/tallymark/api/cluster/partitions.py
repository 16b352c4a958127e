"""The work done on one partition: a piece of a file, or a pandas frame."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from tallymark.analysis.cleaning import Cleaned, Losses, clean
from tallymark.analysis.options import Options
from tallymark.analysis.readers import arranged
from tallymark.analysis.shape import Plan, Shape
from tallymark.analysis.study import LocalRows, Requests, tally_batch, with_ledger
from tallymark.analysis.survey import Survey
from tallymark.api.arguments import Selection
from tallymark.api.arrays import frame_columns, read_rows
from tallymark.api.files import read_batch
from tallymark.sources import Layout, Retype
from tallymark.tallies.ledger import Group, Ledger, merge_ledgers


class Reading(NamedTuple):
    """How to read any partition. `layout` is None for frames."""

    selection: Selection
    options: Options
    layout: Layout | None

    def batches(self, partition: Any, number: int) -> Iterator[tuple[Cleaned, Shape]]:
        if self.layout is not None:
            yield from (
                read_batch(batch, self.selection, self.options.missing) for batch in partition.batches(self.layout)
            )
        elif len(partition):
            get = frame_columns(partition)[1]
            rows, shape = read_rows(self.selection, lambda key, name: get(name))
            yield (
                clean(rows, shape.titles, self.options.missing, lambda row: f"position {row} of partition {number}"),
                shape,
            )


class Overview(NamedTuple):
    """What a first look found. With a `wider` layout, everything must be read again."""

    shape: Shape | None = None
    survey: Survey | None = None
    losses: Losses = Losses()
    wider: Layout | None = None


def look_at(partition: Any, number: int, reading: Reading) -> Overview:
    try:
        return join_overviews(
            [
                Overview(
                    shape,
                    Survey.of(batch.kept, shape.titles, reading.options) if len(batch.kept) else None,
                    batch.losses,
                )
                for batch, shape in reading.batches(partition, number)
            ]
        )
    except Retype as retype:
        return Overview(wider=retype.layout)


def join_overviews(parts: list[Overview]) -> Overview:
    if layouts := [part.wider for part in parts if part.wider]:
        return Overview(wider=functools.reduce(Layout.merged, layouts))
    surveys = [part.survey for part in parts if part.survey]
    shape = next((part.shape for part in parts if part.shape), None)
    return Overview(shape, Survey.merge(surveys) if surveys else None, Losses.merge([part.losses for part in parts]))


def tally(partition: Any, number: int, reading: Reading, plan: Plan) -> Ledger:
    ledgers: list[Ledger] = []
    for batch, _ in reading.batches(partition, number):
        ledgers = with_ledger(ledgers, tally_batch(batch, plan, reading.options))
    return merge_ledgers(ledgers)


Variances = dict[Group, dict[Any, float]]


def variances(partition: Any, number: int, reading: Reading, plan: Plan, requests: Requests) -> Variances:
    kept = (batch.kept for batch, _ in reading.batches(partition, number) if len(batch.kept))
    return add_variances([LocalRows(arranged(rows, plan, reading.options)).variances(requests) for rows in kept])


def add_variances(parts: list[Variances]) -> Variances:
    total: Variances = {}
    for part in parts:
        for group, sums in part.items():
            own = total.setdefault(group, {})
            own.update({key: own.get(key, 0.0) + value for key, value in sums.items()})
    return total
