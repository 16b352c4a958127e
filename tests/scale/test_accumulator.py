import functools
import operator
import pickle

import numpy as np
import pytest
from evaluate.situations import SITUATIONS, one_model, options_of, rows_of, situation
from support import assert_same, binary_scores, slices_of

import tallymark
from tallymark.api import accumulator


@pytest.mark.parametrize("name", SITUATIONS)
@pytest.mark.parametrize("seed", range(4))
def test_any_split_order_and_merge_tree_gives_the_one_call_result(name, seed, monkeypatch):
    monkeypatch.setattr(accumulator, "BUFFERED_VALUES", 60)
    monkeypatch.setattr(accumulator, "BUFFERED_WITH_SCORES", 60)
    given, random = situation(name, seed=seed), np.random.default_rng(seed)
    given = given if seed == 3 else one_model(given)
    if seed % 2:
        given |= {"weight": random.integers(0, 4, 240) / 3, "by": {"g": random.choice(["x", "y", "z"], 240)}}
    if seed == 2:
        given["confidence"] = None
    # In order of truth, batches hold one class each and classes appear late.
    order = np.argsort(given["truth"].reshape(240, -1)[:, 0], kind="stable") if seed < 2 else random.permutation(240)
    parts = [tallymark.Accumulator(**options_of(given)) for _ in range(5)]
    for rows in np.split(order, np.sort(random.integers(0, 240, 14))):
        parts[random.integers(4)].update(**rows_of(given, rows))
    parts[0] = pickle.loads(pickle.dumps(parts[0]))
    while len(parts) > 1:
        parts.append(parts.pop(random.integers(len(parts))) + parts.pop(random.integers(len(parts))))
    merged, whole = parts[0].result().to_dict(), tallymark.evaluate(**given).to_dict()
    assert_same(merged, whole, rtol=1e-10, atol=1e-12)
    points = [
        [estimate["value"] for estimate in model.values()]
        for result in (merged, whole)
        for model in result["models"].values()
    ]
    assert_same(points[: len(points) // 2], points[len(points) // 2 :])


def test_a_training_loop_that_reuses_its_buffers():
    truth, score = binary_scores(100_000)
    running, actual, predicted = tallymark.Accumulator(task="binary", cutoff="f1"), np.empty(250, int), np.empty(250)
    for start in range(0, 100_000, 250):
        actual[:], predicted[:] = truth[start : start + 250], score[start : start + 250]
        running.update(actual, score=predicted)
    assert_same(
        running.result().to_dict(), tallymark.evaluate(truth, score=score, task="binary", cutoff="f1").to_dict()
    )
    running.reset()
    with pytest.raises(ValueError, match="no rows"):
        running.result()


@pytest.mark.parametrize(
    "batch",
    [
        {"truth": np.array([0, 2]), "score": np.array([0.1, 0.2])},
        {"truth": np.array([0, 1]), "score": np.array([0.1, np.nan])},
        {"truth": np.array([0, 1]), "score": np.array([0.1])},
        {"truth": np.array([0, 1]), "score": np.array([0.1, 0.2]), "weight": np.ones(2)},
        {"truth": np.array([0, 1]), "pred": np.array([0, 1])},
        {"truth": ["a", "b"], "score": [0.1, 0.2]},
    ],
)
def test_a_refused_batch_changes_nothing(batch):
    running, good = (
        tallymark.Accumulator(task="binary"),
        {"truth": np.array([0, 1, 1]), "score": np.array([0.3, 0.2, 0.9])},
    )
    running.update(**good)
    running.update(**good)
    with pytest.raises(ValueError):
        running.update(**batch)
    running.update(**good)
    assert (running.result().rows, running.result()["roc_auc"].value) == (9, 0.5)


def test_adding_leaves_both_sides_alone_and_needs_equal_options():
    first, second = tallymark.Accumulator(task="multiclass"), tallymark.Accumulator(task="multiclass")
    first.update(list("ab"), list("ab"))
    second.update(list("c"), list("c"))
    total = sum([first, second])
    total.update(["d"], ["d"])
    assert [side.result().rows for side in (first, second, total)] == [2, 1, 4]
    with pytest.raises(ValueError, match="confidence"):
        functools.reduce(operator.add, [first, tallymark.Accumulator(task="multiclass", confidence=0.9)])


@pytest.mark.parametrize(
    ("name", "options"), [("classes", {}), ("tied scores", {}), ("regression", {"metrics": ["mae", "r2"]})]
)
def test_it_keeps_tallies_alone(name, options):
    given, sizes = one_model(situation(name, 50_000)), []
    running = tallymark.Accumulator(**options_of(given), **options)
    for _ in range(2):
        for _ in range(4):
            running.update(**rows_of(given, slice(None)))
        sizes.append(len(pickle.dumps(running)))
    assert sizes[1] < sizes[0] + 100 and sizes[1] < (400_000 if name == "regression" else 5000)


def test_slices_may_be_missing_but_not_change_type():
    running = tallymark.Accumulator(task="binary")
    running.update([0, 1], score=[0.2, 0.7], by=["a", "b"])
    running.update([0, 1], score=[0.2, 0.7], by=[np.nan, np.nan])
    with pytest.raises(ValueError, match="one type"):
        running.update([0, 1], score=[0.2, 0.7], by=[1, 2])
    assert [part.value for part in slices_of(running.result())] == ["a", "b", None]


def test_class_scores_wait_until_every_class_has_appeared():
    running = tallymark.Accumulator(task="multiclass", confidence=None)
    for at in (2, 0, 1):
        running.update(["abc"[at]], class_scores=np.eye(3)[[at]])
    assert running.result()["accuracy"].value == 1


@pytest.mark.parametrize("metric", ["pinball@0.9", "poisson", "rmsle"])
def test_the_trivial_predictor_of_a_loss_needs_no_rows(metric):
    random = np.random.default_rng(0)
    truth, pred, weight = random.gamma(2, 3, (3, 70_000))
    running = tallymark.Accumulator("regression", metrics=metric)
    running.update(truth, pred, weight=weight)
    expected = tallymark.evaluate(truth, pred, weight=weight, metrics=metric).report.trivial
    assert running.result().report.trivial == pytest.approx(expected) and list(expected) == [metric]


@pytest.mark.parametrize("size", [7, 400])
def test_a_measure_is_cut_into_the_fifths_of_all_batches(size):
    random = np.random.default_rng(0)
    truth, score, dose = random.random(1200) < 0.4, random.random(1200), random.gamma(3, 2, 1200)
    running = tallymark.Accumulator(task="binary")
    for start in range(0, 1200, size):
        rows = slice(start, start + size)
        running.update(truth[rows], score=score[rows], by=dose[rows])
    expected = slices_of(tallymark.evaluate(truth, score=score, by=dose))
    assert len(expected) == 5 and slices_of(running.result()) == expected
