"""The gradebook's three files and the terminal: right, and safe with whatever students call things."""

import csv
import io

import openpyxl
import pytest

from gradekit.classroom.reports.gradebook import canvas_csv, canvas_notices, grades_csv, grades_xlsx
from gradekit.classroom.reports.terminal import print_class, print_grade
from gradekit.classroom.roster import Student
from gradekit.model.grade import Grade
from sample_rows import SCHEME, check, row


def cells(text, separator=","):
    return list(csv.reader(io.StringIO(text), delimiter=separator))


def sheet(rows):
    return openpyxl.load_workbook(io.BytesIO(grades_xlsx(SCHEME, rows))).active


def test_columns_and_values():
    rows = [row(Student("0042", "样本, 一", "sample@example.edu"), first=1.3333, adjustment=-2)]
    header, values = cells(grades_csv(SCHEME, rows))
    assert header[:6] == ["id", "name", "email", "total", "first", "second"]
    assert values[:6] == ["0042", "样本, 一", "sample@example.edu", "5.3333", "1.3333", "6"]
    assert values[header.index("adjustment")] == "-2"
    assert list(sheet(rows).values)[1][:6] == ("0042", "样本, 一", "sample@example.edu", 5.3333, 1.3333, 6)


@pytest.mark.parametrize(
    "text", ["=1+1", "+1+1", "-1+1", "@SUM(1)", " \t=1+1", "x;=1+1;", "x\r=1+1", 'x;"=1+1']
)
def test_text_never_becomes_a_formula(text):
    rows = [row(Student(text, text, text, text), comment=text, file=text, refusal=text + "\x07")]
    for table in (grades_csv(SCHEME, rows), canvas_csv(SCHEME, rows)):
        for separator in ",;":
            starts = {cell.strip()[:1] for line in cells(table, separator) for cell in line}
            assert not starts & set("=+-@")
    assert {cell.data_type for line in sheet(rows) for cell in line} == {"s", "n"}


def test_canvas_gets_only_rows_that_reach_the_right_student():
    rows = [
        row(Student("42", "studentsample", canvas_id="42")),
        row(Student("43", "Points Possible", "sample@example.edu", "43"), first=0),
        row(Student("44", "Sample Student")),
        row(Student("45", "Namesake")),
        row(Student("46", "Namesake")),
        row(Student("notes.txt", known=False)),
        row(Student("47", canvas_id="47"), fault="sample fault"),
    ]
    assert cells(canvas_csv(SCHEME, rows)) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Sample assignment"],
        ["Points Possible", "", "", "", "", "10"],
        ["studentsample", "42", "", "", "", "10"],
        ["points possible", "", "43", "sample@example.edu", "", "6"],
        ["Sample Student", "", "", "", "", "10"],
    ]
    assert "leaves out 4 of 7" in canvas_notices(rows)[0]


def test_no_escape_code_reaches_the_terminal(capsys, tmp_path):
    text = "a\x1b[2J\x9b\x07\r\u202e\udc80"
    print_class(SCHEME, [row(Student(text, text + "\nforged"), refusal=text)], {"gone" + text: 1}, [text])
    print_grade(SCHEME, Grade((check("first", 0, 4, output=text),), notes=(text,)), tmp_path, [])
    printed = capsys.readouterr().out
    assert printed.replace("\n", "").isprintable() and "\nforged" not in printed


def test_diagnoses_stand_beside_the_score(capsys):
    print_class(SCHEME, [row(Student("s1"), first=1, second=2, diagnosis="forgot a case")], {}, [])
    assert "s1      3  first: forgot a case; lost points in second" in capsys.readouterr().out
