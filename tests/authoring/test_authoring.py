"""The recipes of docs/authoring.md, and what staff are told when they get one wrong."""

import gzip
import os
import re
import runpy
import shutil
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from click.testing import CliRunner

from bayeslab_staff import paths
from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.bif import read_bif
from bayeslab_staff.checks import large
from bayeslab_staff.networks import Networks
from gradekit.authoring.building import build_plan
from gradekit.authoring.fingerprint import plan_fingerprint
from gradekit.authoring.judges import judge_for
from gradekit.authoring.seed import with_secret_seed
from gradekit.bundles.dist import build_dist
from gradekit.cli import commands
from gradekit.model.errors import UsageError
from gradekit.model.wire import freeze
from sample_exports import write_folder
from sample_runs import DICE, SOLUTION

BIF = """// A sample network
network sample { }
variable Sky { type discrete [ 3 ] { clear, grey, black }; }
variable Wet { type discrete [ 2 ] { no, yes }; }
probability ( Wet | Sky ) { (black) 0.1, 0.9; (clear) 1, 0; (grey) 0.6, 0.4; }
probability ( Sky ) { table 0.333, 0.333, 0.333; }
"""


def edited(assignment, field, folder, *changes):
    """The assignment with a changed copy of its course.toml or its solution."""
    path = getattr(assignment, field)
    text = path.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / path.name).write_text(text)
    return replace(assignment, **{field: folder / path.name})


def test_changing_points_and_dropping_a_part(tmp_path):
    changes = [("d_separated = 10", "d_separated = 14.5"), ("hard_for_gibbs = 2", "hard_for_gibbs = 0")]
    with judge_for(edited(ASSIGNMENT, "config", tmp_path, *changes)) as grader:
        grade = grader.grade_text(grader.plan.solution)
    assert grade.by_task()["d_separated"] == (14.5, 14.5) and "hard_for_gibbs" not in grade.by_task()
    assert grade.score == 105 + 4.5 - 2


@pytest.mark.slow
def test_a_new_seed_changes_every_hidden_draw_and_no_public_check(grader):
    plan = build_plan(ASSIGNMENT, replace(ASSIGNMENT.course(), seed="next term"))
    pairs = [
        pair
        for old, new in zip(grader.plan.tasks, plan.tasks, strict=True)
        for pair in zip(old.checks, new.checks, strict=True)
    ]
    assert all((old.seed != new.seed) == old.hidden for old, new in pairs)
    assert all(freeze(old.cases) == freeze(new.cases) for old, new in pairs if not old.hidden)
    changed = [old.calls != new.calls for old, new in pairs if old.hidden]
    assert sum(changed) > 0.8 * len(changed)  # a few, such as tracking_network's, have fixed arguments


def test_the_documented_check_can_be_pasted_in():
    recipe = (paths.ROOT / "docs/authoring.md").read_text().partition("## Add a check")[2]
    module = (paths.ROOT / "assignment/bayeslab_staff/checks/gibbs.py").read_text()
    namespace = {"__name__": __name__}
    exec(module + re.search(r"```python(.*?)```", recipe, re.DOTALL)[1], namespace)
    added = namespace["markov_blanket"].checks[-1]
    cases = list(added.cases(Networks(np.random.default_rng(0))))
    assert added.hidden and added.title in recipe and len(cases) > 5


