"""Each process tallies its own batches, and the accumulators add up to the exact result of all rows."""

import os
import subprocess
import sys

import pytest
import torch
import torch.distributed as distributed

import tallymark

RANDOM = torch.Generator().manual_seed(0)
TRUTH = torch.rand(5001, generator=RANDOM) < 0.2
SCORE = torch.sigmoid(TRUTH + torch.randn(5001, generator=RANDOM))


def evaluate_together():
    rank, processes = distributed.get_rank(), distributed.get_world_size()
    running = tallymark.Accumulator(task="binary", metrics=["roc_auc", "f1"])
    # Not a DistributedSampler, which repeats rows to make the shares equal.
    for truth, score in zip(TRUTH[rank::processes].split(256), SCORE[rank::processes].split(256), strict=True):
        running.update(truth, score=score)

    gathered = [None] * processes
    distributed.all_gather_object(gathered, running)
    return sum(gathered[1:], gathered[0]).result()


def test_two_processes(tmp_path):
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    started = [subprocess.Popen([sys.executable, __file__, rank], cwd=tmp_path, env=loopback) for rank in "01"]
    assert [process.wait(120) for process in started] == [0, 0]

    expected = tallymark.evaluate(TRUTH, score=SCORE, metrics=["roc_auc", "f1"]).flat()
    for rank in "01":
        assert tallymark.load(tmp_path / f"{rank}.json").flat() == pytest.approx(expected, rel=1e-12)


if __name__ == "__main__":
    store = distributed.FileStore("meeting", 2)
    distributed.init_process_group("gloo", store=store, rank=int(sys.argv[1]), world_size=2)
    evaluate_together().save(f"{sys.argv[1]}.json")
    distributed.destroy_process_group()
