"""The commands digits, rendezvous and grid, run as a user runs them."""

import json
import subprocess
import tomllib

import pytest

REFERENCE = "".join(
    f"[[trooper]]\nx = {x}\ny = {y}\nwakes = {wakes}\n" for x, y, wakes in [(0, 0, 0), (4, 0, 1.5), (0, 3, '"13/3"')]
)


@pytest.fixture
def run(reachmap, tmp_path):
    """Runs a command in a scratch folder, checks its exit status, and gives its rows and remarks."""

    def run(command, status=0, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.toml").write_text(text)
        done = subprocess.run(
            [reachmap, *command.split(), "--format", "json"], cwd=tmp_path, capture_output=True, text=True, timeout=60
        )
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout or "null"), done.stderr

    return run


@pytest.fixture
def reconstruction(checkout):
    """The study's puzzle as a file of its own."""
    study = (checkout / "data/studies/killer-queen.toml").read_text()
    return study.split("[riddle.puzzle]\n")[1].split("[tables.")[0].replace("riddle.puzzle.", "")


def test_a_thousand_terms_follow_the_recurrence(run):
    terms = [int(row["number"]) for row in run("digits --first 1000")[0]]
    assert (len(terms), terms[0], terms[17]) == (1000, 545, 454545454545454545454)
    assert terms[18:] == [term * 10**22 + term % 100 * 101010101010101010101 for term in terms[:-18]]


def test_a_number_without_a_repair_exits_one(run):
    assert run("digits 6454545454")[0] == [{"number": "0454545454"}]
    assert run("digits 6454545454 --leading-zero forbid", 1)[0] == []


def test_a_list_that_ends_says_so(run):
    rows, remark = run("digits --first 5 --modulus 7")
    assert rows == [] and "empty" in remark
    rows, remark = run("digits --first 20 --modulus 10 --leading-zero forbid")
    assert len(rows) == 9 and "finite" in remark


def test_the_reference_troopers_meet_exactly(run):
    rows, _ = run("rendezvous three.toml", three=REFERENCE)
    assert rows == [{"met": True, "time": "3738.5", "x": "0", "y": "3"}]


def test_two_troopers_have_no_single_median(run):
    [row], _ = run("rendezvous --random 2 --seed 1 --strategy median", 1)
    assert row["met"] is False and "not unique" in row["reason"]


def test_the_expected_table_is_never_read(run, reconstruction):
    [row], remark = run("grid p.toml", p=reconstruction + '[expected]\nsolutions = 7\ngrid = ["2C"]\n')
    assert row["grid"][0] == "9H 5H 3H KH KD 5S" and "unique" in remark


def test_a_setter_learns_the_ambiguous_cells_and_the_spare_clues(run, reconstruction):
    cells, remark = run("grid p.toml --cells", p=reconstruction.replace('winner = "split"', ""))
    assert cells == [{"cell": "GJ", "cards": "QD QH"}, {"cell": "GM", "cards": "QD QH"}]
    assert "2 solutions" in remark
    droppable = {row["clue"]: row["droppable"] for row in run("grid p.toml --clues", p=reconstruction)[0]}
    assert (droppable["row G winner"], droppable["row A winner"]) == (False, True)


def test_a_search_that_stops_early_says_so(run):
    rows, remark = run("grid p.toml --limit 3", p="[[rows]]\n" * 8)
    assert len(rows) == 3 and "stopped at --limit 3" in remark
    assert "raise --steps" in run("grid p.toml --steps 5", 2)[1]


def test_contradictory_clues_exit_one(run, reconstruction):
    rows, remark = run("grid p.toml", 1, p=reconstruction.replace("114075", "114076"))
    assert rows == [] and "contradict" in remark


def test_a_generated_puzzle_replaces_only_itself(run, tmp_path):
    rows, _ = run("grid --generate --seed 1 --rows 4 --out new.toml")
    text = (tmp_path / "new.toml").read_text()
    assert run("grid new.toml")[0] == rows == [{"grid": tomllib.loads(text)["expected"]["grid"]}]
    run("grid --generate --seed 1 --rows 4 --out new.toml")
    assert "--force" in run("grid --generate --seed 2 --rows 4 --out new.toml", 2)[1]
    assert (tmp_path / "new.toml").read_text() == text
    run("grid --generate --seed 2 --rows 4 --out new.toml --force")
    assert (tmp_path / "new.toml").read_text() != text


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("digits 12x", "digits from 0 to 9"),
        ("digits 5 --base 1", "use 2 to 1000"),
        ("digits 5 --modulus 0", "use 1 or more"),
        ("digits --first 99999999999", "at most 10000000"),
        ("rendezvous --random 0", "give 1 to"),
        ("rendezvous --random 1001", "at most 1000"),
        ("rendezvous bad.toml", "bad.toml: line 13: 9 is not a prime"),
        ("rendezvous missing.toml", "missing.toml"),
        ("grid bad.toml", "bad.toml: line 1: unknown field `trooper`"),
        ("grid --generate --rows 9 --out new.toml", "use 1 to 8"),
    ],
)
def test_bad_input_exits_two_with_its_cause(run, command, cause):
    assert cause in run(command, 2, bad=REFERENCE + "prime = 9\n")[1]
