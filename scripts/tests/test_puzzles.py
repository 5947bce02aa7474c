"""`puzzles`, against a plain search in Python's fractions."""

import collections
import functools
import itertools
import json
import math
import re
import subprocess
from fractions import Fraction

import pyarrow.parquet as pq
import pytest

MEASURES = ["fewest_tiles", "solutions", "minimal_solutions", "largest_step", "difficulty"]
SMALL = "--pool 1-9x2 --hand 3 --targets 1-30"


@pytest.fixture
def run(reachmap, tmp_path):
    def run(line, command="puzzles"):
        return subprocess.run(
            [reachmap, command, *line.split()], cwd=tmp_path, capture_output=True, text=True, timeout=120
        )

    return run


@pytest.fixture
def draw(run):
    def draw(line, command="puzzles"):
        result = run(f"{line} --format json", command)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return draw


@functools.cache
def values(tiles, numbers="natural", divides=True):
    """Every value that uses all of the sorted tiles."""
    if len(tiles) == 1:
        return {Fraction(tiles[0])}
    found = set()
    for sides in itertools.product([True, False], repeat=len(tiles)):
        left, right = (
            tuple(t for t, side in zip(tiles, sides, strict=True) if side == wanted) for wanted in (True, False)
        )
        if left and right:
            for a, b in itertools.product(values(left, numbers, divides), values(right, numbers, divides)):
                found |= {a + b, a - b, a * b, *([a / b] if b and divides else [])}
    return {v for v in found if numbers == "rational" or (v.denominator == 1 and (v > 0 or numbers == "integer"))}


def hand(row):
    return tuple(sorted(row["nums"]))


def pairs(rows):
    return [(hand(row), row["target"]) for row in rows]


def test_a_game_is_drawn_to_its_last_puzzle_and_no_further(draw, run):
    hands = set(itertools.combinations(sorted([*range(1, 10)] * 2), 3))
    games = {(tiles, target) for tiles in hands for target in range(1, 31)}
    solvable = {(tiles, target) for tiles, target in games if target in values(tiles)}
    unsolvable = {(tiles, target) for tiles, target in games if target not in values(tiles, "rational")}
    for flags, expected in ("", solvable), ("--unsolvable 1", unsolvable):
        assert sorted(pairs(draw(f"{SMALL} {flags} --count {len(expected)}"))) == sorted(expected)
        result = run(f"{SMALL} {flags} --count {len(expected) + 1}")
        assert result.returncode == 2 and f"only {len(expected)} " in result.stderr


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("twenty-four --count 1363", 1362),
        ("twenty-four --count 99999999999", 1362),
        ("countdown --count 11000000", 10871986),
    ],
)
def test_too_many_is_an_error_that_says_how_many_there_are(run, line, count):
    result = run(line)
    assert result.returncode == 2 and f"only {count} " in result.stderr


def test_a_filter_that_runs_out_says_how_many_pass_it(draw, run):
    hard = sum(row["grade"] == "hard" for row in draw("twenty-four --count 1362"))
    for flags in "--grade hard --count 1000", "--grade hard --count 5000":
        assert f"only {hard} hard puzzles" in run(f"twenty-four {flags}").stderr


def test_what_a_puzzle_needs_is_true(draw):
    for row in draw("--pool 1-9x2 --hand 4 --targets 20-30 --use any --numbers rational --count 400 --seed 3"):
        subsets = [tiles for size in range(1, 5) for tiles in itertools.combinations(hand(row), size)]
        sizes = [len(tiles) for tiles in subsets if row["target"] in values(tiles, "rational")]
        assert row["fewest_tiles"] == min(sizes) == len(re.findall(r"\d+", row["expression"]))
        assert eval(re.sub(r"\d+", r"Fraction(\g<0>)", row["expression"])) == row["target"]
        assert row["needs_division"] == all(row["target"] not in values(t, "rational", False) for t in subsets)
        assert row["needs_fraction"] == all(row["target"] not in values(t, "integer") for t in subsets)


