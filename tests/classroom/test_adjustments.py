"""The TA's sheet, as spreadsheets really save it."""

from datetime import date, datetime, timedelta, timezone

import openpyxl
import pytest

from gradekit.classroom.adjustments import Adjustment, Adjustments, GroupNote, lateness_notices
from gradekit.classroom.adjustments_sheet import read_adjustments
from gradekit.classroom.roster import Student, Submission
from gradekit.classroom.scheme import Scheme
from gradekit.grading.walking import UploadedFile
from gradekit.model.errors import UsageError
from gradekit.model.late import LatePolicy

ZONE = timezone(timedelta(hours=-8))
DUE = datetime(2026, 3, 1, 23, 59, tzinfo=ZONE)
STUDENTS = [
    Student("0041", "Sample Student 1", "sample1@example.edu", "0041"),
    Student("42", "Sample Student 2", "sample2@example.edu", "S-42"),
    Student("43~1", sis_id="43"),
    Student("43~2", sis_id="43"),
    Student("Case"),
    Student("case"),
]
SCHEME = Scheme("Sample assignment", {"first": 4, "second_one": 6, "essay": 5}, frozenset(), ("essay",))
COMMENT = "Très bien, la réponse à la deuxième question a été vérifiée"
SHEET = f'id,points,extension_days,comment\n0041,-1.5,,"{COMMENT}"\n42,,2,\n'
EXPECTED = {"0041": Adjustment(-1.5, COMMENT), "42": Adjustment(extension=timedelta(days=2))}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "sheet.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_adjustments(tmp_path / "sheet.csv", SCHEME, STUDENTS, DUE)

    return read


@pytest.mark.parametrize(
    "content",
    [
        *(SHEET.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        SHEET.replace("\n", "\r"),
        "Sample course, week 3\n\n" + SHEET.replace("\n", "\r\n,,,\r\n"),
        f"sep=;\nStudent ID;Points;Extension (days);Comments;\n41;-1,5;;{COMMENT};\n42.0;;2,0;;\n",
        f"Email\tComment\tDays\tPoints\nSAMPLE1@example.edu\t{COMMENT}\t\t\N{MINUS SIGN}1.5\ns-42\t\t2\n",
        f'student, points, extension, comment\n0041, -1, , "{COMMENT}"\n42, , 48 hours\n0041, -.5\n',
    ],
)
def test_spellings_of_one_sheet(read, content):
    assert read(content).by_id == EXPECTED


@pytest.mark.parametrize(
    "comment", ["\N{MINUS SIGN}", "\N{MINUS SIGN}1 for style", "\u00e9", "\u597d", "\u00bd"]
)
def test_valid_utf8_is_read_as_utf8(read, comment):
    assert read(f"id,comment\n42,{comment}\n").by_id["42"].comment == comment


def test_of_several_sheets_the_one_with_our_columns_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "name"])
    for title in ("Week 3", "Week 4"):
        sheet = book.create_sheet(title)
        sheet.append(["id", "points"])
        sheet.append([42, 1])
        book.save(tmp_path / f"{title}.xlsx")
    assert read_adjustments(tmp_path / "Week 3.xlsx", SCHEME, STUDENTS).by_id == {"42": Adjustment(1)}
    with pytest.raises(UsageError, match="'Week 3' and 'Week 4' each have the columns"):
        read_adjustments(tmp_path / "Week 4.xlsx", SCHEME, STUDENTS)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Week 3"],
        ["id", "points", "due"],
        [41, 1.5, date(2026, 3, 4)],
        [42, 0, datetime(2026, 3, 4)],
    ):
        book.active.append(row)
    book.save(tmp_path / "sheet.xlsx")
    assert read_adjustments(tmp_path / "sheet.xlsx", SCHEME, STUDENTS, DUE).by_id == {
        "0041": Adjustment(1.5, extension=datetime(2026, 3, 4, 23, 59, 59, tzinfo=ZONE)),
        "42": Adjustment(extension=datetime(2026, 3, 4, tzinfo=ZONE)),
    }


