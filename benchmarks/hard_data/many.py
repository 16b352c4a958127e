"""Leaderboards, the rows that a verdict asks for, folds, results per row, and queries."""

import numpy as np
from scipy.special import ndtr

import tallymark
from benchmarks.hard_data.judging import regime
from benchmarks.hard_data.truths import gap_for, labels, named, noises


def judge_the_board(values):
    def judge(result, arguments, truth, tally):
        board = result.leaderboard.to_dicts()
        tally.interval("winner's limits", board[0]["low"], board[0]["high"], values[board[0]["model"]])
        tally.success("tied set", next(each["tied_with_best"] for each in board if each["model"] == "m0"))

    return judge


def numbered(rows):
    return {f"m{at}": row for at, row in enumerate(rows)}


SPREADS = [{"models": models, "step": step} for models in (3, 8, 20, 50) for step in (0.0, 0.01)]


@regime(*SPREADS, {"models": 20, "step": 0.0, "pos": 15}, {"models": 20, "step": 0.0, "shared": 0.0})
def best_auc(models, step, pos=100, neg=300, shared=0.5):
    """The first model is truly the best, by `step` over the next and so on."""
    y, areas = labels(pos, neg), np.maximum(0.85 - step * np.arange(models), 0.6)

    def draw(rng):
        return {"truth": y, "score": numbered(gap_for(areas)[:, None] * y + noises(rng, len(y), shared, models))}

    return draw, {"roc_auc": None}, judge_the_board(numbered(areas)), 1 if models < 50 else 0.5


@regime(*SPREADS, {"models": 20, "step": 0.0, "n": 30})
def best_share(models, step, n=300):
    levels = 0.8 - 3 * step * np.arange(models)
    return (
        lambda rng: {"value": numbered((noises(rng, n, 0.5, models) < levels[:, None]) * 1)},
        {"mean": None},
        judge_the_board(numbered(ndtr(levels))),
    )


@regime({"models": 8}, {"models": 30})
def best_error(models, n=200):
    def draw(rng):
        y = rng.normal(size=n)
        return {"truth": y, "pred": numbered(y + noises(rng, n, 0.5, models))}

    return draw, {"rmse": None}, judge_the_board(numbered(np.ones(models)))


def two_models(rng, kind, n):
    """b is a little better than a."""
    y, noise = (rng.random(n) < 0.3) * 1, noises(rng, n)
    if kind == "mae":
        return {"truth": 3 * noise[0] + y, "pred": named(3 * noise[0] + y + noises(rng, n) * [[1.08], [1]])}
    if kind == "mean":
        return {"value": named((noise < [[0.5], [0.65]]) * 1)}
    return {"truth": y, "score": named([[1.2], [1.45]] * y + noise), "cutoff": 0.8}


@regime(*({"kind": kind} for kind in ("roc_auc", "f1", "accuracy", "mae", "mean")))
def rows_needed(kind, pilot=300):
    """The power of the size that a pilot asks for, among pilots that saw about the true difference."""
    rng = np.random.default_rng(0)

    def compared(rows):
        return tallymark.evaluate(**two_models(rng, kind, rows), metrics=kind).report.comparisons[0]

    difference = compared(2_000_000).difference
    pilots = (compared(pilot) for _ in range(1500))
    sizes = [
        test.rows_needed * (test.difference / difference) ** 2
        for test in pilots
        if test.rows_needed and abs(test.difference / difference - 1) < 0.15
    ]

    def judge(result, arguments, truth, tally):
        tally.success("power", result.report.comparisons[0].outcome == "better")

    return lambda rng: two_models(rng, kind, int(rng.choice(sizes))), {kind: None}, judge