@pytest.mark.parametrize("study", ["twenty-four", "countdown", "krypto"])
def test_the_measures_are_those_that_solve_gives(draw, study):
    for row in draw(f"{study} --count 8 --seed 5"):
        puzzle = f"{' '.join(map(str, row['nums']))} --target {row['target']} --study {study}"
        listed = draw(f"{puzzle} --all --limit 9999 --measure all", "solve")
        assert len(listed) == row["solutions"]
        assert [row[name] for name in MEASURES] == [listed[0][name] for name in MEASURES]


@pytest.mark.parametrize("game", ["twenty-four --count 1362", "countdown --hand 7 --count 600"])
def test_grades_are_thirds_of_the_game(draw, game):
    rows = sorted(draw(f"{game} --seed 2"), key=lambda row: row["difficulty"])
    runs = [(grade, len(list(run))) for grade, run in itertools.groupby(row["grade"] for row in rows)]
    assert [grade for grade, _ in runs] == ["easy", "medium", "hard"]
    assert all(count / len(rows) == pytest.approx(1 / 3, abs=0.08) for _, count in runs)


@pytest.mark.parametrize("numbers", ["natural", "rational"])
@pytest.mark.parametrize(
    ("flags", "passes"),
    [
        ("--fewest-tiles 1,3", lambda row: row["fewest_tiles"] != 2),
        ("--solutions 3-", lambda row: row["solutions"] >= 3),
        (
            "--minimal-solutions 1 --largest-step 0-12",
            lambda row: row["minimal_solutions"] == 1 and row["largest_step"] < 13,
        ),
        ("--difficulty 4.105-7.5", lambda row: 4.105 <= row["difficulty"] <= 7.5),
    ],
)
def test_a_filter_keeps_just_the_puzzles_that_pass_it(draw, run, numbers, flags, passes):
    game = f"{SMALL} --use any --numbers {numbers}"
    total = int(re.search(r"only (\d+)", run(f"{game} --count 99999").stderr)[1])
    expected = pairs(filter(passes, draw(f"{game} --count {total}")))
    assert sorted(pairs(draw(f"{game} {flags} --count {len(expected)}"))) == sorted(expected)
    assert f"only {len(expected)} " in run(f"{game} {flags} --count {len(expected) + 1}").stderr


def test_two_years_of_daily_puzzles(draw, run, tmp_path):
    line = "countdown --count 1825 --levels 5 --minimal-solutions 1 --distinct-hands"
    draw(f"{line} --out first --csv")
    first, second = (
        pq.read_table(tmp_path / "first/puzzles.parquet").to_pylist(),
        draw(f"{line} --exclude first/puzzles.csv"),
    )
    for rows in first, second:
        assert [(row["round"], row["level"]) for row in rows] == list(itertools.product(range(1, 366), range(1, 6)))
        assert {row["minimal_solutions"] for row in rows} == {1} and len(set(map(hand, rows))) == 1825
        levels = [[row["difficulty"] for row in rows[level::5]] for level in range(5)]
        assert all(max(lower) < min(higher) for lower, higher in itertools.pairwise(levels))
    assert not set(pairs(first)) & set(pairs(second))
    assert draw(line.replace("1825", "10") + " --threads 1") == first[:10]
    assert run(f"{line} --exclude first/puzzles.csv --out first --force").returncode == 2


def test_distinct_hands_run_out(draw, run):
    rows = draw(f"{SMALL} --distinct-hands --unsolvable 0.3 --count 120")
    assert len(set(map(hand, rows))) == 120
    assert "only 1362 solvable puzzles with distinct hands" in run("twenty-four --distinct-hands --count 1400").stderr


def test_a_krypto_target_is_a_card_left_in_the_deck(draw):
    copies = {tile: 3 if tile < 7 else 4 if tile < 11 else 2 if tile < 18 else 1 for tile in range(1, 26)}
    rows = draw("krypto --count 3000")
    assert all(row["nums"].count(row["target"]) < copies[row["target"]] for row in rows)
    assert sum(row["target"] > 17 for row in rows) / 3000 == pytest.approx(8 / 56, abs=0.025)
    assert any(
        row["nums"].count(row["target"]) == copies[row["target"]]
        for row in draw("krypto --count 300 --dealt-target=no")
    )


