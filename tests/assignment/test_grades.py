"""Whole submissions to the real assignment."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from bayeslab_staff.generated import generated_files
from gradekit.authoring.learning import rounded
from gradekit.grading.results import results_json
from sample_answers import PLAIN_LOOPS
from sample_sources import lost

ROOT = Path(__file__).parents[2]
SOLUTION = (ROOT / "solution/submission.py").read_text("utf-8")
STARTER = (ROOT / "starter/submission.py").read_text("utf-8")


def failures(grade, task):
    return [check for check in grade.checks if check.task == task and check.status == "failed"]


@pytest.mark.parametrize("judge", ["grader", pytest.param("learning_grader", marks=pytest.mark.slow)])
def test_generated_files_are_fresh(request, judge):
    stale = [
        path
        for path, text in generated_files(request.getfixturevalue(judge)).items()
        if rounded((ROOT / path).read_text("utf-8")) != rounded(text)
    ]
    assert not stale, "run `make starter`"


def test_the_model_answer_earns_full_marks_and_no_extra_credit(grader):
    grade = grader.grade_text(SOLUTION)
    assert (grade.score, grade.max_score, grade.notes) == (100, 100, ())


def test_the_starter_earns_nothing_and_each_task_says_why(grader):
    grade = grader.grade_text(STARTER)
    assert grade.score == 0
    for task in grade.by_task():
        assert "not implemented yet" in failures(grade, task)[0].output


def test_the_same_file_gets_the_same_report(grader_of):
    grader = grader_of("forward_sample", "rejection_inference")
    source = SOLUTION + (
        "\nimport random\n"
        "def forward_sample(net, num_samples, rng):\n"
        "    draws = [rng.integers(0, 2, num_samples), np.random.randint(0, 2, num_samples)]\n"
        "    return {name: random.choice(draws) for name in set(net.variables)}\n"
    )
    first, second = grader.grade_text(source), grader.grade_text(source)
    assert lost(first) == {"forward_sample"}
    assert results_json(first) == results_json(second)


@pytest.mark.parametrize(
    ("broken", "built_on_it"),
    [
        ("multiply", "joint"),
        ("gibbs_conditional", "gibbs_sweep"),
        ("forward_sample", "rejection_inference"),
    ],
)
def test_a_broken_prerequisite_costs_points_once(grader_of, broken, built_on_it):
    grade = grader_of(broken, built_on_it).grade_text(f"{SOLUTION}\ndef {broken}(*args):\n    return None\n")
    assert lost(grade) == {broken}
    assert grade.by_task()[broken][0] == 0
    said = [check.output for check in grade.checks if check.task == built_on_it]
    assert any(f"stand-in for your {broken}" in output for output in said)


def test_stand_ins_cannot_do_the_task_that_is_judged(grader):
    source = STARTER + (
        "\ndef gibbs_conditional(*args):\n    return gibbs_sweep(*args)\n"
        "def gibbs_sweep(*args):\n    return gibbs_conditional(*args)\n"
        "def exact_inference(*args):\n    return joint(args[0])\n"
        "def markov_blanket(*args):\n    return markov_blanket(*args)\n"
    )
    assert grader.grade_text(source).score == 0


def test_feedback_shows_the_call_the_network_both_answers_and_a_hint(grader_of):
    grader = grader_of("markov_blanket")
    wrong = "\ndef markov_blanket(net, name):\n    return {*net.parents[name], *net.children[name]}\n"
    first = failures(grader.grade_text(PLAIN_LOOPS + wrong), "markov_blanket")[0]
    assert "co-parents" in first.diagnosis
    for part in ("markov_blanket(", "->", 'expected {"A", "E"}', 'returned {"A"}', "Hint:"):
        assert part in first.output


def test_a_statistical_failure_gives_the_range_and_rules_out_chance(grader_of):
    wrong = (
        f"{STARTER}\nforward_sample = lambda net, n, rng: {{v: rng.integers(2, size=n) for v in net.size}}"
    )
    grade = grader_of("forward_sample").grade_text(wrong)
    said = "\n".join(check.output for check in failures(grade, "forward_sample"))
    for part in ("came up in", "is accepted", "Chance does not explain this"):
        assert part in said


def test_a_traceback_holds_the_students_frames_only(grader):
    source = f"{STARTER}\ndef joint(net):\n    return Table('A B', [1])\n"
    output = failures(grader.grade_text(source), "joint")[0].output
    assert f"line {len(source.splitlines())}" in output and "names 2 axes" in output
    assert "gradekit" not in output and "table.py" not in output


@pytest.mark.slow
def test_the_example_class_through_the_command(tmp_path):
    command = [
        Path(sys.executable).with_name("bayeslab"),
        "grade",
        ROOT / "examples/class",
        "--out",
        tmp_path,
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[:4] == ["id", "name", "email", "total"]
    totals = {row[0]: float(row[3] or 0) for row in rows}
    assert [totals[id] for id in ("reference", "notebook", "plain-loops", "starter")] == [105, 105, 100, 0]
    assert 0 < totals["slips-in-gibbs"] < 100 and 0 < totals["syntax-error"] < 100
    assert json.loads((tmp_path / "students/notebook/results.json").read_bytes())["output"].count("\n") == 0
    tests = json.loads((tmp_path / "students/plain-loops/results.json").read_text("utf-8"))["tests"]
    assert sum(test["max_score"] for test in tests) == pytest.approx(100)
    assert {test["visibility"] for test in tests} == {"visible", "after_published"}
    assert tests[0]["tags"][0] == "marginalize"


def test_a_design_may_have_evidence_too_unlikely_for_a_float(grader):
    source = STARTER + (
        "\ndef hard_for_rejection():\n"
        "    signs = [Table(f'S{n} | A', [[1, 1e-45], [1, 2e-45]]) for n in range(8)]\n"
        "    return BayesNet([Table('A', [0.5, 0.5]), *signs]), ['A'], {f'S{n}': 1 for n in range(8)}\n"
    )
    assert grader.grade_text(source).by_task()["hard_for_rejection"] == (2, 2)
