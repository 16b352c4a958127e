"""Files of several batches give the one-call result, also when late rows change what the early ones suggested."""

import numpy as np
import polars as pl
import pytest
from support import assert_same, binary_scores, noisy_labels

import tallymark
from tallymark.engine import collector
from tallymark.engine.drivers.files import FileSource


@pytest.fixture(autouse=True)
def nothing_is_small(monkeypatch):
    monkeypatch.setattr(collector, "SMALL_BYTES", 0)
    monkeypatch.setattr(collector, "WORTH_HOLDING_BYTES", 0)


def write_parts(folder, frame, suffix):
    for at, part in enumerate(frame.iter_slices(len(frame) // 4)):
        getattr(part, f"write_{suffix}")(folder / f"part-{at}.{suffix}")
    return folder


def assert_same_but_for_files(streamed, whole, **tolerances):
    found = streamed.to_dict()
    assert found["assumptions"].pop(0).startswith("Read 4 file(s): ")
    assert_same(found, whole.to_dict(), **tolerances)


def late(first, last):
    return np.concatenate([np.resize(first, 900), np.resize(last, 100)])


TRUTH, SCORE = binary_scores(1000)
FRAMES = {
    "scores": {"y_true": TRUTH, "y_score": np.where(np.arange(1000) % 50, SCORE, np.nan)},
    "a score above 1": {"y_true": TRUTH, "y_score": late(SCORE, [7.0])},
    "a third class": {"y_true": late([0, 1], [2]), "y_pred": late([0, 1, 1], [2, 0])},
    "fractions": {"y_true": late([0, 1, 2], [2.5]), "y_pred": late([0.0, 1.0], [2.0])},
    "counts, then fractions": {"y_true": late(np.arange(50), [2.5]), "y_pred": late(np.arange(49.0), [2.0])},
    "a fractional prediction": {"y_true": TRUTH, "y_pred": late([0.0, 1.0], [0.5])},
    "nothing usable at first": {"y_true": TRUTH, "y_score": late([np.nan], SCORE)},
}


@pytest.mark.parametrize("name", FRAMES)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_parts_equal_the_frame(name, suffix, tmp_path):
    frame = pl.DataFrame(FRAMES[name] | {"g": np.arange(1000) // 300}).fill_nan(None)
    streamed, whole = (
        tallymark.evaluate(data=data, by="g", missing="drop") for data in (write_parts(tmp_path, frame, suffix), frame)
    )
    assert_same_but_for_files(streamed, whole, rtol=1e-10, atol=1e-12)


def wide_frame():
    random = np.random.default_rng(0)
    classes, level = random.integers(0, 5, 1000), random.normal(50, 9, 1000)
    columns = {"y": TRUTH, "s1": SCORE, "s2": binary_scores(1000, models=2)[2], "g": np.arange(1000) // 300}
    columns |= {name: np.array(list("abcde"))[noisy_labels(random, classes, 5)] for name in ("c", "c1", "c2")}
    columns |= {name: level + random.normal(size=1000) for name in ("r", "r1", "r2")}
    columns |= {name: noisy_labels(random, TRUTH * 1, 2) for name in ("t1", "t2", "t3")}
    columns |= {
        name: np.char.add(np.char.add(columns[own], "|"), columns["c"])
        for name, own in (("sets", "c1"), ("other sets", "c2"))
    }
    # Barely better than always saying 0: only the paired test can tell.
    columns["timid"] = TRUTH * (np.arange(1000) % 20 == 0)
    return pl.DataFrame(columns | {"w": random.uniform(0.5, 2, 1000)})


@pytest.mark.parametrize(
    ("given", "is_held"),
    [
        ({"truth": "c", "pred": ["c1", "c2"], "by": "g"}, False),
        ({"truth": "r", "pred": ["r1", "r2"], "weight": "w", "by": "g"}, False),
        ({"truth": ["r", "r1"], "pred": ["w", "r2"]}, False),
        ({"truth": ["y", "t1"], "pred": ["t2", "t3"]}, False),
        ({"truth": "y", "pred": "timid", "metrics": "accuracy"}, False),
        ({"truth": "y", "score": ["s1", "s2"], "metrics": ["brier", "f1", "ks"]}, False),
        ({"truth": "y", "score": "s1", "where": ["g>=2", "c!=a"], "by": "g"}, None),
        ({"truth": "c", "pred": ["c1", "c2"], "count": "g", "weight": "w"}, False),
        ({"truth": "sets", "pred": "other sets", "tags": "|", "by": "g"}, False),
        ({"truth": "y", "score": ["s1", "s2"]}, False),
        ({"truth": "y", "score": "s1", "cutoff": "f1"}, True),
        ({"truth": "c", "pred": "c1", "cluster": "w"}, True),
    ],
)
def test_a_second_pass_gives_what_rows_in_memory_do(given, is_held, tmp_path, monkeypatch):
    frame, passes, map_reduce = wide_frame(), [], FileSource.map_reduce
    monkeypatch.setattr(FileSource, "map_reduce", lambda *arguments: passes.append(1) or map_reduce(*arguments))
    streamed, whole = (tallymark.evaluate(data=data, **given) for data in (write_parts(tmp_path, frame, "csv"), frame))
    assert_same_but_for_files(streamed, whole, rtol=1e-9, atol=1e-12)
    assert not passes if is_held else len(passes) >= (1 if is_held is None else 2)


def test_a_late_word_turns_every_batch_into_text(tmp_path):
    frame = pl.DataFrame(
        {"y_true": late(["0", "1"], ["other"]), "a": late(["0", "1", "1"], ["1"]), "b": late(["1"], ["other"])}
    )
    streamed, whole = (
        tallymark.evaluate(pred=["a", "b"], data=data) for data in (write_parts(tmp_path, frame, "csv"), frame)
    )
    assert_same(streamed.to_dict()["comparisons"], whole.to_dict()["comparisons"], rtol=1e-9, atol=1e-12)
