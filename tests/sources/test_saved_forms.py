"""Folders, compression, unusual types and names, and the limits that keep a small file from taking the machine."""

import bz2
import gzip
import lzma
import os
import subprocess
import sys
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from tallymark import InputError, evaluate
from tallymark.cli import run_command
from tallymark.sources import columnar, content, open_table, workbook_limits

GOOD, BAD = "y_true,y_pred\n" + "0,0\n1,1\n" * 50, "y_true,y_pred\n" + "0,1\n1,0\n" * 50 + "1,1\n"


def test_folders_hold_what_they_seem_to(write):
    for name in ("linked/a/p.csv", "broken/p0.csv", "spark/p.csv", "delta/p.csv"):
        write(GOOD, name)
    for name in ("other/p.csv", "spark/_temporary/0/p.csv", "delta/_delta_log/1.json"):
        write(BAD, name)
    for target, link in (("../other", "linked/b"), ("..", "linked/a/loop"), ("gone", "broken/p1.csv")):
        os.symlink(target, link)
    assert [evaluate(data=data).rows for data in ("linked", "spark/**/*.csv", "spark/_temporary")] == [201, 100, 101]
    assert "skipped spark/_temporary" in evaluate(data="spark").assumptions[0]
    for data, cause in (("broken", "p1.csv"), ("delta", "Delta table"), ("delta/*.csv", "Delta table")):
        with pytest.raises(InputError, match=cause):
            evaluate(data=data)


def test_folders_and_file_names_are_columns(write):
    files = [write(GOOD, "d/month=1/city=New%20York/a.csv"), write(BAD, "d/month=2/b.csv")]
    assert evaluate(data="d", where="month>1").rows == evaluate(data=files, where="file=b.csv").rows == 101
    assert evaluate(data="d", by=["city", "file"]).slices["value"].to_list() == ["New York", None, "a.csv", "b.csv"]
    real = [write(f"y_true,y_pred,File\n{at},1,x\n", f"{at}.csv") for at in range(2)]
    assert evaluate(data=real, by="file").slices["value"].to_list() == ["x"]


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compressed_text_is_streamed(write, small_blocks, monkeypatch, module):
    monkeypatch.setattr(content, "MOST_INFLATED", 100)
    path = write(module.compress(GOOD.encode()), "packed")
    assert evaluate(data=path).rows == 100
    with pytest.raises(InputError, match="Unpack it first"):
        evaluate(data=path, encoding="cp1252")
    with pytest.raises(InputError, match="damaged"):
        evaluate(data=write(module.compress(GOOD.encode())[:-12]))
    with pytest.raises(InputError, match="line 102 of packed"):
        evaluate(data=write(module.compress(GOOD.encode() + b"1\n"), "packed"))


def test_limits(write, monkeypatch):
    with pytest.raises(InputError, match="compressed in a format other"):
        evaluate(data=write(b"\x28\xb5\x2f\xfd" + bytes(20)))
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("far").write_string(1048575, 16383, " ")
        sheet = book.add_worksheet("near")
        sheet.write_column(0, 0, ["y_true", 0, 1])
        sheet.write_column(0, 1, ["y_pred", 0, 1])
        sheet.write_blank(1048575, 16383, None, book.add_format({"bold": True}))
    with pytest.raises(InputError, match="column XFD and row 1,048,576"):
        evaluate(data="t.xlsx")
    assert evaluate(data="t.xlsx", sheet="near").rows == 2
    monkeypatch.setattr(workbook_limits, "MOST_UNPACKED", 1000)
    with pytest.raises(InputError, match="limit for a workbook"):
        evaluate(data="t.xlsx", sheet="near")
    monkeypatch.setattr(content, "LONGEST_LINE", 1000)
    with pytest.raises(InputError, match="has a line of over"):
        evaluate(data=write(GOOD + "x" * 100_000))


def test_parquet_types(write):
    users = pa.array([uuid.UUID(int=2**127 + at // 2).bytes for at in range(12)], pa.uuid())
    times = pa.array(pd.to_datetime(["2025-01-01T02:00:00+05:30"] * 12))
    large = pa.array([2**64 - 1, 2**64 - 2] * 6, pa.uint64())
    pq.write_table(pa.table({"y_true": large, "y_pred": large[::-1], "user": users, "at": times}), "t.parquet")
    result = evaluate(data="t.parquet", cluster="user", by="at")
    assert (result["accuracy"].value, result.to_dict()["clusters"]) == (0, 6)
    assert result.slices["value"].to_list() == ["2025-01-01 02:00:00"]


@pytest.mark.parametrize("groups", [1, 3, 20])
def test_a_large_row_group_is_read_once(write, monkeypatch, groups):
    monkeypatch.setattr(columnar, "BATCH_ROWS", 10)
    monkeypatch.setattr(columnar, "PART_ROWS", 40)
    pq.write_table(pa.table({"y": np.arange(3000)}), "t.parquet", row_group_size=3000 // groups)
    parts = open_table("t.parquet").parts
    assert len(parts) == groups
    assert [value for part in parts for chunk in part.chunks(["y"], rows=10) for value in chunk.frame["y"]] == list(
        range(3000)
    )


def test_odd_names(write):
    frame = pd.DataFrame({"y_true": [0, 1], "y_pred": [0, 1]})
    assert evaluate(data=write(frame.to_parquet(), os.fsdecode(b"\xff.parquet"))).rows == 2
    path = write('{"*": 1, "p": 1, "^a$": 1, "": 0}\n{"*": 0, "p": 0}\n')
    assert evaluate("*", "p", data=path)["accuracy"].value == 1
    for name in ("^a$", ""):
        with pytest.raises(InputError, match="Rename it"):
            evaluate("*", name, data=path)
    with pytest.raises(InputError, match="not valid"):
        evaluate(data="a\0b")


def test_a_forked_worker_is_refused_and_does_not_hang(write):
    script = """if True:
        import multiprocessing, tallymark
        def job(data):
            try:
                return tallymark.evaluate(data=data).rows
            except ValueError as error:
                return str(error)
        job("data.csv")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map_async(job, ["data.csv", {"y": [0, 1], "pred": [0, 1]}]).get(60))
    """
    write(GOOD)
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "spawn" in printed and printed.endswith(", 2]\n")


def test_reports_hold_no_absolute_path(write, tmp_path):
    write("Title\n" + GOOD, "d/a.csv")
    assert run_command([str(tmp_path / "d"), "-o", str(tmp_path / "r.md"), f"--output={tmp_path}/r.html"]) == 0
    evaluate(data=[tmp_path / "d/a.csv"]).save("python.html")
    for report in ("r.md", "r.html", "python.html"):
        text = Path(report).read_text(encoding="utf-8")
        assert "d/a.csv" in text and str(tmp_path) not in text
