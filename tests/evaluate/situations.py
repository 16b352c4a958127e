"""Arguments for each kind of evaluation, with two models, and how to cut them by row."""

import numpy as np
from support import binary_scores, noisy_labels


def situation(name, rows=240, seed=0):
    random = np.random.default_rng(seed)
    if name in ("scores", "tied scores"):
        truth, *scores = binary_scores(rows, seed, models=2)
        return {
            "task": "binary",
            "truth": truth,
            "score": dict(zip("ab", np.round(scores, 1 if "tied" in name else 15), strict=True)),
        }
    if name in ("regression", "outputs"):
        truth = random.normal(1e4, 3, (rows, 2) if name == "outputs" else rows)
        return {
            "task": "regression",
            "truth": truth,
            "pred": {model: truth + random.normal(0.3, 1, truth.shape) for model in "ab"},
        }
    if name == "multilabel":
        truth = random.random((rows, 3)) < 0.4
        return {
            "task": "multilabel",
            "truth": truth,
            "class_scores": {m: 0.3 * truth + 0.7 * random.random(truth.shape) for m in "ab"},
        }
    classes = 2 if name == "labels" else 4
    truth = random.integers(0, classes, rows)
    if name == "class scores":
        tables = {model: random.random((rows, 4)) + 0.4 * np.eye(4)[truth] for model in "ab"}
        scores = {model: table / table.sum(1, keepdims=True) for model, table in tables.items()}
        return {"task": "multiclass", "truth": truth, "class_scores": scores, "labels": range(4)}
    names = np.array(["丙", "a", "b", "乙"]) if name == "text" else np.arange(classes)
    preds = {model: names[noisy_labels(random, truth, classes)] for model in "ab"}
    return {"task": "binary" if name == "labels" else "multiclass", "truth": names[truth], "pred": preds}


SITUATIONS = [
    "scores",
    "tied scores",
    "labels",
    "classes",
    "text",
    "class scores",
    "multilabel",
    "regression",
    "outputs",
]
COLUMNS = ("truth", "pred", "score", "class_scores", "weight", "by", "cluster", "amount")


def rows_of(given, rows):
    """The columns alone, at some rows."""

    def cut(value):
        return {name: cut(item) for name, item in value.items()} if isinstance(value, dict) else value[rows]

    return {name: cut(value) for name, value in given.items() if name in COLUMNS}


def options_of(given):
    return {name: value for name, value in given.items() if name not in COLUMNS}


def one_model(given):
    return {name: value["a"] if isinstance(value, dict) and "a" in value else value for name, value in given.items()}