@pytest.mark.parametrize("name", ["sample.bif", "sample.bif.gz", "Sample.BIF"])
def test_a_dropped_in_network_becomes_a_hidden_case(tmp_path, monkeypatch, name):
    (tmp_path / name).write_bytes(gzip.compress(BIF.encode()) if name.endswith("gz") else BIF.encode())
    monkeypatch.setattr(large, "NETWORKS", tmp_path)
    *_, (call, _) = large.wide_and_deep(Networks(np.random.default_rng(0)))
    np.testing.assert_allclose(call.args[0].cpt["Wet"], [[1, 0], [0.6, 0.4], [0.1, 0.9]])
    np.testing.assert_allclose(call.args[0].cpt["Sky"], [1 / 3] * 3)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(grey) 0.6, 0.4;", "", "a row is missing"),
        ("(grey)", "(gray)", "gray"),
        ("0.6, 0.4", "0.6, 0.6", "sum"),
        ("1, 0;", "1;", "expected 2 numbers"),
        ("Wet | Sky", "Wet | Sun", "Sun"),
        ("[ 3 ]", "[ 4 ]", "declares 4 states"),
        (BIF, "", "is this a BIF file?"),
    ],
)
def test_a_broken_network_is_named_with_the_cause(tmp_path, old, new, cause):
    (tmp_path / "sample.bif").write_text(BIF.replace(old, new))
    with pytest.raises(UsageError, match=f"sample.bif: .*{cause}"):
        read_bif(tmp_path / "sample.bif")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("return (sides + 1) / 2", "return (sides + 1) / 2 + (sides > 6)"), "the solution failed"),
        (
            ("    # BEGIN SOLUTION\n    if", "    if sides == 6: return 3.5\n    # BEGIN SOLUTION\n    if"),
            "starter",
        ),
        (
            ("1 <= total - first <= sides", "0 < total - first <= sides"),
            "the mistake ways.unordered: it swaps",
        ),
        (("    # END SOLUTION\n\n\ndef ways", "\n\ndef ways"), "SOLUTION"),
    ],
)
def test_dist_refuses_an_unfit_assignment(dice, tmp_path, change, cause):
    with pytest.raises(UsageError, match=cause):
        build_dist(edited(edited(dice, "config", tmp_path), "solution", tmp_path, change), tmp_path / "dist")
    assert not (tmp_path / "dist").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (('title = "Dice"', "title = Dice"), "line 1"),
        (("ways = 4", "wyas = 4"), "is it ways?"),
        (("ways = 4", 'ways = "4"'), "points.ways must be a number"),
        (("ways = 4", "ways = -4"), "0 or more"),
        (("ways = 4, ", ""), "ways must be in"),
        (('seed = "sample seed"', ""), "seed must be"),
    ],
)
def test_a_broken_course_file_gets_one_line(dice, tmp_path, change, cause):
    main = commands(lambda: edited(dice, "config", tmp_path, change))
    for path in (DICE / "solution.py", paths.ROOT / "examples/class"):
        result = CliRunner().invoke(main, ["grade", str(path), "--out", str(tmp_path / "out")])
        (line,) = result.output.splitlines()
        assert result.exit_code == 1 and "course.toml" in line and cause in line


