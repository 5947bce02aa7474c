"""Datasets: making one, and asking it questions."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal, Unpack

from reachmap import _native
from reachmap._commands import is_table, progress_line, run
from reachmap._sets import study_words
from reachmap._words import explained, flags, items
from reachmap.keywords import Enumerating, File, Hand, Listing, Resources, Spans

if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt
    import polars as pl


class Game:
    """A dataset on disk, with every target that every hand makes. `enumerate` and `open` give one.

    A question returns a polars DataFrame, and takes the keywords `threads` and `memory`. A hand may be in any order.
    """

    path: Path
    """The dataset's folder."""

    def __init__(self, path: File) -> None:
        self.path = Path(path).absolute()
        self._facts()

    def _facts(self) -> tuple[str, int, int, int]:
        # Nothing is kept, since a later `enumerate` may replace the dataset.
        with explained():
            return _native.dataset(self.path)

    @property
    def rules(self) -> str:
        """Its rules, as one line."""
        return self._facts()[0]

    @property
    def targets(self) -> range:
        """Its targets."""
        *_, low, high = self._facts()
        return range(low, high + 1)

    def __len__(self) -> int:
        """The number of hands."""
        return self._facts()[1]

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<Game of {len(self):,} hands in {self.path}: {self.rules}>"

    def _ask(self, question: str, keywords: Mapping[str, object], *hands: Hand) -> "pl.DataFrame":
        return run([*self._words(question, keywords), *map(_native.hand_text, hands)])

    def _words(self, question: str, keywords: Mapping[str, object]) -> list[str]:
        return ["query", str(self.path), question, *flags(("query", question), keywords), "--"]

    def reached(self, hand: Hand) -> list[int]:
        """The targets that a hand reaches, ascending."""
        return self.union(hand)["target"].to_list()

    def matrix(
        self,
        hands: "Iterable[Hand] | pl.DataFrame | None" = None,
        targets: Spans | None = None,
        *,
        memory: int | str | None = None,
    ) -> "npt.NDArray[np.bool_]":
        """A NumPy matrix of Booleans, with a row for each hand and a column for each target, in the order given.

        `hands` may also be a table with the column `hand`, such as `rank(top=10)`. By default the rows are those of
        `table("hands")`, and the columns are `targets`. A cell takes a byte, and more than `memory` is refused.
        """
        import numpy as np

        chosen: Any = hands["hand"] if is_table(hands) else hands  # type: ignore[index]
        # A Series would make another for each hand, which takes far longer.
        chosen = chosen.to_list() if hasattr(chosen, "to_list") else None if chosen is None else list(chosen)
        spans, bound = None if targets is None else items(targets), None if memory is None else str(memory)
        with explained(), progress_line("matrix") as on_tick:
            address, shape, owner = _native.matrix(self.path, chosen, spans, bound, on_tick)
        layout = {"version": 3, "typestr": "|b1", "shape": shape, "data": (address, False)}
        return np.asarray(SimpleNamespace(__array_interface__=layout, owner=owner))

    def sql(
        self, statement: str, tables: Mapping[str, object] | None = None, **keywords: Unpack[Resources]
    ) -> "pl.DataFrame":
        """One SELECT statement over the dataset's tables, and over any DataFrames in `tables`, by their names there.

        The tables are those of `table`. The function `reaches(hand, target)` says whether a hand reaches a target.
        """
        return run([*self._words("sql", keywords), statement], tables)

    def table(
        self, name: Literal["hands", "targets", "pairs", "histogram", "best", "worst"], **keywords: Unpack[Resources]
    ) -> "pl.DataFrame":
        """One of the dataset's tables, whole. `pairs` has a row for each target that each hand reaches, with
        any measures that were stored.
        """
        return self.sql('SELECT * FROM "{}"'.format(name.replace('"', '""')), **keywords)

    def rank(self, top: int | None = None, **keywords: Unpack[Listing]) -> "pl.DataFrame":
        """The hands, or the best `top`, by the number of targets reached: `hand`, `count` and `rank`."""
        return self._ask("rank", {"top": top, **keywords})

    def draft(self, limit: int | None = None, **keywords: Unpack[Resources]) -> "pl.DataFrame":
        """The best hand, then the best of the tiles left, until none fits. Ties branch, up to `limit` or 100 ways."""
        return self._ask("draft", {"limit": limit, **keywords})

    def supersets(self, hand: Hand, top: int | None = None, **keywords: Unpack[Listing]) -> "pl.DataFrame":
        """The hands that reach every target that `hand` does, itself included, best first."""
        return self._ask("supersets", {"top": top, **keywords}, hand)

    def subsets(self, hand: Hand, top: int | None = None, **keywords: Unpack[Listing]) -> "pl.DataFrame":
        """The hands that reach only targets that `hand` does, itself included, best first."""
        return self._ask("subsets", {"top": top, **keywords}, hand)

    def diff(self, hand: Hand, *others: Hand, **keywords: Unpack[Resources]) -> "pl.DataFrame":
        """The targets of `hand` that none of the others reaches."""
        return self._ask("diff", keywords, hand, *others)

    def common(self, *hands: Hand, **keywords: Unpack[Resources]) -> "pl.DataFrame":
        """The targets that every one of the hands reaches."""
        return self._ask("common", keywords, *hands)

    def union(self, *hands: Hand, **keywords: Unpack[Resources]) -> "pl.DataFrame":
        """The targets that any of the hands reaches."""
        return self._ask("union", keywords, *hands)

    def similar(self, hand: Hand, top: int | None = None, **keywords: Unpack[Listing]) -> "pl.DataFrame":
        """The other hands, by `similarity`: the targets `shared` with `hand`, over those that either reaches."""
        return self._ask("similar", {"top": top, **keywords}, hand)

    def complements(self, hand: Hand, top: int | None = None, **keywords: Unpack[Listing]) -> "pl.DataFrame":
        """The other hands, by how many targets they and `hand` reach `together`."""
        return self._ask("complements", {"top": top, **keywords}, hand)

    def frontier(self, top: int | None = None, **keywords: Unpack[Listing]) -> "pl.DataFrame":
        """The hands whose targets are no strict subset of another hand's, best first."""
        return self._ask("frontier", {"top": top, **keywords})

    def cover(self, **keywords: Unpack[Resources]) -> "pl.DataFrame":
        """Few hands that together reach all that any hand reaches. A logged note says whether fewer might do."""
        return self._ask("cover", keywords)

    def hands(
        self,
        *,
        reach: Spans | None = None,
        miss: Spans | None = None,
        with_: Hand | int | None = None,
        without: Spans | None = None,
        quota: str | Iterable[str] | None = None,
        top: int | None = None,
        **keywords: Unpack[Listing],
    ) -> "pl.DataFrame":
        """The hands that meet every condition given, best first.

        They reach all the targets in `reach` and none in `miss`. They hold all the tiles in `with_` and none in
        `without`. `quota="2:25-100"` asks for two tiles from 25 to 100.
        """
        held = None if with_ is None else _native.hand_text(with_) or None
        conditions = {"reach": reach, "miss": miss, "with_": held, "without": without, "quota": quota}
        return self._ask("hands", {**conditions, "top": top, **keywords})

    def report(self, *, force: bool = False, **keywords: Unpack[Resources]) -> "pl.DataFrame":
        """Add Parquet tables, and a page with plots, to the dataset's folder. Returns their paths."""
        return run(["report", str(self.path), *flags(("report",), {"force": force, **keywords})])


