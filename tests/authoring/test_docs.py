"""The manual's instructions, followed as they stand."""

import dataclasses
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

import gradekit
from gradekit.authoring.new import write_assignment
from gradekit.model.errors import UsageError
from sample_answers import ROOT
from sample_assignments import command, written


def doc(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def steps(text):
    """Each fenced block's language and code, and the paragraph before it."""
    return re.findall(r"((?:.+\n)+)\n```(\w+)\n((?s:.*?))```", text)


def edit(folder, instruction, code):
    place, name = re.search(
        r"(?i)(at the end of|above `\S+` in|under `\S+` in) `(\S+)`:$", instruction
    ).groups()
    text, mark = (folder / name).read_text(), "".join(re.findall("`(.*)`", place))
    if not mark:
        text += f"\n\n{code}"
    else:
        text = text.replace(mark, f"{code}\n\n{mark}" if mark == "HERE" else f"{mark}\n{code}", 1)
    for tasks in re.findall(r"`(tasks=\[.*\])`", instruction):
        checks = folder / "assignment.py"
        checks.write_text(re.sub(r"tasks=\[.*\]", tasks, checks.read_text()))
    (folder / name).write_text(text)


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    folder, printed = tmp_path, ""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for instruction, language, code in steps(doc("tutorial.md")):
        if language == "sh":
            printed += subprocess.check_output(["sh", "-ec", code], cwd=folder, env=environment, text=True)
            folder = tmp_path / "week4"
        else:
            edit(folder, instruction, code)
    assert "10  of 10" in printed and re.search(r"random_walk.no_sum +1/1 +5 +none +1/1", printed)
    with zipfile.ZipFile(folder / "dist/student.zip") as kit:
        html = kit.read("week4-student/handout.html").decode()
    assert "15 points" in html and "def random_walk" in html and "cumsum" not in html


def test_new_overwrites_nothing_and_draws_a_seed_of_its_own(tmp_path):
    first, second = (write_assignment(tmp_path / name)[1].read_text() for name in ("a", "b"))
    assert "seed" in first and first != second
    with pytest.raises(UsageError, match="not an empty folder"):
        write_assignment(tmp_path / "a")


def test_the_reference_names_everything_public():
    text = doc("reference.md")
    assert all(f"`{n}" in text for n in gradekit.__all__)
    assert set(re.search("from gradekit import (.*)", text)[1].split(", ")) == set(dir(gradekit))
    for field in dataclasses.fields(gradekit.Assignment)[4:]:
        assert f"`{field.name}`" in text


def test_the_examples_of_the_reference(tmp_path, monkeypatch):
    *checks, shapes = (code for _, _, code in steps(doc("reference.md")))
    (tmp_path / "shapes.py").write_text(shapes)
    monkeypatch.syspath_prepend(tmp_path)
    checks.append(
        'from shapes import Square\narea = Task("area")\narea.public(title="a")(lambda _: area([Square(3)]))'
    )
    solution = """
        def halves(numbers):
            return [[n, n / 2] for n in numbers]
        def top(numbers, count):
            numbers.sort(reverse=True)
            return numbers[:count]
        def area(squares):
            return sum(square.side**2 for square in squares)
    """
    written(tmp_path, solution, "\n".join(checks), "adapter='shapes', public_packages=['shapes']")
    assert "3  of 3" in command(tmp_path, "grade", "solution.py")


@pytest.mark.slow
def test_the_recipe_for_a_new_bayes_task(tmp_path):
    for name in ("assignment", "solution"):
        shutil.copytree(ROOT / name, tmp_path / name)
    recipe = steps(doc("authoring.md").partition("## Add a task")[2].partition("\n## ")[0])
    for instruction, _, code in recipe:
        edit(tmp_path, instruction, code)
    (tmp_path / "answer.py").write_text(
        "def roots(net):\n    return [v for v in net.size if not net.parents[v]]"
    )
    program = (
        "from bayeslab_staff.cli import main, _assignment\n"
        "from gradekit.authoring.handout.ipynb import notebook\n"
        "print(notebook(_assignment()))\nmain(['grade', 'answer.py'])"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "assignment")}
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True
    )
    assert (
        re.search("total +2  of 102", printed) and "In all: 102 points" in printed and "def roots" in printed
    )


def test_the_table_of_layers_is_the_one_that_lint_holds():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    table = doc("architecture.md").partition("## The engine's layers")[2]
    assert re.findall(r"(?m)^\| `(\w+)` \|", table) == contracts[1]["layers"][::-1]


def test_bayeslab_installs_all_that_the_engine_inside_it_needs():
    whole, engine = (
        tomllib.loads((ROOT / f"{place}/pyproject.toml").read_text()) for place in (".", "grader")
    )
    assert set(engine["project"]["dependencies"]) <= set(whole["project"]["dependencies"])
