"""The checks, for staff only. Try `python assignment.py grade solution.py`, `dist` or `audit`."""

from pathlib import Path

from gradekit import RNG, Assignment, Close, Raises, Task, commands, like_solution

midpoint_area, estimate_area = Task("midpoint_area"), Task("estimate_area")


@midpoint_area.public()
def small_powers(rng):
    """A line, a parabola, and no strips at all"""
    yield midpoint_area(2, 4)  # a bare call expects what the solution gives
    yield midpoint_area(3, strips=1)
    yield midpoint_area(1, strips=10), Close(0.5, atol=1e-9)
    yield midpoint_area(2, strips=0), Raises("ValueError", "there has to be a strip")


@midpoint_area.hidden(weight=2)
def any_power(rng):
    """Any power, and any number of strips"""
    for _ in range(10):  # rng follows the seed in course.toml
        yield midpoint_area(rng.uniform(0, 5), rng.integers(1, 50))


@estimate_area.public(seconds=3)
def parabola(rng):
    """Estimates for a parabola are centred and spread as they should be"""
    yield estimate_area(2, 20, RNG, repeat=2000), like_solution()


@estimate_area.hidden(weight=2, seconds=3)
def other_curves(rng):
    """Estimates for other powers, from few points and from many"""
    for points in (2, 40):
        yield estimate_area(rng.uniform(1, 4), points, RNG, repeat=2000), like_solution()


HERE = Path(__file__).parent
ASSIGNMENT = Assignment(
    "NAME_OF_THE_ASSIGNMENT",
    config=HERE / "course.toml",
    solution=HERE / "solution.py",
    tasks=[midpoint_area, estimate_area],
    handout=HERE / "handout.md",
    mistakes=HERE / "mistakes.toml",
)

if __name__ == "__main__":
    commands(ASSIGNMENT)()
