"""The flags, which are `evaluate`'s arguments. Argparse, because Typer takes a quarter of a small run to import."""

from __future__ import annotations

import argparse
import itertools
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from tallymark import __version__
from tallymark.messages.errors import InputError

DESCRIPTION = """\
Evaluate a model's predictions: metrics with intervals, whether a new model is
better, where to cut, and where it fails. Columns with conventional names
(y_true, y_pred, y_score) need no flags. Flags marked + can be repeated, and
their columns can be patterns such as 'prob_*'."""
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


class Flag(NamedTuple):
    names: str
    placeholder: str  # for its value, if it takes one
    meaning: str  # It starts with + if the flag can be repeated.
    convert: Callable[[str], object] = str


FLAGS = {
    "columns": [
        Flag("--truth", "COLUMN", "+ true labels or values; several for multilabel or several outputs"),
        Flag("--pred", "COLUMN", "+ predicted labels or values, one per model; the first is the baseline"),
        Flag("--score", "COLUMN", "+ scores or probabilities, one per model"),
        Flag("--class-scores", "COLUMN", "+ one class's score, named after the class"),
        Flag("--value", "COLUMN", "+ results that are already scored, one per model; needs no truth"),
        Flag("--weight", "COLUMN", "a sampling weight per row"),
        Flag("--count", "COLUMN", "how many rows each row stands for"),
        Flag("--where", "CONDITION", "+ keep the rows that meet it, as in 'age>=30'"),
        Flag("--by", "COLUMN", "+ slice by it: age:45,55 or age:q4 or date:month or 'region*channel'"),
        Flag("--find-slices", "[COLUMN]", "+ search it for groups where the model is weak; alone, all columns"),
        Flag("--cluster", "COLUMN", "rows that share a value are not independent"),
    ],
    "several models": [
        Flag("--id", "COLUMN", "+ pairs rows; files are joined on it, and each later one is a model"),
        Flag("--model-column", "COLUMN", "names each row's model, in a long table"),
        Flag("--baseline", "MODEL", "the one to compare with (the first), or a saved .json"),
        Flag("--fold", "COLUMN", "+ each row's fold; metrics are means over folds"),
        Flag("--query", "COLUMN", "rank within each of its values"),
    ],
    "validation": [
        Flag("--reference", "CONDITION", "+ picks the development rows, as in sample=train; none pools all"),
        Flag("--unknown", "VALUE", "+ a truth that means not known yet"),
        Flag("--bands", "SCORE", "+ an edge of the score bands (deciles)"),
        Flag("--prevalence", "SHARE", "also give precision, NPV and net benefit at it", float),
    ],
    "meaning": [
        Flag("--task", "NAME", "binary, multiclass, multilabel or regression"),
        Flag("--positive", "LABEL", "the positive class"),
        Flag("--labels", "LABEL", "+ the classes, in order"),
        Flag("--lower-is-positive", "MODEL", "+ a model whose low scores mean positive"),
        Flag("--lower-is-better", "", "for values such as a latency"),
        Flag("--score-kind", "KIND", "+ logit, confidence, raw or probability; MODEL=KIND for one model"),
        Flag("--tags", "SEPARATOR", "between several labels in a cell, as in '|'"),
        Flag("--missing", "error|drop", "what to do with incomplete rows (error)"),
        Flag("--metrics", "NAME", "+ give only these; the first is the headline"),
    ],
    "cut-off": [
        Flag(
            "--cutoff",
            "RULE",
            "+ a number, a metric to maximise (f1, ks), or a constraint ('precision>=0.9'); MODEL=RULE for one model",
        ),
        Flag("--cost-fp", "COST", "the cost of a false alarm", float),
        Flag("--cost-fn", "COST", "the cost of a miss", float),
        Flag("--amount", "COLUMN", "multiplies each row's cost"),
    ],
    "intervals": [
        Flag("--confidence", "LEVEL", "or none (0.95)", level),
        Flag("--interval", "METHOD", "analytic or bootstrap (analytic)"),
        Flag("--resamples", "N", "for the bootstrap (1000)", int),
        Flag("--seed", "N", "for the bootstrap and cross-fitting (0)", int),
    ],
    "files": [
        Flag("--encoding", "NAME", "of text files, such as gb18030 (utf-8)"),
        Flag("--sheet", "NAME", "the sheet of a workbook"),
        Flag("--label-case", "fold|keep", "for labels that differ only by case"),
        Flag("--scheduler", "ADDRESS", "a Dask scheduler whose workers read the files"),
    ],
    "output": [
        Flag("--check", "RULE", "+ exit 1 unless it holds, as in 'roc_auc.low>=0.74'"),
        Flag("-o --output", "PATH", "+ save a .html, .md, .xlsx or .json report"),
        Flag("--errors", "PATH", "save the worst rows as .csv, .parquet or .xlsx"),
        Flag("--title", "TEXT", "of reports"),
        Flag("--lang", "en|zh", "the language of the screen and reports (en)"),
        Flag("--json", "", "print JSON instead of the screen"),
    ],
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        problem = message[0].upper() + message[1:]
        raise InputError(
            "{problem}. See tallymark --help.",
            "命令行参数有误（{problem}）。请参阅 tallymark --help。",
            problem=problem,
        )


class _Once(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, given: argparse.Namespace, value: object, flag: str | None = None
    ) -> None:
        if getattr(given, self.dest, value) != value:
            raise InputError(
                "{flag} was given twice, and takes one value. See tallymark --help.",
                "{flag} 出现了两次，但它只接受一个值。请参阅 tallymark --help。",
                flag=flag,
            )
        setattr(given, self.dest, value)


def language_in(words: list[str]) -> str:
    """Even of a command that cannot be parsed."""
    return "zh" if "--lang=zh" in words or ("--lang", "zh") in itertools.pairwise(words) else "en"


def every_flag() -> dict[str, list[Flag]]:
    """By their heading in --help, with those that analyses declare."""
    from tallymark.api.options import OF_ANALYSES

    declared = [
        Flag(f"--{name.replace('_', '-')}", each.placeholder, f"+ {each.meaning}") for name, each in OF_ANALYSES.items()
    ]
    return FLAGS | {"further tables": declared}


def _is_bare_search(word: str, after: str) -> bool:
    """A file's name after the flag is no column."""
    return word == "--find-slices" and (after.startswith("-") or os.path.isfile(after))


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
    for section, flags in every_flag().items():
        group = parser.add_argument_group(section)
        for names, placeholder, meaning, convert in flags:
            if placeholder:
                action = "append" if meaning.startswith("+") else _Once
                group.add_argument(*names.split(), metavar=placeholder, help=meaning, action=action, type=convert)
            else:
                group.add_argument(names, help=meaning, action="store_true")
    words = [f"{word}=" if _is_bare_search(word, after) else word for word, after in itertools.pairwise([*words, "-"])]
    given, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        raise InputError(
            "Unrecognized arguments: {words}. See tallymark --help.",
            "无法识别的参数：{words}。请参阅 tallymark --help。",
            words=" ".join(unknown),
        )
    found = vars(given)
    if "" in found.get("find_slices", ()):
        found["find_slices"] = True
    return found
