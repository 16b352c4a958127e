import csv
import io
import random

import numpy as np
import pytest

from tallymark.sources import open_table

CLEAN = "y,p,s\ncat,dog,0.25\ndog,dog,0.5\ncaf\u00e9,cat,1\n"
VALUES = {"y": ["cat", "dog", "caf\u00e9"], "p": ["dog", "dog", "cat"], "s": [0.25, 0.5, 1.0]}
SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n , , \n"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces around quotes": CLEAN.replace(",dog,", ', "dog" ,'),
    "decomposed": CLEAN.replace("\u00e9", "e\u0301"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("s,", "s"),
    "unnamed index": "," + CLEAN.replace("\n", "\n0,")[:-2],
    "inch marks": CLEAN.replace("\n", ',5" nail\n'),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_same_as_the_clean_file(write, read, text):
    result = read(write(text), "y p", "s")
    assert (result.values, result.notes) == (VALUES, [])


@pytest.mark.parametrize("title", ["Results\n\n", "Results,,\n,,\n", "Exported,2025\nBy,me\n", "sep=,\n"])
def test_titles_are_skipped_and_reported(write, read, title):
    table = open_table(write(title + CLEAN))
    result = read(table, "y p", "s")
    assert result.values == VALUES
    assert "title row" in result.notes[0] and "标题" in table.file_notes[0].render("zh")


def test_familiar_names_mark_the_header_below_details_as_wide(write, read):
    assert read(write("Model,forest\nactual,predicted\na,b\n"), "actual").values == {"actual": ["a"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "data.csv is empty"),
        ("\n \n", "data.csv is empty"),
        ("y,p,s\n\n", "header but no rows in data.csv"),
        ("y,p,s\n1,0,1\n1,0\n1,1,1\n", "line 3 of data.csv has 2 fields where the header has 3"),
        ("y,p,s\n1,0,1\n1,0,0,5\n1,1,1\n", "line 3 of data.csv has 4 fields"),
        ("y,p,s\n1,0,1\n1,0,1,1\n1,0\n1,1,1\n", "line 3 of data.csv has 4 fields"),
        ("y,p\n1,0,5\n0,0,25\n", "line 2 of data.csv has 3 fields where the header has 2"),
        ('y,p\na,b\na,"b\nb,b\n', "quote on line 3 of data.csv is not closed"),
        ("y,p,y\n1,0,1\n", "several columns named 'y'"),
        ("y,p\na,b\n\ufeffy,p\nb,b\n", "header is repeated on line 3"),
        ('"y"\t"p"\n"1"\t0\t1\n"2"\t1\t1\n', "row names"),
        ('y,p,t\n0,0,"hi\n1,1,so\n1,0,bye"\n', "quote on line 2"),
        ("y;p\n950;957\n1.001;1.008\n", "thousands"),
        ("y\tp\n950\t957\n1.010\t1.017\n", "thousands"),
        ("y,p\n\x1c,\x1c\n", "header but no rows"),
    ],
)
def test_refusals_name_the_cause(write, read, text, message):
    with pytest.raises(ValueError, match=message):
        read(write(text), "y p")


@pytest.mark.parametrize("seed", range(30))
def test_stray_quotes_beside_quoted_cells_in_small_blocks(write, read, small_blocks, seed):
    random = np.random.default_rng(seed)
    texts = random.choice(["plain", '5" tv', 'tv 7"', '"two\nlines"', '"a ""b"", c"', "x^2", "(µ/"], 60)
    text = "t,y\n" + "".join(f"{each},{at}\n" for at, each in enumerate(texts))
    expected = [row[0] for row in csv.reader(io.StringIO(text))][1:]
    assert read(write(text), "y", keys="t").values == {"y": list(range(60)), "t": expected}


@pytest.mark.parametrize("texts", [['"hello', "plain", 'bye"'], ['"Hi," he said', "x", "y"], ['"a"', '"b ""c"""', "d"]])
def test_tab_separated_text_needs_no_quoting(write, read, texts):
    text = "y\tp\tt\n" + "".join(f'{at}\t"k"\t{each}\n' for at, each in enumerate(texts))
    assert read(write(text), "y", keys="p").values == {"y": [0, 1, 2], "p": ["k"] * 3}


def test_encoding_is_never_guessed(write, read):
    path = write("y,p\n猫,狗\n".encode("gb18030"))
    with pytest.raises(ValueError, match=r"line 2 of data.csv is not UTF-8.*encoding='gb18030'"):
        read(path, "y")
    assert read(path, "y", encoding="gb18030").values == {"y": ["猫"]}
    with pytest.raises(ValueError, match="not ascii text"):
        read(path, "y", encoding="ascii")
    with pytest.raises(ValueError, match="no text encoding"):
        read(path, "y", encoding="klingon")
    assert read(write(CLEAN.encode("utf-16")), "y p", "s", encoding="utf-16").values == VALUES


def test_bad_bytes_far_down(write, read):
    with pytest.raises(ValueError, match=r"line 20002 of data\.csv is not UTF-8"):
        read(write(b"y,p\n" + b"a,b\n" * 20_000 + b"\xe9,b\n"), "y")


@pytest.mark.parametrize("seed", range(5))
def test_awkward_rows_come_back_with_their_lines_across_blocks(write, read, small_blocks, seed):
    rng = random.Random(seed)
    text = io.StringIO()
    text.write("Title\n\ny,note,s\n")
    writer = csv.writer(text, lineterminator=rng.choice(["\n", "\r\n"]))
    expected = []
    for number in range(60):
        text.write(rng.choice(["", "", "", "\n", ",,\n"]))
        label = rng.choice(["a", "b,c", 'say "hi"', "two\nlines", None])
        score = rng.choice([number / 8, None])
        expected.append((label, score, f"line {text.getvalue().count(chr(10)) + 1} of data.csv"))
        writer.writerow([label, rng.choice(["x", "y\n\nz", ', "']), score])
    result = read(write(text.getvalue()), "y", "s")
    places = [str(batch.locate(index)) for batch in result.batches for index in range(batch.rows)]
    assert len(result.batches) > 5
    assert list(zip(result.values["y"], result.values["s"], places, strict=True)) == expected
