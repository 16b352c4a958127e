"""All the tallies of an evaluation: for each group of rows, those of each model."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tallymark.engine.groups import Group
from tallymark.evidence.scores import ScoresByLabel
from tallymark.inputs.rows import Key
from tallymark.records import Label
from tallymark.tallies.confusion import LabelTally
from tallymark.tallies.errors import ErrorTally
from tallymark.tallies.indicators import IndicatorTally
from tallymark.tallies.means import MeanTally
from tallymark.tallies.scores import Scannable, ScoreTally
from tallymark.tallies.summaries import Extent, Sample, Size

COST_OF_A_TALLY = 250

Tally = TypeVar("Tally")
Path = tuple[Hashable, ...]  # the keys and places that lead to one tally


class ModelTallies(NamedTuple):
    """Those that a model's predictions give and some metric needs. Tuples run over classes or outputs."""

    labels: LabelTally | None = None
    indicators: IndicatorTally | None = None
    scores: Scannable | None = None
    confidence: Scannable | None = None  # the predicted class's score, with right rows as the positives
    class_scores: tuple[Scannable, ...] = ()
    extent: Extent | None = None  # of a table of class scores
    errors: tuple[ErrorTally, ...] = ()
    absolute_errors: tuple[Scannable, ...] = ()
    points: Sample | None = None
    means: dict[str, tuple[MeanTally, ...]] | None = None  # by metric
    # Evidence on what the scores mean, where there are predicted labels to hold them against.
    scores_by_label: ScoresByLabel | None = None
    winners: LabelTally | None = None


class GroupTallies(NamedTuple):
    size: Size
    models: dict[str, ModelTallies]
    truth_values: tuple[Scannable, ...] = ()  # of each output, if the rows do not stay in memory

    @property
    def labels(self) -> LabelTally:
        """Any model's. They all have the same truth."""
        return next(own.labels for own in self.models.values() if own.labels is not None)

    @property
    def width(self) -> int:
        """The classes, counting each that has a tally of its own as the many numbers that this takes."""
        own = next(iter(self.models.values()))
        counted = len(own.labels.labels) if own.labels else own.indicators.by_label.shape[1] if own.indicators else 1
        return max(counted, COST_OF_A_TALLY * (len(own.class_scores) + len(own.errors)))

    def class_weights(self) -> dict[Label, float]:
        tally = self.labels
        weights = np.bincount(tally.truth, tally.sums.weight, len(tally.labels))
        return dict(zip(tally.labels[weights > 0].tolist(), weights[weights > 0].tolist(), strict=True))

    def size_of(self, positive: Label) -> tuple[int, float]:
        """The rows and the weight of the positive class."""
        for own in self.models.values():
            if own.scores is not None:
                totals = own.scores.totals()
                return round(totals["rows"][0]), totals["weight"][0]
        tally = self.labels
        if positive not in (labels := tally.labels.tolist()):
            return 0, 0.0
        cells = tally.truth == labels.index(positive)
        return int(tally.sums.count[cells].sum()), float(tally.sums.weight[cells].sum())


class Tallies(NamedTuple):
    groups: dict[Group, GroupTallies]
    dropped: GroupTallies | None = None  # the truth of the dropped rows, as a model that predicts it


CONTAINERS = (Tallies, GroupTallies, ModelTallies)


def present(tally: Tally | None) -> Tally:
    """One that the task is known to have made."""
    assert tally is not None
    return tally


def merge_tallies(parts: Sequence[Tallies]) -> Tallies:
    return _merged(parts) if parts else Tallies({})


def merge_scores(parts: Sequence[dict[Key, ScoreTally]]) -> dict[Key, ScoreTally]:
    return _merged(parts) or {}


def _merged(parts: Sequence[Any]) -> Any:
    """Like with like, at any depth."""
    if not (alike := [part for part in parts if part is not None]):
        return None
    first = alike[0]
    if isinstance(first, dict):
        by_key: dict[Hashable, list[object]] = {}
        for part in alike:
            for key, held in part.items():
                by_key.setdefault(key, []).append(held)
        return {key: _merged(held) for key, held in by_key.items()}
    if type(first) is tuple:
        return tuple(map(_merged, zip(*alike, strict=True)))
    if isinstance(first, CONTAINERS):
        return type(first)(*map(_merged, zip(*alike, strict=True)))
    # A lone score tally still gains from merging, which folds its ties.
    return first if len(alike) == 1 and not isinstance(first, ScoreTally) else type(first).merge(alike)


def replace_each(held: Any, kind: type[Tally], change: Callable[[Path, Tally], object], path: Path = ()) -> Any:
    """A copy of some tallies in which each of one kind is changed."""
    if isinstance(held, kind):
        return change(path, held)
    if isinstance(held, dict):
        return {key: replace_each(part, kind, change, (*path, key)) for key, part in held.items()}
    if type(held) is tuple or isinstance(held, CONTAINERS):
        parts = [replace_each(part, kind, change, (*path, place)) for place, part in enumerate(held)]
        return type(held)(*parts) if isinstance(held, CONTAINERS) else tuple(parts)
    return held


def find_each(tallies: Tallies, kind: type[Tally]) -> dict[Path, Tally]:
    found: dict[Path, Tally] = {}
    replace_each(tallies, kind, found.__setitem__)
    return found
