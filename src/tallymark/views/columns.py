"""Lay a grid out in the columns of a terminal."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tallymark.display.grids import Cell, Grid
from tallymark.display.text import Words, cell_len, shorten, shorten_apart, wrap

MARKS = {"better": "*", "worse": "!", "": ""}
_GAP = 2
_LONGEST_TITLE = 20  # of a metric; a longer text is a user's name, which is the first to be shortened
_LONGEST_BESIDE = 16  # of a value and its margin. A longer margin goes under its value.
_NARROWEST_NAME = 12
_STYLES = {"bold": "1", "dim": "2", "worse": "31", "better": "32", "warning": "33"}


@dataclass(frozen=True, slots=True)
class Screen:
    """The terminal's width, whether it takes colour, and its language."""

    width: int
    color: bool
    words: Words

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.color and style and text else text

    def paragraph(self, text: str, style: str = "") -> list[str]:
        return [self.paint(line, style) for line in wrap(text, self.width)]

    def item(self, marker: str, text: str, style: str = "") -> list[str]:
        """A paragraph that hangs from a marker."""
        indent = cell_len(marker) + 1
        first, *rest = wrap(text, self.width - indent) or [""]
        return [f"{self.paint(marker, style)} {first}", *(" " * indent + line for line in rest)]

    def fits(self, grid: Grid) -> bool:
        """Whether every column shows, once long names are shortened."""
        return _total(self._widths(grid)) <= self.width

    def first_that_fits(self, *grids: Grid) -> Grid:
        """Rather one that leaves the rows' names apart than one that has to number them."""
        fitting = [grid for grid in grids if self.fits(grid)] or [grids[-1]]
        return next((grid for grid in fitting if self._keeps_names_apart(grid)), fitting[0])

    def shortens_names(self, grid: Grid) -> bool:
        return max(cell_len(row[0].text) for row in grid.rows) > self._widths(grid)[0]

    def _keeps_names_apart(self, grid: Grid) -> bool:
        names, width = {row[0].text for row in grid.rows}, self._widths(grid)[0]
        return len({shorten(name, width) for name in names}) == len(names)

    def table(self, grid: Grid) -> list[str]:
        """The caption and rows. A number is never cut: columns that do not fit go from the right, and are named."""
        all_titles, widths = grid.header, self._widths(grid)
        while len(widths) > 1 and _total(widths) > self.width:
            grid = replace(grid, header=grid.header[:-1], rows=[row[:-1] for row in grid.rows])
            widths = self._widths(grid)
        titles = _titles(grid.header, widths)
        columns = []
        for index, width in enumerate(widths):
            body = [row[index] for row in grid.rows]
            texts = [*titles[index], *shorten_apart([cell.text for cell in body], width)]
            styles = [*["dim"] * len(titles[index]), *("dim" if cell.muted else cell.outcome for cell in body)]
            on_left = index < grid.name_columns or any(cell.limits for cell in body)
            columns.append([self._pad(*each, width, on_left) for each in zip(texts, styles, strict=True)])
        lines = [(" " * _GAP).join(row).rstrip() for row in zip(*columns, strict=True)]
        if left_out := all_titles[len(widths) :]:
            lines += self.paragraph(self.words("no_room", columns=self.words.listing(left_out)), "dim")
        return self.paragraph(grid.caption, "bold") + lines

    def _pad(self, text: str, style: str, width: int, on_left: bool) -> str:
        padding = " " * (width - cell_len(text))
        return self.paint(text, style) + padding if on_left else padding + self.paint(text, style)

    def _widths(self, grid: Grid) -> list[int]:
        """Natural widths, with the widest names and titles narrowed as far as is needed and legible."""
        bodies = [max(cell_len(row[index].text) for row in grid.rows) for index in range(len(grid.header))]
        widths = [max(body, cell_len(title), 1) for body, title in zip(bodies, grid.header, strict=True)]
        floors = [
            max(_NARROWEST_NAME, 0 if index < grid.name_columns and body > _LONGEST_TITLE else body)
            for index, body in enumerate(bodies)
        ]
        is_long = [width > _LONGEST_TITLE for width in widths]
        while _total(widths) > self.width:
            loose = [index for index, width in enumerate(widths) if width > floors[index]]
            if not loose:
                break
            widths[max(loose, key=lambda index: (is_long[index], widths[index]))] -= 1
        return widths


def _titles(header: list[str], widths: list[int]) -> list[list[str]]:
    """The lines of each column's title. One that is too wide takes two lines if it can, and is shortened if not."""
    titles = []
    for index, (title, width) in enumerate(zip(header, widths, strict=True)):
        lines = wrap(title, width)
        parts_at_space = len(lines) == 2 and " ".join(lines) == title
        titles.append(lines if parts_at_space else [shorten_apart(header, width)[index]])
    height = max(map(len, titles))
    return [[""] * (height - len(lines)) + lines for lines in titles]


def _total(widths: list[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def with_limits(grid: Grid) -> Grid:
    """Intervals in full beside their values."""
    return _aligned(grid, [[_written(cell, _limits(cell)) for cell in row] for row in grid.rows])


def values_only(grid: Grid) -> Grid:
    return _aligned(grid, [[_written(cell, "") for cell in row] for row in grid.rows])


def without_column(grid: Grid, at: int) -> Grid:
    return replace(
        grid, header=grid.header[:at] + grid.header[at + 1 :], rows=[row[:at] + row[at + 1 :] for row in grid.rows]
    )


def last_interval_only(grid: Grid) -> Grid:
    return replace(
        grid, rows=[[*(replace(cell, limits=None, margin="") for cell in row[:-1]), row[-1]] for row in grid.rows]
    )


def with_margins(grid: Grid) -> Grid:
    """Intervals as "±". A row with a lopsided one, which "±" would misstate, gets a line of limits instead."""
    rows = []
    for row in grid.rows:
        has_margins = all(cell.margin or not cell.limits for cell in row)
        if has_margins and any(cell.margin and len(cell.text + cell.margin) > _LONGEST_BESIDE for cell in row):
            rows.append([_written(cell, "") for cell in row])
            rows.append([Cell(cell.margin and f"±{cell.margin}", cell.limits, muted=True) for cell in row])
        elif has_margins:
            rows.append([_written(cell, cell.margin and f"±{cell.margin}") for cell in row])
        else:
            rows.append([_written(cell, "") for cell in row])
            rows.append([Cell("..".join(cell.limits or ()), cell.limits, muted=True) for cell in row])
    return _aligned(grid, rows)


def _limits(cell: Cell) -> str:
    return "[{}, {}]".format(*cell.limits) if cell.limits else ""


def _written(cell: Cell, interval: str) -> Cell:
    text = " ".join(filter(None, [cell.text, interval]))
    return Cell(text + MARKS[cell.outcome], cell.limits if interval else None, outcome=cell.outcome)


def _aligned(grid: Grid, rows: list[list[Cell]]) -> Grid:
    """Keep digits in line in a right-aligned column where only some cells end in a mark."""
    for index in range(grid.name_columns, len(grid.header)):
        column = [row[index] for row in rows]
        if any(cell.outcome for cell in column) and not any(cell.limits for cell in column):
            for row, cell in zip(rows, column, strict=True):
                row[index] = cell if cell.outcome else replace(cell, text=cell.text + " ")
    return replace(grid, rows=rows)
