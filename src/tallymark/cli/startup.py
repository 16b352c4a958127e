"""Settings that shorten the command's run. A library could not make them, as they concern the whole process."""

from __future__ import annotations

import gc
import importlib.util
import sys

NEVER_USED = ("f2py", "testing", "ctypeslib", "polynomial", "fft")


def collect_garbage_rarely() -> None:
    """Imports make many objects and no garbage; looking for it costs a tenth of a run."""
    gc.set_threshold(200_000)


def defer_unused_parts_of_numpy() -> None:
    """SciPy touches every part of NumPy as it loads, which would import them all and cost a sixth of a run."""
    import numpy

    for name in NEVER_USED:
        if name not in vars(numpy) and (spec := importlib.util.find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)
