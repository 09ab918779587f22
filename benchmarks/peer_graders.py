"""The dice assignment, set up for each peer with the same ten checks on the same inputs."""

import csv
import json
import shutil
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat

from gradekit.authoring.ranges import binomial_bounds
from gradekit.model.comparisons import Close, Raises
from gradekit.model.frequencies import Frequencies
from gradekit.model.plan import Case, Check, Plan

PEERS = Path(__file__).resolve().parents[1] / ".venv-peers/bin"

Command = Sequence[str | Path]
Run = Callable[[Command, Path], object]


@dataclass(frozen=True)
class Job:
    """A command, its folder, and how to read the totals that it gave. `reset` undoes what it stored."""

    command: Command
    folder: Path
    totals: Callable[[], list[float]] = list
    reset: Callable[[], None] = lambda: None


def _ranges(sides: int, rolls: int, ours: Frequencies) -> list[tuple[int, int]]:
    """No peer has like_solution, so they are given the law, and one count to check for each value."""
    law = [(2 * value - 1) / sides**2 for value in range(1, sides + 1)]
    bounds = binomial_bounds(ours.bounds.risk, rolls, law)
    return list(zip(bounds.low.tolist(), bounds.high.tolist(), strict=True))


def _assertion(case: Case) -> str:
    function, args, expected = case.call.function, case.call.args, case.expectation
    call = f"{function}({', '.join(map(repr, args))})"
    match expected:
        case Close(float(value)):
            return f"assert abs({call} - {value}) < 1e-6"
        case Close(value):
            return f"assert {call} == {value}"
        case Raises(kind):
            return f"try:\n    {call}\nexcept {kind}:\n    pass\nelse:\n    assert False"
        case Frequencies():
            return (
                "import numpy\nrng = numpy.random.default_rng(0)\n"
                f"rolls = [{function}({args[0]}, rng) for _ in range({case.call.repeat})]\n"
                f"for value, (low, high) in enumerate({_ranges(args[0], case.call.repeat, expected)}, 1):\n"
                "    assert low <= rolls.count(value) <= high"
            )
    raise TypeError(f"no peer's form for {expected}")


def _code(check: Check, indent: int = 0) -> str:
    return textwrap.indent("\n".join(map(_assertion, check.cases)), " " * indent) + "\n"


def total_in(results: Path) -> list[float]:
    return [round(sum(test.get("score", 0) for test in json.loads(results.read_bytes())["tests"]), 2)]


def gradescope_utils(plan: Plan, folder: Path) -> Job:
    tests = "".join(
        f"    @weight({check.points})\n    def test_{task.id}_{number}(self):\n{_code(check, 8)}"
        for task in plan.tasks
        for number, check in enumerate(task.checks)
    )
    (folder / "submission.py").write_text(plan.solution)
    (folder / "run_tests.py").write_text(
        "import unittest\n"
        "from gradescope_utils.autograder_utils.decorators import weight\n"
        "from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\n"
        "from submission import *\n"
        f"class Checks(unittest.TestCase):\n{tests}"
        "with open('results.json', 'w') as stream:\n"
        "    JSONTestRunner(stream=stream).run(unittest.defaultTestLoader.loadTestsFromTestCase(Checks))\n"
    )
    return Job([PEERS / "python", "run_tests.py"], folder, lambda: total_in(folder / "results.json"))


def otter(plan: Plan, folder: Path, run: Run) -> Job:
    (folder / "tests").mkdir()
    for task in plan.tasks:
        (folder / f"tests/{task.id}.py").write_text(
            f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {task.id!r}\n"
            + "".join(
                f"@test_case(points={check.points}, hidden={check.hidden})\n"
                f"def test_{number}({task.function}):\n{_code(check, 4)}"
                for number, check in enumerate(task.checks)
            )
        )
    (folder / "submission.py").write_text(plan.solution)
    run([PEERS / "otter", "generate"], folder)
    return Job([PEERS / "otter", "run", "submission.py"], folder, lambda: total_in(folder / "results.json"))


def nbgrader(plan: Plan, folder: Path, run: Run, students: int) -> Job:
    def cell(source: str, id: str, **role: object) -> nbformat.NotebookNode:
        fields = {"schema_version": 3, "grade_id": id, "grade": False, "solution": False, "locked": False}
        return nbformat.v4.new_code_cell(source, metadata={"nbgrader": fields | role})

    checks = [check for task in plan.tasks for check in task.checks]
    notebook = nbformat.v4.new_notebook(
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        cells=[
            cell(plan.solution, "answers", solution=True),
            *(cell(_code(c), f"check{n}", grade=True, points=c.points) for n, c in enumerate(checks)),
        ],
    )
    for place in ["source", *(f"submitted/student{number}" for number in range(students))]:
        (folder / place / "dice").mkdir(parents=True)
        nbformat.write(notebook, folder / place / "dice/dice.ipynb")
    run([PEERS / "nbgrader", "generate_assignment", "dice"], folder)
    fresh = (folder / "gradebook.db").read_bytes()

    def totals() -> list[float]:
        run([PEERS / "nbgrader", "export"], folder)
        with (folder / "grades.csv").open() as stream:
            return [round(float(row["score"]), 2) for row in csv.DictReader(stream)]

    def reset() -> None:
        shutil.rmtree(folder / "autograded", ignore_errors=True)
        (folder / "gradebook.db").write_bytes(fresh)

    return Job([PEERS / "nbgrader", "autograde", "dice"], folder, totals, reset)
