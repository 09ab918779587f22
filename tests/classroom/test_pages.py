"""The class's report and the students' feedback."""

import json
import re
import shutil
from dataclasses import replace
from textwrap import indent

import pytest
from bs4 import BeautifulSoup

from gradekit.classroom.adjustments import Adjustment
from gradekit.classroom.reports.groups import Groups
from gradekit.classroom.reports.pages import class_page, feedback_page
from gradekit.classroom.reports.summary import summarize
from gradekit.classroom.roster import Student
from gradekit.classroom.scheme import Scheme
from gradekit.grading.results import results_json
from gradekit.grading.scorecard import Scorecard
from gradekit.model.grade import CheckResult, Grade
from gradekit.model.late import Penalty
from sample_rows import SCHEME, check, row
from sample_runs import texts

MARKUP = "</pre></script><img src=x onerror='document.title=1'>\"{{ 7 * 7 }}"
ROWS = [
    row(Student("s10", "Sample Student 10"), first=3, diagnosis="forgot a case"),
    row(Student("s2 #?%", MARKUP), comment=MARKUP),
    row(Student("s3", "Sample Student 3"), first=0, second=2, diagnosis="forgot a case"),
    row(Student("s4", "Sample Student 4"), first=0, second=0, refusal=MARKUP),
    row(Student("s5", "Sample Student 5"), fault="sample fault"),
]
FOUR_TASKS = Scheme("Sample assignment", {"a": 4, "b": 4, "c": 4, "d": 4, "bonus": 2}, frozenset({"bonus"}))
CODE = f"net = Network([\n    Table('A',  {[0.125] * 30}),\n\n])\nanswer(net)"
TABLE = f"A  expected  returned\n0  0.25      {'0.5 ' * 40}<b>\n1  0.75      0.5"
OUTPUT = (
    f"{CODE}\n  It differs.\n{indent(TABLE, '  ')}\n  Hint: printed by the student\n"
    "See line 3.\nPattern: every failing case has two parents.\nHint: count them.\nReplay: pytest -k answer"
)


def result(task, position, passed, output="", hidden=False):
    status, maximum = "passed" if passed else "failed", 0 if task == "bonus" else 2
    number = f"1.{list(FOUR_TASKS.worth).index(task) + 1}.{position}"
    return CheckResult(task, number, f"Check {position}", hidden, 2 if passed else 0, maximum, status, output)


def feedback(*checks, release=True, scheme=FOUR_TASKS, **options):
    return BeautifulSoup(feedback_page(scheme, Grade(checks), release=release, **options), "html.parser")


def index_of(rows, notices):
    return class_page(SCHEME, rows, Groups(SCHEME, rows, {}), [], lambda *_: MARKUP, notices, False)


def test_the_page_opens_with_where_the_points_went_and_what_to_fix_first():
    checks = [
        *(result("a", n, False, "a is not implemented yet.", hidden=n == 2) for n in (1, 2)),
        *(result("b", n, n == 1, hidden=n == 2) for n in (1, 2)),
        *(result("c", n, False, "wrong", hidden=n == 2) for n in (1, 2)),
        *(result("d", n, True, hidden=n == 2) for n in (1, 2)),
        result("bonus", 1, True),
    ]
    page = feedback(*checks, penalty=Penalty(25, "Late"))
    assert texts(page, ".shares li") == [
        "6 earned",
        "6 lost in 2 tasks to fix",
        "4 in 1 task not started",
        "+2 of extra credit",
        "2 taken off for lateness",
    ]
    assert texts(page, "#first a") == ["b", "c", "a"]
    assert all(page.select(link["href"]) for link in page.select("a"))
    assert page.select("#passed:not([open]) #task-d") and len(page.select("#task-c details[open]")) == 1

    early = feedback(*checks, release=False, penalty=Penalty(25, "Late"))
    assert texts(early, "#first a") == ["c", "a"] and texts(early, "#passed code") == ["b", "d"]
    assert "taken off" not in early.text


def test_advice_is_given_once_and_code_and_tables_keep_their_whitespace():
    page = feedback(result("a", 1, False, OUTPUT), result("a", 2, False, OUTPUT))
    assert texts(page, ".advice") == [
        "Hint: count them. (1.1.1, 1.1.2)",
        "Pattern: every failing case has two parents. (1.1.1, 1.1.2)",
    ]
    assert page.text.count("count them") == page.text.count("two parents") == 1
    code, evidence, replay = page.select("details[open] pre")
    assert (code.text, replay.text) == (CODE, "pytest -k answer")
    assert evidence.text == f"It differs.\n{TABLE}\nHint: printed by the student"
    assert "".join(row.text for row in evidence.select(".row")) == f"{TABLE}\n"
    assert texts(page, "details[open] p.lines") == ["See line 3."]


