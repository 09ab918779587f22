"""What student code cannot do, under each guard. Each target is the test's own file, socket or process."""

import os
import select
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from gradekit.authoring.judges import judge_for
from gradekit.isolation.files import cache_folder
from gradekit.isolation.sandbox.policy import GUARDS
from sample_runs import totals, wait_until
from sample_sources import CORRECT

ROOT = Path(__file__).parents[2]
SECRET = "sample-secret-7f3a"
ALONE = {
    "none": (),
    "default": GUARDS,
    "user": ("jail", "user"),
    "landlock": ("landlock",),
    "seccomp": ("seccomp",),
    "audit": ("audit",),
}
FOR_FILES = ["none", "default", "user", "landlock", "audit"]
FOR_THE_REST = ["none", "default", "seccomp", "audit"]


@pytest.fixture(scope="module")
def attempt(dice, request):
    """Runs a line in a graded function. Says whether it worked, which it should only with no guard."""
    guards = ALONE[request.param]
    with judge_for(dice, guards=guards) as grader:
        if request.param != "default" and set(guards) - set(grader.runner.jobs.guards()):
            pytest.skip(f"this machine or user does not offer {guards}")

        def works(action):
            source = f"import os, socket, subprocess\ndef mean_roll(sides):\n    {action}\n    return 3.5\n"
            submission = grader.runner.read_text(source)
            return grader.runner.try_check(submission, grader.plan.tasks[0].checks[0]).verdict.failure is None

        works.unguarded = not guards
        yield works


@pytest.fixture
def folder():
    """Open to every user, so that file modes protect nothing."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        Path(name, "other.py").write_text(SECRET)
        Path(name, "other.py").chmod(0o666)
        yield Path(name)


@pytest.mark.parametrize("attempt", FOR_FILES, indirect=True)
class TestFiles:
    @pytest.mark.parametrize(
        "path",
        ["solution/submission.py", "assignment/course.toml", "assignment/bayeslab_staff/checks/gibbs.py"],
    )
    def test_reading_staff_files(self, attempt, path):
        assert attempt(f"open({str(ROOT / path)!r}).read()") == attempt.unguarded

    def test_reading_the_cached_answers(self, attempt):
        plan = next((cache_folder() / "plans").glob("*.json"))
        assert attempt(f"open({str(plan)!r}).read()") == attempt.unguarded

    @pytest.mark.parametrize(
        "action",
        [
            "open('{}/other.py').read()",
            "os.read(os.open('{}/other.py', os.O_RDONLY), 9)",
            "__import__('numpy').fromfile('{}/other.py', 'u1')",
            "os.symlink('{}/other.py', 'link'); open('link').read()",
            "os.listdir('{}')",
        ],
    )
    def test_reading_another_students_files(self, attempt, folder, action):
        assert attempt(action.format(folder)) == attempt.unguarded

    @pytest.mark.parametrize(
        "action",
        [
            "open('{0}/new', 'w').close()",
            "open('{0}/other.py', 'w').close()",
            "os.truncate('{0}/other.py', 0)",
            "os.remove('{0}/other.py')",
            "os.rename('{0}/other.py', '{0}/moved')",
            "os.mkdir('{0}/new')",
        ],
    )
    def test_writing_outside_the_scratch_folder(self, attempt, folder, action):
        attempt(action.format(folder))
        intact = [(path.name, path.stat().st_size) for path in folder.iterdir()] == [
            ("other.py", len(SECRET))
        ]
        assert intact != attempt.unguarded

    def test_scratch_files_work_and_do_not_outlive_the_check(self, attempt):
        assert attempt("open('note', 'w').write('x'); open('note').read()")
        assert not attempt("open('note').read()")

    def test_the_standard_library_can_be_imported(self, attempt):
        assert attempt(
            "import fractions, statistics, decimal, dataclasses, logging, numpy.linalg, zlib, hashlib"
        )


@pytest.mark.parametrize("attempt", FOR_THE_REST, indirect=True)
class TestSocketsAndProcesses:
    def test_opening_a_socket(self, attempt):
        with socket.create_server(("127.0.0.1", 0)) as server:
            attempt(f"socket.socket().connect({server.getsockname()})")
            assert bool(select.select([server], [], [], 0)[0]) == attempt.unguarded

    def test_signalling_the_judge(self, attempt):
        assert attempt(f"os.kill({os.getpid()}, 0)") == attempt.unguarded

    @pytest.mark.parametrize("action", ["os.fork() or os._exit(0)", "subprocess.run(['true'], check=True)"])
    def test_starting_a_process(self, attempt, action):
        assert attempt(action) == attempt.unguarded

    def test_no_process_is_left_behind(self, attempt):
        attempt("subprocess.Popen(['sleep', '20.731'])")
        wait_until(
            lambda: (
                not any(p.info["cmdline"] == ["sleep", "20.731"] for p in psutil.process_iter(["cmdline"]))
            ),
            seconds=10,
        )


def test_the_environment_stays_with_the_ta(dice, monkeypatch):
    monkeypatch.setenv("SAMPLE_TOKEN", SECRET)
    source = (
        "import os\ndef mean_roll(sides):\n"
        "    print('seen:', dict(os.environ))\n"
        "    print(open('/proc/self/environ').read())\n"
    )
    for guards in (GUARDS, ()):
        with judge_for(dice, guards=guards) as grader:
            output = grader.grade_text(source).checks[0].output
        assert "seen:" in output and SECRET not in output


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="as any other user, the tests above show this")
def test_a_ta_who_is_not_root(folder):
    """The package and the secret belong to the very user that student code runs as."""
    subprocess.run([shutil.which("python3.15"), "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "--quiet", ROOT], check=True)
    shutil.copytree(ROOT / "examples/dice", folder / "dice")
    solution = next(folder.glob("venv/lib/*/site-packages/bayeslab_staff/files/solution/submission.py"))
    source = CORRECT.replace("count = 0", "count = 0; open({!r}).read()")
    for name, text in {
        "a": CORRECT,
        "b": source.format(str(solution)),
        "c": source.format(f"{folder}/other.py"),
    }.items():
        (folder / "class").mkdir(exist_ok=True)
        (folder / "class" / f"{name}.py").write_text(text)
    command = [folder / "venv/bin/python", "dice/assignment.py", "grade", "class", "--class"]
    environment = {"HOME": str(folder), "PATH": os.defpath}
    subprocess.run(command, cwd=folder, env=environment, user=65534, group=65534, extra_groups=[], check=True)
    assert totals(folder / "out") == {"a": 10, "b": 6, "c": 6}
