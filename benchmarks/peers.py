"""The other libraries, each given its own preferred container before the clock starts."""

import numpy as np
import polars as pl
import polars_ds
import rapidstats.metrics as rapid
import scors

RAPIDSTATS_FIELDS = {
    "accuracy_score": "acc",
    "balanced_accuracy_score": "balanced_accuracy",
    "f1_score": "fbeta",
    "fnr_score": "fnr",
    "fpr_score": "fpr",
    "jaccard_score": "threat_score",
    "matthews_corrcoef": "mcc",
    "npv_score": "npv",
    "precision_score": "precision",
    "recall_score": "tpr",
    "specificity_score": "tnr",
}
RAPIDSTATS = {
    "average_precision_score": rapid.average_precision,
    "brier_score_loss": rapid.brier_loss,
    "ks_score": rapid.max_ks,
    "mean_squared_error": rapid.mean_squared_error,
    "r2_score": rapid.r2,
    "roc_auc_score": rapid.roc_auc,
    "root_mean_squared_error": rapid.root_mean_squared_error,
}
SCORS = {"average_precision_score": scors.average_precision, "roc_auc_score": scors.roc_auc}
POLARS_DS = {
    "log_loss": polars_ds.query_log_loss,
    "matthews_corrcoef": polars_ds.query_mcc,
    "max_error": polars_ds.query_l_inf,
    "mean_absolute_error": polars_ds.query_l1,
    "mean_absolute_percentage_error": polars_ds.query_mape,
    "mean_squared_error": polars_ds.query_l2,
    "mean_squared_log_error": polars_ds.query_msle,
    "r2_score": polars_ds.query_r2,
    "roc_auc_score": polars_ds.query_roc_auc,
    "weighted_absolute_percentage_error": lambda truth, pred: polars_ds.query_mape(truth, pred, weighted=True),
}


def peers_of(function, args, options):
    """Calls that give the same answer, by library. They cover one output, or two classes coded 0 and 1."""
    weight = options.get("sample_weight")
    if (
        len(args) != 2
        or set(options) - {"sample_weight"}
        or not all(isinstance(arg, np.ndarray | pl.Series) for arg in args)
    ):
        return {}
    truth, pred = map(np.ascontiguousarray, args)
    is_binary = truth.dtype.kind in "iub" and truth.min() == 0 and truth.max() == 1
    if truth.ndim + pred.ndim > 2 or not (is_binary or truth.dtype.kind == "f"):
        return {}
    series = [pl.Series(truth.astype(bool) if is_binary else truth), pl.Series(pred)]
    weights = {} if weight is None else {"sample_weight": pl.Series(weight)}
    calls = {}
    if function in RAPIDSTATS_FIELDS:
        flags = [column.cast(pl.Boolean) for column in series]
        calls["rapidstats"] = lambda: getattr(rapid.confusion_matrix(*flags, **weights), RAPIDSTATS_FIELDS[function])
    if function in RAPIDSTATS and (weight is None or function in SCORS):
        calls["rapidstats"] = lambda: RAPIDSTATS[function](*series, **weights)
    if function in SCORS:
        labels, weights = truth.astype(np.uint8), None if weight is None else weight.astype(pred.dtype)
        calls["scors"] = lambda: SCORS[function](labels, pred, weights=weights)
    if function in POLARS_DS and weight is None:
        frame = pl.DataFrame({"truth": truth.astype(np.uint32) if is_binary else truth, "pred": pred})
        query = POLARS_DS[function]("truth", "pred")
        calls["polars-ds"] = lambda: frame.select(query).item()
    return calls
