"""Rules that both the baseline and reachmap can run: six fixed ones, and any number drawn from a seed."""

import json
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from benchmarks.measure import OUT, Command, Measurement


@dataclass(frozen=True)
class Workload:
    pool: str
    hand: int
    use: str
    low: int
    high: int

    @property
    def flags(self) -> str:
        targets = f"{self.low}{'..' if self.low < 0 else '-'}{self.high}"
        return f"--pool {self.pool} --hand {self.hand} --use {self.use} --targets {targets}"

    def baseline(self) -> Command:
        return Command(f"baseline {self.pool} {self.hand} {self.use} {self.low} {self.high}")

    def ours(self, more_flags: str = "", environment: Mapping[str, str] | None = None) -> Command:
        line = f"reachmap enumerate {self.flags} {more_flags} --out {OUT} --format json"
        return Command(line, environment=environment or {})


COUNTDOWN_POOL = "1-10x2,25,50,75,100"
ERNIE = Workload("1-24", 6, "all", 1000, 9999)
COUNTDOWN = Workload(COUNTDOWN_POOL, 6, "any", 100, 999)
WIDE = Workload("1-20x6", 6, "any", 101, 999)
SEVEN = Workload(COUNTDOWN_POOL, 7, "any", 101, 999)
TEN = Workload("1-10", 10, "any", 1, 5443200)
FOUR_TILES = Workload("1-100x4", 4, "all", 1, 100)


def totals(measurement: Measurement) -> dict[str, int]:
    """The hands, pairs and perfect hands that either program printed."""
    text = measurement.first_output
    printed = json.loads(text)[0] if text.startswith("[") else dict(word.split("=") for word in text.split())
    return {name: int(printed[name]) for name in ("hands", "pairs", "perfect")}


# Hands of each size that take the baseline a few seconds over a narrow range.
ENOUGH_HANDS = {3: 3_000_000, 4: 1_000_000, 5: 200_000, 6: 20_000, 7: 1_200, 8: 100}

# Hands times targets: 250 MB of bitmaps.
MOST_CELLS = 2_000_000_000


def draw(seed: int) -> Iterator[Workload]:
    """Endless workloads. Every six have each hand size from 3 to 8 once."""
    dice = random.Random(seed)
    while True:
        for hand in dice.sample(sorted(ENOUGH_HANDS), len(ENOUGH_HANDS)):
            yield _draw_one(dice, hand)


def _draw_one(dice: random.Random, hand: int) -> Workload:
    # The baseline wraps at 2^64, which no product of tiles this large reaches.
    largest = min(1_000_000, int(2 ** (62 / hand)) - 1)
    large = sorted(dice.sample(range(largest // 4, largest), dice.choice([0, 2, 4])))
    copies = dice.choice([1, 1, 2, hand])
    first = dice.choice([1, 1, 2, 11])
    for last in count(first):
        hands = _hands([copies] * (last - first + 1) + [1] * len(large), hand)
        if hands >= ENOUGH_HANDS[hand]:
            break
    pool = ",".join([f"{first}-{last}" + (f"x{copies}" if copies > 1 else ""), *map(str, large)])
    width = min(dice.choice([1, 30, 900, 9000, 100_000]), MOST_CELLS // hands)
    low = dice.choice([1, 1, 100, 1000, 20_000, 500_000])
    return Workload(pool, hand, dice.choice(["all", "any"]), low, low + width - 1)


def _hands(copies: list[int], hand: int) -> int:
    """The distinct hands of a pool with these numbers of copies."""
    ways = [1] + [0] * hand
    for most in copies:
        ways = [sum(ways[max(0, size - most) : size + 1]) for size in range(hand + 1)]
    return ways[hand]
