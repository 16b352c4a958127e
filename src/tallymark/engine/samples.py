"""Part the rows into those to evaluate, those that the models were developed on, and those without an outcome yet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tallymark.engine.cleaning import NONE_LEFT_OUT, Batch, LeftOut
from tallymark.engine.groups import sizes_by_slice
from tallymark.engine.schema import Schema
from tallymark.engine.source import Merge, Result
from tallymark.inputs.rows import PENDING, SAMPLE, Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Option, joined


class Sample(NamedTuple):
    """An unpacking that keeps some of the rows. Without its truth, it keeps the pending ones too."""

    is_reference: bool
    has_truth: bool
    has_reference: bool = True  # False if one was inferred, and none of its rows is left

    def apply(self, function: Callable[[Batch], Result], merge: Merge[Result], batch: Batch) -> Result:
        return function(self.whole(batch))

    def glance(self, batch: Batch) -> Batch:
        return self.whole(batch)

    def size(self, batch: Batch) -> float:
        return 0.0  # beyond what is held already

    def whole(self, batch: Batch) -> Batch:
        schema, rows = batch.schema, batch.kept
        is_own, is_pending = _in_reference(batch) == self.is_reference, _is_pending(rows)
        gone = ("reference", "pending") + ("truth",) * (not self.has_truth)
        columns = {key: column for key, column in rows.columns.items() if key[0] not in gone}
        titles = {key: schema.titles[key] for key in columns}
        if not self.is_reference and (name := _column_of_samples(schema)):
            columns[SAMPLE], titles[SAMPLE] = rows.columns["reference", name], schema.titles["reference", name]
        kept = Rows(columns).take(np.flatnonzero(is_own & ~is_pending if self.has_truth else is_own))
        schema = schema._replace(reference=schema.reference * self.has_reference)
        if self.is_reference:
            return Batch(schema._replace(titles=titles, is_reference=True), kept)
        pending = NONE_LEFT_OUT._replace(without_truth=sizes_by_slice(Rows(columns), is_own & is_pending))
        left_out = LeftOut.merge([batch.left_out, pending])
        return Batch(schema._replace(titles=titles), kept, batch.dropped if self.has_truth else None, left_out)


def _column_of_samples(schema: Schema) -> str | None:
    return schema.reference[0].column if [each.sign for each in schema.reference] == ["="] else None


def _in_reference(batch: Batch) -> Array:
    schema, rows = batch.schema, batch.kept
    is_met = np.full(len(rows), bool(schema.reference))
    for each in schema.reference if len(rows) else ():
        is_met &= each.met_by(rows.columns["reference", each.column], dict(schema.slice_orders).get(each.column, ()))
    return is_met


def _is_pending(rows: Rows) -> Array:
    return rows[PENDING] if PENDING in rows.columns else np.zeros(len(rows), bool)


def count_samples(batch: Batch) -> Array:
    """The rows, by whether they are in the reference and whether they are pending."""
    return np.bincount(2 * _in_reference(batch) + _is_pending(batch.kept), minlength=4).reshape(2, 2)


def add_counts(parts: Sequence[Array]) -> Array:
    return sum(parts, np.zeros((2, 2), np.int64))


def require_both_samples(counts: Array, schema: Schema, has_dropped: bool) -> None:
    given = joined(
        [Option("reference", str(each)) if each.column else Option("reference") for each in schema.reference]
    )
    if schema.reference and not counts[1].any() and not schema.infers_reference:
        raise InputError(
            "No row meets {given}. Check how the development rows are marked{dropped}.",
            "没有满足 {given} 的行。请检查开发样本的标记方式{dropped}。",
            dropped=Message(", and that they were not dropped for missing values", "，以及它们是否因缺失值被剔除")
            if has_dropped
            else "",
            given=given,
        )
    if not counts[0].any():
        raise InputError(
            "Every row meets {given}, which leaves none to evaluate. Pass {option.reference:none} to evaluate these.",
            "所有行都满足 {given}，没有可供评估的样本。如需评估这些行，请传入 {option.reference:none}。",
            given=given,
        )
