"""One batch of an evaluation: every column it needs, by role."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Literal, TypeVar

import numpy as np

from tallymark.inputs.column import Column
from tallymark.inputs.labels import share_vocabulary
from tallymark.kernels.compiling import Array
from tallymark.messages.message import Message

Role = Literal[
    "truth", "pred", "score", "class_scores", "value",
    "weight", "count", "amount", "by", "cluster", "id", "model_column", "fold", "query", "held_out",
    "reference", "pending", "cut", "search", "shown", "row", "placed",
]  # fmt: skip
Key = tuple[Role, str]  # the role, and the model or slice column that it belongs to
Value = TypeVar("Value")

TRUTH: Key = ("truth", "")
WEIGHT: Key = ("weight", "")
COUNT: Key = ("count", "")
AMOUNT: Key = ("amount", "")
CLUSTER: Key = ("cluster", "")
MODEL: Key = ("model_column", "")
QUERY: Key = ("query", "")
FOLD: Key = ("fold", "")  # all fold columns as one
PENDING: Key = ("pending", "")  # whose truth is not known yet
ROW: Key = ("row", "")  # each one's place in the input
SAMPLE: Key = ("by", "\0sample")  # It tells apart the samples beside the reference, and is no slice that users see.
PREDICTIONS: tuple[Role, ...] = ("pred", "score", "class_scores", "value")
# Rows may lack these: what is to be cut into slices, what is to be searched, and what names a row to users.
DESCRIBING: tuple[Role, ...] = ("cut", "search", "shown")
# Their values are only told apart.
GROUPING: tuple[Role, ...] = ("by", "cluster", "id", "model_column", "fold", "query", "reference", *DESCRIBING)


class Rows:
    """Columns of equal length. `start` is where these rows begin among those they were cut from."""

    __slots__ = ("_derived", "columns", "start")

    def __init__(self, columns: dict[Key, Column], start: int = 0) -> None:
        self.columns, self.start = columns, start
        self._derived: dict[Hashable, Any] = {}

    @classmethod
    def concatenate(cls, batches: Sequence[Rows]) -> Rows:
        if len(batches) == 1:
            return batches[0]
        return cls({key: _joined([batch.columns[key] for batch in batches]) for key in batches[0].columns})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).values)

    @property
    def truth(self) -> Column:
        return self.columns[TRUTH]

    @property
    def weight(self) -> Array | None:
        return self.get(WEIGHT)

    def __getitem__(self, key: Key) -> Array:
        return self.columns[key].values

    def get(self, key: Key) -> Array | None:
        column = self.columns.get(key)
        return None if column is None else column.values

    def take(self, rows: slice | Array) -> Rows:
        start = rows.start or 0 if isinstance(rows, slice) else 0
        return Rows({key: column.take(rows) for key, column in self.columns.items()}, start)

    def copy(self) -> Rows:
        return Rows(
            {
                key: Column(values.copy(), names, None if missing is None else missing.copy())
                for key, (values, names, missing) in self.columns.items()
            }
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Rows, (self.columns, self.start)

    def add(self, key: Key, column: Column) -> None:
        self.columns[key] = column
        self._derived.clear()

    def derived(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Work that several metrics share, done once for these rows."""
        if key not in self._derived:
            self._derived[key] = make()
        return self._derived[key]


def models_of(keys: Iterable[Key]) -> list[str]:
    return list(dict.fromkeys(name for role, name in keys if role in PREDICTIONS))


def _joined(parts: list[Column]) -> Column:
    names = None
    arrays = [part.values for part in parts]
    if any(part.names is not None for part in parts):
        filled = [part for part in parts if part.missing is None or not part.missing.all()]
        codes, names = share_vocabulary(filled, [Message("a batch", "某一批次")] * len(filled))
        recoded = {id(part): values for part, values in zip(filled, codes, strict=True)}
        arrays = [recoded.get(id(part), np.zeros(part.values.shape, np.int32)) for part in parts]
    if all(part.missing is None for part in parts):
        return Column(np.concatenate(arrays), names)
    gaps = [np.zeros(part.values.shape, bool) if part.missing is None else part.missing for part in parts]
    return Column(np.concatenate(arrays), names, np.concatenate(gaps))
