"""The full assignment against itself: regrades, a class with mistakes, and the first release."""

import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.paths import CONFIG, ROOT
from gradekit.authoring.catalogue import mistakes_of
from graders import ROUNDS, run
from table import Row, compared, duration, figure, verdict

STUDENTS, WITH_MISTAKES = 40, 30
FIRST_RELEASE = "fac0395"
REFERENCE = ROOT / "examples/class/reference/submission.py"

COMMAND = """
from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.checks.exact import exact_inference
from bayeslab_staff.reference import answered
from gradekit import commands
{}
commands(ASSIGNMENT)()
"""
NEW_CHECK = """
@exact_inference.hidden(title={!r})
def added(networks):
    for net in networks.assorted():
        yield answered(exact_inference(net, *networks.question(net, 1, {})))
"""


def write_class(folder: Path, sources: list[str]) -> None:
    folder.mkdir()
    for number, source in enumerate(sources):
        (folder / f"student{number}.py").write_text(f"{source}\n# sample {number}\n")


def regrades(folder: Path) -> Iterator[Row]:
    """Each command runs once. The mistakes are drawn from the catalogue, so they fall on every part."""
    model = ASSIGNMENT.answers()[0]
    mistakes = [each.source for each in mistakes_of(ASSIGNMENT) if each.task != "large_networks"]
    write_class(folder / "correct", [model] * STUDENTS)
    write_class(
        folder / "mixed",
        [*random.Random(14).sample(mistakes, WITH_MISTAKES), *[model] * (STUDENTS - WITH_MISTAKES)],
    )
    course = Path(shutil.copy(CONFIG, folder))

    def graded(name: str, added: str = "") -> float:
        (folder / "command.py").write_text(COMMAND.format(added))
        command = [
            sys.executable,
            "command.py",
            "grade",
            name,
            "--class",
            "--out",
            f"out-{name}",
            "--course",
            course,
        ]
        return run(["env", f"XDG_CACHE_HOME={folder}/cache-{name}", *command], folder).cpu

    correct, first = graded("correct"), graded("mixed")
    what, ratio = (
        f"a class of {STUDENTS} of whom {WITH_MISTAKES} have a mistake, from an empty cache",
        first / correct,
    )
    cost = f"{figure(ratio)}x the CPU"
    yield Row(
        what,
        duration(first),
        "a correct class",
        duration(correct),
        cost,
        "at most 1.5x",
        verdict(ratio <= 1.5),
    )

    def row(edit: str, added: str, target: float) -> Row:
        return compared(f"its regrade after {edit}", graded("mixed", added), "its first run", first, target)

    course.write_text(course.read_text().replace("joint = 4", "joint = 6"))
    yield row("a change of points", "", 20)
    course.write_text(course.read_text().replace('title = "', 'title = "More '))
    yield row("a change of the course's title", "", 20)
    yield row("adding a check", NEW_CHECK.format("Added", 1), 5)
    yield row("changing that check", NEW_CHECK.format("Added", 2), 5)
    yield row("changing its title", NEW_CHECK.format("Renamed", 2), 20)


def overhead(folder: Path) -> Iterator[Row]:
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        yield Row(f"skipped: this checkout lacks the commit {FIRST_RELEASE}", "")
        return
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", "assignment", "grader"], cwd=folder, check=True)

    def seconds(root: Path) -> list[float]:
        variables = [
            f"PYTHONPATH={root}/assignment:{root}/grader",
            f"XDG_CACHE_HOME={folder}/cache-{root.name}",
        ]
        command = ["env", *variables, sys.executable, ROOT / "benchmarks/overhead.py", REFERENCE]
        return list(map(float, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()))

    rounds = [[*seconds(ROOT), *seconds(folder)] for _ in range(ROUNDS)]
    outside, inside, outside_then, inside_then = map(median, zip(*rounds, strict=True))
    yield compared("the reference: CPU outside its own functions", outside, FIRST_RELEASE, outside_then, 2)
    yield compared("the reference: CPU inside them", inside, FIRST_RELEASE, inside_then, None)
