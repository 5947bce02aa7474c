"""The Python package gives what the command line gives, and takes whatever that takes."""

import doctest
import inspect
import json
import logging
import pickle
import random
import sys
import typing
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from runs import run

import reachmap as rm
from reachmap import _answers, _games, _native, _sets, _words

RULES = {"pool": "1-9x2,25", "hand": 4, "targets": range(1, 151), "use": "any"}


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return rm.enumerate(out=tmp_path_factory.mktemp("package") / "game", **RULES)


def printed(*command, **options):
    return json.loads(run(*command, "--format", "json", **options).stdout)


def keywords_of(function):
    """The names of its parameters, and of those that the type of its `**keywords` declares."""
    names = set()
    for name, parameter in inspect.signature(function).parameters.items():
        is_open = parameter.kind is parameter.VAR_KEYWORD
        names |= typing.get_args(parameter.annotation)[0].__optional_keys__ if is_open else {name}
    return {name.rstrip("_").replace("_", "-") for name in names}


QUESTIONS = [name for name in _native.describe(["query"])[0] if name != "help"]
COUNTERPARTS = {(name,): getattr(rm, name) for name in ["solve", "check", "puzzles", "enumerate", "compare"]}
COUNTERPARTS |= {("query", name): getattr(rm.Game, name.replace("-", "_"), None) for name in QUESTIONS}


@pytest.mark.parametrize("command", COUNTERPARTS, ids=" ".join)
def test_every_question_and_flag_has_a_declared_counterpart(command):
    assert COUNTERPARTS[command] and COUNTERPARTS[command].__doc__
    flags, declared = set(_words.flags_of(*command)), keywords_of(COUNTERPARTS[command])
    assert flags - declared - {"force"} == set()
    assert (
        declared - flags - {"self", "study", "hand", "hands", "others", "statement", "tables", "first", "second"}
        == set()
    )


def test_every_other_command_is_left_out_on_purpose():
    left_out = {"analyze", "merge", "verify", "digits", "rendezvous", "grid", "completions", "help"}
    assert set(_native.describe([])[0]) - {*rm.__all__, *vars(rm.Game), "query"} == left_out


@pytest.mark.parametrize("module", [_answers, _games, _sets, rm.rewards], ids=lambda module: module.__name__)
def test_the_examples_in_docstrings_run_as_shown(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(module)
    assert tried and not failed


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"study": "countdown"},
        {"use": "any", "numbers": "integer", "max_value": 60},
        {"order": "fixed"},
        {"order": "prefer", "brackets": False},
    ],
)
def test_one_puzzle_is_solved_as_the_command_solves_it(rules):
    dice = random.Random(1)
    for _ in range(25):
        hand, target = dice.choices(range(1, 14), k=dice.randint(1, 4)), dice.randint(1, 40)
        # Text is left to the command, and a list of integers is not.
        assert rm.solve(hand, target, **rules) == rm.solve(" ".join(map(str, hand)), target, **rules)


def test_a_result_reads_well_and_is_true_when_it_says_yes():
    solved, missed = rm.solve([7, 8, 32], 24), rm.solve([1, 1], 24)
    assert repr(solved) == (
        "Solution(target=24, reached=True, value=24, expression='8*7-32', steps=['8 * 7 = 56', '56 - 32 = 24'])"
    )
    assert solved and not missed and missed.value == 2 and pickle.loads(pickle.dumps(solved)) == solved
    assert rm.check([3, 8], 24, "3*8") and not rm.check([3, 8], 24, "3+8")
    assert rm.check([3, 3, 8, 8], answer="8/(3-8/3)", study="twenty-four")


@pytest.mark.parametrize(
    "kind", [list, tuple, np.array, pl.Series, pd.Series, iter, lambda hand: np.array(hand, float)]
)
def test_a_hand_is_any_sequence_in_any_order(kind, game):
    assert rm.solve(kind([8, 3, 8, 3]), np.int64(24)).expression == "8/(3-8/3)"
    assert rm.check(kind([8, 3]), 24.0, "3*8").correct
    assert game.reached(kind([25, 1, 9, 1])) == game.reached([1, 1, 9, 25])
    assert game.supersets(kind([25, 1, 9, 1])).equals(game.supersets("1 1 9 25"))


