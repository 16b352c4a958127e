"""The report on one screen."""

from __future__ import annotations

from dataclasses import replace

from tallymark.analyses.classes import Classes
from tallymark.analyses.classes import layout as classes_layout
from tallymark.analyses.comparison import layout as metrics
from tallymark.analyses.cutoffs import Cutoffs
from tallymark.analyses.cutoffs import layout as cutoffs_layout
from tallymark.analyses.errors import Errors
from tallymark.analyses.report import Report
from tallymark.analyses.slices import Slices
from tallymark.analyses.slices import layout as slices_layout
from tallymark.display.grids import Grid
from tallymark.display.text import Words
from tallymark.records import ModelResult
from tallymark.views.columns import (
    MARKS,
    Screen,
    last_interval_only,
    values_only,
    with_limits,
    with_margins,
    without_column,
)
from tallymark.views.facts import facts

Block = list[str]

_HEIGHT = 40
_NARROWEST = 40
_MOST_MODELS, _MOST_IN_FULL = 12, 6  # with their headline, and with every metric
_MOST_CUTOFFS = 3
_FEW_CLASSES = 10
# Rows for (classes, slices), from generous to terse: the first pair that keeps to the height is used.
_ROW_ALLOWANCES = ((5, 12), (5, 5), (3, 3), (0, 5), (0, 3), (0, 2))


def render(report: Report, lang: str = "en", width: int = 80, color: bool = False) -> str:
    """The verdict and what supports it. Tables give way to fit the height; findings and checks never do."""
    words = report.words(lang)
    screen = Screen(max(width, _NARROWEST), color, words)
    shown = report.with_fewer_models(_MOST_MODELS)
    top = [
        _opening(report, words, screen),
        _metrics(shown, words, screen),
        _cutoffs(report.with_fewer_models(_MOST_CUTOFFS), words, screen),
    ]
    top += [_added(grid, screen) for section in report.sections for grid in section.screen(shown, words)]
    bottom = _closing(report, words, screen)
    for class_rows, slice_rows in _ROW_ALLOWANCES:
        middle = [*_breakdowns(shown, words, screen, class_rows), _slices(shown, words, screen, slice_rows)]
        text = "\n\n".join("\n".join(block) for block in [*top, *middle, *bottom] if block)
        if text.count("\n") < _HEIGHT:
            break
    return text


def _opening(report: Report, words: Words, screen: Screen) -> Block:
    said = facts(report, words, _MOST_MODELS)
    title = screen.paragraph(words.name(report.title, 200), "bold") if report.title else []
    return title + screen.paragraph(words.of(report.verdict), "bold") + screen.paragraph(" · ".join(said), "dim")


def _metrics(report: Report, words: Words, screen: Screen) -> Block:
    shown = report.prominent
    grids = _metric_grids(report, words, screen)
    lines = [line for grid in grids for line in ["", *screen.table(grid)]][1:]
    shows_trivial = any(words("trivial") in (*grid.header, grid.rows[-1][0].text) for grid in grids)
    legend = [words("trivial_is")] * shows_trivial
    outcomes = {cell.outcome for grid in grids for row in grid.rows for cell in row}
    outcomes |= {test.outcome for part in report.section(Slices).slices for test in part.comparisons}
    marks = [words(f"clearly.{each}", mark=MARKS[each]) for each in ("better", "worse") if each in outcomes]
    legend += metrics.correction_notes(report, words)
    notes = metrics.undefined_notes(report, shown, words) + metrics.withheld_notes(report, shown, words)
    return lines + _notes(words.sentences(marks + legend), *notes, screen=screen)


def _metric_grids(report: Report, words: Words, screen: Screen) -> list[Grid]:
    shown = report.prominent
    if len(report.models) <= 2:
        grid = metrics.by_metric(report, shown, words)
        layouts = [with_limits(grid), with_margins(grid)]
        if report.trivial and screen.shortens_names(layouts[1]):  # The verdict has the trivial value that matters.
            layouts = [with_margins(without_column(grid, 1))]
        grid = screen.first_that_fits(*layouts)
        if screen.fits(grid) or len(report.models) == 1:
            return [grid]
    headline = metrics.headline_by_model(report, words)
    grids = [screen.first_that_fits(with_limits(headline), with_margins(headline), values_only(headline))]
    if len(shown) > 1:
        grids.append(values_only(metrics.by_model(report.with_fewer_models(_MOST_IN_FULL), shown[1:], words)))
    return grids


