"""Everything that touches Numba. Importing this module is what costs half a second."""

from __future__ import annotations

import functools
import hashlib
import inspect
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.extending import register_jitable

# No `parallel`: it kills forked children. No `fastmath`: it erases NaN checks and reorders sums.
OPTIONS = {"nogil": True, "error_model": "numpy"}
SCALARS = {"int": numba.int64, "float": numba.float64, "bool": numba.boolean}


def register_helper(source: Callable[..., Any]) -> None:
    register_jitable(error_model="numpy", forceinline=True)(source)


def add_signature(dispatcher: Any, source: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    """Teach a kernel's dispatcher (None at first) the types of `args`, and return it."""
    parameters = inspect.signature(source).parameters.values()
    signature = tuple(_type_of(arg, parameter.annotation) for arg, parameter in zip(args, parameters, strict=True))
    if dispatcher is None:
        dispatcher = numba.njit(**OPTIONS)(source)
    if signature not in dispatcher.overloads:
        dispatcher.add_overload(_compile(source, signature))
        dispatcher.disable_compile()
    return dispatcher


def _type_of(arg: Any, annotation: str) -> Any:
    if annotation in SCALARS:
        return SCALARS[annotation]
    if arg is None:
        return numba.types.none
    # Declaring inputs read-only lets one signature serve writable and read-only arrays.
    return numba.types.Array(numba.from_dtype(arg.dtype), arg.ndim, "C", readonly=not annotation.startswith("Out"))


def _compile(source: Any, signature: tuple[Any, ...]) -> Any:
    """Compile one signature under a cache name of its own: processes that share an index file can cross entries."""
    twin = types.FunctionType(source.__code__, source.__globals__, source.__name__, None, source.__closure__)
    closure = [cell.cell_contents.__name__ for cell in source.__closure__ or ()]
    identity = repr((signature, closure, _environment()))
    twin.__qualname__ = f"{source.__name__}_{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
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
    return hashlib.sha256(sources).hexdigest(), numba.__version__, str(numba.config.BOUNDSCHECK), *cpu
