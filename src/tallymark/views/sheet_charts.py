"""Charts that the spreadsheet draws itself, from numbers on a sheet of their own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import isnan

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from tallymark.display.palette import GREY, PALETTE
from tallymark.display.parts import Series, SheetChart

WriteRows = Callable[[Worksheet, Sequence[Sequence[object]], int], None]

_WIDTH, _HEIGHT, _MARGIN, _IN_A_ROW = 560, 360, 12, 2  # pixels
_DASHES = ("solid", "dash", "round_dot", "dash_dot", "long_dash", "square_dot")
_MARKERS = ("circle", "square", "triangle", "diamond", "x", "star")
_MOST_MARKED = 40  # points


def add_charts(
    book: Workbook, sheet: Worksheet, data: Worksheet, charts: Sequence[SheetChart], write: WriteRows
) -> None:
    """Every text is a reference to a cell, since a chart would take one that starts with = for a formula."""
    top = 0
    for number, given in enumerate(charts):
        chart = book.add_chart({"type": given.kind} | ({"subtype": "straight"} if given.kind == "scatter" else {}))
        header = [text for each in given.series for text in (given.x_title, each.name)]
        columns = [
            [None if isinstance(value, float) and isnan(value) else value for value in own]
            for each in given.series
            for own in each[1:3]
        ]
        longest = max(map(len, columns))
        body = [[own[at] if at < len(own) else None for own in columns] for at in range(longest)]
        write(data, [[given.title, given.y_title], header, *body], top)
        for at, each in enumerate(given.series):
            cells = {
                key: [data.name, top + 2, 2 * at + side, top + 1 + len(each.x), 2 * at + side]
                for side, key in enumerate(("categories", "values"))
            }
            chart.add_series({"name": [data.name, top + 1, 2 * at + 1], **cells, **_look(given, each, at)})
        limits = {"min": 0, "max": given.highest} if given.highest else {}
        axis = {
            "name_font": {"bold": False},
            "major_gridlines": {"visible": True, "line": {"color": "#e5e7eb"}},
            **limits,
        }
        share = {} if given.kind == "line" else {"num_format": "0.0%" if given.highest is None else "0%"}
        of_x = share if given.kind == "scatter" else {"major_gridlines": {"visible": False}}
        chart.set_title({"name": [data.name, top, 0], "name_font": {"size": 12}})
        chart.set_x_axis({"name": [data.name, top + 1, 0], **axis, **of_x})
        chart.set_y_axis({"name": [data.name, top, 1], **axis, **share})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": _WIDTH, "height": _HEIGHT})
        down, across = divmod(number, _IN_A_ROW)
        sheet.insert_chart(
            0,
            0,
            chart,
            {"x_offset": _MARGIN + across * (_WIDTH + _MARGIN), "y_offset": _MARGIN + down * (_HEIGHT + _MARGIN)},
        )
        top += longest + 3


def _look(chart: SheetChart, series: Series, at: int) -> dict[str, object]:
    colour = GREY if series.is_guide else PALETTE[at % len(PALETTE)]
    if chart.kind == "column":
        return {"fill": {"color": colour, "transparency": 45 * (at % 2)}, "border": {"color": colour}, "gap": 60}
    look: dict[str, object] = {
        "line": {"color": colour, "width": 1 if series.is_guide else 1.75, "dash_type": _DASHES[at % len(_DASHES)]}
    }
    if len(series.x) <= _MOST_MARKED and not series.is_guide:
        look["marker"] = {"type": _MARKERS[at % len(_MARKERS)], "fill": {"color": colour}, "border": {"color": colour}}
    return look
