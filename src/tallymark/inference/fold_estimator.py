"""The plain mean of a metric over folds, each scored by itself (LeDell, Petersen and van der Laan 2015)."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from tallymark.inference import reasons
from tallymark.inference.estimator import (
    Caution,
    Estimator,
    Influence,
    Measured,
    Strata,
    Swapping,
    pooled_caution,
    stored,
)
from tallymark.inference.intervals import unbiasing
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.message import Message
from tallymark.tallies.counts import Quantity
from tallymark.tallies.summaries import Size

if TYPE_CHECKING:
    from tallymark.catalogue.record import Metric


class Part(NamedTuple):
    """One fold of one group of rows."""

    name: str
    number: int  # as a group of the inner estimator
    rows: Rows
    places: Array  # among the rows of its group


class MeanOverFolds(Estimator[Measured]):
    """Folds in which a metric is undefined are left out of its mean. `repeats` is how often a row comes."""

    def __init__(self, inner: Estimator[Measured], parts: Sequence[Sequence[Part]], repeats: float) -> None:
        self.inner, self.parts, self.repeats = inner, parts, repeats
        self._of_parts: dict[str, Array] = {}
        self._influences: dict[tuple[str, int], Array] = {}

    def of_parts(self, metric: Measured) -> Array:
        if metric.name not in self._of_parts:
            self._of_parts[metric.name] = self.inner.values(metric)
        return self._of_parts[metric.name]

    def _counted(self, metric: Measured, group: int) -> list[Part]:
        return [part for part in self.parts[group] if not math.isnan(self.of_parts(metric)[part.number])]

    def _numbers(self, metric: Measured) -> list[list[int]]:
        return [[part.number for part in self._counted(metric, group)] for group in range(len(self.parts))]

    def values(self, metric: Measured) -> Array:
        return np.array([self.of_parts(metric)[own].mean() if own else math.nan for own in self._numbers(metric)])

    def _of_all_rows(self, metric: Measured, group: int, of_part: Callable[[Part], Array]) -> Array:
        counted = self._counted(metric, group)
        values = np.zeros(sum(len(part.places) for part in self.parts[group]))
        for part in counted:
            values[part.places] = of_part(part) / len(counted)
        return values

    def influence(self, metric: Measured, group: int, rows: Rows | None) -> Influence:
        if (key := (metric.name, group)) not in self._influences:
            mean = np.mean([self.of_parts(metric)[part.number] for part in self._counted(metric, group)])
            self._influences[key] = self._of_all_rows(metric, group, partial(self._influence_in, metric, float(mean)))
        return partial(stored, self._influences[key])

    def _influence_in(self, metric: Measured, mean: float, part: Part) -> Array:
        """A fold is centred on its own value. How that strays from the others' is all that a single cluster shows."""
        size = Size.of(len(part.rows), part.rows.weight)
        stray = (self.of_parts(metric)[part.number] - mean) / size.weight
        influence = self.inner.influence(metric, part.number, part.rows)
        if influence is None:
            return np.full(len(part.places), stray)
        sizes: Quantity = size.effective
        if strata := self.inner.strata(metric, part.number):
            sizes = np.where(strata.is_positive(part.rows), strata.positives, strata.negatives)
        return influence(part.rows) * np.sqrt(unbiasing(sizes)) + stray

    def share_tested(self, metric: Measured) -> Quantity:
        shares = np.broadcast_to(self.inner.share_tested(metric), self.of_parts(metric).shape)
        return np.array([shares[own].mean() if own else 1.0 for own in self._numbers(metric)]) / self.repeats

    def caution(self, metric: Measured) -> Caution:
        each, shape = self.inner.caution(metric), self.of_parts(metric).shape
        fields = [np.broadcast_to(field, shape) for field in each]
        by_group = [
            self._pooled([Caution(*(field[number] for field in fields)) for number in own])
            for own in self._numbers(metric)
        ]
        return Caution(*np.array(by_group, np.float64).T)._replace(power=each.power)

    def _pooled(self, cautions: list[Caution]) -> Caution:
        return pooled_caution(cautions, np.ones(len(cautions), bool), self.repeats) if cautions else Caution()

    def why_unpaired(self, metric: Measured, baseline: Self, group: int) -> Message | None:
        own, base = ([part.name for part in each._counted(metric, group)] for each in (self, baseline))
        return None if own == base else reasons.OTHER_FOLDS

    def paired_caution(self, metric: Measured, baseline: Self, group: int) -> Caution:
        numbers = sorted(set(self._numbers(metric)[group]) & set(baseline._numbers(metric)[group]))
        return self._pooled([self.inner.paired_caution(metric, baseline.inner, number) for number in numbers])

    def swapping(self, metric: Measured, baseline: Self, group: int) -> Swapping | None:
        counted = self._counted(metric, group)
        each = {
            part.number: own for part in counted if (own := self.inner.swapping(metric, baseline.inner, part.number))
        }
        if not each:
            return None
        rows = {
            part.number: part.rows for part in baseline.parts[group]
        }  # Only these have a trivial baseline's column.
        changes = self._of_all_rows(metric, group, lambda part: each[part.number].half_change(rows[part.number]))
        _, steps, unseen = zip(*each.values(), strict=True)
        share = self.repeats / len(each)  # of the mean, that one row has a part in
        return Swapping(partial(stored, changes), float(np.median(steps)) * share, float(np.median(unseen)) * share**2)

    def tested_as(self, metric: Measured, group: int) -> Metric:
        return metric  # A mean of roots or ratios has its own order.

    def strata(self, metric: Measured, group: int) -> Strata | None:
        each = [own for part in self.parts[group] if (own := self.inner.strata(metric, part.number))]
        return Strata(each[0].is_positive, *np.sum([own[1:] for own in each], axis=0)) if each else None
