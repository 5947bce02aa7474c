"""Fits the costs of steps to how people fare, and cross-validates them.

    python scripts/fit_difficulty.py people.csv

The file has a row for each solvable hand of the 24 game: `nums` such as `1 1 4 6`, the `seconds` that players take, and
`solved_percent`. docs/measures.md says where to find one. The costs go into engine/measures/costs.rs.
"""

import argparse
import csv
import functools
import itertools
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

FEATURES = ["SUBTRACTION", "MULTIPLICATION", "DIVISION", "FRACTION", "SIZE", "ONE"]
TARGET = 24
FOLDS = 10

# Draws the costs a little towards zero, so that a feature which few hands have cannot run away.
RIDGE = 0.3


def steps(a: Fraction, b: Fraction) -> list[tuple[str, Fraction]]:
    """The steps on two values, in both orders, that are not negative."""
    made = [("+", a + b), ("*", a * b), ("-", a - b), ("-", b - a)]
    made += [("/", left / right) for left, right in [(a, b), (b, a)] if right]
    return [(sign, result) for sign, result in made if result >= 0]


@functools.cache
def trees(tiles: tuple[int, ...], target: int | None = None) -> list[tuple[Fraction, Vector]]:
    """Each expression's value, and its features summed over its steps. Equal tiles are told apart."""
    if len(tiles) == 1:
        return [(Fraction(tiles[0]), np.zeros(len(FEATURES)))]
    found = []
    for mask in range(1, 2 ** (len(tiles) - 1)):
        sides = (tuple(tile for at, tile in enumerate(tiles) if mask >> at & 1 == bit) for bit in (0, 1))
        for (a, of_a), (b, of_b) in itertools.product(*map(trees, sides)):
            for sign, result in steps(a, b):
                if target in (None, result):
                    size = math.log(max(result.numerator, result.denominator))
                    own = [sign == "-", sign == "*", sign == "/", result.denominator > 1, size, (a == 1) + (b == 1)]
                    found.append((result, of_a + of_b + own))
    return found


def ranks(values: Vector) -> Vector:
    """Each value's rank, with ties sharing their mean."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[places])


def standard(values: Vector) -> Vector:
    return np.asarray((values - values.mean()) / values.std())


def difficulties(hands: list[Vector], costs: Vector) -> tuple[Vector, Vector]:
    """Each hand's difficulty, and its gradient by the costs. A hand is a matrix with a row for each tree."""
    weights = [np.exp(-hand @ costs) for hand in hands]
    gradients = [weight @ hand / weight.sum() for weight, hand in zip(weights, hands, strict=True)]
    return -np.log([weight.sum() for weight in weights]), np.array(gradients)


def fit(hands: list[Vector], hardness: Vector) -> Vector:
    """The costs for which a multiple of the difficulty is nearest to `hardness`, by damped Gauss-Newton steps."""
    costs, scale = np.zeros(len(FEATURES)), 0.5
    ridge = np.append(np.full(len(FEATURES), RIDGE), 0)
    for _ in range(40):
        values, gradients = (part - part.mean(axis=0) for part in difficulties(hands, costs))
        slopes = np.column_stack([scale * gradients, values])
        pull = slopes.T @ (scale * values - standard(hardness)) + ridge * np.append(costs, 0)
        change = 0.7 * np.linalg.solve(slopes.T @ slopes + np.diag(ridge + 1), pull)
        costs, scale = costs - change[:-1], scale - change[-1]
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file")
    with Path(parser.parse_args().file).open(newline="") as file:
        rows = list(csv.DictReader(file))
    hands = [np.array([tree[1] for tree in trees(tuple(map(int, row["nums"].split())), TARGET)]) for row in rows]
    failing = np.array([100 - float(row["solved_percent"]) for row in rows])
    seconds = np.array([float(row["seconds"]) for row in rows])
    hardness = standard(np.log(failing)) + standard(np.log(seconds))

    folds, held_out = np.random.default_rng(0).permutation(len(rows)) % FOLDS, np.zeros(len(rows))
    for fold in range(FOLDS):
        is_kept = folds != fold
        values = difficulties(hands, fit(list(itertools.compress(hands, is_kept)), hardness[is_kept]))[0]
        held_out[~is_kept] = values[~is_kept] - values[is_kept].mean()
    for name, cost in zip(FEATURES, fit(hands, hardness), strict=True):
        print(f"const {name}: f64 = {cost:.2f};")
    for name, outcome in [("failing", failing), ("time", seconds)]:
        print(f"held-out rank correlation with {name}: {np.corrcoef(ranks(held_out), ranks(outcome))[0, 1]:.3f}")


if __name__ == "__main__":
    main()
