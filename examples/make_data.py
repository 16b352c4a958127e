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


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for make in (predictions, loans):
        path = folder / f"{make.__name__}.csv"
        make(np.random.default_rng(0)).write_csv(path)
        print(path)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build/examples"))
