"""A Dask frame, read as the pandas frame that it stands for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import dask

from tallymark.engine.conventions import HEAD_ROWS
from tallymark.engine.drivers.dask import DaskSource
from tallymark.engine.drivers.lazy import LazyTable
from tallymark.engine.drivers.memory import Reading
from tallymark.engine.drivers.partitions import Partitions
from tallymark.engine.source import Source
from tallymark.inputs.aliases import ArrayLike

# How Python spells them, and the type to give them back.
SPELLINGS = {"boolean": "True|False", "Int64": r"0|-?[1-9]\d{0,17}", "Float64": r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]\d+)?"}


class DaskTable(LazyTable):
    def __init__(self, data: ArrayLike) -> None:
        self.native = data  # Narwhals is dropping its support for Dask.
        self.names = {str(name): name for name in data.columns}
        self.texts = {str(name) for name, kind in data.dtypes.items() if kind.kind in "OU"}

    def narrowed(self, names: Sequence[str]) -> ArrayLike:
        return self.native[[self.names[name] for name in names]]

    def whole(self, names: Sequence[str]) -> ArrayLike:
        return self.narrowed(names).compute()

    def first(self, names: Sequence[str], rows: int) -> ArrayLike:
        frame = self.narrowed(names)
        parts = (partition.map_partitions(_head, rows, meta=frame._meta).compute() for partition in frame.partitions)
        return next(filter(len, parts), frame._meta)

    def frames(self, names: Sequence[str]) -> Iterator[ArrayLike]:
        return (partition.compute() for partition in self.narrowed(names).partitions)

    def source(self, reading: Reading) -> Source:
        frame = self.narrowed(reading.columns)
        for name, kind in self._spelt_out(reading).items():
            frame[name] = (
                (frame[name] == "True").astype(kind).mask(frame[name].isna())
                if kind == "boolean"
                else frame[name].astype(kind)
            )
        return DaskSource(list(frame.to_delayed()), Partitions(reading))

    def _spelt_out(self, reading: Reading) -> dict[str, str]:
        """With one None, pandas holds booleans or numbers as objects, and Dask turns every object into text."""
        native, options = self.native, reading.options
        texts = [name for name in reading.columns if str(native.dtypes[self.names[name]]) in ("string", "str")]
        first = self.first(texts, HEAD_ROWS) if texts else None
        likely = {
            name: next((kind for kind, form in SPELLINGS.items() if first[name].dropna().str.fullmatch(form).all()), "")
            for name in map(self.names.__getitem__, texts)
            if first is not None
        }
        tests = {
            name: (native[name].dropna().str.fullmatch(SPELLINGS[kind]).all(), native[name].isna().any())
            for name, kind in likely.items()
            if kind
        }
        found = dask.compute(tests)[0]
        kinds = {name: likely[name] for name, (is_alike, has_gaps) in found.items() if is_alike and has_gaps}
        # Labels must stay of one type, and text that the user names as a label is meant as text.
        labels = {
            self.names[name]
            for (role, _), names in reading.selection.items()
            if role in ("truth", "pred")
            for name in names
        }
        is_text = any(isinstance(each, str) for each in (options.positive, *(options.labels or ())))
        if is_text or any(name in likely and name not in kinds for name in labels):
            return {name: kind for name, kind in kinds.items() if name not in labels}
        return kinds


def _head(partition: ArrayLike, rows: int) -> ArrayLike:
    return partition.head(rows)
