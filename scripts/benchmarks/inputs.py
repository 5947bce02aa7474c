"""Input files for the commands that read them."""

import random

from benchmarks.measure import Bench


def puzzle_file(bench: Bench, rows: int, *, has_answers: bool) -> str:
    """Four tiles and a target, all from 1 to 100; or with answers, half of them right, and the targets that suit."""
    path = bench.scratch / f"{'answers' if has_answers else 'puzzles'}-{rows}.csv"
    if path.exists():
        return path.name
    dice = random.Random(bench.seed)
    with path.open("w") as file:
        file.write("nums,target,answer\n" if has_answers else "nums,target\n")
        for row in range(rows):
            a, b, c, d, target = dice.choices(range(1, 101), k=5)
            rest = f"{(a + b) * c + d + row % 2},({a} + {b}) * {c} + {d}" if has_answers else target
            file.write(f"{a} {b} {c} {d},{rest}\n")
    return path.name
