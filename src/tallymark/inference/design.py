"""How each group's rows were sampled, and whether they are enough to judge by."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tallymark.inference import reasons
from tallymark.kernels.compiling import Array
from tallymark.messages.message import Message
from tallymark.records import LEAST_EVIDENCE

LEAST_EFFECTIVE = 3  # Below it, Student's t is so large that limits lose all meaning.


@dataclass(frozen=True)
class Design:
    """Every array has a value per group."""

    rows: Array
    effective: Array  # Kish's size
    class_rows: dict[str, Array]  # of positives and of negatives; or, as "rarer", those outside the largest class
    clusters: Array | None
    holding_each_class: Array | None  # the clusters with a row of the largest class or those with another, if fewer
    balance: Array | float  # Kish's size of the clusters by their weights, as a share of their number
    confidence: float | None
    resamples: int | None  # None for analytic intervals
    seed: int

    @cached_property
    def units(self) -> Array:
        """The number of independent observations."""
        return self.effective if self.clusters is None else np.minimum(self.clusters, self.effective)

    @cached_property
    def is_simple(self) -> Array:
        """Where the rows are independent and weigh the same."""
        return (self.clusters is None) & (self.effective >= self.rows * (1 - 1e-9))

    @cached_property
    def freedom(self) -> Array:
        units = self.units if self.holding_each_class is None else np.minimum(self.holding_each_class, self.units)
        if self.clusters is not None:  # A variance that a few large clusters dominate is less sure.
            units = np.minimum(units, self.clusters * (1 + self.balance) / 2)
        return np.maximum(units - 1, 1)

    @cached_property
    def _counts(self) -> dict[str, Array]:
        counts = {
            "clusters": self.clusters,
            **self.class_rows,
            "rows": self.rows,
            "clusters_of_class": self.holding_each_class,
        }
        return {name: each for name, each in counts.items() if each is not None}

    def has_variance(self, group: int) -> bool:
        """Whether each class has the two observations that a variance takes."""
        return all(each[group] > 1 for each in self._counts.values())

    def too_little(self, group: int, is_exact: bool = False) -> Message | None:
        """Why a group allows no interval or verdict. A method that is exact at any size needs only independence."""
        for name, each in self._counts.items():
            if each[group] < LEAST_EVIDENCE and (name == "clusters" or not is_exact):
                return reasons.too_few(name, count=int(each[group]), least=LEAST_EVIDENCE)
        if self.effective[group] < LEAST_EFFECTIVE and not is_exact:
            return reasons.too_few(
                "effective", count=f"{math.floor(10 * self.effective[group]) / 10}", least=LEAST_EFFECTIVE
            )
        return None
