import datetime
import gzip
import io
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from tallymark.sources import expand, open_table

VALUES = {"y": [1, 0, None], "p": [1, 1, 0], "s": [0.123456789012345, 1e-12, None], "k": ["001", "NA", "猫"]}
FRAME = pl.DataFrame(VALUES).with_columns(day=datetime.date(2025, 1, 2))
WRITERS = ["write_csv", "write_ndjson", "write_parquet", "write_ipc", "write_ipc_stream", "write_excel"]


def saved(writer, frame=FRAME):
    buffer = io.BytesIO()
    getattr(frame, writer)(buffer)
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("route", ["file", "gzip", "stdin"])
@pytest.mark.parametrize("writer", WRITERS)
def test_every_format_gives_the_same(write, read, monkeypatch, writer, route):
    data = gzip.compress(saved(writer)) if route == "gzip" else saved(writer)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    result = read("-" if route == "stdin" else write(data, "run [1]"), "y p", "s", "k day")
    assert (result.values, result.notes) == (VALUES | {"day": ["2025-01-02"] * 3}, [])


def test_needs_neither_pandas_nor_pyarrow(write):
    code = (
        "import sys; sys.modules.update(pandas=None, pyarrow=None)\n"
        "from tallymark.sources import Wanted, open_table\n"
        "table = open_table(sys.argv[1:])\n"
        "assert sum(batch.rows for batch in table.batches(table.layout(Wanted(('y',), ('s',), ('k',))))) == 18"
    )
    subprocess.run([sys.executable, "-c", code, *(write(saved(name), name) for name in WRITERS)], check=True)


@pytest.mark.parametrize("writer", WRITERS[1:])
def test_a_cut_file_is_refused(write, read, writer):
    data = saved(writer)
    with pytest.raises(ValueError, match=r"cut\.bin"):
        read(write(data[: len(data) * 3 // 4], "cut.bin"), "y")


def test_columnar_types(write, read):
    frame = pl.DataFrame(
        {
            "y": pl.Series(["b", " a"], dtype=pl.Categorical),
            "*": [Decimal("1.50"), None],
            "s": pl.Series([0.5, float("nan")], dtype=pl.Float32),
            "at": [datetime.datetime(2025, 1, 2), datetime.datetime(2025, 1, 2, 3, 4)],
            "list": [[1], [2]],
            "struct": [{"a": 1}] * 2,
        }
    )
    path = write(saved("write_parquet", frame))
    expected = {"y": ["b", "a"], "*": [1.5, None], "s": [0.5, None], "at": ["2025-01-02", "2025-01-02 03:04:00"]}
    assert read(path, "y", "* s", "at").values == expected
    assert read(path, "list").values == {"list": ["[1]", "[2]"]}
    with pytest.raises(ValueError, match="as single values"):
        read(path, "struct")


def test_a_large_parquet_file_is_several_parts(write, read, monkeypatch):
    monkeypatch.setattr("tallymark.sources.columnar.PART_ROWS", 2)
    table = open_table(write(saved("write_parquet"), "a.parquet"))
    result = read(table, "p")
    assert (len(table.parts), result.values["p"], table.progress) == (2, [1, 1, 0], 1)
    assert str(result.batches[1].locate(0)) == "row 3 of a.parquet"


def test_json_lines_as_python_writes_them(write, read):
    path = write('{"y": true, "s": NaN, "n": {"a": 1}}\n\n{"s": "0.5", "y": false}\n')
    result = read(path, "y", "s")
    assert result.values == {"y": [True, False], "s": [None, 0.5]}
    assert str(result.batches[0].locate(1)) == "line 3 of data.csv"
    with pytest.raises(ValueError, match=r"line 1 .* not a single value"):
        read(path, "n")


def test_a_sheet_with_a_title_and_blank_rows(write, read):
    rows = [[], [None, "Results"], [], [None, "y", "s"], [None, True, "50%"], [], [None, False, 0.25]]
    result = read(write(workbook(data=rows), "a.xlsx"), "y", "s")
    assert result.values == {"y": [True, False], "s": [0.5, 0.25]}
    assert str(result.batches[0].locate(1)) == "row 7 of sheet 'data' of a.xlsx"
    assert [note.split()[0] for note in result.notes] == ["Read", "Skipped", "Percentages"]


def test_several_sheets_need_a_choice(write, read):
    path = write(workbook(Old=[["y", "p"], [1, 1], ["Total", 1]], New=[["y", "p"], [0, 1]]))
    with pytest.raises(ValueError, match=r"'Old', 'New'.*sheet="):
        read(path, "y")
    assert read(path, "y", sheet="new").values == {"y": [0]}


def test_a_folder_of_parts(write, read):
    write("P,Y\n0,10\n", "out/part-10.csv")
    write("y,p\n2,0\n", "out/part-2.csv")
    write("y,p\n", "out/part-3.csv")
    for name in ["part-4.csv", "_SUCCESS", ".part-2.csv.crc", "_temporary/part-0.csv"]:
        write("", f"out/{name}")
    assert expand("out") == expand("out/*") == [Path(f"out/part-{number}.csv") for number in (2, 3, 4, 10)]
    result = read("out", "y")
    assert result.values == {"y": [2, 10]}
    assert "Read 3 file(s)" in result.notes[0] and "_SUCCESS" in result.notes[0]
    assert "part-4.csv, which is empty" in result.notes[1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["a.csv", "b.csv"], "id="),
        (["a.csv", "./a.csv"], "given twice"),
        ("c.csv", "no file or folder c.csv"),
        ("*.parquet", "No file matches"),
        ("cut.gz", "damaged gzip"),
        ([], "empty"),
    ],
)
def test_refused_inputs(write, data, message):
    write("id,y\n1,1\n", "a.csv")
    write("id,p\n1,1\n", "b.csv")
    write(gzip.compress(b"y,p\n1,1\n")[:-9], "cut.gz")
    with pytest.raises(ValueError, match=message):
        open_table(data)
