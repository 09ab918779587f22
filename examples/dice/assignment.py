"""Dice. Try `python assignment.py grade solution.py`, `dist` or `audit`."""

from pathlib import Path

from gradekit import RNG, Assignment, Close, Raises, Task, commands, like_solution, outcomes

mean_roll, ways, roll_best = Task("mean_roll"), Task("ways"), Task("roll_best")


@mean_roll.public()
def ordinary_die(rng):
    """An ordinary die"""
    yield mean_roll(6)  # a bare call expects what the solution gives


@mean_roll.public()
def smallest_dice(rng):
    """One side, and none"""
    yield mean_roll(1)
    yield mean_roll(0), Raises("ValueError", "there is no such die")


@mean_roll.hidden()
def other_dice(rng):
    """Other dice"""
    for sides in rng.integers(2, 99, 5):
        yield mean_roll(sides), Close((sides + 1) / 2, atol=1e-9)


@ways.public()
def ordinary_totals(rng):
    """Ordinary dice"""
    for total in (2, 7, 11):
        yield ways(total, 6)


@ways.public()
def extreme_totals(rng):
    """Totals out of reach"""
    for total in (1, 12, 13):
        yield ways(total, 6)


@ways.hidden()
def every_total(rng):
    """Every total"""
    sides = rng.integers(3, 12)
    for total in range(25):
        yield ways(total, sides)


@ways.hidden()
def large_dice(rng):
    """Large dice"""
    for total in rng.integers(2, 200, 5):
        yield ways(total, 100)


@roll_best.public()
def fair_rolls(rng):
    """The higher of two ordinary dice"""
    yield roll_best(6, RNG, repeat=600), like_solution()


@roll_best.hidden()
def coins(rng):
    """A coin"""
    yield roll_best(2, RNG, repeat=600), outcomes({1: 1 / 4, 2: 3 / 4})


@roll_best.hidden()
def other_rolls(rng):
    """Another die"""
    yield roll_best(rng.integers(3, 6), RNG, repeat=600), like_solution()


HERE = Path(__file__).parent
ASSIGNMENT = Assignment(
    "dice",
    config=HERE / "course.toml",
    solution=HERE / "solution.py",
    tasks=[mean_roll, ways, roll_best],
    handout=HERE / "handout.md",
    mistakes=HERE / "mistakes.toml",
)

if __name__ == "__main__":
    commands(ASSIGNMENT)()
