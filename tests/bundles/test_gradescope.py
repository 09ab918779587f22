"""autograder.zip in Gradescope's folder layout, and the late policy."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from bayeslab_staff.assignment import ASSIGNMENT
from cost import cost_of, peak_megabytes
from gradekit.bundles.autograder import late_penalty
from gradekit.bundles.dist import build_dist
from gradekit.model.late import LatePolicy
from sample_answers import PLAIN_LOOPS
from sample_runs import running, wait_until

DUE = "2030-01-31T23:59:00.000000-08:00"
POLICY = LatePolicy(grace_minutes=10, percent_per_day=20, max_percent=50)


def metadata(folder, created_at, users=({},)):
    path = folder / "submission_metadata.json"
    path.write_text(json.dumps({"created_at": created_at, "assignment": {"due_date": DUE}, "users": users}))
    return path


@pytest.mark.parametrize(
    ("created_at", "percent"),
    [
        ("2030-01-30T12:00:00.000000-08:00", 0),
        ("2030-02-01T00:09:00.000000-08:00", 0),
        ("2030-02-01T08:09:00Z", 0),
        ("2030-02-01T00:09:01.000000-08:00", 20),
        ("2030-02-02T00:09:01.000000-08:00", 40),
        ("2030-03-01T00:00:00.000000-08:00", 50),
    ],
)
def test_grace_days_and_cap(tmp_path, created_at, percent):
    penalty = late_penalty(POLICY, metadata(tmp_path, created_at))
    assert penalty.percent == percent and penalty.applied_to(50) == 50 - percent / 2
    assert (f"reduced by {percent}%" in penalty.explanation) == bool(percent)


def test_a_group_gets_the_latest_extension_among_its_members(tmp_path):
    users = [{}, {"assignment": {"due_date": "2030-02-05T23:59:00.000000-08:00"}}]
    assert late_penalty(POLICY, metadata(tmp_path, "2030-02-06T12:00:00-08:00", users)).percent == 20


def test_both_times_carry_their_zone(tmp_path):
    explanation = late_penalty(POLICY, metadata(tmp_path, "2030-02-02T20:00:00Z")).explanation
    assert "2030-02-02 12:00 UTC-08:00" in explanation and "2030-01-31 23:59 UTC-08:00" in explanation


def test_the_policy_is_off_by_default(tmp_path):
    assert late_penalty(ASSIGNMENT.course().late, metadata(tmp_path, "2031-01-01T00:00:00Z")).percent == 0


@contextmanager
def built_image(with_315):
    """What Gradescope has once it has run setup.sh, with Python 3.10 as its python3."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        assignment = replace(ASSIGNMENT, config=Path(shutil.copy(ASSIGNMENT.config, root)))
        with zipfile.ZipFile(build_dist(assignment, root / "dist")[1]) as archive:
            archive.extractall(root / "source")
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        shutil.copy(root / "source/run_autograder", root)
        (root / "bin").mkdir()
        (root / "bin/python3").symlink_to(shutil.which("python3.10"))
        if with_315:
            (root / "bin/python3.15").symlink_to(shutil.which("python3.15"))
        environment = os.environ | {
            "AUTOGRADER_DIR": name,
            "PATH": f"{root}/bin:{os.defpath}:/usr/sbin",
            "UV_PYTHON_INSTALL_DIR": f"{root}/pythons",
            "UV_PYTHON_INSTALL_MIRROR": (root / "empty-mirror").as_uri(),  # so uv has nothing to download
        }
        subprocess.run(["bash", root / "source/setup.sh"], env=environment, check=True)
        assert (root / f"venv/lib/python{'3.15' if with_315 else '3.10'}").is_dir()
        yield root


@pytest.fixture(scope="module")
def image():
    with built_image(with_315=True) as root:
        yield root


def start(root, source):
    shutil.rmtree(root / "results", ignore_errors=True)
    (root / "submission").mkdir(exist_ok=True)
    (root / "submission/submission.py").write_text(source)
    environment = {"AUTOGRADER_DIR": str(root), "PATH": os.defpath}
    return psutil.Popen(["bash", "run_autograder"], cwd=root, env=environment)


