"""Runs a command in this process, for its rows."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from reachmap import _native
from reachmap._words import explained, in_python_terms

if TYPE_CHECKING:
    import polars as pl

# Work that ends sooner shows no progress.
_QUIET_SECONDS = 1


def is_table(value: object) -> bool:
    """Whether it is a table of polars, pandas, pyarrow or the like. This imports none of them."""
    return hasattr(type(value), "columns")


def run(words: Sequence[str], tables: Mapping[str, object] | None = None) -> "pl.DataFrame":
    """The rows of a command. `tables` are those that it may read by name."""
    import polars as pl

    streams = {name: as_frame(table).__arrow_c_stream__() for name, table in (tables or {}).items()}
    with explained(), progress_line(words[0]) as on_tick:
        stream = _native.run(words, streams, on_tick)
    return pl.DataFrame(SimpleNamespace(__arrow_c_stream__=lambda requested_schema=None: stream))


def as_frame(table: Any) -> "pl.DataFrame":
    """Any library's table as one of polars."""
    import polars as pl

    frame = table.collect() if isinstance(table, pl.LazyFrame) else pl.DataFrame(table)
    for name in frame.select(pl.selectors.object()).columns:
        raise ValueError(f"the column `{name}` holds Python objects; drop it, or give it one of polars' types")
    return frame


@contextmanager
def progress_line(label: str) -> Iterator[Callable[[float | None, list[str]], None]]:
    """A function that logs notes, and shows the share done on a terminal or in a notebook until the work ends."""
    start, shown = time.monotonic(), ""

    def show(line: str) -> None:
        nonlocal shown
        if line != shown:
            print(f"\r{line:{len(shown)}}", end="" if line else "\r", file=sys.stderr, flush=True)
            shown = line

    def on_tick(share: float | None, notes: list[str]) -> None:
        for note in notes:
            show("")
            logging.getLogger("reachmap").warning(in_python_terms(note))
        seconds = time.monotonic() - start
        if seconds >= _QUIET_SECONDS and ("ipykernel" in sys.modules or sys.stderr and sys.stderr.isatty()):
            show(f"{label}: {seconds:.0f} s" + (f", {share:.0%} done" if share else ""))

    try:
        yield on_tick
    finally:
        show("")
