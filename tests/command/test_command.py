import json
import os
import pty
import signal
import subprocess
import sys
import time

import pytest
from rich.cells import cell_len
from support import shared

import tallymark
from tallymark.cli import flags, run_command

COMMAND = [sys.executable, "-m", "tallymark"]
ROWS = "id,y_true,y_pred,y_score\n1,0,0,0.1\n2,1,1,0.8\n3,1,0,0.4\n4,0,1,0.6\n5,1,1,0.9\n"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.csv").write_text(ROWS)

    def run(*words):
        return run_command([str(word) for word in words]), *capsys.readouterr()

    return run


def test_flags_are_evaluates_arguments():
    names = {flag.names.split()[-1][2:].replace("-", "_") for group in flags.every_flag().values() for flag in group}
    names -= {"check", "output", "json", "errors"}
    assert names == {*tallymark.evaluate.__kwdefaults__, "truth", "pred"} - {"data"}


@pytest.mark.parametrize("count", [1000, 100_000])
def test_an_ordinary_run_loads_neither_numba_nor_scipy(tmp_path, count):
    rows = "".join(f"{row % 2},{(row * 7919 % 10007 + 2000 * (row % 2)) / 1000}\n" for row in range(count))
    (path := tmp_path / "p.csv").write_text("y_true,y_score\n" + rows)
    run = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], path], capture_output=True, text=True)
    assert run.returncode == 0 and "AUC" in run.stdout
    assert "numpy" in run.stderr and " numba" not in run.stderr and "scipy" not in run.stderr


def test_no_flags(run):
    status, out, err = run(shared("data/saved/credit_logistic.csv"))
    assert (status, err) == (0, "") and "0.8320" in out and "0.8418" in out and "9,965" in out


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(
    ("files", "words", "shown"),
    [
        (
            ["credit"],
            "--truth status --positive bad --score champion --score challenger --lower-is-positive champion "
            "--missing drop --by month --by region --cost-fp 0.08 --cost-fn 0.6 --amount amount",
            "+0.0047 0.3529 0.3739 550 0.2143 22,936,676.80 26,260,764 West 2025-12 1,077",
        ),
        (["sales"], "--truth sales --pred current --pred new --cluster store", "36.698 38.165 040 46%"),
        (
            ["intents_gold", "intents_a", "intents_b"],
            "--id id --truth 标签 --pred pred",
            "0.8770 0.8980 跨境订单清关问题",
        ),
    ],
)
def test_each_job_fits_one_screen(run, files, words, shown, lang):
    status, out, _ = run(*(shared(f"data/jobs/{name}.csv") for name in files), *words.split(), "--lang", lang)
    assert status == 0 and [text for text in shown.split() if text not in out] == []
    assert max(map(cell_len, out.splitlines())) <= 80 and len(out.splitlines()) <= 42


