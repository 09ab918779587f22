"""Code is graded on Python 3.13 where that can be had, and held back if it needs what the machine lacks."""

import os
import subprocess
import sys

import pytest

from bayeslab_staff.paths import ROOT
from gradekit.isolation import environment
from sample_sources import CORRECT, lost, said


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Its PATH is one folder, and its python3 is not 3.13."""
    monkeypatch.setenv("PATH", str(tmp_path))
    script(tmp_path / "python3", "exit 1")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python3"))
    return tmp_path


def test_one_on_the_path_is_used(machine):
    script(machine / "python3.13", "echo /sample/python3.13")
    assert environment.find_python() == "/sample/python3.13"


def test_uv_supplies_one_where_the_one_on_the_path_is_broken(machine):
    script(machine / "python3.13", "exit 127")
    script(machine / "supplied", "echo /sample/from-uv")
    script(
        machine / "uv",
        f'case "$2" in install) : > {machine}/done;; find) [ -e {machine}/done ] '
        f"&& echo {machine}/supplied;; *) echo uv;; esac",
    )
    assert environment.find_python() == "/sample/from-uv"


def test_without_the_network_there_is_none(machine):
    script(machine / "uv", '[ "$1" = --version ] && echo uv')
    assert environment.find_python() == ""


def test_every_python_gets_the_same_numpy():
    pins = {line for name in ("run", "dev") for line in (ROOT / f"requirements/{name}.txt").open()}
    (pin,) = (line.strip() for line in pins if line.startswith("numpy"))
    assert f'"{pin}"' in (ROOT / "pyproject.toml").read_text()


@pytest.mark.parametrize(
    ("line", "since"),
    [
        ("{(1, 2): 0}[*(1, 2)]", 11),
        ('f"{ {"a": 1}["a"] }"', 12),
        ("import itertools; itertools.batched([], 1)", 12),
    ],
)
def test_newer_code_earns_full_marks_or_is_held_back(dice_grader, line, since):
    grade = dice_grader.grade_text(CORRECT.replace("count = 0", f"count = 0\n    {line}"))
    if sys.version_info >= (3, since):
        assert not lost(grade)
    else:
        assert "Held back" in grade.fault and "Python 3.13" in said(grade)
        assert {check.status for check in grade.checks} == {"fault"}


def test_a_plain_syntax_error_is_not_held_back(dice_grader):
    assert lost(dice_grader.grade_text(CORRECT.replace("count = 0", "count = t'0'"))) == {"ways"}


@pytest.mark.parametrize(
    ("value", "released"),
    [("1", True), ("yes", True), ("TRUE", True), ("no", False), ("false", False), ("0", False), ("", False)]
    + [(unclear, None) for unclear in ("later", "not yes", "%")],
)
def test_only_a_clear_yes_releases(value, released):
    command = ["make", "-n", "-o", ".venv/run.installed", "grade", f"RELEASE={value}"]
    done = subprocess.run(command, cwd=ROOT, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    assert ("--release" in done.stdout) == bool(released)
    assert ("RELEASE must be yes or no" in done.stderr) == (released is None)
