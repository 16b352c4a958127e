from types import SimpleNamespace

import pytest

from tallymark.sources import Retype, Table, Wanted, open_table


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file into the working folder, so that messages show its bare name."""
    monkeypatch.chdir(tmp_path)

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def read(write):
    """Read a table as the engine does, starting again at each `Retype`."""

    def read(data, labels="", numbers="", keys="", classes=False, **options):
        table = data if isinstance(data, Table) else open_table(data, **options)
        layout = table.layout(Wanted(*(tuple(names.split()) for names in (labels, numbers, keys)), classes))
        restarts = 0
        while True:
            try:
                batches = list(table.batches(layout))
                break
            except Retype as retype:
                layout, restarts = retype.layout, restarts + 1
        values, types = {}, {}
        for batch in batches:
            for name, column in (batch.labels | batch.numbers | batch.keys).items():
                values.setdefault(name, []).extend(column.to_list())
                assert types.setdefault(name, column.dtype) == column.dtype
        notes = [str(note) for note in table.notes(layout)]
        return SimpleNamespace(values=values, types=types, notes=notes, batches=batches, restarts=restarts)

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    """Cut text files every few lines, so that a short file has many batches."""
    monkeypatch.setattr("tallymark.sources.content.LARGEST_BLOCK", 64)
