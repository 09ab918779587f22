"""A regrade runs only what an edit affects, and comes to just what a run from nothing does."""

import random
import runpy
import shutil

import pytest

from gradekit.authoring import fingerprint
from gradekit.classroom.batch.run import grade_class
from gradekit.isolation.jobs import Jobs
from sample_exports import write_folder
from sample_runs import DICE, SOLUTION, WRONG_MEAN, totals

ON_MEAN = SOLUTION.replace(
    "return sum(", "return 0 * mean_roll(2) // 1 if total < 0 else int(2 * mean_roll(1)) - 2 + sum("
)
CLASS = {
    "right.py": SOLUTION,
    "known.py": WRONG_MEAN,
    "lower.py": SOLUTION.replace("max(rng", "min(rng"),
    "stand-in.py": ON_MEAN.replace("(sides + 1) / 2", "sides / 2"),
    "exits.py": SOLUTION.replace("return sum(", "__import__('os')._exit(0) or sum("),
    "scratch.py": f"{SOLUTION}\nimport os\nLIMIT = os._exit(0)\ndef ways(total, sides):\n    return LIMIT",
    "stub.py": SOLUTION.partition("def roll_best")[0],
    "two/a.py": WRONG_MEAN,
    "two/b.py": SOLUTION.replace("1 <= total", "2 <= total"),
}
NEW_CHECK = '@{}.{}()\ndef added(rng):\n    """Added"""\n    yield {}\n\n\nHERE = '
# Each is a file, its old and new text, and the tasks whose code has to run again.
EDITS = {
    "points": ("course.toml", "ways = 4", "ways = 1", set()),
    "the title": ("course.toml", '"Dice"', '"More dice"', set()),
    "a check's title": ("assignment.py", '"""Other dice"""', '"""Further dice"""', set()),
    "a weight": ("assignment.py", "@ways.hidden()\ndef every", "@ways.hidden(weight=3)\ndef every", set()),
    "an expectation": ("assignment.py", "atol=1e-9", "atol=0.6", set()),
    "a hint": ("mistakes.toml", 'hint = "', 'hint = "Think. ', set()),
    "a case": ("assignment.py", "(2, 7, 11)", "(2, 7, 8)", {"ways"}),
    "a public check": (
        "assignment.py",
        "HERE = ",
        NEW_CHECK.format("ways", "public", "ways(3, 2)"),
        {"ways"},
    ),
    "a random check": (
        "assignment.py",
        "HERE = ",
        NEW_CHECK.format("roll_best", "hidden", "roll_best(3, RNG, repeat=300), like_solution()"),
        {"roll_best"},
    ),
    "the seed": ("course.toml", "sample seed", "other seed", {"mean_roll", "ways", "roll_best"}),
}


@pytest.fixture(scope="module")
def first_run(dice, tmp_path_factory):
    root = tmp_path_factory.mktemp("first")
    shutil.copytree(DICE, root / "dice")
    grade_class(dice, write_folder(root / "class", CLASS), root / "out")
    return root


@pytest.fixture
def regrade(first_run, tmp_path, monkeypatch):
    """Makes the edits, grades, and returns the functions of students that were run."""
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(fingerprint, "LOADED_AT", float("inf"))  # each run reads the checks anew
    attempt, log = Jobs.attempt, tmp_path / "ran.txt"

    def logged(self, submission, check, *rest):
        if submission.memo:
            with log.open("a") as stream:
                print(check.function, file=stream)
        return attempt(self, submission, check, *rest)

    def regrade(*edits, out="out"):
        for file, old, new, _ in map(EDITS.get, edits):
            text = (tmp_path / "dice" / file).read_text()
            assert old in text
            (tmp_path / "dice" / file).write_text(text.replace(old, new))
        log.write_text("")
        grade_class(
            runpy.run_path(str(tmp_path / "dice/assignment.py"))["ASSIGNMENT"],
            tmp_path / "class",
            tmp_path / out,
        )
        return log.read_text().split()

    monkeypatch.setattr(Jobs, "attempt", logged)
    return regrade


def reports(out):
    return {
        path.relative_to(out): path.read_text() for path in (*out.glob("students/*/*"), out / "grades.csv")
    }


def test_only_what_an_edit_affects_is_run(regrade, tmp_path):
    before = totals(tmp_path / "out")
    assert regrade("the title", "a check's title", "a weight", "an expectation", "a hint") == []
    assert totals(tmp_path / "out")["known"] > before["known"]
    ran = regrade("a public check")
    assert set(ran) == {"ways"} and len(ran) < 3 * len(CLASS)
    assert set(regrade("a random check")) == {"roll_best"}
    regrade(out="anew")
    assert reports(tmp_path / "out") == reports(tmp_path / "anew")


def test_points_run_no_code_unless_they_make_another_file_the_best(regrade, tmp_path):
    shutil.rmtree(tmp_path / "class/two")
    assert regrade("points") == [] and totals(tmp_path / "out")["right"] == 7


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_after_any_sequence_of_edits_a_regrade_equals_a_run_from_nothing(
    regrade, tmp_path, monkeypatch, seed
):
    for number, edit in enumerate(random.Random(seed).sample(sorted(EDITS), len(EDITS))):
        ran = regrade(edit)
        assert set(ran) <= EDITS[edit][3] or edit in ("points", "a weight", "a public check"), edit
        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cache{number}"))
            regrade(out=f"anew{number}")
        assert reports(tmp_path / "out") == reports(tmp_path / f"anew{number}"), edit


def test_a_damaged_memo_or_other_limits_run_everything(regrade, tmp_path):
    for path in (tmp_path / "out/.gradekit/memos").iterdir():
        path.write_bytes(path.read_bytes()[:-9])
    everything = regrade("points")
    assert set(everything) == {"mean_roll", "ways", "roll_best"}
    with (tmp_path / "dice/course.toml").open("a") as stream:
        stream.write("limits.memory_mb = 200\n")
    assert sorted(regrade()) == sorted(everything)


def test_a_stub_gets_one_worker(dice, dice_grader, monkeypatch):
    attempt, ran = Jobs.attempt, []
    monkeypatch.setattr(
        Jobs,
        "attempt",
        lambda self, file, check, *rest: ran.append(check) or attempt(self, file, check, *rest),
    )
    grade = dice_grader.grade_text(dice.starter())
    assert len(ran) == 3 and all("not implemented yet" in check.output for check in grade.checks)
