"""What each command replaces, what it refuses, and what it keeps."""

import shlex
import shutil

import polars as pl
import pyarrow.parquet as pq
import pytest
from runs import contents, peak_bytes, run

GAME = "--pool 1-6 --hand 3 --targets 1-20"
OTHER_GAME = "--pool 1-7 --hand 3 --targets 1-30"
STUDY = """format = 1
[rules]
pool = "1-6"
hand = 3
targets = "1-20"
[tables.sizes]
sql = "SELECT count(*) AS targets FROM targets"
"""


@pytest.fixture
def do(reachmap, tmp_path):
    """Runs a command line in the test's folder, which holds a study, and gives its notes and errors."""
    (tmp_path / "game.toml").write_text(STUDY)
    return lambda line, status=0: run(reachmap, *shlex.split(line), status=status, cwd=tmp_path).stderr


def edit(path):
    """Changes a file as its user would."""
    if path.suffix == ".parquet":
        pq.write_table(pq.read_table(path).slice(1), path)
    else:
        path.write_text(path.read_text() + "my note\n")
    return path.read_bytes()


def test_a_forced_run_that_is_refused_leaves_the_old_dataset(do, tmp_path):
    do("enumerate countdown --out a")
    do("report a")
    before = contents(tmp_path)
    hard = "--pool 101,203,307,409,503,601,701,809 --hand 8 --targets 1-1000000 --numbers rational"
    assert "--memory" in do(f"enumerate {hard} --memory 150M --out a --force", 2)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("typo", [("FROM targets", "FROM tragets"), ("[rules]", 'page = "{{ sises }}"\n[rules]')])
def test_a_typo_in_a_study_with_new_rules_leaves_the_old_results(do, tmp_path, typo):
    do("analyze game.toml")
    before = contents(tmp_path / "data"), contents(tmp_path / "reports")
    (tmp_path / "game.toml").write_text(STUDY.replace("1-20", "1-30").replace(*typo))
    do("analyze game.toml --force", 2)
    assert before[0].items() <= contents(tmp_path / "data").items() and before[1] == contents(tmp_path / "reports")
    do("verify data/runs/game")
    (tmp_path / "game.toml").write_text(STUDY)
    do("analyze game.toml")
    assert (contents(tmp_path / "data"), contents(tmp_path / "reports")) == before


def test_a_study_whose_rules_change_needs_no_force(do, tmp_path):
    do("analyze game.toml")
    (tmp_path / "game.toml").write_text(STUDY.replace("1-20", "1-30").replace("sizes", "widths"))
    assert do("analyze game.toml") == do("analyze game.toml --root fresh") == ""
    for folder in "data", "reports":
        assert contents(tmp_path / folder) == contents(tmp_path / "fresh" / folder)


def test_a_study_replaces_a_long_run_only_by_force(do, tmp_path):
    do("enumerate --pool 1-100x6 --hand 6 --targets 101-999 --shard 1/1000000 --out data/runs/game")
    before = contents(tmp_path)
    assert "--force" in do("analyze game.toml", 2)
    assert contents(tmp_path) == before
    do("analyze game.toml --force")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        *(
            ("report a", f"a/{name}")
            for name in ["report.md", "report.html", "report/worth.svg", "report/hands.csv", "tables/hands.parquet"]
        ),
        *(
            ("analyze game.toml", f"reports/{name}")
            for name in ["game.md", "game/worth.svg", "game/hands.csv", "index.html"]
        ),
        *(("analyze game.toml", f"data/runs/game/tables/{name}.parquet") for name in ["hands", "sizes"]),
        *(
            (f"puzzles {GAME} --count 9 --out set --csv --worksheet", f"set/{name}")
            for name in ["puzzles.parquet", "puzzles.csv", "worksheet.html"]
        ),
    ],
)
@pytest.mark.parametrize("is_first", [False, True])
def test_a_file_that_the_user_wrote_or_edited_is_never_lost(do, tmp_path, line, name, is_first):
    path = tmp_path / name
    do(f"enumerate {GAME} --out a")
    if is_first:
        path.parent.mkdir(parents=True, exist_ok=True)
        pl.DataFrame({"sales": [1, 2]}).write_parquet(path)
        mine = path.read_bytes()
    else:
        do(line)
        mine = edit(path)
    before = contents(tmp_path)
    error = do(line, 2)
    assert name in error and "--force" in error and before.items() <= contents(tmp_path).items()
    assert f"{name}.backup" in do(f"{line} --force")
    assert (tmp_path / f"{name}.backup").read_bytes() == mine != path.read_bytes()
    assert do(line) == ""


def test_a_table_that_is_cut_short_is_made_again(do, tmp_path):
    do(f"enumerate {GAME} --out a")
    do("report a")
    table = tmp_path / "a/tables/hands.parquet"
    table.write_bytes(table.read_bytes()[:100])
    do("report a")
    do("verify a")


