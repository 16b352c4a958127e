"""The report as strict JSON: plain Python types, English keys, and null for what is undefined."""

from __future__ import annotations

import copy

from tallymark.analyses.report import FORMAT, Report
from tallymark.display.tables import Json, plain


def to_dict(report: Report, lang: str = "en") -> Json:
    """Everything but the points of the plots."""
    checks = [
        {name: plain(getattr(each, name), lang) for name in ("check", "passed", "value", "message")}
        for each in report.checks
    ]
    if report.saved is not None:
        return copy.deepcopy(report.saved) | {"checks": checks}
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
        "checks": checks,
        "dropped": int(report.dropped),
        "positives": plain(report.positives),
        "positive_rate": plain(report.positive_rate),
        "weighted": report.weighted,
        "clusters": plain(report.clusters),
        "queries": plain(report.queries),
        "queries_left_out": report.queries_left_out,
        "labels": [plain(label) for label in report.labels],
        "better": {metric.name: metric.better for metric in report.metrics},
        "backwards": sorted(report.backwards),
        "checks_the_best": report.checks_the_best,
    }
    for section in report.sections:
        document |= section.json(report, lang)
    return document | {"version": report.version}
