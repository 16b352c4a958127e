"""Seeded random calls for every function that scikit-learn also has."""

import numpy as np
import scipy.sparse
from support import noisy_labels

RATES = ["precision_score", "recall_score", "f1_score", "fbeta_score", "jaccard_score"]


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def weights(random, rows):
    kind = pick(random, None, None, "float", "whole", "zeros")
    if kind is None:
        return None
    values = random.integers(1, 5, rows) if kind == "whole" else random.random(rows) + 0.1
    values[2:][random.random(rows - 2) < (0.2 if kind == "zeros" else 0)] = 0
    return values


def class_names(random, classes):
    kind = pick(random, "i8", "i8", "i4", "u1", "f8", "offset", "scattered", "text", "object")
    if kind in ("text", "object"):
        names = np.array([f"类{at:05}" for at in range(classes)])
        return names.astype(object) if kind == "object" else names
    if kind in ("offset", "scattered"):
        return np.arange(classes) * (2 if kind == "offset" else 10**12) - 1
    return np.arange(classes).astype(kind if classes < 200 else "i8")


def single_labels(random, rows, classes):
    names, truth = class_names(random, classes), random.integers(0, classes, rows)
    return names[truth], names[noisy_labels(random, truth, classes)], names


def indicators(random, rows, labels=4):
    table = random.random((rows, labels)) < 0.4
    table[0], table[1] = np.arange(labels) % 2, 1 - np.arange(labels) % 2
    return table.astype(pick(random, "i8", "?", "f8"))


def label_call(name, random, rows):
    options = {"sample_weight": weights(random, rows)}
    takes_tables = name in (*RATES, "accuracy_score", "zero_one_loss", "hamming_loss", "multilabel_confusion_matrix")
    takes_tables |= name in ("precision_recall_fscore_support", "classification_report")
    if multilabel := takes_tables and random.random() < 0.3:
        forms = np.asarray, scipy.sparse.csr_array, scipy.sparse.coo_matrix
        truth, pred = (pick(random, *forms)(indicators(random, rows).astype(int)) for _ in range(2))
        names = np.arange(4)
    else:
        classes = 2 if name == "class_likelihood_ratios" else pick(random, 2, 2, 3, 7, 40, 90)
        truth, pred, names = single_labels(random, rows, classes)
    some = random.permutation(names)[: max(2, len(names) - 1)]
    if name in (*RATES, "precision_recall_fscore_support"):
        averages = (
            ["macro", "micro", "weighted", None] + ["samples"] * 2 * multilabel + ["binary"] * 3 * (len(names) == 2)
        )
        options |= {"average": pick(random, *averages), "labels": pick(random, None, None, some)}
        options["zero_division"] = pick(random, "warn", 0, 1, 1 if name == "jaccard_score" else np.nan)
        if options["average"] == "binary":
            options["pos_label"] = pick(random, *names.tolist())
        if name in ("fbeta_score", "precision_recall_fscore_support"):
            options["beta"] = pick(random, 0.5, 2, 1.0)
    options |= {
        "accuracy_score": {"normalize": pick(random, True, False)},
        "zero_one_loss": {"normalize": pick(random, True, False)},
        "balanced_accuracy_score": {"adjusted": pick(random, True, False)},
        "confusion_matrix": {
            "labels": pick(random, None, some),
            "normalize": pick(random, None, None, "true", "pred", "all"),
        },
        "multilabel_confusion_matrix": {
            "labels": pick(random, None, some),
            "samplewise": bool(multilabel and random.random() < 0.5),
        },
        "cohen_kappa_score": {"labels": pick(random, None, some), "weights": pick(random, None, "linear", "quadratic")},
        "class_likelihood_ratios": {
            "labels": pick(random, None, some),
            "replace_undefined_by": pick(random, np.nan, 1.0),
        },
        "classification_report": {"labels": pick(random, None, some), "digits": pick(random, 2, 5)},
    }.get(name, {})
    if name == "classification_report":  # Text would show the last digit of a weighted support.
        options["output_dict"] = options["sample_weight"] is not None or pick(random, True, False)
    return (truth, pred), options


