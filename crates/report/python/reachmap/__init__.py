"""Every target that every hand can make, in Countdown, the 24 game and their kin. All arithmetic is exact.

`solve` and `check` take one puzzle or a table of them, and `puzzles` draws a set. `enumerate` and `open` give a `Game`
to ask questions of. `rewards` has reward functions for TRL and verl, and `keywords` describes every keyword.
"""

from reachmap import keywords, rewards
from reachmap._answers import Solution, Verdict, check, solve
from reachmap._games import Game, compare, enumerate, estimate, open
from reachmap._native import VERSION as __version__
from reachmap._sets import puzzles, studies

__all__ = [
    "Game",
    "Solution",
    "Verdict",
    "__version__",
    "check",
    "compare",
    "enumerate",
    "estimate",
    "keywords",
    "open",
    "puzzles",
    "rewards",
    "solve",
    "studies",
]
