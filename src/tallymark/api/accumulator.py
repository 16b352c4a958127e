"""`evaluate`'s loop of batches, tallies and merges, driven by the user."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
from typing import Any

import numpy as np

from tallymark.analyses.running import analyse
from tallymark.api.batch_buffer import BatchBuffer
from tallymark.api.calls import python_call
from tallymark.api.evaluation import Evaluation
from tallymark.api.options import options_from
from tallymark.catalogue.custom import definition
from tallymark.engine.cleaning import NONE_LEFT_OUT, Batch, LeftOut, join_batches
from tallymark.engine.collector import collect, tally_batch
from tallymark.engine.cutting import is_measure, with_floats_as_slices, with_measures
from tallymark.engine.data import TalliedData
from tallymark.engine.drivers.memory import read_in_memory
from tallymark.engine.groups import slice_values
from tallymark.engine.limits import check_slices
from tallymark.engine.schema import Schema
from tallymark.engine.selection import Arguments, Given, is_names
from tallymark.engine.source import MemorySource, piled
from tallymark.engine.tallies import Tallies, merge_tallies
from tallymark.engine.values import FEW_VALUES, ValueSummary, mixed_types
from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.rows import CLUSTER, MODEL, Rows
from tallymark.messages.errors import InputError, OptionError, in_language
from tallymark.messages.message import Text, joined, series
from tallymark.records import Label, TaskName
from tallymark.tasks.base import Task
from tallymark.tasks.class_names import Undecided
from tallymark.tasks.inferring import plan_task

# Tallying has a fixed cost that small batches would pay over and over, and scores are sorted again at each merge.
BUFFERED_VALUES, BUFFERED_WITH_SCORES = 1 << 17, 1 << 22
COLUMN_OPTIONS = (
    "weight",
    "by",
    "cluster",
    "amount",
    "count",
    "where",
    "id",
    "model_column",
    "fold",
    "query",
    "reference",
    "find_slices",
)


@dataclasses.dataclass(frozen=True)
class _Facts:
    """What the batches so far have settled. A new batch is checked against these before anything changes."""

    schema: Schema
    values: ValueSummary | None = None
    slices: dict[str, frozenset[Label | None]] = dataclasses.field(default_factory=dict)
    task: Task | None = None  # None while the rows must be kept
    measures: frozenset[str] = frozenset()  # columns of slices that will be cut into fifths

    def is_due(self, buffered: int) -> bool:
        """Whether so many buffered values should be tallied now."""
        return buffered > (BUFFERED_WITH_SCORES if self.schema.having("score") else BUFFERED_VALUES)


class Accumulator:
    """Evaluate batch by batch. Takes `evaluate`'s options; accumulators with the same options add up.

    It keeps tallies alone, unless the answer needs rows side by side: several models, clusters, a tuned cut-off,
    the intervals of multilabel, multi-output or multiclass ranking metrics, or a `task` that is left to be inferred.

    >>> running = Accumulator(task="binary")
    >>> running.update([0, 1], score=[0.1, 0.4])
    >>> running.update([0, 1], score=[0.6, 0.9])
    >>> running.result()["roc_auc"].value
    0.75
    """

    def __init__(self, task: TaskName | None = None, **options: Any) -> None:
        self._command = python_call("Accumulator", {"task": task, **options}, True)
        self._columns = {name: options.pop(name) for name in COLUMN_OPTIONS if name in options}
        with in_language(options.get("lang")):
            if self._columns.get("find_slices") is not None:
                raise OptionError(
                    "Accumulator does not take find_slices=. Pass the rows, or files of any size, to evaluate.",
                    "Accumulator 不支持 find_slices=。请把样本或任意大小的文件传给 evaluate。",
                )
            if not all(map(is_names, self._columns.values())):
                raise OptionError(
                    "Accumulator takes only the names of columns, as for weight or by. Pass arrays to update.",
                    "Accumulator 的 weight、by 等选项只接受列名。数组请传给 update。",
                )
            self._options = options_from({"task": task, **options}, "Accumulator")
        self.reset()

    def reset(self) -> None:
        """Forget every batch, and keep the options."""
        self._facts: _Facts | None = None
        self._waiting: list[Batch] = []
        self._waiting_values = 0
        self._buffer: BatchBuffer | None = None
        self._tallies: list[Tallies] = []
        self._left_out = NONE_LEFT_OUT
        self._notes: list[Text] = []

    def update(
        self,
        truth: Given = None,
        pred: Given = None,
        *,
        score: Given = None,
        class_scores: Given = None,
        weight: Given = None,
        by: Given = None,
        cluster: Given = None,
        amount: Given = None,
        count: Given = None,
        where: Given = None,
        value: Given = None,
        id: Given = None,
        model_column: Given = None,
        fold: Given = None,
        query: Given = None,
        reference: Given = None,
        data: ArrayLike = None,
    ) -> None:
        """Add a batch, given as to `evaluate`. What is kept is copied, and a refused batch changes nothing."""
        sources = (
            truth,
            pred,
            score,
            class_scores,
            weight,
            by,
            cluster,
            amount,
            count,
            where,
            value,
            id,
            model_column,
            fold,
            query,
            reference,
        )
        if self._buffer is None or data is not None or not self._buffer.take(sources):
            with in_language(self._options.lang):
                self._add(Arguments(*sources), data)

    def _add(self, given: Arguments, data: ArrayLike) -> None:
        if self._columns:
            given = given._replace(**{name: own for name, own in self._columns.items() if getattr(given, name) is None})
        batch, notes = read_in_memory(given, data, self._options)
        schema = (batch := with_floats_as_slices(batch)).schema
        if not len(batch.kept) and batch.left_out == NONE_LEFT_OUT:
            return
        self._drain_buffer()
        known = self._facts
        if known and known.schema == schema and not known.slices and known.values and known.values.covers(batch.kept):
            facts = known
        else:
            facts = self._joined(self._facts_of(batch), [])
        self._keep(batch._replace(kept=batch.kept.copy()), facts)
        self._notes = notes
        if facts is not known or self._buffer is None:
            is_plain = data is None and given.where is None and not schema.is_packed
            self._buffer = BatchBuffer.like(given, batch.kept, facts.values) if facts.values and is_plain else None

    def _drain_buffer(self) -> None:
        if self._facts and self._buffer and self._buffer.filled:
            self._keep(Batch(self._facts.schema, self._buffer.drain()), self._facts)

    def _keep(self, batch: Batch, facts: _Facts) -> None:
        values = sum(column.values.size for column in batch.kept.columns.values())
        if facts.task and facts.is_due(self._waiting_values + values):
            self._tally([*self._waiting, batch], facts.task)
        else:
            self._waiting.append(batch)
            self._waiting_values += values
        self._facts = facts

    def _facts_of(self, batch: Batch) -> _Facts:
        schema, rows = batch.schema, batch.kept
        if not len(rows):
            return _Facts(schema)
        if MODEL in schema.titles or schema.has_samples:  # Its rows are not yet clean.
            return _Facts(schema, ValueSummary({}, 0))
        known = self._facts.measures if self._facts else frozenset()
        slices = {name: slice_values(rows, name) for name in schema.having("by") if name not in known}
        if CLUSTER in rows.columns:  # One value is enough to tell text from numbers.
            slices[""] = frozenset(["" if rows.columns[CLUSTER].names is not None else 0])
        return _Facts(schema, ValueSummary.of(rows, schema.titles, self._options), slices)

    def _joined(self, new: _Facts, their_tallies: list[Tallies]) -> _Facts:
        old = self._facts if self._facts and self._facts.values else _Facts(new.schema)
        if new.values and not old.schema.has_columns_of(new.schema):
            raise InputError(
                "Every batch needs the same columns, models and order. Earlier ones had {before}; this has {now}.",
                "每个批次的列、模型及其顺序必须相同。之前的批次为 {before}，本批次为 {now}。",
                before=series(list(old.schema.titles.values()), 20),
                now=series(list(new.schema.titles.values()), 20),
            )
        slices = new.slices | {name: own | new.slices.get(name, own) for name, own in old.slices.items()}
        measures = old.measures | new.measures
        if not (self._tallies or their_tallies):
            measures |= {name for name, own in slices.items() if _are_measured(own)}
        slices = {name: own for name, own in slices.items() if name not in measures}
        for name, own in slices.items():
            check_slices(len(own), name)
            if len({isinstance(value, str) for value in own if value is not None}) > 1:
                raise mixed_types(name or "cluster")
        summaries = [facts.values for facts in (old, new) if facts.values]
        values = ValueSummary.merge(summaries) if summaries else None
        task = None if values is None or measures else self._task_to_tally(values, old.schema)
        if (self._tallies and old.task != task) or (their_tallies and new.task != task):
            raise InputError(
                "These rows change how earlier ones should be read. Pass scores as score=, and give labels=.",
                "这些行改变了之前各行的解读方式。请用 score= 传入分数，并给出 labels=。",
            )
        return _Facts(old.schema, values, slices, task, measures)

    def _task_to_tally(self, values: ValueSummary, schema: Schema) -> Task | None:
        """None if the rows must be kept: there is no second pass over them otherwise."""
        options = self._options
        with contextlib.suppress(Undecided):  # The rows wait until every class has appeared.
            task = plan_task(values, schema, options) if options.task and not schema.is_packed else None
            if task and not (task.needs_rows(schema, options) or task.needs_second_pass(schema, options)):
                return task
        return None

    def _tally(self, batches: list[Batch], task: Task) -> None:
        batch = _afresh(join_batches(batches))
        self._tallies = piled(self._tallies, tally_batch(task, self._options, False, batch), merge_tallies)
        self._waiting, self._waiting_values = [], 0
        self._left_out = LeftOut.merge([self._left_out, batch.left_out])

    def _settle(self) -> None:
        """Leave one merged tally and no waiting batch, where rows are not kept."""
        self._drain_buffer()
        if self._facts and self._facts.task:
            if self._waiting:
                self._tally(self._waiting, self._facts.task)
            if len(self._tallies) > 1:
                self._tallies = [merge_tallies(self._tallies)]

    def __getstate__(self) -> dict[str, object]:
        self._settle()
        return self.__dict__ | {"_buffer": None}

    def __copy__(self) -> Accumulator:
        """Batches and tallies never change, so both can hold the same."""
        self._drain_buffer()
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | {"_waiting": list(self._waiting), "_buffer": None}
        return twin

    def __add__(self, other: Accumulator) -> Accumulator:
        if not isinstance(other, Accumulator):
            return NotImplemented
        with in_language(self._options.lang):
            self._require_same_options(other)
            total, other = copy.copy(self), copy.copy(other)
            if other._facts is not None:
                total._facts = self._joined(other._facts, other._tallies)
                total._notes = self._notes or other._notes
                total._waiting += other._waiting
                total._waiting_values += other._waiting_values
                total._left_out = LeftOut.merge([self._left_out, other._left_out])
                for tallies in other._tallies:
                    total._tallies = piled(total._tallies, tallies, merge_tallies)
                if total._facts.task and total._facts.is_due(total._waiting_values):
                    total._tally(total._waiting, total._facts.task)
        return total

    def _require_same_options(self, other: Accumulator) -> None:
        mine, theirs = self._settings(), other._settings()
        differing = [name for name in mine | theirs if name != "of_analyses" and mine.get(name) != theirs.get(name)]
        if differing:
            raise InputError(
                "These accumulators differ in {names}. Create both with the same options.",
                "这两个 Accumulator 的 {names} 不同。请用相同的选项创建。",
                names=joined("cutoff/cost_fp/cost_fn" if name == "rule" else name for name in differing),
            )

    def _settings(self) -> dict[str, object]:
        options = self._options
        return {
            **vars(options),
            **options.of_analyses,
            **self._columns,
            "metrics": list(map(definition, options.asked)),
        }

    def __radd__(self, other: object) -> Accumulator:
        """Lets `sum` start from 0."""
        return copy.copy(self) if other == 0 else NotImplemented

    def result(self) -> Evaluation:
        """The evaluation of every row so far. More batches may follow."""
        with in_language(self._options.lang):
            self._settle()
            facts = self._facts
            if facts is None or facts.values is None:
                raise LeftOut.merge([batch.left_out for batch in self._waiting]).nothing_left()
            if facts.task is None:
                batch = with_measures(_afresh(join_batches(self._waiting)), facts.measures)
                data = collect(MemorySource(batch), self._options, plan_task)
            else:
                (tallies,) = self._tallies
                data = TalliedData(self._options, facts.schema, facts.values, facts.task, tallies, None, self._left_out)
            data.notes = self._notes
            return Evaluation(analyse(data, self._command), self._options.lang)


def _are_measured(values: frozenset[Label | None]) -> bool:
    return len(values) > FEW_VALUES and is_measure(np.sort([each for each in values if isinstance(each, int | float)]))


def _afresh(batch: Batch) -> Batch:
    """What is derived from its rows then goes with this copy, and does not stay in the accumulator."""
    return batch._replace(kept=Rows(batch.kept.columns))
