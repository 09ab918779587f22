"""Real attempts at three small exercises, graded through the public names alone.

Yang Hu, Umair Z. Ahmed, Sergey Mechtaev, Ben Leong and Abhik Roychoudhury collected and labelled them
("Re-factoring based Program Repair applied to Programming Assignments", ASE 2019).
They are not in the project.
"""

import gzip
import json
import re
import subprocess
import sys
from ast import literal_eval
from contextlib import suppress
from pathlib import Path

import pytest

from gradekit import Assignment, Equal, Expectation, Mismatch, Task, commands
from sample_runs import totals

REAL = Path(__file__).parents[3] / "shared/real"
pytestmark = [
    pytest.mark.crosscheck,
    pytest.mark.skipif(not REAL.is_dir(), reason="no ../shared: skipping the real students' attempts"),
]

OF_ANOTHER_TYPE = {"correct_1_101", "correct_2_077"}  # False for 0, and 0 for False
PLAIN_PYTHON = """
import json, resource, sys
from ast import literal_eval
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
code, tests = json.load(sys.stdin)
exec(code, names := {})
sys.exit(any(names[t["function"]](*literal_eval(t["args"])) != literal_eval(t["expected"]) for t in tests))
"""


class EqualInPython(Expectation):
    def __init__(self, value):
        self.value = value

    def compare(self, value):
        if value != self.value:
            raise Mismatch(f"expected {self.value}")


def passing(folder, exercise, submissions, expecting):
    tasks = {test["function"]: Task(test["function"], in_place=True) for test in exercise["tests"]}
    for name, task in tasks.items():
        tests = [test for test in exercise["tests"] if test["function"] == name]
        cases = [
            (task(*literal_eval(test["args"])), expecting(literal_eval(test["expected"]))) for test in tests
        ]
        task.public(title="The course's own tests", seconds=0.3)(lambda rng, cases=cases: cases)
    (folder / "class").mkdir(parents=True)
    for name, code in {"../solution": exercise["reference"], **submissions}.items():
        (folder / f"class/{name}.py").write_text(f"{exercise['preamble']}\n{code}")
    (folder / "course.toml").write_text(
        'title = "T"\nseed = 1\n' + "".join(f"points.{t} = 1\n" for t in tasks)
    )
    assignment = Assignment("real", folder / "course.toml", folder / "solution.py", list(tasks.values()))
    commands(assignment)(
        ["grade", f"{folder}/class", "--class", "--out", f"{folder}/out"], standalone_mode=False
    )
    found = totals(folder / "out")
    assert found.keys() == submissions.keys()
    return {name for name, total in found.items() if total == len(tasks)}


def passes_by_a_built_in_sort(code, tests):
    """Such attempts are labelled wrong although no test can tell, so Python itself gives their verdict."""
    if not re.search(r"\.sort\b|\bsorted\b", code):
        return False
    with suppress(subprocess.TimeoutExpired):
        python, job = [sys.executable, "-I", "-c", PLAIN_PYTHON], json.dumps([code, tests])
        return not subprocess.run(python, input=job, text=True, capture_output=True, timeout=5).returncode
    return False


@pytest.mark.parametrize(
    ("name", "attempts", "built_in"), [("search", 1343, 0), ("birthdays", 726, 0), ("sort_age", 776, 59)]
)
def test_the_verdicts_are_the_labels(tmp_path, name, attempts, built_in):
    exercise = json.loads(gzip.decompress((REAL / f"{name}.json.gz").read_bytes()))
    submissions = exercise["submissions"]
    right = {each for each in submissions if each.startswith("correct")}
    sorting = {
        e for e in submissions.keys() - right if passes_by_a_built_in_sort(submissions[e], exercise["tests"])
    }
    assert (len(submissions), len(sorting)) == (attempts, built_in)
    right |= sorting
    assert passing(tmp_path / "all", exercise, submissions, Equal) == right - OF_ANOTHER_TYPE
    if odd := {each: submissions[each] for each in right & OF_ANOTHER_TYPE}:
        assert passing(tmp_path / "odd", exercise, odd, EqualInPython) == set(odd)