@regime({"pos": 100, "seeds": 1}, {"pos": 20, "seeds": 1}, {"pos": 100, "seeds": 3}, {"pos": 20, "seeds": 5})
def folds(pos, seeds, count=5, gap=1.5):
    """Each seed deals the same rows out again, with a little noise of its own."""
    y, wider = labels(pos, 4 * pos), np.sqrt(1 + 0.3**2)
    truth = {"roc_auc": ndtr(gap / wider / np.sqrt(2)), "recall": ndtr((gap - 1) / wider)}
    truth["accuracy"] = 0.2 * truth["recall"] + 0.8 * ndtr(1 / wider)

    def draw(rng):
        dealt = [np.r_[rng.permutation(pos), rng.permutation(4 * pos)] % count for _ in range(seeds)]
        fold = {"seed": np.arange(seeds).repeat(len(y)), "fold": np.concatenate(dealt)}
        score = np.tile(gap * y + noises(rng, len(y)), seeds) + 0.3 * noises(rng, seeds * len(y))
        ids = np.tile(np.arange(len(y)), seeds)
        return {"truth": np.tile(y, seeds), "score": named(score), "fold": fold, "id": ids, "cutoff": 1.0}

    return draw, truth


@regime(
    *(
        {"n": n, "share": share, "runs": runs}
        for n, share, runs in [(20, 0.9, 1), (200, 0.98, 1), (30, 0.8, 5), (200, 0.95, 3)]
    )
)
def right_or_wrong(n, share, runs):
    level = gap_for(share)  # Ease has a variance of 2.

    def draw(rng):
        ease = noises(rng, n).repeat(runs, axis=1) + noises(rng, n * runs, 0)
        return {"value": named((ease < level) * 1), "id": np.arange(n).repeat(runs)}

    return draw, {"mean": share}


@regime({"sites": 20, "count": 20}, {"sites": 10, "count": 5})
def folds_of_sites(sites, count, n=50):
    """Each fold holds out whole sites, at which each model has its own luck."""
    site = np.arange(sites).repeat(n)

    def draw(rng):
        return {
            "value": named(noises(rng, sites)[:, site] + noises(rng, len(site))),
            "cluster": site,
            "fold": site % count,
        }

    return draw, {"mean": 0.0}


@regime({"n": 30, "sigma": 0.5}, {"n": 100, "sigma": 1.0}, {"n": 1000, "sigma": 1.5})
def latencies(n, sigma):
    return lambda rng: {"value": named(np.exp(sigma * noises(rng, n)))}, {"mean": np.exp(sigma**2 / 2)}


@regime({"n": 30, "top": 0}, {"n": 30, "top": 100})
def left_tails(n, top):
    """As of log-likelihoods, or of marks out of 100."""
    return lambda rng: {"value": named(top - np.exp(0.8 * noises(rng, n)))}, {"mean": top - np.exp(0.32)}


@regime({"n": 15}, {"n": 100})
def ratings(n):
    """From 1 to 5, and mostly 5."""
    edges = np.array([-2.2, -1.8, -1.3, -0.6])
    return lambda rng: {"value": named(1 + edges.searchsorted(noises(rng, n)))}, {"mean": 5 - ndtr(edges).sum()}


@regime({"n": 20, "gap": 1.0}, {"n": 50, "gap": 3.0}, {"n": 300, "gap": 1.0})
def queries(n, gap):
    """Of very unequal lengths, some with nothing relevant. The truth is what 400,000 queries give."""

    def draw(rng, count=n):
        query = np.arange(count).repeat(np.minimum(2 + rng.lognormal(2, 1, count), 200).astype(int))
        gain = rng.choice([0, 1, 2], len(query), p=[0.85, 0.1, 0.05])
        return {"truth": gain, "score": named(gap * gain + noises(rng, len(query))), "query": query}

    names = ["ndcg@10", "mrr", "map", "recall@10", "precision@5", "hit_rate@3", "group_auc"]
    population = tallymark.evaluate(**draw(np.random.default_rng(1), 400_000), metrics=names, confidence=None)
    return draw, {name: (population[name, "a"].value + population[name, "b"].value) / 2 for name in names}
