"""Files become batches of named, typed columns.

A reader for each format yields raw chunks; `part` types them by the table's layout. Names load on first use, so that
`columns` and `expand` cost no import of Polars.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from tallymark.kernels.threads import cap_threads_of_polars
from tallymark.sources import columns
from tallymark.sources.layout import Layout, Retype, Wanted, with_settled_layout
from tallymark.sources.paths import expand

if TYPE_CHECKING:
    from tallymark.sources.case import check_label_case
    from tallymark.sources.join import join_tables
    from tallymark.sources.opening import open_table
    from tallymark.sources.part import Batch, Part
    from tallymark.sources.table import Table

_HOMES = {
    "Batch": "part",
    "Part": "part",
    "Table": "table",
    "check_label_case": "case",
    "join_tables": "join",
    "open_table": "opening",
}

__all__ = [
    "Batch",
    "Layout",
    "Part",
    "Retype",
    "Table",
    "Wanted",
    "check_label_case",
    "columns",
    "expand",
    "join_tables",
    "open_table",
    "with_settled_layout",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    cap_threads_of_polars()
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
