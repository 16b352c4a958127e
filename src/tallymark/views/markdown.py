"""The report as GitHub-flavoured Markdown, short enough for a pull-request comment."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tallymark.records import Report
from tallymark.views import selection
from tallymark.views.grids import breakdowns, metrics
from tallymark.views.grids.cells import Cell, Grid
from tallymark.views.text import Words, printable

_MOST_MODELS = 12
_MOST_ROWS = 20
_MOST_MATRIX_CLASSES = 10

# GitHub finds mentions, references, formulas, emoji and addresses after it has undone backslash escapes.
# Only a code span stops it.
_ACTIVE = r"(?:[@$][\w$/.-]*\w\$?|[@$]|#\d+|\bGH-\d+|:[a-z_+-][\w+-]*:|:\d+:(?!\d)|\w+://[\w./-]*|www\.[\w./-]*)+"
_PUNCTUATION = r"[\\*\[\]|~#]|(?<![^\W_])_|_(?![^\W_])"
_SPECIAL = re.compile(rf"(?P<active>{_ACTIVE})|(?P<punctuation>{_PUNCTUATION})|[&<`]", re.ASCII | re.IGNORECASE)
_ENTITIES = {"&": "&amp;", "<": "&lt;", "`": "&#96;"}
_BLOCK_MARKER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=>|[-+](?:[ -]|$)))")


def render(report: Report, lang: str = "en") -> str:
    words = Words(lang)
    facts = metrics.facts(report, words, _MOST_MODELS)
    report = selection.with_fewer_models(report, _MOST_MODELS)
    blocks = [f"## {words('title')}", f"**{_escape(words.of(report.verdict))}**", _escape(" · ".join(facts))]
    if report.checks:
        outcomes = [
            f"- **{words('passed' if check.passed else 'failed')}** {_escape(words.of(check.message))}"
            for check in report.checks
        ]
        blocks += [f"### {words('checks')}", "\n".join(outcomes)]
    if report.findings:
        blocks += [f"### {words('findings')}", _bullets(words.of(finding.message) for finding in report.findings)]

    blocks.append(f"### {words('metrics')}")
    blocks += [_table(grid, words) for grid in metrics.metric_grids(report, metrics.prominent(report), words)]
    if report.trivial:
        blocks.append(_escape(words("trivial_is")))
    blocks += map(_escape, metrics.correction_notes(report, words))
    if cutoffs := metrics.cutoffs(report, words):
        blocks += [f"### {words('cutoff')}", _table(cutoffs, words)]
    blocks += _details(report, words)
    return "\n\n".join(blocks) + "\n"


def _details(report: Report, words: Words) -> list[str]:
    """What a reviewer may want second, folded away."""
    model = report.models[-1]
    grids = [
        breakdowns.matrix(report, model, words, _MOST_MATRIX_CLASSES),
        breakdowns.classes(report, model, words, _MOST_ROWS),
        breakdowns.confusions(report, model, words, _MOST_ROWS // 2),
        breakdowns.outputs(report, model, words, _MOST_ROWS),
        breakdowns.slices(report, report.slices, words, _MOST_ROWS),
    ]
    blocks = [_table(grid, words) for grid in grids if grid]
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
    return "\n\n".join(filter(None, [caption, table, *map(_escape, grid.notes)]))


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
