"""The command, installed outside the checkout. A git URL installs what is committed."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.paths import ROOT
from gradekit.authoring.seed import PUBLISHED
from gradekit.isolation.environment import PYTHON
from gradekit.isolation.files import files_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_grades_and_bundles(wheel, tmp_path, way):
    def run(*command):
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    def graded(source):
        (tmp_path / "submission.py").write_text(source)
        run("venv/bin/bayeslab", "grade", "submission.py", "--out", "out")
        return json.loads((tmp_path / "out/results.json").read_text())

    run(shutil.which(f"python{PYTHON}"), "-m", "venv", "venv")
    run("venv/bin/pip", "install", "-q", wheel if way == "wheel" else f"git+{ROOT.as_uri()}")
    packages = tmp_path / f"venv/lib/python{PYTHON}/site-packages"
    assert not {"tests", "solution", "grader"} & {path.stem for path in packages.iterdir()}

    solution = packages / "bayeslab_staff/files/solution/submission.py"
    assert graded(ASSIGNMENT.full_answer())["score"] == 105
    assert graded(f"exec(open({str(solution)!r}).read())\njoint = joint")["score"] == 0
    assert graded("from bayeslab_staff.reference import reference\njoint = reference.joint")["score"] == 0

    published = (config := packages / "bayeslab_staff/files/assignment/course.toml").read_text()
    config.write_text(published := re.sub('seed = ".*"', f'seed = "{PUBLISHED[0]}"', published))
    run("venv/bin/bayeslab", "dist")
    own = (tmp_path / "course.toml").read_text()
    assert config.read_text() == published and PUBLISHED[0] not in own
    (tmp_path / "course.toml").write_text(own.replace("joint = 4", "joint = 14"))
    assert graded(solution.read_text())["score"] == 110
    with zipfile.ZipFile(tmp_path / "dist/autograder.zip") as archive:
        assert archive.read("course.toml").decode() == own
        assert b"einops==" in archive.read("requirements.txt")
    with zipfile.ZipFile(tmp_path / "dist/student.zip") as archive:
        assert "bayeslab-student/handout.html" in archive.namelist()


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_engine_installs_alone_and_writes_a_working_assignment(tmp_path, way):
    def run(*command, folder=tmp_path):
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        subprocess.run(command, cwd=folder, env=environment, check=True)

    run(shutil.which(f"python{PYTHON}"), "-m", "venv", "venv")
    source = f"git+{ROOT.as_uri()}#subdirectory=grader"
    if way == "wheel":
        run("venv/bin/pip", "wheel", "-q", "--no-deps", ROOT / "grader")
        (source,) = tmp_path.glob("*.whl")
    run("venv/bin/pip", "install", "-q", source)
    packages = tmp_path / f"venv/lib/python{PYTHON}/site-packages"
    assert not list(packages.glob("bayeslab*")) and not (packages / "einops").exists()
    assert not [
        file for file in files_of(packages / "gradekit") if re.search(b"(?i)bayes|gibbs", file.read_bytes())
    ]

    run("venv/bin/gradekit", "new", "week4")
    for command in (["grade", "solution.py"], ["dist"], ["audit", "--seeds", "1"]):
        run(tmp_path / "venv/bin/python", "assignment.py", *command, folder=tmp_path / "week4")
    assert json.loads((tmp_path / "week4/out/results.json").read_bytes())["score"] == 10
