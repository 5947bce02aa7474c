"""Rules that have been read, and are kept for the next puzzle."""

import functools
from collections.abc import Callable, Mapping
from typing import TypeVar

from reachmap import _native
from reachmap._words import explained, flags
from reachmap.keywords import PuzzleRules

Prepared = TypeVar("Prepared")

RULE_KEYWORDS = PuzzleRules.__optional_keys__


def _kept(read: Callable[[list[str]], Prepared], *words: str) -> Callable[[Mapping[str, object]], Prepared]:
    """A function from keywords to what `read` makes of a command with those flags. It ignores the puzzle in `words`."""

    @functools.lru_cache(maxsize=256)
    def prepare(*rule_flags: str) -> Prepared:
        with explained():
            return read([*words, *rule_flags])

    def under(keywords: Mapping[str, object]) -> Prepared:
        if not keywords:
            return prepare()
        # A study's file may have been edited since the last call.
        study = keywords.get("study")
        is_fixed = study is None or str(study).partition(":")[0] in _native.STUDIES
        return (prepare if is_fixed else prepare.__wrapped__)(*flags(words[:1], keywords))

    return under


solver = _kept(_native.solver, "solve", "1")
checker = _kept(_native.checker, "check", "1", "--answer=")
