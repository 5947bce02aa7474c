"""Rewards for training, as TRL and verl call them: 1.0 for a right answer, and 0.0 for any other reply.

A reply is graded as `reachmap.check` grades it. No reply raises an error, but a puzzle that cannot be read does. The
functions can be pickled, start no threads, and import neither polars nor NumPy. `Grader` makes them for other rules.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from reachmap._rules import RULE_KEYWORDS, checker
from reachmap.keywords import Number, PuzzleRules

__all__ = ["Grader", "accuracy", "compute_score"]

_TILE_NAMES = ("nums", "numbers", "tiles", "hand")


class Grader:
    """The reward functions under some rules, or for data with other names.

    >>> reward = Grader(study="countdown").accuracy
    >>> reward(["<answer>75 + 2</answer>"], nums=[[2, 8, 9, 75]], target=[77])
    [1.0]

    The rules are those of `reachmap.check`. `target` serves the puzzles that have none. The tiles are sought under
    `nums_column`, or else under `nums`, `numbers`, `tiles` and `hand`.
    """

    def __init__(
        self,
        *,
        target: Number | None = None,
        nums_column: str | None = None,
        target_column: str = "target",
        **rules: Unpack[PuzzleRules],
    ) -> None:
        self._rules = {"target": target, **rules}
        self._tile_names = _TILE_NAMES if nums_column is None else (nums_column,)
        self._target_name = target_column
        self._reward = checker(self._rules)[1]

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_reward"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._reward = checker(self._rules)[1]

    def __repr__(self) -> str:
        return f"Grader({', '.join(f'{name}={value!r}' for name, value in self._rules.items() if value is not None)})"

    def accuracy(self, completions: Sequence[object], nums: Any = None, target: Any = None, **rest: Any) -> list[float]:
        """A reward for each completion, as TRL's trainers ask for it: `GRPOTrainer(reward_funcs=accuracy, ...)`.

        A completion is text, or chat messages of which the assistant's last is graded. The keywords `nums` and `target`
        have an item for each completion, and other keywords are ignored.
        """
        rest["nums"], rest["target"] = nums, target
        hands, targets = self._tiles(rest), rest.get(self._target_name)
        if targets is None:
            targets = [None] * len(completions)
        try:
            is_aligned = len(hands) == len(targets) == len(completions)
        except TypeError:
            is_aligned = False
        if not is_aligned:
            raise ValueError("the tiles and the targets must be lists, with an item for each completion")
        return list(map(self._reward, hands, targets, completions))

    def compute_score(
        self,
        data_source: object = None,
        solution_str: object = None,
        ground_truth: Any = None,
        extra_info: Mapping[str, Any] | None = None,
        **rest: Any,
    ) -> float:
        """The reward for one reply, as verl asks for it.

        `ground_truth` is `{"numbers": [3, 3, 8, 8], "target": 24}`, or that as JSON, or the target alone. What it lacks
        is sought in `extra_info`. Rules may be keywords, as verl's `reward_kwargs` are; others are ignored.
        """
        puzzle = ground_truth if type(ground_truth) is dict else self._puzzle(ground_truth)
        target, reward = puzzle.get(self._target_name), self._reward
        if target is None and extra_info:
            target = extra_info.get(self._target_name)
        if rest and (rules := {name: rest[name] for name in RULE_KEYWORDS if name in rest}):
            reward = checker({**self._rules, **rules})[1]
        return reward(self._tiles(puzzle, extra_info), target, solution_str)

    def _puzzle(self, ground_truth: object) -> Mapping[str, Any]:
        if isinstance(ground_truth, str) and ground_truth.lstrip().startswith("{"):
            ground_truth = json.loads(ground_truth)
        return ground_truth if isinstance(ground_truth, Mapping) else {self._target_name: ground_truth}

    def _tiles(self, fields: Mapping[str, Any], others: Mapping[str, Any] | None = None) -> Any:
        for name in self._tile_names:
            if (tiles := fields.get(name)) is not None:
                return tiles
        if others:
            return self._tiles({**others, **fields})
        found = ", ".join(str(name) for name, value in fields.items() if value is not None)
        raise ValueError(
            f"there are no tiles under `{self._tile_names[0]}` (found: {found}); name them with Grader(nums_column=...)"
        )


accuracy = Grader().accuracy
compute_score = Grader().compute_score
