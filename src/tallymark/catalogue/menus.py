"""What an evaluation gives when no metrics are named."""

from __future__ import annotations

from typing import NamedTuple

from tallymark.catalogue import metric_named
from tallymark.catalogue.record import Metric, Situation


class Menu(NamedTuple):
    headlines: list[Metric]  # the first that the most models can give
    defaults: list[Metric]
    on_screen: list[Metric]
    without_scores: list[Metric]  # These take the lines of the screen that metrics of scores leave free.

    @classmethod
    def of(cls, *names: str) -> Menu:
        return cls(*([metric_named(name) for name in each.split()] for each in names))


_SCORES = "roc_auc average_precision log_loss brier ece"
_AVERAGES = "macro_precision macro_recall macro_f1 weighted_f1 micro_f1 min_class_recall"
_OF_QUERIES = "ndcg@10 mrr map recall@10 precision@10 hit_rate@10 group_auc"
MENUS: dict[Situation, Menu] = {
    "positive": Menu.of(
        "roc_auc f1",
        "roc_auc ks gini average_precision accuracy precision recall f1 specificity npv fpr balanced_accuracy mcc "
        "kappa log_loss brier ece",
        "roc_auc ks average_precision accuracy precision recall f1 brier",
        "specificity mcc",
    ),
    "classes": Menu.of(
        "macro_f1",
        f"accuracy {_AVERAGES} balanced_accuracy mcc kappa {_SCORES}",
        "accuracy macro_precision macro_recall macro_f1 min_class_recall roc_auc log_loss ece",
        "",
    ),
    "multilabel": Menu.of(
        "macro_f1 roc_auc",
        f"accuracy {_AVERAGES} {_SCORES}",
        "accuracy macro_f1 micro_f1 roc_auc average_precision",
        "",
    ),
    "regression": Menu.of(
        "mae",
        "mae rmse mse r2 explained_variance median_ae wape mape bias max_error",
        "mae rmse r2 median_ae wape mape bias",
        "",
    ),
    "no_truth": Menu.of("mean_score", "mean_score flagged", "mean_score flagged", ""),
    "values": Menu.of("mean", "mean", "mean", ""),
    "queries": Menu.of("ndcg@10", _OF_QUERIES, _OF_QUERIES, ""),
}
_OF_A_TRUTH = (menu for situation, menu in MENUS.items() if situation != "no_truth")
EVERY_DEFAULT = tuple(dict.fromkeys(metric for menu in _OF_A_TRUTH for metric in menu.defaults))
