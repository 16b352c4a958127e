"""What the command writes to the terminal."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from tallymark.analyses.report import Report

PATIENCE_SECONDS = 1.0  # Shorter work shows no progress bar.


def write(text: str, encoding: str | None = None) -> None:
    """Print a line. A reader that has closed the pipe is no error."""
    if sys.stdout is None:
        return
    data = f"{text}\n".encode(encoding or sys.stdout.encoding or "utf-8", "backslashreplace")
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains as it exits.


def show(report: Report, lang: str) -> None:
    from tallymark.views.terminal import render

    color = _is_terminal(sys.stdout) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    write(render(report, lang, color=color))


def complain(message: str) -> None:
    from tallymark.display.text import printable

    if sys.stderr is not None:
        print(f"tallymark: {printable(message)}", file=sys.stderr)


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


@contextlib.contextmanager
def progress() -> Iterator[Callable[[float], None] | None]:
    """Gives a function that takes the share read so far, if standard error is a terminal."""
    if not _is_terminal(sys.stderr):
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("Reading", total=None)

    def advance(share: float) -> None:
        bar.update(task, description="Reading" if share < 1 else "Evaluating", total=1.0, completed=min(share, 0.99))

    delay = threading.Timer(PATIENCE_SECONDS, bar.start)
    delay.start()
    try:
        yield advance
    finally:
        delay.cancel()
        delay.join()
        if bar.live.is_started:
            bar.stop()
