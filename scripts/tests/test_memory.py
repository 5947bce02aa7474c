"""Every command keeps to `--memory`, and a refusal's advice works."""

import json
import os
import random
import re
import resource
import shlex
import subprocess
import sys

import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest
from runs import peak_bytes, row, rules, run
from test_audit import arrow

# A child's peak counts that of the process it was forked from, so a small one starts it.
LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
open(sys.argv[1], "w").write(f"{os.waitstatus_to_exitcode(status)} {usage.ru_maxrss * 1024}")
"""

NINE_PRIMES = "--pool 101,203,307,409,503,601,701,809,907 --hand 9 --targets 1000000000-1000100000"


@pytest.fixture
def within(reachmap, tmp_path):
    """Runs a command line under a budget, and checks its peak. Gives its status and its errors."""

    def within(megabytes, line):
        command = [
            sys.executable,
            "-S",
            "-c",
            LAUNCHER,
            "peak",
            reachmap,
            *shlex.split(line),
            "--memory",
            f"{megabytes}M",
        ]
        done = subprocess.run(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        status, peak = map(int, (tmp_path / "peak").read_text().split())
        assert peak <= megabytes * 1e6, line
        return status, done.stderr

    return within


def advised_megabytes(errors):
    found = re.search(r"--memory (\d+)([MG])", errors)
    return found and int(found[1]) * (1000 if found[2] == "G" else 1)


def test_sixteen_tiles_are_searched_within_the_budget(within):
    status, errors = within(50, f"solve {' '.join(map(str, range(1, 17)))} --target 999999999989")
    assert status == 0 or "--memory" in errors


@pytest.mark.parametrize(
    ("megabytes", "job"),
    [
        (121, "--pool 1-10 --hand 6 --targets 1-5000 --numbers rational --threads 16"),
        (50, "--pool 1,2x3,3x2,4,5x2,9x3,25x3,1000 --hand 7 --targets 49753"),
        (60, "--pool 1-24 --hand 6 --targets 1000-9999 --threads 64"),
        (60, "--pool 1-24x6 --hand 6 --use any --targets 101-999 --keep summary"),
        (70, "--pool 1-16 --hand 6 --targets 1000-9999 --numbers rational"),
        (60, "--pool 1-9 --hand 4 --targets 1-40000000"),
    ],
)
def test_a_tight_budget_changes_no_byte(within, reachmap, tmp_path, megabytes, job):
    assert within(megabytes, f"enumerate {job} --out tight")[0] == 0
    run(reachmap, "enumerate", *job.split(), "--out", tmp_path / "roomy")
    tight, roomy = (json.loads((tmp_path / name / "manifest.json").read_text()) for name in ("tight", "roomy"))
    assert tight == roomy


@pytest.mark.parametrize("seed", range(24))
def test_the_memory_that_a_refusal_advises_is_enough(within, reachmap, tmp_path, seed):
    dice = random.Random(seed)
    hand, largest = dice.randint(3, 8), dice.choice([9, 30, 1000])
    pool = ",".join(str(dice.randint(1, largest)) for _ in range(hand + dice.randint(0, 2)))
    low = dice.choice([1, 900, 49_753, 10**9])
    rules = dice.choice(["", "--use any", "--keep counts", "--numbers rational" if hand < 7 else ""])
    job = (
        f"enumerate --pool {pool} --hand {hand} --targets {low}-{low + dice.choice([0, 900, 200_000])} {rules} --out d"
    )
    refusal = run(reachmap, *job.split(), "--memory", "1M", status=2, cwd=tmp_path).stderr
    megabytes = advised_megabytes(refusal)
    assert megabytes, refusal
    assert within(megabytes, job)[0] == 0


@pytest.mark.parametrize(
    "question",
    [
        "query a frontier",
        "query a cover",
        "query a similar 1,2,3,4,5",
        "compare a b --by hand",
        "compare b a --by target",
    ],
)
def test_a_question_has_the_same_answer_in_the_memory_that_a_refusal_advises(within, reachmap, tmp_path, question):
    run(reachmap, "enumerate", *rules("1-22", 5, "1-12000"), "--out", tmp_path / "a")
    run(reachmap, "enumerate", *rules("2-21", 5, "4-9000", "all"), "--out", tmp_path / "b")
    status = int(question.startswith("compare"))
    run(reachmap, *question.split(), "--output", "roomy.csv", status=status, cwd=tmp_path)
    tight = f"{question} --threads 8 --output tight.csv"
    refusal = run(reachmap, *tight.split(), "--memory", "1M", status=2, cwd=tmp_path).stderr
    assert within(advised_megabytes(refusal), tight)[0] == status
    assert (tmp_path / "tight.csv").read_text() == (tmp_path / "roomy.csv").read_text()


def test_a_dry_run_refuses_what_the_run_refuses(within):
    assert within(400, f"enumerate {NINE_PRIMES} --dry-run")[0] == within(400, f"enumerate {NINE_PRIMES} --out d")[0]


def test_a_figure_that_cannot_be_known_is_null(reachmap):
    job = "--pool 4x4 --hand 4 --targets 1-100000 --numbers rational --ops add,sub,mul,div,percent,square,sqrt,concat"
    estimate = row(reachmap, "enumerate", *job.split(), "--dry-run")
    assert (estimate["hands"], estimate["memory_bytes"], estimate["time_seconds"]) == (1, None, None)


def test_the_plain_solver_keeps_to_the_budget_of_verify(within):
    assert within(200, "enumerate --pool 11,23,37,41,53,67,79,83 --hand 8 --targets 1-99 --out d")[0] == 0
    status, errors = within(40, "verify d --sample 1")
    assert status == 2 and "--memory" in errors
    assert within(40, "verify d --sample 0")[0] == 0


@pytest.mark.parametrize("threads", ["1", "16"])
def test_the_default_budget_sees_a_limit_on_addresses(reachmap, tmp_path, threads):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (700_000_000, 700_000_000))

    def enumerate_to(name, job, status):
        options = {"preexec_fn": limit, "env": {**os.environ, "RAYON_NUM_THREADS": threads}}
        return run(reachmap, "enumerate", *job.split(), "--out", tmp_path / name, status=status, **options)

    enumerate_to("fits", "--pool 1-7 --hand 4 --targets 1-200000000", 0)
    assert "memory" in enumerate_to("refused", "--pool 1-7 --hand 4 --targets 1-2000000000", 2).stderr


@pytest.fixture(scope="module")
def many_rows():
    query = """SELECT [n % 1000 + 1, n // 1000 % 700 + 1] AS nums, nums[1] + nums[2] AS target,
        nums[1] || '+' || nums[2] AS answer FROM range(1000000) AS rows(n)"""
    return duckdb.sql(query).pl()


@pytest.mark.parametrize(
    ("command", "write"),
    [
        (
            "check",
            lambda rows, path: rows.with_columns(pl.col("nums").cast(pl.List(str)).list.join(" ")).write_csv(path),
        ),
        ("check", pl.DataFrame.write_ndjson),
        ("solve", lambda rows, path: pq.write_table(rows.to_arrow(), path)),
        ("solve", lambda rows, path: path.write_bytes(arrow(rows.to_arrow(), batch_rows=1000))),
    ],
    ids=["csv", "json", "parquet", "arrow"],
)
def test_a_large_file_keeps_to_the_budget(reachmap, tmp_path, many_rows, command, write):
    write(many_rows, tmp_path / "a")
    line = [reachmap, command, "--file", tmp_path / "a", "--output", tmp_path / "b.parquet", "--memory", "100M"]
    assert peak_bytes(*line) < 100e6
    result = pl.read_parquet(tmp_path / "b.parquet")
    assert result["duplicate"].equals(~many_rows["nums"].list.sort().is_first_distinct())


def test_many_row_groups_and_many_threads_keep_to_the_budget(reachmap, tmp_path, many_rows):
    rows = many_rows.head(600_000).with_row_index().with_columns(note=pl.col("answer") + " is my answer to this puzzle")
    pq.write_table(rows.to_arrow(), tmp_path / "a.parquet", row_group_size=3000, compression="zstd")
    line = [reachmap, "check", "--file", tmp_path / "a.parquet", "--output", tmp_path / "b.parquet"]
    assert peak_bytes(*line, "--memory", "100M", "--threads", "32") < 100e6
    assert pl.read_parquet(tmp_path / "b.parquet", columns=["index", "note"]).equals(rows.select("index", "note"))


def test_a_batch_that_does_not_fit_is_refused_with_a_size_that_does(reachmap, tmp_path, many_rows):
    (tmp_path / "a.arrow").write_bytes(arrow(many_rows.head(200_000).to_arrow(), batch_rows=None))
    line = [reachmap, "check", "--file", "a.arrow", "--output", "b.csv", "--memory"]
    refusal = run(*line, "30M", status=2, cwd=tmp_path).stderr
    run(*line, f"{advised_megabytes(refusal)}M", cwd=tmp_path)


def test_sql_reads_a_large_file_in_a_small_budget(within, tmp_path, many_rows):
    pq.write_table(pl.concat([many_rows] * 2).to_arrow(), tmp_path / "a.parquet")
    assert within(60, "enumerate --pool 1-6 --hand 3 --targets 1-20 --out d")[0] == 0
    assert within(100, """query d sql "SELECT max(target), max(answer) FROM read_parquet('a.parquet')" """)[0] == 0


def test_text_that_sql_builds_counts(within):
    assert within(60, "enumerate --pool 1-6 --hand 3 --targets 1-20000 --out d")[0] == 0
    statement = "SELECT target || 'abcdefgh' AS t FROM targets"
    for _ in range(12):
        statement = f"SELECT t || t AS t FROM ({statement})"
    status, errors = within(150, f'query d sql "SELECT max(length(t)) FROM ({statement})"')
    assert status == 2 and "--memory" in errors


def test_a_file_of_six_tile_hands_is_solved_in_a_small_budget(within, tmp_path):
    rows = [f"{tile} 6 25 50 75 100,{900 + tile}" for tile in range(1, 60)]
    (tmp_path / "a.csv").write_text("\n".join(["nums,target", *rows]))
    assert within(40, "solve --file a.csv --study countdown")[0] == 0
