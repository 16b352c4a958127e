"""What is kept of the development rows, and of each sample beside them."""

from __future__ import annotations

from typing import NamedTuple

from tallymark.analyses.curves.records import Deciles
from tallymark.messages.message import Text
from tallymark.records import Estimate


class Sample(NamedTuple):
    name: Text
    rows: int  # with an outcome, unless none has one
    pending: int
    positives: int | None
    positive_rate: float
    models: dict[str, dict[str, Estimate]]
    bands: dict[str, Deciles]  # of the rows with an outcome
    shares: dict[str, Deciles]  # of all its rows, of which only the bands and their sizes mean anything


class Gap(NamedTuple):
    """The evaluated rows' value minus that of the development rows. They are other rows, so nothing is paired."""

    model: str
    metric: str
    reference: float
    value: float
    gap: float
    low: float
    high: float
