"""Measures, in datasets, in SQL and in `solve`."""

import json
import subprocess

import polars as pl
import pytest
from runs import COUNTDOWN, contents, peak_bytes, row, rules, run

COLUMNS = ["fewest_tiles", "solutions", "minimal_solutions", "largest_step", "difficulty"]
GAME = [*rules("1-6x2,10,25", 5, "20-400"), "--measure", "all"]


def rows(*command, **options):
    return json.loads(run(*command, "--format", "json", **options).stdout)


@pytest.fixture(scope="module")
def game(reachmap, tmp_path_factory):
    folder = tmp_path_factory.mktemp("measured")
    run(reachmap, "enumerate", *GAME, "--out", folder)
    return folder


def test_countdown_has_the_totals_of_an_independent_program(reachmap, tmp_path):
    run(reachmap, "enumerate", *COUNTDOWN, "--measure", "all", "--out", tmp_path)
    totals = """SELECT sum(solutions) a, sum(solutions = 1) b, sum(minimal_solutions) c, sum(minimal_solutions = 1) d,
        max(solutions) e, sum(largest_step > 1000) f, max(largest_step) g, sum(fewest_tiles = 6) h,
        max(if(fewest_tiles = 2, difficulty, 0)) < min(if(fewest_tiles >= 5, difficulty, 99)) i,
        avg(difficulty > (SELECT difficulty FROM pairs WHERE hand = [3,6,25,50,75,100] AND target = 952)) < 0.01 j
        FROM pairs"""
    expected = [265_194_113, 747_724, 36_341_265, 2_718_951, 2223, 56_446, 99_600, 2_359_074, True, True]
    assert list(row(reachmap, "query", tmp_path, "sql", totals).values()) == expected


@pytest.mark.parametrize("condition", ["true", "target % 7 = 3", "target BETWEEN 99 AND 131 AND solutions > 2"])
def test_sql_and_the_arrow_files_have_the_same_measures(reachmap, game, condition):
    stored = pl.concat(pl.read_ipc(part) for part in sorted(game.glob("bitmaps/*"))).filter(pl.col("count") > 0)
    stored = stored.rename({"difficulty_hundredths": "difficulty"})
    targets = [[20 + bit for bit in range(381) if bits[bit // 8] >> bit % 8 & 1] for bits in stored["bitmap"]]
    pairs = stored.select("hand", pl.Series("target", targets), *COLUMNS).explode("target", *COLUMNS)
    expected = pairs.with_columns((pl.col("difficulty") / 100).round(2)).filter(pl.sql_expr(condition))
    assert rows(reachmap, "query", game, "sql", f"SELECT * FROM pairs WHERE {condition}") == expected.to_dicts()


def test_solve_has_the_measures_of_the_dataset(reachmap, game, tmp_path):
    stored = rows(reachmap, "query", game, "sql", "SELECT * FROM pairs WHERE hand = [2, 2, 5, 5, 25]")
    flags = ["--use", "any", "--numbers", "natural", "--measure", "all", "--targets", "20-400"]
    (tmp_path / "hands.csv").write_text("nums\n5 2 25 2 5\n")
    for source in ["5 2 25 2 5"], ["--file", tmp_path / "hands.csv", "--steps"]:
        solved = rows(reachmap, "solve", *source, *flags, status=1)
        assert [one["target"] for one in solved] == list(range(20, 401))
        assert [[one[name] for name in COLUMNS] for one in solved if one["reached"]] == [
            [one[name] for name in COLUMNS] for one in stored
        ]
        assert {(one["solutions"], one["difficulty"]) for one in solved if not one["reached"]} == {(0, None)}


def test_a_line_with_no_target_gets_a_line_for_each_of_a_range(reachmap):
    lines = '{"nums": [2, 3]}\n{"nums": [2, 3], "target": 1}\n'
    done = run(reachmap, "solve", "--file", "-", "--targets", "5-6", "--steps", "--measure", "solutions", input=lines)
    answers = [(one["target"], one["steps"], one["solutions"]) for one in map(json.loads, done.stdout.splitlines())]
    assert answers == [(5, "3 + 2 = 5", 1), (6, "3 * 2 = 6", 1), (1, "3 - 2 = 1", 1)]


def test_threads_memory_and_shards_change_no_byte(reachmap, game, tmp_path):
    command = [reachmap, "enumerate", *GAME, "--out"]
    assert peak_bytes(*command, tmp_path / "tight", "--memory", "100M", "--threads", 8) < 100e6
    for shard in "1/2", "2/2":
        run(*command, tmp_path / shard[0], "--shard", shard, "--threads", 1)
    run(reachmap, "merge", tmp_path / "1", tmp_path / "2", "--out", tmp_path / "merged")
    assert contents(tmp_path / "tight") == contents(tmp_path / "merged") == contents(game)
    run(reachmap, "verify", game)


def test_measures_are_added_freely_and_dropped_only_by_force(reachmap, game, tmp_path):
    run(reachmap, "enumerate", *GAME[:-2], "--out", tmp_path)
    assert "a measure" in run(reachmap, "query", tmp_path, "sql", "SELECT difficulty FROM pairs", status=2).stderr
    run(reachmap, "enumerate", *GAME, "--out", tmp_path)
    assert "--force" in run(reachmap, "enumerate", *GAME[:-2], "--out", tmp_path, status=2).stderr
    assert contents(tmp_path) == contents(game)


def test_rules_that_need_the_solver_get_an_estimate_first(reachmap, tmp_path):
    assert "seconds" in run(reachmap, "enumerate", "twenty-four", "--measure", "all", "--out", tmp_path).stderr
    assert row(reachmap, "query", tmp_path, "sql", "SELECT sum(solutions) AS n FROM pairs") == {"n": 4078}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("enumerate countdown --measure hardness --dry-run", "largest-step"),
        ("enumerate countdown --measure all --keep counts --dry-run", "--keep bitmaps"),
        ("solve 1 2 3 4 5 6 7 8 9 10 11 12 13 14 --target 100 --measure all", "too many values to measure"),
        ("solve 3 5 7 11 13 17 19 23 29 --targets 100-120 --measure difficulty --memory 80M", "--memory"),
    ],
)
def test_a_refusal_names_its_cause(reachmap, line, cause):
    done = subprocess.run([reachmap, *line.split()], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and cause in done.stderr
