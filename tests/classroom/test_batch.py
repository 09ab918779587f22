"""A class from download to gradebook, and what a second run, a kill or a mishap does to it."""

import json
import os
import re
import shutil
import signal

import psutil
import pytest

from gradekit.classroom.batch.run import grade_class, grade_one
from gradekit.grading.judge import Judge
from gradekit.grading.upload import files_at
from gradekit.model.errors import UsageError
from gradekit.model.grade import Grade
from sample_exports import LAYOUTS, export, metadata_entry, write_folder, write_zip
from sample_runs import (
    KINDS,
    SOLUTION,
    WRONG_MEAN,
    finished,
    gradebook,
    mixed,
    running,
    start,
    totals,
    wait_until,
    with_settings,
)


@pytest.fixture(scope="module")
def first_run(dice, tmp_path_factory):
    root = tmp_path_factory.mktemp("first")
    grade_class(dice, write_folder(root / "class", {"s1.py": SOLUTION, "s2.py": WRONG_MEAN}), root / "out")
    return root


@pytest.fixture
def graded(first_run, tmp_path, capsys):
    """A class of two that has been graded once."""
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)
    capsys.readouterr()
    return tmp_path / "class", tmp_path / "out"


@pytest.fixture(scope="module")
def alone(dice_grader, tmp_path_factory):
    folders = [write_folder(tmp_path_factory.mktemp("alone"), kind) for kind in KINDS]
    return [dice_grader.grade(files_at(folder)).score for folder in folders]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_class_gets_the_scores_of_grading_each_alone(dice, alone, tmp_path, layout):
    grade_class(
        dice, write_zip(tmp_path / "export.zip", export(layout, mixed(len(KINDS)))), out := tmp_path / "out"
    )
    assert list(totals(out).values()) == alone
    assert len(set(alone)) > 3
    for id, total in totals(out).items():
        assert json.loads((out / f"students/{id}/results.json").read_text())["score"] == total
    assert "no Python file" in gradebook(out)["7"]["notes"]


def test_a_second_run_grades_what_changed_and_says_what_moved(dice, graded, capsys):
    submissions, out = graded
    grade_class(dice, submissions, out)
    assert re.search("0 to grade, 2 unchanged.*No score moved", capsys.readouterr().out, re.DOTALL)

    write_folder(submissions, {"s2.py": SOLUTION, "s3/": ""})
    (submissions / "s1.py").unlink()
    (out / "students/s2/mine.txt").write_text("mine")
    grade_class(dice, submissions, out)
    assert re.search(r"s2 +7 +-> 10\n +s3 +new +-> 0\n +s1 +10 +-> removed", capsys.readouterr().out)
    assert sorted(os.listdir(out / "students")) == ["s2", "s3"]
    assert gradebook(out)["s3"]["notes"] == "The folder is empty."
    assert (out / "students/s2/mine.txt").read_text() == "mine"


def test_a_change_of_points_regrades(dice, graded, tmp_path):
    grade_class(with_settings(dice, tmp_path, lambda text: text.replace("ways = 4", "ways = 14")), *graded)
    assert totals(graded[1]) == {"s1": 20, "s2": 17}


def test_a_damaged_store_is_graded_again(dice, graded, capsys):
    cut, other_format = (graded[1] / ".gradekit/grades").iterdir()
    cut.write_text("{")
    other_format.write_text(other_format.read_text().replace('"format": 1', '"format": 0'))
    grade_class(dice, *graded, jobs=1)
    assert "2 to grade" in capsys.readouterr().out
    assert totals(graded[1]) == {"s1": 10, "s2": 7}


def test_adjustments_keep_applying_and_are_never_written(dice, graded, tmp_path):
    submissions, out = graded
    write_folder(out, {"adjustments.csv": "id,points\ns1,-1\n"})
    grade_class(dice, submissions, out)
    assert totals(out) == {"s1": 9, "s2": 7}

    sheet = (
        write_folder(submissions, {"sheet.csv": "id;points;comment\ns2;1,5;Sample comment\n"}) / "sheet.csv"
    )
    grade_class(dice, submissions, out, adjustments=sheet)
    grade_class(dice, submissions, out)
    assert totals(out) == {"s1": 10, "s2": 8.5}
    assert "Sample comment" in (out / "students/s2/feedback.html").read_text()
    assert (out / "adjustments.csv").read_text() == "id,points\ns1,-1\n"

    sheet.unlink()
    with pytest.raises(UsageError, match="no longer there"):
        grade_class(dice, submissions, out)