def _added(grid: Grid, screen: Screen) -> Block:
    if not grid.rows:
        return _notes(*grid.notes, screen=screen)
    fitting = screen.first_that_fits(with_limits(grid), with_margins(grid), values_only(grid))
    return screen.table(fitting) + _notes(*grid.notes, screen=screen)


def _cutoffs(report: Report, words: Words, screen: Screen) -> Block:
    by_model = report.section(Cutoffs).by_model
    grid = cutoffs_layout.cutoffs(by_model, report, words)
    if grid is None:
        return []
    if report.has_idle_cutoff:
        return screen.paragraph(words("cutoff.idle"))
    plain = len(grid.header) == 3 and not (report.reference_rows or any(cutoff.tuned for cutoff in by_model.values()))
    if plain and len({row[1] for row in grid.rows}) == 1:
        shares = [row[2].text for row in grid.rows]
        if len(report.models) > 1:
            shares = [words("of_model", caption=row[2].text, model=row[0].text) for row in grid.rows]
        flagged = words.listing(shares)
        return screen.paragraph(words("cutoff.plain", condition=grid.rows[0][1].text, flagged=flagged))
    return screen.table(grid) + _notes(words.sentences(grid.notes), screen=screen)


def _breakdowns(report: Report, words: Words, screen: Screen, rows: int) -> list[Block]:
    """One model class by class, or output by output."""
    if report.has_idle_cutoff:
        return []
    section, model = report.section(Classes), report.focus
    few_classes = 0 < len(report.labels) <= _FEW_CLASSES
    if few_classes and (len(report.models) == 1 or rows >= min(len(report.labels), 5)):
        return _all_classes(report, model, words, screen, terse=rows < 5)
    if len(report.models) == 1:
        rows = max(rows, 3)
    grids = [
        classes_layout.classes(section, report, model, words, rows),
        classes_layout.confusions(section, report, model, words, rows),
        report.section(Errors).grid(report, model, words, 2 * rows),
    ]
    return [screen.table(grid) for grid in grids if grid]


def _all_classes(report: Report, model: ModelResult, words: Words, screen: Screen, terse: bool) -> list[Block]:
    section = report.section(Classes)
    classes = classes_layout.classes(section, report, model, words, _FEW_CLASSES)
    matrix = classes_layout.matrix(section, report, model, words, _FEW_CLASSES)
    if classes and matrix:
        # The two have the same rows, so side by side they take half the height.
        rows = [left + right[1:] for left, right in zip(matrix.rows, classes.rows, strict=True)]
        joined = replace(matrix, header=matrix.header + classes.header[1:], rows=rows)
        if screen.fits(joined):
            return [screen.table(joined)]
        if terse and len(report.labels) > 5:
            classes = classes_layout.classes(section, report, model, words, 3)
        if not screen.fits(matrix):
            matrix = _numbered(matrix)
        if not screen.fits(matrix):
            matrix = classes_layout.confusions(section, report, model, words, 5)
    return [screen.table(grid) for grid in (matrix, classes) if grid]


def _numbered(matrix: Grid) -> Grid:
    """Number the rows, and head the columns with those numbers instead of the classes' names."""
    size = len(matrix.rows)
    header = [matrix.header[0], *(f"({place})" for place in range(1, size + 1)), *matrix.header[size + 1 :]]
    rows = [
        [replace(row[0], text=f"{header[place]} {row[0].text}"), *row[1:]] for place, row in enumerate(matrix.rows, 1)
    ]
    return replace(matrix, header=header, rows=rows)


def _slices(report: Report, words: Words, screen: Screen, rows: int) -> Block:
    slices = report.section(Slices).slices
    grid = slices_layout.grid(report, slices, words, rows if len(slices) <= rows else min(rows, 5))
    if grid is None:
        return []
    terse = last_interval_only(grid)
    layouts = with_limits(grid), with_limits(terse), with_margins(terse), values_only(grid)
    return screen.table(screen.first_that_fits(*layouts)) + _notes(*grid.notes, screen=screen)


def _closing(report: Report, words: Words, screen: Screen) -> list[Block]:
    remarks = [line for each in report.findings for line in screen.item("!", words.of(each.message), "warning")]
    if report.assumptions:
        remarks += screen.item(words("assumed"), words.sentences(map(words.of, report.assumptions)), "dim")
    checks = []
    for check in report.checks:
        marker, style = (words("passed"), "better") if check.passed else (words("failed"), "worse")
        checks += screen.item(marker, words.of(check.message), style)
    return [remarks, checks]


def _notes(*notes: str, screen: Screen) -> Block:
    return [line for note in notes for line in screen.paragraph(note, "dim")]
