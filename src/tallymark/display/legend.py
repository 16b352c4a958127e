"""A plot's legend: under the axes, where it hides nothing, or if it is short inside axes that the user made."""

from __future__ import annotations

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from tallymark.display.text import cell_len

Entry = tuple[Artist, str]

_MOST_INSIDE = 4  # a legend underneath shrinks every plot in its row
_LINE = 0.2  # inches
_CHARACTERS_PER_INCH = 10.3
_KEY_CHARACTERS = 5  # a key and its spacing


def add(ax: Axes, entries: list[Entry], own_width: float | None, ink: str) -> float:
    """Returns the inches needed under the axes. `own_width` is that of a figure made for this plot alone."""
    if not (entries := _earlier(ax, entries) + entries):
        return 0
    handles, labels = zip(*entries, strict=True)
    layout = ax.get_figure(root=True).get_layout_engine()  # type: ignore[union-attr]
    makes_room = isinstance(layout, ConstrainedLayoutEngine | TightLayoutEngine)
    if not (own_width or (makes_room and len(labels) > _MOST_INSIDE)):
        ax.legend(handles, labels, fontsize=8.5, labelcolor=ink)
        return 0
    width = own_width or ax.bbox.width / ax.figure.dpi
    columns = max(1, min(3, int(width * _CHARACTERS_PER_INCH) // (max(map(cell_len, labels)) + _KEY_CHARACTERS)))
    across = ax.figure.transFigure if own_width else ax.transAxes
    under_the_label = ax.transAxes + ScaledTranslation(0, -0.5, ax.figure.dpi_scale_trans)
    ax.legend(
        handles,
        labels,
        loc="upper center",
        bbox_to_anchor=(0.53 if own_width else 0.5, 0),
        bbox_transform=blended_transform_factory(across, under_the_label),
        ncols=columns,
        fontsize=9.5 if own_width else 8.5,
        labelcolor=ink,
        frameon=False,
        borderpad=0,
        columnspacing=1.2,
        labelspacing=0.4,
    )
    return _LINE * -(-len(labels) // columns)


def _earlier(ax: Axes, entries: list[Entry]) -> list[Entry]:
    """What an earlier plot on the same axes explained, less what this one explains again, such as chance."""
    if (old := ax.get_legend()) is None:
        return []
    repeated = set(map(_appearance, entries))
    found = [(handle, text.get_text()) for handle, text in zip(old.legend_handles, old.texts, strict=True) if handle]
    return [entry for entry in found if _appearance(entry) not in repeated]


def _appearance(entry: Entry) -> tuple[str, str]:
    handle, label = entry
    return label, to_hex(handle.get_color()) if isinstance(handle, Line2D) else ""
