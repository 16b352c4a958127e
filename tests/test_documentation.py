"""Every example, docstring example and code block runs."""

import doctest
import importlib
import os
import pkgutil
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

import tallymark

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
# These set up or start other things, and are covered by .ci/run and the Dask tests.
NOT_RUN = re.compile(r"^(pip|make|dask|git) .*|.*--scheduler.*", re.MULTILINE)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder with the example files, and the installed command on the path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    subprocess.run([sys.executable, ROOT / "examples/make_data.py"], check=True, capture_output=True)
    for path in (tmp_path / "build/examples").iterdir():
        (tmp_path / path.name).symlink_to(path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")


def shell(*words):
    run = subprocess.run(["bash", "-e", *words], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_docstrings():
    names = [module.name for module in pkgutil.walk_packages(tallymark.__path__, "tallymark.")]
    results = [
        doctest.testmod(importlib.import_module(name)) for name in names if not name.endswith(("__main__", "spark"))
    ]
    assert sum(result.failed for result in results) == 0 and sum(result.attempted for result in results) > 70


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_code_blocks_and_links(page, folder):
    text, scope = page.read_text(encoding="utf-8"), {}
    for language, code in re.findall(r"^```(python|sh)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "python":
            exec(code, scope)
        else:
            shell("-c", NOT_RUN.sub("", code))
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("example", sorted(path.name for path in ROOT.glob("examples/*.*") if path.stem != "make_data"))
def test_examples(example, folder, capsys):
    if example.endswith(".sh"):
        shell(f"examples/{example}")
        assert "PASS" in Path("build/comment.md").read_text(encoding="utf-8")
    else:
        runpy.run_path(f"examples/{example}")
        assert re.search(r"\d\.\d\d", capsys.readouterr().out)


def test_generated_pages_are_current():
    catalogue = runpy.run_path(str(ROOT / "docs/catalogue.py"))["page"]()
    assert (ROOT / "docs/metrics.md").read_text(encoding="utf-8") == catalogue + "\n", "Run make docs."
    assert (ROOT / "docs/screen.txt").read_text(encoding="utf-8") in (ROOT / "README.md").read_text(encoding="utf-8")
