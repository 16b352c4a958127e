"""One walk over each group's sorted scores, which serves every metric that comes from them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from tallymark.formulas.ranking import Scan, scan_together
from tallymark.formulas.rates import or_zero
from tallymark.inference.estimator import Estimator, Measured
from tallymark.inference.ranking_influence import Placement
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_if_large
from tallymark.tallies.scores import Scannable

if TYPE_CHECKING:
    from tallymark.catalogue.record import ProbabilityLoss, ScanMetric

Reader = Callable[[Rows], tuple[Array, Array]]  # which rows of a block are positive, and their scores
ExtraScans = Mapping[Hashable, Scan]


class Walk:
    """`offset` is 1 where a low score meant positive, and `extra` scans go along. Arrays are by class and group."""

    def __init__(
        self,
        tallies: Sequence[Scannable],
        metrics: Sequence[ScanMetric | ProbabilityLoss],
        with_variance: Collection[str],
        offset: float,
        read: Reader,
        extra: ExtraScans | None = None,
    ) -> None:
        self.tallies, self.offset, self.read = tallies, offset, read
        self.totals = [tally.totals() for tally in tallies]
        self.weight, self.squares = (
            np.array([totals[name] for totals in self.totals]).T for name in ("weight", "squares")
        )
        self.class_sizes = self.weight * or_zero((self.weight, self.squares))
        self.typical_weights = or_zero((self.squares, self.weight))
        self.placements: list[dict[str, Placement]] = [{} for _ in tallies]  # by group and metric
        # Estimators hold the walk. Holding them in turn would keep the scores until Python next collects cycles.
        self._estimators: WeakValueDictionary[type, ScanEstimator] = WeakValueDictionary()
        estimators = [self.estimator(metric) for metric in metrics]

        def walk(group: int) -> dict[Hashable, Any]:
            scans = dict(extra or {})
            for metric, estimator in zip(metrics, estimators, strict=True):
                scans |= estimator.scans(metric, group, metric.name in with_variance)
            found = scan_together(tallies[group], {scan: scan for scan in scans.values()})  # Equal scans run once.
            return {key: found[scan] for key, scan in scans.items()}

        rows = sum(sum(totals["rows"]) for totals in self.totals)
        self.results = map_if_large(walk, range(len(tallies)), rows)

    def estimator(self, metric: ScanMetric | ProbabilityLoss) -> ScanEstimator:
        return self._estimators.setdefault(metric.estimator, metric.estimator(self))


class ScanEstimator(Estimator[Measured]):
    """Says what to look for on the walk, and then reads what was found."""

    def __init__(self, walk: Walk) -> None:
        self.walk = walk

    def scans(self, metric: Measured, group: int, with_variance: bool) -> dict[Hashable, Scan]:
        raise NotImplementedError

    def found(self, key: Hashable) -> list[Any]:
        return [result[key] for result in self.walk.results]


def read_once(read: Reader, block: Rows) -> tuple[Array, Array]:
    return block.derived(read, partial(read, block))
