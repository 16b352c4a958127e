"""The report as GitHub-flavoured Markdown, short enough for a pull-request comment."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tallymark.analyses.report import Report
from tallymark.display.grids import Cell, Grid
from tallymark.display.parts import Part
from tallymark.display.text import Words, printable
from tallymark.views.facts import facts, title
from tallymark.views.outline import outline

_MOST_MODELS = 12

# GitHub finds mentions, references, formulas, emoji and addresses after it has undone backslash escapes.
# Only a code span stops it.
_ACTIVE = r"(?:[@$][\w$/.-]*\w\$?|[@$]|#\d+|\bGH-\d+|:[a-z_+-][\w+-]*:|:\d+:(?!\d)|\w+://[\w./-]*|www\.[\w./-]*)+"
_PUNCTUATION = r"[\\*\[\]|~#]|(?<![^\W_])_|_(?![^\W_])"
_SPECIAL = re.compile(rf"(?P<active>{_ACTIVE})|(?P<punctuation>{_PUNCTUATION})|[&<`]", re.ASCII | re.IGNORECASE)
_ENTITIES = {"&": "&amp;", "<": "&lt;", "`": "&#96;"}
_BLOCK_MARKER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=>|[-+](?:[ -]|$)))")


def render(report: Report, lang: str = "en") -> str:
    words = report.words(lang)
    said = facts(report, words, _MOST_MODELS)
    report = report.with_fewer_models(_MOST_MODELS)
    blocks = [
        f"## {_escape(title(report, words))}",
        f"**{_escape(words.of(report.verdict))}**",
        _escape(" · ".join(said)),
    ]
    if report.checks:
        outcomes = [
            f"- **{words('passed' if check.passed else 'failed')}** {_escape(words.of(check.message))}"
            for check in report.checks
        ]
        blocks += [f"### {words('checks')}", "\n".join(outcomes)]
    if report.findings:
        blocks += [f"### {words('findings')}", _bullets(words.of(finding.message) for finding in report.findings)]

    parts = outline(part for section in report.sections for part in section.markdown(report, words))
    for part in parts:
        if not part.is_detail:
            blocks += [f"### {part.title}", *_blocks(part, words)]
    blocks += _details([part for part in parts if part.is_detail], report, words)
    return "\n\n".join(blocks) + "\n"


def _blocks(part: Part, words: Words) -> list[str]:
    grids = [item for row in part.rows for item in row if isinstance(item, Grid)]
    return [*(_table(grid, words) for grid in grids), *map(_escape, part.notes)]


def _details(parts: list[Part], report: Report, words: Words) -> list[str]:
    """What a reviewer may want second, folded away."""
    blocks = [block for part in parts for block in _blocks(part, words)]
    if report.assumptions:
        blocks += [f"**{words('assumptions')}**", _bullets(map(words.of, report.assumptions))]
    if report.command:
        # An indented block has no fence that a name could close.
        blocks += [f"**{words('reproduce')}**", f"    {printable(report.command)}"]
    return [f"<details>\n<summary>{words('details')}</summary>", *blocks, "</details>"] if blocks else []


def _table(grid: Grid, words: Words) -> str:
    rule = [":--" if index < grid.name_columns else "--:" for index in range(len(grid.header))]
    rows = [list(map(_escape, grid.header)), rule, *([_cell(cell, words) for cell in row] for row in grid.rows)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    caption = grid.caption and f"**{_escape(grid.caption)}**"
    return "\n\n".join(filter(None, [caption, table if grid.rows else "", *map(_escape, grid.notes)]))


def _cell(cell: Cell, words: Words) -> str:
    text = _escape_inline(cell.text)
    if cell.limits:
        text += f" ({words('range', low=cell.limits[0], high=cell.limits[1])})"
    return f"{text} **{words(cell.outcome)}**" if cell.outcome else text


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {_escape(sentence)}" for sentence in sentences)


def _escape(text: str) -> str:
    """Escape text that starts a line, where `> ` or `1. ` would begin a quote or a list."""
    return _BLOCK_MARKER.sub(r"\1\\", _escape_inline(text.strip()), count=1)


def _escape_inline(text: str) -> str:
    def disarm(match: re.Match[str]) -> str:
        if match["active"]:
            return f"`{match[0]}`"
        return f"\\{match[0]}" if match["punctuation"] else _ENTITIES[match[0]]

    return _SPECIAL.sub(disarm, text)
