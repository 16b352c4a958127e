"""The report as strict JSON: plain Python types, English keys, and null for what is undefined."""

from __future__ import annotations

from tallymark.analyses.report import Report
from tallymark.display.tables import Json, plain

FORMAT = 1


def to_dict(report: Report, lang: str = "en") -> Json:
    """Everything but the points of the plots."""
    document = {
        "format": FORMAT,
        "task": report.task,
        "rows": int(report.rows),
        "positive": plain(report.positive),
        "verdict": plain(report.verdict, lang),
        "title": report.title,
        "headline": report.metrics[0].name,
        "confidence": plain(report.confidence),
        **dict.fromkeys(("models", "trivial", "comparisons", "cutoffs")),  # Sections fill these, here near the top.
        "findings": [{"kind": each.kind, "message": plain(each.message, lang)} for each in report.findings],
        "assumptions": [plain(each, lang) for each in report.assumptions],
        "checks": [
            {name: plain(getattr(each, name), lang) for name in ("check", "passed", "value", "message")}
            for each in report.checks
        ],
        "dropped": int(report.dropped),
        "positives": plain(report.positives),
        "positive_rate": plain(report.positive_rate),
        "weighted": report.weighted,
        "clusters": plain(report.clusters),
        "queries": plain(report.queries),
        "queries_left_out": report.queries_left_out,
        "labels": [plain(label) for label in report.labels],
    }
    for section in report.sections:
        document |= section.json(report, lang)
    return document | {"version": report.version}
