"""student.zip, used as a student would use it."""

import ast
import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from bayeslab_staff.assignment import ASSIGNMENT
from gradekit.authoring.catalogue import mistakes_of
from gradekit.authoring.handout.ipynb import notebook
from gradekit.bundles.contents import student_files
from gradekit.bundles.dist import zipped
from gradekit.grading.upload import files_at
from gradekit.isolation.files import files_of, module_path
from gradekit.model.wire import freeze
from sample_answers import PLAIN_LOOPS

SOLUTION = ASSIGNMENT.full_answer()
UNIX_ONLY = {"fcntl", "grp", "landlock", "posix", "pty", "pwd", "pyseccomp", "resource", "termios", "tty"}
# Without site-packages' .pth files, so that the kit cannot fall back on this checkout.
ISOLATED = [sys.executable, "-S"]
LIBRARIES = {"PYTHONPATH": os.path.dirname(pytest.__path__[0]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


@pytest.fixture(scope="module")
def archive(grader):
    with zipfile.ZipFile(io.BytesIO(zipped(student_files(ASSIGNMENT, grader)))) as archive:
        yield archive


@pytest.fixture
def kit(archive, tmp_path):
    archive.extractall(tmp_path / "unpacked")
    (folder,) = (tmp_path / "unpacked").iterdir()
    return folder


def run(kit, *arguments, typed=""):
    return subprocess.run(
        [*ISOLATED, *arguments], cwd=kit, env=LIBRARIES, input=typed, capture_output=True, text=True
    )


def self_check(kit, source, *options, typed=""):
    (kit / "submission.py").write_text(source)
    return run(kit, "-m", "pytest", *options, typed=typed)


def leaks(files, grader):
    """The names of the files that hold the seed, a hidden check or a telling line of a correct answer."""
    given = ASSIGNMENT.starter()
    lines = (line.strip() for line in f"{SOLUTION}\n{PLAIN_LOOPS}".splitlines())
    secrets = {ASSIGNMENT.course().seed, "bayeslab_staff", "BEGIN SOLUTION"}
    secrets |= {line for line in lines if len(line) > 45 and line not in given and "import " not in line}
    for check in (check for task in grader.plan.tasks for check in task.checks if check.hidden):
        secrets |= {str(check.seed), json.dumps(check.title), freeze(check.cases)}
    secrets = {secret for secret in secrets if not secret.startswith("def ")}
    return {name for name, text in files.items() if any(secret in text for secret in secrets)}


def test_the_zip_leaks_nothing(archive, grader):
    files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert len(files) > 20 and not leaks(files, grader)


def test_the_kit_has_whole_folders_of_the_engine_and_its_two_commands(archive):
    engine = {name.partition("/gradekit/")[2] for name in archive.namelist() if "/gradekit/" in name}
    home = module_path("gradekit")
    files = [*files_of(home / "model"), *files_of(home / "runtime"), home / "__init__.py"]
    assert engine == {file.relative_to(home).as_posix() for file in files}
    assert b"```\npip install -r requirements.txt\npytest\n```" in archive.read("bayeslab-student/README.md")


def test_the_scan_finds_what_is_planted(grader):
    planted = {
        "seed": ASSIGNMENT.config.read_text(),
        "answer": "\n".join(SOLUTION.splitlines()[-2:]),
        "check": freeze(next(check for check in grader.plan.tasks[0].checks if check.hidden)),
        "notebook": notebook(ASSIGNMENT, solved=True),
    }
    assert leaks(planted, grader) == set(planted)


def test_the_kit_imports_only_what_it_lists_and_windows_has(grader):
    files = student_files(ASSIGNMENT, grader)
    imported = set()
    for text in (text for name, text in files.items() if name.endswith(".py")):
        tree = ast.parse(text)
        tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING")]
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    own = {re.sub(r"(/__init__)?\.py$", "", name).partition("/")[2].replace("/", ".") for name in files}
    listed = set(re.findall(r"^\w+", files["bayeslab-student/requirements.txt"], re.MULTILINE))
    outside = {name.partition(".")[0] for name in imported - own}
    assert "numpy" in outside and not outside - listed - (sys.stdlib_module_names - UNIX_ONLY)


def test_the_reference_passes_and_hears_of_hidden_checks(kit):
    done = self_check(kit, SOLUTION)
    assert done.returncode == 0, done.stdout
    assert re.search(r"Public checks: (\S+) of \1 points", done.stdout) and "Hidden checks" in done.stdout


def test_the_exact_judge_of_part_6_stays_out_of_the_kit(kit):
    assert "Contrast" not in (kit / "public_checks.json").read_text()
    done = self_check(kit, SOLUTION, "-k", "hard_for_gibbs")
    assert "1 passed" in done.stdout and "one more public result for hard_for_gibbs." in done.stdout


def test_the_starter_fails_and_k_picks_tasks(kit):
    done = run(kit, "-m", "pytest", "-k", "gibbs")
    assert done.returncode == 1 and "Public checks: 0 of" in done.stdout and " passed" not in done.stdout
    assert "gibbs_sweep is not implemented yet" in done.stdout and "marginalize" not in done.stdout


def test_pdb_stops_in_the_students_function(kit):
    source = PLAIN_LOOPS + "\ndef markov_blanket(net, name):\n    local = 6 * 7\n    return local / 0\n"
    done = self_check(kit, source, "-k", "markov_blanket", "--pdb", typed="p local + 1000\nq\n")
    assert "(Pdb) 1042" in done.stdout


NOISY = (
    PLAIN_LOOPS
    + """
def markov_blanket(net, name):
    print("asked about", name)
    local = 6 * 7
    breakpoint()
    return {*net.parents[name], *net.children[name]}
"""
)


def test_replay_runs_the_one_case_with_prints_and_a_breakpoint(kit):
    quiet = self_check(kit, NOISY.replace("breakpoint()", ""), "-k", "markov_blanket").stdout
    command = re.search("^Replay: python (.*)", quiet, re.MULTILINE)[1].split()
    in_notebook = re.search(r"^Replay: (replay\(.*)", quiet, re.MULTILINE)[1]
    call = re.search(r"^markov_blanket\(.*\n.*\n.*", quiet, re.MULTILINE)[0]
    (kit / "submission.py").write_text(NOISY)
    for arguments in (command, command[:2], ["-c", f"{NOISY}\nfrom bayeslab import replay\n{in_notebook}"]):
        printed = run(kit, *arguments, typed="p local + 1000\nc\n").stdout
        assert printed.count("asked about") == 1 and call in printed, printed
        assert printed.index("asked about") < printed.index("(Pdb) 1042") < printed.index(call)
    left = run(kit, *command, typed="q\n")
    assert "Traceback" not in left.stderr and "expected" not in left.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["select", "1"], 0, "  passed"),
        (["select"], 0, "Every public case of select passes"),
        (["select", "0"], 1, "numbered from 1 to"),
        (["selcet"], 1, "There is no task 'selcet'"),
        (["select", "--file", "submission.ipynb"], 1, "select is not implemented yet"),
    ],
)
def test_what_replay_says_otherwise(kit, arguments, code, said):
    (kit / "submission.py").write_text(PLAIN_LOOPS)
    done = run(kit, "replay.py", *arguments)
    assert done.returncode == code and said in done.stdout, done.stdout + done.stderr


