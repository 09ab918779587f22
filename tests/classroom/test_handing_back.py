"""Late batches, rosters, and the files that go back to a platform."""

import io
import re
import shutil
import zipfile
from dataclasses import replace

import pytest

from gradekit.classroom.batch.merging import all_handed_in, merged
from gradekit.classroom.batch.run import grade_class
from gradekit.classroom.downloads.exports import read_class
from gradekit.classroom.enrolment import read_enrolment
from gradekit.classroom.reports.hand_back import FeedbackZip
from gradekit.model.errors import UsageError
from sample_exports import LAYOUTS, export, metadata_entry, write_folder, write_zip
from sample_runs import SOLUTION, WRONG_MEAN, gradebook, table, totals, with_settings

NUMBERS = (1, 2, 3)
ROSTERS = {
    "canvas": "Student,ID,SIS User ID,SIS Login ID,Section,Dice (17)\n"
    + ",,,,,Manual Posting\n    Points Possible,,,,,10\n"
    + "".join(f'"Student {n}, Sample",{n},S{n},sample{n}@example.edu,A,\n' for n in NUMBERS)
    + '"Student, Test",99,,abcdef,A,\n',
    "gradescope": "First Name,Last Name,SID,Email,Total Score,Status\n"
    + "".join(f"Sample,Student {n},{n},sample{n}@example.edu,,Missing\n" for n in NUMBERS),
    "moodle": '"First name";Surname;"ID number";Institution;"Email address";"Course total (Real)"\n'
    + "".join(f"S\u00e1mple;Student {n};;;sample{n}@example.edu;-\n" for n in NUMBERS),
    "worksheet": 'Identifier,"Full name","Email address",Status,Grade\n'
    + "".join(f'"Participant {n}","Sample Student {n}",sample{n}@example.edu,,\n' for n in NUMBERS),
}


@pytest.fixture
def download(tmp_path):
    return lambda files: read_class(write_zip(tmp_path / "download.zip", files))


@pytest.fixture
def people(tmp_path):
    return lambda text: read_enrolment(write_folder(tmp_path, {"people.csv": text}) / "people.csv")


