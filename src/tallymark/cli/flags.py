"""The flags, which are `evaluate`'s arguments."""

import json
import shlex
from typing import Annotated, Any

import typer

from tallymark import __version__
from tallymark.cli import BAD_INPUT, CHECK_FAILED, OK, console

EXAMPLES = """\b
Examples:
  tallymark predictions.csv
  tallymark credit.csv --truth status --positive bad \\
      --score champion --score challenger --lower-is-positive champion \\
      --missing drop --by region --cost-fp 0.08 --cost-fn 0.6 \\
      --amount amount -o report.html
  tallymark gold.csv a.csv b.csv --id id --check 'delta.macro_f1>=-0.01'
  tallymark sales.parquet --truth sales --pred old --pred new --cluster store

Exit status: 0 done and all checks hold, 1 a check failed, 2 bad input or usage.
"""
app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _option(metavar: str, meaning: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=meaning, show_default=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        console.write(f"tallymark {__version__}")
        raise typer.Exit


Text, Texts, Number, Whole = str | None, list[str] | None, float | None, int | None


@app.command(epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
def tallymark(
    context: typer.Context,
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="CSV, TSV, Parquet, Arrow, JSON Lines or xlsx; a glob or folder; - for standard input.",
        ),
    ],
    truth: Annotated[
        Texts, _option("COLUMN", "True labels or values. Repeat for multilabel or several outputs.")
    ] = None,
    pred: Annotated[
        Texts, _option("COLUMN", "Predicted labels or values. Repeat for more models; the first is the baseline.")
    ] = None,
    score: Annotated[Texts, _option("COLUMN", "Scores or probabilities. Repeat for more models.")] = None,
    class_scores: Annotated[Texts, _option("COLUMN", "One class's score, named after it. Repeat for each.")] = None,
    id: Annotated[Text, _option("COLUMN", "Join the files on this column; each later file is a model.")] = None,
    task: Annotated[Text, _option("NAME", "binary, multiclass, multilabel or regression.")] = None,
    positive: Annotated[Text, _option("LABEL", "The positive class.")] = None,
    labels: Annotated[Texts, _option("LABEL", "The classes in order. Repeat for each.")] = None,
    lower_is_positive: Annotated[Texts, _option("MODEL", "A model whose low scores mean positive.")] = None,
    weight: Annotated[Text, _option("COLUMN", "A sampling weight per row.")] = None,
    by: Annotated[Texts, _option("COLUMN", "Slice by this column. Can be repeated.")] = None,
    cluster: Annotated[Text, _option("COLUMN", "Rows that share a value are not independent.")] = None,
    missing: Annotated[Text, _option("error|drop", "What to do with incomplete rows. Default: error.")] = None,
    metrics: Annotated[Texts, _option("NAME", "Give only these metrics; the first is the headline.")] = None,
    cutoff: Annotated[Text, _option("RULE", "A number, a metric to maximise (f1, ks), or 'precision>=0.9'.")] = None,
    cost_fp: Annotated[Number, _option("COST", "The cost of a false alarm, for the cheapest cut-off.")] = None,
    cost_fn: Annotated[Number, _option("COST", "The cost of a miss.")] = None,
    amount: Annotated[Text, _option("COLUMN", "Multiplies each row's cost.")] = None,
    confidence: Annotated[Text, _option("LEVEL", "Of the intervals, or none. Default: 0.95.")] = None,
    interval: Annotated[Text, _option("METHOD", "analytic or bootstrap. Default: analytic.")] = None,
    resamples: Annotated[Whole, _option("N", "For the bootstrap. Default: 1000.")] = None,
    seed: Annotated[Whole, _option("N", "For the bootstrap and cross-fitting. Default: 0.")] = None,
    check: Annotated[Texts, _option("RULE", "Exit 1 unless this holds, as in 'roc_auc.low>=0.74'.")] = None,
    output: Annotated[Texts, _option("PATH", "Save a .html, .md, .xlsx or .json report.", "--output", "-o")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of the screen.")] = False,
    lang: Annotated[Text, _option("en|zh", "The language of the screen and reports. Default: en.")] = None,
    encoding: Annotated[Text, _option("NAME", "Of text files, such as gb18030. Default: utf-8.")] = None,
    sheet: Annotated[Text, _option("NAME", "The sheet of a workbook.")] = None,
    label_case: Annotated[Text, _option("fold|keep", "For labels that differ only by case.")] = None,
    scheduler: Annotated[Text, _option("ADDRESS", "A Dask scheduler whose workers read the files.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> int:
    """Evaluate a model's predictions: metrics with intervals, whether a new model is better, where to cut, and where
    it fails. Columns with conventional names (y_true, y_pred, y_score) need no flags."""
    own = ("context", "files", "check", "output", "as_json", "version", "own")
    arguments = {name: value for name, value in locals().items() if name not in own and value is not None}
    return _evaluate(arguments | {"data": files}, check or [], output or [], as_json, context.obj)


def _evaluate(arguments: dict[str, Any], checks: list[str], outputs: list[str], as_json: bool, command: str) -> int:
    from tallymark.analysis.checks import parse_check
    from tallymark.analysis.cutoff_rules import number_or_nan
    from tallymark.api.entry import run
    from tallymark.sources import expand
    from tallymark.views.files import check_target

    if (level := arguments.get("confidence")) is not None:
        number = number_or_nan(level)
        arguments["confidence"] = None if level.lower() == "none" else number if number == number else level
    if "metrics" in arguments:
        arguments["metrics"] = [name.strip() for names in arguments["metrics"] for name in names.split(",")]
    arguments["also"] = tuple(parse_check(check).metric for check in checks)
    for path in outputs:
        check_target(path, [file for file in expand(arguments["data"]) if not isinstance(file, str)])
    with console.progress() as advance:
        result = run(arguments, command, advance)
        passed = bool(result.record_checks(*checks)) if checks else True
        for path in outputs:
            result.save(path)
    if as_json:
        console.write(json.dumps(result.to_dict(), ensure_ascii=False, allow_nan=False, indent=2), encoding="utf-8")
    else:
        console.show(result.report, result.lang)
    return OK if passed else CHECK_FAILED


def run_command(words: list[str]) -> int:
    """Run the command and return its exit status."""
    try:
        return int(app(words, prog_name="tallymark", standalone_mode=False, obj=shlex.join(["tallymark", *words])))
    except typer.TyperException as error:
        console.complain(f"{getattr(error, 'format_message', error.__str__)()} See tallymark --help.")
    except ValueError as error:
        from tallymark.api.spelling import as_flags, as_sentence

        console.complain(as_sentence(as_flags(str(error))))
    except OSError as error:
        console.complain(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
    except MemoryError:
        console.complain("There is not enough memory. Ask for fewer --metrics, or use a Dask --scheduler.")
    return BAD_INPUT