def test_s_shows_the_prints_of_passing_code_too(kit):
    source = PLAIN_LOOPS + "\nright = joint\ndef joint(net):\n    print('joining')\n    return right(net)\n"
    assert "joining" not in self_check(kit, source, "-k", "2.2.1").stdout
    assert self_check(kit, source, "-k", "2.2.1", "-s").stdout.count("joining") > 10


def test_a_task_that_fails_through_another_gets_no_hint_of_its_own(kit):
    source = PLAIN_LOOPS + "\ndef joint_probability(net, assignment):\n    return 0.5\n"
    in_notebook = run(kit, "-c", f"{source}\nfrom bayeslab import check\ncheck('joint')").stdout
    for printed in (self_check(kit, source, "-k", "2.2.1").stdout, in_notebook):
        assert "calls your joint_probability, which fails" in printed and "Hint:" not in printed


def test_a_notebook_is_told_of_a_helper_that_two_failing_tasks_share(kit):
    source = PLAIN_LOOPS + "\ndef local_probability(*args):\n    return 0.5\nfrom bayeslab import check"
    printed = run(kit, "-c", f"{source}\ncheck('joint_probability', 'gibbs_conditional')").stdout
    assert "joint_probability and gibbs_conditional each call your local_probability" in printed


@pytest.mark.parametrize("task", ["select", "forward_sample", "markov_blanket"])
def test_the_messages_are_gradescopes(kit, grader_of, task):
    for mistake in (mistake for mistake in mistakes_of(ASSIGNMENT) if mistake.task == task):
        checks = grader_of(task).grade_text(mistake.source).checks
        if shown := [c.output for c in checks if c.task == task and not c.hidden and c.status == "failed"]:
            break
    printed = self_check(kit, mistake.source, "-k", task).stdout
    assert shown and all(output in printed for output in shown)