def test_tables_are_those_that_the_commands_print(reachmap, game, tmp_path):
    wider = rm.enumerate(out=tmp_path, numbers="rational", **RULES)
    query = [reachmap, "query", game.path]
    pairs = [
        (game.rank(top=7), [*query, "rank", "--top", 7]),
        (game.draft(limit=2), [*query, "draft", "--limit", 2]),
        (game.subsets([9, 2, 3, 1]), [*query, "subsets", "1,2,3,9"]),
        (game.diff([9, 2, 3, 25], [1, 2, 3, 4], [5, 6, 7, 8]), [*query, "diff", "2,3,9,25", "1,2,3,4", "5,6,7,8"]),
        (
            game.hands(reach=[24, range(5, 9)], miss=149, with_=[2, 2], without=25),
            [*query, "hands", "--reach", "24,5-8", "--miss", 149, "--with", "2,2", "--without", 25],
        ),
        (game.hands(quota=["1:25", "0-1:1-4"]), [*query, "hands", "--quota", "1:25,0-1:1-4"]),
        (game.common([9, 2, 3, 25], [1, 2, 3, 4]), [*query, "common", "2,3,9,25", "1,2,3,4"]),
        (game.union([9, 2, 3, 25], [1, 2, 3, 4]), [*query, "union", "2,3,9,25", "1,2,3,4"]),
        (game.similar([9, 2, 3, 25], top=4), [*query, "similar", "2,3,9,25", "--top", 4]),
        (game.complements([9, 2, 3, 25]), [*query, "complements", "2,3,9,25"]),
        (game.frontier(), [*query, "frontier"]),
        (game.cover(), [*query, "cover"]),
        (game.table("targets"), [*query, "sql", "SELECT * FROM targets"]),
        (rm.solve([4, 4, 4], targets=range(3, 6)), [reachmap, "solve", 4, 4, 4, "--targets", "3-5"]),
        (rm.solve([1, 2, 3, 4], 24, all=True), [reachmap, "solve", 1, 2, 3, 4, "--target", 24, "--all"]),
        (
            rm.puzzles("twenty-four", count=9, seed=5, test=0.5),
            [reachmap, "puzzles", "twenty-four", "--count", 9, "--seed", 5, "--test", 0.5],
        ),
        (rm.studies(), [reachmap, "studies"]),
    ]
    for frame, command in pairs:
        assert frame.to_dicts() == printed(*command) != []
    assert rm.compare(game, wider, "hand").to_dicts() == printed(
        reachmap, "compare", game.path, tmp_path, "--by", "hand", status=1
    )
    assert game.hands(reach=149, miss=149).schema == {"hand": pl.List(pl.Int64), "count": pl.Int64}
    assert rm.estimate(**RULES)["hands"].item() == len(game) == len(rm.open(game))


def test_a_table_of_puzzles_keeps_its_own_columns(tmp_path, caplog):
    mine = pl.DataFrame(
        {
            "nums": [[3, 3, 8, 8], [1, 1], [-1, 2]],
            "answer": ["8/(3-8/3)", "1+1", None],
            "model": pl.Series(["a", "b", "a"], dtype=pl.Categorical),
            "size": pl.Series(["s", "l", None], dtype=pl.Enum(["s", "l"])),
            "day": pl.date_range(pl.date(2030, 1, 1), pl.date(2030, 1, 3), eager=True),
            "more": [{"a": 1.5}, {"a": None}, None],
        }
    )
    mine.write_parquet(tmp_path / "mine.parquet")
    for table in [mine, mine.lazy(), mine.to_pandas(), mine.to_arrow(), tmp_path / "mine.parquet"]:
        assert rm.check(table, 24)["correct"].to_list() == [True, False, None]
        assert rm.solve(table, 24, threads=1)["reached"].to_list() == [True, False, None]
    assert "the first is row 3" in caplog.text
    assert rm.check(mine, 24).select(mine.columns[1:]).equals(mine.drop("nums"))
    assert rm.check(mine.clear(), 24).schema == rm.check(mine, 24).schema


