"""The Python package: its speed goals, and every call on an input and on one about ten times as large.

The calls are timed within one process. That is not the runner's, whose memory would count towards every later peak.
"""

import random
import re
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import reachmap
from benchmarks.markdown import duration, row, start_table, times, verdict
from benchmarks.measure import CHECKOUT, Bench, BenchError
from reachmap.rewards import accuracy, compute_score

REPLIES = 5000
REPLY_CHARACTERS = 1000

Call = Callable[[], object]


def section(bench: Bench) -> None:
    command = [sys.executable, "-m", __name__, str(bench.scratch), str(bench.seed), str(bench.rounds)]
    if subprocess.run(command, cwd=CHECKOUT / "scripts").returncode:
        raise BenchError("the Python package's calls failed")


def regex_and_eval(reply: str, nums: list[int], target: int) -> float:
    """The yardstick: the usual reward, which trusts `eval` with what a pattern lets through."""
    answers = re.findall(r"<answer>(.*?)</answer>", reply)
    if not answers or not re.fullmatch(r"[\d+\-*/().\s]+", answers[-1]):
        return 0.0
    if sorted(map(int, re.findall(r"\d+", answers[-1]))) != sorted(nums):
        return 0.0
    try:
        return float(abs(eval(answers[-1], {"__builtins__": None}) - target) < 1e-5)
    except (ArithmeticError, SyntaxError, TypeError):
        return 0.0


def rollouts(dice: random.Random, count: int) -> tuple[list[str], list[list[int]], list[int]]:
    """Replies that think and then answer, half of them rightly, with their hands and targets."""
    replies, hands, targets = [], [], []
    for at in range(count):
        a, b, c, d = hand = dice.choices(range(1, 101), k=4)
        answer = f"</think>\n<answer>({a} + {b}) * {c} + {d}</answer>"
        thinking = f"<think>Let me try {a} * {b} = {a * b}. " + f"What about {c} + {d} = {c + d}? That is not it. " * 40
        replies.append(thinking[: REPLY_CHARACTERS - len(answer)] + answer)
        hands.append(hand)
        targets.append((a + b) * c + d + at % 2)
    return replies, hands, targets


def alternate(rounds: int, *calls: Call) -> list[float]:
    """Each call's median time, after a first run that is not counted."""
    runs = [[timeit.timeit(call, number=1) for call in calls] for _ in range(rounds + 1)]
    return [statistics.median(seconds) for seconds in zip(*runs[1:], strict=True)]


def goals(dice: random.Random, rounds: int) -> None:
    replies, hands, targets = rollouts(dice, REPLIES)
    chats = [[{"role": "assistant", "content": reply}] for reply in replies]
    truths = [{"numbers": hand, "target": target} for hand, target in zip(hands, targets, strict=True)]
    rewards: dict[str, Call] = {
        "a regex with `eval`": lambda: list(map(regex_and_eval, replies, hands, targets)),
        "`rewards.accuracy`, text": lambda: accuracy(completions=replies, nums=hands, target=targets),
        "`rewards.accuracy`, chat": lambda: accuracy(completions=chats, nums=hands, target=targets),
        "`rewards.compute_score`": lambda: [
            compute_score(data_source="countdown", solution_str=reply, ground_truth=truth, extra_info=None)
            for reply, truth in zip(replies, truths, strict=True)
        ],
    }
    if any(call() != [1.0, 0.0] * (REPLIES // 2) for call in rewards.values()):
        raise BenchError("a reward is wrong")
    start_table("Python, on one thread", "call", "time for each", "goal", "met")
    (_, yardstick), *ours = zip(rewards, alternate(3 * rounds, *rewards.values()), strict=True)
    row(f"a regex with `eval`, on a reply of {REPLY_CHARACTERS} characters", duration(yardstick / REPLIES), "", "")
    for label, seconds in ours:
        ratio = yardstick / seconds
        row(f"{label}: {times(ratio)} as fast", duration(seconds / REPLIES), "4x", verdict(ratio >= 4))
    drawn = dice.choices(range(1, 101), k=REPLIES)
    [seconds] = alternate(3 * rounds, lambda: list(map(reachmap.solve, hands, drawn)))
    row(
        "`solve`, four tiles and a target up to 100",
        duration(seconds / REPLIES),
        "20 µs",
        verdict(seconds <= 20e-6 * REPLIES),
    )


def calls(scratch: Path, dice: random.Random, scale: int) -> dict[tuple[str, str], Call]:
    """Each call at scale 1 or 10, by its label and that of its two inputs."""
    import polars as pl

    rules: dict[str, Any] = {"pool": "1-17" if scale == 1 else "1-24", "hand": 6, "targets": "1000-9999"}
    folders = (scratch / f"package-{scale}-{at}" for at in range(1000))
    game = reachmap.enumerate(out=next(folders), **rules)
    replies, hands, targets = rollouts(dice, 10_000 * scale)
    table, best = pl.DataFrame({"nums": hands, "target": targets, "answer": replies}), game.rank(top=100 * scale)
    games, rows, hand = "12,376 and 134,596 hands", "10,000 and 100,000 rows", [1, 2, 3, 4, 6, 9]
    return {
        ("enumerate", games): lambda: reachmap.enumerate(out=next(folders), **rules),
        ("open", games): lambda: reachmap.open(game.path),
        ("reached", games): lambda: game.reached(hand),
        ("rank(top=10)", games): lambda: game.rank(top=10),
        ("rank()", games): game.rank,
        ("supersets", games): lambda: game.supersets(hand),
        ('table("hands")', games): lambda: game.table("hands"),
        ("matrix(targets=range(1000, 2000))", games): lambda: game.matrix(targets=range(1000, 2000)),
        ("matrix(hands)", "100 and 1,000 hands"): lambda: game.matrix(best),
        ("solve(table)", rows): lambda: reachmap.solve(table),
        ("check(table)", rows): lambda: reachmap.check(table),
        ("rewards.accuracy", rows): lambda: accuracy(completions=replies, nums=hands, target=targets),
        ("puzzles", rows): lambda: reachmap.puzzles(pool="1-100x4", hand=4, targets="1-100", count=10_000 * scale),
    }


def main(scratch: Path, seed: int, rounds: int) -> None:
    dice = random.Random(seed)
    goals(dice, rounds)
    start_table("Python, small and large", "call", "inputs", "small", "large", "growth")
    small_calls, large_calls = calls(scratch, dice, 1), calls(scratch, dice, 10)
    for (label, inputs), call in small_calls.items():
        small, large = alternate(rounds, call, large_calls[label, inputs])
        row(f"`{label}`", inputs, duration(small), duration(large), times(large / small))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
