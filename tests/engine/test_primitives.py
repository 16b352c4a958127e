"""Both forms of every primitive give the same bits, and the compiled one is taken up only when it pays."""

import decimal
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from support import binary_scores, noisy_labels

import tallymark
from tallymark import metrics
from tallymark.kernels import compiling, numba_backend, threads
from tallymark.kernels.logarithm import log_ratio_beyond, relative_gap

SIZES = (2, 127, 129, 1000, 2 * threads.CHUNK + 77)


def labels_work(random, rows):
    weight = random.random(rows)
    for classes, dtype in ((2, "i8"), (7, "f8"), (300, "i8")):
        truth = random.integers(0, classes, rows)
        pred = noisy_labels(random, truth, classes)
        for spell in (lambda codes, dtype=dtype: codes.astype(dtype), lambda codes: codes * 10**12 - 5):
            for sample_weight in (None, weight):
                metrics.f1_score(spell(truth), spell(pred), average=None, sample_weight=sample_weight)
                metrics.confusion_matrix(spell(truth), spell(pred), sample_weight=sample_weight)
    metrics.accuracy_score(random.integers(0, 5000, rows).astype("U5"), pred.astype("U5"))
    for spoilt in (np.nan, 0.5):
        with pytest.raises(ValueError):
            metrics.accuracy_score(np.append(truth[1:] % 2, spoilt), pred % 2 * 1.0)


def scores_work(random, rows):
    truth, weight = np.arange(rows) % 2, random.lognormal(0, 2, rows)
    normal = random.normal(size=rows)
    for scores in (normal, normal.round(1), normal.round(0).astype("f4"), 0.5 + normal * 1e-14):
        for sample_weight in (None, weight):
            for function in (metrics.roc_auc_score, metrics.average_precision_score, metrics.roc_curve):
                function(truth, scores, sample_weight=sample_weight)
    with pytest.raises(ValueError):
        metrics.roc_auc_score(truth, np.append(normal[1:], np.inf))
    metrics.auc(np.sort(normal), weight)
    metrics.top_k_accuracy_score(np.arange(rows) % 5, random.normal(size=(rows, 5)).round(), labels=range(5))


def errors_work(random, rows):
    for shape, weight in (((rows,), None), ((rows, 3), random.random(rows))):
        truth = random.lognormal(0, 9, shape)
        pred = truth * random.lognormal(0, random.choice([1e-9, 0.1, 5], shape))
        for name in (
            "squared_error",
            "absolute_error",
            "absolute_percentage_error",
            "pinball_loss",
            "squared_log_error",
        ):
            getattr(metrics, f"mean_{name}")(truth, pred, sample_weight=weight)
        metrics.explained_variance_score(truth, pred, sample_weight=weight)
    for power in (1, 1.5, 2):
        metrics.d2_tweedie_score(truth[:, 0] * (weight > 0.2) ** (power < 2), pred[:, 0], power=power)
    metrics.max_error(truth[:, 0], pred[:, 0])
    metrics.mean_squared_error(2**60 + np.arange(rows), 2**60 + np.arange(rows)[::-1])
    with pytest.raises(ValueError):
        metrics.max_error(truth[:, 0], np.append(np.nan, pred[1:, 0]))


def evaluation_work(random, rows):
    truth, first, second = binary_scores(rows + 40, models=2)
    given = {"truth": truth, "score": {"a": first, "b": second.round(1)}, "by": random.integers(0, 3, rows + 40)}
    tallymark.evaluate(**given, interval="bootstrap", resamples=37)
    tallymark.evaluate(**given, weight=random.random(rows + 40), metrics="f1")
    running = tallymark.Accumulator(task="binary")
    for start in range(0, 40, 10):
        running.update(truth[start : start + 10], score=first[start : start + 10])
    with pytest.raises(ValueError):
        running.update(truth[:2], score=np.array([0.5, np.nan]))


def bits(value):
    if isinstance(value, tuple):
        return [bits(item) for item in value]
    if isinstance(value, float):
        return value.hex()
    if isinstance(value, np.ndarray):  # A NaN's sign and payload mean nothing.
        return (np.where(np.isnan(value), np.nan, value) if value.dtype.kind == "f" else value).tobytes()
    return value


def running_both(state, compared):
    def run(*args):
        state.compiled = numba_backend.add_signature(state.compiled, state.loop, args, may_compile=True)
        copies = [arg.copy() if isinstance(arg, np.ndarray) else arg for arg in args]
        with np.errstate(all="ignore"):
            defined, tuned = state.definition(*copies), state.compiled(*args)
        assert bits(defined) == bits(tuned), state.loop
        if defined is not False and defined != -1:  # Having given up, a primitive owes nothing more.
            for own, other in zip(copies, args, strict=True):
                assert bits(own) == bits(other), state.loop
        compared.add(state)
        return tuned

    return run


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_both_forms_of_every_primitive_give_the_same_bits(monkeypatch):
    """Every call that this work makes of a primitive runs in both forms, and their results and arrays are compared."""
    monkeypatch.setenv("TALLYMARK_THREADS", "1")
    tallymark.Accumulator(task="binary")  # Has imported every primitive.
    numba_backend.register_helpers(compiling.helpers)
    compared = set()
    for state in compiling.primitives:
        monkeypatch.setattr(state, "run", running_both(state, compared))
    for rows in SIZES:
        for work in (labels_work, scores_work, errors_work, evaluation_work):
            work(np.random.default_rng(rows), rows)
    assert compared == set(compiling.primitives)


