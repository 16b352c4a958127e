"""The report as one offline page without scripts, and as a notebook's output."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from math import ceil
from typing import TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from tallymark.analyses.comparison import layout as metrics
from tallymark.analyses.report import Report
from tallymark.display.grids import Cell, Grid, estimate_cell
from tallymark.display.palette import PALETTE
from tallymark.display.parts import Part, Plot
from tallymark.display.text import Words, cell_len
from tallymark.views import svg
from tallymark.views.facts import facts, title
from tallymark.views.outline import outline

_MOST_BYTES = 490_000
_MOST_MODELS, _MOST_ON_CARD = 20, 12
_MOST_SENTENCES = 20
_MOST_TILES = 3
_PHONE_CHARACTERS = 46
_TITLE_SCALE = 0.95  # a column's title is set smaller than its numbers, but bold
_FRAME_BYTES = 200  # the markup around a picture

Item = TypeVar("Item")


def render(report: Report, lang: str = "en") -> str:
    """A whole page, under 500 kB and the same byte for byte each time."""
    return _fill(report, report.words(lang))


def notebook(report: Report, lang: str = "en") -> str:
    """A small card, with styles that reach nothing outside it."""
    words, shown = report.words(lang), report.with_fewer_models(_MOST_ON_CARD)
    grids = metrics.metric_grids(shown, shown.prominent, words)[:1]
    grids += [grid for section in report.sections for grid in section.screen(shown, words)]
    said = facts(report, words, _MOST_ON_CARD)
    return _environment().get_template("card.html").render(report=report, words=words, facts=said, grids=grids)


def _fill(report: Report, words: Words) -> str:
    said = [words.of(report.task_title), *facts(report, words, _MOST_MODELS)]
    report = report.with_fewer_models(_MOST_MODELS)
    content = outline(part for section in report.sections for part in section.page(report, words))
    template = _environment().get_template("page.html")
    values = {
        "title": title(report, words),
        "report": report,
        "words": words,
        "facts": said,
        "tiles": _tiles(report, words),
        "sections": content,
    }
    values["anchor"] = f"tm{sha256(words.of(report.verdict).encode()).hexdigest()[:6]}-part"
    # Text goes in first, less its last sections if even that is too much. Plots take the room left, in page order.
    left_out = 0
    while len(bare := template.render(values, pictures={}, left_out=1).encode()) > _MOST_BYTES and content:
        left_out += sum(map(len, content.pop().rows))
    plots = _plots(content)
    pictures = _draw(report, plots, words, room=_MOST_BYTES - len(bare), id_prefix=f"tm{sha256(bare).hexdigest()[:6]}")
    return template.render(values, pictures=pictures, left_out=left_out + len(plots) - len(pictures))


def _plots(content: list[Part]) -> list[Plot]:
    return [item for section in content for row in section.rows for item in row if isinstance(item, Plot)]


def _draw(report: Report, plots: list[Plot], words: Words, room: int, id_prefix: str) -> dict[Plot, svg.Picture]:
    """`id_prefix` differs between reports, since a notebook shows several in one document."""
    pictures = {}
    for number, plot in enumerate(plots):
        picture = svg.picture(report, plot, words, f"{id_prefix}-{number}")
        size = len(picture.markup.encode()) + _FRAME_BYTES
        if size <= room:
            pictures[plot] = picture
            room -= size
    return pictures


def _tiles(report: Report, words: Words) -> list[tuple[str, Cell, str]]:
    """The large figures under the verdict, as (title, value, the model's colour)."""
    if len(report.models) == 1:
        estimates = report.models[0].metrics
        return [
            (
                metrics.title_of(report, metric, words),
                estimate_cell(estimates.get(metric.name), report.scale(metric), words),
                "",
            )
            for metric in report.prominent[:4]
        ]
    if len(report.models) > _MOST_TILES:
        return []
    headline = report.metrics[0]
    scale, tiles = report.scale(headline), []
    for model, colour in zip(report.models, PALETTE, strict=False):
        named = words("of_model", caption=metrics.title_of(report, headline, words), model=words.name(model.name, 30))
        tiles.append((named, estimate_cell(model.metrics.get(headline.name), scale, words), colour))
    if len(report.models) == 2 and report.comparisons:
        tiles.append((words("difference"), metrics.difference(report, report.models[1], headline), ""))
    return tiles


def _first_few(items: Sequence[Item]) -> tuple[Sequence[Item], int]:
    """The items to list, and how many more there are."""
    return items[:_MOST_SENTENCES], max(0, len(items) - _MOST_SENTENCES)


def _phone_columns(grid: Grid) -> int:
    """How many numbers go on a line when a phone must put each row's name above them; 0 if it need not."""
    widths = [
        1 + max([_TITLE_SCALE * cell_len(word) for word in heading.split()] + [cell_len(cell.text) for cell in column])
        for heading, *column in zip(grid.header, *grid.rows, strict=True)
    ]
    if sum(widths) <= _PHONE_CHARACTERS or grid.name_columns > 1:
        return 0
    numbers = widths[1:]
    for lines in range(1, len(numbers)):
        columns = ceil(len(numbers) / lines)
        if sum(max(numbers[start::columns]) for start in range(columns)) <= _PHONE_CHARACTERS:
            return columns
    return 1


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("tallymark.views"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["grid"] = lambda item: isinstance(item, Grid)
    environment.filters["first_few"] = _first_few
    environment.filters["phone_columns"] = _phone_columns
    return environment