def test_stubs_and_absent_functions_are_not_started_but_any_attempt_is_to_fix(dice, dice_grader):
    def page_of(source):
        return feedback(*dice_grader.grade_text(source).checks)

    for source in (dice.starter(), "def ways(total, sides):\n    raise NotImplementedError\n"):
        page = page_of(source)
        assert texts(page, ".shares li") == ["10 in 3 tasks not started"] and not page.select(".bad")
    for attempt in (
        "def ways(total, sides):\n    count = total - 1\n    raise NotImplementedError\n",
        "def ways(total, sides):\n    if total\n        return 1\n",
        "def ways(total, sides)\n    return 1\n",
        "def wayz(total, sides):\n    return 1\n",
    ):
        page = page_of(attempt)
        assert texts(page, ".shares li") == ["4 lost in 1 task to fix", "6 in 2 tasks not started"]
        assert texts(page, "#first a") == ["ways", "mean_roll"]


def test_returned_points_are_no_failure_once_released(dice_grader):
    card, task = Scorecard(dice_grader.plan), dice_grader.plan.tasks[0]
    card.record(task, task.checks[0], "failed", "wrong\nHint: misleading")
    card.fill_rest("passed", "")
    before = card.grade()
    card.return_points(task, task.checks[0], "Passed with a stand-in.")

    page = feedback(*card.grade().checks)
    assert texts(page, ".shares li") == ["10 earned"] and not page.select(".bad, #first, .advice")
    assert re.search(r"Points returned.*Passed with a stand-in", texts(page, f"#task-{task.id}")[0])
    assert feedback(*card.grade().checks, release=False) == feedback(*before.checks, release=False)


def test_extra_credit_that_is_not_earned_is_no_failure():
    checks = (result("a", 1, True), result("bonus", 1, True), result("bonus", 2, False, "too slow"))
    page = feedback(*checks)
    assert not page.select(".bad, #first") and "Not earned" in page.text and "too slow" in page.text
    tests = json.loads(results_json(Grade((*checks, result("b", 1, False)))))["tests"]
    assert [test.get("status") for test in tests] == ["passed", "passed", None, "failed"]
    assert tests[2]["name"] == "bonus: Check 2, not earned"


def test_a_check_that_was_not_judged_has_lost_nothing():
    page = feedback(result("a", 1, True), replace(result("a", 2, False), status="pending"))
    assert texts(page, ".shares li") == ["2 earned"] and not page.select(".bad, #first, #passed")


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
            feedback_page(SCHEME, g, "Sample", Penalty(10, "Late"), Adjustment(1), release=release)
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


def test_students_text_is_never_markup():
    output = "\n".join(start + MARKUP for start in ("", "  ", "", "Hint: ", "Pattern: ", "Replay: "))
    grade = Grade((check("first", 0, 4, output=output),), MARKUP, (MARKUP,))
    for page in (
        index_of(ROWS, [MARKUP]),
        feedback_page(SCHEME, grade, MARKUP, release=True),
    ):
        assert "&lt;img" in page and "<img" not in page


def test_a_class_in_which_nothing_was_graded():
    assert "<b>2</b>not graded" in index_of(ROWS[3:], [])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_pages_in_a_browser(tmp_path):
    from playwright.sync_api import sync_playwright

    (tmp_path / "index.html").write_text(index_of(ROWS, []), "utf-8")
    (folder := tmp_path / "staff").mkdir()
    grade = Grade((check("first", 0, 4, output=f"{OUTPUT}\n{MARKUP * 5}"),))
    (folder / f"{ROWS[1].student.id}.html").write_text(
        feedback_page(SCHEME, grade, MARKUP, release=False), "utf-8"
    )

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
        assert page.inner_text("#mistakes p") == "2 forgot a case first"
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
        assert page.inner_text("p.lines >> nth=-1") == MARKUP * 5
        page.locator("pre.code").select_text()
        assert page.evaluate("getSelection().toString()").rstrip("\n") == CODE
        assert page.evaluate("[document.documentElement.scrollWidth, document.images.length]") == [390, 0]
        assert (complaints, len(requests)) == ([], 2)
