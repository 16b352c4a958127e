"""Send pieces from every Dask task to every other, in rounds, so that the tasks do not grow as the pairs do."""

from __future__ import annotations

import itertools
import operator
import uuid
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import dask
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.utils import ensure_dict

WAYS = 8  # that a task's pieces are split in one round

Post = dict[int, list[Any]]  # pieces, by the number of their destination


def job(function: Callable[..., object]) -> Callable[..., Delayed]:
    """Fixed arguments belong in `function`: Dask would otherwise search them, and rebuild their tuples."""
    return dask.delayed(function, pure=False, traverse=False)


def exchanged(posts: Sequence[Delayed], count: int) -> list[Delayed]:
    """For each of so many destinations, the list of its pieces. Each of `posts` gives a `Post`."""
    # As one layer, the graph is shared. Each delayed call would list all the calls before it.
    name, tasks = f"exchange-{uuid.uuid4().hex}", dict(ensure_dict(job(list)(list(posts)).dask))

    def add(function: Callable[[Any], object], keys: object) -> Hashable:
        tasks[key := (name, len(tasks))] = (function, keys)
        return key

    def routed(keys: list[Hashable], destinations: range) -> list[Hashable]:
        if len(destinations) == 1:
            return [add(partial(_delivered, destinations[0]), keys)]
        step = -(-len(destinations) // WAYS)
        shares = [destinations[start : start + step] for start in range(0, len(destinations), step)]
        splits, found = [add(partial(_split, shares), key) for key in keys], []
        for place, share in enumerate(shares):
            pieces = [add(operator.itemgetter(place), split) for split in splits]
            if len(share) > 1:  # Joining as many as it was split into keeps a task's load the same.
                pieces = [add(_joined, pieces[at : at + len(shares)]) for at in range(0, len(pieces), len(shares))]
            found += routed(pieces, share)
        return found

    keys = routed([post.key for post in posts], range(count))
    graph = HighLevelGraph.from_collections(name, tasks)
    return [Delayed(key, graph, layer=name) for key in keys]


def _split(shares: list[range], post: Post) -> list[Post]:
    return [{number: post[number] for number in share if number in post} for share in shares]


def _joined(posts: list[Post]) -> Post:
    return {number: _delivered(number, posts) for number in set(itertools.chain(*posts))}


def _delivered(number: int, posts: list[Post]) -> list[Any]:
    return [piece for post in posts for piece in post.get(number, ())]
