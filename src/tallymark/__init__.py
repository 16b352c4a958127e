"""Evaluate a model's predictions.

Names load on first use, so that a metric call imports NumPy and little else.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tallymark import metrics, plot
    from tallymark.api.accumulator import Accumulator
    from tallymark.api.entry import choose_cutoff, evaluate
    from tallymark.api.evaluation import Evaluation
    from tallymark.api.loading import load
    from tallymark.api.matrix import from_counts
    from tallymark.api.scoring import scorer
    from tallymark.catalogue.custom import count_metric, row_metric
    from tallymark.messages.errors import InputError, UndefinedMetricWarning
    from tallymark.records import Estimate

__version__ = "0.1.0"
__all__ = [
    "Accumulator",
    "Estimate",
    "Evaluation",
    "InputError",
    "UndefinedMetricWarning",
    "choose_cutoff",
    "count_metric",
    "evaluate",
    "from_counts",
    "load",
    "metrics",
    "plot",
    "row_metric",
    "scorer",
]

_HOMES = {
    "Accumulator": "api.accumulator",
    "Estimate": "records",
    "Evaluation": "api.evaluation",
    "InputError": "messages.errors",
    "UndefinedMetricWarning": "messages.errors",
    "choose_cutoff": "api.entry",
    "count_metric": "catalogue.custom",
    "row_metric": "catalogue.custom",
    "evaluate": "api.entry",
    "from_counts": "api.matrix",
    "load": "api.loading",
    "scorer": "api.scoring",
}


def __getattr__(name: str) -> Any:
    if name in ("metrics", "plot"):
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