def test_a_column_goes_in_and_comes_back_with_no_copy():
    mine = pl.DataFrame({"nums": ["3 8"] * 100, "weight": np.arange(100.0)})
    assert np.shares_memory(mine["weight"].to_numpy(), rm.solve(mine, 24)["weight"].to_numpy())


def test_a_long_table_comes_back_in_order():
    rows = pl.select(n=pl.int_range(70_000)).with_columns(nums=pl.concat_list("n", 2), target=pl.col("n") * 2)
    solved = rm.solve(pl.concat([rows[:11], rows[11:]], rechunk=False))
    assert solved["n"].equals(rows["n"]) and solved["reached"].all()


def test_measures_are_attributes_and_columns(tmp_path):
    one = rm.solve([2, 8, 9, 75], 77, study="countdown", measure="all")
    assert (one.fewest_tiles, one.solutions, one.minimal_solutions, one.largest_step) == (2, 7, 1, 77)
    assert rm.solve([2, 75], 77).difficulty is None
    wanted = {"use": "any", "numbers": "natural", "measure": ["minimal_solutions", "difficulty"]}
    stored = rm.enumerate(pool=[2, 8, 9, 75], hand=4, targets=77, out=tmp_path, **wanted).table("pairs")
    solved = rm.solve(stored.select("hand"), targets=range(77, 78), steps=True, **wanted)
    assert stored[wanted["measure"]].rows() == solved[wanted["measure"]].rows() == [(1, one.difficulty)]


def test_a_set_is_filtered_and_can_leave_out_a_table_or_be_made_of_one(tmp_path):
    asked = {"count": 12, "seed": 1, "levels": 3, "solutions": range(1, 4), "distinct_hands": True}
    old = rm.puzzles("twenty-four", **asked)
    old[:5].write_parquet(tmp_path / "some.parquet")
    new = rm.puzzles("twenty-four", exclude=[tmp_path / "some.parquet", old[5:].to_pandas()], **asked)
    assert new["level"].to_list() == [1, 2, 3] * 4 and new["solutions"].is_between(1, 3).all()
    assert pl.concat([old, new])["nums"].list.sort().n_unique() == 24
    rm.puzzles("twenty-four", file=new, out=tmp_path / "sheet", worksheet=True, title="--- Friday")
    assert "--- Friday" in (tmp_path / "sheet/worksheet.html").read_text()
    assert pl.read_parquet(tmp_path / "sheet/puzzles.parquet")["nums"].equals(new["nums"])


def test_tiles_and_targets_may_be_fractions_cards_or_a_year():
    for hand, target, rules in [
        ([Fraction(1, 4), 0.5, "3", 1], 24, {}),
        ([3, 5, 2], 7.5, {}),
        ([1, 3], Fraction(1, 3), {}),
        (["A", 2, 3, "Q"], 24, {}),
        ([2027], 11, {"study": "year"}),
        ([3, 3, 4], 144, {"ops": "add,sqrt,pow", "numbers": "real"}),
        ([7], 28, {"ops": ["multifactorial"]}),
    ]:
        solved = rm.solve(hand, target, **rules)
        assert solved.value == solved.target == target and rm.check(hand, target, solved.expression, **rules)
        assert rm.rewards.Grader(**rules).accuracy([solved.expression], [hand], [target]) == [1.0]
    assert rm.solve([5, 2, 3], 21, order="fixed") and not rm.solve([5, 2, 3], 21, order="fixed", brackets=False)
    assert [rm.solve([2, 8], target, order="prefer").in_order for target in [16, 4]] == [True, False]