def test_a_file_of_puzzles_becomes_a_worksheet(draw, run, tmp_path):
    (tmp_path / "mine.csv").write_text("Tiles;Target\n8 3 8 3;24\n1 1 1 1;24\n4 6;24\n")
    draw("twenty-four --file mine.csv --out sheet --worksheet --title <b>{{7*7}}")
    rows = pq.read_table(tmp_path / "sheet/puzzles.parquet").to_pylist()
    assert [(row["nums"], row["solutions"], row["grade"]) for row in rows] == [
        ([8, 3, 8, 3], 1, "hard"),
        ([1] * 4, 0, None),
        ([4, 6], 1, None),
    ]
    page = (tmp_path / "sheet/worksheet.html").read_text()
    assert "<h1>&lt;b&gt;{{7*7}}</h1>" in page and "6 × 4 = 24" in page and "24 cannot be made" in page
    (tmp_path / "mine.csv").write_text("nums,target\n1 2,3\n1 two,3\n")
    assert "line 3" in run("--file mine.csv").stderr


def test_a_wide_range_and_a_large_hand_are_no_obstacle(draw):
    assert len(draw("--pool 1-100x4 --hand 4 --targets 1-1000000000 --count 500")) == 500
    [row] = draw("--pool 1-30 --hand 13 --use any --targets 100-999 --count 1")
    assert row["fewest_tiles"] < 5 and row["difficulty"] is row["grade"] is row["solutions"] is None


@pytest.mark.parametrize("flags", ["", "--hand 3-4 --balance grade --unsolvable 0.15 --test 0.3"])
def test_a_larger_count_extends_a_smaller_on_any_number_of_threads(draw, flags):
    line = f"--pool 1-13x4 --targets 20-40 {flags or '--hand 4'}"
    many = draw(f"{line} --seed 9 --count 6000 --threads 3")
    assert draw(f"{line} --seed 9 --count 777 --threads 1") == many[:777]
    assert draw(f"{line} --seed 10 --count 20") != many[:20]
    assert len(set(pairs(many))) == 6000


def test_a_seed_gives_the_puzzles_that_it_always_gave(draw):
    rows = draw("--pool 1-100x4 --hand 3-4 --targets 1-100 --count 3 --seed 1 --test 0.5")
    pinned = [([65, 40, 20, 52], 12, "test"), ([18, 77, 32], 27, "train"), ([11, 78, 67, 83], 61, "test")]
    assert [(row["nums"], row["target"], row["split"]) for row in rows] == pinned


def test_hands_come_by_deal_within_the_quota_and_shuffled(draw):
    rows = draw("--pool 1-30x6,31-90 --hand 4 --quota 1-2:31-90 --targets 1-500 --count 4000")
    large = collections.Counter(sum(tile > 30 for tile in row["nums"]) for row in rows)
    one, two = 60 * math.comb(180, 3), math.comb(60, 2) * math.comb(180, 2)
    assert large.keys() == {1, 2} and large[1] / 4000 == pytest.approx(one / (one + two), abs=0.03)
    assert sum(row["nums"] == sorted(row["nums"]) for row in rows) < 400


def test_a_rare_quota_and_a_vast_pool_need_no_enumeration(draw):
    assert all(max(row["nums"]) <= 3 for row in draw("--pool 1-9999x4 --hand 4 --quota 4:1-3 --targets 1-9 --count 50"))
    assert len(draw("--pool 1-100x4 --hand 6 --use any --targets 100-999 --count 20")) == 20


def test_a_fixed_order_is_kept(draw):
    rows = draw("--pool 2,0,1,9 --hand 4 --order fixed --numbers whole --targets 0-20 --count 5")
    assert {tuple(re.findall(r"\d", row["expression"])) for row in rows} == {("2", "0", "1", "9")}
    assert {tuple(row["nums"]) for row in rows} == {(2, 0, 1, 9)}


