"""Sets of puzzles, and the studies whose rules they can follow."""

from typing import TYPE_CHECKING, Unpack

from reachmap._commands import run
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
    return run(["puzzles", *flags(("puzzles",), {"count": count, "seed": seed, **keywords}), *study_words(study)])


def studies(study: File | None = None) -> "pl.DataFrame":
    """The built-in studies, or one study's rule sets."""
    return run(["studies", *study_words(study)])
