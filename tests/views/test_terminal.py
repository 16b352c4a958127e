import re
import subprocess
import sys
from dataclasses import replace
from math import inf

import pytest
from rich.cells import cell_len
from views import factory

from tallymark import evaluate
from tallymark.records import Check, Estimate
from tallymark.views.terminal import render


def row(screen, start):
    return next(line for line in screen.splitlines() if line.startswith(start)).split()


def with_model(report, **changes):
    return replace(report, models=[*report.models[:-1], replace(report.models[-1], **changes)])


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("case", factory.CASES)
def test_every_line_fits_and_is_printable(case, lang):
    report = case()
    for width in (80, 50):
        lines = render(report, lang, width).splitlines()
        assert max(map(cell_len, lines)) <= width
        assert all(line.isprintable() for line in lines)


def test_one_model_is_short_and_complete():
    screen = render(factory.binary())
    assert screen.startswith("AUC is 0.9167 ")
    assert len(screen.splitlines()) <= 28
    assert row(screen, "Precision") == ["Precision", "0.3000", "0.8000", "[0.6087,", "0.9114]"]
    assert row(screen, "bad")[3:] == ["30", "0.8000", "0.6667", "0.7273", "0.9286"]
    assert "Kappa" not in screen


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_full_comparison_keeps_to_forty_lines(lang):
    report = factory.credit()
    screen, cutoff = render(report, lang), factory.cutoff_of(report, "champion")
    assert len(screen.splitlines()) <= 40
    assert screen.count("\n! ") == len(report.findings) > 0
    assert row(screen, "AUC  ")[2:7:2] == [
        *(f"{model.metrics['roc_auc'].value:.4f}" for model in report.models),
        f"{report.comparisons[1].difference:+.4f}",
    ]
    assert f"<= {cutoff.threshold:.0f}" in screen
    assert f"{cutoff.cost:,.2f}" in screen
    assert row(screen, "region = West")[-1].endswith("!")


def test_says_which_slices_are_left_out_and_which_differences_are_cross_fitted():
    screen = render(factory.credit())
    assert re.search(r"the weakest \d of 17 slices", screen)
    assert "†" in "".join(row(screen, "Recall"))


def test_a_lopsided_interval_is_never_given_as_plus_or_minus():
    report = factory.credit()
    report = with_model(report, metrics=report.models[1].metrics | {"roc_auc": Estimate(0.8, 0.02, 0.766, 0.828)})
    assert "0.7660..0.8280" in render(report)


@pytest.mark.parametrize("width", [80, 60, 40])
def test_every_column_is_shown_or_named_as_left_out(width):
    screen = " ".join(render(factory.crowded(), width=width).split())
    assert "No room for: " in screen
    assert all(title in screen for title in ("Brier score", "Recall", "Recall†", "F1†"))


def test_many_models_come_with_what_was_done_about_them():
    screen = " ".join(render(factory.crowded()).split())
    assert "Slices show the baseline and the best of the rest." in screen
    assert "allow for the number of models" in screen


def test_a_cutoff_names_its_model_when_there_are_others():
    result = evaluate([0, 0, 1, 1], score={"points": [1, 2, 3, 4], "chance": [0.1, 0.2, 0.3, 0.9]})
    assert "flags 25.0% (chance)." in str(result)


def test_slices_without_intervals_say_why():
    assert re.search("No interval in a slice: .*cluster", render(factory.stores()))


def test_chinese_columns_line_up():
    lines = render(factory.chinese(), "zh").split("\n\n")[2].splitlines()[1:]
    assert lines[0].split() == ["类别", "样本数", "精确率", "召回率", "F1", "特异度"]
    assert len(set(map(cell_len, lines))) == 1


def test_many_classes_show_the_weakest_and_the_top_confusion():
    screen = render(factory.thousand_classes())
    assert "The weakest 5 of 1,000 classes" in screen
    assert ["998", "999", "70", "70.0%"] in [line.split() for line in screen.splitlines()]


def test_an_undefined_metric_gives_its_reason():
    screen = render(factory.regression())
    assert row(screen, "MAE  ")[2] == "25.000"
    assert row(screen, "MAPE ")[-1] == "undefined"
    assert "MAPE: the truth has zeros" in screen


def test_flagging_none_is_said_in_words():
    report = factory.credit()
    report = factory.with_cutoff(report, "challenger", threshold=inf, flagged=0)
    assert row(render(report), "challenger  ")[1:3] == ["never", "0.0%"]


def test_colour_changes_nothing_but_colour():
    report = replace(factory.credit(), checks=[Check("f1>=0.9", False, 0.7, "f1>=0.9 fails at 0.7")])
    coloured = render(report, color=True)
    assert coloured.endswith("\x1b[31mFAIL\x1b[0m f1>=0.9 fails at 0.7")
    assert re.sub(r"\x1b\[\d+m", "", coloured) == render(report)


def test_the_screen_and_the_dict_load_no_heavy_library():
    code = "import sys; from tallymark.views import terminal, document, files; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"matplotlib", "polars", "jinja2"} & set(loaded)
