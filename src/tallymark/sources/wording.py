"""What the messages about files share."""

from __future__ import annotations

MOST_NAMES = 40  # Columns or sheets in a list: enough that the user finds the one that was meant.


def reason(error: BaseException) -> str:
    """The first line of a library's error: the rest is advice for its own callers."""
    return str(error).strip().partition("\n")[0].rstrip(".")
