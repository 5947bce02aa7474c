"""Composes random statements from all of reachmap's SQL, and compares their answers with DuckDB's.

    python scripts/sql_fuzz.py target/release/reachmap --statements 50000

Each statement comes from its number alone, so `--first N --statements 1` repeats one. Half are run over a small
dataset's tables and half over Parquet files of awkward values: nulls, negatives, ties, no rows, integers near 2^63.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

import duckdb
import polars as pl
from sql_grammar import DATASET_TABLES, FILE_TABLES, HUGE, TEXTS, Generator, Statement

STUDY = 'format = 1\n[rules]\npool = "1-3x2,7"\nhand = 2\ntargets = "1-9"\n'
BATCH = 200
DTYPES: dict[str, Any] = {
    "int": pl.Int64,
    "huge": pl.Int64,
    "float": pl.Float64,
    "text": pl.String,
    "bool": pl.Boolean,
    "list": pl.List(pl.Int64),
}
CELLS: dict[str, list[Any]] = {
    "int": [-7, -2, -1, 0, 1, 1, 2, 2, 3, 5, 24],
    "huge": HUGE,
    "float": [-2.5, -0.5, 0.0, 0.25, 0.5, 1.0, 1.5, 2.5, 1024.125],
    "text": TEXTS,
    "bool": [True, False],
    "list": [[], [1], [1, 2], [2, 1], [1, 2, 2], [-3, 7], [1, None]],
}
# The words of the errors that come from values, and not from the statement.
VALUE_ERRORS = ["overflow", "division by zero"]
Rows = list[tuple[Any, ...]]


class Workspace:
    """A folder with a dataset and some files, which both programs can query."""

    def __init__(self, reachmap: Path, folder: Path) -> None:
        self.reachmap, self.folder = reachmap, folder
        (folder / "game.toml").write_text(STUDY)
        self.run("enumerate", "game.toml", "--out", "game").check_returncode()
        self.duck = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        self.duck.execute("SET file_search_path = ?", [str(folder)])
        random = Random(0)
        for name, (columns, height) in FILE_TABLES.items():
            cells = {column: random.choices([None, *CELLS[kind]], k=height) for column, kind in columns.items()}
            schema = {column: DTYPES[kind] for column, kind in columns.items()}
            pl.DataFrame(cells, schema).write_parquet(folder / f"{name}.parquet")
            self.duck.execute(f"CREATE TABLE {name} AS FROM '{name}.parquet'")
        for name in DATASET_TABLES:
            self.run("query", "game", "sql", f"SELECT * FROM {name}", "--output", f"{name}.parquet").check_returncode()
            self.duck.execute(f"CREATE TABLE {name} AS FROM '{name}.parquet'")
        pairs = self.duck.execute("SELECT list(hand[1] * 100 + hand[2] * 10 + target) FROM pairs").fetchall()[0][0]
        self.duck.execute(f"CREATE MACRO reaches(h, t) AS list_contains({pairs}, h[1] * 100 + h[2] * 10 + t)")
        # The grammar's lists have at most two items. DuckDB allows no subquery in the function of a list_filter.
        counted = " + ".join(f"coalesce(l[{at}] BETWEEN low AND high, false)::BIGINT" for at in (1, 2))
        is_known = "l IS NOT NULL AND low IS NOT NULL AND high IS NOT NULL"
        self.duck.execute(f"CREATE MACRO tiles_between(l, low, high) AS CASE WHEN {is_known} THEN {counted} END")

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.reachmap, *arguments], cwd=self.folder, capture_output=True, text=True, timeout=60)

    def ours(self, statement: Statement) -> Rows | str:
        """The rows, or the error."""
        (result := self.folder / "result.parquet").unlink(missing_ok=True)
        done = self.run("query", "game", "sql", statement.for_reachmap(), "--output", result.name)
        return done.stderr if done.returncode else pl.read_parquet(result).rows()

    def all_of_ours(self, statements: dict[int, Statement]) -> dict[int, Rows]:
        """The rows of each, or nothing if any fails. As the tables of one study, they share the start of a process."""
        tables = [f"[tables.t{at}]\nsql = {json.dumps(each.for_reachmap())}\n" for at, each in statements.items()]
        (self.folder / "batch.toml").write_text(STUDY + "".join(tables))
        with tempfile.TemporaryDirectory() as root:
            if self.run("analyze", "batch.toml", "--root", root, "--threads", "1").returncode:
                return {}
            return {at: pl.read_parquet(f"{root}/data/runs/batch/tables/t{at}.parquet").rows() for at in statements}

    def theirs(self, statement: Statement, optimises: bool = True) -> Rows | str:
        self.duck.execute(f"PRAGMA {'enable' if optimises else 'disable'}_optimizer")
        try:
            return self.duck.execute(statement.for_duckdb()).fetchall()
        except duckdb.Error as error:
            return str(error).splitlines()[0]


def are_same_cells(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9) or (math.isnan(ours) and math.isnan(theirs))
    return type(ours) is type(theirs) and ours == theirs


def are_same(ours: Rows, theirs: Rows, is_ordered: bool) -> bool:
    def key(row: tuple[Any, ...]) -> str:
        return repr([f"{round(cell, 7) + 0:.7g}" if isinstance(cell, float) else cell for cell in row])

    theirs = [tuple(float(cell) if isinstance(cell, Decimal) else cell for cell in row) for row in theirs]
    if not is_ordered:
        ours, theirs = sorted(ours, key=key), sorted(theirs, key=key)
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(len(a) == len(b) and all(map(are_same_cells, a, b)) for a, b in pairs)


def is_too_large(rows: Rows) -> bool:
    """DuckDB sums in 128 bits."""
    return any(isinstance(cell, int) and not -(2**63) <= cell < 2**63 for row in rows for cell in row)


def verdict(ours: Rows | str, theirs: Rows | str, is_ordered: bool) -> str:
    """How two answers compare. Only "different" is a fault."""
    if isinstance(ours, str) and any(words in ours for words in VALUE_ERRORS):
        if isinstance(theirs, str):
            return "an error in both"
        return "a sum past 2^63" if is_too_large(theirs) else "different"
    if isinstance(ours, str) or isinstance(theirs, str) or not are_same(ours, theirs, is_ordered):
        return "different"
    return "the same rows" if ours else "no rows in both"


def compare(reachmap: Path, numbers: range) -> Iterator[tuple[str, str]]:
    """For each statement, the verdict, and a report to show if it is "different"."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(reachmap.resolve(), Path(folder))
        for start in range(0, len(numbers), BATCH):
            statements = {number: Generator(number).statement() for number in numbers[start : start + BATCH]}
            theirs = {number: workspace.theirs(statement) for number, statement in statements.items()}
            answered = [number for number, rows in theirs.items() if isinstance(rows, list) and not is_too_large(rows)]
            known = workspace.all_of_ours({number: statements[number] for number in answered})
            for number, statement in statements.items():
                ours = known[number] if number in known else workspace.ours(statement)
                report = f"statement {number}: {statement.for_reachmap()}\n  ours: {ours}\n  DuckDB's: {theirs[number]}"
                outcome = verdict(ours, theirs[number], statement.is_ordered)
                # DuckDB's optimiser has faults of its own, on a few statements in ten thousand.
                if outcome == "different":
                    plain = workspace.theirs(statement, optimises=False)
                    if verdict(ours, plain, statement.is_ordered) != "different":
                        outcome = "the same without DuckDB's optimiser"
                yield outcome, report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reachmap", type=Path, help="the binary")
    parser.add_argument("--statements", type=int, default=1000, help="how many to compare")
    parser.add_argument("--first", type=int, default=0, help="the number of the first")
    args = parser.parse_args()
    counts: Counter[str] = Counter()
    for outcome, report in compare(args.reachmap, range(args.first, args.first + args.statements)):
        counts[outcome] += 1
        if outcome == "different":
            print(report, flush=True)
    print(f"DuckDB {duckdb.__version__}:", ", ".join(f"{outcome} {count}" for outcome, count in counts.most_common()))
    return int(counts["different"] > 0)


if __name__ == "__main__":
    sys.exit(main())
