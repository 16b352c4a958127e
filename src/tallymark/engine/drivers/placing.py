"""Place rows in rankings that stay on Dask's workers. Scores go to their ranges, and their ψ come back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from dask.delayed import Delayed

from tallymark.engine.drivers.exchange import Post, exchanged, job
from tallymark.engine.drivers.score_ranges import Bucket, Position, RangedScores
from tallymark.engine.source import Places
from tallymark.inference.ranking_influence import Ranking, Rule, of_some_rows
from tallymark.inputs.rows import Key
from tallymark.kernels.compiling import Array
from tallymark.tallies.ordering import sort_with_rows
from tallymark.tallies.scores import ScoreTally


class Route(NamedTuple):
    """Where a ranking is cut, and the bucket of each range from the top."""

    cuts: Array
    homes: list[int]


class Answerer(NamedTuple):
    position: Position
    shifts: dict[Rule, Array]
    totals: tuple[float, float]


class Piece(NamedTuple):
    """One partition's scores of one class in one range, ascending, and in the answer their ψ."""

    partition: int
    key: Key
    range: int
    is_positive: bool
    scores: Array
    values: Array | None = None


def placed(rankings: dict[Key, Ranking], asked: Sequence[Delayed]) -> list[Delayed]:
    """Each partition's `Places`, given the scores that it asks about."""
    homes: dict[object, int] = {}
    buckets: dict[int, Delayed] = {}
    answerers: dict[int, dict[tuple[Key, int], Answerer]] = defaultdict(dict)
    routes = {}
    for key, (tally, shifts, _) in rankings.items():
        ranges, positions = cast(RangedScores, tally).ranges, cast(RangedScores, tally).positions
        own = [homes.setdefault(each.bucket.key, len(homes)) for each in ranges]
        routes[key] = Route(np.array([each.ends[0] for each in ranges[-2::-1]]), own)
        for number, home in enumerate(own):
            buckets[home] = ranges[number].bucket
            answerers[home][key, number] = Answerer(positions[number], shifts, tally.totals()["weight"])
    deal = job(partial(_deal, routes))
    questions = exchanged([deal(number, scores) for number, scores in enumerate(asked)], len(homes))
    answers = [job(partial(_answer, answerers[home]))(buckets[home], pieces) for home, pieces in enumerate(questions)]
    return list(map(job(_places), exchanged(answers, len(asked))))


def _deal(routes: dict[Key, Route], partition: int, asked: dict[Key, ScoreTally]) -> Post:
    post: Post = defaultdict(list)
    for key, tally in asked.items():
        for number, scores in enumerate(tally.split_at(routes[key].cuts)):
            for is_positive, side in ((True, scores.positives), (False, scores.negatives)):
                if side.size:
                    post[routes[key].homes[number]].append(Piece(partition, key, number, is_positive, side.values))
    return dict(post)


def _answer(answerers: dict[tuple[Key, int], Answerer], bucket: Bucket, questions: list[Piece]) -> Post:
    by_range, post = defaultdict(list), defaultdict(list)
    for piece in questions:
        by_range[piece.key, piece.range].append(piece)
    for name, pieces in by_range.items():
        (position, shifts, totals), sizes = answerers[name], [len(piece.scores) for piece in pieces]
        is_positive = np.repeat([piece.is_positive for piece in pieces], sizes)
        scores = np.concatenate([piece.scores for piece in pieces])
        values = of_some_rows(position.tally_in(bucket), shifts, totals, is_positive, scores)
        for piece, own in zip(pieces, np.split(values, np.cumsum(sizes)[:-1]), strict=True):
            post[piece.partition].append(piece._replace(values=own))
    return dict(post)


def _places(answers: list[Piece]) -> Places:
    by_key: dict[Key, dict[bool, list[Piece]]] = defaultdict(lambda: defaultdict(list))
    for piece in sorted(answers, key=lambda piece: -piece.range):
        by_key[piece.key][piece.is_positive].append(piece)
    return {
        key: partial(_look_up, {side: _table(pieces) for side, pieces in sides.items()})
        for key, sides in by_key.items()
    }


def _table(pieces: list[Piece]) -> tuple[Array, Array]:
    return np.concatenate([each.scores for each in pieces]), np.concatenate([each.values for each in pieces])


def _look_up(tables: dict[bool, tuple[Array, Array]], is_positive: Array, scores: Array) -> Array:
    out = np.empty((len(scores), next(iter(tables.values()))[1].shape[1]))
    for side, (known, values) in tables.items():
        members = (is_positive == side).nonzero()[0]
        ordered, order = sort_with_rows(scores.take(members))  # Sorted values are found several times faster.
        out[members.take(order)] = values.take(known.searchsorted(ordered), axis=0)
    return out
