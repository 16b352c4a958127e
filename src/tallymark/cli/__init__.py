"""The command: flags and exit codes."""

from __future__ import annotations

import gc
import json
import os
import shlex
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from tallymark.cli import console, flags, startup
from tallymark.messages.errors import InputError
from tallymark.messages.message import FileName

Result = TypeVar("Result")
OK, CHECK_FAILED, BAD_INPUT, FAULT, INTERRUPTED = 0, 1, 2, 3, 130


def main() -> None:
    startup.collect_garbage_rarely()
    try:
        status = run_command(sys.argv[1:])
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)  # An orderly exit would wait for the work.
    except Exception:  # Python's own status for this, 1, would read as a failed check.
        traceback.print_exc()
        status = FAULT
    gc.freeze()
    sys.exit(status)


def run_command(words: list[str]) -> int:
    """Run the command and return its exit status."""
    startup.defer_unused_parts_of_numpy()
    try:
        arguments = flags.parse(words)
        return _evaluate(
            arguments,
            _as_typed(
                words, [*arguments["data"], *arguments.get("output", []), *filter(None, [arguments.get("errors")])]
            ),
        )
    except InputError as error:
        problem = error
    except OSError as error:
        reason = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}"
        problem = InputError("{reason}.", "读写失败（{reason}）。", reason=reason)
    except MemoryError:
        problem = InputError(
            "There is not enough memory. Ask for fewer {option.metrics}, or use a Dask {option.scheduler}.",
            "内存不足。请减少 {option.metrics}，或使用 Dask 的 {option.scheduler}。",
        )
    console.complain(problem.render(flags.language_in(words), as_flags=True))
    return BAD_INPUT


def _as_typed(words: list[str], paths: list[str]) -> str:
    """The command for reports, with its paths relative to the working folder."""
    relative = {
        flag + path: flag + FileName(path).relative for path in paths for flag in ("", "-o", "-o=", "--output=")
    }
    return shlex.join(["tallymark", *(relative.get(word, word) for word in words)])


def _evaluate(arguments: dict[str, Any], command: str) -> int:
    from tallymark.api.checks import parse_check
    from tallymark.api.entry import run
    from tallymark.catalogue import metric_named
    from tallymark.engine.options import between_commas
    from tallymark.sources import expand
    from tallymark.views.files import check_target

    checks, outputs, as_json = arguments.pop("check", []), arguments.pop("output", []), arguments.pop("json", False)
    if "metrics" in arguments:
        arguments["metrics"] = [name for names in arguments["metrics"] for name in between_commas(names)]
    for_checks = tuple(metric_named(parse_check(check).metric) for check in checks)
    for path in outputs:
        check_target(path, [file for file in expand(arguments["data"]) if not isinstance(file, str)])
    with_rows = None
    if (path := arguments.pop("errors", None)) is not None:
        from tallymark.api.worst_rows import saver

        with_rows = saver(path, [file for file in expand(arguments["data"]) if not isinstance(file, str)], outputs)
    with console.progress() as advance:
        result = _interruptible(lambda: run(arguments, command, advance, for_checks, with_rows))
        passed = bool(result.record_checks(*checks)) if checks else True
        for path in outputs:
            result.save(path)
    if as_json:
        console.write(json.dumps(result.to_dict(), ensure_ascii=False, allow_nan=False, indent=2), encoding="utf-8")
    else:
        console.show(result.report, result.lang)
    return OK if passed else CHECK_FAILED


def _interruptible(work: Callable[[], Result]) -> Result:
    """Work on another thread. A wait for a pipe or a long compiled loop would outlast Ctrl-C on this one."""
    outcome: Future[Result] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as failure:
            outcome.set_exception(failure)

    threading.Thread(target=attempt, daemon=True).start()
    while not wait([outcome], timeout=0.1).done:
        pass
    return outcome.result()