def test_a_fraction_late_in_a_long_table_changes_no_column_s_type():
    rows = pl.DataFrame({"nums": ["3 8"] * 40_000 + ["1/2 3"], "target": [24] * 40_000 + [1.5]}, strict=False)
    assert rm.solve(rows)["reached"].to_list() == [True] * 40_000 + [None]


def test_sql_joins_a_table_of_the_caller_s(game):
    mine = pd.DataFrame({"target": [24, 149], "name": ["usual", "odd"]})
    joined = game.sql("SELECT name, hands FROM mine JOIN targets USING (target) ORDER BY target", {"mine": mine})
    assert joined.rows() == list(zip(mine["name"], game.matrix(targets=mine["target"]).sum(axis=0), strict=True))


def test_a_matrix_has_the_pairs_in_the_order_asked_for(game):
    pairs = {(tuple(hand), target) for hand, target in game.table("pairs").rows()}
    hands, dice = game.table("hands")["hand"].to_list(), random.Random(2)

    def plain(hands, targets):
        return [[(tuple(sorted(hand)), target) in pairs for target in targets] for hand in hands]

    whole = game.matrix()
    assert whole.dtype == bool and whole.tolist() == plain(hands, game.targets)
    for count in [1, 300]:
        chosen = np.array([dice.sample(hand, 4) for hand in dice.choices(hands, k=count)])
        assert game.matrix(chosen, [150, range(7, 30), 7]).tolist() == plain(chosen, [150, *range(7, 30), 7])
    assert game.matrix(game.rank(top=5)).sum(axis=1).tolist() == game.rank(top=5)["count"].to_list()
    assert (game.matrix([]).shape, game.matrix(targets=[]).shape) == ((0, 150), (len(game), 0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda game: rm.solve([3, 8]), "such as target=24"),
        (lambda game: rm.check([3, 8], answer="3*8"), "such as target=24"),
        (lambda game: rm.check([3, 8], 24), "the answer must be text"),
        (lambda game: rm.check([3, 8], 24, "3*8", solve=True), "solve is for a table"),
        (lambda game: rm.solve([], 24), "0 tiles"),
        (lambda game: rm.solve([3, -8], 24), "-8"),
        (lambda game: rm.solve([[3, 3], [8, 8]], 24), "give one hand"),
        (lambda game: rm.solve([3, 8], 10**30), "'target'"),
        (lambda game: rm.check([3, 8], 10**30, "3*8"), "is not a target"),
        (lambda game: rm.solve([3, 8], 24, numbers="odd"), "'numbers'.*rational"),
        (lambda game: rm.solve([3, 8], 24, study="cuntdown"), "countdown"),
        (lambda game: rm.solve(pl.DataFrame({"cards": ["3 8"]}), 24), "with nums_column"),
        (lambda game: rm.solve(pl.DataFrame({"nums": ["3 8"], "it": [object()]}), 24), "`it` holds Python objects"),
        (lambda game: rm.puzzles(count=1, hand=4), "name a study, or pass pool"),
        (lambda game: rm.enumerate("twenty-four", out=game.path), "pass force=True"),
        (lambda game: rm.open(game.path / "none"), r"`reachmap\.enumerate`"),
        (lambda game: game.reached([1, 1, 1, 2]), "1"),
        (lambda game: game.rank(top=-1), "'top'"),
        (lambda game: game.matrix(targets=151), "outside this dataset's targets"),
        (lambda game: game.matrix(targets=[game.targets] * 1000, memory="50M"), r'pass memory="\d+M"'),
        (
            lambda game: game.sql("SELECT * FROM pairs, targets", memory="100M"),
            "cannot hold so many rows.*raise memory",
        ),
    ],
)
def test_bad_input_is_a_value_error_in_python_s_terms(call, message, game):
    with pytest.raises(ValueError, match=message) as refusal:
        call(game)
    assert "--" not in str(refusal.value)


