import pickle

import polars as pl
import pytest

from tallymark.sources import join_tables, open_table


@pytest.fixture
def join(write):
    def join(model, keep_unmatched=False):
        tables = [open_table(write("ID,y\n7,cat\n8,dog\n9,cat\n", "gold.csv")), open_table(model)]
        return join_tables(tables, ["id"], [{"y": "y"}, {"p": "model"}], keep_unmatched=keep_unmatched)

    return join


@pytest.mark.parametrize("ids", [[9, 7, 8], [9.0, 7.0, 8.0], [" 9", "7 ", "8"]])
def test_ids_match_across_formats(join, read, ids):
    pl.DataFrame({"id": ids, "p": ["cat", "dog", "fox"]}).write_parquet("a.parquet")
    result = read(pickle.loads(pickle.dumps(join("a.parquet"))), "y model")
    assert (result.values, result.notes) == ({"y": ["cat", "dog", "cat"], "model": ["dog", "fox", "cat"]}, [])
    assert str(result.batches[0].locate(0)) == "line 2 of gold.csv and row 2 of a.parquet"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("007,a\n8,a\n9,a\n", r"gold.csv lacks 1 of the 4 \('007'\); a.csv lacks 1 of the 4 \('7'\).*missing='drop'"),
        ("7,a\n8,a\n7,a\n", "1 duplicate id: '7'. The first is on line 2 of a.csv and on line 4"),
        ("7,a\n,a\n", "no id on line 3 of a.csv"),
        ("", "no rows in a.csv"),
    ],
)
def test_bad_ids(join, write, rows, message):
    with pytest.raises(ValueError, match=message):
        join(write("id,p\n" + rows, "a.csv"))


def test_unmatched_rows_can_be_kept(join, write, read):
    result = read(join(write("id,p\n5,fox\n8,dog\n", "a.csv"), keep_unmatched=True), "y model")
    assert result.values == {"y": ["cat", "dog", "cat", None], "model": [None, "dog", None, "fox"]}
    assert result.notes == ["gold.csv lacks 1 of the 4 ids.", "a.csv lacks 2 of the 4 ids."]
    with pytest.raises(ValueError, match="No id in 'id' is in every file"):
        join(write("id,p\n5,fox\n", "a.csv"), keep_unmatched=True)
