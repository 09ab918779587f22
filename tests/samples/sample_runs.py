"""Mixed classes for the dice assignment, and runs of the grader in a process of its own."""

import csv
import json
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
from bs4 import BeautifulSoup

DICE = Path(__file__).parents[2] / "examples/dice"
SOLUTION = (DICE / "solution.py").read_text()
WRONG_MEAN = SOLUTION.replace("(sides + 1) / 2", "sides / 2")
KINDS = [
    {"submission.py": SOLUTION},
    {"submission (1).py": WRONG_MEAN, "notes.txt": "sample notes"},
    {"submission.py": SOLUTION.replace("max(rng", "min(rng")},
    {"submission.py": SOLUTION.replace("return sum(", "return sum((")},
    {"submission.py": SOLUTION.replace("return sum(", "__import__('os')._exit(0) or sum(")},
    {"submission.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": SOLUTION}], "nbformat": 4})},
    {"report.pdf": "%PDF"},
]


def mixed(size, kinds=KINDS):
    """No two uploads are equal, so that each one is really graded."""
    return [{**kinds[n % len(kinds)], "about.txt": f"Sample Student {n + 1}"} for n in range(size)]


def with_settings(assignment, folder, edit):
    (folder / "course.toml").write_text(edit(assignment.config.read_text()))
    return replace(assignment, config=folder / "course.toml")


def page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def texts(page, selector):
    return [" ".join(element.text.split()) for element in page.select(selector)]


def table(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def gradebook(out):
    return {row["id"]: row for row in table(out / "grades.csv")}


def totals(out):
    return {id: float(row["total"]) if row["total"] else None for id, row in gradebook(out).items()}


def start(submissions, out, *options, command=(sys.executable, DICE / "assignment.py")):
    return subprocess.Popen(
        [*command, "grade", submissions, "--class", "--out", out, *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def finished(out):
    return len(list(out.glob(".gradekit/grades/*.json")))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def running(processes):
    alive = []
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive
