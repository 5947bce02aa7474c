"""Solving and grading, for one puzzle or a table of them."""

from fractions import Fraction
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack, overload

from reachmap import _native
from reachmap._commands import is_table, run
from reachmap._rules import RULE_KEYWORDS, checker, solver
from reachmap._words import flags
from reachmap.keywords import Checking, Frame, Hand, Number, Resources, Solving, Span

if TYPE_CHECKING:
    import polars as pl


Table: TypeAlias = Frame | PathLike[str]

_FOR_TABLES = Checking.__optional_keys__ - RULE_KEYWORDS - Resources.__optional_keys__


class _Row(SimpleNamespace):
    def __repr__(self) -> str:
        filled = (f"{name}={value!r}" for name, value in vars(self).items() if value not in (None, []))
        return f"{type(self).__name__}({', '.join(filled)})"


class Solution(_Row):
    """What a hand can do about one target. It is true if the target is reached."""

    target: int | Fraction
    reached: bool
    value: int | Fraction | None
    """The target, or else the nearest integer that the hand makes."""
    expression: str | None
    """The simplest expression for `value`."""
    steps: list[str]
    """The same, a step at a time."""
    note: str | None
    """What a miss means, and any limit that the search reached."""
    in_order: bool | None = None
    """With `order="prefer"`, whether the expression keeps the tiles in their order."""
    set: str | None = None
    """The first of a study's rule sets that reaches the target, if it has a ladder of them."""
    fewest_tiles: int | None = None
    """The fewest tiles that any solution uses. This and the four below are `None` unless `measure` names them."""
    solutions: int | None = None
    """The number of distinct solutions."""
    minimal_solutions: int | None = None
    """Those whose tiles include no smaller set that also makes the target."""
    largest_step: int | None = None
    """The least `max_value` under which it can still be solved."""
    difficulty: float | None = None
    """Higher is harder for a person."""

    def __bool__(self) -> bool:
        return self.reached


class Verdict(_Row):
    """The grade of one answer. It is true if the answer is right."""

    correct: bool | None
    """`None` where the answer cannot be checked exactly."""
    reason: str | None
    """Why it is not right, such as `"tile unused"`."""
    detail: str | None
    """The particulars of that reason."""
    value: str | None
    """What the answer makes, as text, since it may be a fraction."""
    looser: str | None
    """The changes of rules that would make it right."""
    read: str | None
    """The part of the reply that was graded."""
    set: str | None = None
    """The first of a study's rule sets that accepts the answer, if it has a ladder of them."""

    def __bool__(self) -> bool:
        return bool(self.correct)


@overload
def solve(hand: Table, target: Number | None = None, **keywords: Unpack[Solving]) -> "pl.DataFrame": ...
@overload
def solve(hand: Hand, target: Number | None = None, **keywords: Unpack[Solving]) -> Solution: ...
@overload
def solve(hand: Hand | Table, *, targets: Span, all: bool = False, **keywords: Unpack[Solving]) -> "pl.DataFrame": ...
@overload
def solve(
    hand: Hand, target: Number | None = None, *, all: Literal[True], **keywords: Unpack[Solving]
) -> "pl.DataFrame": ...
def solve(
    hand: Hand | Table,
    target: Number | None = None,
    *,
    targets: Span | None = None,
    all: bool = False,
    **keywords: Unpack[Solving],
) -> "Solution | pl.DataFrame":
    """Find the simplest expression for a target, or else for the nearest integer.

    >>> solve([3, 3, 8, 8], 24).expression
    '8/(3-8/3)'

    One target gives a `Solution`. These give a polars DataFrame:

    - `targets=range(101)`, or a study's own range: a row for each target, with a `hint` for the first misses;
    - `all=True`: a row for each distinct solution, up to `limit`;
    - a DataFrame or a `Path` in place of the hand: its rows with their solutions. `target` serves rows that have none.

    The rules are a `study`, or keywords such as `use="any"` and `ops`; see `reachmap.keywords.Solving`. With no study,
    a step may be any rational number, or any real one if `ops` has a root or a power. `measure="all"` adds
    how hard each puzzle is.
    """
    if is_table(hand) or isinstance(hand, PathLike):
        return _audit("solve", hand, {"target": target, "targets": targets, "all": all, **keywords})
    is_one_row = targets is None and not all
    if is_one_row and keywords.keys() <= RULE_KEYWORDS and (row := solver(keywords)(hand, target)):
        return _solution(row)
    asked = {"target": target, "targets": targets, "all": all, **keywords, **({"steps": True} if is_one_row else {})}
    rows = run(["solve", *flags(("solve",), asked), "--", _native.hand_text(hand)])
    if not is_one_row or len(rows) != 1:
        return rows
    row = rows.drop("hint", "rules").row(0, named=True)
    return _solution(row | {name: Fraction(row[name]) for name in ["target", "value"] if isinstance(row[name], str)})


def _solution(row: dict[str, Any]) -> Solution:
    row["steps"] = row["steps"].split("; ") if row["steps"] else []
    return Solution(**row)


@overload
def check(hand: Table, target: Number | None = None, **keywords: Unpack[Checking]) -> "pl.DataFrame": ...
@overload
def check(hand: Hand, target: Number | None, answer: str, **keywords: Unpack[Checking]) -> Verdict: ...
@overload
def check(hand: Hand, *, answer: str, **keywords: Unpack[Checking]) -> Verdict: ...
def check(
    hand: Hand | Table, target: Number | None = None, answer: str | None = None, **keywords: Unpack[Checking]
) -> "Verdict | pl.DataFrame":
    """Grade an answer exactly, and say why it is wrong. The answer is parsed, never executed.

    >>> check([1, 1, 1, 81], 81, "81*1").reason
    'tile unused'

    `answer` is an expression, a list of steps, or a whole reply that gives one. A DataFrame or a `Path` in place of the
    hand gives its rows with their verdicts, as a polars DataFrame.

    The rules are a `study`, or keywords such as `use="any"` and `ops`; see `reachmap.keywords.Checking`. With no study,
    a step may be any rational number, or any real one if `ops` has a root or a power, and a leading
    minus is accepted.
    """
    if is_table(hand) or isinstance(hand, PathLike):
        return _audit("check", hand, {"target": target, "answer": answer, **keywords})
    if not isinstance(answer, str):
        raise ValueError(f'the answer must be text, such as answer="8*3", and not {type(answer).__name__}')
    for name in keywords.keys() & _FOR_TABLES:
        raise ValueError(f"{name} is for a table of puzzles, and not for one hand")
    return Verdict(**checker(keywords)[0](hand, target, answer))


def _audit(command: str, table: object, keywords: dict[str, object]) -> "pl.DataFrame":
    words = [command, *flags((command,), keywords)]
    if isinstance(table, PathLike):
        return run([*words, f"--file={Path(table).absolute()}"])
    return run([*words, "--file=table"], {"table": table})