@pytest.mark.parametrize(
    "cell",
    [
        *("2026-03-14 18:00", "2026/03/14 6pm", "14/03/2026 18:00", "3/14/26 6:00 PM", "14.03.2026 18:00"),
        *("14 Mar 2026 18:00", "46095.75", "2026-03-15T02:00Z", "2026-03-15 04:00 UTC+2"),
    ],
)
def test_spellings_of_one_time(read, cell):
    assert read(f"id,due\n42,{cell}").by_id["42"].extension == datetime(2026, 3, 14, 18, tzinfo=ZONE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title\n\nid,points\n42,1\n99,1", "row 5: no student .* '99'"),
        ("id,points\n43,1", "row 2: '43' could be '43~1' or '43~2'"),
        ("id,points\nCASE,1", "row 2: 'CASE' could be"),
        ("id,email,points\n42,sample1@example.edu,1", "row 2: .* different students"),
        ("id,points\n,1", "row 2: it names no student"),
        ("id,points\n42,1,5", "row 2: a cell lies under no heading"),
        ("id;points\n42;1,250", "row 2: '1,250' in column points could have"),
        ("id,points\n42,nan", "row 2: 'nan' in column points is not a number"),
        ("id,points\n42,1\n42,1", "row 3: it repeats row 2"),
        ("id,due\n42,03/04/2026", "row 2: .* could be 2026-03-04 or 2026-04-03"),
        ("id,due\n42,March 4", "row 2: .* not a whole date"),
        ("id,due\n42,2026-03-04 12:00 XYZ", "row 2: .* not a whole date"),
        ("id,due\n42,2025-03-04", "row 2: .* before the course's deadline"),
        ("id,extension\n42,2", "row 2: .* could be days or hours"),
        ("id,days\n42,2\n42,3", "row 3: an earlier row"),
        ('id,comment\n42,"open\n0041,swallowed', "row 2: its quotation marks"),
        ("id,points,bonus\n42,1,2", "row 1: two columns"),
        ("id,task,score\n42,third,1", "row 2: a score needs a task"),
        ("id,task,score\n42,,1", "row 2: a score needs a task"),
        ("id,essay\n42,5.5", "row 2: it sets essay to 5.5, which has to be from 0 to 5"),
        ("id,set_total\n42,-1", "row 2: .* 0 or more"),
        ("id,set_frist,points\n42,1,", "row 1: the column set_frist names no task"),
        ("id,essay\n42,1\n42,2", "row 3: an earlier row already sets essay"),
        ("id,set_total,points\n42,7,\n42,,1", "row 3: .* both a set total and points"),
        ("id,days,essay\n99,1,2", "row 2: no student"),
        ("id,group,hint\n42,first-abc123,Sample hint", "row 2: .* a row of their own"),
        ("group,hint\nfirst-abc123,one\nfirst-abc123,two", "row 3: an earlier row is about"),
        ("id,marks\n42,1", "no header row"),
        ("", "no header row"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "save it as .xlsx or CSV"),
    ],
)
def test_what_is_unclear_is_refused_by_its_row(read, content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


def test_an_exact_id_wins_and_unused_columns_are_named(read):
    assert read("id,name,points,why\ncase,x,1,y\n43~2,x,2,y") == Adjustments(
        {"case": Adjustment(1), "43~2": Adjustment(2)}, ("why",)
    )


@pytest.mark.parametrize(
    "content",
    [
        "id,task,score\n42,second_one,0\n42,essay,4.5\n0041,total,8",
        "Student ID;Task;Score\n42;Second one;0\n42;ESSAY;4,5\n41;Total;8",
        "id,set_second_one,essay,Set total\n42,0,4.5,\n0041,,,8",
    ],
)
def test_spellings_of_set_scores(read, content):
    assert read(content).by_id == {
        "42": Adjustment(scores=(("second_one", 0), ("essay", 4.5))),
        "0041": Adjustment(total=8),
    }


def test_a_copy_of_the_gradebook_freezes_no_score(read):
    found = read("id,name,total,first,essay,adjustment,group,task\n42,Sample,9,4,3,1,Team A,ask")
    assert found.by_id == {"42": Adjustment(1, scores=(("essay", 3),))}
    assert found.unused_columns == ("total", "first", "group", "task")


def test_groups_and_extensions_for_those_who_are_not_here_yet(read):
    found = read("id,days,group,name,hint\n99,2,,Sample Student 99,\n,,First-ABC123,Off by one,Count again.")
    assert found.awaited == {"99": Adjustment(extension=timedelta(days=2))} and not found.by_id
    assert found.groups == {"first-abc123": GroupNote("Off by one", "Count again.")}


def test_extensions_move_the_deadline():
    policy = LatePolicy(percent_per_day=10, due=DUE)
    late = Submission(STUDENTS[0], "entry", submitted=DUE + timedelta(days=2, hours=1))
    adjustments = [
        Adjustment(),
        Adjustment(extension=timedelta(days=2)),
        Adjustment(extension=DUE + timedelta(days=3)),
        Adjustment(submitted=DUE),
    ]
    assert [each.penalty(policy, late).percent for each in adjustments] == [30, 10, 0, 0]


def test_a_late_policy_that_cannot_apply_says_so(tmp_path):
    untimed = [Submission(STUDENTS[0], "entry", (UploadedFile("a.py", 0, tmp_path),))]
    extended = Adjustments({"0041": Adjustment(extension=timedelta(days=1))})
    assert "no late.due" in lateness_notices(LatePolicy(percent_per_day=10), untimed, extended)[0]
    assert (
        "1 of 1 students" in lateness_notices(LatePolicy(percent_per_day=10, due=DUE), untimed, extended)[0]
    )
    assert "is off" in lateness_notices(LatePolicy(), untimed, extended)[0]
    assert lateness_notices(LatePolicy(), untimed, Adjustments()) == []
