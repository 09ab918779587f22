"""Dice: three small functions."""

from numpy.random import Generator


def mean_roll(sides: int) -> float:
    """The expected roll of a fair die numbered 1..sides. Raises ValueError if it has no sides."""
    # BEGIN SOLUTION
    if sides < 1:
        raise ValueError("a die needs a side")
    return (sides + 1) / 2
    # END SOLUTION


def ways(total: int, sides: int) -> int:
    """In how many ways two such dice give this total."""
    # BEGIN SOLUTION
    return sum(1 <= total - first <= sides for first in range(1, sides + 1))
    # END SOLUTION


def roll_best(sides: int, rng: Generator) -> int:
    """Roll two such dice, and return the higher."""
    # BEGIN SOLUTION
    return 1 + int(max(rng.random(), rng.random()) * sides)
    # END SOLUTION
