"""The keywords that the functions share. Each is a flag of the command line, with `_` for `-`.

A value is text as the flag takes it, a number, a list, or a `range`: `range(100, 1000)` is `"100-999"`. A list or a
tuple stands for its items, and never for the range between them. `None` leaves the default.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from os import PathLike
from typing import Literal, Protocol, SupportsIndex, TypeAlias, TypedDict

Number: TypeAlias = SupportsIndex | float | Fraction | str
"""A tile or a target. In `solve` and `check` it may be a fraction, or text such as `"1/4"` or `"Q"`."""

Hand: TypeAlias = str | Iterable[Number]
"""Tiles in a list, a tuple or an array, or text such as `"3 3 8 8"`."""

Span: TypeAlias = SupportsIndex | range | str
"""One number, a `range`, or text with both ends included, such as `"100-999"`."""

Spans: TypeAlias = Span | Iterable[Span]
"""One span or several."""

Measures: TypeAlias = str | Iterable[str]
"""`"all"`, or any of `fewest_tiles`, `solutions`, `minimal_solutions`, `largest_step` and `difficulty`."""

File: TypeAlias = str | PathLike[str]
"""The path of a file or a folder."""


class Frame(Protocol):
    """A table of polars, pandas or pyarrow."""

    @property
    def columns(self) -> object: ...


class Arithmetic(TypedDict, total=False):
    """What an expression may be. These override a study's rules."""

    use: Literal["all", "any"] | None
    """Use all tiles exactly once, or any of them."""
    numbers: Literal["natural", "whole", "integer", "rational", "real"] | None
    """What every step must be."""
    ops: str | Iterable[str] | None
    """The operators, such as `["add", "sub", "mul", "div", "sqrt"]`."""
    order: Literal["free", "fixed", "prefer"] | None
    """Whether tiles may be rearranged. With `"prefer"`, `solve` tries them as written first."""
    brackets: bool | Literal["yes", "no"] | None
    """Whether an expression may have brackets."""
    max_value: int | str | None
    """A cap on every step's numerator and denominator."""


class PuzzleRules(Arithmetic, total=False):
    """The rules for solving or grading a puzzle."""

    study: File | None
    """A built-in study or a study file, with `:SET` for one of its rule sets."""


class GameRules(Arithmetic, total=False):
    """The rules of a whole game."""

    pool: Spans | None
    """The tiles, such as `"1-10x2,25,50,75,100"`, where `x2` means two copies."""
    hand: Span | None
    """The number of tiles in a hand. `puzzles` also takes a range."""
    quota: str | Iterable[str] | None
    """How many of a hand's tiles come from a range, such as `"2:25-100"`."""
    targets: Span | None
    """The targets."""


class Resources(TypedDict, total=False):
    """What a call may take of the machine."""

    threads: int | None
    """The number of threads. The default is one a core."""
    memory: int | str | None
    """A bound on the work, in bytes or as `"2G"`. A table of over half as much is refused."""


class Columns(TypedDict, total=False):
    """Where a table keeps its puzzles. A name may be a path into a nested column, such as `"metadata.numbers"`."""

    nums_column: str | None
    """The column of tiles, if it is not `nums`, `numbers`, `tiles` or `hand`."""
    target_column: str | None
    """The column of targets, if it is not `target`."""


class Solving(PuzzleRules, Columns, Resources, total=False):
    """The keywords of `solve`."""

    limit: int | None
    """The most solutions that `all=True` lists for a target. The default is 100."""
    measure: Measures | None
    """Add these measures of how hard each puzzle is."""
    steps: bool
    """Add the column `steps` to a table."""


class Checking(PuzzleRules, Columns, Resources, total=False):
    """The keywords of `check`."""

    answer_column: str | None
    """The column of answers, if it is not `answer`."""
    solve: bool
    """Solve each row's puzzle too, to tell a wrong answer from a puzzle that has none."""


class Enumerating(GameRules, Resources, total=False):
    """The keywords of `enumerate` and `estimate`."""

    keep: Literal["bitmaps", "counts", "summary"] | None
    """What to store: every bitmap, every hand's count, or only totals and the best and worst hands."""
    measure: Measures | None
    """Store these for every pair too, as columns of the table `pairs`."""
    force: bool
    """Replace a dataset of other rules, and set aside other files that are in the way."""


class Drawing(GameRules, Columns, Resources, total=False):
    """The keywords of `puzzles`."""

    target: Span | None
    """Another name for `targets`."""
    grade: str | Iterable[str] | None
    """Keep only these grades: any of `"easy"`, `"medium"` and `"hard"`."""
    fewest_tiles: Spans | None
    """Keep only puzzles whose shortest solution has this many tiles."""
    solutions: Spans | None
    """Keep only puzzles with this many distinct solutions. `"10-"` means at least 10."""
    minimal_solutions: Spans | None
    """The same for the solutions whose tiles include no smaller set that also makes the target."""
    largest_step: Spans | None
    """Keep only puzzles whose largest step need be just this large."""
    difficulty: str | None
    """Keep only puzzles of this difficulty, such as `"12.5-15"`."""
    levels: int | None
    """Draw equally many puzzles from so many bands of difficulty, in rising rounds."""
    distinct_hands: bool
    """Use no hand twice."""
    exclude: File | Frame | Sequence[File | Frame] | None
    """Leave out the puzzles of these files or DataFrames, such as last year's set."""
    dealt_target: bool | None
    """Draw each target from the tiles that the hand leaves in the pool, as in Krypto."""
    file: File | Frame | None
    """Draw nothing, and make the set of the puzzles in this file or DataFrame. Give no `count` with it."""
    balance: Literal["grade", "fewest-tiles"] | None
    """Draw equally many puzzles for each value of this column."""
    unsolvable: float | None
    """The share of the puzzles that are proven unsolvable."""
    test: float | None
    """The share for testing. The column `split` then says `"train"` or `"test"`."""
    split_by: Literal["hand", "target"] | None
    """What train and test never share."""
    out: File | None
    """Save the set in this folder, and return a row for each file."""
    csv: bool
    """With `out`, write a CSV file beside each Parquet file."""
    worksheet: bool
    """With `out`, write a page to print, with its answer key."""
    title: str | None
    """That page's title."""
    force: bool
    """With `out`, replace another set."""


class Listing(Resources, total=False):
    """The keywords of a question whose rows are hands."""

    limit: int | None
    """Another name for `top`."""
