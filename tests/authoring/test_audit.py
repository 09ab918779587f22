"""A quick part of `make audit`: a seeded choice of the mistakes and styles, under the course's own seed."""

import random
from dataclasses import replace

import pytest

from bayeslab_staff.audit.chance import false_failures
from bayeslab_staff.audit.detection import MistakeRunner, finding, grade_mistake
from bayeslab_staff.audit.mutants import equivalents, mutants, survivors
from bayeslab_staff.catalogue import mistakes, styles
from gradekit.authoring.assignment import Mistake
from gradekit.authoring.judges import judge_for

TASKS = sorted({mistake.task for mistake in mistakes()})


@pytest.fixture(scope="module")
def runner(grader):
    return MistakeRunner(grader.runner, round_number=1)


def test_the_catalogue_covers_every_task_of_the_hundred_points(grader):
    assert len(mistakes()) >= 60 and len(styles()) >= 15
    assert {task.id for task in grader.plan.tasks if not task.extra_credit} <= set(TASKS)


@pytest.mark.parametrize("task", TASKS)
def test_mistakes_lose_points_on_their_own_task_alone(grader, runner, task):
    """Those that never end are left to the whole audit."""
    own = [mistake for mistake in mistakes() if mistake.task == task and "until_kept" not in mistake.id]
    for mistake in random.Random(0).sample(own, min(2, len(own))):
        found = grade_mistake(grader, runner, mistake)
        assert set(found.lost) == {task}, mistake.id
        assert found.diagnoses <= {mistake.title}, mistake.id


@pytest.mark.parametrize("style", random.Random(0).sample(sorted(styles()), 6))
def test_styles_earn_full_marks_and_no_hint(grader, style):
    found = finding(grader.grade_text(styles()[style]))
    assert not found.lost and not found.diagnoses


def test_an_audit_leaves_no_hints_of_its_own_in_the_cache(tmp_path, monkeypatch, dice):
    wrong = dice.solution.read_text().replace("max(rng", "min(rng")
    assignment = replace(
        dice, mistakes=lambda: [Mistake("low", "roll_best", "took the lower", "Higher.", wrong)]
    )
    monkeypatch.setattr("gradekit.isolation.cache.cache_folder", lambda: tmp_path)
    with judge_for(assignment, replace(dice.course(), seed="audit")) as judge:
        assert finding(judge.grade_text(wrong)).diagnoses == {"took the lower"}
    assert [path.name for path in tmp_path.glob("plans/*") if "libraries" not in path.name] == []


def test_correct_code_can_fail_when_the_budget_is_thrown_away():
    assert false_failures(budget=50, rounds=range(1, 4)) > 0


def test_only_equivalent_mutants_survive(grader):
    every = list(mutants(grader.plan.solution))
    assert set(equivalents()) <= {mutant.name for mutant in every}, "equivalent.toml is out of date"
    chosen = [mutant for mutant in every if mutant.function == "markov_blanket"]
    assert chosen
    assert {mutant.name for mutant in survivors(chosen)} <= set(equivalents())