def results(root):
    return json.loads((root / "results/results.json").read_text())


def each_function(body):
    functions = {task.function: task.owner for task in ASSIGNMENT.tasks}
    methods = "".join(
        f"    def {name}(*args):\n        {body}\n" for name, owner in functions.items() if owner
    )
    others = "".join(f"def {name}(*args):\n    {body}\n" for name, owner in functions.items() if not owner)
    return f"import time\nfrom bayeslab import Table\nclass ProbTable(Table):\n{methods}{others}"


STARRED = PLAIN_LOOPS + (
    "\ndef local_probability(net, name, values):\n"
    "    return net.cpt[name][*(values[v] for v in (*net.parents[name], name))]\n"
)


@pytest.mark.slow
def test_without_python_315_it_still_grades_and_holds_newer_syntax_back():
    with built_image(with_315=False) as image:
        assert start(image, PLAIN_LOOPS).wait() == 0 and results(image)["score"] == 100
        assert start(image, STARRED).wait() != 0
        assert results(image)["extra_data"]["grader_fault"] and "Held back" in results(image)["output"]
        assert start(image, f"{PLAIN_LOOPS}\nNOTHING = frozendict()\n").wait() != 0
        assert "uses builtins.frozendict" in results(image)["output"]
        assert start(image, f"{PLAIN_LOOPS}\ndef unused(net:\n").wait() == 0
        assert results(image)["score"] == 100 and "SyntaxError" in results(image)["output"]


@pytest.mark.slow
class TestTheRealZip:
    def test_correct_code_earns_full_marks(self, image):
        for source, score in ((ASSIGNMENT.full_answer(), 105), (STARRED, 100)):
            assert start(image, source).wait() == 0
            assert results(image)["score"] == score

    def test_the_solution_and_the_results_are_out_of_reach(self, image):
        for action in (
            f"open('{image}/source/plan.json').read()",
            f"open('{image}/results/results.json', 'w')",
        ):
            assert start(image, each_function(f"print('got', {action})")).wait() == 0
            said = results(image)["tests"][0]["output"]
            assert "Error" in said and "It printed" not in said

    def test_lateness_is_charged_and_explained(self, image):
        config = image / "source/course.toml"
        original = config.read_text()
        config.write_text(original.replace("percent_per_day = 0", "percent_per_day = 10"))
        metadata(image, "2030-02-02T12:00:00.000000-08:00")
        try:
            start(image, PLAIN_LOOPS).wait()
        finally:
            config.write_text(original)
        assert results(image)["score"] == 80 and "on day 2" in results(image)["output"]

    def test_results_are_always_valid_and_a_kill_keeps_the_points_so_far(self, image):
        run = start(image, PLAIN_LOOPS + "\ndef joint(net):\n    while True: pass\n")
        wait_until((image / "results/results.json").exists)
        wait_until(lambda: results(image)["score"] >= 4)
        family = run.children(recursive=True)
        run.kill()
        run.wait()
        assert 4 <= results(image)["score"] < 50
        assert any("cut short" in test.get("output", "") for test in results(image)["tests"])
        wait_until(lambda: not running(family))

    def test_when_every_function_hangs_it_keeps_to_the_cpu_budget(self, image):
        run = start(image, each_function("while True: pass"))
        assert 60 < cost_of(run).cpu < 150 and run.returncode == 0
        assert results(image)["score"] == 0 and "s of CPU" in results(image)["tests"][0]["output"]

    def test_when_every_function_sleeps_it_ends_within_five_minutes(self, image):
        run = start(image, each_function("time.sleep(1000)"))
        assert cost_of(run).wall < 300 and run.returncode == 0
        assert results(image)["score"] == 0 and "waited for too long" in results(image)["tests"][0]["output"]

    def test_when_every_function_hoards_memory_it_fits_the_container(self, image):
        run = start(image, each_function("return [b'x' * n for n in range(10**6, 10**7)]"))
        assert 300 < peak_megabytes(run) < 600 and run.returncode == 0
        # Where fresh pages are slow to get, a short check meets its limit of CPU first.
        assert any("memory" in test.get("output", "") for test in results(image)["tests"])
