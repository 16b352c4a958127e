"""Kinds of input on which metric code goes wrong. The answers come from exact arithmetic."""

import decimal
import enum
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from tallymark import metrics as m
from tallymark.formulas import quantiles

CELLS = [1, 1, 0, 0], [1, 0, 1, 0]  # tp, fn, fp, tn


def exact_r2(truth, pred):
    truth, pred = ([Fraction(value) for value in column.tolist()] for column in (truth, pred))
    mean = sum(truth) / len(truth)
    return float(1 - sum((a - b) ** 2 for a, b in zip(truth, pred, strict=True)) / sum((a - mean) ** 2 for a in truth))


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_integers_do_not_wrap_or_round(dtype, kernel_mode):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    truth, pred = np.array([high, high - 3, high - 9], dtype), np.array([high - 1, high, high - 9], dtype)
    assert (m.max_error(truth, pred), m.median_absolute_error(truth, pred), m.mean_error(truth, pred)) == (3, 1, 2 / 3)
    assert m.r2_score(truth, pred) == pytest.approx(exact_r2(truth, pred), rel=1e-14)
    assert m.max_error(np.array([low], dtype), np.array([high], dtype)) == float(high - low)
    assert m.roc_auc_score([1, 0, 0], np.array([high, high - 1, low], dtype)) == 1
    assert m.precision_recall_curve([1, 0, 0], np.array([high, high - 1, low], dtype))[2].tolist() == [
        low,
        high - 1,
        high,
    ]
    assert m.auc(np.array([high, high - 1, high - 3], dtype), [1, 1, 1]) == 3
    assert m.f1_score(truth, pred, average="macro", zero_division=0) == 0.25


@pytest.mark.parametrize("dtype", ["?", "u1", "i4", "f2", "f4"])
def test_weights_of_any_dtype_add_up(dtype):
    weight = np.full(3000, 100, dtype)
    total = 3000 * float(weight[0])
    assert m.accuracy_score(np.ones(3000), np.ones(3000), sample_weight=weight, normalize=False) == total
    assert m.confusion_matrix_at_thresholds(np.ones(3000), np.ones(3000), sample_weight=weight)[3] == total


def test_integer_weights_beyond_float_precision_stay_exact():
    weight = np.array([2**61 + 1, 2**61 + 2, 5])
    assert m.confusion_matrix([0, 0, 1], [0, 0, 1], sample_weight=weight).tolist() == [[2**62 + 3, 0], [0, 5]]
    with pytest.raises(ValueError, match="int64"):
        m.confusion_matrix([0, 0, 1], [0, 0, 1], sample_weight=2 * weight)


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_narrow_floats_are_summed_in_float64(dtype):
    tenths = np.full((700_000, 3), 0.1, dtype)
    assert m.mean_absolute_error(0 * tenths, tenths) == pytest.approx(float(tenths[0, 0]), rel=1e-12)
    assert m.brier_score_loss(np.zeros(700_000), tenths[:, 0]) == pytest.approx(float(tenths[0, 0]) ** 2, rel=1e-12)


@pytest.mark.parametrize("value", [0.1, 1e9 + 0.1, 3e-200])
@pytest.mark.parametrize("weight", [None, [0.3, 0.7, 0.1]])
def test_constant_truth_follows_the_finite_rule(value, weight):
    truth = [value] * 3
    for score in (m.r2_score, m.d2_absolute_error_score, m.d2_tweedie_score, m.explained_variance_score):
        assert score(truth, truth, sample_weight=weight) == 1
        assert score(truth, [value, 2 * value, value], sample_weight=weight) == 0


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e12), (1e-170, 0), (1e170, 0), (1e-3, 1e6)])
def test_offsets_and_extreme_units_cost_no_digits(scale, offset):
    random = np.random.default_rng(0)
    truth = random.normal(size=300)
    truth, pred = truth * scale + offset, (truth + random.normal(size=300)) * scale + offset
    assert m.r2_score(truth, pred) == pytest.approx(exact_r2(truth, pred), abs=1e-13)
    assert m.root_mean_squared_error([0, 0], [3 * scale, 3 * scale]) == pytest.approx(3 * scale, rel=1e-15, abs=0)


def test_one_huge_class_does_not_swallow_the_others():
    weight = [3.5, 1.25, 0.75, 1e15 + 0.5]
    tp, fn, fp, tn = map(Fraction, weight)
    kappa = 2 * (tp * tn - fn * fp) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))
    assert m.cohen_kappa_score(*CELLS, sample_weight=weight) == pytest.approx(float(kappa), rel=1e-14)
    assert m.multilabel_confusion_matrix(*CELLS, sample_weight=weight)[0].tolist() == [[3.5, 1.25], [0.75, weight[3]]]


