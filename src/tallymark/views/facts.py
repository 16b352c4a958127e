"""What was evaluated, in a few words each."""

from __future__ import annotations

from tallymark.analyses.report import Report
from tallymark.display import formats
from tallymark.display.text import Words
from tallymark.messages.message import Message


def facts(report: Report, words: Words, most_models: int | None = None) -> list[str]:
    said = [words("fact.rows", rows=formats.count(report.rows))]
    if report.queries is not None:
        said.append(words("fact.queries", count=formats.count(report.queries)))
    if report.reference_rows:
        said.append(words("fact.reference", rows=formats.count(report.reference_rows)))
    if report.pending:
        said.append(words("fact.pending", rows=formats.count(report.pending)))
    if report.dropped:
        said.append(words("fact.dropped", rows=formats.count(report.dropped)))
    if report.positive is not None:
        rate = formats.percent(report.positive_rate)
        said.append(words("fact.positive", label=words.name(report.positive, 30), rate=rate))
    elif report.labels:
        said.append(words.of(Message(*report.label_count, count=formats.count(len(report.labels)))))
    if report.weighted:
        said.append(words("fact.weighted"))
    if report.clusters is not None:
        said.append(words("fact.clusters", count=formats.count(report.clusters)))
    if report.confidence is not None:
        said.append(words("fact.intervals", level=formats.level(report.confidence)))
    if most_models is not None and len(report.models) > most_models:
        said.append(words("fact.some_models", shown=most_models, total=len(report.models)))
    return said


def title(report: Report, words: Words) -> str:
    return words.name(report.title, 200) if report.title else words("title")
