"""What `enumerate` refuses, what it foretells, and what it leaves alone."""

import contextlib
import os
import pty
import re
import resource
import shutil
import subprocess

import pytest
from runs import COUNTDOWN, TINY, contents, finished_files, peak_bytes, row, rules, run


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (3, 3))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (rules("1-x", 3, "1-20"), "cannot read `1-x`.*such as"),
        (rules("9-1", 3, "1-20"), "reversed; write 1-9"),
        (rules("1-4", 5, "1-20"), "pool of 4; use 1 to 4"),
        (rules("1-6", 0, "1-20"), "use 1 to 6"),
        (rules("1-6", 3, "20-1"), "reversed; write 1-20"),
        (rules("0-6", 3, "1-20"), "use `whole`"),
        (["--pool", "1-6", "--hand", "3"], "targets: none is given.*--targets"),
        (["no-such-study"], "no-such-study.*countdown"),
        ([*TINY, "--quota", "3:50-60"], "quota"),
        ([*TINY, "--keep", "all"], "bitmaps, counts, summary"),
        ([*TINY, "--shard", "0/2"], "I from 1 to N"),
        ([*TINY, "--shard", "3/2"], "I from 1 to N"),
        ([*TINY, "--threads", "0"], "--threads"),
        ([*TINY, "--memory", "lots"], "such as 500M"),
        # Past a limit, or past the machine.
        (rules("1000000000001", 1, "1-20"), "tiles are 0 to 1000000000000"),
        (rules("1-1000000000000", 2, "1-20"), "limit of 10000000 tiles"),
        (rules("1-40", 17, "1-20"), "use 1 to 16"),
        (rules("1-6", 3, "1-1000000000000"), "at most 4294967296 targets"),
        (rules("1-6", 3, "1-3000000000"), "pyarrow.*--targets"),
        (rules("1-100000", 16, "1-20"), "hands"),
        (rules("1-1000000", 3, "1-20"), "hands|disk"),
        ([*COUNTDOWN, "--memory", "1M"], r"memory.*pass --memory \d+M"),
        ([*rules("1-16", 16, "1-100000000"), "--memory", "500M"], "memory"),
        ([*rules("1-6", 3, "1-1000000000"), "--memory", "100M"], "memory.*--memory"),
        ([*rules("1-6", 3, "1-1000000000"), "--memory", "4G", "--keep", "counts"], "memory.*--keep bitmaps"),
        (rules("1-90x6", 6, "1-100000"), "disk.*--keep summary.*--shard"),
    ],
)
def test_bad_input_is_refused_quickly_with_what_would_work(reachmap, tmp_path, arguments, message):
    out = tmp_path / "out"
    done = run(reachmap, "enumerate", "--out", out, *arguments, status=2, preexec_fn=cap_memory_and_time)
    assert re.search(message, done.stderr, re.DOTALL), done.stderr
    assert not done.stdout and not out.exists()


def test_an_unknown_key_in_a_study_is_named(reachmap, checkout, tmp_path):
    study = tmp_path / "typo.toml"
    study.write_text((checkout / "data/studies/countdown.toml").read_text().replace("\ntargets =", "\ntargest =", 1))
    assert re.search("targest.*targets", run(reachmap, "enumerate", study, "--dry-run", status=2).stderr, re.DOTALL)


def test_a_flag_overrides_the_study(reachmap):
    assert row(reachmap, "enumerate", "countdown", "--hand", 1, "--dry-run")["hands"] == 14