def test_sizes_classes_and_unsolvable_puzzles_come_in_their_shares(draw):
    def counts(flags, key):
        return collections.Counter(map(key, draw(f"--pool 1-13x4 --targets 10-60 --count 300 {flags}")))

    assert counts("--hand 3-4", lambda row: len(row["nums"])) == {3: 150, 4: 150}
    grades = counts("--hand 4 --balance grade --unsolvable 0.2", lambda row: row["grade"])
    assert grades == {"easy": 80, "medium": 80, "hard": 80, None: 60}
    fewest = counts("--hand 4 --use any --fewest-tiles 2-4 --balance fewest-tiles", lambda row: row["fewest_tiles"])
    assert fewest == {2: 100, 3: 100, 4: 100}
    assert counts("--hand 4 --grade easy,hard", lambda row: row["grade"]).keys() == {"easy", "hard"}


@pytest.mark.parametrize(("by", "key"), [("hand", hand), ("target", lambda row: row["target"])])
def test_a_side_of_the_split_depends_only_on_the_seed(draw, tmp_path, by, key):
    sides = {"train": set(), "test": set()}
    for out, flags in ("a", "--targets 1-200 --count 3000"), ("b", "--targets 50-99 --use any --count 900"):
        draw(f"--pool 1-9x2 --hand 4 --seed 4 --test 0.25 --split-by {by} --out {out} {flags}")
        for side, keys in sides.items():
            keys.update(map(key, pq.read_table(tmp_path / out / f"{side}.parquet").to_pylist()))
    assert not sides["train"] & sides["test"]
    assert len(sides["test"]) / len(sides["train"] | sides["test"]) == pytest.approx(0.25, abs=0.1)


def test_the_csv_and_the_worksheet_hold_the_same_puzzles(draw, tmp_path):
    draw("twenty-four --count 12 --out a --csv --worksheet")
    rows = pq.read_table(tmp_path / "a/puzzles.parquet").to_pylist()
    assert pairs(draw("--file a/puzzles.csv --answer-column expression", "check")) == pairs(rows)
    sheet, key = (tmp_path / "a/worksheet.html").read_text().split("Answer key")
    assert list(map(int, re.findall(r"<span>(\d+)</span>", sheet))) == [tile for row in rows for tile in row["nums"]]
    answers = [row["expression"].translate(str.maketrans("*/-", "×÷−")) for row in rows]
    assert re.findall(r'"answer">(.*?) = 24<', key) == answers and not any(answer in sheet for answer in answers)


def test_only_force_replaces_another_set_or_an_edited_file(draw, run, tmp_path):
    def files():
        return {path.name: path.read_bytes() for path in (tmp_path / "a").iterdir()}

    draw(f"{SMALL} --out a --count 5 --csv")
    draw(f"{SMALL} --out a --count 9")
    before = files()
    assert before["puzzles.csv"].count(b"\n") == 10
    for flags in "--seed 1", "--use any", "--test 0.5":
        assert "--force" in run(f"{SMALL} --out a --count 9 {flags}").stderr
    assert files() == before
    draw(f"{SMALL} --out a --count 9 --test 0.5 --force")
    assert files().keys() == {"train.parquet", "test.parquet", "train.csv", "test.csv"}
    (tmp_path / "a/test.csv").write_text("my notes")
    assert run(f"{SMALL} --out a --count 9 --test 0.5").returncode == 2
    assert files()["test.csv"] == b"my notes"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--test 10", "between 0 and 1"),
        ("--unsolvable 2", "from 0 to 1"),
        ("--unsolvable 0.1 --ops add,pow", "proven"),
        ("--fewest-tiles 2", "use all"),
        ("--test 0.1 --split-by target", "one target"),
        ("--quota 1:50-60", "quota"),
        ("--hand 4-3", "rising range"),
        ("--difficulty 9-3", "rising range"),
        ("--levels 2", "multiple of 2"),
        ("--levels 5 --unsolvable 0.2", "no level"),
        ("--exclude nowhere.csv", "nowhere.csv"),
    ],
)
def test_a_request_that_cannot_hold_names_the_cause(run, flags, cause):
    result = run(f"twenty-four --count 5 {flags}")
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize("rules", ["--order fixed --targets 2", "--ops sub,mul --targets 8", "--targets -15"])
def test_a_puzzle_that_a_leading_minus_solves_is_not_unsolvable(run, rules):
    result = run(f"--pool 3,5 --hand 2 --numbers integer {rules} --count 1 --unsolvable 1")
    assert (result.returncode, result.stdout) == (2, "")