def test_an_unknown_student_stops_the_run_before_grading(dice, graded, tmp_path):
    write_folder(tmp_path, {"sheet.csv": "id,points\ns9,1\n"})
    with pytest.raises(UsageError, match="row 2"):
        grade_class(dice, graded[0], tmp_path / "new", adjustments=tmp_path / "sheet.csv")
    assert finished(tmp_path / "new") == 0


def test_a_run_that_would_drop_most_of_a_class_writes_nothing(dice, graded, tmp_path):
    out, other = graded[1], write_folder(tmp_path / "other", {"late.py": SOLUTION})
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    with pytest.raises(UsageError, match="would drop 2"):
        grade_class(dice, other, out)
    assert before == {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    grade_class(dice, other, out, replace_class=True)
    assert totals(out) == {"late": 10}


def test_a_sample_class_gives_way_to_a_real_one(dice, graded, tmp_path):
    sample = write_folder(tmp_path / "sample", {"a.py": ""})
    grade_class(dice, sample, out := tmp_path / "new", sample=True)
    grade_class(dice, graded[0], out)
    with pytest.raises(UsageError, match="would drop"):
        grade_class(dice, sample, out, sample=True)


def test_an_output_folder_of_format_1_opens(dice, graded, capsys):
    submissions, out = graded
    state = {"format": 1, "totals": {"s1": 10, "s2": 6}, "adjustments": "mine.csv"}
    (out / ".gradekit/class.json").unlink()
    write_folder(out, {".gradekit/last-run.json": json.dumps(state), "mine.csv": "id,points\ns1,-1\n"})
    grade_class(dice, submissions, out)
    assert re.search(r"s1 +10 +-> 9\n +s2 +6 +-> 7", capsys.readouterr().out)


def test_points_that_give_far_more_than_the_maximum_stop_the_run(dice, graded):
    submissions, out = graded
    write_folder(out, {"adjustments.csv": "id,points\ns1,1\ns2,9\n"})
    with pytest.raises(UsageError, match=r"row 3: \+9 points would give s2 a total of 16"):
        grade_class(dice, submissions, out)
    assert totals(out) == {"s1": 10, "s2": 7}


def test_a_total_below_gradescopes_waits_for_an_explanation(dice, tmp_path, capsys):
    late = "\n[late]\npercent_per_day = 10\ndue = 2026-03-01T12:00:00Z\n"
    assignment = with_settings(dice, tmp_path, lambda text: text + late)
    scores = {1: "10.0", 2: "8.0", 3: "0.0", 4: "9.5"}
    metadata = "".join(
        metadata_entry(n, [n], "2026-03-03 01:00:00 Z").replace("7.0", score) for n, score in scores.items()
    )
    files = {f"submission_{n}/a.py": SOLUTION for n in scores}
    path, out = (
        write_zip(tmp_path / "a.zip", {"submission_metadata.yml": metadata, **files}),
        tmp_path / "out",
    )

    def uploaded(sheet="id,points\n", **options):
        grade_class(assignment, path, write_folder(out, {"adjustments.csv": sheet}), **options)
        return [n for n in scores if f"sample{n}@" in (out / "canvas.csv").read_text()]

    assert uploaded() == [2, 3]
    notes = [row["notes"] for row in gradebook(out).values()]
    assert "gave 10; likely cause: an extension" in notes[0] and not notes[1] and "timed out" in notes[2]
    assert "lower than Gradescope's: 1, 4" in capsys.readouterr().out
    assert uploaded("id,extension_days,points\n1,1,\n2,,-1\n") == [2, 3]
    assert uploaded("id,extension_days,accept_lower\n1,2,\n4,,yes\n") == [1, 2, 3, 4]
    assert uploaded(accept_lower=True) == [1, 2, 3, 4]


def test_a_late_group_with_one_extension(dice, tmp_path):
    late = "\n[late]\npercent_per_day = 10\ndue = 2026-03-01T12:00:00Z\n"
    metadata = metadata_entry(1, [1, 2], "2026-03-03 01:00:00 Z")
    path = write_zip(tmp_path / "a.zip", {"submission_metadata.yml": metadata, "submission_1/a.py": SOLUTION})
    out = write_folder(tmp_path / "out", {"adjustments.csv": "email,extension_days\nsample2@example.edu,1\n"})
    grade_class(with_settings(dice, tmp_path, lambda text: text + late), path, out)
    assert totals(out) == {"1": 8, "2": 9}


@pytest.mark.parametrize("name", ["grades.csv", "index.html", "students", "students/s1/feedback.html"])
def test_files_of_others_are_never_replaced(dice, graded, tmp_path, name):
    out = write_folder(tmp_path / "theirs", {name: "theirs"})
    with pytest.raises(UsageError, match="not written by the grader"):
        grade_class(dice, graded[0], out)
    assert (out / name).read_text() == "theirs"
    assert not (out / ".gradekit/grades").exists()


def test_an_edited_report_is_kept(dice, graded, capsys):
    (graded[1] / "grades.csv").write_text("my edits")
    grade_class(dice, *graded)
    (copy,) = graded[1].glob("grades.edited-*.csv")
    assert (copy.read_text(), totals(graded[1])) == ("my edits", {"s1": 10, "s2": 7})
    assert copy.name in capsys.readouterr().out


def test_output_inside_the_submissions(dice, graded):
    submissions, out = graded
    grade_class(dice, submissions, inside := out.rename(submissions / "out"))
    assert list(totals(inside)) == ["s1", "s2"]
    write_folder(submissions, {"s3/submission.py": SOLUTION})
    for bad in (submissions, submissions / "s3", submissions / "s1.py"):
        with pytest.raises(UsageError, match="output folder"):
            grade_class(dice, submissions, bad)


@pytest.mark.parametrize("mishap", ["fault", "death"])
def test_a_failure_of_the_grader_is_blank_and_tried_again(dice, graded, monkeypatch, mishap):
    submissions, out = graded
    write_folder(submissions, {"s3.py": SOLUTION, "s4.py": SOLUTION})
    grade = Judge.grade

    def failing(self, files, **options):
        if files[0].name != "s3.py":
            return grade(self, files, **options)
        return Grade((), fault="sample fault") if mishap == "fault" else os.kill(os.getpid(), signal.SIGKILL)

    with monkeypatch.context() as patch, pytest.raises(UsageError, match="failed on 1 of 4"):
        patch.setattr(Judge, "grade", failing)
        grade_class(dice, submissions, out, jobs=1)
    assert totals(out) == {"s1": 10, "s2": 7, "s3": None, "s4": 10}
    assert "s3" not in (out / "canvas.csv").read_text()
    grade_class(dice, submissions, out)
    assert totals(out)["s3"] == 10


def test_a_grader_that_cannot_start_stops_the_run_in_one_line(dice, graded, tmp_path, monkeypatch):
    monkeypatch.setattr(Judge, "__init__", lambda *args, **options: 1 / 0)
    with pytest.raises(UsageError, match=r"cannot go on.*ZeroDivisionError"):
        grade_class(dice, graded[0], tmp_path / "new")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_loses_nothing_and_leaves_nothing_running(dice, alone, tmp_path, capsys, how):
    sleeper = {"submission.py": SOLUTION.replace("return sum(", "__import__('time').sleep(60) or sum(")}
    submissions = write_folder(tmp_path / "class", export("plain", [*mixed(3), sleeper]))
    with start(submissions, out := tmp_path / "out", "--jobs", "1") as run:
        try:
            wait_until(lambda: finished(out) == 3 or run.poll() is not None)
            with pytest.raises(UsageError, match="another run"):
                grade_class(dice, submissions, out)
            family = psutil.Process(run.pid).children(recursive=True)
            (os.killpg if how == signal.SIGINT else os.kill)(run.pid, how)
            assert "Traceback" not in run.communicate(timeout=10)[0]
        finally:
            run.kill()
    assert run.returncode != 0 and family
    wait_until(lambda: not running(family), seconds=5)

    write_folder(submissions, {"4/submission.py": SOLUTION})
    grade_class(dice, submissions, out)
    assert "1 to grade, 3 unchanged" in capsys.readouterr().out
    assert list(totals(out).values()) == [*alone[:3], 10]


def test_one_submission(dice, graded, capsys):
    submissions, out = graded
    grade_one(dice, submissions / "s2.py", out)
    printed = capsys.readouterr().out
    assert re.search(r"mean_roll +0 +of 3", printed) and "mean_roll(6)" in printed
    assert json.loads((out / "results.json").read_text())["score"] == 7
    assert (out / "feedback.html").exists() and finished(out) == 2

    with pytest.raises(UsageError, match="no such file"):
        grade_one(dice, submissions / "absent.py", out)
    with pytest.raises(UsageError, match="not written by the grader"):
        grade_one(dice, submissions / "s2.py", write_folder(out / "theirs", {"results.json": "theirs"}))
