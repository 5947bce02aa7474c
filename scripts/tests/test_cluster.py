"""scripts/cluster.py on real Dask processes, all on loopback. Its dataset must be a single run's."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import pytest
from runs import COUNTDOWN, contents, row, run, wait_until

ANY_PORT = "127.0.0.1:0"


@pytest.fixture
def driver(checkout):
    return [sys.executable, checkout / "scripts/cluster.py"]


@contextlib.contextmanager
def dask(*arguments, cwd):
    """A Dask process. It leads a process group, so that killing the group is like losing its machine."""
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    with subprocess.Popen([*command, "--dashboard-address", ANY_PORT], cwd=cwd, start_new_session=True) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and its two workers' processes by id. They cannot see the driver's current folder."""
    home = tmp_path / "cluster"
    home.mkdir()
    contact = home / "scheduler.json"
    with dask("scheduler", "--port", "0", "--scheduler-file", contact, cwd=home):
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        worker = ["worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", home]
        with dask(*worker, cwd=home) as first, dask(*worker, cwd=home) as second:
            yield address, {first.pid, second.pid}


def test_a_killed_worker_and_a_failed_shard_lose_nothing(reachmap, checkout, driver, cluster, tmp_path):
    address, workers = cluster
    # The first try at shard 2 makes its files and then hangs, until its worker is killed. That at shard 3 fails.
    flaky = tmp_path / "flaky"
    flaky.write_text(f"""#!/bin/sh
        '{reachmap}' "$@" || exit
        case "$*" in
        *'--shard 2/'*) if mkdir '{tmp_path}/hung'; then echo $PPID >'{tmp_path}/victim'; sleep 100; fi ;;
        *'--shard 3/'*) if mkdir '{tmp_path}/failed'; then exit 2; fi ;;
        esac""")
    flaky.chmod(0o755)
    (tmp_path / "mine.toml").write_text((checkout / "data/studies/countdown.toml").read_text())
    game = ["mine.toml", "--pool", "1-20x6"]
    options = ["--scheduler", address, "--workers", "2", "--reachmap", flaky, "--format", "json"]

    with subprocess.Popen([*driver, *game, *options, "--out", "dask"], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        try:
            victim = tmp_path / "victim"
            wait_until(lambda: victim.exists() and victim.read_text().endswith("\n"))
            assert int(victim.read_text()) in workers
            os.killpg(int(victim.read_text()), signal.SIGKILL)
            printed, _ = process.communicate(timeout=100)
        finally:
            process.kill()

    assert process.returncode == 0 and (tmp_path / "failed").exists()
    assert json.loads(printed) == [row(reachmap, "enumerate", *game, "--out", "single", cwd=tmp_path)]
    assert contents(tmp_path / "dask") == contents(tmp_path / "single")
    assert not (tmp_path / "dask.shards").exists()


def test_a_driver_goes_on_from_the_shards_that_had_arrived_and_mends_them(reachmap, driver, cluster, tmp_path):
    arrived = tmp_path / "dask.shards/2-of-3"
    run(reachmap, "enumerate", *COUNTDOWN, "--shard", "2/3", "--out", arrived)
    next(arrived.glob("bitmaps/*.arrow")).write_bytes(b"cut short")
    options = ["--scheduler", cluster[0], "--shards", 3, "--reachmap", reachmap]
    run(*driver, *COUNTDOWN, *options, "--out", tmp_path / "dask")
    run(reachmap, "enumerate", *COUNTDOWN, "--out", tmp_path / "single")
    assert contents(tmp_path / "dask") == contents(tmp_path / "single")


def test_the_default_local_cluster_writes_straight_to_the_folder(reachmap, driver, tmp_path):
    game = [*COUNTDOWN, "--keep", "counts"]
    totals = row(*driver, *game, "--workers", 2, "--reachmap", reachmap, "--out", tmp_path / "dask")
    assert totals == row(reachmap, "enumerate", *game, "--out", tmp_path / "single")
    assert contents(tmp_path / "dask") == contents(tmp_path / "single")


def test_bad_rules_are_refused_before_a_cluster_starts(reachmap, driver, tmp_path):
    error = run(*driver, "--pool", "9-1", "--reachmap", reachmap, "--out", tmp_path, status=2).stderr
    assert "reversed" in error and "Traceback" not in error
