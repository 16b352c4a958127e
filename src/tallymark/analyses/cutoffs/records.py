"""A model's cut-off, as results give it."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import nan

from tallymark.messages.message import Text
from tallymark.records import Estimate


@dataclass(frozen=True, slots=True)
class Cutoff:
    """Where a score becomes a decision, in the user's own units. Flagging none is an infinite threshold."""

    rule: Text
    threshold: float
    lower_is_positive: bool
    flagged: float  # share of the rows
    tuned: bool = False
    cost: float = nan
    cost_flagging_none: float = nan
    held_out_cost: float = nan
    held_out: dict[str, Estimate] = field(default_factory=dict)  # the cross-fitted label metrics, as reported
    in_sample: dict[str, Estimate] = field(default_factory=dict)  # those on the rows that chose it, which flatter it
    written: str = ""  # the threshold in few digits, which flag the same rows
    reason: Text | None = None  # why a tuned cut-off has no cross-fitted figures

    def __float__(self) -> float:
        return self.threshold
