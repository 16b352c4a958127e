"""The keywords that overloads share, so that each spells out only the one that decides its result.

Only type checkers import this module.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol, TypedDict

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._options import ClassLabel, MultiClass, WarnFor, ZeroDivision


class HasArray(Protocol):
    def __array__(self) -> object: ...


# Weights are narrower than `ArrayLike` here, which would let a misspelt string through.
OverOutputs = Literal["uniform_average"] | Sequence[float] | HasArray
OverVariances = OverOutputs | Literal["variance_weighted"]


class Weighted(TypedDict, total=False):
    sample_weight: ArrayLike | None


class RateKeywords(Weighted, total=False):
    labels: ArrayLike | None
    pos_label: ClassLabel | None
    zero_division: ZeroDivision


class FscoreSupportKeywords(RateKeywords, total=False):
    beta: float
    warn_for: WarnFor


class ReportKeywords(Weighted, total=False):
    labels: ArrayLike | None
    target_names: ArrayLike | None
    digits: int
    zero_division: ZeroDivision


class RocAucKeywords(Weighted, total=False):
    max_fpr: float | None
    multi_class: MultiClass
    labels: ArrayLike | None


class AveragePrecisionKeywords(Weighted, total=False):
    pos_label: ClassLabel | None


class PinballKeywords(Weighted, total=False):
    alpha: float


class VarianceKeywords(Weighted, total=False):
    force_finite: bool
