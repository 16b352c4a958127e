"""One plot in the making, and the look that all plots share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, FuncFormatter
from numpy.typing import ArrayLike

from tallymark.display import formats, legend
from tallymark.display.palette import FAINT, GREY, INK, PALETTE
from tallymark.display.text import Words, cell_len
from tallymark.records import Array, ModelResult

if TYPE_CHECKING:
    from tallymark.analyses.report import Report

GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 1, "linestyle": (0, (4, 3)), "zorder": 1.8}
WIDTH, HEIGHT = 4.5, 3.5  # inches; at a phone's width, a point is then about a pixel
DASHES = ("-", (0, (5, 1.2)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2.5, 1)), (0, (4, 1, 1, 1, 1, 1)))
_MARKERS = "os^Dv*"


@dataclass(slots=True)
class Chart:
    """Axes with what is to be drawn on them. Only a figure made for this plot is ever resized."""

    ax: Axes
    report: Report
    models: list[ModelResult]
    words: Words
    owns_figure: bool
    entries: list[tuple[Artist, str]] = field(default_factory=list)
    side_axes: list[Axes] = field(default_factory=list)  # a colour bar or a second scale
    taken: set[str] = field(init=False)  # the colours of lines that were on the axes already

    def __post_init__(self) -> None:
        self.taken = {to_hex(line.get_color()) for line in self.ax.lines}

    @property
    def model(self) -> ModelResult:
        """The model of a plot that has room for one."""
        return self.report.focus if self.report.focus in self.models else self.models[-1]

    def colour(self, model: ModelResult) -> str:
        """The model's own colour, or a spare one if an earlier plot on these axes has used that."""
        place = self._place(model)
        own = PALETTE[place % len(PALETTE)]
        spare = [colour for colour in PALETTE[len(self.report.models) :] if colour not in self.taken]
        return spare[place] if own in self.taken and place < len(spare) else own

    def name(self, model: ModelResult) -> str:
        return self.words.names([each.name for each in self.report.models], 24)[self._place(model)]

    def _place(self, model: ModelResult) -> int:
        return [each.name for each in self.report.models].index(model.name)

    def _among_drawn(self, model: ModelResult) -> int:
        return [each.name for each in self.models].index(model.name)

    def marker(self, model: ModelResult) -> str:
        return _MARKERS[self._among_drawn(model) % len(_MARKERS)]

    def line(self, model: ModelResult, x: Array, y: Array, label: str = "", **style: Any) -> None:
        """A curve in the model's colour. Dashes tell models apart in print too."""
        dashes = DASHES[self._among_drawn(model) % len(DASHES)]
        usual: dict[str, Any] = {"color": self.colour(model), "linewidth": 1.7, "linestyle": dashes}
        (line,) = self.ax.plot(x, y, **usual | style)
        if label:
            self.explain(line, label)

    def trace(self, model: ModelResult, x: Array, y: Array, label: str = "", **style: Any) -> None:
        """A line through those of many points that would show."""
        kept = visible_points(x, y)
        self.line(model, x[kept], y[kept], label, **style)

    def name_with(self, model: ModelResult, metric: str, title: str) -> str:
        """A legend entry with the value of a metric, if the report has it."""
        estimate, scale = model.metrics.get(metric), formats.Scale(3)
        if estimate is None or np.isnan(estimate.value):
            return self.name(model)
        interval = "" if np.isnan(estimate.low) else f" [{scale(estimate.low)}, {scale(estimate.high)}]"
        return self.words("reason", subject=self.name(model), reason=f"{title} {scale(estimate.value)}{interval}")

    def guide(self, x: ArrayLike, y: ArrayLike, label: str) -> None:
        """A line of reference, such as chance."""
        self.explain(self.ax.plot(x, y, **GUIDE)[0], label)

    def explain(self, artist: Artist, label: str) -> None:
        artist.set_label(label)
        self.entries.append((artist, label))

    def explain_style(self, label: str, **style: Any) -> None:
        """A legend entry for a mark that every model makes in its own colour."""
        self.explain(Line2D([], [], color=GREY, **style), label)

    def title_with_model(self, title: str) -> str:
        return self.words("of_model", caption=title, model=self.name(self.model)) if self.report.models[1:] else title

    def resize(self, width: float, height: float) -> None:
        if self.owns_figure:
            self.ax.get_figure(root=True).set_size_inches(width, height)  # type: ignore[union-attr]

    def label(self, title: str, x: str, y: str) -> None:
        size = min(11, 80 * self.ax.figure.bbox.width / self.ax.figure.dpi / cell_len(title))  # shrink rather than cut
        self.ax.set_title(title, fontsize=size, fontweight="bold", color=INK)
        self.ax.set_xlabel(x, color=INK)
        self.ax.set_ylabel(y, color=INK)

    def finish(self, title: str, x: str, y: str, *, height: float = HEIGHT) -> None:
        """Titles, a quiet grid and the legend."""
        self.resize(WIDTH, height + legend.add(self.ax, self.entries, WIDTH if self.owns_figure else None, INK))
        self.label(title, x, y)
        self.ax.grid(color=FAINT, linewidth=0.7)
        self.ax.set_axisbelow(True)
        for axes in (self.ax, *self.side_axes):
            axes.tick_params(which="both", labelsize=9.5, length=0, pad=4, labelcolor=INK)
            axes.spines[:].set_visible(False)
        self.ax.spines[["left", "bottom"]].set(visible=True, color=GREY)

    def unit_square(self) -> None:
        self.ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.02))

    def texts(self) -> Iterator[Text]:
        """Every text that may hold a name or a translated word."""
        for axes in (self.ax, *self.side_axes):
            yield from (axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts)
        # Asking for tick labels is slow, and only fixed ones can be names.
        for axis in (self.ax.xaxis, self.ax.yaxis):
            if isinstance(axis.get_major_locator(), FixedLocator):
                yield from axis.get_ticklabels()
        if key := self.ax.get_legend():
            yield from key.get_texts()


def percent_ticks() -> FuncFormatter:
    return FuncFormatter(lambda share, _: f"{100 * share:zg}%")


def amount_ticks() -> FuncFormatter:
    """Ticks such as 22.5M, in place of an exponent hidden in a corner."""

    def write(value: float, _: int) -> str:
        unit, suffix = formats.large_unit(value)
        return f"{value / unit:z.6g}{suffix}"

    return FuncFormatter(write)


def visible_points(x: Array, y: Array, cells: int = 400) -> Array:
    """Indices of a curve's points on entering and leaving each cell of a fine grid; the rest would not show."""
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(finite) <= 2:
        return finite
    points = np.stack([x[finite], y[finite]])
    span = np.ptp(points, axis=1, keepdims=True)
    cell = np.floor((points - points.min(axis=1, keepdims=True)) / np.where(span > 0, span, 1) * cells)
    moves = (np.diff(cell) != 0).any(axis=0)
    return finite[np.r_[True, moves] | np.r_[moves, True]]
