"""Mixed classes for the dice assignment, and runs of the grader in a process of its own."""

import csv
import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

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


def gradebook(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as stream:
        return {row["id"]: row for row in csv.DictReader(stream)}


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
    return len(list(out.glob("students/*/results.json")))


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
