"""Write synthetic example files: python examples/make_data.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np
import polars as pl


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))


def predictions(rng: np.random.Generator, rows: int = 2000) -> pl.DataFrame:
    """One classifier, under column names that need no flags."""
    probability = sigmoid(rng.normal(-1.2, 2, rows)).round(4)
    truth, pred = rng.random(rows) < probability, probability >= 0.5
    return pl.DataFrame({"y_true": truth.astype(int), "y_pred": pred.astype(int), "y_score": probability})


def loans(rng: np.random.Generator, rows: int = 20_000) -> pl.DataFrame:
    """A scorecard whose low points mean bad, and a calibrated challenger that is better everywhere but in the West."""
    region = rng.choice(["East", "North", "South", "West"], rows, p=[0.3, 0.25, 0.27, 0.18])
    bad_rate = 0.1
    is_bad = rng.random(rows) < bad_rate
    shared_noise = rng.normal(size=rows)  # Models that read the same application err alike.

    def log_odds(separation: float | np.ndarray) -> np.ndarray:
        """Exact, by Bayes' rule, for a normal signal whose mean is `separation` higher in bad loans."""
        signal = separation * is_bad + 0.8 * shared_noise + 0.6 * rng.normal(size=rows)
        return np.log(bad_rate / (1 - bad_rate)) + separation * (signal - separation / 2)

    return pl.DataFrame(
        {
            "status": np.where(is_bad, "bad", "good"),
            "champion": (520 - 40 * log_odds(1.0)).round().astype(int),
            "challenger": sigmoid(log_odds(np.where(region == "West", 0.7, 1.3))).round(4),
            "region": region,
            "amount": rng.lognormal(9, 0.6, rows).round(-2).astype(int),
        }
    )


def oof(rng: np.random.Generator, rows: int = 3000) -> pl.DataFrame:
    """Out-of-fold probabilities of six models, in five folds under each of two seeds. Two are about equally good."""
    truth, shared_noise, parts = rng.random(rows) < 0.3, rng.normal(size=rows), []
    folds = [rng.permutation(rows) % 5 for _ in range(2)]
    for model, gap in {"logistic": 1.0, "knn": 0.8, "forest": 1.25, "boosting": 1.3, "svm": 1.05, "mlp": 1.1}.items():
        own_noise = rng.normal(size=rows)
        for seed, fold in enumerate(folds):
            signal = gap * truth + 0.8 * shared_noise + 0.55 * own_noise + 0.24 * rng.normal(size=rows)
            score = sigmoid(np.log(0.3 / 0.7) + gap * (signal - gap / 2)).round(4)
            columns = {"model": model, "seed": seed, "fold": fold, "row": np.arange(rows)}
            parts.append(pl.DataFrame(columns | {"y_true": truth.astype(int), "y_score": score}))
    return pl.concat(parts)


def runs(rng: np.random.Generator, questions: int = 400) -> pl.DataFrame:
    """Three language models answer each question three times."""
    ease = rng.normal(0, 2, questions).repeat(3)
    columns = {"id": [f"q{number}" for number in np.arange(questions).repeat(3)]}
    return pl.concat(
        pl.DataFrame({"model": model, **columns, "correct": rng.random(len(ease)) < sigmoid(skill + ease)})
        for model, skill in {"small": 0.0, "medium": 0.9, "large": 1.0}.items()
    )


def search(rng: np.random.Generator, queries: int = 300) -> pl.DataFrame:
    """Two rankers score 30 documents for each query."""
    relevance = rng.choice(3, 30 * queries, p=[0.9, 0.07, 0.03])
    scores = {
        name: (gain * relevance + rng.normal(size=len(relevance))).round(3)
        for name, gain in (("bm25", 0.9), ("dense", 1.1))
    }
    return pl.DataFrame({"query": np.arange(queries).repeat(30), "relevance": relevance, **scores})


def scorecard(rng: np.random.Generator, rows: int = 36_000) -> pl.DataFrame:
    """The new model is overfitted, grade C defaults at twice its PD, and later applicants are riskier."""
    month = rng.integers(1, 19, rows)
    sample = np.where(month > 9, "时间外", np.where(rng.random(rows) < 0.7, "训练", "测试"))
    known, unseen = rng.normal(0.1 * np.maximum(month - 12, 0), 1), rng.normal(size=rows)
    stated = sigmoid(-4 + 1.1 * known)
    grade = np.array(list("ABCDE"))[np.digitize(stated, [0.005, 0.012, 0.025, 0.06])]
    is_bad = rng.random(rows) < stated * np.where(grade == "C", 2, 1)
    memorised = 0.7 * np.where(sample == "训练", is_bad - stated, 0)
    return pl.DataFrame(
        {
            "样本": sample,
            "放款月份": [f"{2025 + (each - 1) // 12}-{(each - 1) % 12 + 1:02}" for each in month],
            "评级": grade,
            "是否违约": np.where(month > 16, "未到期", is_bad.astype(int).astype(str)),
            "违约概率": stated.round(5),
            "新评分": (600 - 40 * (known + 0.45 * unseen + memorised)).round().astype(int),
            "金额": rng.lognormal(11, 0.5, rows).round(-3).astype(int),
        }
    )


def patients(rng: np.random.Generator, rows: int = 900) -> pl.DataFrame:
    """Two risk models at a new hospital. The one with a biomarker ranks better, but its risks are too extreme."""
    usual, marker = rng.normal(size=(2, rows))
    event = rng.random(rows) < sigmoid(-2 + 0.9 * usual + 0.8 * marker)
    risks = {"clinical": sigmoid(-1.8 + 0.8 * usual), "with_marker": sigmoid(-2.1 + 1.3 * usual + 1.2 * marker)}
    return pl.DataFrame({"event": event.astype(int)} | {name: risk.round(4) for name, risk in risks.items()})


def orders(rng: np.random.Generator, rows: int = 40_000) -> pl.DataFrame:
    """A classifier that errs twice as often on older customers in the app."""
    age, channel = rng.integers(18, 80, rows), rng.choice(["app", "phone", "shop", "web"], rows)
    truth = rng.random(rows) < 0.3
    is_wrong = rng.random(rows) < np.where((channel == "app") & (age >= 65), 0.2, 0.1)
    columns = {
        "order_id": np.arange(rows) + 500_000,
        "date": np.datetime64("2026-01-01") + rng.integers(0, 365, rows),
        "age": age,
        "channel": channel,
        "region": rng.choice(["East", "North", "South", "West"], rows),
        "basket": rng.lognormal(4, 0.7, rows).round(2),
    }
    return pl.DataFrame(columns | {"y_true": truth.astype(int), "y_pred": (truth ^ is_wrong).astype(int)})


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for make in (predictions, loans, oof, search, scorecard, patients, orders):
        make(np.random.default_rng(0)).write_csv(folder / f"{make.__name__}.csv")
    runs(np.random.default_rng(0)).write_ndjson(folder / "runs.jsonl")
    print(*sorted(folder.iterdir()), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build/examples"))