@pytest.mark.parametrize(
    ("code", "passes", "said"),
    [
        ("import psutil\nEMPTY = psutil.POSIX * 0", False, "the grader has no module 'psutil'"),
        (
            "from bayeslab import plots\nEMPTY = plots.draw and 0",
            False,
            "the grader has no module 'matplotlib'",
        ),
        ("EMPTY = 0\ndef rarely():\n    import yaml", True, "line 3 imports yaml, which the grader does not"),
        ("from util import EMPTY", True, "imports util.py: hand that in too"),
        (
            "def fill(x):\n    vars(__import__('sys').modules[__name__])[x] = 0\nfill('EMPTY')",
            True,
            "",
        ),
        ("EMPTY = []\nwhile not EMPTY:\n    len(EMPTY)", True, ""),
        ("import os, time\nEMPTY = []\nos._exit(len(EMPTY))\ntime.sleep(1000 + len(EMPTY))", True, ""),
        ("EMPTY = 0\nEMPTY = int(input()) + breakpoint()", True, ""),
    ],
)
def test_the_self_check_loads_a_file_as_the_grader_does(kit, code, passes, said):
    (kit / "util.py").write_text("EMPTY = 0")
    source = PLAIN_LOOPS.replace("set(net.parents[name])", "set(EMPTY or net.parents[name])")
    done = self_check(kit, f"{code}\n{source}", "-k", "markov_blanket")
    assert (done.returncode == 0) == passes and said in done.stdout, done.stdout


def test_check_reports_a_live_import_that_the_grader_lacks(kit):
    function = "def markov_blanket(net, name):\n    return psutil.POSIX\n"
    printed = run(
        kit, "-c", f"import psutil, yaml, bayeslab\n{function}bayeslab.check('markov_blanket')"
    ).stdout
    assert "markov_blanket uses psutil, which the grader does not have" in printed and "yaml" not in printed


def test_check_sees_the_live_definitions(kit):
    cells = [PLAIN_LOOPS, "from bayeslab import check", "check('gibbs_sweep')", "print('THEN')"]
    cells += ["def gibbs_sweep(net, assignment, free, rng): return dict(assignment)", "check('gibbs_sweep')"]
    before, after = run(kit, "-c", "\n".join(cells)).stdout.split("THEN")
    assert "passed: 4.3.1" in before and "FAILED" not in before and "FAILED: 4.3" in after


@pytest.mark.slow
@pytest.mark.parametrize("version", ["3.10", "3.13", "3.15"])
def test_a_fresh_environment_needs_only_the_two_commands(kit, tmp_path, version):
    subprocess.run([shutil.which(f"python{version}"), "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "-qr", "requirements.txt"], cwd=kit, check=True)
    (kit / "submission.py").write_text(SOLUTION)
    began = time.monotonic()
    done = subprocess.run([tmp_path / "venv/bin/pytest"], cwd=kit, capture_output=True, text=True)
    print(f"The first self-check took {time.monotonic() - began:.1f} s")
    assert done.returncode == 0 and "Hidden checks remain" in done.stdout, done.stdout


@pytest.mark.slow
def test_the_solved_notebook_runs_and_then_earns_what_the_file_does(kit, grader):
    path = kit / "submission.ipynb"
    path.write_text(notebook(ASSIGNMENT, solved=True))
    document = nbformat.read(path, as_version=4)
    NotebookClient(document, timeout=300, resources={"metadata": {"path": kit}}).execute()
    nbformat.write(document, path)
    outputs = [output for cell in document.cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "passed: 5.1.1" in printed and "FAILED" not in printed
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 7
    assert grader.grade(files_at(path)).score == grader.grade_text(SOLUTION).score == 105
