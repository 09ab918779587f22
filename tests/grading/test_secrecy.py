"""Nothing hidden reaches a student before grades are published."""

import json

import pytest

from bayeslab_staff.assignment import ASSIGNMENT
from gradekit.grading.results import results_json
from gradekit.grading.rounds import Rounds
from gradekit.isolation.channel import Channel
from sample_answers import PLAIN_LOOPS
from sample_sources import CORRECT


def visible(grade):
    """What Gradescope shows at once. It withholds the total while any test is hidden."""
    results = json.loads(results_json(grade))
    assert results["stdout_visibility"] == "hidden"
    results["tests"] = [test for test in results["tests"] if test["visibility"] == "visible"]
    del results["score"]
    return results


@pytest.mark.parametrize(
    "leak",
    [
        "print(total, sides); return -1",
        "raise ValueError((total, sides))",
        "return total, sides",
        "import os; os._exit(total)",
        'import os; os.write(30, b\'L[["x", 1, "%d", ["ways", "roll_best"]]]\\n\' % total); return -1',
        "open('note', 'w').write(str(total)); return -1",
    ],
)
def test_what_happens_on_hidden_inputs_changes_nothing_visible(dice_grader, leak):
    listening = CORRECT.replace("    return 1 + int", "    print(__import__('os').listdir())\n    return int")
    quiet = listening.replace("count = 0", "count = 0\n    if sides == 100:\n        pass")
    leaking = quiet.replace("        pass", f"        {leak}")
    first, second = dice_grader.grade_text(quiet), dice_grader.grade_text(leaking)
    assert second.score < first.score
    assert visible(first) == visible(second)


def test_a_prerequisite_that_fails_only_hidden_checks_costs_once_and_shows_nothing(grader_of):
    grader = grader_of("markov_blanket", "gibbs_conditional")

    def failing_on(condition):
        return PLAIN_LOOPS + (
            "\n_conditional = gibbs_conditional\n"
            "def gibbs_conditional(net, name, assignment):\n"
            "    return _conditional(net, name, {v: assignment[v] for v in markov_blanket(net, name)})\n"
            "\n_right = markov_blanket\n"
            "def markov_blanket(net, name):\n"
            "    import sys\n"
            f"    if {condition}:\n"
            "        return set()\n"
            "    return _right(net, name)\n"
        )

    when_called = "sys._getframe(1).f_code.co_name == 'gibbs_conditional'"
    unseen = grader.grade_text(failing_on(f"{when_called} or 'x10' in net.variables"))
    assert {task for task, (score, most) in unseen.by_task().items() if score < most} == {"markov_blanket"}
    assert any(check.title == "Returned points" and check.hidden for check in unseen.checks)
    assert visible(unseen) == visible(grader.grade_text(failing_on(f"{when_called} or False")))


def test_a_worker_is_sent_no_seed_solution_or_expectation(grader, monkeypatch):
    sent, send = [], Channel.send
    monkeypatch.setattr(
        Channel, "send", lambda self, kind, text="": sent.append(text) or send(self, kind, text)
    )
    monkeypatch.setattr(Rounds, "_as_a_stub", lambda *_: None)  # so that every check is sent
    grader.grade_text("def joint_probability(net, assignment):\n    raise NotImplementedError\n")
    jobs = [json.loads(text) for text in sent]
    assert len(jobs) > 40
    for job, text in zip(jobs, sent, strict=True):
        assert job["kind"] in ("survey", "check")
        assert ASSIGNMENT.course().seed not in text and "expect" not in text and "_elimination" not in text
