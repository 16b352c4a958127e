"""Everything that touches Numba. Whatever goes wrong here, from the import on, leaves the primitives on NumPy."""

from __future__ import annotations

import functools
import hashlib
import inspect
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numba
from llvmlite import binding
from numba.extending import overload

if TYPE_CHECKING:
    from numba.core.compiler import CompileResult
    from numba.core.types import Type

# No `parallel`: it kills forked children. No `fastmath`: it erases NaN checks and reorders sums.
OPTIONS = {"nogil": True, "error_model": "numpy"}
SCALARS = {"int": numba.int64, "float": numba.float64, "bool": numba.boolean}


def register_helpers(helpers: dict[Callable[..., object], Callable[..., object]]) -> None:
    """Takes them out of `helpers`, since each is registered once."""
    while helpers:
        _register(*helpers.popitem())


def _register(called: Callable[..., object], body: Callable[..., object]) -> None:
    options = {"error_model": "numpy", "forceinline": True}
    overload(called, jit_options=options, strict=False)(lambda *types: body)


def add_signature(dispatcher: Any, loop: Callable[..., object], args: tuple[object, ...], may_compile: bool) -> Any:
    """Teach a loop's dispatcher (None at first) the types of `args`. Returns it, or None if that takes compiling."""
    if numba.config.DISABLE_JIT:
        raise RuntimeError("NUMBA_DISABLE_JIT is set.")
    parameters = inspect.signature(loop).parameters.values()
    signature = tuple(_type_of(arg, parameter.annotation) for arg, parameter in zip(args, parameters, strict=True))
    if dispatcher is None:
        dispatcher = numba.njit(**OPTIONS)(loop)
    if signature not in dispatcher.overloads:
        twin = _named_for_cache(loop, signature)
        if not (may_compile or _is_cached(twin)):
            return None
        dispatcher.add_overload(_compile(twin, signature))
        dispatcher.disable_compile()
    return dispatcher


def _type_of(arg: Any, annotation: str) -> Type:
    if annotation in SCALARS:
        return SCALARS[annotation]
    if arg is None:
        return numba.types.none
    # Declaring inputs read-only lets one signature serve writable and read-only arrays.
    return numba.types.Array(numba.from_dtype(arg.dtype), arg.ndim, "C", readonly=not annotation.startswith("Out"))


def _named_for_cache(loop: Callable[..., object], signature: tuple[Type, ...]) -> types.FunctionType:
    """A copy under a name of its own for each signature: processes that share an index file can cross entries."""
    twin = types.FunctionType(loop.__code__, loop.__globals__, loop.__name__, None, loop.__closure__)
    identity = repr((signature, _names_within(loop), _environment()))
    twin.__qualname__ = f"{loop.__name__}_{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    return twin


def _names_within(function: Callable[..., object]) -> list[object]:
    """Loops that one factory made differ only in the functions that they close over."""
    return [function.__name__, *(_names_within(cell.cell_contents) for cell in function.__closure__ or ())]


def _is_cached(twin: types.FunctionType) -> bool:
    try:
        folder = numba.njit(cache=True, **OPTIONS)(twin).stats.cache_path
    except RuntimeError:  # No folder is writable.
        return False
    return any(Path(folder).glob(f"*{twin.__qualname__}*"))


def _compile(twin: types.FunctionType, signature: tuple[Type, ...]) -> CompileResult:
    try:
        compiled = numba.njit(signature, cache=True, **OPTIONS)(twin)
    except Exception:  # An unwritable or damaged cache raises almost anything; a real fault raises again below.
        compiled = numba.njit(signature, **OPTIONS)(twin)
    return compiled.overloads[signature]


@functools.cache
def _environment() -> tuple[str, ...]:
    """What else machine code depends on. Numba itself does not notice a change to a helper in another file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    cpu = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    versions = numba.__version__, sys.version
    return hashlib.sha256(sources).hexdigest(), *versions, str(numba.config.BOUNDSCHECK), *cpu
