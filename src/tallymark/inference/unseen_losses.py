"""A loss of probabilities rests on its rare confident errors, of which a small sample may have none."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from tallymark.formulas.rates import divide
from tallymark.inference.estimator import Caution, Estimator
from tallymark.kernels.compiling import Array

if TYPE_CHECKING:
    from tallymark.catalogue.record import ProbabilityLoss

# Between these ratios of two models' worst losses, the bolder must keep its lead after more and more of such a row.
BOLDER, FAR_BOLDER = 1.5, 2.0


class WorstLoss(Estimator["ProbabilityLoss"]):
    # Rows at the worst loss that the scores allow, for each standard error that one of them would add.
    unseen_rows = 0.45

    def worst_row(self, metric: ProbabilityLoss) -> tuple[Array, Array]:
        """The loss if the most confident prediction were wrong, and the share of the weight that a row has."""
        raise NotImplementedError

    @cached_property
    def _worst_rows(self) -> dict[str, tuple[Array, Array]]:
        return {}

    def worst(self, metric: ProbabilityLoss) -> tuple[Array, Array]:
        if metric.name not in self._worst_rows:
            self._worst_rows[metric.name] = self.worst_row(metric)
        return self._worst_rows[metric.name]

    def caution(self, metric: ProbabilityLoss) -> Caution:
        worst, share = self.worst(metric)
        step = np.maximum(worst - self.values(metric), 0) * share
        variance = self.variance(metric)
        assert variance is not None
        rows = np.fmin(self.unseen_rows * divide((step, np.sqrt(variance))), 0.5)
        return Caution(variance=rows * step * step, above=rows * step)

    def paired_caution(self, metric: ProbabilityLoss, baseline: Self, group: int) -> Caution:
        (own, share), (base, _) = (estimator.worst(metric) for estimator in (self, baseline))
        milder, bolder = sorted((float(own[group]), float(base[group])))
        rows = 0.75 * np.interp(bolder / (milder or 1e-300), (BOLDER, FAR_BOLDER), (0, 1))
        step = bolder * share[group]
        caution = Caution(variance=rows * step * step)
        return caution._replace(above=rows * step) if own[group] > base[group] else caution._replace(below=rows * step)