@pytest.mark.parametrize(
    ("message", "translated"),
    [
        (
            "pass --top 100 or less, or --keep counts (about 2 MB)",
            'pass top=100 or less, or keep="counts" (about 2 MB)',
        ),
        ("lower --count, or bring --test nearer 0.5", "lower count, or bring test nearer 0.5"),
        ("such as --targets 0-100, or --test 0.1.", 'such as targets="0-100", or test=0.1.'),
        ("'--with <TILES>' and --split-by hand, not 3--4 or --x", "'with_' and split_by=\"hand\", not 3--4 or --x"),
    ],
)
def test_flags_in_a_message_become_keywords(message, translated):
    assert _words.in_python_terms(message) == translated


def test_an_unknown_keyword_is_refused_with_the_known_ones(game):
    with pytest.raises(TypeError, match="no keyword 'max_val'.*max_value"):
        rm.solve([3, 8], 24, max_val=5)


def test_a_note_is_logged_and_nothing_is_printed(game, caplog, capfd):
    rm.solve([1, 2, 3, 4], 24, all=True, limit=1)
    game.sql("SELECT count(*) FROM pairs", memory="100M", threads=4)
    [(logger, level, note)] = caplog.record_tuples
    assert (logger, level) == ("reachmap", logging.WARNING) and note.endswith("stopped at limit=1")
    assert capfd.readouterr() == ("", "")


def test_an_edited_study_is_read_again(tmp_path):
    for use in ["all", "any"]:
        (tmp_path / "mine.toml").write_text(f'format = 1\ntitle = "Mine"\n[rules]\nuse = "{use}"\n')
        assert rm.check([3, 8, 5], 24, "3*8", study=tmp_path / "mine.toml").correct == (use == "any")


# Another thread sends the signal, which it could not do if the work held the GIL. The work must then really end.
INTERRUPTED = """
import os, signal, sys, threading, time
import polars as pl, reachmap
game = reachmap.enumerate("countdown", out="game", measure="none")
sys.stderr.isatty = lambda: True
threading.Timer(1.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    while True:
        used = time.process_time()
        time.sleep(0.2)
        if time.process_time() - used < 0.01:
            break
    print(game.rank(top=1).height)
"""


@pytest.mark.parametrize(
    "call",
    [
        "reachmap.enumerate('hundred', out='long')",
        "reachmap.solve(range(2, 11), 987654, measure='all')",
        "reachmap.solve([4] * 6, targets=range(10**6), ops='add,sub,mul,div,pow,sqrt,factorial')",
        "reachmap.puzzles('countdown', count=10**6)",
        "reachmap.solve(pl.DataFrame({'nums': [[n, 3, 7, 11, 19, 23, 97] for n in range(9999)]}), 987654321)",
        "game.sql('SELECT sum(a.target % b.target) FROM pairs a, pairs b')",
    ],
)
def test_long_work_shows_progress_and_stops_at_ctrl_c(call, tmp_path):
    done = run(sys.executable, "-c", INTERRUPTED.format(call=call), cwd=tmp_path, timeout=60)
    assert done.stdout == "1\n" and ": 1 s" in done.stderr and "panicked" not in done.stderr


def test_the_package_is_the_command_too(tmp_path):
    command = [sys.executable, "-m", "reachmap"]
    assert printed(*command, "solve", 1, 1, "--target", 24, status=1)[0]["value"] == 2
    assert "Usage: reachmap solve" in run(*command, "solve", "--no", status=2).stderr
    assert run(*command, "--version").stdout.split() == ["reachmap", rm.__version__]


def test_the_package_gives_no_dependency_other_features_so_none_is_compiled_again(checkout):
    def crates(*flags):
        tree = ["cargo", "tree", "--locked", "--edges", "no-dev", "--prefix", "none", "--format", "{p} {f}", *flags]
        return set(run(*tree, cwd=checkout).stdout.replace(" (*)", "").splitlines()) - {""}

    changed = crates() - crates("--package", "reachmap-report", "--features", "python")
    assert {line.split()[0] for line in changed} == {"reachmap-report"}
