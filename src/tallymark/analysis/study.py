"""What reading leaves behind for the analysis, and the loop that gathers it batch by batch."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from tallymark.analysis.class_names import positive_class
from tallymark.analysis.cleaning import NO_LOSSES, Cleaned, Losses
from tallymark.analysis.limits import WEIGHT_RANGE, check_slices
from tallymark.analysis.options import Options
from tallymark.analysis.readers import arranged
from tallymark.analysis.shape import Plan, Shape
from tallymark.analysis.survey import Survey
from tallymark.analysis.tallying import slices_of, tally_dropped, tally_rows
from tallymark.catalogue.scores import AVERAGE_PRECISION, ROC_AUC
from tallymark.inference.row_variance import Request, variances
from tallymark.inputs.rows import CLUSTER, TRUTH, Rows
from tallymark.tallies.ledger import EVERYTHING, SIZE, Group, Ledger, Size, bytes_in, merge_ledgers

Requests = dict[Group, dict[Any, Request]]
UNMERGED_BYTES, UNMERGED_LEDGERS = 100_000_000, 64


class RowSource(Protocol):
    """Access to the rows after they have been tallied."""

    def at_hand(self, group: Group) -> Rows | None:
        """A group's rows, if they are all on this machine."""

    def variances(self, requests: Requests) -> dict[Group, dict[Any, float]]: ...


@dataclass
class LocalRows:
    rows: Rows

    def at_hand(self, group: Group) -> Rows | None:
        return self.rows if group == EVERYTHING else slices_of(self.rows).get(group)

    def variances(self, requests: Requests) -> dict[Group, dict[Any, float]]:
        present = {group: rows for group in requests if (rows := self.at_hand(group)) is not None}
        return {group: variances(rows, requests[group]) for group, rows in present.items()}


@dataclass
class Study:
    options: Options
    shape: Shape
    survey: Survey
    plan: Plan
    ledger: Ledger
    rows: RowSource | None
    losses: Losses = NO_LOSSES
    notes: list[str] = field(default_factory=list)
    command: str = ""

    def __post_init__(self) -> None:
        if self.size.weight < WEIGHT_RANGE[0]:
            raise ValueError(f"The weights add up to less than {WEIGHT_RANGE[0]:g}. Multiply them by a constant.")
        for column in self.shape.having("by"):
            check_slices(sum(group[0] == column for group in self.ledger), column)

    @property
    def size(self) -> Size:
        return self.ledger[EVERYTHING][SIZE]

    @cached_property
    def positive(self) -> Any:
        """The positive class, or None."""
        return positive_class(self.survey.columns[TRUTH], self.options) if self.plan.task == "binary" else None

    def gave_labels(self, model: str) -> bool:
        """Whether the user passed predicted labels, as opposed to scores that labels follow from."""
        return ("pred", model) in self.shape.titles and model not in self.plan.scoring_preds

    def tally(self, model: str, kind: str, index: int = 0, group: Group = EVERYTHING) -> Any:
        return self.ledger[group].get((model, kind, index))

    def at_hand(self, group: Group = EVERYTHING) -> Rows | None:
        return None if self.rows is None else self.rows.at_hand(group)


def keeps_rows(shape: Shape, options: Options, task: str | None) -> bool:
    """Whether the answer needs rows side by side, which no tally can give back."""
    if task is None or CLUSTER in shape.titles or (options.rule is not None and options.rule.tuned):
        return True
    if any(metric.needs_rows(task) for metric in options.asked):
        return True
    ranks_classes = task == "multiclass" and shape.having("class_scores") and options.wants(ROC_AUC, AVERAGE_PRECISION)
    return options.confidence is not None and bool(len(shape.models) > 1 or TRUTH in shape.widths or ranks_classes)


def tally_batch(batch: Cleaned, plan: Plan, options: Options) -> Ledger:
    ledger = tally_rows(arranged(batch.kept, plan, options), plan, options, in_memory=False) if len(batch.kept) else {}
    return ledger if batch.dropped is None else ledger | tally_dropped(batch.dropped, plan)


def join_batches(batches: list[Cleaned]) -> Cleaned:
    kept = [batch.kept for batch in batches if len(batch.kept)] or [batches[0].kept]
    dropped = [batch.dropped for batch in batches if batch.dropped is not None]
    losses = Losses.merge([batch.losses for batch in batches if batch.losses is not NO_LOSSES])
    return Cleaned(Rows.concatenate(kept), Rows.concatenate(dropped) if dropped else None, losses)


def study_of_rows(batch: Cleaned, shape: Shape, survey: Survey, plan: Plan, options: Options) -> Study:
    """The one-batch case."""
    rows = arranged(batch.kept, plan, options)
    ledger = tally_rows(rows, plan, options, in_memory=True)
    if batch.dropped is not None:
        ledger |= tally_dropped(batch.dropped, plan)
    return Study(options, shape, survey, plan, ledger, LocalRows(rows), batch.losses)


def nothing_left(losses: Losses) -> ValueError:
    if losses.dropped:
        columns = ", ".join(f"{title} ({count:,})" for title, count in losses.missing_in)
        return ValueError(f"No row is left once those with missing values are dropped: {columns}. Check those columns.")
    return ValueError(
        "Every row has a weight of zero." if losses.weightless else "There are no rows. Pass at least one."
    )


def with_ledger(ledgers: list[Ledger], ledger: Ledger) -> list[Ledger]:
    """Add to a list whose first ledger is merged. Merging only once the rest outgrows it keeps the work linear."""
    ledgers = [*ledgers, merge_ledgers([ledger])]
    merged, *rest = map(bytes_in, ledgers)
    if sum(rest) > max(4 * merged, UNMERGED_BYTES) or (len(rest) >= UNMERGED_LEDGERS and sum(rest) > merged):
        return [merge_ledgers(ledgers)]
    return ledgers
