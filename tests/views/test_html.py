import re
from dataclasses import replace

import matplotlib
from views import factory

from tallymark.records import Check, Finding
from tallymark.views import html


def test_sections_come_in_reading_order():
    assert re.findall("<h2>(.*)</h2>", html.render(factory.credit())) == [
        *("Verdict", "Findings", "Metrics", "Cut-off", "Slices", "Calibration", "Confusion matrix", "Curves"),
        *("Deciles", "Classes", "Assumptions", "What the metrics mean", "To reproduce"),
    ]


def test_confusions_are_ranked_by_count_and_by_share():
    page = html.render(factory.animals())
    first_rows = re.findall(r"<h3>Top confusions by (\w+).*?<tbody>\s*<tr><th[^>]*>(\w+)", page, re.DOTALL)
    assert first_rows == [("count", "cat"), ("share", "fox")]


def test_the_page_is_the_same_whatever_the_users_settings_and_leaves_them_alone():
    page = html.render(factory.regression())
    with matplotlib.rc_context({"font.size": 30, "svg.fonttype": "path", "text.usetex": True}):
        before = matplotlib.rcParams.copy()
        assert html.render(factory.regression()) == page
        assert matplotlib.rcParams.copy() == before


def test_many_models_and_slices_fit_in_500_kb():
    page = html.render(factory.crowded(), "zh")
    assert len(page.encode()) < 500_000
    assert "ROC 曲线" in page


def test_long_text_that_grows_when_escaped_fits_in_500_kb():
    text = '"' * 10_000
    report = factory.many_classes([f"{number}{text}" for number in range(1000)], names=[f"{n}{text}" for n in "abc"])
    report = factory.with_findings(report, [Finding("x", text)] * 99)
    report = replace(
        report, verdict=text, command=text, assumptions=[text] * 99, checks=[Check(text, True, 1, text)] * 99
    )
    assert len(html.render(report).encode()) < 500_000


def test_plots_that_do_not_fit_are_left_out_and_counted(monkeypatch):
    monkeypatch.setattr(html, "_MOST_BYTES", 20_000)
    page = html.render(factory.regression())
    assert len(page.encode()) <= 20_000
    assert page.count("<svg") < 2
    assert f"left out to keep this file small: {2 - page.count('<svg')}." in page