def enumerate(study: File | None = None, out: File | None = None, **keywords: Unpack[Enumerating]) -> Game:
    """Find every target of every hand, and save them in the folder `out`.

    >>> enumerate("countdown", out="countdown").rank(top=1)["count"].item()
    900

    The rules are a study's, or keywords such as `pool`, `hand` and `targets`; see `reachmap.keywords.Enumerating`. The
    same call resumes a run that was cut short, and only checks one that is complete.
    """
    if out is None:
        raise ValueError('no folder is given for the dataset; name one, such as out="game"')
    run(["enumerate", *flags(("enumerate",), {"out": out, **keywords}), *study_words(study)])
    return Game(out)


def estimate(study: File | None = None, **keywords: Unpack[Enumerating]) -> "pl.DataFrame":
    """The hands, files, memory, disk and time that `enumerate` would take, as one row. Nothing is written."""
    return run(["enumerate", "--dry-run", *flags(("enumerate",), keywords), *study_words(study)])


def compare(
    first: File, second: File, by: Literal["total", "hand", "target", "pair"] = "total", **keywords: Unpack[Resources]
) -> "pl.DataFrame":
    """What the second game has `gained` and `lost`, on the hands and targets that both have.

    Each is a `Game` or its folder. There is one row in total, or one for each hand, target or pair that differs.
    """
    return run(["compare", *flags(("compare",), {"by": by, **keywords}), "--", *items([first, second])])


def open(path: File) -> Game:
    """The dataset in a folder that `enumerate` or the `reachmap` command wrote."""
    return Game(path)
