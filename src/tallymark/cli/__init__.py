"""The command: flags and exit codes."""

from __future__ import annotations

import gc
import importlib
import json
import shlex
import signal
import sys
import traceback
from typing import Any

from tallymark.cli import console, flags

OK, CHECK_FAILED, BAD_INPUT, FAULT, INTERRUPTED = 0, 1, 2, 3, 130


def main() -> None:
    gc.set_threshold(200_000)  # Imports make many objects and no garbage; looking for it costs a tenth of a run.
    try:
        status = run_command(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception:  # Python's own status for this, 1, would read as a failed check.
        traceback.print_exc()
        status = FAULT
    gc.freeze()
    sys.exit(status)


def run_command(words: list[str]) -> int:
    """Run the command and return its exit status."""
    try:
        return _evaluate(flags.parse(words), shlex.join(["tallymark", *words]))
    except ValueError as error:
        from tallymark.api.spelling import as_flags, as_sentence

        console.complain(as_sentence(as_flags(str(error))))
    except OSError as error:
        console.complain(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
    except MemoryError:
        console.complain("There is not enough memory. Ask for fewer --metrics, or use a Dask --scheduler.")
    return BAD_INPUT


def _evaluate(arguments: dict[str, Any], command: str) -> int:
    from tallymark.analysis.checks import parse_check
    from tallymark.api.entry import run
    from tallymark.sources import expand
    from tallymark.views.files import check_target

    _let_ctrl_c_interrupt_reads()
    checks, outputs, as_json = arguments.pop("check", []), arguments.pop("output", []), arguments.pop("json", False)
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


def _let_ctrl_c_interrupt_reads() -> None:
    """Importing Polars installs a handler under which a wait for a pipe outlasts Ctrl-C."""
    importlib.import_module("polars")
    if hasattr(signal, "siginterrupt"):
        signal.siginterrupt(signal.SIGINT, True)
