"""What reading leaves behind: the tallies, and a way back to the rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

from tallymark.engine.cleaning import NONE_LEFT_OUT, Batch, LeftOut
from tallymark.engine.groups import EVERYTHING, Group, folds_of, rows_of
from tallymark.engine.limits import WEIGHT_RANGE, check_classes_in_slices, check_folds_in_slices, check_slices
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.source import Merge, Places, Source
from tallymark.engine.tallies import GroupTallies, Tallies, Tally, present
from tallymark.engine.values import ValueSummary
from tallymark.inference.ranking_influence import Ranking
from tallymark.inference.row_variance import Request, variances
from tallymark.inference.walk import Reader
from tallymark.inputs.column import Column
from tallymark.inputs.rows import FOLD, Key, Rows
from tallymark.inputs.words import natural_key
from tallymark.messages.errors import InputError
from tallymark.messages.message import Text
from tallymark.records import Label
from tallymark.tallies.score_rows import tally_scores
from tallymark.tallies.scores import ScoreTally

if TYPE_CHECKING:
    from tallymark.tasks.base import Task

Requests = dict[Group, dict[Hashable, Request]]
Variances = dict[Group, dict[Hashable, float]]
Rankings = dict[Group, dict[Key, Ranking]]
Reads = dict[Group, dict[Key, Reader]]


@dataclass
class TalliedData:
    options: Options
    schema: Schema
    values: ValueSummary
    task: Task
    tallies: Tallies
    source: Source | None  # None if the rows are gone
    left_out: LeftOut = NONE_LEFT_OUT
    notes: list[Text] = field(default_factory=list)  # what the reading assumed
    arrange: Callable[[Rows], Rows] | None = None  # in place of the task's own arrangement
    reference: TalliedData | None = None  # the development rows
    with_pending: TalliedData | None = None  # these rows and those whose outcome is not known yet, without a truth

    def __post_init__(self) -> None:
        if self.whole.size.weight < WEIGHT_RANGE[0]:
            raise InputError(
                "The weights add up to less than {least:g}. Multiply them by a constant.",
                "权重之和小于 {least:g}。请将权重乘以一个常数。",
                least=WEIGHT_RANGE[0],
            )
        if len(self.tallies.groups) > 1:
            for column, count in Counter(group[0].column for group in self.tallies.groups if group).items():
                check_slices(count, column)
            check_classes_in_slices(self.whole.width, len(self.tallies.groups) - 1)
            if FOLD in self.schema.titles and (rows := self.rows_in_memory()) is not None:
                check_folds_in_slices(len(folds_of(rows)), len(self.tallies.groups) - 1)

    @property
    def whole(self) -> GroupTallies:
        return self.tallies.groups[EVERYTHING]

    @property
    def input_rows(self) -> int:
        """Before each query became one."""
        return self.schema.queries.rows if self.schema.queries else self.whole.size.rows

    @property
    def saved_baseline(self) -> str | None:
        """The path of a saved result. A model of that name wins."""
        name = self.options.baseline
        return name if name and name.lower().endswith(".json") and name not in self.schema.models else None

    @cached_property
    def positive(self) -> Label | None:
        return self.task.positive_class(self.values, self.options)

    @cached_property
    def classes(self) -> list[Label]:
        return self.task.classes(self)

    def slices_by(self, column: str) -> list[Group]:
        """In their natural order, with those in which every outcome is pending."""
        ranks = {value: rank for rank, value in enumerate(dict(self.schema.slice_orders).get(column, ()))}
        groups = [
            group
            for group in (self.with_pending or self).tallies.groups
            if len(group) == 1 and group[0].column == column
        ]
        return sorted(
            groups, key=lambda group: (ranks.get(str(group[0].value), len(ranks)), natural_key(group[0].value))
        )

    def gave_labels(self, model: str) -> bool:
        """Whether the user passed predicted labels, as opposed to scores that labels follow from."""
        return ("pred", model) in self.schema.titles and model not in self.task.scoring_preds

    @cached_property
    def arranged(self) -> Callable[[Rows], Rows]:
        """Turns a batch's rows into those that were tallied."""
        return self.arrange or partial(self.task.arranged, options=self.options)

    @cached_property
    def _all_rows(self) -> Rows | None:
        return None if self.source is None or self.source.whole is None else self.arranged(self.source.whole.kept)

    def rows_in_memory(self, group: Group = EVERYTHING) -> Rows | None:
        return None if self._all_rows is None else rows_of(group, self._all_rows)

    def in_groups(self, groups: Sequence[Group], tally: Callable[[Rows], Tally], merge: Merge[Tally]) -> list[Tally]:
        """Something of each group's rows, which takes a further pass over them."""
        found = present(self.source).map_reduce(
            partial(_in_groups, self.arranged, groups, tally), partial(_by_group, merge)
        )
        return [found[group] for group in groups]

    def variances(self, requests: Requests, rankings: Rankings) -> Variances:
        """These take a second pass over the rows. There are none if the rows are gone."""
        if self.source is None or not requests:
            return {}
        reads = {group: {key: each.read for key, each in rankings.get(group, {}).items()} for group in requests}
        work = partial(_variances_in, self.arranged, requests, reads)
        if needed := {key: each for group in requests for key, each in rankings.get(group, {}).items()}:
            return self.source.map_placed(needed, partial(_scores_in, self.arranged, reads), work, _add_variances)
        return self.source.map_reduce(partial(work, {}), _add_variances)


def _in_groups(
    arrange: Callable[[Rows], Rows], groups: Sequence[Group], tally: Callable[[Rows], Tally], batch: Batch
) -> dict[Group, Tally]:
    return {group: tally(rows) for group, rows in _parts(arrange, groups, batch)}


def _by_group(merge: Merge[Tally], parts: Sequence[dict[Group, Tally]]) -> dict[Group, Tally]:
    groups = dict.fromkeys(group for part in parts for group in part)
    return {group: merge([part[group] for part in parts if group in part]) for group in groups}


def _parts(arrange: Callable[[Rows], Rows], groups: Iterable[Group], batch: Batch) -> Iterator[tuple[Group, Rows]]:
    for group in groups if len(batch.kept) else ():
        if (rows := rows_of(group, arrange(batch.kept))) is not None:
            yield group, rows


def _scores_in(arrange: Callable[[Rows], Rows], reads: Reads, batch: Batch) -> dict[Key, ScoreTally]:
    parts = _parts(arrange, reads, batch)
    return {key: tally_scores(*read(rows)) for group, rows in parts for key, read in reads[group].items()}


def _variances_in(
    arrange: Callable[[Rows], Rows], requests: Requests, reads: Reads, places: Places, batch: Batch
) -> Variances:
    found = {}
    for group, rows in _parts(arrange, requests, batch):
        placed = {key: Column(places[key](*read(rows))) for key, read in reads[group].items()}
        found[group] = variances(Rows(rows.columns | placed) if placed else rows, requests[group])
    return found


def _add_variances(parts: Sequence[Variances]) -> Variances:
    total: Variances = {}
    for part in parts:
        for group, sums in part.items():
            own = total.setdefault(group, {})
            own.update({key: own.get(key, 0.0) + value for key, value in sums.items()})
    return total
