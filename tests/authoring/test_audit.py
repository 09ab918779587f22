"""A quick part of `make audit`: a seeded choice of the mistakes and styles, under the course's own seed."""

import random
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bayeslab_staff.assignment import ASSIGNMENT
from gradekit.authoring.audit.detection import MistakeRunner, finding, findings_under, solved_tasks
from gradekit.authoring.audit.false_failures import false_failures
from gradekit.authoring.audit.mutants import mutants, survivors, unexplained
from gradekit.authoring.catalogue import mistakes_of, read_mistakes, styles_of
from gradekit.cli import commands
from gradekit.model.errors import UsageError
from sample_answers import MODEL_ANSWER

MISTAKES, STYLES = mistakes_of(ASSIGNMENT), styles_of(ASSIGNMENT)
TASKS = sorted({mistake.task for mistake in MISTAKES})


@pytest.fixture(scope="module")
def runner(grader):
    return MistakeRunner(grader.runner, MODEL_ANSWER, round_number=1)


def test_the_catalogue_covers_every_task_of_the_hundred_points(grader):
    assert len(MISTAKES) >= 60 and len(STYLES) >= 15
    assert {task.id for task in grader.plan.tasks if not task.extra_credit} <= set(TASKS)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.slow
def test_mistakes_lose_points_on_their_own_task_alone(learning_grader, runner, task):
    """Those that never end are left to the whole audit."""
    own = [mistake for mistake in MISTAKES if mistake.task == task and "until_kept" not in mistake.id]
    mistake = random.Random(0).choice(own)
    found = runner.grade(mistake, learning_grader.profiles)
    assert set(found.lost) == {task} and found.diagnoses <= {mistake.title}, mistake.id


@pytest.mark.parametrize("style", random.Random(0).sample(sorted(STYLES), 4))
@pytest.mark.slow
def test_styles_earn_full_marks_and_no_hint(grader, style):
    found = finding(grader.grade_text(STYLES[style]), solved_tasks(grader.plan))
    assert not found.lost and not found.diagnoses


def test_an_audit_leaves_no_hints_of_its_own_in_the_cache(tmp_path, monkeypatch, dice):
    monkeypatch.setattr("gradekit.isolation.cache.cache_folder", lambda: tmp_path)
    wrong, _ = findings_under(dice, seed=1)
    assert wrong["roll_best.lower"].diagnoses == {"took the lower roll"}
    assert [path.name for path in tmp_path.glob("plans/*") if "libraries" not in path.name] == []
    assert list(tmp_path.glob("hints/*")) == []


def test_correct_code_can_fail_when_the_budget_is_thrown_away(dice):
    assert false_failures(dice, budget=50, rounds=range(1, 4)) > 0


def test_only_equivalent_mutants_survive():
    chosen = [mutant for mutant in mutants(MODEL_ANSWER) if mutant.holder == "joint"]
    alive = survivors(ASSIGNMENT, 0, chosen)
    assert 0 < len(alive) < len(chosen) and unexplained(alive, ASSIGNMENT.equivalents)[1] == []
    assert unexplained(alive * 2, ASSIGNMENT.equivalents)[1]


def test_a_mistake_that_keeps_its_points_is_a_fault(dice, tmp_path):
    (tmp_path / "m.toml").write_text('[ways.harmless]\ntitle = "t"\nhint = "h"\nbefore = "pass"')
    main = commands(replace(dice, mistakes=tmp_path))
    result = CliRunner().invoke(main, ["audit", "--seeds", "1", "--only", "mistakes"])
    assert result.exit_code == 1 and re.search("ways.harmless +0/1 .*FAULT", result.output)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('[ways.a]\ntitle = "t"\nhint = "h"', "needs a swap"),
        ('[ways.a]\ntitle = "t"\nbody = "pass"', "a title and a hint"),
        ('[ways.a]\ntitle = "t"\nhint = "h"\nswaps = []', "swaps is not one of"),
        ('[ways.a]\ntitle = "t"\nhint = "h"\nbody = "return ("', "not Python"),
        ('[ways.a]\ntitle = "t"\nhint = "h"\nswap = ["gone", ""]', "exactly once"),
        ("[ways.a", "m.toml"),
        ('[wyas.a]\ntitle = "t"', "the id of a task"),
    ],
)
def test_a_broken_mistake_is_named_and_costs_no_grade(dice, tmp_path, entry, cause):
    (tmp_path / "m.toml").write_text(entry)
    broken = replace(dice, mistakes=tmp_path / "m.toml")
    with pytest.raises(UsageError, match=cause):
        mistakes_of(broken)
    assert read_mistakes(broken)[0] == []
