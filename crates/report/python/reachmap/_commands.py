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
    """The rows of a command. `tables` are those that it may read by name, and its notes are logged."""
    import polars as pl

    streams = {name: _stream(table) for name, table in (tables or {}).items()}
    with explained(), progress_line(words[0]) as on_tick:
        stream, notes = _native.run(words, streams, on_tick)
    for note in notes:
        logging.getLogger("reachmap").warning(in_python_terms(note))
    return pl.DataFrame(SimpleNamespace(__arrow_c_stream__=lambda requested_schema=None: stream))


def _stream(table: Any) -> object:
    import polars as pl

    frame = table.collect() if isinstance(table, pl.LazyFrame) else pl.DataFrame(table)
    for name in frame.select(pl.selectors.object()).columns:
        raise ValueError(f"the column `{name}` holds Python objects; drop it, or give it one of polars' types")
    return frame.__arrow_c_stream__()


@contextmanager
def progress_line(label: str) -> Iterator[Callable[[float | None], None]]:
    """A function that shows the share done, on a terminal or in a notebook. The line is wiped at the end."""
    start, shown = time.monotonic(), ""

    def show(share: float | None) -> None:
        nonlocal shown
        seconds = time.monotonic() - start
        if seconds < _QUIET_SECONDS or not ("ipykernel" in sys.modules or sys.stderr and sys.stderr.isatty()):
            return
        line = f"{label}: {seconds:.0f} s" + (f", {share:.0%} done" if share else "")
        if line != shown:
            print(f"\r{line:{len(shown)}}", end="", file=sys.stderr, flush=True)
            shown = line

    try:
        yield show
    finally:
        if shown:
            print(f"\r{'':{len(shown)}}\r", end="", file=sys.stderr, flush=True)