def scores_like(random, shape):
    scores = random.normal(size=shape)
    kind = pick(random, "distinct", "distinct", "tied", "few", "narrow", "whole", "float32", "sorted")
    return {
        "tied": lambda: scores.round(2),
        "few": lambda: scores.round(0),
        "narrow": lambda: np.where(random.random(shape) < 0.9, 0.5 + scores * 1e-13, scores * 1e9),
        "whole": lambda: (scores * 50).astype(np.int64),
        "float32": lambda: scores.astype(np.float32),
        "sorted": lambda: np.sort(scores, axis=0),
    }.get(kind, lambda: scores)()


def every_class(random, rows, classes):
    truth = (
        random.integers(0, classes, rows)
        if classes > 2
        else (random.random(rows) < pick(random, 0.5, 0.05, 0.9)).astype(int)
    )
    truth[:classes] = np.arange(classes)
    names = class_names(random, classes)
    return names[truth], names


def probabilities(random, rows, classes):
    table = random.integers(1, pick(random, 5, 10**9), (rows, classes))
    return table / table.sum(axis=1, keepdims=True)


def curve_call(name, random, rows):
    truth, names = every_class(random, rows, 2)
    options = {"sample_weight": weights(random, rows), "pos_label": pick(random, *names.tolist())}
    if name != "confusion_matrix_at_thresholds":
        # Which points are collinear depends on the last bit of a sum of fractional weights.
        exact = options["sample_weight"] is None or options["sample_weight"].dtype.kind == "i" or name != "roc_curve"
        options["drop_intermediate"] = exact and pick(random, True, False)
    return (truth, scores_like(random, rows)), options


def area_call(name, random, rows):
    kind = pick(random, "binary", "binary", "classes", "labels")
    options = {"sample_weight": weights(random, rows)}
    is_auc = name == "roc_auc_score"
    if kind == "binary":
        truth, names = every_class(random, rows, 2)
        options |= (
            {"max_fpr": pick(random, None, None, 0.1, 0.77)} if is_auc else {"pos_label": pick(random, *names.tolist())}
        )
        return (truth, scores_like(random, rows)), options
    options["average"] = pick(random, "macro", "weighted", "micro", None, "samples" if rows < 200 else "macro")
    if kind == "labels":
        options |= {"max_fpr": pick(random, None, None, 0.3)} if is_auc else {}
        return (indicators(random, rows), scores_like(random, (rows, 4))), options
    options |= {"multi_class": pick(random, "ovr", "ovo")} if is_auc else {}
    return (every_class(random, rows, 4)[0], probabilities(random, rows, 4)), options


def probability_call(name, random, rows):
    classes = pick(random, 2, 2, 5)
    truth, names = every_class(random, rows, classes)
    table, options = probabilities(random, rows, classes), {"sample_weight": weights(random, rows)}
    if classes == 2 and (name in ("hinge_loss", "top_k_accuracy_score") or random.random() < 0.7):
        table = table[:, 1]
        options |= {"pos_label": pick(random, *names.tolist())} if "brier" in name else {}
    options |= {
        "log_loss": {"normalize": pick(random, True, False), "labels": pick(random, None, names)},
        "brier_score_loss": {"scale_by_half": pick(random, "auto", True, False)},
        "top_k_accuracy_score": {"k": pick(random, 1, 2), "normalize": pick(random, True, False)},
    }.get(name, {})
    return (truth, table * 6 - 3 if name == "hinge_loss" else table), options


def row_call(name, random, rows):
    rows = min(rows, 300) if name != "coverage_error" else rows  # scikit-learn loops over rows in Python.
    options, scores = {"sample_weight": weights(random, rows)}, scores_like(random, (rows, 6))
    if "dcg" not in name:
        return (indicators(random, rows, 6), scores), options
    options |= {"k": pick(random, None, 2), "ignore_ties": len(np.unique(scores)) == scores.size}
    options |= {"log_base": pick(random, 2, 10)} if name == "dcg_score" else {}
    return (random.integers(0, 5, (rows, 6)), scores), options


