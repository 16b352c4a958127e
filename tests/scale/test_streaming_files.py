"""Files of several batches give the one-call result, also when late rows change what the early ones suggested."""

import numpy as np
import polars as pl
import pytest
from support import assert_same, binary_scores

import tallymark


def write_parts(folder, frame, suffix):
    for at, part in enumerate(frame.iter_slices(len(frame) // 4)):
        getattr(part, f"write_{suffix}")(folder / f"part-{at}.{suffix}")
    return folder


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
    assert_same(streamed.to_dict(), whole.to_dict(), rtol=1e-10, atol=1e-12)
