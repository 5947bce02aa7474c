"""The benchmark runner measures what it says. No test here depends on a time."""

from itertools import islice

import pytest
from benchmarks import kernel, workloads
from benchmarks.measure import Bench, Command
from benchmarks.workloads import Workload


@pytest.fixture(scope="module")
def bench(reachmap, tmp_path_factory):
    return Bench(reachmap, tmp_path_factory.mktemp("bench"), rounds=1, seed=1, draws=1)


def test_only_a_run_with_the_baseline_s_totals_counts(bench):
    workload = Workload("1-5x2,25", 4, "any", 10, 99)
    baseline, right, wrong = kernel.race(bench, workload, workload.ours(), workload.ours("--ops add,mul"))
    assert (baseline.failed, right.failed, wrong.failed) == (False, False, True)
    assert "but the baseline" in bench.faults.pop()


def test_a_command_that_fails_or_hangs_has_no_time(bench):
    refused, hung = bench.alternate(Command("reachmap query nowhere rank"), Command("sleep 60", timeout_seconds=0.05))
    assert refused.failed and hung.failed
    assert "timed out" in bench.faults.pop()
    assert "nowhere" in bench.faults.pop()


def test_a_seed_decides_the_workloads_and_the_baseline_cannot_wrap_on_them():
    first, again, other = (list(islice(workloads.draw(seed), 60)) for seed in (1, 1, 2))
    assert first == again != other
    assert {workload.hand for workload in first[:6]} == set(range(3, 9))
    for workload in first:
        largest = max(int(item.split("x")[0].split("-")[-1]) for item in workload.pool.split(","))
        assert largest**workload.hand < 2**64
