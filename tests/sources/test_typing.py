import pickle

import polars as pl
import pytest

from tallymark.sources import Retype, Wanted, check_label_case, open_table


@pytest.fixture
def table(write):
    """Write a tab-separated file from columns of cells."""

    def table(**columns):
        rows = zip(*(cells.split("|") if isinstance(cells, str) else cells for cells in columns.values()), strict=True)
        return write("\t".join(["n", *columns]) + "\n" + "".join("\t".join(["x", *row]) + "\n" for row in rows))

    return table


@pytest.mark.parametrize(
    ("y", "p", "expected_y", "expected_p"),
    [
        ("1|0|NA", "1.0| 0 |", [1, 0, None], [1, 0, None]),
        ("TRUE|False|NA", "true|false|", [True, False, None], [True, False, None]),
        ("TRUE|false", "1|0", [1, 0], [1, 0]),
        ("TRUE|0", "0.5|1", [1, 0], [0.5, 1.0]),
        ("NA|EU|", "NA|NA|NA", ["NA", "EU", None], ["NA", "NA", "NA"]),
        ("001|2", "1|2", ["001", "2"], ["1", "2"]),
        ("1|2|other", "1.0|2.0|2.0", ["1", "2", "other"], ["1", "2", "2"]),
        ("bad|good", "0.25|1", ["bad", "good"], [0.25, 1.0]),
        ("a\u00a0b| a b ", "a b|c", ["a b", "a b"], ["a b", "c"]),
        ("9007199254740993|1", "1|nan", [9007199254740993, 1], [1, None]),
    ],
)
def test_labels_are_typed_together(table, read, y, p, expected_y, expected_p):
    assert repr(read(table(y=y, p=p), "y p").values) == repr({"y": expected_y, "p": expected_p})


@pytest.mark.parametrize(
    ("cells", "expected", "note"),
    [
        ("0.5|1e-3|NA||nan| 2 ", [0.5, 0.001, None, None, None, 2], None),
        ("1.234|2.500", [1.234, 2.5], None),
        ("0,5|1,234|3|NA", [0.5, 1.234, 3, None], "decimal marks"),
        ("1.234,5|1.234|1\u00a0000,25", [1234.5, 1234, 1000.25], "thousands"),
        ("1,234.5|1,234", [1234.5, 1234], "thousands"),
        ("12.3%|100 %|0", [0.123, 1, 0], "Percentages"),
        ("12,3%|5%", [0.123, 0.05], "Percentages"),
        ("０.５|−1", [0.5, -1], None),
    ],
)
def test_notations(table, read, cells, expected, note):
    result = read(table(s=cells), numbers="s")
    assert result.values["s"] == expected
    assert note in result.notes[-1] if note else not result.notes


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("0.5|high", "Column 's' has 'high' on line 3 of data.csv, where a number should be"),
        ("0,5|1,2,3", "'1,2,3' on line 3"),
        ("987|1,234", "'1,234' on line 3 .* thousands or decimals"),
        ("0,5|0.5|1.234", "'1.234' on line 4 .* thousands or decimals"),
        ("45%|45", "'45' on line 3 .* among percentages"),
    ],
)
def test_doubtful_numbers_are_refused(table, read, cells, message):
    with pytest.raises(ValueError, match=message):
        read(table(s=cells), numbers="s")


def test_a_point_is_in_doubt_beside_decimal_commas(write, read):
    with pytest.raises(ValueError, match="thousands or decimals"):
        read(write("y;other\n1.234;0,5\n987;0,25\n"), "y")


COUNTS = [str(count) for count in range(30)]


@pytest.mark.parametrize("cells", ["1.5|n/a?|2", "1|#DIV/0!|0", "a|#REF!|b", ["0", "Total", *COUNTS]])
def test_faults_among_labels(table, read, cells):
    with pytest.raises(ValueError, match=r"Column 'y' has .* on line 3 of data\.csv"):
        read(table(y=cells), "y")


def test_a_word_among_many_classes(table, read):
    result = read(table(y=["other", *COUNTS]), "y", classes=True)
    assert result.values["y"] == ["other", *COUNTS]
    assert "'other' as a class" in result.notes[0]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1|12.0|NA|", [1, 12, None, None]),
        ("001|2", ["001", "2"]),
        ("NA| West|", ["NA", "West", None]),
        ("NA|NA", ["NA", "NA"]),
        ("2025-4|2025-12", ["2025-4", "2025-12"]),
        ("1.10|1.0", ["1.10", "1.0"]),
    ],
)
def test_keys_keep_their_spelling(table, read, cells, expected):
    assert read(table(k=cells), keys="k").values["k"] == expected


def test_a_column_may_have_every_use(table, read):
    [batch] = read(table(y="01|02"), "y", "y", "y").batches
    assert [use["y"].to_list() for use in (batch.labels, batch.numbers, batch.keys)] == [
        ["01", "02"],
        [1, 2],
        ["01", "02"],
    ]


@pytest.mark.parametrize(("late", "dtype"), [("0.5", pl.Float64), ("other", pl.String), ("007", pl.String)])
def test_a_late_value_widens_the_whole_table(table, read, late, dtype):
    result = read(table(y=["1"] * 100_000 + [late]), "y", classes=late == "other")
    assert (result.restarts, result.types["y"], str(result.values["y"][-1])) == (1, dtype, late)


def test_a_late_word_among_counts_is_a_fault_in_a_batch_of_its_own(write, read):
    parts = [write("y,p\n" + "".join(f"{count},1\n" for count in COUNTS), "a.csv"), write("y,p\noops,1\n", "b.csv")]
    with pytest.raises(ValueError, match=r"'oops' on line 2 of b\.csv"):
        read(parts, "y")


def test_parts_layouts_and_retypes_pickle(write, monkeypatch):
    table = open_table([write("y,p\n1,0\n", "a.csv"), write("y,p\n0.5,0\n", "b.csv")])
    part, layout = pickle.loads(pickle.dumps((table.parts[1], table.layout(Wanted(("y",))))))
    monkeypatch.chdir("..")
    with pytest.raises(Retype) as raised:
        list(part.batches(layout))
    [batch] = part.batches(pickle.loads(pickle.dumps(raised.value)).layout)
    assert batch.labels["y"].to_list() == [0.5]


def test_case_clash_across_columns_and_files(write, read):
    parts = [write("y,p\nCat,dog\n", "a.csv"), write("y,p\ndog,cat\n", "b.csv")]
    with pytest.raises(ValueError, match=r"'Cat' and 'cat' \(column 'p', line 2 of b.csv\).*label_case='fold'"):
        read(parts, "y p")
    assert read(parts, "y p", label_case="fold").values["y"] == ["cat", "dog"]
    assert read(parts, "y p", label_case="keep").values["y"] == ["Cat", "dog"]
    check_label_case(["Cat", "cat"], "keep")
    with pytest.raises(ValueError, match="differ only by case"):
        check_label_case(["Straße", "STRASSE"], None)