def test_a_folder_that_cannot_be_written_is_named(reachmap, tmp_path):
    (tmp_path / "file").write_text("mine")
    for out in (tmp_path / "file", tmp_path / "file/below"):
        assert f"cannot write {out}" in run(reachmap, "enumerate", *TINY, "--out", out, status=2).stderr
    assert (tmp_path / "file").read_text() == "mine"


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "bitmaps/part-000000.arrow", "tables/hands.parquet"])
def test_a_folder_of_other_data_is_left_alone(reachmap, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    before = contents(tmp_path)
    assert "--force" in run(reachmap, "enumerate", *TINY, "--out", tmp_path, status=2).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("other", [COUNTDOWN, [*TINY, "--keep", "counts"], [*TINY, "--numbers", "whole"]])
def test_another_dataset_is_replaced_only_by_force_which_spares_other_files(reachmap, tmp_path, other):
    out, fresh = tmp_path / "out", tmp_path / "fresh"
    for folder, arguments in [(out, other), (fresh, TINY)]:
        run(reachmap, "enumerate", *arguments, "--out", folder)
        (folder / "notes.txt").write_text("mine")
    before = contents(out)
    assert "another dataset" in run(reachmap, "enumerate", *TINY, "--out", out, status=2).stderr
    assert contents(out) == before
    run(reachmap, "enumerate", *TINY, "--out", out, "--force")
    assert contents(out) == contents(fresh)


def test_the_same_rules_written_another_way_reuse_the_dataset(reachmap, tmp_path):
    first = row(reachmap, "enumerate", *TINY, "--out", tmp_path)
    before = finished_files(tmp_path)
    assert row(reachmap, "enumerate", *rules("6,1-5", 3, "1..20"), "--out", tmp_path) == first
    assert finished_files(tmp_path) == before


@pytest.mark.parametrize("keep", ["bitmaps", "counts", "summary"])
def test_a_dry_run_writes_nothing_and_foretells_the_run(reachmap, tmp_path, keep):
    out = tmp_path / "out"
    command = [reachmap, "enumerate", *rules("1-20x6", 6, "101-999"), "--keep", keep, "--threads", 2, "--out", out]
    estimate = row(*command, "--dry-run")
    assert not out.exists()
    assert estimate["memory_bytes"] / 4 < peak_bytes(*command) < estimate["memory_bytes"] * 1.25
    assert (estimate["hands"], estimate["files"]) == (177100, len(finished_files(out)))
    assert 0.4 < estimate["disk_bytes"] / sum(file.stat().st_size for file in finished_files(out)) < 2.5
    assert estimate["time_seconds"] > 0


@pytest.mark.parametrize(
    "arguments",
    [
        rules("1-18", 6, "1000-9999", use="all"),
        [*rules("1-18x6", 6, "101-999"), "--keep", "summary"],
        rules("1-300000", 1, "1-9"),
        [*rules("1-9", 4, "1-1000000"), "--keep", "counts"],
        rules("1-3,1000,2000", 4, "1-1000000000"),
        rules("1-9", 9, "1-500000"),
        rules("2,3,5,7,11,13,17,19,23", 9, "100000-100100", use="all"),
        rules("999995-1000000", 6, "1-5000000", use="all"),
        [*rules("3,7,11,19,23,41", 6, "1-100000", use="all"), "--numbers", "rational"],
    ],
)
def test_the_memory_that_a_refusal_asks_for_is_enough_and_is_kept_to(reachmap, tmp_path, arguments):
    command = [reachmap, "enumerate", *arguments, "--threads", 2, "--out", tmp_path, "--memory"]
    megabytes = int(re.search(r"--memory (\d+)M", run(*command, "1M", status=2).stderr)[1])
    assert peak_bytes(*command, f"{megabytes}M") <= megabytes * 10**6


def test_the_totals_may_be_saved_in_the_folder_itself(reachmap, tmp_path):
    run(reachmap, "enumerate", *TINY, "--out", tmp_path, "--output", tmp_path / "totals.csv")
    assert (tmp_path / "totals.csv").read_text().startswith("hands,pairs,perfect\n20,")


def test_a_closed_pipe_is_no_failure(reachmap, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([reachmap, "enumerate", *TINY, "--out", tmp_path], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_progress_shows_rate_and_time_left_on_a_terminal_only(reachmap, tmp_path):
    assert run(reachmap, "enumerate", *COUNTDOWN, "--out", tmp_path / "piped").stderr == ""
    screen, terminal = pty.openpty()
    command = [reachmap, "enumerate", *COUNTDOWN, "--out", tmp_path / "shown"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert re.search(r"of 13,243 hands, [\d,]+/s, \w+ left", shown.decode())


def test_make_clean_spares_datasets(checkout, tmp_path):
    shutil.copy(checkout / "Makefile", tmp_path)
    (tmp_path / "Cargo.toml").write_text('[package]\nname = "stand-in"\nedition = "2024"\n')
    for name in ("src/lib.rs", "data/runs/mine/manifest.json", ".venv/bin/python"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    own_folders = dict.fromkeys(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"], str(tmp_path / "target"))
    run("make", "clean", cwd=tmp_path, env=os.environ | own_folders)
    assert (tmp_path / "data/runs/mine/manifest.json").exists() and not (tmp_path / ".venv").exists()


def test_force_deletes_only_what_reachmap_wrote(reachmap, tmp_path):
    run(reachmap, "enumerate", *rules("1-7", 3, "1-20"), "--out", tmp_path)
    run(reachmap, "report", tmp_path)
    mine = [tmp_path / "tables/sales.parquet", tmp_path / "bitmaps/photo.arrow"]
    for file in mine:
        file.write_text("mine")
    assert "photo.arrow" in run(reachmap, "enumerate", *TINY, "--out", tmp_path, "--force", status=2).stderr
    mine.pop().unlink()
    run(reachmap, "enumerate", *TINY, "--out", tmp_path, "--force")
    assert list((tmp_path / "tables").iterdir()) == mine
    run(reachmap, "verify", tmp_path)


def test_a_report_sweeps_up_after_a_killed_one(reachmap, tmp_path):
    run(reachmap, "enumerate", *TINY, "--out", tmp_path)
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/.partial-hands.parquet-a1B2c3").touch()
    run(reachmap, "report", tmp_path)
    assert not list(tmp_path.glob("tables/.partial-*"))


def test_a_table_that_a_study_drops_is_deleted(reachmap, tmp_path):
    for name in ["first", "second"]:
        study = 'format = 1\ntitle = "Mine"\n[rules]\npool = "1-4"\nhand = 2\ntargets = "1-9"\n'
        (tmp_path / "mine.toml").write_text(f'{study}[tables.{name}]\nsql = "SELECT * FROM targets"\n')
        run(reachmap, "analyze", "mine.toml", cwd=tmp_path)
    assert {"first", "second"} & {file.stem for file in tmp_path.glob("data/runs/mine/tables/*")} == {"second"}
