"""What an assignment that is not about Bayesian networks needs of the engine."""

import re
import runpy
import sys
import textwrap
import zipfile
from dataclasses import replace

import pytest

from gradekit.authoring.building import build_plan
from gradekit.authoring.fingerprint import plan_fingerprint
from gradekit.authoring.judges import judge_for
from gradekit.bundles.contents import student_files
from gradekit.model.errors import UsageError
from sample_assignments import command, written
from sample_sources import lost, said

SOLUTION = """
    def ordered(items, reverse=False):
        items.sort(reverse=reverse)
    def take(items):
        return items.pop()
    def pop(queue):
        return queue.pop(0)
    def slope(f, x):
        return (f(x + 1e-6) - f(x - 1e-6)) / 2e-6
    def factorial(n, *, start=1):
        if n < 0:
            raise KeyError("there is none")
        return start if n == 0 else n * factorial(n - 1, start=start)
"""
CHECKS = """
    ordered, take = Task("ordered", in_place=True), Task("take", in_place=True)
    factorial, pop, slope = Task("factorial"), Task("pop", in_place="required"), Task("slope")
    POWER = 3
    def cube(x):
        return x**POWER
    pop.public(title="a")(lambda rng: [pop([1, 2])])
    slope.public(title="a")(lambda rng: [(slope(np.sin, 0), Close(1)), (slope(f=cube, x=2), Close(12))])
    ordered.public(title="a")(lambda rng: [ordered([2, 3, 1], reverse=True)])
    take.public(title="a")(lambda rng: [take([1, 2], repeat=3)])
    factorial.public(title="a")(lambda rng: [factorial(25, start=2), factorial(-1, repeat=3)])
    factorial.public(title="b")(lambda rng: [factorial(n=3, repeat=5)])
"""


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    with judge_for(written(tmp_path_factory.mktemp("sample"), SOLUTION, CHECKS)) as judge:
        yield judge


@pytest.mark.parametrize(
    ("code", "loses", "message"),
    [
        ("", "", ""),
        ("def pop(queue): return queue[0]", "pop", "found (1, [1, 2])"),
        ("def slope(f, x): return 1", "slope", "def cube(x):"),
        ("def take(items): return items[-1]", "", ""),
        (
            "def ordered(items, reverse): return sorted(items, reverse=reverse)",
            "ordered",
            "argument 1 after the call",
        ),
        (
            "def ordered(items, backwards): items.sort(reverse=backwards)",
            "ordered",
            "[2, 3, 1], reverse=True",
        ),
        (
            "def factorial(n, start=1, f=factorial): return abs(n) and f(abs(n), start=start) or start",
            "factorial",
            "KeyError",
        ),
        ("seen = []\ndef take(items):\n    seen.append(1)\n    return 2 * (len(seen) < 3)", "take", "call 3"),
    ],
)
def test_keywords_changed_arguments_and_repeats(judge, code, loses, message):
    grade = judge.grade_text(f"{judge.plan.solution}\n{code}\n")
    assert lost(grade) == set(loses.split()) and message in said(grade)


@pytest.mark.parametrize(
    ("body", "case", "cause"),
    [
        ("x.clear()", "f([1])", "in_place=True"),
        ("return x[5]", "f([1])", "the solution fails on it: IndexError"),
        ("return x", "f(1, 2)", "the solution fails on it: TypeError"),
        ("return x.random()", "f(RNG)", "varies. Expect like_solution"),
        ("return object()", "f(1)", "not plain data"),
        ("return x", "f([object()])", "needs an Adapter"),
        ("return x", "f(lambda: 1)", "with def"),
        ("return x", "f(rng)", "pass RNG"),
        ("return x", "(f(1), outcomes({0: 0.5, 1: 0.5}))", "a constant would pass"),
        ("return x * repeat", "f(1, repeat=3)", "by position"),
        ("return x", "(f(1), 1)", "is no expectation"),
        ("return x", "1", "where a call"),
        ("return x", "(f(1), like_solution())", "repeat=100"),
        ("return x", "(f(1, repeat=200), like_solution)", "brackets"),
        ("return x", "(f(1, repeat=200), outcomes({1: 1}, 100))", "100 trials"),
        ("return x", "(f(1, repeat=200), outcomes({1: 0.5}))", "sum to 0.5"),
    ],
)
def test_a_slip_in_a_check_is_named(tmp_path, body, case, cause):
    checks = f'f = Task("f")\nf.public(title="First")(lambda rng: [{case}])'
    assignment = written(
        tmp_path,
        f"def f(x, *, repeat=1):\n    {body}\n" if "repeat" in body else f"def f(x):\n    {body}\n",
        checks,
    )
    with pytest.raises(UsageError, match=f"'First' of f: .*{cause}"):
        build_plan(assignment, assignment.course())


def test_a_task_that_an_empty_function_would_pass_is_refused(tmp_path):
    assignment = written(
        tmp_path, "def f(x):\n    print(x)\n", 'f = Task("f")\nf.public(title="a")(lambda _: f(1))'
    )
    with pytest.raises(UsageError, match="returns nothing"):
        build_plan(assignment, assignment.course())


def test_a_staff_package_may_hold_a_plain_class(tmp_path, near):
    (tmp_path / "near.py").write_text(
        "from gradekit import *\nclass One(Expectation):\n"
        "    def compare(self, value):\n        return value == 1"
    )
    checks = 'from near import *\nclass Two(One): pass\nf = Task("f")\n'
    checks += 'f.hidden(title="a")(lambda _: [(f(1), One()), (f(1), Two())])'
    with judge_for(
        written(tmp_path, "def f(x):\n    return x\n", checks, "staff_packages=['near']")
    ) as judge:
        assert [judge.grade_text(f"def f(x): return {n}").score for n in (1, 2)] == [1, 0]


