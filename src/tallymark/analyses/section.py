"""What an analysis gives. Every view asks each section for its part, and knows none by name."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from tallymark.display.grids import Grid
from tallymark.display.parts import Part, Plot, SheetChart
from tallymark.display.tables import Json, Table
from tallymark.display.text import Words
from tallymark.formulas.ranking import Scan
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Message, Phrasebook
from tallymark.records import Finding
from tallymark.tasks.scoring_model import ScoringModel

if TYPE_CHECKING:
    from tallymark.analyses.report import Report


MOST_CURVES = 6  # in one plot of a page
NEEDS_SCORES = Message(
    "scores of two classes: pass score=, and rows of both classes", "二分类的分数：请传入 score=，且两类样本都要有"
)
NEEDS_PROBABILITIES = Message(
    "predicted probabilities: pass score= with every value between 0 and 1", "预测概率：请传入介于 0 与 1 之间的 score="
)


class OwnOption(NamedTuple):
    """An argument of `evaluate`, and a flag that can be repeated, which only one analysis reads."""

    check: Callable[[object], object]  # gives the value for `Options.of_analyses`, or raises an `InputError`
    placeholder: str  # for its value, in --help
    meaning: str


class Section:
    """Plain results, which hold on to no rows or tallies. Where the analysis does not apply, it is empty."""

    sentences: ClassVar[Phrasebook] = Phrasebook()  # what `words` can say beyond the common vocabulary
    plots: ClassVar[Mapping[str, Message]] = {}  # each is a function in the folder's `plots.py`, and needs this
    options: ClassVar[Mapping[str, OwnOption]] = {}

    findings: Sequence[Finding] = ()

    @staticmethod
    def scan(model: ScoringModel) -> Scan | None:
        """What to look for on the one walk over a model's sorted scores. `Measurements.scanned` gives the result."""
        return None

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        raise NotImplementedError

    def tables(self, report: Report) -> dict[str, Table]:
        """Each becomes an attribute of the result and a sheet of the workbook."""
        return {}

    def json(self, report: Report, lang: str) -> Json:
        """The keys that it adds. By default, each table's rows by model."""
        return {name: table.by_model(lang) for name, table in self.tables(report).items()}

    def page(self, report: Report, words: Words) -> list[Part]:
        return []

    def markdown(self, report: Report, words: Words) -> list[Part]:
        """Only what is short enough for a pull-request comment. By default, what it adds to the screen."""
        return [Part("", [self.screen(report, words)], is_detail=True)]

    def screen(self, report: Report, words: Words) -> list[Grid]:
        """What to add to the screen's own layout. That is short, so add only what the user asked for."""
        return []

    def sheet_charts(self, report: Report, words: Words) -> list[SheetChart]:
        return []

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        """The models that have what a kind of plot shows."""
        return ()

    def plot_of_all(self, kind: str, report: Report) -> list[Plot]:
        """One plot with the models that can give it, or none."""
        able = self.plotted(kind, report)
        models = [model for model in report.leading(MOST_CURVES) if model.name in able]
        return [Plot(self, kind, models)] if models else []

    def plot_of_each(self, kind: str, report: Report) -> list[Plot]:
        able = self.plotted(kind, report)
        return [Plot(self, kind, [model], is_one_of_many=True) for model in report.detailed if model.name in able]