@pytest.mark.parametrize("share", [0.1, 1 / 3, 1e-7])
@pytest.mark.parametrize("rows", [10, 1000, 100_000])
def test_equal_weights_give_the_plain_median(share, rows):
    assert (
        m.median_absolute_error(np.zeros(rows), np.arange(rows), sample_weight=np.full(rows, share)) == (rows - 1) / 2
    )


@pytest.mark.parametrize("rows", [40, 5000])
def test_scores_one_ulp_apart_stay_apart_among_distant_ones(rows, kernel_mode):
    scores = np.append(0.5 + np.arange(rows) * 2.0**-53, [-1e300, 1e300])
    truth, order = (
        np.append(np.arange(rows) >= rows // 2, [False, True]),
        np.random.default_rng(0).permutation(rows + 2),
    )
    for weight in (None, np.ones(rows + 2)):
        assert m.roc_auc_score(truth[order], scores[order], sample_weight=weight) == 1
    assert m.roc_auc_score([0, 1, 0, 1], [0.0, -0.0, -0.0, 0.0], sample_weight=[1, 2, 3, 4]) == 0.5


def test_labels_are_never_guessed():
    assert m.hinge_loss([1, 1], [2.0, 0.5]) == 0.25
    assert m.f1_score([[1, -1], [-1, 1]], [[1, 1], [-1, -1]], average="micro") == 0.5
    for call in (
        lambda: m.hinge_loss(["a", "a"], [2.0, 0.5]),
        lambda: m.roc_curve([0, 1], [0.1, 0.9], pos_label="1"),
        lambda: m.accuracy_score([1, "1"], [1, 1]),
        lambda: m.f1_score([[1, 2], [2, 1]], [[1, 2], [2, 2]], average="micro"),
    ):
        with pytest.raises(ValueError):
            call()


def test_stored_zeros_and_duplicates_in_sparse_tables():
    stored = scipy.sparse.coo_array(([1, 0, 1, -1, 1], ([0, 0, 1, 1, 1], [0, 1, 0, 0, 1])), shape=(2, 2))
    assert m.accuracy_score(stored, np.eye(2)) == 1
    assert stored.nnz == 5


def test_memory_follows_the_classes_not_their_square():
    truth = np.arange(150_000).repeat(2) * 10**9
    pred = np.roll(truth, 1)
    m.cohen_kappa_score(truth, pred)
    tracemalloc.start()
    values = m.balanced_accuracy_score(truth, pred), m.cohen_kappa_score(truth, pred, weights="quadratic")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    observed, expected = Fraction(149_999 + 149_999**2, 300_000), Fraction(150_000**2 - 1, 6)
    assert values == pytest.approx((0.5, float(1 - observed / expected)), rel=1e-12)
    assert peak < 200e6


def test_deviances_and_explained_variance_survive_an_offset():
    truth, pred = np.array([1.0, 2, 4]), np.array([1.0, 2, 3])
    for power in (-1, 1, 1.5, 2, 3):
        assert m.d2_tweedie_score(truth + 1e12, pred + 1e12, power=power) == pytest.approx(11 / 14, rel=1e-8)
    with decimal.localcontext(prec=50):
        exact = 2 * (1001 * decimal.Decimal("1.001").ln() - 1)
    assert m.mean_poisson_deviance([1001], [1000]) == pytest.approx(float(exact), rel=1e-14, abs=0)
    assert m.explained_variance_score([0.1, 0.2, 0.4], [1e17] * 3) == pytest.approx(0, abs=1e-15)


def test_a_light_row_counts_beside_heavy_ones():
    assert m.median_absolute_error([0] * 3, [1, 2, 30], sample_weight=[10**15, 1, 10**15]) == 2
    truth, pred = [[1, 1], [0, 0], [0, 0]], [[1, 1], [0, 0], [1, 1]]
    assert m.specificity_score(truth, pred, sample_weight=[1e12, 0.1, 0.1], average="macro") == 0.5
    assert (
        m.specificity_score(scipy.sparse.csr_array(truth), pred, sample_weight=[10**15, 1, 1], average="macro") == 0.5
    )
    assert m.matthews_corrcoef([0, 1, 1, 0], [0, 1, 0, 0], sample_weight=[1e200, 1, 1, 1]) == pytest.approx(0.5**0.5)
    assert m.cohen_kappa_score([0, 1], [0, 1], sample_weight=[1e-310] * 2) == 1
    assert m.r2_score([1e200, 1, 2, 4], [1, 1, 2, 3], sample_weight=[0, 1, 1, 1]) == pytest.approx(11 / 14)
    assert m.confusion_matrix(*CELLS, sample_weight=[4 * 10**18] * 4, normalize="all")[0, 0] == 0.25


def test_no_route_rounds_big_integers_or_widens_labels_too_late():
    big = 2**60
    frames = pd.DataFrame({"a": [big + 1, big + 3], "b": [1.0, 2]}), pd.DataFrame({"a": [big, big], "b": [1.0, 2]})
    assert m.mean_absolute_error(*frames, multioutput="raw_values").tolist() == [2, 0]
    assert m.accuracy_score([1.0, big + 1], [1, big]) == 0.5
    assert m.accuracy_score([np.uint64(2**63), -1], [np.uint64(2**63 + 1), -1]) == 0.5
    assert m.hinge_loss([0, 1, 2], np.diag([1, 2, 5]) + big) == 0
    assert m.hinge_loss(np.array([0, 1], "f4"), [1e39, 0.0]) == 5e38
    assert m.mean_absolute_error(np.array([3, 5], "m8[s]"), np.array([4, 8], "m8[s]")) == 2
    with pytest.raises(ValueError, match="64 bits"):
        m.roc_auc_score([0, 1], [2**70, 2**70 + 1])


def test_labels_keep_their_names():
    letter = enum.Enum("Letter", {"a": "x", "b": "y"}, type=str)
    assert m.accuracy_score([letter.a, letter.b], ["x", "y"]) == 1
    assert "1" in m.classification_report([1, 0], [1.0, 0.0], output_dict=True)
    with pytest.warns(m.UndefinedMetricWarning):
        assert np.isnan(m.roc_curve([0, 1], [0.1, 0.9], pos_label=2)[1]).all()


def test_a_constant_prediction_has_no_correlation_whatever_the_rounding():
    weight = np.random.default_rng(0).random(50_000)
    assert m.matthews_corrcoef(np.arange(50_000) % 1000, np.zeros(50_000), sample_weight=weight) == 0


@pytest.mark.parametrize("heavy", [1.0, 1e9])
def test_a_weighted_median_that_a_sample_would_miss(heavy):
    errors, weight = np.random.default_rng(0).permutation(100_001).astype(float), np.ones(100_001)
    weight[1] = heavy
    assert m.median_absolute_error(0 * errors, errors, sample_weight=weight) == (50_000 if heavy == 1 else errors[1])


@pytest.mark.parametrize("step", [1, -1])
def test_scores_that_are_already_in_order(step):
    ranks = np.arange(20_000)[::step]
    for weight in (None, np.full(20_000, 2)):
        assert m.roc_auc_score(ranks % 2, ranks / 7, sample_weight=weight) == 0.5 + 1 / 20_000
    assert m.roc_auc_score(ranks % 2, np.where(ranks == 10_001, -1.0, ranks)) == pytest.approx(
        0.5 + 1 / 20_000 - 5001e-8
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_long_weighted_curve_never_steps_back(seed):
    random = np.random.default_rng(seed)
    truth, score, weight = random.random(400_000) < 0.5, random.random(400_000), random.lognormal(0, 2, 400_000)
    fpr, tpr, _ = m.roc_curve(truth, score, sample_weight=weight, drop_intermediate=False)
    is_positive = truth[np.argsort(-score)]
    assert (np.diff(tpr)[~is_positive] == 0).all() and (np.diff(fpr)[is_positive] == 0).all()
    assert m.auc(fpr, tpr) == pytest.approx(m.roc_auc_score(truth, score, sample_weight=weight), rel=1e-12)


@pytest.mark.parametrize("rows", [600_000, 600_001])
@pytest.mark.parametrize("kind", ["random", "tied", "misleading sample"])
def test_a_long_median_is_exact_whatever_its_sample_suggests(rows, kind):
    errors = np.random.default_rng(rows).random(rows)
    if kind == "tied":
        errors = errors.round(1)
    if kind == "misleading sample":
        errors[:: rows // quantiles.SAMPLE | 1] += 5
    assert m.median_absolute_error(np.zeros(rows), errors) == pytest.approx(np.median(errors), rel=1e-15)


@pytest.mark.parametrize("power", [1, 1.5, 2])
def test_a_tiny_row_and_a_huge_one_do_not_spoil_each_others_deviance(power):
    truth, pred = [3e-310, 1e295, 1], [1e-310, 1e295, 2]
    each = [m.mean_tweedie_deviance([y], [p], power=power) for y, p in zip(truth, pred, strict=True)]
    assert m.mean_tweedie_deviance(truth, pred, power=power) == pytest.approx(np.mean(each), rel=1e-14)
