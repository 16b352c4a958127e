"""Calibration, costs, rates at a constraint, gaps to development, and their findings where there is nothing to find."""

import numpy as np
from scipy.special import expit, ndtr, ndtri

import tallymark
from benchmarks.hard_data.judging import findings, regime
from benchmarks.hard_data.truths import labels, named, noises, rate_truth


@regime({"n": 200, "level": -2.5}, {"n": 100, "level": 0.0}, {"n": 5000, "level": -6.0}, {"n": 2000, "level": -1.5})
def calibration(n, level, slope=0.8, shift=0.3):
    """Both models see the same risk through noise of their own. The truth is what four million rows give."""

    def draw(rng, rows=n):
        risk = level + rng.normal(size=rows)
        return {
            "truth": rng.random(rows) < expit(risk),
            "score": named(expit((risk + 0.4 * noises(rng, rows, 0)) / slope - shift)),
        }

    names = ["calibration_slope", "calibration_intercept", "oe_ratio"]
    population = tallymark.evaluate(**draw(np.random.default_rng(1), 4_000_000), metrics=names, confidence=None)
    return draw, {name: (population[name, "a"].value + population[name, "b"].value) / 2 for name in names}


@regime({"pos": 20}, {"pos": 100}, {"pos": 500})
def at_a_constraint(pos, gap=1.5, least=0.9):
    y, value = labels(pos, 3 * pos), ndtr(gap - ndtri(least))
    truth = {f"recall_at_specificity@{least}": value, f"specificity_at_recall@{least}": value}
    return lambda rng: {"truth": y, "score": named(gap * y + noises(rng, len(y)))}, truth


@regime({"n": 300, "sigma": 0.0}, {"n": 300, "sigma": 1.0}, {"n": 5000, "sigma": 1.5})
def costs(n, sigma, rate=0.06, gap=1.5):
    recall, fpr = ndtr(gap - 1), ndtr(-1)
    each = (10 * rate * (1 - recall) + (1 - rate) * fpr) * np.exp(sigma**2 / 2)
    adjusted = rate_truth(recall, fpr, 0.2)
    fixed = {"cutoff": 1.0, "cost_fp": 1, "cost_fn": 10, "prevalence": 0.2}

    def draw(rng):
        y = (rng.random(n) < rate) * 1
        return fixed | {"truth": y, "score": named(gap * y + noises(rng, n)), "amount": rng.lognormal(0, sigma, n)}

    return draw, {
        "cost": n * each,
        "precision_at_prevalence": adjusted["precision"],
        "flagged": rate * recall + (1 - rate) * fpr,
    }


@regime({"pos": 30}, {"pos": 300})
def tuned_cost(pos, gap=1.5):
    """The truth is what the reported threshold costs on the population."""
    y = labels(pos, 9 * pos)

    def judge(result, arguments, truth, tally):
        for model, cutoff in result.cutoffs.items():
            expected = pos * (6 * ndtr(cutoff.threshold - gap) + 9 * ndtr(-cutoff.threshold))
            tally.estimate("cost", result["cost", model], expected)
        tally.event("cost", result.report.comparisons[0].outcome != "unclear")

    return (
        lambda rng: {"truth": y, "score": named(gap * y + noises(rng, len(y))), "cost_fp": 1, "cost_fn": 6},
        {"cost": None},
        judge,
    )


@regime({"n": 40}, {"n": 400})
def ordered_classes(n):
    def draw(rng, rows=n):
        level, edges = rng.normal(size=rows), np.array([-1.5, -0.5, 0.7, 1.6])
        return {"truth": edges.searchsorted(level), "pred": named(edges.searchsorted(level + 0.5 * noises(rng, rows)))}

    population = tallymark.evaluate(**draw(np.random.default_rng(1), 2_000_000), metrics="qwk", confidence=None)
    return draw, {"quadratic_kappa": population["qwk", "a"].value}


@regime(
    *(
        {"n": n, "level": level, "sigma": sigma}
        for n, level, sigma in [(300, -1.5, 0), (3000, -4, 0), (30_000, -6, 0), (1500, -2, 1)]
    )
)
def no_drift(n, level, sigma):
    """Calibrated models, in a development sample and as many later rows, by month and by grade."""
    of_findings = findings("overfitted", "score_shift", "miscalibrated", "miscalibrated_slice")

    def draw(rng):
        chance = expit(level + rng.normal(size=2 * n))
        by = {"month": np.arange(2 * n) * 12 // (2 * n), "grade": np.floor(np.log2(chance)).astype(int)}
        weight = rng.lognormal(0, sigma, 2 * n) if sigma else None
        return {
            "truth": rng.random(2 * n) < chance,
            "score": chance,
            "by": by,
            "reference": "month<6",
            "weight": weight,
        }

    def judge(result, arguments, truth, tally):
        of_findings(result, arguments, truth, tally)
        for gap in result.gaps.iter_rows(named=True):
            tally.interval("gap", *(np.nan if gap[end] is None else gap[end] for end in ("low", "high")), 0)

    return draw, {"roc_auc": None}, judge, 0.5
