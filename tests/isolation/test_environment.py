"""Code is graded on Python 3.15 where that can be had, and held back if it needs what the machine lacks."""

import os
import subprocess
import sys

import pytest
from packaging.requirements import Requirement

from bayeslab_staff.paths import ROOT
from gradekit.isolation import environment
from sample_sources import CORRECT, lost, said


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Its PATH is one folder, and its python3 is not 3.15."""
    monkeypatch.setenv("PATH", str(tmp_path))
    script(tmp_path / "python3", "exit 1")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python3"))
    return tmp_path


def test_one_on_the_path_is_used(machine):
    script(machine / "python3.15", "echo /sample/python3.15")
    assert environment.find_python() == "/sample/python3.15"


def test_uv_supplies_one_where_the_one_on_the_path_is_broken(machine):
    script(machine / "python3.15", "exit 127")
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


def test_the_staff_and_the_zip_get_the_same_numpy():
    locks = [
        "requirements/run.txt",
        "requirements/dev.txt",
        "grader/gradekit/bundles/templates/requirements.txt",
    ]
    for lock in locks:
        wanted = [
            each for each in map(Requirement, (ROOT / lock).read_text().splitlines()) if each.name == "numpy"
        ]
        (pin,) = (each.specifier for each in wanted if not each.marker or each.marker.evaluate())
        assert f'"numpy{pin}"' in (ROOT / "pyproject.toml").read_text()


def test_only_the_zip_falls_back_on_another_python(machine, tmp_path):
    with pytest.raises(SystemExit, match=r"needs Python 3\.15"):
        environment.main(str(tmp_path / "venv"))


@pytest.mark.parametrize(
    "line",
    [
        "{(1, 2): 0}[*(1, 2)]",
        "t'{total}'",
        "[*each for each in ([1], [2])]",
        "frozendict(a=1)",
        "import numpy as np; np.top_k",
    ],
)
def test_the_newest_python_earns_full_marks(dice_grader, line):
    assert not lost(dice_grader.grade_text(CORRECT.replace("count = 0", f"count = 0\n    {line}")))


def test_a_lazy_import_is_an_import_like_any_other(dice_grader):
    source = CORRECT.replace("count = 0", "count = len(module.__name__[:0])")
    assert not lost(dice_grader.grade_text(f"lazy import fractions as module\n{source}"))
    grade = dice_grader.grade_text(f"lazy import scipy as module\n{source}")
    assert lost(grade) == {"ways"} and "the grader has no module 'scipy'" in said(grade)


@pytest.mark.parametrize(
    "lines",
    [
        "count = int(np.zeros(1))",
        "count = round(math.log(np.ones((1, 1))) + float(np.zeros(1)))",
        "a = np.ones(2, int); a[1] = np.full(1, 5); a[1] -= np.full(1, 5); count = int(a[1])",
        "a = [0]; a[0] = np.zeros(1); count = a[0].ndim - 1",
    ],
)
def test_an_array_of_one_element_is_a_number_as_on_colab(dice_grader, lines):
    assert not lost(
        dice_grader.grade_text("import math, numpy as np\n" + CORRECT.replace("count = 0", lines))
    )


def test_a_longer_array_is_still_no_number(dice_grader):
    grade = dice_grader.grade_text(
        "import numpy as np\n" + CORRECT.replace("count = 0", "np.ones(2)[1] = np.ones(2)")
    )
    assert lost(grade) == {"ways"} and "setting an array element with a sequence" in said(grade)
    assert said(grade).count("in ways") == said(grade).count("raised ValueError")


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
