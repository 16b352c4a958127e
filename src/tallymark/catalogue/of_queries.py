"""Metrics of the ranking within each query, as trec_eval defines them."""

from collections.abc import Callable
from functools import partial
from typing import TypedDict

from tallymark.catalogue.of_rows import RANK
from tallymark.catalogue.record import ANY, QUERIES, TAGS, UNIT, Family, QueryMetric
from tallymark.formulas import row_ranking as f
from tallymark.kernels.compiling import Array
from tallymark.messages.message import Message


class _Arithmetic(TypedDict):
    of_ranking: Callable[[f.Ranked], Array]
    per_row: Callable[[Array, Array], Array]


def _measuring(of_ranking: Callable[[f.Ranked], Array]) -> _Arithmetic:
    return {"of_ranking": of_ranking, "per_row": partial(f.of_table, of_ranking)}


# fmt: off
GROUP_AUC = QueryMetric(
    "group_auc", None, "higher", UNIT, ("Group AUC", "分组 AUC"),
    ("The mean AUC within the queries that have both relevant and other rows.",
     "同时含有相关与不相关结果的各查询内 AUC 的平均值。"),
    **_measuring(f.auc_of), at_chance=0.5, aliases=("gauc",),
    undefined=Message("no query has both relevant and other rows", "没有同时含相关与不相关结果的查询"),
)
METRICS = (GROUP_AUC,)


def dcg(k: float) -> QueryMetric:
    return QueryMetric(
        "dcg", "dcg_score", "higher", ANY, ("DCG", "折损累计增益"),
        ("Relevance summed in ranked order, discounted by log rank.", "按名次的对数折损后的相关度之和。"),
        **_measuring(partial(f.dcg_at, int(k))), arguments={"k": int(k) or None}, situations=TAGS + QUERIES,
    )


def ndcg(k: float) -> QueryMetric:
    return QueryMetric(
        "ndcg", "ndcg_score", "higher", UNIT, ("NDCG", "NDCG"),
        ("DCG as a share of the best possible.", "归一化折损累计增益：DCG 与最优 DCG 之比。"),
        **_measuring(partial(f.ndcg_at, int(k))), arguments={"k": int(k) or None}, situations=TAGS + QUERIES,
    )


def mrr(k: float) -> QueryMetric:
    return QueryMetric(
        "mrr", None, "higher", UNIT, ("MRR", "MRR"),
        ("The mean of 1 over the rank of the first relevant row.", "平均倒数排名：第一个相关结果名次的倒数的平均值。"),
        **_measuring(partial(f.reciprocal_rank_at, int(k))),
    )


def mean_average_precision(k: float) -> QueryMetric:
    return QueryMetric(
        "map", None, "higher", UNIT, ("MAP", "MAP"),
        ("The mean over queries of the precision at each relevant row.",
         "各查询中每个相关结果所在位置的精确率的平均值。"),
        **_measuring(partial(f.average_precision_at, int(k))),
    )


def recall(k: float) -> QueryMetric:
    return QueryMetric(
        "recall", None, "higher", UNIT, ("Recall", "召回率"),
        ("The share of a query's relevant rows that are in its top k.", "各查询的相关结果中位于前 k 名的比例。"),
        **_measuring(partial(f.recall_at, int(k))),
    )


def precision(k: float) -> QueryMetric:
    return QueryMetric(
        "precision", None, "higher", UNIT, ("Precision", "精确率"),
        ("The relevant rows in a query's top k, over k.", "各查询前 k 名中的相关结果数除以 k。"),
        **_measuring(partial(f.precision_at, int(k))),
    )


def hit_rate(k: float) -> QueryMetric:
    return QueryMetric(
        "hit_rate", None, "higher", UNIT, ("Hit rate", "命中率"),
        ("The share of queries with a relevant row in their top k.", "前 k 名中含有相关结果的查询占比。"),
        **_measuring(partial(f.hit_at, int(k))),
    )
# fmt: on


FAMILIES = (
    Family("dcg", dcg, RANK, example=5, default=0),
    Family("ndcg", ndcg, RANK, example=10, default=0),
    Family("mrr", mrr, RANK, example=10, default=0),
    Family("map", mean_average_precision, RANK, example=10, default=0),
    Family("recall", recall, RANK, example=10),
    Family("precision", precision, RANK, example=10),
    Family("hit_rate", hit_rate, RANK, example=10),
)
