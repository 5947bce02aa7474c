"""`reachmap solve`, as a user runs it."""

import json
import subprocess
import sys
from fractions import Fraction

import pytest

EVERY_OPERATOR = (
    "add,sub,mul,div,concat,pow,sqrt,root,factorial,double-factorial,subfactorial,gamma,decimal,repeating,"
    "percent,square,neg"
)


@pytest.fixture
def solve(reachmap):
    def run(arguments):
        return subprocess.run([reachmap, "solve", *arguments.split()], capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def rows(solve):
    def run(arguments, status):
        result = solve(f"{arguments} --format json")
        assert result.returncode == status, result.stderr
        return json.loads(result.stdout)

    return run


def test_fractions_are_allowed_unless_a_study_or_a_flag_forbids_them(rows):
    [row] = rows("3 3 8 8 --target 24", 0)
    assert (row["reached"], row["value"], row["expression"]) == (True, 24, "8/(3-8/3)")
    assert "numbers rational" in row["rules"]
    [row] = rows("3,3,8,8 --target 24 --study ernie", 1)
    assert row["note"] == "impossible under these rules"
    assert row["hint"] == "solvable with fractions: 8/(3-8/3)"


def test_a_miss_gives_the_nearest_value(rows):
    [row] = rows("1 1 2 2 3 3 --target 999 --study countdown", 1)
    assert (row["reached"], row["value"]) == (False, 81)


def test_further_operators_never_make_a_miss_impossible(solve):
    result = solve("4 4 4 4 --target 73 --ops add,sub,mul,div,concat,pow,sqrt,factorial,decimal")
    assert result.returncode == 1
    assert "not found within these limits" in result.stdout
    assert "impossible" not in result.stdout


def test_steps_are_right_and_end_in_the_target(rows):
    [row] = rows("25 50 75 100 3 6 --target 952 --study countdown --steps", 0)
    steps = [step.split() for step in row["steps"].split("; ")]
    assert len(steps) == 5 and steps[-1][-1] == "952"
    for a, sign, b, _, result in steps:
        a, b = Fraction(a), Fraction(b)
        assert {"+": a + b, "-": a - b, "*": a * b, "/": a / b}[sign] == int(result)


def test_a_range_has_one_row_a_target_however_wide(rows):
    assert [row["target"] for row in rows("2 3 5 --targets -20..40000", 1)] == list(range(-20, 40001))


def test_a_ladder_names_the_set_that_it_used(rows):
    key = rows("2 0 1 9 --study year --targets 0-100", 0)
    assert (key[12]["set"], key[13]["set"]) == ("basic", "powers")


def test_all_stops_at_its_limit_and_says_so(solve):
    whole = solve("1 2 3 4 --target 24 --all --format csv")
    cut = solve("1 2 3 4 --target 24 --all --limit 2 --format csv")
    assert whole.stderr == ""
    assert cut.stdout.splitlines() == whole.stdout.splitlines()[:3]
    assert "--limit 2" in cut.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("1 2 x --target 3", "`x` is not a tile"),
        ("1 -2 --target 3", "out of range"),
        ("1 2", "--target"),
        ("0 2 --target 2 --numbers natural", "whole"),
        ("1 2 --targets 9-3", "reversed"),
        ("1 2 --target 3 --ops add,mod", "`mod` is unknown"),
        ("1 2 --target 3 --study nowhere", "nowhere"),
        ("1 " * 17 + "--target 3", "1 to 16"),
        ("2 3 5 7 11 13 17 19 --target 9699689 --memory 100K", "--memory"),
    ],
)
def test_bad_input_names_its_cause(solve, arguments, cause):
    result = solve(arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory in Linux's units")
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("2 3 5 7 11 13 17 19 23 25 50 75 --target 987654323", 0),
        (f"4 4 4 --target 1000000000000037 --ops {EVERY_OPERATOR}", 1),
    ],
)
def test_peak_memory_keeps_to_the_budget(reachmap, arguments, status):
    # A child inherits its parent's peak, so a fresh, small parent does the measuring.
    measure = (
        "import resource, subprocess, sys;"
        "print(subprocess.run(sys.argv[1:], capture_output=True).returncode,"
        "resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, reachmap, "solve", *arguments.split(), "--memory", "100M"]
    returned, kibibytes = map(int, subprocess.check_output(command).split())
    assert returned == status
    assert kibibytes * 1024 < 100_000_000


def test_the_nearest_value_may_need_a_longer_chain(rows):
    assert rows("2 --target 17 --ops square", 1)[0]["value"] == 16


def test_a_chain_of_terms_has_no_brackets(rows):
    assert "(" not in rows("8 6 1 3 2 --target 14 --ops add,sub --numbers integer", 0)[0]["expression"]
