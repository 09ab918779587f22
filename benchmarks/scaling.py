"""The other commands, on a small assignment and class and then on ones ten times as large."""

import sys
from collections.abc import Iterator
from pathlib import Path

from graders import run
from regrades import write_class
from table import Row, duration, figure

TASKS, STUDENTS = 4, 30

SOLUTION = '''
def scaled{n}(values):
    """Each value times {n}."""
    # BEGIN SOLUTION
    return [value * {n} for value in values]
    # END SOLUTION
'''
CHECKS = """
TASKS.append(task := Task("scaled{n}"))
task.public(title="Short lists")(lambda rng, task=task: [task(list(range(n))) for n in range(12)])
task.hidden(title="Long lists")(lambda rng, task=task: [task(rng.permutation(n).tolist()) for n in range(40)])
"""
MISTAKE = (
    '[scaled{n}.short]\ntitle = "left one out"\nhint = "Count them."\nswap = ["in values", "in values[1:]"]\n'
)
ENDING = """
HERE = Path(__file__).parent
FILES = HERE / "course.toml", HERE / "solution.py"
commands(Assignment("sample", *FILES, TASKS, mistakes=HERE / "mistakes.toml"))()
"""


def write_assignment(folder: Path, tasks: int, students: int) -> None:
    def repeated(text: str) -> str:
        return "".join(text.format(n=n) for n in range(2, 2 + tasks))

    folder.mkdir()
    head = "from pathlib import Path\nfrom gradekit import Assignment, Task, commands\nTASKS = []\n"
    (folder / "assignment.py").write_text(head + repeated(CHECKS) + ENDING)
    (folder / "solution.py").write_text(solution := repeated(SOLUTION))
    (folder / "mistakes.toml").write_text(repeated(MISTAKE))
    (folder / "course.toml").write_text('title = "Sample"\nseed = 1\n' + repeated("points.scaled{n} = 1\n"))
    write_class(folder / "class", [solution.replace("* 2 ", f"* {n} ") for n in range(students)])


def measure(root: Path) -> Iterator[Row]:
    """Each command runs once."""

    def costs(name: str, tasks: int, students: int, commands: dict[str, str]) -> dict[str, float]:
        write_assignment(root / name, tasks, students)
        start = ["env", f"XDG_CACHE_HOME={root}/cache", sys.executable, "assignment.py"]
        return {what: run([*start, *words.split()], root / name).cpu for what, words in commands.items()}

    def rows(size: str, small: dict[str, float], large: dict[str, float]) -> Iterator[Row]:
        for what, cost in small.items():
            growth = f"{figure(large[what] / cost)}x the CPU"
            yield Row(f"{what}, {size}", duration(cost), "ten times as many", duration(large[what]), growth)

    grade = "grade class --class"
    of_tasks = {"grading": grade, "`replay`": "replay out student0 scaled2", "`dist`": "dist"}
    of_tasks["`audit --seeds 1`"] = "audit --seeds 1"
    yield from rows(f"{TASKS} tasks", costs("a", TASKS, 3, of_tasks), costs("b", 10 * TASKS, 3, of_tasks))
    of_class = {"grading": grade, "the pages and similarity alone": grade, "`replay`": of_tasks["`replay`"]}
    small, large = costs("c", TASKS, STUDENTS, of_class), costs("d", TASKS, 10 * STUDENTS, of_class)
    yield from rows(f"{STUDENTS} students", small, large)
    yield Row(
        "`gradekit new`", duration(run([Path(sys.executable).with_name("gradekit"), "new", "week"], root).cpu)
    )
