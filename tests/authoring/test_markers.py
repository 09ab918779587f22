import ast
import subprocess
import sys

import pytest

from bayeslab_staff.paths import ROOT, SOLUTION
from gradekit.authoring.markers import starter_source, unmarked_source
from gradekit.model.errors import UsageError

HELPER = "# BEGIN SOLUTION\ndef _helper():\n    return 1\n"
FIRST, SECOND = "def first():\n    pass\n", "def second():\n    pass\n"


def test_a_region_in_a_function_becomes_a_stub():
    solution = (
        "class A:\n    def f(self):\n        # BEGIN SOLUTION\n        return 1\n        # END SOLUTION\n"
    )
    assert starter_source(solution) == "class A:\n    def f(self):\n        raise NotImplementedError\n"


def test_a_stub_does_not_depend_on_what_ends_its_region():
    solution = "def f():\n    x = 1\n    # BEGIN SOLUTION\n    return x\n\n    # why\n    # END SOLUTION\n"
    assert starter_source(solution) == "def f():\n    x = 1\n    raise NotImplementedError\n"


def test_a_private_method_vanishes():
    method = "    # BEGIN SOLUTION\n    def _g(self):\n        pass\n\n    # END SOLUTION\n"
    kept = "    def f(self):\n        pass\n"
    assert starter_source(f"class A:\n{kept}\n{method}") == f"class A:\n{kept}"


@pytest.mark.parametrize(
    ("solution", "starter"),
    [
        (f"{FIRST}\n\n{HELPER}\n\n# END SOLUTION\n{SECOND}", f"{FIRST}\n\n{SECOND}"),
        (f"{FIRST}\n\n{HELPER}# END SOLUTION\n\n\n{SECOND}", f"{FIRST}\n\n{SECOND}"),
        (f"{HELPER}# END SOLUTION\n\n\n{FIRST}", FIRST),
        (f"{FIRST}\n\n{HELPER}\n\n# END SOLUTION\n", FIRST),
        ("import a\n# BEGIN SOLUTION\nimport b\n# END SOLUTION\nimport c\n", "import a\nimport c\n"),
    ],
    ids=["gap inside", "gap outside", "first", "last", "import"],
)
def test_a_top_level_region_vanishes_and_leaves_the_usual_gap(solution, starter):
    assert starter_source(solution) == starter


def test_a_marker_in_a_string_is_only_text():
    solution = 'HELP = """\n# BEGIN SOLUTION\n"""\n'
    assert starter_source(solution) == solution


@pytest.mark.parametrize(
    ("solution", "message"),
    [
        ("x = 1\n# BEGIN SOLUTION\ny = 2\n", "line 2: .* no # END"),
        ("x = 1\n\n# END SOLUTION\n", "line 3: .* no # BEGIN"),
        ("# BEGIN SOLUTION\n# BEGIN SOLUTION\n# END SOLUTION\n# END SOLUTION\n", "line 2: .* on line 1"),
        ("def f():\n    # BEGIN SOLUTION\n    pass\n# END SOLUTION\n", "line 4: .* not indented"),
        ("# begin solution\nsecret = 1\n# end solution\n", "line 1: a marker is exactly"),
        ("secret = 1  # BEGIN SOLUTION\n# END SOLUTION\n", "line 1: a marker is exactly"),
        ("x = 1\ndef f(:\n", "line 2: "),
    ],
)
def test_bad_markers_name_their_line(solution, message):
    with pytest.raises(UsageError, match=message):
        starter_source(solution)


def test_unmarking_keeps_all_the_code():
    solution = SOLUTION.read_text("utf-8")
    unmarked = unmarked_source(solution)
    assert "SOLUTION" not in unmarked
    assert ast.dump(ast.parse(unmarked)) == ast.dump(ast.parse(solution))


def test_the_real_starter_holds_only_public_stubs():
    starter = ast.parse(starter_source(SOLUTION.read_text("utf-8")))
    functions = [node for node in ast.walk(starter) if isinstance(node, ast.FunctionDef)]
    assert functions
    for function in functions:
        assert not function.name.startswith("_")
        assert [ast.unparse(statement) for statement in function.body[1:]] == ["raise NotImplementedError"]


def test_the_real_starter_is_formatted():
    starter = starter_source(SOLUTION.read_text("utf-8"))
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", "starter/submission.py"]
    assert subprocess.check_output(command, input=starter, text=True, cwd=ROOT) == starter