def test_json_checks_and_outputs(run, tmp_path):
    status, out, err = run(
        "p.csv", "--json", "--check", "f2>=0.5", "--check", "roc_auc>0.9", "-o", "r.json", "-o", "r.md"
    )
    assert (status, err) == (1, "") and json.loads(out) == json.loads((tmp_path / "r.json").read_text())
    assert [check["passed"] for check in json.loads(out)["checks"]] == [True, False]
    assert "tallymark p.csv --json" in (tmp_path / "r.md").read_text()
    assert run("--confidence", "none", "p.csv", "--check", "accuracy>=0.6", "--positive", "1")[0] == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("absent.csv", "absent.csv"),
        ("", "FILE"),
        ("p.csv --truth nope", "--truth: there is no column 'nope'"),
        ("p.csv --task ranking", "--task ranking is not an option"),
        ("p.csv --colour", "--colour"),
        ("p.csv --seed x", "--seed"),
        ("p.csv --seed 1 --seed 2", "twice"),
        ("p.csv --check nonsense", "not understood"),
        ("p.csv --check delta.f1>0", "one model"),
        ("p.csv -o p.csv", "input"),
        ("p.csv --amount id", "--cost-fp and --cost-fn"),
    ],
)
def test_bad_input_is_one_message(run, words, message):
    status, out, err = run(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


def test_joining_on_an_id(run, tmp_path):
    (tmp_path / "gold.csv").write_text("id,label\n1,a\n2,b\n3,c\n")
    (tmp_path / "old.csv").write_text("id,pred\n3,c\n1,b\n2,b\n")
    (tmp_path / "new.csv").write_text("id,pred\n2,b\n1,a\n")
    status, _, err = run("gold.csv", "old.csv", "new.csv", "--id", "id")
    assert status == 2 and "--missing drop" in err
    result = json.loads(run("gold.csv", "old.csv", "new.csv", "--id", "id", "--missing", "drop", "--json")[1])
    assert {name: model["accuracy"]["value"] for name, model in result["models"].items()} == {"old": 0.5, "new": 1}
    with pytest.raises(ValueError, match="missing='drop'"):
        tallymark.evaluate(data=["gold.csv", "new.csv"], id="id")


def test_hostile_labels_print_as_text(run, tmp_path):
    (tmp_path / "h.csv").write_text("y_true,y_pred\n[red]x,[red]x\n\x1b[2Jy,\x1b[2Jy\nz,z\n")
    for words in ([], ["--labels", "z", "--labels", "q"]):
        _, out, err = run("h.csv", *words)
        assert "[red]x" in out + err and "\x1b" not in out + err


def test_help_version_and_standard_input():
    assert (
        "tallymark predictions.csv"
        in subprocess.run([*COMMAND, "--help"], capture_output=True, text=True, check=True).stdout
    )
    assert (
        tallymark.__version__
        in subprocess.run([*COMMAND, "--version"], capture_output=True, text=True, check=True).stdout
    )
    piped = subprocess.run([*COMMAND, "-", "--json"], input=ROWS, capture_output=True, text=True, check=True)
    assert json.loads(piped.stdout)["models"]["y_score"]["accuracy"]["value"] == 0.6


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [*COMMAND, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        process.stdin.write(ROWS.encode())
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def on_a_terminal(words, environment=(), interrupt_at=None):
    leader, follower = pty.openpty()
    environment = (
        {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        | {"TERM": "xterm"}
        | dict(environment)
    )

    def hear_ctrl_c():  # A background job starts with it ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with subprocess.Popen(
        [*COMMAND, *words],
        stdin=subprocess.PIPE,
        stdout=follower,
        stderr=follower,
        env=environment,
        preexec_fn=hear_ctrl_c,
    ) as process:
        os.close(follower)
        seen, deadline = b"", time.monotonic() + 40
        try:
            while time.monotonic() < deadline:
                seen += os.read(leader, 65536)
                if interrupt_at and interrupt_at in seen:
                    process.send_signal(signal.SIGINT)
                    interrupt_at = None
        except OSError:  # The other end has closed.
            os.close(leader)
        else:
            pytest.fail("The command is still running.")
    return process.returncode, seen


def test_colour_progress_and_ctrl_c(tmp_path):
    (path := tmp_path / "p.csv").write_text(ROWS)
    assert b"\x1b[1m" in on_a_terminal([path])[1] and b"\x1b[1m" not in on_a_terminal([path], {"NO_COLOR": "1"})[1]
    status, seen = on_a_terminal(["-"], interrupt_at=b"Reading")
    assert status == 130 and b"Traceback" not in seen


def test_a_stray_word_and_a_contradicting_truth_stop_it(run, tmp_path):
    (tmp_path / "q.csv").write_text("y_true,y_pred\n" + "0,0\n1,1\n" * 20 + "?,1\n")
    assert "line 42" in run("q.csv")[2] and run("q.csv", "--task", "multiclass")[0] == 0
    (tmp_path / "same.csv").write_text(ROWS)
    (tmp_path / "other.csv").write_text(ROWS.replace("3,1,", "3,0,"))
    assert run("p.csv", "same.csv", "--id", "id", "--by", "y_true", "--cutoff", "-1e-3")[0] == 0
    assert "line 4 of other.csv" in run("p.csv", "other.csv", "--id", "id")[2]


@pytest.mark.parametrize("spelling", ["Cat", "ｃａｔ", "cat."])
def test_look_alike_labels_are_for_the_user_to_settle(run, tmp_path, spelling):
    (tmp_path / "c.csv").write_text(f"y_true,y_pred\ncat,cat\ndog,dog\n{spelling},cat\n", encoding="utf-8")
    assert "--label-case" in run("c.csv")[2]
    folded = json.loads(run("c.csv", "--label-case", "fold", "--positive", spelling, "--json")[1])
    assert (folded["labels"], folded["models"]["y_pred"]["f1"]["value"]) == (["dog", "cat"], 1)