@pytest.mark.parametrize("expected", ["Equal(wanted)", "Near()", "outcomes({wanted: 1})"])
def test_a_change_to_a_file_that_a_check_reads_is_noticed(tmp_path, expected):
    checks = f"""
        wanted = int(Path(__file__).with_name("wanted.txt").read_text())
        class Near(Expectation):
            def compare(self, value):
                assert value == wanted
        f = Task("f")
        f.public(title="a")(lambda rng: [(f(1), {expected})])
    """
    (tmp_path / "wanted.txt").write_text("1")
    before = plan_fingerprint(written(tmp_path, "def f(x):\n    return x\n", checks))
    for wanted in "12":
        (tmp_path / "wanted.txt").write_text(wanted)
        after = plan_fingerprint(runpy.run_path(str(tmp_path / "assignment.py"))["ASSIGNMENT"])
        assert (after == before) == (wanted == "1")


OWN = """
    import re
    from dataclasses import dataclass
    from near import is_near

    LIMIT, ANSWERS = 0.5, "SECRET"
    DIGITS = re.compile("[0-9]")

    @dataclass(frozen=True)
    class Root(Expectation):  # SECRET
        square: float
        test: object

        def compare(self, value):
            ANSWERS = value**2
            if not DIGITS.match(str(value)) or not self.test(ANSWERS, self.square, LIMIT):
                raise Mismatch("its square is too far off", "Square it to see.")

    class OnlyHidden(Expectation):
        def __init__(self, answer):
            self.answer = answer

        def compare(self, value):
            assert abs(value - self.answer) < 0.01, "SECRET"

    root = Task("root")
    root.public(title="a")(lambda rng: [(root(2), Root(2, is_near))])
    root.hidden(title="SECRET")(lambda rng: [(root(77), OnlyHidden)])
"""
ROOT = """
    import scipy
    def root(x):
        from scipy.stats import norm
        return scipy.optimize.brentq(lambda r: r * r - x, 0, x) + norm.ppf(0.5)
"""


@pytest.fixture
def near(tmp_path, monkeypatch):
    (tmp_path / "near.py").write_text(
        "OTHER = 'SECRET'\ndef is_near(a, b, limit):\n    return abs(a - b) < limit\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("near", None)


@pytest.mark.slow
def test_an_own_expectation_and_scipy_reach_both_zips_and_nothing_else_does(tmp_path, near):
    written(tmp_path, ROOT, OWN, "libraries=['scipy']")
    printed = command(tmp_path, "dist")  # which runs the solution from each zip
    assert "students can read them: DIGITS, LIMIT, Root, is_near." in printed
    with zipfile.ZipFile(tmp_path / "dist/student.zip") as kit:
        assert b"class Root" in kit.read("sample-student/public_checks.json")
        assert b"scipy==" in kit.read("sample-student/requirements.txt")
        assert [
            name for name in kit.namelist() if re.search(b"SECRET|OnlyHidden|brentq", kit.read(name))
        ] == []
    with zipfile.ZipFile(tmp_path / "dist/autograder.zip") as bundle:
        assert b"scipy==" in bundle.read("requirements.txt")


def test_an_own_expectation_explains_and_survives_any_result(tmp_path, near):
    with judge_for(written(tmp_path, "def root(x):\n    return x**0.5\n", OWN)) as judge:
        for result, message in (("x", "Hint: Square it"), ("None", "of the form"), ("[x]", "of the form")):
            grade = judge.grade_text(f"def root(x):\n    return {result}")
            assert grade.score == 0 and lost(grade) and message in said(grade)
        assert "no module 'scipy'" in said(judge.grade_text(textwrap.dedent(ROOT)))


def test_a_public_expectation_may_not_carry_the_solution(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    checks = """
        from solution import f as right
        class Same(Expectation):
            def compare(self, value):
                assert value == right(1)
        f = Task("f")
        f.public(title="a")(lambda rng: [(f(1), Same())])
    """
    assignment = written(tmp_path, "def f(x):\n    return x\n", checks)
    try:
        with pytest.raises(UsageError, match="would give answers away"):
            build_plan(assignment, assignment.course())
    finally:
        del sys.modules["solution"]


def test_a_public_module_gives_students_nothing_that_lies_beside_it(tmp_path, near):
    checks = 'f = Task("f")\nf.public(title="a")(lambda rng: [f(1)])'
    solution = "import near\ndef f(x):\n    return near.is_near(x, 1, 1)\n"
    assignment = written(tmp_path, solution, checks, "public_packages=['near']")
    with judge_for(assignment) as judge:
        assert judge.grade_text(solution).score == 1
        assert judge.grade_text(f"exec(open({str(assignment.solution)!r}).read())").score == 0
        names = {name.partition("/")[2] for name in student_files(assignment, judge)}
    assert "near.py" in names and not names & {"solution.py", "assignment.py", "course.toml"}
    with pytest.raises(UsageError, match="students get all of solution"):
        build_plan(replace(assignment, public_packages=["solution"]), assignment.course())


def test_a_library_that_is_not_installed_is_named(dice):
    with pytest.raises(UsageError, match="'scikit-learn', which cannot be imported"):
        build_plan(replace(dice, libraries=["scikit-learn"]), dice.course())
