"""Real processes that are killed, run out of disk or race each other. The result must be an undisturbed run's."""

import random
import resource
import shutil
import signal
import subprocess
import time

import pytest
from runs import TINY, contents, finished_files, row, rules, run, wait_until

# Cheap hands, and so many that files appear all through the run.
LONG = rules("1-72", 4, "1-200")


@pytest.fixture(scope="module", params=["bitmaps", "counts", "summary"])
def job(reachmap, tmp_path_factory, request):
    """A command that lacks only its folder, and the folder of an undisturbed run of it."""
    command, folder = [reachmap, "enumerate", *LONG, "--keep", request.param, "--out"], tmp_path_factory.mktemp("calm")
    run(*command, folder)
    return command, folder


def start(*command):
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def assert_resumes(job, out):
    command, undisturbed = job
    finished = finished_files(out)
    run(*command, out)
    assert contents(out) == contents(undisturbed)
    assert finished.items() <= finished_files(out).items()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_run_killed_at_random_moments_resumes_to_the_same_bytes(reachmap, job, tmp_path, stop):
    command, undisturbed = job
    chance, files, cut_short = random.Random(stop), len(finished_files(undisturbed)), 0
    # The first kills fall in the start-up, and the last ones as the manifest is written.
    for enough in [0, 0, 0, *sorted(chance.sample(range(1, files), 5)), files, files]:
        finished = finished_files(tmp_path)
        with start(*command, tmp_path) as process:
            wait_until(lambda enough=enough: len(list(tmp_path.glob("*/*.arrow"))) >= enough)
            time.sleep(chance.uniform(0, 0.008))
            process.send_signal(stop)
        assert process.returncode in (0, -stop)
        assert finished.items() <= finished_files(tmp_path).items()
        if 0 < len(finished_files(tmp_path)) < files:
            assert "incomplete" in run(reachmap, "query", tmp_path, "rank", status=2).stderr
            cut_short += 1
    assert cut_short > 0
    assert_resumes(job, tmp_path)


def test_a_write_that_fails_is_named_and_the_run_resumes(job, tmp_path):
    command, undisturbed = job
    limit = max(file.stat().st_size for file in finished_files(undisturbed)) - 1

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    error = run(*command, tmp_path, status=2, preexec_fn=limit_file_size).stderr
    assert f"cannot write {tmp_path}" in error and "make room" in error
    assert_resumes(job, tmp_path)


def test_a_disk_that_fills_in_mid_run_loses_nothing(job, tmp_path):
    command, undisturbed = job
    disk, saved = tmp_path / "disk", tmp_path / "saved"
    disk.mkdir()
    # The small disk exists only in a mount namespace of the test's own.
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size=100m tmpfs '{disk}'"
    if not shutil.which("unshare") or subprocess.run([*in_namespace, mount], capture_output=True).returncode != 0:
        pytest.skip("this machine does not let a test mount a small disk of its own")
    script = f"""{mount} && cd '{disk}' || exit
        "$@" out --threads 1 & job=$!
        until ls out/*/*.arrow >/dev/null 2>&1; do kill -0 $job || exit; done
        kill -STOP $job; cat /dev/zero >filler 2>/dev/null; kill -CONT $job
        wait $job; status=$?
        cp -a out '{saved}' && exit $status"""
    assert "No space left" in run(*in_namespace, script, "sh", *command, status=2).stderr
    assert 0 < len(finished_files(saved)) < len(finished_files(undisturbed))
    assert_resumes(job, saved)


@pytest.mark.parametrize("shards", [["1/3", "2/3", "3/3"], ["1/1", "1/1", "2/5"]])
def test_runs_at_once_in_one_folder_make_one_sound_dataset(job, tmp_path, shards):
    command, undisturbed = job
    processes = [start(*command, tmp_path, "--shard", shard) for shard in shards]
    errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * len(shards), errors
    assert contents(tmp_path) == contents(undisturbed)


def test_not_even_force_takes_a_folder_from_a_live_run(reachmap, job, tmp_path):
    command, undisturbed = job
    with start(*command, tmp_path, "--threads", "1") as process:
        wait_until(lambda: finished_files(tmp_path))
        process.send_signal(signal.SIGSTOP)
        try:
            assert "in use" in run(reachmap, "enumerate", *TINY, "--out", tmp_path, "--force", status=2).stderr
        finally:
            process.send_signal(signal.SIGCONT)
    assert contents(tmp_path) == contents(undisturbed)


def test_of_two_games_that_race_for_a_folder_one_gets_it_whole(reachmap, tmp_path):
    for attempt in range(20):
        out = tmp_path / str(attempt)
        processes = [start(reachmap, "enumerate", *rules("1-9", hand, "1-99"), "--out", out) for hand in (2, 3)]
        errors = [process.communicate()[1] for process in processes]
        assert sorted(process.returncode for process in processes) == [0, 2], errors
        run(reachmap, "verify", out)


def test_shards_from_separate_folders_merge_to_the_same_bytes(reachmap, job, tmp_path):
    command, undisturbed = job
    folders = [tmp_path / str(number) for number in (1, 2, 3)]
    hands = [row(*command, folder, "--shard", f"{folder.name}/3")["hands"] for folder in folders]
    assert max(hands) < 1.25 * min(hands)
    assert "is missing" in run(reachmap, "verify", folders[0], status=1).stderr
    assert "shards are missing" in run(reachmap, "merge", *folders[:2], "--out", tmp_path / "all", status=2).stderr
    assert row(reachmap, "merge", *folders, "--out", tmp_path / "all")["hands"] == sum(hands)
    assert contents(tmp_path / "all") == contents(undisturbed)


def test_verify_names_a_flipped_bit_and_enumerate_repairs_that_file_alone(reachmap, job, tmp_path):
    _, undisturbed = job
    out = shutil.copytree(undisturbed, tmp_path / "out")
    assert row(reachmap, "verify", out, "--sample", 5, "--seed", 1)["sampled"] == 5
    victim = min(finished_files(out))
    others = {file: stamp for file, stamp in finished_files(out).items() if file != victim}
    flipped = bytearray(victim.read_bytes())
    flipped[len(flipped) // 2] ^= 4
    victim.write_bytes(flipped)
    assert str(victim) in run(reachmap, "verify", out, status=1).stderr
    assert str(victim) in run(reachmap, "query", out, "rank", status=2).stderr
    run(*job[0], out)
    assert contents(out) == contents(undisturbed)
    assert others.items() <= finished_files(out).items()


def test_verify_names_a_table_of_other_bitmaps(reachmap, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    run(reachmap, "enumerate", *TINY, "--out", old)
    run(reachmap, "report", old)
    run(reachmap, "verify", old)
    run(reachmap, "enumerate", *TINY, "--numbers", "rational", "--out", new)
    shutil.copytree(old / "tables", new / "tables")
    assert "hands.parquet" in run(reachmap, "verify", new, status=1).stderr
