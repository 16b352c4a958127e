"""The compile policy: a primitive runs on NumPy until the time that its loop would have saved covers the cost."""

from __future__ import annotations

import functools
import os
import threading
import time
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeAlias, TypeVar, TypeVarTuple, cast

import numpy as np

Array = np.ndarray  # given to a primitive: contiguous, and only read
Out = np.ndarray  # contiguous, and written to
Function = TypeVar("Function", bound=Callable[..., object])
Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

# A helper takes single numbers from a loop, and whole arrays from a definition.
Floats = TypeVar("Floats", float, Array)
Words = TypeVar("Words", np.uint64, Array)
NumberOrArray: TypeAlias = Any  # where NumPy's stubs lose track of which, as they do at `np.int64(array)`

# Seconds to load Numba, to compile one loop, and to fetch one from the cache.
LOAD_COST, COMPILE_COST, FETCH_COST = 0.35, 0.35, 0.02
SHARE_SAVED = 0.7  # of NumPy's time, by a typical loop
MODES = ("auto", "interpret", "compile")

primitives: list[Primitive] = []
helpers: dict[Callable[..., object], Callable[..., object]] = {}  # each, and what a loop runs for it
numba_failure: Exception | None = None
"""Why Numba cannot be used, once that has come to light. Everything then stays on NumPy."""

_mode = os.environ.get("TALLYMARK_KERNELS", "auto")
_numba_is_loaded = False
_lock = threading.Lock()
if hasattr(os, "register_at_fork"):  # A child must not inherit a compilation that is half done.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class Primitive(Generic[*Arguments, Result]):
    """A definition, its loop, and the account of what the loop would have saved so far."""

    __slots__ = ("compiled", "counted_until", "definition", "is_uncached", "loop", "run", "saving")

    def __init__(self, definition: Callable[[*Arguments], Result]) -> None:
        self.definition = definition
        self.loop: Callable[..., object]  # set by `loop_of`
        self.compiled: Callable[[*Arguments], Result] | None = None
        self.run: Callable[[*Arguments], Result] = self.run_definition
        self.saving = self.counted_until = 0.0
        self.is_uncached = False

    def run_definition(self, *args: *Arguments) -> Result:
        if self.is_due() and (compiled := self.take_up_loop(args)) is not None:
            return compiled(*args)
        started = time.perf_counter()
        with np.errstate(all="ignore"):
            result = self.definition(*args)
        ended = time.perf_counter()
        # Time in which several threads ran the definition counts once.
        self.saving += SHARE_SAVED * (ended - max(started, self.counted_until))
        self.counted_until = ended
        return result

    def is_due(self) -> bool:
        if _mode == "interpret" or numba_failure is not None:
            return False
        if _mode == "compile":
            return True
        if _numba_is_loaded:
            return self.saving >= (COMPILE_COST if self.is_uncached else FETCH_COST)
        # Only Numba knows what its cache holds, so loading it has to pay even if that is nothing.
        return self.saving >= COMPILE_COST and sum(max(p.saving - COMPILE_COST, 0) for p in primitives) >= LOAD_COST

    def take_up_loop(self, args: tuple[*Arguments]) -> Callable[[*Arguments], Result] | None:
        """Fetch or compile the loop for the types of `args`. None if it is not to be had at the price."""
        global _numba_is_loaded, numba_failure
        with _lock:
            try:
                from tallymark.kernels import numba_backend

                _numba_is_loaded = True
                numba_backend.register_helpers(helpers)
                may_compile = _mode == "compile" or self.saving >= COMPILE_COST
                compiled = numba_backend.add_signature(self.compiled, self.loop, args, may_compile)
            except Exception as failure:  # Numba is absent, disabled, or not what `numba_backend` expects.
                numba_failure = failure
                return None
            self.is_uncached = compiled is None
            if compiled is not None:
                self.run = self.compiled = compiled
                self.saving = 0.0  # Other dtypes have to earn their own loop.
        return compiled


class PrimitiveFunction(Protocol[*Arguments, Result]):
    """A plain function, which is the quickest thing to call, that carries its primitive."""

    primitive: Primitive[*Arguments, Result]

    def __call__(self, *args: *Arguments) -> Result: ...


def primitive(definition: Callable[[*Arguments], Result]) -> PrimitiveFunction[*Arguments, Result]:
    """Run `definition` under the compile policy. Arguments are positional, and annotations set the signature."""
    state = Primitive(definition)
    primitives.append(state)

    @functools.wraps(definition)
    def call(*args: *Arguments) -> Result:
        run = state.run
        try:
            return run(*args)
        except TypeError:
            if run is not state.compiled:
                raise
        return state.run_definition(*args)  # The loop has not met these dtypes yet.

    function = cast("PrimitiveFunction[*Arguments, Result]", call)
    function.primitive = state
    return function


def loop_of(defined: PrimitiveFunction) -> Callable[[Function], Function]:
    """Declare the tuned form of a primitive. It runs compiled or not at all."""

    def declare(loop: Function) -> Function:
        defined.primitive.loop = loop
        return loop

    return declare


def helper(source: Function) -> Function:
    """Let loops call `source`. One that is written with operators alone also serves a definition, on whole arrays."""
    helpers[source] = source
    return source


def bits_of(value: float | Array) -> NumberOrArray:
    """A float's bits, once it is widened to 64, as an integer. Loops may call this too."""
    return np.asarray(value, np.float64).view(np.int64)


# Numba knows only this spelling, which older NumPy gets wrong for an array of one element.
helpers[bits_of] = lambda value: np.float64(value).view(np.int64)


def set_mode(mode: str) -> str:
    """Stay on NumPy ("interpret"), always compile, or choose by cost. Returns the mode that was in force."""
    global _mode
    if mode not in MODES:
        raise ValueError(f"The kernel mode must be one of {', '.join(MODES)}, but is {mode!r}.")
    previous, _mode = _mode, mode
    for state in primitives:
        state.run = state.run_definition if mode == "interpret" or state.compiled is None else state.compiled
    return previous
