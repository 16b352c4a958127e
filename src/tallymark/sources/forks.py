"""Polars' threads do not survive a fork, and a child that uses them waits for ever."""

from __future__ import annotations

import os

from tallymark.messages.errors import InputError

_first_user: list[int] = []  # the process that started them


def refuse_forked_process() -> None:
    """Call it before any work that takes Polars' threads."""
    if not _first_user:
        _first_user.append(os.getpid())
    elif _first_user[0] != os.getpid():
        raise InputError(
            "This process was forked from one that had already read a file, and Polars would hang in it. "
            "Start workers with multiprocessing.get_context('spawn'), or pass arrays.",
            "本进程由已读取过文件的进程 fork 而来，Polars 在其中会卡死。"
            "请用 multiprocessing.get_context('spawn') 启动工作进程，或直接传入数组。",
        )
