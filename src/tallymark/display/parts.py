"""What a page or a Markdown report is made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from tallymark.display.grids import Grid
from tallymark.records import ModelResult

if TYPE_CHECKING:
    from tallymark.analyses.section import Section


class Plot:
    """A plot yet to be drawn, if the page has room for it."""

    def __init__(self, section: Section, kind: str, models: list[ModelResult], is_one_of_many: bool = False) -> None:
        self.section, self.kind, self.models = section, kind, models
        self.is_one_of_many = is_one_of_many  # Each model has a plot of this kind to itself.


class Series(NamedTuple):
    name: str
    x: Sequence[float] | Sequence[str]
    y: Sequence[float]
    is_guide: bool = False


class SheetChart(NamedTuple):
    """A chart that a spreadsheet draws itself, and that its reader can restyle."""

    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    kind: Literal["scatter", "column", "line"] = "scatter"
    highest: float | None = None  # of both axes


Row = Sequence[Grid | Plot | None]  # These stand side by side on a wide screen.


class Part(NamedTuple):
    """A heading over rows. What is None or empty is left out, and parts with one title are joined."""

    title: str
    rows: Sequence[Row] = ()
    gallery: Sequence[Plot] = ()  # a last row, which other analyses may add to
    intro: str = ""
    notes: Sequence[str] = ()
    is_detail: bool = False  # It comes after the others, or in Markdown is folded away.
    is_asked: bool = False  # An option called for it, so it comes before the others.
