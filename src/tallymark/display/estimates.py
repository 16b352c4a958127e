"""Estimates and comparisons as rows of a table and as JSON, where what is not finite is null with a reason."""

from __future__ import annotations

from collections.abc import Mapping
from math import isfinite, isinf

from tallymark.display.tables import Json, Kinds, kinds_of, plain
from tallymark.messages.message import Message
from tallymark.records import Comparison, Estimate

ESTIMATE = kinds_of(float, "value se low high") | kinds_of(str, "method reason")
COMPARISON = (
    kinds_of(str, "model baseline metric")
    | kinds_of(float, "difference se low high p_value")
    | kinds_of(str, "method outcome reason")
    | {"rows_needed": int}
)
_INFINITE = Message("The value is infinite.", "该值为无穷大。")
_UNDEFINED = Message("The value is undefined on these rows.", "该值在这些样本上无定义。")


def estimate_row(estimate: Estimate) -> dict[str, object]:
    return _row(estimate, ESTIMATE, estimate.value)


def comparison_row(comparison: Comparison) -> dict[str, object]:
    return _row(comparison, COMPARISON, comparison.difference)


def estimates_json(estimates: Mapping[str, Estimate], lang: str) -> Json:
    return {name: _json(estimate_row(estimate), lang) for name, estimate in estimates.items()}


def comparison_json(comparison: Comparison, lang: str) -> Json:
    return _json(comparison_row(comparison), lang)


def _row(record: Estimate | Comparison, kinds: Kinds, value: float) -> dict[str, object]:
    row = {name: getattr(record, name) for name in kinds}
    if not (record.reason or isfinite(value)):
        row["reason"] = _INFINITE if isinf(value) else _UNDEFINED
    return row


def _json(row: dict[str, object], lang: str) -> Json:
    return {name: plain(value, lang) for name, value in row.items()}
