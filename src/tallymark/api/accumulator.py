"""`evaluate`'s loop of batches, tallies and merges, driven by the user."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
from typing import Any

from tallymark.analysis.class_names import Undecided
from tallymark.analysis.cleaning import NO_LOSSES, Cleaned, Losses, clean
from tallymark.analysis.limits import check_slices
from tallymark.analysis.options import Options
from tallymark.analysis.plan import make_plan
from tallymark.analysis.report import analyse
from tallymark.analysis.shape import Plan, Shape
from tallymark.analysis.study import Study, join_batches, keeps_rows, nothing_left, tally_batch, with_ledger
from tallymark.analysis.survey import Survey
from tallymark.analysis.tallying import slice_values
from tallymark.api.arguments import Arguments, is_names
from tallymark.api.arrays import read_rows, select_in_memory, study_in_memory
from tallymark.api.evaluation import Evaluation
from tallymark.api.lane import Lane
from tallymark.api.spelling import python_call
from tallymark.inputs.complaints import OptionError, listed
from tallymark.inputs.rows import CLUSTER, Rows
from tallymark.records import Task
from tallymark.tallies.ledger import Ledger, merge_ledgers

# Tallying has a fixed cost that small batches would pay over and over, and scores are sorted again at each merge.
BUFFERED_VALUES, BUFFERED_WITH_SCORES = 1 << 17, 1 << 22
COLUMN_OPTIONS = ("weight", "by", "cluster", "amount")


@dataclasses.dataclass(frozen=True)
class _Facts:
    """What the batches so far have settled. A new batch is checked against these before anything changes."""

    shape: Shape
    keeps_rows: bool
    survey: Survey | None = None
    plan: Plan | None = None
    slices: dict[str, frozenset[Any]] = dataclasses.field(default_factory=dict)

    def is_due(self, buffered: int) -> bool:
        """Whether so many buffered values should be tallied now."""
        limit = BUFFERED_WITH_SCORES if self.shape.having("score") else BUFFERED_VALUES
        return buffered > limit and not self.keeps_rows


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

    def __init__(self, task: Task | None = None, **options: Any) -> None:
        self._command = python_call("Accumulator", {"task": task, **options}, True)
        self._columns = {name: options.pop(name) for name in COLUMN_OPTIONS if name in options}
        if not all(map(is_names, self._columns.values())):
            raise OptionError("Accumulator takes only names for weight, by, cluster and amount. Pass arrays to update.")
        self._options = Options.of({"task": task, **options}, "Accumulator")
        self.reset()

    def reset(self) -> None:
        """Forget every batch, and keep the options."""
        self._facts: _Facts | None = None
        self._buffer: list[Cleaned] = []
        self._buffered = 0
        self._lane: Lane | None = None
        self._ledgers: list[Ledger] = []
        self._losses = NO_LOSSES
        self._notes: list[str] = []

    def update(
        self,
        truth: Any = None,
        pred: Any = None,
        *,
        score: Any = None,
        class_scores: Any = None,
        weight: Any = None,
        by: Any = None,
        cluster: Any = None,
        amount: Any = None,
        data: Any = None,
    ) -> None:
        """Add a batch, given as to `evaluate`. What is kept is copied, and a refused batch changes nothing."""
        sources = (truth, pred, score, class_scores, weight, by, cluster, amount)
        if self._lane is not None and data is None and self._lane.take(sources):
            return
        given = Arguments(*sources)
        if self._columns:
            given = given._replace(
                **{name: source for name, source in self._columns.items() if getattr(given, name) is None}
            )
        selection, get, notes = select_in_memory(given, data)
        rows, shape = read_rows(selection, get and (lambda key, name: get(name)))
        if not len(rows):
            return
        batch = clean(rows, shape.titles, self._options.missing)
        self._drain_lane()
        facts = self._facts
        is_familiar = (
            facts and facts.shape == shape and not facts.slices and facts.survey and facts.survey.covers(batch.kept)
        )
        if not is_familiar:
            facts = self._joined(self._facts_of(batch.kept, shape), [])
        assert facts is not None
        self._keep(Cleaned(batch.kept.copy(), batch.dropped, batch.losses), facts)
        self._notes = notes
        if not is_familiar or self._lane is None:
            self._lane = Lane.like(given, rows, facts.survey) if facts.survey and data is None else None

    def _drain_lane(self) -> None:
        if self._facts and self._lane and self._lane.filled:
            self._keep(Cleaned(self._lane.drain()), self._facts)

    def _keep(self, batch: Cleaned, facts: _Facts) -> None:
        values = sum(column.values.size for column in batch.kept.columns.values())
        if facts.plan and facts.is_due(self._buffered + values):
            self._tally([*self._buffer, batch], facts.plan)
        else:
            self._buffer.append(batch)
            self._buffered += values
        self._facts = facts

    def _facts_of(self, rows: Rows, shape: Shape) -> _Facts:
        survey = Survey.of(rows, shape.titles, self._options) if len(rows) else None
        slices = {name: slice_values(rows, name) for name in shape.having("by")} if len(rows) else {}
        if CLUSTER in rows.columns and len(rows):  # One value is enough to tell text from numbers.
            slices[""] = frozenset(["" if rows.columns[CLUSTER].names is not None else 0])
        return _Facts(shape, keeps_rows(shape, self._options, self._options.task), survey, None, slices)

    def _joined(self, new: _Facts, their_ledgers: list[Ledger]) -> _Facts:
        old = self._facts or dataclasses.replace(new, survey=None)
        if (list(old.shape.titles), *old.shape[1:3]) != (list(new.shape.titles), *new.shape[1:3]):
            before, now = (listed(facts.shape.titles.values(), 20) for facts in (old, new))
            raise ValueError(
                f"Every batch needs the same columns, models and order. Earlier ones had {before}; this has {now}."
            )
        slices = {
            name: old.slices.get(name, frozenset()) | new.slices.get(name, frozenset())
            for name in old.slices | new.slices
        }
        for name, values in slices.items():
            check_slices(len(values), name)
            if len({isinstance(value, str) for value in values if value is not None}) > 1:
                raise ValueError(f"{name or 'cluster'} is text in some batches and numbers in others. Use one type.")
        surveys = [facts.survey for facts in (old, new) if facts.survey]
        survey = Survey.merge(surveys) if surveys else None
        plan = None
        with contextlib.suppress(Undecided):  # The rows wait in the buffer until every class has appeared.
            plan = make_plan(survey, old.shape, self._options) if survey and self._options.task else None
        if any(ledgers and facts.plan != plan for facts, ledgers in ((old, self._ledgers), (new, their_ledgers))):
            raise ValueError(
                "These rows change how earlier ones should be read. Pass scores as score=, and give labels=."
            )
        return _Facts(old.shape, old.keeps_rows, survey, plan, slices)

    def _tally(self, batches: list[Cleaned], plan: Plan) -> None:
        batch = join_batches(batches)
        self._ledgers = with_ledger(self._ledgers, tally_batch(batch, plan, self._options))
        self._buffer, self._buffered, self._losses = [], 0, Losses.merge([self._losses, batch.losses])

    def _settle(self) -> None:
        """Leave one merged ledger and no buffer, where rows are not kept."""
        self._drain_lane()
        if self._facts and self._facts.plan and not self._facts.keeps_rows:
            if self._buffer:
                self._tally(self._buffer, self._facts.plan)
            if len(self._ledgers) > 1:
                self._ledgers = [merge_ledgers(self._ledgers)]

    def __getstate__(self) -> dict[str, Any]:
        self._settle()
        return self.__dict__ | {"_lane": None}

    def __copy__(self) -> Accumulator:
        self._drain_lane()
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | {
            "_buffer": list(self._buffer),
            "_lane": None,
        }  # Batches and tallies never change.
        return twin

    def __add__(self, other: Accumulator) -> Accumulator:
        if not isinstance(other, Accumulator):
            return NotImplemented
        mine, theirs = (vars(side._options) | side._columns for side in (self, other))
        if differing := [name for name in mine | theirs if name != "rule" and mine.get(name) != theirs.get(name)]:
            raise ValueError(f"These accumulators differ in {', '.join(differing)}. Create both with the same options.")
        total, other = copy.copy(self), copy.copy(other)
        if other._facts is not None:
            total._facts = self._joined(other._facts, other._ledgers)
            total._notes = self._notes or other._notes
            total._buffer += other._buffer
            total._buffered += other._buffered
            total._losses = Losses.merge([self._losses, other._losses])
            for ledger in other._ledgers:
                total._ledgers = with_ledger(total._ledgers, ledger)
            if total._facts.plan and total._facts.is_due(total._buffered):
                total._tally(total._buffer, total._facts.plan)
        return total

    def __radd__(self, other: Any) -> Accumulator:
        """Lets `sum` start from 0."""
        return copy.copy(self) if other == 0 else NotImplemented

    def result(self) -> Evaluation:
        """The evaluation of every row so far. More batches may follow."""
        self._settle()
        facts = self._facts
        if facts is None or facts.survey is None:
            raise nothing_left(Losses.merge([batch.losses for batch in self._buffer]))
        if facts.keeps_rows or facts.plan is None:
            study = study_in_memory(join_batches(self._buffer), facts.shape, self._options)
        else:
            study = Study(self._options, facts.shape, facts.survey, facts.plan, self._ledgers[0], None, self._losses)
        study.command, study.notes = self._command, self._notes
        return Evaluation(analyse(study), self._options.lang)
