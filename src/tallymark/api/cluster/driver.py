"""The client's side: survey the partitions, tally them, and leave what is large on the workers."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import dask
from distributed import Client

from tallymark import sources
from tallymark.analysis.options import Options
from tallymark.analysis.plan import make_plan
from tallymark.analysis.shape import Plan
from tallymark.analysis.study import Requests, Study, nothing_left
from tallymark.api.arguments import Arguments, Named, inferred, select
from tallymark.api.cluster import partitions
from tallymark.api.cluster.partitions import Reading
from tallymark.api.cluster.ranges import leave_scores_on_workers, outlined, task
from tallymark.api.files import Files, first_layout
from tallymark.inputs.complaints import OptionError
from tallymark.inputs.labels import is_text
from tallymark.tallies.labels import LabelTally
from tallymark.tallies.ledger import EVERYTHING, Group, merge_ledgers

CONNECT_SECONDS = 5
WORKER_SECONDS = 60
FAN_IN = 8


class Partitions:
    """The rows, which only workers read."""

    def __init__(self, sources: list[Any], reading: Reading) -> None:
        self.sources, self.reading = sources, reading
        self.plan: Plan | None = None

    def each(self, work: Callable[..., Any], **fixed: Any) -> list[Any]:
        work = task(partial(work, reading=self.reading, **fixed))
        return [work(source, number) for number, source in enumerate(self.sources)]

    def at_hand(self, group: Group) -> None:
        return None

    def variances(self, requests: Requests) -> partitions.Variances:
        return _reduced(partitions.add_variances, self.each(partitions.variances, plan=self.plan, requests=requests))


def _reduced(join: Callable[[list[Any]], Any], parts: list[Any]) -> Any:
    while len(parts) > 1:
        parts = [task(join)(parts[start : start + FAN_IN]) for start in range(0, len(parts), FAN_IN)]
    return dask.compute(parts[0])[0]


@contextlib.contextmanager
def _connected(address: str | None) -> Iterator[None]:
    """Without an address, Dask's current client or its local threads do the work."""
    if address is None:
        yield
        return
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise ValueError(
            f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, or check the address."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise ValueError(f"The scheduler at {address!r} has no workers. Start some with `dask worker`.") from None
        yield


def _of_frame(frame: Any, given: Arguments, options: Options) -> tuple[Partitions, list[str]]:
    names = {str(name): name for name in frame.columns}
    given, notes = inferred(given, list(names), "the data")
    selection = select(given, list(names))
    if not all(isinstance(source, Named) for source in selection.values()):
        raise OptionError("With a Dask frame, every argument must name its columns. Add arrays to the frame first.")
    needed = list(dict.fromkeys(names[name] for source in selection.values() for name in source))
    return Partitions(list(frame[needed].to_delayed()), Reading(selection, options, None)), notes


@contextlib.contextmanager
def study_on_cluster(data: Any, given: Arguments, options: Options, scheduler: str | None) -> Iterator[Study]:
    if options.interval == "bootstrap":
        raise ValueError("interval='bootstrap' needs all scores on one machine. Use interval='analytic' on a cluster.")
    if wanting := [metric for metric in options.asked if metric.needs_rows("regression")]:
        raise ValueError(f"{wanting[0].name} needs all rows on one machine. Leave it out on a cluster.")
    if isinstance(data, Files):
        parts = [dask.delayed(part, traverse=False) for part in data.table.parts]
        rows, notes = Partitions(parts, Reading(data.selection, options, first_layout(data, options))), data.notes
    else:
        rows, notes = _of_frame(data, given, options)
    with _connected(scheduler):
        study = _study(rows, options)
        if isinstance(data, Files) and rows.reading.layout is not None:
            notes = [*data.table.notes(rows.reading.layout), *notes]
            tallies = [tally for tally in study.ledger[EVERYTHING].values() if isinstance(tally, LabelTally)]
            sources.check_label_case(
                (label for tally in tallies if is_text(tally.labels) for label in tally.labels), data.table.label_case
            )
        study.notes = notes
        yield study


def _study(rows: Partitions, options: Options) -> Study:
    while (overview := _reduced(partitions.join_overviews, rows.each(partitions.look_at))).wider:
        rows.reading = rows.reading._replace(layout=overview.wider)
    shape, survey, losses, _ = overview
    if survey is None:
        raise nothing_left(losses)
    rows.plan = make_plan(survey, shape, options)
    ledgers = list(dask.persist(*rows.each(partitions.tally, plan=rows.plan)))
    ledger = _reduced(merge_ledgers, [task(outlined)(part) for part in ledgers])
    leave_scores_on_workers(ledger, ledgers)
    return Study(options, shape, survey, rows.plan, ledger, rows, losses)
