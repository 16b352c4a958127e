"""Print docs/metrics.md from the records in `tallymark.catalogue`."""

import math

from tallymark.catalogue import Metric, entries

SECTIONS = {
    "labels": "Predicted labels",
    "scores": "Scores",
    "probabilities": "Probabilities",
    "score_alone": "Scores alone, which need no truth",
    "rows": "Rankings within a row or a query",
    "errors": "Regression",
    "values": "Results per row",
    "curve": "Curves",
}
HEAD = """# Metric catalogue

`make docs` generates this page from the records. **Name** is for `evaluate`, `--metrics`, checks and `scorer`, and
results use it. **Function** is in `tallymark.metrics`; `help()` gives its arguments.

- A parameter follows `@`, and the table shows an example. `f2` stands for any `f<beta>`.
- The familiar names in brackets are accepted too, as are the function's name and scikit-learn's order (`f1_macro`).
- Precision, recall, F-scores and Jaccard take `macro_`, `weighted_` or `micro_` in front.
- For anything else, [write your own](evaluate.md#your-own-metrics)."""


def limit(value):
    return f"{value:g}" if math.isfinite(value) else "∞" if value > 0 else "-∞"


def names_of(entry):
    if not isinstance(entry, Metric):
        return ""
    familiar = ", ".join(f"`{name}`" for name in entry.aliases)
    return f"`{entry.name}` ({familiar})" if familiar else f"`{entry.name}`"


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
        for metric in entries():
            if metric.reads == tally:
                names = [names_of(metric), f"`{metric.function}`" if metric.function else ""]
                cells = [
                    *metric.title,
                    *names,
                    metric.meaning[0],
                    " to ".join(map(limit, metric.range)),
                    f"near {metric.ideal:g}" if metric.better == "zero" else metric.better or "",
                ]
                lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())
