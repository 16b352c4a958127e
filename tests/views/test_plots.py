import io
import warnings

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from views import factory

from tallymark.display import fonts
from tallymark.display.chart import visible_points
from tallymark.views.plots import draw


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", factory.KINDS)
def test_every_kind_stays_inside_its_figure(kind):
    special = {
        "residuals": factory.regression,
        "predicted_vs_actual": factory.regression,
        "leaderboard": factory.crowded,
        "found_slices": factory.searched,
    }
    report = special.get(kind, factory.credit)()
    figure = draw(report, kind).figure
    figure.draw_without_rendering()
    assert pyplot.gcf() is figure
    assert all(figure.bbox_inches.padded(0.02).contains(*corner) for corner in figure.get_tightbbox().corners())


def test_given_axes_are_used_and_their_figure_keeps_its_size():
    figure = Figure(figsize=(3, 2))
    ax = figure.add_subplot()
    assert draw(factory.credit(), "roc", ax) is ax
    assert tuple(figure.get_size_inches()) == (3, 2)
    assert not pyplot.get_fignums()


def test_roc_shows_the_curve_its_band_the_cutoff_and_chance():
    ax = draw(factory.binary(), "roc")
    curve, cutoff, chance = (line.get_xydata() for line in ax.lines)
    np.testing.assert_allclose(curve, [[0, 0], [5 / 70, 2 / 3], [20 / 70, 1], [1, 1]])
    np.testing.assert_allclose(cutoff, [[5 / 70, 2 / 3]])
    assert chance.tolist() == [[0, 0], [1, 1]]
    assert len(ax.collections) == 1
    auc = factory.binary().models[0].metrics["roc_auc"]
    assert legend(ax) == [f"model: AUC 0.917 [{auc.low:.3f}, {auc.high:.3f}]", "Cut-off", "Chance"]


def test_ks_marks_the_gap_and_precision_recall_the_prevalence():
    assert legend(draw(factory.binary(), "ks"))[0] == "model: KS 0.714 at 0.4"
    assert list(draw(factory.binary(), "precision_recall").lines[-1].get_ydata()) == [0.3, 0.3]


def test_scores_in_even_steps_get_a_bin_each():
    shares, edges, _ = draw(factory.credit(), "scores", model="champion").patches[0].get_data()
    loans = factory.loans()
    counts = np.histogram(loans["champion"][loans["status"] == "bad"], edges)[0]
    assert set(np.diff(edges)) == {10}
    np.testing.assert_allclose(shares, counts / counts.sum(), atol=1 / 400)


def test_pooled_outputs_are_said_to_be():
    assert "All 3 outputs together" in legend(draw(factory.several_outputs(), "residuals"))


def test_a_model_keeps_its_colour():
    report = factory.credit()
    champion, challenger = (line.get_color() for line in draw(report, "gain").lines[:2])
    assert champion != challenger
    assert draw(report, "roc", model="challenger").lines[0].get_color() == challenger
    assert draw(report, "cutoff").lines[0].get_color() == challenger
    assert draw(report, "cutoff", model="champion").lines[0].get_color() == champion


def test_the_heat_map_is_coloured_by_share_and_blank_at_zero():
    ax = draw(factory.animals(), "confusion_matrix")
    np.testing.assert_allclose(ax.images[0].get_array(), [[0.9, 0.1, 0, 0], [0.15, 0.8, 0, 0.05], [0, 1, 0, 0]])
    assert [text.get_text() for text in ax.texts] == ["90", "10", "3", "16", "1", "4"]


def test_a_thousand_classes_show_the_most_confused():
    ax = draw(factory.thousand_classes(), "confusion_matrix")
    assert ax.get_title() == "The 25 most confused of 1,000 classes"
    assert [text.get_text() for text in ax.get_yticklabels()][-2:] == ["998", "999"]


def test_many_points_become_a_density():
    assert draw(factory.regression(100), "residuals").collections[0].get_offsets()[-1].tolist() == [450, 50]
    assert draw(factory.regression(20_000), "residuals").images[0].get_array().sum() == 20_000


def test_thinning_changes_nothing_visible():
    x = np.linspace(0, 1, 100_000)
    kept = visible_points(x, np.sqrt(x))
    assert len(kept) < 2000
    assert np.abs(np.interp(x, x[kept], np.sqrt(x[kept])) - np.sqrt(x)).max() < 1 / 400


@pytest.mark.parametrize("kind", ["confusion_matrix", "slices"])
def test_names_are_not_read_as_formulas(kind):
    ax = draw(factory.hostile(), kind)
    ax.figure.draw_without_rendering()  # `$\bad{$` would raise
    assert kind != "slices" or legend(ax)[0] == "_$\\bad{$"


@pytest.mark.filterwarnings("error")
def test_chinese_is_drawn_with_an_installed_font():
    if fonts.installed_family() is None:
        pytest.skip("no CJK font is installed")
    draw(factory.chinese(), "confusion_matrix", lang="zh").figure.savefig(io.BytesIO())


def test_without_a_font_one_warning_says_what_to_install(monkeypatch):
    monkeypatch.setattr(fonts, "installed_family", lambda: None)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        draw(factory.binary(), "roc", lang="zh").figure.savefig(io.BytesIO())
    assert ["fonts-noto-cjk" in str(each.message) for each in caught] == [True]


@pytest.mark.parametrize(
    ("kind", "model", "remedy"),
    [
        ("pie", None, "one of: calibration, confusion_matrix"),
        ("roc", None, "score="),
        ("slices", None, "by="),
        ("roc", "b", "'model'"),
    ],
)
def test_a_refusal_says_what_to_pass(kind, model, remedy):
    with pytest.raises(ValueError, match=remedy):
        draw(factory.animals(), kind, model=model)
    assert not pyplot.get_fignums()
