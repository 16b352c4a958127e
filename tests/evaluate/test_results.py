"""A result is plain data in the user's language, however much of it has been worked out."""

import copy
import gc
import pickle

import numpy as np
import pytest
from evaluate.situations import SITUATIONS, situation
from support import binary_scores

import tallymark
from tallymark.analyses.curves import Curves
from tallymark.cli import run_command


def test_tables_wait_until_someone_looks_and_do_not_see_later_changes(monkeypatch):
    truth, score = binary_scores(500)
    given = {"cutoff": "f1", "cost_fp": 1, "cost_fn": 3, "metrics": ["roc_auc", "f1"]}
    at_once = tallymark.evaluate(truth, score=score, by=np.zeros(500), **given).to_dict()
    built, build = [], Curves.of
    monkeypatch.setattr(Curves, "of", lambda measured: built.append(1) or build(measured))
    result = tallymark.evaluate(truth, score=score, **given)
    assert result["roc_auc"].low > 0.5 and result.verdict and result.record_checks("f1>=0") and not built
    truth[:], score[:] = 0, 0.0
    assert result.to_dict() | {"slices": [], "checks": []} == at_once | {"slices": [], "slice_calibration": {}}
    assert len(result.deciles) == 10 and built == [1]


@pytest.mark.parametrize("metrics", [None, "roc_auc"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))])
def test_a_result_can_be_copied(metrics, duplicate):
    truth, score = binary_scores(200)
    result = tallymark.evaluate(truth, score=score, metrics=metrics, lang="zh")
    assert str(duplicate(result)) == str(result)


def test_every_sentence_of_a_result_is_a_plain_string():
    result = tallymark.evaluate([0, 0, 1], score=[0.9, 0.8, 0.1], cutoff="f1", lang="zh")
    (check,), cutoff = result.record_checks("f1.low>=0"), result.cutoffs["model"]
    texts = [result.verdict, *result.assumptions, result["f1"].reason, cutoff.held_out["f1"].reason, cutoff.rule]
    assert all(type(text) is str and not text.isascii() for text in (*texts, check.message))


def test_a_table_that_does_not_exist_is_an_attribute_error():
    result = tallymark.evaluate([0, 1], [0, 1])
    assert "deciles" in dir(result) and not hasattr(result, "decile")


@pytest.mark.parametrize(
    ("given", "chinese"),
    [
        ({"score": [0.1, np.nan, 0.3]}, "score 有缺失值，首次出现于位置 1。请补全，或传入 missing='drop'"),
        ({"pred": [0, 1, 1], "metrics": "jacard"}, "没有名为 'jacard' 的指标。最接近的是 'jaccard'"),
        ({"pred": [0, 1]}, "行"),
        ({"pred": [0, 1, 1], "cutoff": "f1"}, "而这些预测值是标签，不是 score= 分数"),
        ({"pred": [0, 1, 1], "confidence": 95}, "confidence=95 超出范围"),
    ],
)
def test_errors_follow_the_language(given, chinese):
    for call in (tallymark.evaluate, _in_batches):
        with pytest.raises(tallymark.InputError, match=chinese) as caught:
            call([0, 1, 1], lang="zh", **given)
    assert pickle.loads(pickle.dumps(caught.value)).render("en").isascii()


def _in_batches(truth, lang, pred=None, score=None, **options):
    tallymark.Accumulator("binary", lang=lang, **options).update(truth, pred, score=score)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ([], "tallymark: Column 'a{b} --by x=' has missing values, first at line 3"),
        ([], "or pass --missing drop to"),
        (["--lang", "zh"], "tallymark: 列 'a{b} --by x=' 有缺失值"),
        (["--lang=zh"], "或传入 --missing drop，"),
        (["--lang", "zh", "--colour"], "无法识别的参数：--colour。"),
        (["--lang", "zh", "--check", "auc"], "无法理解检查 'auc'。"),
        (["--lang", "zh", "-o", "report.pdf"], "格式由扩展名决定"),
        (["--interval", "exact"], "--interval exact is not an option."),
    ],
)
def test_the_command_names_flags_and_leaves_users_text_alone(flags, said, tmp_path, capsys):
    (tmp_path / "rows.csv").write_text("y_true,a{b} --by x=\n0,0.1\n1,\n")
    assert run_command([str(tmp_path / "rows.csv"), "--score", "a{b} --by x=", *flags]) == 2
    assert said in capsys.readouterr().err


def test_a_fault_of_ours_is_not_blamed_on_the_input(tmp_path, monkeypatch):
    (tmp_path / "rows.csv").write_text("y_true,y_score\n0,0.1\n1,0.7\n")
    monkeypatch.setattr(Curves, "of", lambda measured: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        run_command([str(tmp_path / "rows.csv")])


@pytest.mark.parametrize("name", SITUATIONS)
def test_tallies_are_freed_without_waiting_for_the_collector(name):
    given = situation(name) | {"by": np.arange(240) % 2}
    tallymark.evaluate(**given)
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        tallymark.evaluate(**given)
        gc.collect()
        assert [kind for kind in map(type, gc.garbage) if kind.__module__.startswith("tallymark")] == []
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