@pytest.mark.parametrize(("visibility", "name"), [("public", "student.zip"), ("hidden", "autograder.zip")])
@pytest.mark.slow
def test_dist_runs_each_zip_before_it_writes_them(tmp_path, visibility, name):
    shutil.copytree(DICE, tmp_path, dirs_exist_ok=True)
    check = (
        "import yaml\nfrom gradekit import Equal\nclass Own(Equal):\n    unlisted = yaml.dump\n"
        f"ways.{visibility}(title='Own')(lambda rng: [(ways(7, 6), Own(6))])\nHERE = "
    )
    (tmp_path / "assignment.py").write_text((DICE / "assignment.py").read_text().replace("HERE = ", check))
    done = subprocess.run(
        [sys.executable, "assignment.py", "dist"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1 and f"{name} fails" in done.stderr and "'yaml'" in done.stderr
    assert not (tmp_path / "dist").exists()


@pytest.mark.parametrize("line", ['seed = "sample seed"', "  'seed'='sample seed' # sample seed"])
def test_a_secret_seed_changes_nothing_else_in_the_file(tmp_path, line):
    text = f'\ufeff{line}\r\ntitle = "sample seed"\r\n'
    (tmp_path / "course.toml").write_bytes(text.encode())
    saved = with_secret_seed(tmp_path / "course.toml", "sample seed").read_bytes().decode()
    assert re.sub("[0-9a-f]{32}", "sample seed", saved, count=1) == text != saved


@pytest.mark.parametrize(
    "importing", ["import first", "from first import *", "def later():\n    import os, first as other"]
)
def test_the_fingerprint_covers_what_the_checks_import(tmp_path, monkeypatch, importing):
    shutil.copytree(DICE, tmp_path, dirs_exist_ok=True)
    write_folder(tmp_path, {"first.py": "def f():\n    from second import part", "second/part.py": "A = 1"})
    (tmp_path / "assignment.py").write_text(f"{importing}\n{(DICE / 'assignment.py').read_text()}")
    monkeypatch.syspath_prepend(tmp_path)
    assignment = runpy.run_path(str(tmp_path / "assignment.py"))["ASSIGNMENT"]
    sys.modules.pop("first", None)
    before = plan_fingerprint(assignment)
    (tmp_path / "unrelated.py").write_text("A = 2")
    assert plan_fingerprint(assignment) == before
    (tmp_path / "second/part.py").write_text("A = 2")
    assert plan_fingerprint(assignment) != before


def test_a_process_that_outlives_an_edit_keeps_its_plan_to_itself(tmp_path, monkeypatch):
    shutil.copytree(DICE, tmp_path, dirs_exist_ok=True)
    assignment = runpy.run_path(str(tmp_path / "assignment.py"))["ASSIGNMENT"]
    os.utime(tmp_path / "assignment.py")
    ours = plan_fingerprint(assignment)
    monkeypatch.setattr("gradekit.authoring.fingerprint.LOADED_AT", time.time())
    assert plan_fingerprint(assignment) != ours


def test_a_new_title_redraws_nothing(dice):
    tasks = [replace(t, checks=[replace(c, title=f"{c.title}!") for c in t.checks]) for t in dice.tasks]
    old, new = (build_plan(each, dice.course()) for each in (dice, replace(dice, tasks=tasks)))
    draws = [[(c.seed, c.calls) for task in plan.tasks for c in task.checks] for plan in (old, new)]
    assert draws[0] == draws[1] and len({seed for seed, _ in draws[0]}) == 10


@pytest.mark.parametrize(
    "changes",
    [
        [("Sky", "property")],
        [("grey", "property"), ("{ clear, property,", "{ clear , property ,")],
        [
            ("clear, grey, black", '"clear sky" "grey, mostly" "black"'),
            ("(clear)", '("clear sky")'),
            ("(grey)", '("grey, mostly")'),
        ],
        [("no, yes }; }", 'no, yes }; property "see //here; or {there}"; }')],
    ],
)
def test_odd_names_in_a_network(tmp_path, changes):
    (tmp_path / "sample.bif").write_text(reduce(lambda text, change: text.replace(*change), changes, BIF))
    np.testing.assert_allclose(read_bif(tmp_path / "sample.bif").cpt["Wet"], [[1, 0], [0.6, 0.4], [0.1, 0.9]])


def test_a_missing_path_gets_one_line(dice):
    result = CliRunner().invoke(commands(lambda: dice), ["grade", "nowhere.py"])
    assert (result.exit_code, result.output) == (1, "Error: nowhere.py: no such file or folder\n")


@pytest.mark.slow
def test_the_second_assignment_is_tiny_and_gets_a_working_kit(dice, tmp_path):
    assert sum(len(path.read_text().splitlines()) for path in DICE.glob("*.py")) < 125
    assert [len(task.checks) for task in dice.tasks] == [3, 4, 3]
    own, said = edited(dice, "config", tmp_path), []
    student, autograder = build_dist(own, tmp_path, said.append)
    assert own.course() == replace(dice.course(), seed=own.course().seed) != dice.course()
    assert str(own.config) in said[0] and own.course().seed not in said[0]
    with zipfile.ZipFile(autograder) as archive:
        assert archive.read("course.toml") == own.config.read_bytes()
        assert {"setup.sh", "run_autograder", "plan.json"} <= set(archive.namelist())
        assert not any("bayeslab" in name for name in archive.namelist())
        assert not re.search(b"matplotlib|einops|scipy|jinja2|openpyxl", archive.read("requirements.txt"))
    with zipfile.ZipFile(student) as archive:
        archive.extractall(tmp_path)
    (tmp_path / "dice-student/submission.py").write_text(SOLUTION)
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path / "dice-student", capture_output=True
    )
    assert b"5 passed" in done.stdout
    assert "<math" in (tmp_path / "dice-student/handout.html").read_text()
    assert 'check(\\"ways\\")' in (tmp_path / "dice-student/submission.ipynb").read_text()
