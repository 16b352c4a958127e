"""The flags, which are `evaluate`'s arguments. Argparse, because Typer takes a quarter of a small run to import."""

from __future__ import annotations

import argparse
import re
from typing import Any, NoReturn

from tallymark import __version__

DESCRIPTION = """\
Evaluate a model's predictions: metrics with intervals, whether a new model is
better, where to cut, and where it fails. Columns with conventional names
(y_true, y_pred, y_score) need no flags. Flags marked + can be repeated."""
EXAMPLES = """\
examples:
  tallymark predictions.csv
  tallymark credit.csv --truth status --positive bad \\
      --score champion --score challenger --lower-is-positive champion \\
      --missing drop --by region --cost-fp 0.08 --cost-fn 0.6 \\
      --amount amount -o report.html
  tallymark gold.csv a.csv b.csv --id id --check 'delta.macro_f1>=-0.01'
  tallymark sales.parquet --truth sales --pred old --pred new --cluster store

exit status: 0 done and checks hold, 1 a check failed, 2 bad input or usage"""


def level(text: str) -> float | None:
    return None if text.lower() == "none" else float(text)


# By section: the flag, its value, its meaning (+ if it can be repeated), and its type if that is not text.
FLAGS: dict[str, list[tuple[Any, ...]]] = {
    "columns": [
        ("--truth", "COLUMN", "+ true labels or values; several for multilabel or several outputs"),
        ("--pred", "COLUMN", "+ predicted labels or values, one per model; the first is the baseline"),
        ("--score", "COLUMN", "+ scores or probabilities, one per model"),
        ("--class-scores", "COLUMN", "+ one class's score, named after the class"),
        ("--id", "COLUMN", "join the files on it; each later file is a model"),
        ("--weight", "COLUMN", "a sampling weight per row"),
        ("--by", "COLUMN", "+ slice by it"),
        ("--cluster", "COLUMN", "rows that share a value are not independent"),
    ],
    "meaning": [
        ("--task", "NAME", "binary, multiclass, multilabel or regression"),
        ("--positive", "LABEL", "the positive class"),
        ("--labels", "LABEL", "+ the classes, in order"),
        ("--lower-is-positive", "MODEL", "+ a model whose low scores mean positive"),
        ("--missing", "error|drop", "what to do with incomplete rows (error)"),
        ("--metrics", "NAME", "+ give only these; the first is the headline"),
    ],
    "cut-off": [
        ("--cutoff", "RULE", "a number, a metric to maximise (f1, ks), or a constraint ('precision>=0.9')"),
        ("--cost-fp", "COST", "the cost of a false alarm", float),
        ("--cost-fn", "COST", "the cost of a miss", float),
        ("--amount", "COLUMN", "multiplies each row's cost"),
    ],
    "intervals": [
        ("--confidence", "LEVEL", "or none (0.95)", level),
        ("--interval", "METHOD", "analytic or bootstrap (analytic)"),
        ("--resamples", "N", "for the bootstrap (1000)", int),
        ("--seed", "N", "for the bootstrap and cross-fitting (0)", int),
    ],
    "files": [
        ("--encoding", "NAME", "of text files, such as gb18030 (utf-8)"),
        ("--sheet", "NAME", "the sheet of a workbook"),
        ("--label-case", "fold|keep", "for labels that differ only by case"),
        ("--scheduler", "ADDRESS", "a Dask scheduler whose workers read the files"),
    ],
    "output": [
        ("--check", "RULE", "+ exit 1 unless it holds, as in 'roc_auc.low>=0.74'"),
        ("-o --output", "PATH", "+ save a .html, .md, .xlsx or .json report"),
        ("--lang", "en|zh", "the language of the screen and reports (en)"),
    ],
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message[0].upper()}{message[1:]}. See tallymark --help.")


class _Once(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, given: argparse.Namespace, value: Any, flag: Any = None
    ) -> None:
        if getattr(given, self.dest, value) != value:
            parser.error(f"{flag} was given twice, and takes one value")
        setattr(given, self.dest, value)


def parse(words: list[str]) -> dict[str, Any]:
    """Only the flags that were given, under `evaluate`'s names."""
    parser = _Parser(
        prog="tallymark",
        usage="tallymark FILE... [flags]",
        description=DESCRIPTION,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    parser._negative_number_matcher = re.compile(r"-(\.?\d|inf$)")  # Before Python 3.14, -1e-3 passes for a flag.
    formats = "CSV, TSV, Parquet, Arrow, JSON Lines or xlsx; a glob or a folder; - for standard input"
    parser.add_argument("data", nargs="+", metavar="FILE", help=formats)
    parser.add_argument("--version", action="version", version=f"tallymark {__version__}")
    for section, flags in FLAGS.items():
        group = parser.add_argument_group(section)
        for names, value, meaning, *kind in flags:
            action: Any = "append" if meaning.startswith("+") else _Once
            group.add_argument(
                *names.split(), metavar=value, help=meaning, action=action, type=kind[0] if kind else str
            )
    group.add_argument("--json", action="store_true", help="print JSON instead of the screen")
    return vars(parser.parse_intermixed_args(words))
