"""The class's report and the students' feedback."""

import shutil
from dataclasses import replace

import pytest

from gradekit.classroom.reports.pages import class_page, feedback_page
from gradekit.classroom.reports.summary import summarize
from gradekit.classroom.roster import Student
from gradekit.model.grade import Grade
from gradekit.model.late import Penalty
from sample_rows import SCHEME, check, row

MARKUP = "</pre></script><img src=x onerror='document.title=1'>\"{{ 7 * 7 }}"
ROWS = [
    row(Student("s10", "Sample Student 10"), first=3, diagnosis="forgot a case"),
    row(Student("s2 #?%", MARKUP), comment=MARKUP),
    row(Student("s3", "Sample Student 3"), first=0, second=2, diagnosis="forgot a case"),
    row(Student("s4", "Sample Student 4"), first=0, second=0, refusal=MARKUP),
    row(Student("s5", "Sample Student 5"), fault="sample fault"),
]


def test_feedback_is_the_same_whatever_the_hidden_results_until_release():
    public = (check("first", 2, 2), check("second", 0, 3, output="public output"))
    well = Grade(
        (*public, check("first", 2, 2, True), check("second", 3, 3, True), check("second", 3, 0, True))
    )
    badly = Grade(
        (*public, check("first", 0, 2, True, output="secret", diagnosis="x"), check("second", 0, 3, True))
    )
    faulty = replace(badly, fault="secret")

    def pages(release):
        return [
            feedback_page(SCHEME, g, "Sample", Penalty(10, "Late"), 1, release=release)
            for g in (well, badly, faulty)
        ]

    (page,) = set(pages(False))
    assert "2 of 5" in page and "public output" in page and "secret" not in page
    assert "10 of 10" in pages(True)[0] and "secret" in pages(True)[1] and "no score yet" in pages(True)[2]


def test_the_summary_counts_graded_work_only():
    summary = summarize(SCHEME, ROWS)
    assert (summary.graded, summary.median) == (3, 9)
    assert {label: count for label, count in summary.bins if count} == {"2": 1, "9": 1, "10+": 1}
    assert [(each.passed, each.partly) for each in summary.tasks] == [(1, 1), (2, 1)]
    assert [(what, len(who)) for _, what, who in summary.mistakes] == [("forgot a case", 2)]


def test_students_text_is_never_markup():
    grade = Grade((check("first", 0, 4, output=MARKUP),), MARKUP, (MARKUP,))
    for page in (
        class_page(SCHEME, ROWS, [MARKUP], False),
        feedback_page(SCHEME, grade, MARKUP, release=True),
    ):
        assert "&lt;img" in page and "<img" not in page


def test_a_class_in_which_nothing_was_graded():
    assert "<b>2</b>not graded" in class_page(SCHEME, ROWS[3:], [], False)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_pages_in_a_browser(tmp_path):
    from playwright.sync_api import sync_playwright

    (tmp_path / "index.html").write_text(class_page(SCHEME, ROWS, [], False), "utf-8")
    (folder := tmp_path / "students" / ROWS[1].student.id).mkdir(parents=True)
    grade = Grade((check("first", 0, 4, output=MARKUP * 5),))
    (folder / "feedback.html").write_text(feedback_page(SCHEME, grade, MARKUP, release=False), "utf-8")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.set_viewport_size({"width": 390, "height": 800})
        complaints, requests = [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda request: requests.append(request.url))

        def column(number):
            return page.locator(f"#roster tbody tr:visible td:nth-child({number})").all_inner_texts()

        page.goto((tmp_path / "index.html").as_uri())
        assert page.inner_text("#mistakes summary") == "2 forgot a case first"
        page.click("text=/^Total$/")
        assert column(3)[1:] == ["0", "2", "9", "10"]
        page.click("text=/^Total$/")
        assert column(3)[:4] == ["10", "9", "2", "0"]
        page.click("text=/^Id$/")
        page.fill("#filter", "forgot")
        assert column(1) == ["s3", "s10"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        page.fill("#filter", "")
        page.click("#roster a >> text=s2")
        assert page.inner_text("pre") == MARKUP * 5
        assert page.evaluate("[document.documentElement.scrollWidth, document.images.length]") == [390, 0]
        assert (complaints, len(requests)) == ([], 2)
