"""Typed tables of results, from which Polars frames, sheets and JSON are made."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from tallymark.messages.message import Message
from tallymark.records import Array, Label

Json = dict[str, Any]
Kinds = dict[str, type]  # each column's: str, float, int, bool, or a list of text
Values = Sequence[object] | Array


class Table(NamedTuple):
    """NaN and None are undefined, and text may be a message. An empty table keeps its columns."""

    kinds: Kinds
    columns: Mapping[str, Values]

    @classmethod
    def of_rows(cls, kinds: Kinds, rows: Sequence[Mapping[str, object]]) -> Table:
        return cls(kinds, {name: [row.get(name) for row in rows] for name in kinds})

    @classmethod
    def of_models(cls, kinds: Kinds, parts: Mapping[str, Mapping[str, Values]]) -> Table:
        """Each model's columns, one under the other, after a column that names the model."""
        first = next(iter(kinds))
        models = [model for model, columns in parts.items() for _ in range(len(columns[first]))]
        stacked = {name: _stacked([columns[name] for columns in parts.values()]) for name in kinds}
        return cls({"model": str} | kinds, {"model": models} | stacked)

    def as_rows(self, lang: str) -> list[Json]:
        columns = [[plain(value, lang) for value in _listed(self.columns[name])] for name in self.kinds]
        return [dict(zip(self.kinds, row, strict=True)) for row in zip(*columns, strict=True)]

    def by_model(self, lang: str) -> Json:
        """As JSON: the rows of each model."""
        rows: Json = {}
        for row in self.as_rows(lang):
            rows.setdefault(row.pop("model"), []).append(row)
        return rows


def kinds_of(kind: type, names: str) -> Kinds:
    return dict.fromkeys(names.split(), kind)


def kind_of_labels(labels: Iterable[Label]) -> type:
    """Their own, so that a filter on `label == 1` works; text if their types are mixed."""
    kinds = set(map(type, labels))
    return kinds.pop() if len(kinds) == 1 else str


def _stacked(parts: list[Values]) -> Values:
    if parts and all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate([np.asarray(part) for part in parts])
    return list(itertools.chain(*parts))


def _listed(values: Values) -> Sequence[object]:
    return values.tolist() if isinstance(values, np.ndarray) else values


def plain(value: object, lang: str = "en") -> Any:
    """As strict JSON has it, with null for what is not finite."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, list):
        return [plain(each, lang) for each in value]
    if isinstance(value, Message):
        return value.render(lang)
    return value if value is None or isinstance(value, int) else str(value)


def plain_numbers(values: Mapping[str, float]) -> Json:
    return {name: plain(float(value)) for name, value in values.items()}
