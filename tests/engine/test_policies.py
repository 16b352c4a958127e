"""Threads, forks and the compile cache never change a bit."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tallymark.kernels import threads

SETUP = """
import numpy as np
from tallymark import metrics

random = np.random.default_rng(0)
truth, score, weight = random.integers(0, 2, 700_000), random.random(700_000), random.random(700_000)


def bits(_=None):
    return [metrics.roc_auc_score(truth, score, sample_weight=weight).hex(), metrics.r2_score(weight, score).hex()]
"""
exec(SETUP, scope := {})
bits = scope["bits"]


def in_new_process(code="print(*bits())", **environment):
    environment = os.environ | {"TALLYMARK_KERNELS": "compile"} | environment
    run = subprocess.run(
        [sys.executable, "-c", SETUP + code], capture_output=True, text=True, env=environment, timeout=240
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.split()


def test_eight_threads_at_once_from_a_cold_start():
    code = "from multiprocessing.pool import ThreadPool\nprint(*sum(ThreadPool(8).map(bits, range(8)), []))"
    assert in_new_process(code) == bits() * 8


def test_one_thread(monkeypatch):
    expected = bits()
    for variable in ("TALLYMARK_THREADS", "OMP_NUM_THREADS"):
        with monkeypatch.context() as patch:
            patch.setenv(variable, "1")
            assert threads.thread_count() == 1
            assert bits() == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_children_of_a_process_that_has_used_threads():
    code = "import multiprocessing as m\nbits()\nprint(*sum(m.get_context('fork').Pool(2).map(bits, range(2)), []))"
    assert in_new_process(code) == bits() * 2


def test_truncated_cache(tmp_path):
    assert in_new_process(NUMBA_CACHE_DIR=str(tmp_path)) == bits()
    files = sorted(tmp_path.rglob("*.nbc"))[::2] + sorted(tmp_path.rglob("*.nbi"))[1::2]
    assert len(files) > 2
    for path in files:
        path.write_bytes(path.read_bytes()[:40])
    assert in_new_process(NUMBA_CACHE_DIR=str(tmp_path)) == bits()


def test_unwritable_cache(tmp_path):
    (blocked := tmp_path / "a file").touch()  # Even root cannot make a folder under a file.
    only_there = {"NUMBA_CACHE_DIR": str(blocked / "cache"), "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    assert in_new_process(**only_there) == bits()


def test_the_thread_cap_reaches_the_file_reader(tmp_path):
    (path := tmp_path / "predictions.csv").write_text("y_true,y_pred\n0,0\n1,0\n1,1\n")
    code = f"import tallymark\ntallymark.evaluate(data={str(path)!r})\nimport polars\nprint(polars.thread_pool_size())"
    assert in_new_process(code, TALLYMARK_THREADS="1", TALLYMARK_KERNELS="auto") == ["1"]


def test_reading_ahead_keeps_the_order_and_raises_in_turn():
    def items():
        yield from range(50)
        raise KeyError("the end")

    seen = []
    with pytest.raises(KeyError, match="the end"):
        seen.extend(threads.read_ahead(items()))
    assert seen == list(range(50))


def test_nested_work_finishes_and_the_first_failure_is_raised():
    def inner(outer):
        return sum(threads.map_threads(lambda item: item * outer, range(20)))

    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda _: threads.map_threads(inner, range(20)), range(4)))
            == [[190 * n for n in range(20)]] * 4
        )
    with pytest.raises(KeyError, match="5"):
        threads.map_threads(lambda item: item < 5 or {}[item], range(50))
