"""Look for a column, such as `model`, under each value of which the same rows come again."""

from __future__ import annotations

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from tallymark.engine.conventions import Outline
from tallymark.engine.patterns import conditions_in
from tallymark.engine.selection import Arguments, Named, Selection
from tallymark.evidence.columns import ID_NAMES, REPEAT_NAMES, Sample, refuse_repeated_ids, refuse_repeated_rows
from tallymark.inputs.column import Column
from tallymark.inputs.conditions import Condition
from tallymark.inputs.rows import CLUSTER, MODEL, QUERY, TRUTH
from tallymark.inputs.words import spelled
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.sources.columns import fold

MODEL_NAMES = re.compile(
    r"(model|algorithm|algo|method|classifier|clf|estimator|learner|system|llm|checkpoint|variant|config|experiment)s?"
    r"(name|id|type|version)?|runname|模型(名称?|版本)?|算法"
)
ROW_NAMES = re.compile(r"(row|sample|example|question|doc|q)?(id|idx|index)|row|(样本)?编号")
SAMPLE_ROWS, MOST_VALUES, MOST_COMPARED = 2000, 1000, 20

Cells = tuple[object, ...]


def refuse_pooling(table: Outline, selection: Selection, given: Arguments) -> None:
    """Rows that come again would count as new evidence, and several models as one."""
    if MODEL in selection:
        return
    named = {key: names for key, names in selection.items() if isinstance(names, Named)}
    conditions = conditions_in(given.where, table.columns)
    used = {name for (role, _), names in named.items() if role != "by" for name in names}
    used |= {condition.column for condition in conditions if condition.sign == "="}
    free, roles = [name for name in table.columns if name not in used], {role for role, _ in selection}
    of_models = [name for name in free if MODEL_NAMES.fullmatch(fold(name))] if given.model_column is None else []
    if given.model_column is None and table.is_stacked and "id" in roles and "file" in free:
        of_models.append("file")
    counts_each_row = "id" not in roles and CLUSTER not in selection
    of_repeats = [name for name in free if counts_each_row and REPEAT_NAMES.fullmatch(fold(name))]
    ids = [names[0] for (role, _), names in named.items() if role == "id"]
    ids = ids or [name for name in free if name not in of_models + of_repeats and ID_NAMES.fullmatch(name)][:1]
    truth = list(named.get(TRUTH, ())[:1])
    for column in of_models + of_repeats:
        scan = _Scan(table, truth, [*named.get(QUERY, ()), *ids] if ids else [], conditions)
        for samples in scan.samples_by(column):
            refuse_repeated_rows(samples, column, ids[0] if ids else None, column in of_models)
    if counts_each_row and roles & {"fold", "value"} and QUERY not in selection:
        for name in (name for name in free if ROW_NAMES.fullmatch(fold(name))):
            with contextlib.suppress(StopIteration):
                refuse_repeated_ids(next(_Scan(table, truth, [name], conditions).samples_by(None))[0], name)


class _Scan:
    def __init__(self, table: Outline, truth: list[str], ids: list[str], conditions: Sequence[Condition]) -> None:
        self.table, self.truth, self.ids, self.conditions = table, truth, ids, conditions

    def samples_by(self, column: str | None) -> Iterator[list[Sample]]:
        """The first rows of each value; and if those are not all, every row of the first ids."""
        with contextlib.suppress(InputError):  # A column that cannot be read names no model.
            first = self._samples(column, False) if column else []
            if first:
                yield first
            if self.ids and not (column and all(each.is_whole for each in first)):
                yield from filter(None, [self._samples(column, True)])

    def _samples(self, column: str | None, by_id: bool) -> list[Sample]:
        rows: dict[object, list[Cells]] = defaultdict(list)
        sought, most = None, SAMPLE_ROWS * (10 if by_id else 1)
        for values, is_met, cells in self._pieces(column):
            if by_id:
                sought = cells[-1].take(slice(SAMPLE_ROWS)).decoded() if sought is None else sought
                is_met &= _is_among(cells[-1], sought)
            if len(distinct := np.unique(values.values[is_met])) > MOST_VALUES:
                return []
            for code in distinct[:MOST_COMPARED]:
                own = rows[code if values.names is None or not len(values.names) else values.names[code]]
                chosen = np.flatnonzero(is_met & (values.values == code))[: most - len(own)]
                own += zip(*(_cells(each.take(chosen)) for each in cells), strict=True)
            if sum(len(own) == most for own in rows.values()) > 1:
                break
        return [self._sample(own, len(own) < most) for own in rows.values()]

    def _pieces(self, column: str | None) -> Iterator[tuple[Column, Array, list[Column]]]:
        """The column, which rows meet the conditions, and the truth and ids."""
        cells = [*self.truth, *self.ids] or [str(column)]
        names = list(dict.fromkeys([*cells, *filter(None, [column]), *(each.column for each in self.conditions)]))
        for piece in self.table.pieces(names):
            columns, is_met = dict(zip(names, piece, strict=True)), np.ones(len(piece[0].values), bool)
            for condition in self.conditions:
                is_met &= condition.met_by(columns[condition.column])
            yield columns[column] if column else Column(is_met.copy()), is_met, [columns[name] for name in cells]

    def _sample(self, rows: list[Cells], is_whole: bool) -> Sample:
        ids: list[object] | None = [row[len(self.truth) :] for row in rows] if self.ids else None
        return Sample([row[0] if self.truth else None for row in rows], ids, is_whole)


def _is_among(column: Column, sought: Array) -> Array:
    if column.names is None:
        return np.isin(column.values, sought)
    known = set(sought.tolist())
    return np.array([name in known for name in column.names.tolist()] or [False])[column.values]


def _cells(column: Column) -> list[object]:
    if column.values.ndim > 1 or (column.names is not None and not len(column.names)):
        return [None] * len(column.values)
    return list(map(spelled, column.decoded().tolist()))
