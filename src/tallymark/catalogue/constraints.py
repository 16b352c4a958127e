"""The rates that a cut-off can be held to, and what is then made as high as possible."""

from __future__ import annotations

from typing import NamedTuple

from tallymark.catalogue.of_labels import FNR, FPR, NPV, PRECISION, RECALL, SPECIFICITY
from tallymark.catalogue.record import CountMetric
from tallymark.formulas.rates import Formula, flagged


class Constraint(NamedTuple):
    names: tuple[str, ...]
    formula: Formula
    at_least: bool
    goal: CountMetric

    @classmethod
    def on(cls, rate: CountMetric, goal: CountMetric) -> Constraint:
        return cls((rate.name, *rate.aliases), rate.formula, rate.better == "higher", goal)

    @property
    def sign(self) -> str:
        return ">=" if self.at_least else "<="


CONSTRAINTS = (
    Constraint.on(PRECISION, goal=RECALL),
    Constraint.on(SPECIFICITY, goal=RECALL),
    Constraint.on(FPR, goal=RECALL),
    Constraint(("flagged",), flagged, at_least=False, goal=RECALL),
    Constraint.on(RECALL, goal=PRECISION),
    Constraint.on(FNR, goal=PRECISION),
    Constraint.on(NPV, goal=SPECIFICITY),
)
