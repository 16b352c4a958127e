from pathlib import Path

import pytest

from tallymark.sources import join_tables, open_table

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs ../shared/data, which is not part of the project")


def test_both_of_r_s_spellings(read):
    point, comma = (
        read(DATA / "saved" / name, "popind", "alb tp totscore").values
        for name in ("r_write_csv.csv", "r_write_csv2.csv")
    )
    assert point == comma
    assert (point["popind"][:2], point["alb"][:2]) == ([False, True], [3.0, 3.2])


def test_quoted_decimal_commas(read):
    scores = read(DATA / "saved/decimal_comma_five_models.csv", numbers="y_b7_prob").values["y_b7_prob"]
    assert (len(scores), scores[0]) == (1121, 0.0020923913)


def test_na_is_a_region_but_no_score(read):
    values = read(DATA / "jobs/credit.csv", "status", "challenger", "region").values
    scored = [region for region, score in zip(values["region"], values["challenger"], strict=True) if score is not None]
    assert (len(scored), scored.count("NA")) == (58_923, 5_684)


def test_shuffled_intents_join(read):
    tables = [open_table(DATA / f"jobs/intents_{name}.csv") for name in ("gold", "b")]
    values = read(join_tables(tables, ["id"], [{"标签": "y"}, {"pred": "b"}], keep_unmatched=False), "y b").values
    assert sum(map(str.__eq__, values["y"], values["b"])) / len(values["y"]) == pytest.approx(0.898, abs=5e-4)
