"""A second assignment on the same engine. Try `python assignment.py grade solution.py`, or `dist`."""

from pathlib import Path

from gradekit.authoring.assignment import Assignment, Task
from gradekit.authoring.ranges import outcomes
from gradekit.cli import commands
from gradekit.model.calls import RNG
from gradekit.model.expectations import Close, Equal, Raises

mean_roll, ways, roll_best = Task("mean_roll"), Task("ways"), Task("roll_best")


def means(*dice):
    return [(mean_roll(sides), Close(sum(range(1, sides + 1)) / sides)) for sides in dice]


def counts(sides, *totals):
    return [(ways(total, sides), Equal(max(sides - abs(total - sides - 1), 0))) for total in totals]


def rolls(sides, trials=600):
    law = {value: (2 * value - 1) / sides**2 for value in range(1, sides + 1)}
    return [(roll_best(sides, RNG, repeat=trials), outcomes(law, trials))]


no_sides = (mean_roll(0), Raises("ValueError", "there is no such die"))
mean_roll.public(title="An ordinary die")(lambda rng: means(6))
mean_roll.public(title="One side, and none")(lambda rng: [*means(1), no_sides])
mean_roll.hidden(title="Other dice")(lambda rng: means(*rng.integers(2, 99, 5).tolist()))
ways.public(title="Ordinary dice")(lambda rng: counts(6, 2, 7, 11))
ways.public(title="Totals out of reach")(lambda rng: counts(6, 1, 12, 13))
ways.hidden(title="Every total")(lambda rng: counts(int(rng.integers(3, 12)), *range(25)))
ways.hidden(title="Large dice")(lambda rng: counts(100, *rng.integers(2, 200, 5).tolist()))
roll_best.public(title="An ordinary die")(lambda rng: rolls(6))
roll_best.hidden(title="A coin")(lambda rng: rolls(2))
roll_best.hidden(title="Another die")(lambda rng: rolls(int(rng.integers(3, 6))))

HERE = Path(__file__).parent
ASSIGNMENT = Assignment("dice", HERE / "course.toml", HERE / "solution.py", [mean_roll, ways, roll_best])

if __name__ == "__main__":
    commands(lambda: ASSIGNMENT)()
