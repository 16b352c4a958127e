"""Look for a column, such as `model`, under each value of which the same rows come again."""

from __future__ import annotations

import contextlib
import re
from collections import defaultdict

import numpy as np

from tallymark.engine.conventions import Outline
from tallymark.engine.patterns import conditions_in
from tallymark.engine.selection import Arguments, Named, Selection
from tallymark.evidence.columns import ID_NAMES, Sample, refuse_repeated_rows
from tallymark.inputs.column import Column
from tallymark.inputs.rows import CLUSTER, MODEL, TRUTH
from tallymark.inputs.words import spelled
from tallymark.messages.errors import InputError
from tallymark.sources.columns import fold

MODEL_NAMES = (
    r"(model|algorithm|algo|method|classifier|estimator|learner|system|llm|checkpoint|variant)s?(name|id|type)?"
    r"|模型(名称?|版本)?|算法"
)
REPEAT_NAMES = r"(seed|repeat|repetition|rep|run|trial|epoch)(id)?"
SAMPLE_ROWS, MOST_VALUES = 2000, 1000


def refuse_pooling(table: Outline, selection: Selection, given: Arguments) -> None:
    """Rows that come again would count as new evidence, and several models as one."""
    used = {
        name for (role, _), names in selection.items() if isinstance(names, Named) and role != "by" for name in names
    }
    used |= {condition.column for condition in conditions_in(given.where, table.columns) if condition.sign == "="}
    has_ids = any(role == "id" for role, _ in selection)
    sought = [MODEL_NAMES] * (given.model_column is None) + [REPEAT_NAMES] * (not has_ids and CLUSTER not in selection)
    suspects = [
        name for name in table.columns if name not in used and any(re.fullmatch(each, fold(name)) for each in sought)
    ]
    named_ids = [names[0] for (role, _), names in selection.items() if role == "id" and isinstance(names, Named)]
    ids = (named_ids or [name for name in table.columns if name not in suspects and ID_NAMES.fullmatch(name)])[:1]
    truth = list(selection[TRUTH][:1]) if isinstance(selection.get(TRUTH), Named) else []
    for column in suspects if (ids or truth) and MODEL not in selection else ():
        samples = []
        with contextlib.suppress(InputError):  # A column that cannot be read names no model.
            samples = _samples(table, column, truth, ids)
        refuse_repeated_rows(samples, column, ids[0] if ids else None, bool(re.fullmatch(MODEL_NAMES, fold(column))))


def _samples(table: Outline, column: str, truth: list[str], ids: list[str]) -> list[Sample]:
    """The first rows of each value, until two have enough."""
    rows: dict[object, list[tuple[object, ...]]] = defaultdict(list)
    for values, *others in table.pieces([column, *truth, *ids]):
        distinct = np.unique(values.values)
        if len(distinct) > MOST_VALUES:
            return []
        for code in distinct[:20]:
            own = rows[code if values.names is None or not len(values.names) else values.names[code]]
            chosen = np.flatnonzero(values.values == code)[: SAMPLE_ROWS - len(own)]
            own += zip(*(_cells(other.take(chosen)) for other in others), strict=True)
        if sum(len(own) == SAMPLE_ROWS for own in rows.values()) > 1:
            break
    return [
        Sample(
            [row[0] if truth else None for row in own],
            [row[-1] for row in own] if ids else None,
            len(own) < SAMPLE_ROWS,
        )
        for own in rows.values()
    ]


def _cells(column: Column) -> list[object]:
    if column.values.ndim > 1 or (column.names is not None and not len(column.names)):
        return [None] * len(column.values)
    return list(map(spelled, column.decoded().tolist()))