def regression_call(name, random, rows):
    single = name == "max_error" or "deviance" in name or "tweedie" in name
    outputs = 1 if single else pick(random, 1, 1, 3, 150 if rows < 200 else 2)
    shape = (rows,) if outputs == 1 else (rows, outputs)
    truth = random.gamma(2, 5, shape) + 1
    pred = truth * random.lognormal(0, 0.3, shape)
    layout = pick(
        random,
        np.asarray,
        np.asfortranarray,
        lambda table: table.repeat(2, axis=0)[::2],
        lambda table: np.ceil(table).astype("i4"),
    )
    options = {} if name == "max_error" else {"sample_weight": weights(random, rows)}
    if not single:
        more = ["variance_weighted"] * (name in ("r2_score", "explained_variance_score")) + [random.random(outputs)] * (
            outputs > 1
        )
        options["multioutput"] = pick(random, "uniform_average", "raw_values", *more)
    options |= {"alpha": pick(random, 0.1, 0.5, 0.75)} if "pinball" in name else {}
    options |= {"power": pick(random, -1.5, 0, 1, 1.5, 2, 3)} if "tweedie" in name else {}
    return (layout(truth), layout(pred)), options


def auc_call(name, random, rows):
    return (np.sort(random.random(rows))[:: pick(random, 1, -1)], random.random(rows)), {}


def sweep_call(name, random, rows):
    """The metric is given by name, for each side to pass its own."""
    metric, params = pick(
        random,
        ("f1_score", {}),
        ("fbeta_score", {"beta": 2, "pos_label": 0, "zero_division": 1}),
        ("precision_score", {"average": "weighted", "zero_division": np.nan}),
        ("precision_recall_fscore_support", {"zero_division": 0}),
        ("precision_recall_fscore_support", {"average": "macro", "zero_division": 0}),
        ("accuracy_score", {"normalize": False}),
        ("balanced_accuracy_score", {"adjusted": True}),
        ("matthews_corrcoef", {}),
        ("cohen_kappa_score", {"weights": "linear", "labels": [1, 0]}),
        ("confusion_matrix", {"labels": [1, 0], "normalize": "true"}),
        ("multilabel_confusion_matrix", {}),
        ("class_likelihood_ratios", {"replace_undefined_by": 1.0}),
        ("recall_score", {"average": None, "labels": [0, 5], "zero_division": 0}),
        ("class_likelihood_ratios", {"labels": [1, 0]}),
        ("hamming_loss", {}),
        ("mean_absolute_error", {}),
    )
    truth = np.concatenate([[0, 1], random.integers(0, 2, rows - 2)])
    return (truth, random.normal(size=rows).round(0), metric), {
        "sample_weight": weights(random, rows),
        "metric_params": params,
    }


FAMILIES = {
    label_call: " ".join(RATES) + " precision_recall_fscore_support accuracy_score zero_one_loss hamming_loss "
    "balanced_accuracy_score matthews_corrcoef cohen_kappa_score class_likelihood_ratios confusion_matrix "
    "multilabel_confusion_matrix classification_report",
    curve_call: "roc_curve precision_recall_curve det_curve confusion_matrix_at_thresholds",
    area_call: "roc_auc_score average_precision_score",
    probability_call: "log_loss brier_score_loss d2_log_loss_score d2_brier_score hinge_loss top_k_accuracy_score",
    row_call: "coverage_error label_ranking_loss label_ranking_average_precision_score dcg_score ndcg_score",
    regression_call: "mean_absolute_error mean_squared_error root_mean_squared_error median_absolute_error max_error "
    "mean_absolute_percentage_error mean_squared_log_error root_mean_squared_log_error mean_pinball_loss r2_score "
    "explained_variance_score mean_tweedie_deviance mean_poisson_deviance mean_gamma_deviance d2_tweedie_score "
    "d2_pinball_score d2_absolute_error_score",
    auc_call: "auc",
    sweep_call: "metric_at_thresholds",
}
CALLS = {name: family for family, names in FAMILIES.items() for name in names.split()}
