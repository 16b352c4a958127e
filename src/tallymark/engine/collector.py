"""Read a source into tallies, in one pass where its first rows tell the task."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from tallymark.engine.cleaning import NONE_LEFT_OUT, Batch, LeftOut
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import EVERYTHING, slices_of
from tallymark.engine.limits import check_classes_in_slices
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.source import Source
from tallymark.engine.tallies import GroupTallies, Tallies, merge_tallies
from tallymark.engine.values import ValueSummary
from tallymark.inputs.rows import Rows, models_of
from tallymark.kernels.threads import map_if_large, map_if_medium
from tallymark.messages.errors import InputError
from tallymark.tallies.summaries import Size

if TYPE_CHECKING:
    from tallymark.tasks.base import Task

Planner = Callable[[ValueSummary, Schema, Options], "Task"]

# Files are held in memory up to the first size, and up to the second if that saves reading them twice.
SMALL_BYTES, WORTH_HOLDING_BYTES = 1 << 25, 1 << 28


class Overview(NamedTuple):
    """What some batches hold. `task` is the one that all of them were tallied under, if any."""

    schema: Schema | None = None
    values: ValueSummary | None = None
    left_out: LeftOut = NONE_LEFT_OUT
    task: Task | None = None


def collect(source: Source, options: Options, plan: Planner) -> TalliedData:
    """Tally under the task that the first rows suggest, and read again if later rows overturn it."""
    source = source.in_memory(SMALL_BYTES)
    overview = first = source.map_first(partial(_look_at, plan, options)) or Overview()
    tallies = None
    if source.whole is None and not (first.schema and first.schema.is_packed):
        source = _held_if_useful(source, first, options)
        work = partial(_look_and_tally, plan, options, first, source.whole is not None)
        tallies, overview = source.tally(work, _merge_passes)
    if overview.schema is not None and overview.schema.has_samples and not overview.schema.slicings:
        return _collect_samples(source.in_memory(WORTH_HOLDING_BYTES), overview.schema, options, plan)
    if overview.schema is not None and overview.schema.is_packed:
        return collect(_unpacked(source, overview.schema, options), options, plan)
    if overview.schema is None or overview.values is None:
        raise overview.left_out.nothing_left()
    is_settled = overview is first and first.task is not None
    task = first.task if is_settled and first.task else plan(overview.values, overview.schema, options)
    if tallies is None or task != overview.task:
        source = _held_if_useful(source, overview._replace(task=task), options)
        tallies = tally_source(source, partial(tally_batch, task, options, source.whole is not None))
    return TalliedData(options, overview.schema, overview.values, task, tallies, source, overview.left_out)


def _collect_samples(source: Source, schema: Schema, options: Options, plan: Planner) -> TalliedData:
    from tallymark.engine import samples
    from tallymark.engine.unpacking import Unpacked

    counts = source.map_reduce(samples.count_samples, samples.add_counts)
    if not counts.any():
        raise source.map_reduce(attrgetter("left_out"), LeftOut.merge).nothing_left()
    samples.require_both_samples(counts, schema, options.missing == "drop")
    has_reference = bool(counts[1].any())

    def collected(is_reference: bool) -> TalliedData:
        known, pending = counts[int(is_reference)]
        data = collect(Unpacked(source, samples.Sample(is_reference, known > 0, has_reference)), options, plan)
        if known and pending and (task := data.task.without_truth(data)):
            data.with_pending = collect(
                Unpacked(source, samples.Sample(is_reference, False, has_reference)), options, partial(_as, task)
            )
        return data

    data = collected(False)
    data.reference = collected(True) if has_reference else None
    if data.with_pending:
        data.with_pending.reference = data.reference
    return data


def _as(task: Task, values: ValueSummary, schema: Schema, options: Options) -> Task:
    return task


def _unpacked(source: Source, schema: Schema, options: Options) -> Source:
    from tallymark.engine.unpacking import Repeating, Unpacked

    if schema.slicings:
        from tallymark.engine.cutting import Cutting

        return Unpacked(held := source.in_memory(WORTH_HOLDING_BYTES), Cutting.planned(held, schema))
    if schema.needs_reshaping:
        from tallymark.engine.reshaping import reshaped

        return reshaped(source, schema, options)
    from tallymark.engine.indicators import Indicating

    return Unpacked(source, Indicating.planned(source, schema, options) if schema.has_label_sets else Repeating())


def _held_if_useful(source: Source, overview: Overview, options: Options) -> Source:
    schema, task = overview.schema, overview.task
    if schema is None or task is None or source.whole is not None:
        return source
    if task.needs_rows(schema, options):
        return source.in_memory(math.inf)
    return source.in_memory(WORTH_HOLDING_BYTES) if task.needs_second_pass(schema, options) else source


def _look_at(plan: Planner, options: Options, batch: Batch) -> Overview:
    if not len(batch.kept) or batch.schema.is_packed:
        return Overview(batch.schema, None, batch.left_out)
    values = ValueSummary.of(batch.kept, batch.schema.titles, options)
    return Overview(batch.schema, values, batch.left_out, _suggested(plan, [values], batch.schema, options))


def _suggested(plan: Planner, values: list[ValueSummary], schema: Schema, options: Options) -> Task | None:
    try:
        return plan(ValueSummary.merge(values), schema, options)
    except InputError:  # Other rows may settle it. If not, the plan for all rows raises this again.
        return None


def _look_and_tally(
    plan: Planner, options: Options, first: Overview, in_memory: bool, batch: Batch
) -> tuple[Tallies, Overview]:
    if batch.schema.is_packed:
        return Tallies({}), Overview(batch.schema)
    values, task = None, first.task
    if first.values is not None and first.values.covers(batch.kept):
        values = first.values
    elif len(batch.kept):
        values = ValueSummary.of(batch.kept, batch.schema.titles, options)
        if first.values is None or _suggested(plan, [first.values, values], batch.schema, options) != task:
            task = None
    tallies = Tallies({}) if task is None else tally_batch(task, options, in_memory, batch)
    return tallies, Overview(batch.schema, values, batch.left_out, task)


def _merge_passes(parts: Sequence[tuple[Tallies, Overview]]) -> tuple[Tallies, Overview]:
    overviews = [overview for _, overview in parts if overview.schema is not None]
    if not overviews:
        return Tallies({}), Overview()
    summaries = [overview.values for overview in overviews if overview.values is not None]
    task = overviews[0].task if all(overview.task for overview in overviews) else None
    left_out = LeftOut.merge([overview.left_out for overview in overviews])
    schema = next((overview.schema for overview in overviews if overview.values), overviews[0].schema)
    merged = Overview(schema, ValueSummary.merge(summaries) if summaries else None, left_out, task)
    return merge_tallies([tallies for tallies, _ in parts] if task else []), merged


def tally_source(source: Source, tally: Callable[[Batch], Tallies]) -> Tallies:
    return source.tally(partial(_without_overview, tally), _merge_tallies_alone)[0]


def _without_overview(tally: Callable[[Batch], Tallies], batch: Batch) -> tuple[Tallies, None]:
    return tally(batch), None


def _merge_tallies_alone(parts: Sequence[tuple[Tallies, None]]) -> tuple[Tallies, None]:
    return merge_tallies([tallies for tallies, _ in parts]), None


def tally_batch(task: Task, options: Options, in_memory: bool, batch: Batch) -> Tallies:
    """Every model, overall and in each slice. `in_memory` says that these are all the rows, and that they stay."""
    dropped = None if batch.dropped is None else task.tally_truth(batch.dropped)
    if not len(batch.kept):
        return Tallies({}, dropped)
    rows = task.arranged(batch.kept, options)
    whole = task.complete(tally_group(task, options, rows), rows, options, in_memory)
    models = {model: task.with_evidence(own, batch.kept, model, options) for model, own in whole.models.items()}
    groups = {EVERYTHING: whole._replace(models=models)}
    if slices := slices_of(rows):
        check_classes_in_slices(groups[EVERYTHING].width, len(slices))
        work = 4 * len(rows) if task.sorts_to_tally else 0  # Sorting holds no lock, so threads help.
        groups |= zip(
            slices, map_if_large(partial(tally_group, task, options), list(slices.values()), work), strict=True
        )
    return Tallies(groups, dropped)


def tally_group(task: Task, options: Options, rows: Rows) -> GroupTallies:
    names = models_of(rows.columns)
    each = map_if_medium(lambda model: task.tally(rows, model, options), names, len(rows))
    return GroupTallies(Size.of(len(rows), rows.weight), dict(zip(names, each, strict=True)))
