"""The confusion matrix as a heat map: coloured by share of the true class, annotated with counts."""

from __future__ import annotations

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, PowerNorm, to_rgb

from tallymark.analyses.classes import Classes, choosing
from tallymark.display import formats
from tallymark.display.chart import HEIGHT, WIDTH, Chart, percent_ticks
from tallymark.display.palette import FAINT, INK
from tallymark.display.text import cell_len

_MOST_WHOLE = 40
_MOST_CONFUSED = 25
_SMALLEST_FONT = 4.5
_CHARACTER = 0.64  # the width of a digit, or half a Chinese character, in ems


def confusion_matrix(section: Classes, chart: Chart) -> None:
    confusion, ax, words = section.confusions[chart.model.name], chart.ax, chart.words
    total = len(chart.report.labels)
    most = total if total <= _MOST_WHOLE else _MOST_CONFUSED
    matrix = choosing.dense_matrix(confusion, total, most, words("no_class"))
    rows, columns = matrix.count.shape
    names = words.names(matrix.columns, 14 if columns <= 5 else 22)
    longest = max(map(cell_len, names))

    cell = _cell_size(chart, rows, columns, longest)
    shades = LinearSegmentedColormap.from_list("share", ["white", chart.colour(chart.model)])
    # The square root lets a confusion of a few percent show beside a diagonal near 100%.
    image = ax.imshow(matrix.share, shades, PowerNorm(0.5, 0, 1), aspect="auto", interpolation="none")
    _annotate(chart, matrix, cell, image.to_rgba(matrix.share))

    size = min(9.5, 0.8 * cell)
    upright = longest * _CHARACTER * size <= cell
    ax.set_xticks(range(columns), names, fontsize=size, color=INK)
    if not upright:
        for name in ax.get_xticklabels():
            name.set(rotation=45 if cell > 1.6 * size else 90, rotation_mode="anchor", ha="right", va="center")
    ax.set_yticks(range(rows), names[:rows], fontsize=size, color=INK)
    ax.tick_params(length=0, pad=6)
    ax.grid(False)
    ax.hlines(np.arange(rows - 1) + 0.5, -0.5, columns - 0.5, FAINT, linewidth=0.5)
    ax.vlines(np.arange(columns - 1) + 0.5, -0.5, rows - 0.5, FAINT, linewidth=0.5)
    ax.spines[:].set_color(FAINT)

    ticks = [0, 0.05, 0.25, 0.5, 1]
    bar = ax.figure.colorbar(image, ax=ax, ticks=ticks, format=percent_ticks(), aspect=max(20, 1.5 * rows), pad=0.025)
    bar.set_label(words("plot.true_class_share"), color=INK)
    bar.ax.tick_params(length=0, labelsize=9, labelcolor=INK)
    bar.ax.spines[:].set_visible(False)
    chart.side_axes.append(bar.ax)

    title = words("confusion_matrix")
    if rows < total:
        title = words("plot.most_confused", shown=rows, total=formats.count(total))
    chart.label(chart.title_with_model(title), words("predicted_as"), words("true_class"))


def _cell_size(chart: Chart, rows: int, columns: int, longest_name: int) -> float:
    """The side of a cell in points: our own figure grows to keep it legible, the user's axes are what they are."""
    if not chart.owns_figure:
        frame = chart.ax.get_window_extent()
        return min(0.8 * frame.width / columns, frame.height / rows) * 72 / chart.ax.figure.dpi
    names = longest_name * _CHARACTER * 9.5 / 72
    beside = names + 1.3  # inches for the names, the axis label and the colour bar
    cell = max((WIDTH - beside) / columns, 0.42 if columns <= 12 else 0.29)
    chart.resize(beside + cell * columns, max(HEIGHT, 0.9 + 0.7 * names + min(cell, 0.6) * rows))
    return 72 * cell


def _annotate(chart: Chart, matrix: choosing.Matrix, cell: float, colours: np.ndarray) -> None:
    occupied = list(zip(*np.nonzero(matrix.count), strict=True))
    for write in (formats.count, formats.brief_count):
        texts = [write(matrix.count[place]) for place in occupied]
        size = min(11, 0.45 * cell, 0.92 * cell / (_CHARACTER * max(map(len, texts), default=1)))
        if size >= 8:
            break
    if size < _SMALLEST_FONT:
        return
    for (row, column), text in zip(occupied, texts, strict=True):
        brightness = np.dot(to_rgb(colours[row, column]), (0.299, 0.587, 0.114))
        colour = "white" if brightness < 0.53 else INK
        chart.ax.text(column, row, text, fontsize=size, color=colour, ha="center", va="center", in_layout=False)
