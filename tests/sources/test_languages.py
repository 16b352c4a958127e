import gzip
import io
import pickle
import re

import polars as pl
import pytest

from tallymark.messages.errors import InputError
from tallymark.sources import join_tables, open_table

GOOD = "id,y\n1,0\n2,1\n"
COUNTS = "".join(f"{count}\n" for count in range(30))
LIBRARY_TEXT = r"(?<=：)[^。]*(?=。)"
NOT_PROSE = r"'[^']*'|--[\w-]+( \w+)?|\{\w\}\.csv|to_json\(.*\)|(?i:utf-\d+)|cp1252|gb18030"
NAMES = {"Arrow", "Excel", "ID", "JSON", "Lines", "Parquet", "Unicode", "ascii", "gzip", "pandas", "xlsx", "zip"}


def workbook():
    buffer = io.BytesIO()
    pl.DataFrame({"y": [1]}).write_excel(buffer, worksheet="data")
    return buffer.getvalue()


def case(name, *files, flags="", quotes_a_library=False, **options):
    return pytest.param(files, options, flags, quotes_a_library, id=name)


@pytest.mark.parametrize(
    ("files", "options", "flags", "quotes_a_library"),
    [
        case("empty", ""),
        case("all empty", "", "", ""),
        case("no rows", "id,y\n"),
        case("short row", "id,y\n1,0\n2\n3,1\n"),
        case("long row", "id,y\n1,0\n2,{0},1\n3,1\n"),
        case("open quote", 'id,y\n1,a\n2,"b\n3,b\n'),
        case("repeated column", "y,y\n1,0\n"),
        case("repeated header", "id,y\n1,a\nid,y\n2,b\n"),
        case("not UTF-8", "id,y\n1,狗\n".encode("gb18030"), flags="--encoding gb18030"),
        case("binary", b"\0\1\2", flags="--encoding gb18030"),
        case("unknown encoding", GOOD, encoding="klingon", flags="--encoding klingon"),
        case("wrong encoding", "id,y\n1,猫\n", encoding="ascii", flags="--encoding", quotes_a_library=True),
        case("word among fractions", "y\n0.5\n{x}\n0.25\n", flags="--missing drop"),
        case("word among counts", "y\n" + COUNTS + "many\n", flags="--missing drop, --task multiclass"),
        case("stray word", "y\n" + "0\n1\n" * 20 + "?\n", flags="--missing drop, --task"),
        case("spreadsheet error", "y\na\n#REF!\n", flags="--missing drop"),
        case("doubtful mark", "id;y\n1;987\n2;1,234\n"),
        case("bare among percentages", "y\n45%\n45\n"),
        case("case", "y\nCat\ncat\n", flags="--label-case fold, --label-case keep"),
        case("full stop", "y\ncat\ncat.\n", flags="--label-case fold, --label-case keep"),
        case("other columns", GOOD, "id,p\n1,1\n", flags="--id"),
        case("broken JSON", '{"y": 1}\n{"y": \n'),
        case("nested JSON", '{"y": {"a": 1}}\n'),
        case("half a surrogate pair", '{"\\ud800": 1}\n'),
        case("cut gzip", gzip.compress(GOOD.encode())[:-9], quotes_a_library=True),
        case("cut Parquet", b"PAR1\0\0\0\0", quotes_a_library=True),
        case("cut workbook", workbook()[:500], quotes_a_library=True),
        case("unknown sheet", workbook(), sheet="date", flags="--sheet"),
        case("unknown id", GOOD, GOOD, id="key", flags="--id"),
        case("missing id", GOOD, "id,y\n1,0\n,1\n", id="id"),
        case("repeated id", GOOD, "id,y\n1,0\n1,1\n", id="id", flags="--id"),
        case("unmatched ids", GOOD, "id,y\n3,0\n4,0\n5,0\n6,0\n", id="id", flags="--missing drop"),
    ],
)
def test_bad_files_are_refused_in_chinese_and_with_flags(write, read, files, options, flags, quotes_a_library):
    paths = [write(content, f"{{{letter}}}.csv") for letter, content in zip("abc", files, strict=False)]
    with pytest.raises(InputError) as raised:
        if "id" in options:
            join_tables(list(map(open_table, paths)), [options["id"]], [{"y": "y"}, {"y": "p"}], keep_unmatched=False)
        else:
            table = open_table(paths, **options)
            read(table, table.columns[-1], keys=" ".join(table.columns[:-1]))
    error = InputError.of(pickle.loads(pickle.dumps(raised.value.message)))  # as from a Dask worker

    chinese = error.render("zh", as_flags=True)
    prose = re.sub(NOT_PROSE, "", re.sub(LIBRARY_TEXT, "", chinese) if quotes_a_library else chinese)
    assert re.search("[一-鿿]", error.render("zh")) and set(re.findall("[A-Za-z]+", prose)) <= NAMES
    for flag in filter(None, flags.split(", ")):
        assert flag in error.render("en", as_flags=True) and flag in chinese
    assert "--" not in str(error) + error.render("zh")
