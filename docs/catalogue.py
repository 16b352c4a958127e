"""Print docs/metrics.md from the records in `tallymark.formulas.catalogue`."""

import math

from tallymark.formulas.catalogue import CATALOGUE

SECTIONS = {
    "labels": "Predicted labels",
    "scores": "Scores",
    "probabilities": "Probabilities",
    "rows": "Rankings within a row",
    "errors": "Regression",
    "curve": "Curves",
}
HEAD = """# Metric catalogue

`make docs` generates this page from the records. **Name** is for `evaluate`, `--metrics` and checks, which also take
any `f<beta>`, such as `f2`. **Function** is in `tallymark.metrics`; `help()` gives its arguments."""


def limit(value):
    return f"{value:g}" if math.isfinite(value) else "∞" if value > 0 else "-∞"


def page():
    lines = [HEAD]
    for tally, section in SECTIONS.items():
        lines += [
            "",
            f"## {section}",
            "",
            "| Metric | 中文 | Name | Function | Definition | Range | Best |",
            "|---" * 7 + "|",
        ]
        for metric in CATALOGUE.values():
            if metric.tally == tally:
                names = [f"`{name}`" if name else "" for name in (metric.interval and metric.name, metric.function)]
                cells = [
                    *metric.title,
                    *names,
                    metric.meaning[0],
                    " to ".join(map(limit, metric.range)),
                    metric.better or "",
                ]
                lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())
