"""The compile policy: a kernel is a plain function, interpreted until loading Numba pays."""

from __future__ import annotations

import functools
import os
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # contiguous, and only read
Out = NDArray[Any]  # contiguous, and written to
Function = TypeVar("Function", bound=Callable[..., Any])

LOAD_SECONDS = 0.5
# One kernel takes about a microsecond per element interpreted, and a call usually runs a few of them.
SECONDS_PER_ELEMENT = 4e-6
MODES = ("auto", "interpret", "compile")

_mode = os.environ.get("TALLYMARK_KERNELS", "auto")
_seconds_interpreted = 0.0
_kernels: list[_Kernel] = []
_unregistered_helpers: list[Callable[..., Any]] = []
_lock = threading.Lock()
if hasattr(os, "register_at_fork"):  # A child must not inherit a compilation that is half done.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class _Kernel:
    __slots__ = ("dispatcher", "run", "source")

    def __init__(self, source: Callable[..., Any]) -> None:
        self.source = source
        self.dispatcher: Any = None
        self.run: Callable[..., Any] = self.interpret_or_compile

    def interpret_or_compile(self, *args: Any) -> Any:
        global _seconds_interpreted
        sizes = [arg.size for arg in args if isinstance(arg, np.ndarray)]
        elements = sizes[0] * sizes[-1] if hasattr(self.source, "crosses_arguments") else max(sizes)
        pays = _seconds_interpreted + elements * SECONDS_PER_ELEMENT >= LOAD_SECONDS
        if _mode == "compile" or (pays and _mode != "interpret"):
            _seconds_interpreted = LOAD_SECONDS
            return self.compile_and_run(args)
        started = time.perf_counter()
        with np.errstate(all="ignore"):
            result = self.source(*args)
        _seconds_interpreted += time.perf_counter() - started
        return result

    def compile_and_run(self, args: tuple[Any, ...]) -> Any:
        with _lock:
            from tallymark.kernels import numba_backend

            while _unregistered_helpers:
                numba_backend.register_helper(_unregistered_helpers.pop())
            self.run = self.dispatcher = numba_backend.add_signature(self.dispatcher, self.source, args)
        return self.dispatcher(*args)


def kernel(source: Function) -> Function:
    """Run `source` under the compile policy. Arguments are positional, and their annotations set the signature."""
    state = _Kernel(source)
    _kernels.append(state)

    @functools.wraps(source)
    def call(*args: Any) -> Any:
        run = state.run
        try:
            return run(*args)
        except TypeError:
            if run is not state.dispatcher:
                raise
        return state.compile_and_run(args)  # The dispatcher has not met these dtypes yet.

    return cast(Function, call)


def first_by_last(source: Function) -> Function:
    """Mark a kernel whose work is the product of the sizes of its first and last arrays."""
    source.crosses_arguments = True  # type: ignore[attr-defined]
    return source


def helper(source: Function) -> Function:
    """Let kernels call `source`."""
    _unregistered_helpers.append(source)
    return source


def set_mode(mode: str) -> str:
    """Always interpret, always compile, or choose by cost. Returns the mode that was in force."""
    global _mode
    if mode not in MODES:
        raise ValueError(f"The kernel mode must be one of {', '.join(MODES)}, but is {mode!r}.")
    previous, _mode = _mode, mode
    for state in _kernels:
        state.run = state.interpret_or_compile
    return previous
