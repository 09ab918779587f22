"""Our commands, as their users type them, beside the peers'."""

import csv
import os
import runpy
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import psutil

import peer_graders
from bayeslab_staff.paths import CONFIG, ROOT
from cost import Cost, cost_of, peak_megabytes
from gradekit.authoring.judges import judge_for
from peer_graders import PEERS, Command, Job, total_in
from table import Row, compared, duration, verdict

ROUNDS = 3
BATCHES = (10, 50)
BAYESLAB = Path(sys.executable).with_name("bayeslab")
DICE = ROOT / "examples/dice/assignment.py"
CORRECT = {
    "the reference": ((ROOT / "examples/class/reference/submission.py").read_text("utf-8"), 105),
    "plain loops": ((ROOT / "examples/class/plain-loops/submission.py").read_text("utf-8"), 100),
}


def run(command: Command, folder: Path, watch: Callable[[psutil.Popen], Any] = cost_of) -> Any:
    with tempfile.TemporaryFile("w+") as log:
        environment = os.environ | {"PATH": f"{PEERS}:{os.environ['PATH']}"}  # where the peers find a kernel
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        measured = watch(process)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command} ended with status {process.returncode}:\n{log.read()[-3000:]}")
    return measured


def timed(job: Job, totals: list[float]) -> Cost:
    """The medians of each figure. The first run, which fills caches, counts too."""
    costs = []
    for _ in range(ROUNDS):
        job.reset()
        costs.append(astuple(run(job.command, job.folder)))
    if job.totals() != totals:
        sys.exit(f"{job.command} gave the totals {job.totals()}, not {totals}")
    return Cost(*map(median, zip(*costs, strict=True)))


def our_class(command: Command, source: str, students: int, folder: Path) -> Job:
    (folder / "class").mkdir()
    for number in range(students):  # equal uploads would be graded only once
        (folder / f"class/student{number}.py").write_text(f"{source}\n# sample {number}\n")

    def totals() -> list[float]:
        with (folder / "out/grades.csv").open() as stream:
            return [float(row["total"]) for row in csv.DictReader(stream)]

    reset = partial(shutil.rmtree, folder / "out", ignore_errors=True)
    return Job([*command, "grade", "class", "--class"], folder, totals, reset)


def make_grade(source: str, folder: Path) -> Job:
    (folder / "submission.py").write_text(source)
    command = ["make", "grade", f"SUBMISSION={folder}/submission.py", f"OUT={folder}/out"]
    return Job(command, ROOT, lambda: total_in(folder / "out/results.json"))


def gradescope_image(archive: Path, folder: Path) -> Job:
    shutil.unpack_archive(archive, folder / "source")
    (folder / "submission").mkdir()
    bash = ["env", f"AUTOGRADER_DIR={folder}", "bash"]
    run([*bash, "source/setup.sh"], folder)
    return Job([*bash, "source/run_autograder"], folder, lambda: total_in(folder / "results/results.json"))


def self_check(archive: Path, folder: Path) -> Job:
    shutil.unpack_archive(archive, folder)
    (folder / "bayeslab-student/submission.py").write_text(CORRECT["the reference"][0])
    return Job([sys.executable, "-m", "pytest"], folder / "bayeslab-student")


def measure(root: Path) -> Iterator[Row]:
    def new() -> Path:
        return Path(tempfile.mkdtemp(dir=root))

    def alone(what: str, cost: Cost) -> Row:
        return Row(what, f"{duration(cost.cpu)}; {duration(cost.wall)} of wall time")

    with judge_for(runpy.run_path(str(DICE))["ASSIGNMENT"]) as judge:
        dice = judge.plan
    bare = timed(peer_graders.gradescope_utils(dice, new()), [10]).cpu
    otter = timed(peer_graders.otter(dice, new(), run), [10]).cpu
    nbgrader = {n: timed(peer_graders.nbgrader(dice, new(), run, n), [10] * n).cpu / n for n in BATCHES}

    for size in BATCHES:
        job = our_class([sys.executable, DICE], dice.solution, size, new())
        what, tiny = f"dice, each of {size}", timed(job, [10] * size).cpu / size
        is_large = size == max(BATCHES)
        yield compared(what, tiny, "gradescope-utils", bare, 2 if is_large else 1)
        yield compared(what, tiny, "nbgrader", nbgrader[size], 10 if is_large else None)
        yield compared(what, tiny, "otter", otter, None)

    dist = Job([BAYESLAB, "dist", "--course", shutil.copy(CONFIG, new())], new())  # it may write a seed
    building = timed(dist, [])
    image = gradescope_image(dist.folder / "dist/autograder.zip", new())
    peak = 0.0
    for name, (source, total) in CORRECT.items():
        (image.folder / "submission/submission.py").write_text(source)
        for way, job in {"`make grade`": make_grade(source, new()), "`run_autograder`": image}.items():
            cost = timed(job, [total])
            peak = max(peak, run(job.command, job.folder, peak_megabytes))
            yield alone(f"{name} alone, {way}", cost)
    yield Row("peak memory of those four", f"{peak:.0f} MB", target="250 MB", result=verdict(peak < 250))

    cache, job = new(), make_grade(CORRECT["the reference"][0], new())
    command = ["env", f"XDG_CACHE_HOME={cache}", *job.command]
    first = replace(job, command=command, reset=partial(shutil.rmtree, cache, ignore_errors=True))
    yield alone("the reference alone, `make grade` with an empty cache", timed(first, [105]))
    yield alone("the self-check", timed(self_check(dist.folder / "dist/student.zip", new()), []))
    yield alone("`bayeslab dist`", building)
    yield alone("`bayeslab --help`", timed(Job([BAYESLAB, "--help"], root), []))