@pytest.mark.parametrize("replace", [f"enumerate {OTHER_GAME} --out a --force", "merge b --out a --force"])
def test_a_report_goes_with_its_dataset_but_what_the_user_touched_stays(do, tmp_path, replace):
    do(f"enumerate {OTHER_GAME} --out b")
    do(f"enumerate {GAME} --out a")
    do("report a")
    edit(tmp_path / "a/report.html")
    shutil.copy(tmp_path / "a/report/worth.svg", tmp_path / "a/report/mine.svg")
    shutil.copy(tmp_path / "a/tables/best.parquet", tmp_path / "a/tables/mine.parquet")
    assert "report.html was edited" in do(replace)
    kept = contents(tmp_path / "a").keys() - contents(tmp_path / "b").keys()
    assert kept == {"report.html", "report/mine.svg", "tables/mine.parquet"}


def unseal(folder):
    """Makes a folder's pages and plots as reachmap 0.1 wrote them."""
    for path in filter(lambda path: path.suffix in (".md", ".html", ".svg"), folder.rglob("*")):
        before, _, after = path.read_text().partition("<!-- xxh3:")
        path.write_text(before + after.partition("-->")[2])


def test_a_page_with_no_checksum_is_replaced_if_it_is_the_same_and_else_kept_as_a_backup(do, tmp_path):
    do("analyze game.toml")
    sealed = contents(tmp_path / "reports")
    unseal(tmp_path / "reports")
    do("analyze game.toml")
    assert contents(tmp_path / "reports") == sealed
    unseal(tmp_path / "reports")
    (tmp_path / "game.toml").write_text(STUDY.replace("1-20", "1-30"))
    do("analyze game.toml")
    assert contents(tmp_path / "reports").keys() - sealed.keys() == {"game.md.backup", "game.html.backup"}


@pytest.mark.parametrize("line_ending", [b"\n", b"\r\n"])
def test_the_committed_pages_are_replaced_in_a_fresh_clone_when_their_text_changes(do, checkout, tmp_path, line_ending):
    reports = shutil.copytree(checkout / "reports", tmp_path / "reports")
    for path in filter(lambda path: path.is_file(), reports.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", line_ending))
    names = [page.stem for page in reports.glob("*.md") if page.stem != "index"]
    for name in names:
        (tmp_path / f"{name}.toml").write_text(STUDY)
    assert do("analyze " + " ".join(f"{name}.toml" for name in names)) == ""


@pytest.mark.parametrize("source", ["g/a.parquet", "g/*.parquet", "g"])
def test_no_result_replaces_a_file_that_its_statement_reads(do, tmp_path, source):
    do(f"enumerate {GAME} --out a")
    do("query a rank --output g/a.parquet")
    before = contents(tmp_path)
    statement = f"SELECT * FROM read_parquet('{source}') LIMIT 1"
    assert "input" in do(f'query a sql "{statement}" --output g/a.parquet --force', 2)
    assert contents(tmp_path) == before


def test_an_edited_result_is_replaced_only_by_force(do, tmp_path):
    do(f"enumerate {GAME} --out a")
    do("query a rank --output top.parquet")
    mine = edit(tmp_path / "top.parquet")
    assert "--force" in do("query a rank --output top.parquet", 2)
    assert (tmp_path / "top.parquet").read_bytes() == mine
    do("query a rank --output top.parquet --force")


def test_a_set_that_cannot_be_drawn_leaves_nothing(do, tmp_path):
    do("puzzles twenty-four --grade hard --count 1000 --out set --csv", 2)
    assert not (tmp_path / "set").exists()


def test_a_million_puzzles_keep_to_their_budget(reachmap, tmp_path):
    line = "puzzles --pool 1-300 --hand 3 --targets 1-1000 --count 1000000 --test 0.5 --csv --memory 100M"
    assert peak_bytes(reachmap, *line.split(), "--out", tmp_path, "--threads", 16, timeout=600) < 100e6
    assert sum(pq.read_metadata(file).num_rows for file in tmp_path.glob("*.parquet")) == 1_000_000


@pytest.mark.parametrize(
    "game",
    [
        GAME,
        "--pool 1-51 --hand 4 --targets 1-100",
        "--pool 1-80 --hand 4 --targets 1-100",
        "--pool 1-6 --hand 3 --targets 1-5000000",
    ],
)
def test_a_report_keeps_to_the_memory_that_its_refusal_asks_for(do, reachmap, tmp_path, game):
    do(f"enumerate {game} --out a")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    megabytes = int(do("report a --memory 1M", 2).split("--memory ")[1].rstrip("M\n"))
    assert (
        peak_bytes(reachmap, "report", tmp_path / "a", "--memory", f"{megabytes}M", "--threads", 16) < megabytes * 1e6
    )
    do("report b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
