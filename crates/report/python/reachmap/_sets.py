"""Sets of puzzles, and the studies whose rules they can follow."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Unpack

from reachmap._commands import as_frame, is_table, run
from reachmap._words import flags, items
from reachmap.keywords import Drawing, File

if TYPE_CHECKING:
    import polars as pl


def study_words(study: File | None) -> list[str]:
    """The end of a command that may name a study."""
    return [] if study is None else ["--", *items(study)]


def puzzles(
    study: File | None = None, *, count: int | None = None, seed: int | None = None, **keywords: Unpack[Drawing]
) -> "pl.DataFrame":
    """Draw distinct, solvable puzzles, each with a checked answer and its measures.

    >>> puzzles(pool="1-100x4", hand=4, targets="1-100", count=1000, seed=1).height
    1000

    The rules are a study's, or keywords; `reachmap.keywords.Drawing` has those and the filters. The same rules and seed
    give the same puzzles on any machine, and a larger `count` extends a smaller one.
    """
    asked: dict[str, object] = {"count": count, "seed": seed, **keywords}
    with ExitStack() as files:
        asked |= {name: _as_files(asked[name], files) for name in ["exclude", "file"] if name in asked}
        return run(["puzzles", *flags(("puzzles",), asked), *study_words(study)])


def _as_files(value: object, files: ExitStack) -> object:
    """The same, with a temporary file in place of each DataFrame."""
    if isinstance(value, list | tuple):
        return [_as_files(item, files) for item in value]
    if not is_table(value):
        return value
    path = Path(files.enter_context(TemporaryDirectory())) / "table.arrow"
    as_frame(value).write_ipc(path)
    return path


def studies(study: File | None = None) -> "pl.DataFrame":
    """The built-in studies, or one study's rule sets."""
    return run(["studies", *study_words(study)])