@pytest.mark.parametrize("roster", ROSTERS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_roster_names_who_is_missing_from_any_download(download, people, layout, roster):
    rows = download(export(layout, [{"a.py": ""}] * 2)).submissions
    if (layout, roster) in [("plain", "moodle")]:  # nothing there says who 1 and 2 are
        with pytest.raises(ValueError, match="2 of the 2 who handed in are not on this roster"):
            merged(rows, people(ROSTERS[roster]))
        return
    found = {
        row.student.email: row.is_absent for row in merged(rows, people(ROSTERS[roster])) if row.student.known
    }
    assert found == {"sample1@example.edu": False, "sample2@example.edu": False, "sample3@example.edu": True}


def test_nobody_gets_a_zero_for_work_that_may_be_theirs(download, people):
    namesakes = ROSTERS["moodle"].replace("Student 3", "Student 2")
    rows = merged(download(export("moodle", [{"a.py": ""}] * 2)).submissions, people(namesakes))
    assert [row.student.known for row in rows if row.is_absent] == [False, False]
    groups = download({"teama_1_901_a.py": "", "teamb_2_902_a.py": ""}).submissions
    assert [row.student.known for row in merged(groups, people(ROSTERS["canvas"])) if row.is_absent] == [
        False
    ]


def test_a_row_without_an_id_is_nobody(people):
    found = people(ROSTERS["canvas"].replace("Points Possible", "Puntos posibles") + "Three students")
    assert [each.canvas_id for each in found] == ["1", "2", "3"]


def test_a_file_that_is_no_roster(people):
    with pytest.raises(UsageError, match="found no header row"):
        people("id,points\n1,2\n")


def test_the_later_upload_counts_in_whichever_order_it_is_added(download):
    def gradescope(number, time):
        files = {
            "submission_metadata.yml": metadata_entry(number, [1], time),
            f"submission_{number}/a.py": "",
        }
        return download(files).submissions

    canvas = [download({f"sample_1_{n}_a.py": ""}).submissions for n in (901, 905)]
    for early, late in (
        canvas,
        [gradescope(1, "2026-03-01 10:00:00 Z"), gradescope(2, "2026-03-02 10:00:00 Z")],
    ):
        early, late = ([replace(each[0], upload=each[0].entry)] for each in (early, late))
        for first, second in ((early, late), (late, early)):
            (row,) = merged(all_handed_in(all_handed_in([], first, False), second, True), None)
            assert row.entry == late[0].entry and "replaces an earlier upload" in row.remarks[0]


def test_a_late_batch_joins_the_class_and_stays_when_its_download_is_gone(dice, tmp_path, capsys):
    first = write_zip(tmp_path / "first.zip", export("canvas", [{"a.py": WRONG_MEAN}] * 2))
    out = write_folder(
        tmp_path / "out", {"adjustments.csv": "id,days\n3,2\n4,1", "roster.csv": ROSTERS["canvas"]}
    )
    late = write_zip(tmp_path / "late.zip", {"studentsample2_LATE_2_9500_a.py": SOLUTION})
    with pytest.raises(UsageError, match="no class to add to"):
        grade_class(dice, late, out, add=True)
    grade_class(dice, first, out)
    assert totals(out) == {"1": 7, "2": 7, "3": 0} and "Nothing was handed in" in gradebook(out)["3"]["notes"]
    assert "handed in nothing yet: 3 (of 2 days), 4 (of 1 day)" in capsys.readouterr().out
    assert [row["ID"] for row in table(out / "canvas.csv")] == ["", "1", "2"]

    grade_class(dice, late, out, add=True)
    grade_class(dice, write_folder(tmp_path / "mail", {"Sample3@example.edu.py": SOLUTION}), out, add=True)
    assert totals(out) == {"1": 7, "2": 10, "3": 10}
    with pytest.raises(UsageError, match="came from a Canvas export"):
        grade_class(dice, write_zip(late, export("moodle", [{"a.py": ""}])), out, add=True)

    late.unlink()
    shutil.rmtree(tmp_path / "mail")
    grade_class(with_settings(dice, tmp_path, lambda text: text.replace("ways = 4", "ways = 5")), first, out)
    assert totals(out) == {"1": 8, "2": 11, "3": 11}
    assert [row["ID"] for row in table(out / "canvas.csv")] == ["", "1", "2", "3"]
    assert "attach it to: 3." in capsys.readouterr().out
    grade_class(dice, first, out, replace_class=True)
    assert totals(out) == {"1": 7, "2": 7, "3": 0}


def names_in_zip(roster):
    archive = FeedbackZip(roster.kind)
    for row in roster.submissions:
        archive.add(row, "page")
    return zipfile.ZipFile(io.BytesIO(archive.finish())).namelist()


def test_canvas_finds_the_user_and_the_attachment_in_each_name(download):
    names = [
        "sample_LATE_41_9001_a.py",
        "sample_LATE_41_9003_b.py",
        "team_1_4242_9004_a.py",
        "2024_43_9005_a.py",
        "typed_44_text.html",
    ]
    numbers = [
        [part for part in name.split("_") if part.isdigit()][:2]
        for name in names_in_zip(download(dict.fromkeys(names, "")))
    ]
    assert numbers == [["41", "9003"], ["43", "9005"], ["4242", "9004"]]


def test_moodle_finds_the_participant_in_each_folder(download):
    folders = ["Sample One_1_assignsubmission_file", "Sample Two_2_assignsubmission_file_"]
    files = {**{f"{folder}/a.py": "" for folder in folders}, "Sample_Three_3_assignsubmission_file_a.py": ""}
    assert names_in_zip(download(files)) == [
        f"{each}/feedback.html" for each in (*folders, "Sample Three_3_assignsubmission_file_")
    ]


def test_moodles_worksheet_has_its_columns_and_no_grade_above_the_maximum(dice, tmp_path, capsys):
    path = write_zip(tmp_path / "a.zip", export("moodle", [{"a.py": SOLUTION}, {"a.py": WRONG_MEAN}]))
    out = write_folder(
        tmp_path / "out", {"adjustments.csv": "id,points\n1,2", "roster.csv": ROSTERS["worksheet"]}
    )
    grade_class(dice, path, out)
    rows = table(out / "moodle.csv")
    assert [(row["Identifier"], row["Grade"]) for row in rows] == [
        ("Participant 1", "10"),
        ("Participant 2", "7"),
        ("Participant 3", "0"),
    ]
    assert re.fullmatch(r"[\d-]{10} [\d:]{8} [-+]\d{4}", rows[0]["Last modified (grade)"])
    assert totals(out)["1"] == 12 and "gives these 10: 1." in capsys.readouterr().out