def test_the_logarithm_agrees_with_exact_arithmetic():
    random = np.random.default_rng(0)
    below = np.ldexp(random.uniform(1, 2, 3000), random.integers(-1000, 1000, 3000))
    above = np.concatenate(
        [below[:2000] * random.lognormal(0, np.repeat([1e-12, 1e-4, 0.3, 2], 500)), random.permutation(below)[2000:]]
    )
    with decimal.localcontext(prec=60):
        exact = [float((decimal.Decimal(a) / decimal.Decimal(b)).ln()) for a, b in zip(above, below, strict=True)]
    gap = relative_gap(above - below, below)
    np.testing.assert_allclose(gap + log_ratio_beyond(gap, above, below), exact, rtol=5e-16)


@pytest.mark.parametrize("truth", [5e-324, 3e-308, 1e-300, 1.0, 1.4, 1e300, sys.float_info.max])
@pytest.mark.parametrize("ratio", [1.0, 1 - 2e-9, 0.7, 1e-3, 1 + 2e-9, 1.45, 1e5, 1e308])
def test_logarithmic_losses_keep_their_digits_over_the_whole_range_of_floats(truth, ratio):
    pred = min(max(truth * ratio, 5e-324), sys.float_info.max)
    with decimal.localcontext(prec=700):
        y, p = decimal.Decimal(truth), decimal.Decimal(pred)
        exact = {
            metrics.mean_gamma_deviance: 2 * ((p / y).ln() + y / p - 1),
            metrics.mean_poisson_deviance: 2 * (y * (y / p).ln() - y + p),
            metrics.mean_squared_log_error: ((1 + p) / (1 + y)).ln() ** 2,
        }
    for function, value in exact.items():
        if value < 1e307:
            assert function([truth], [pred]) == pytest.approx(float(value), rel=1e-13, abs=1e-322), function


def in_new_process(code, tmp_path, **environment):
    setup = """
        import sys
        import numpy as np
        from tallymark import metrics
        from tallymark.kernels import compiling, sums

        state, values = sums.squared.primitive, np.arange(600_000.0)

        def call(having_saved):
            state.saving = having_saved
            assert metrics.mean_squared_error(values[:9], values[:9] + 2) == 4
            print("compiled" if state.compiled else "loaded" if "numba" in sys.modules else "numpy")
        """
    run = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(setup) + code],
        capture_output=True,
        text=True,
        env={"NUMBA_CACHE_DIR": str(tmp_path)} | environment,
    )
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout.split()


def test_a_loop_is_taken_up_once_its_saving_covers_the_cost(tmp_path):
    assert in_new_process("call(0.6); call(0.8)", tmp_path) == ["numpy", "compiled"]
    with_numba_loaded = "compiling.set_mode('compile'); metrics.max_error([1.0], [2.0]); compiling.set_mode('auto')\n"
    assert in_new_process(with_numba_loaded + "call(0.01); call(0.05)", tmp_path) == ["loaded", "compiled"]
    uncached = in_new_process(with_numba_loaded + "call(0.05); call(0.3); call(0.4)", tmp_path / "empty")
    assert uncached == ["loaded", "loaded", "compiled"]


def test_a_loop_of_calls_ends_up_compiled(tmp_path):
    code = "while not state.compiled: metrics.mean_squared_error(values, values)\nprint(state.run is state.compiled)"
    assert in_new_process(code, tmp_path) == ["True"]


@pytest.mark.parametrize(
    ("breakage", "environment"),
    [
        ("", {"NUMBA_DISABLE_JIT": "1"}),
        ("sys.modules['numba'] = None", {}),
        ("import numba; del numba.core.dispatcher._DispatcherBase.add_overload", {}),
        ("import numba; del numba.core.dispatcher._DispatcherBase.disable_compile", {}),
    ],
)
def test_everything_runs_on_numpy_if_numba_cannot(breakage, environment, tmp_path):
    code = (
        f"{breakage}\nprint(metrics.roc_auc_score(values % 2, values), state.compiled, bool(compiling.numba_failure))"
    )
    printed = in_new_process(code, tmp_path, TALLYMARK_KERNELS="compile", **environment)
    assert printed == [str(0.5 + 1 / 600_000), "None", "True"]
