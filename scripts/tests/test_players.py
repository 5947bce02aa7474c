"""The tiles, targets and rules that players use, through the command line."""

import csv
import io
import json

import pytest
from runs import run


def rows(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def solved(reachmap, *args, status=0):
    return rows(run(reachmap, "solve", *args, "--format", "csv", status=status))


@pytest.mark.parametrize(
    ("tiles", "target"),
    [("1/4 1/2 3 1", "24"), ("3 5 2", "7.5"), ("1 3", "-2/1"), ("2.5 A 3", "5/6"), ("A 2 3 Q", "24")],
)
def test_what_solve_prints_for_cards_and_fractions_passes_check(reachmap, tiles, target):
    [row] = solved(reachmap, *tiles.split(), "--target", target)
    assert row["value"] == row["target"] == target.removesuffix("/1")
    run(reachmap, "check", *tiles.split(), "--target", target, "--answer", row["expression"])


def test_a_year_stands_for_its_digits_and_keeps_their_order_where_it_can(reachmap):
    def key(*args):
        return solved(reachmap, *args, "--study", "year:nctm", "--targets", "0-100", status=1)

    preferred, fixed = key("2020", "--order", "prefer"), key("2", "0", "2", "0", "--order", "fixed")
    assert [row["in_order"] == "true" for row in preferred] == [row["reached"] == "true" for row in fixed]
    assert [row["reached"] for row in preferred] == [row["reached"] for row in key("2,0,2,0")]
    assert {row["in_order"] for row in preferred} == {"true", "false", ""}


def test_a_file_may_have_fractions_and_cards(reachmap, tmp_path):
    file = tmp_path / "puzzles.csv"
    file.write_text("nums,target\n3 8,24\n1/4 6,24\n3 2.5,7.5\nQ 2,24\n")
    found = [(row["nums"], row["target"], row["value"]) for row in solved(reachmap, "--file", file)]
    assert found == [("3 8", "24", "24"), ("1/4 6", "24", "24"), ("3 2.5", "7.5", "7.5"), ("12 2", "24", "24")]
    file = tmp_path / "answers.jsonl"
    file.write_text(json.dumps({"nums": [0.5, 15], "target": 7.5, "answer": "15 x 1/2"}))
    assert rows(run(reachmap, "check", "--file", file, "--format", "csv"))[0]["correct"] == "true"


def test_only_a_dataset_without_brackets_names_that_rule(reachmap, tmp_path):
    for word, is_named in [("yes", False), ("no", True)]:
        rules = ["--pool", "1-5", "--hand", "3", "--targets", "1-40", "--brackets", word]
        run(reachmap, "enumerate", *rules, "--out", tmp_path / word)
        assert ("brackets" in (tmp_path / word / "manifest.json").read_text()) == is_named
        run(reachmap, "verify", tmp_path / word)
