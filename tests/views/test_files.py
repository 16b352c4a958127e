"""Saving, and the formats that exist only as files."""

import json
import os
import re
from html import unescape
from pathlib import Path

import openpyxl
import pytest
from markdown_it import MarkdownIt
from views import factory

from tallymark.display.text import printable
from tallymark.messages.message import render
from tallymark.records import Finding
from tallymark.views import files, markdown


@pytest.mark.parametrize("suffix", files.SUFFIXES)
def test_a_saved_file_is_alone_and_has_ordinary_permissions(tmp_path, suffix):
    path = tmp_path / f"report{suffix.upper()}"
    files.save(factory.animals(), path, "zh")
    assert list(tmp_path.iterdir()) == [path]
    (tmp_path / "ordinary").touch()
    assert path.stat().st_mode == (tmp_path / "ordinary").stat().st_mode
    assert suffix == ".xlsx" or render(factory.animals().verdict, "zh") in path.read_text("utf-8")


def test_json_keeps_labels_exactly(tmp_path):
    labels = [*factory.HOSTILE, "\udc80"]
    files.save(factory.many_classes(labels), tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text("utf-8"))["labels"] == labels


@pytest.mark.parametrize(
    ("name", "cause"),
    [("report.pdf", ".html, .json, .md, .xlsx"), ("no/report.md", "does not exist"), (".", "a folder")],
)
def test_a_bad_target_is_refused(tmp_path, name, cause):
    with pytest.raises(ValueError, match=cause):
        files.check_target(tmp_path / name)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_overwritten(tmp_path, link):
    source = tmp_path / "data.xlsx"
    source.write_text("precious")
    link(source, tmp_path / "alias.xlsx")
    for path in (source, tmp_path / "alias.xlsx"):
        with pytest.raises(ValueError, match="input"):
            files.save(factory.animals(), path, inputs=[Path("-"), source])
    assert source.read_text() == "precious"


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError("disk full")

    path = tmp_path / "report.md"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="disk full"):
        files.save(factory.animals(), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def workbook(report, tmp_path):
    files.save(report, tmp_path / "report.xlsx")
    return openpyxl.load_workbook(tmp_path / "report.xlsx")


def test_the_workbook_has_a_sheet_per_table(tmp_path):
    report = factory.credit()
    book, auc = workbook(report, tmp_path), report.models[0].metrics["roc_auc"].value
    assert " ".join(book.sheetnames) == (
        "summary charts metrics comparisons cutoffs swaps classes confusions deciles slices group_gaps "
        "calibration slice_calibration chart_data"
    )
    assert book["summary"]["B1"].value == str(report.verdict)
    assert [cell.value for cell in book["metrics"][3][:3]] == ["champion", "roc_auc", pytest.approx(auc)]


def test_labels_stay_text_in_the_workbook(tmp_path):
    book = workbook(factory.hostile(), tmp_path)
    assert [cell.value for cell in book["classes"]["B"][1:16]] == [printable(label) for label in factory.HOSTILE]
    assert not any(cell.data_type == "f" or cell.hyperlink for sheet in book for row in sheet for cell in row)


def test_markdown_gives_the_figures():
    assert "| Precision | 0.3000 | 0.8000 (0.6087 to 0.9114) |" in markdown.render(factory.binary())
    assert re.search(r"region = West .* \*\*worse\*\* \|", markdown.render(factory.credit()))


def test_labels_stay_text_in_markdown():
    labels = [*factory.HOSTILE, "`@a`", "#12", "- x", "1. x", "> x", "a\\|b", "&amp;", "**x**", "~~x~~", "---", "$@$"]
    for label in labels:
        report = factory.with_findings(factory.many_classes([label, "other"]), [Finding("label", label)])
        page = MarkdownIt().enable(["table", "strikethrough"]).render(markdown.render(report))
        for place in (r"<li>(.*)</li>", r'<td style="text-align:left">(.*)</td>'):
            shown = [re.sub("</?code>", "", each) for each in re.findall(place, page)]
            assert printable(label) in [unescape(each) for each in shown if "<" not in each]


@pytest.mark.parametrize("label", ["@name", "$x$", "#12", ":smile:", "http://example.invalid/a"])
def test_what_github_would_act_on_goes_in_a_code_span(label):
    assert f"| `{label}` |" in markdown.render(factory.many_classes([label, "other"]))
