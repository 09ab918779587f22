"""The reference against other libraries' answers on public networks, which are kept outside the project."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from bayeslab import BayesNet, Table, describe
from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.bif import read_bif
from gradekit.authoring.judges import judge_for
from gradekit.grading.upload import files_at
from sample_answers import with_elimination
from sample_networks import in_order
from sample_sources import lost

SHARED = Path(__file__).parents[3] / "shared"
pytestmark = [
    pytest.mark.crosscheck,
    pytest.mark.skipif(
        not SHARED.is_dir(), reason="no ../shared: skipping the outside answers and submissions"
    ),
]
ANSWERS = sorted((SHARED / "answers").glob("*.json"))


def test_the_answers_are_there():
    assert ANSWERS, f"make crosscheck needs the folder {SHARED}"


@pytest.mark.parametrize("path", ANSWERS, ids=lambda path: path.stem)
def test_outside_answers(path):
    answers = json.loads(path.read_text("utf-8"))
    variables = json.loads((SHARED / "networks" / path.name).read_text("utf-8"))["variables"]
    net = BayesNet(Table(describe([v["name"]], v["parents"]), v["p"]) for v in variables)
    assert answers["posteriors"] and answers["blankets"] and answers["separations"]
    for case in answers["posteriors"]:
        table = with_elimination.exact_inference(net, case["query"], case["evidence"])
        np.testing.assert_allclose(in_order(table, case["query"]), case["p"], rtol=0, atol=1e-9)
    for name, blanket in answers["blankets"].items():
        assert with_elimination.markov_blanket(net, name) == set(blanket)
    for case in answers["separations"]:
        assert with_elimination.d_separated(net, case["x"], case["y"], case["given"]) == case["separated"]


@pytest.mark.parametrize("path", ANSWERS, ids=lambda path: path.stem)
def test_a_bif_file_gives_the_same_network_as_its_json(path):
    net = read_bif(SHARED / "networks" / f"{path.stem}.bif.gz")
    variables = json.loads((SHARED / "networks" / path.name).read_text("utf-8"))["variables"]
    assert set(net.variables) == {variable["name"] for variable in variables}
    for variable in variables:
        assert net.parents[variable["name"]] == tuple(variable["parents"])
        np.testing.assert_allclose(net.cpt[variable["name"]], variable["p"], rtol=0, atol=1e-12)


def test_the_reference_earns_full_marks_with_all_of_them_as_hidden_networks(monkeypatch):
    monkeypatch.setattr("bayeslab_staff.checks.large.NETWORKS", SHARED / "networks")
    with judge_for(ASSIGNMENT, ASSIGNMENT.course()) as judge:
        assert len(judge.plan.tasks[-1].checks[2].cases) > len(ANSWERS)
        assert judge.grade_text(judge.plan.solution).score == 105


CASES = {  # by folder, the tasks that lose points
    **dict.fromkeys(["one-update-an-iteration", "chain-capped"], "gibbs_inference"),
    "equal-factors": "exact_inference",
    "exact-as-samplers": "rejection_inference gibbs_inference",
    "lecture-networks-renamed": "hard_for_rejection hard_for_gibbs",
    **dict.fromkeys(["star-in-subscript", "int-of-one-element", "methods-attached-by-helper"], ""),
    **dict.fromkeys(["warnings-as-errors", "scratch-plot", "display-in-notebook", "set-trace"], ""),
    **dict.fromkeys(["helper-module", "exported-time-magic", "nan-in-output", "seven-starter-copies"], ""),
    "probability-from-joint": "joint",
    "multiply-returns-table": "multiply",
    "global-rebound": "",
    "raise-left-in": "markov_blanket",
    "shared-helper": "forward_sample gibbs_sweep",
}


@pytest.mark.parametrize("folder", CASES)
def test_submissions_that_were_written_elsewhere(grader, folder):
    grade = grader.grade(files_at(SHARED / "cases/class" / folder))
    if folder == "star-in-subscript" and sys.version_info < (3, 11):
        assert "Held back" in grade.fault
    else:
        assert lost(grade) == set(CASES[folder].split())


@pytest.mark.parametrize(
    ("folder", "task", "said"),
    [
        ("no-bounce", "d_separated", "Pattern: It fails only where a collider or its descendant is observed"),
        ("binary-only-draws", "forward_sample", "Pattern: It fails only where a variable is not binary"),
        ("current-value-wins", "gibbs_conditional", "Pattern: It fails only where assignment holds name."),
        ("missing-star", "exact_inference", 'names=(["B", "E"],))'),
        ("divides-by-all-draws", "rejection_inference", "Hint: "),
        ("first-of-xs", "d_separated", "Pattern: It fails only where xs holds several names"),
    ],
)
def test_what_they_are_told_before_the_deadline(grader_of, folder, task, said):
    output = grader_of(task).grade(files_at(SHARED / "cases/class" / folder)).checks[0].output
    assert said in output and "prun" not in output.lower() and "e-30" not in output, output
