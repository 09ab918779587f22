"""What staff do once a class is graded: read, replay, group, mark, correct and compare."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

from gradekit.classroom.batch import one_student
from gradekit.classroom.batch.run import grade_class
from gradekit.classroom.reports import code
from gradekit.classroom.reports.excerpts import written_answers
from gradekit.model.errors import UsageError
from gradekit.model.source import Cell, Source, source_of
from sample_exports import write_folder
from sample_runs import DICE, SOLUTION, WRONG_MEAN, gradebook, page, table, texts, totals, with_settings

MARKUP = "</pre></script><img src=x onerror='document.title=1'>{{ 7 * 7 }}"
WAYS = "return sum(1 <= total"
ONLY_HIDDEN = SOLUTION.replace(
    WAYS, "if sides != 6:\n        print('x' * 900, 'end')\n        return -77\n    " + WAYS
)
CLASS = {
    "right.py": f'{SOLUTION}\nessay = """Sample answer {MARKUP}"""\n',
    "half1.py": WRONG_MEAN,
    "half2.py": SOLUTION.replace("(sides + 1) / 2", "0.5 * sides"),
    "same1.py": SOLUTION.replace("(sides + 1) / 2", "sides + 40"),
    "same2.py": SOLUTION.replace("(sides + 1) / 2", "40.0 + sides"),
    "lone.py": SOLUTION.replace("(sides + 1) / 2", "sides * sides"),
    "crash1.py": SOLUTION.replace("(sides + 1) / 2", f"{{}}[{MARKUP!r}]"),
    "crash2.py": SOLUTION.replace("(sides + 1) / 2", "{}[sides]"),
    "secret.py": ONLY_HIDDEN,
    "stub.py": SOLUTION.partition("def roll_best")[0],
    "wrong-file/report.pdf": "%PDF",
}


@pytest.fixture(scope="module")
def first_run(dice, tmp_path_factory):
    root = tmp_path_factory.mktemp("first")
    program = [sys.executable, str(DICE / "assignment.py")]
    grade_class(dice, write_folder(root / "class", CLASS), root / "out", program=program)
    return root


@pytest.fixture
def regrade(first_run, tmp_path, dice):
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)

    def regrade(sheet="id,points", settings="", **options):
        assignment = with_settings(dice, tmp_path, lambda text: text + settings)
        out = write_folder(tmp_path / "out", {"adjustments.csv": sheet})
        grade_class(assignment, tmp_path / "class", out, **options)
        return out

    return regrade


def groups_in(out):
    found = page(out / "index.html").select(".group")
    return {" ".join(texts(group, "p:nth-of-type(2) a")): group for group in found}


def test_staff_see_hidden_failures_beside_the_code_and_students_do_not(first_run):
    out = first_run / "out"
    assert "staff/secret.html" in [link["href"] for link in page(out / "index.html").select("#roster a")]
    staff = page(out / "staff/secret.html")
    assert "returned -77" in staff.select_one("#task-ways .evidence").text
    assert texts(staff, "#task-ways .marked") == ["def ways(total: int, sides: int) -> int:"]
    assert "return -77" in staff.select_one("#task-ways .listing").text
    assert staff.select_one("#code pre").text == ONLY_HIDDEN
    amounts = [float(cell) for cell in texts(staff, "#total .number")]
    assert sum(amounts[:-1]) == amounts[-1] == totals(out)["secret"] < 10
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        assert archive.read("secret/feedback.html") == (out / "students/secret/feedback.html").read_bytes()
        assert b"-77" not in archive.read("secret/feedback.html") and len(archive.namelist()) == len(CLASS)


def test_a_crash_marks_its_own_line_and_code_stays_text(first_run):
    staff = page(first_run / "out/staff/crash1.html")
    assert texts(staff, "#task-mean_roll .marked") == [f"return {{}}[{MARKUP!r}]"]
    assert not any(page(path).select("img") for path in (first_run / "out").rglob("*.html"))


def test_the_command_on_the_page_replays_the_case_with_its_prints(first_run, tmp_path):
    (command, *_) = texts(page(first_run / "out/staff/secret.html"), "#task-ways .replay")
    done = subprocess.run(shlex.split(command), cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "returned -77" in done.stdout and "x end" in done.stdout and "--case N" in done.stdout


def test_replay_takes_any_case_and_other_code(first_run, dice):
    def replay(student, check, case=None, file=None):
        return one_student.replay(dice, first_run / "out", student, check, case, file)

    assert replay("secret", "ways", 1) != replay("secret", "ways", 2)
    assert "cases pass" in replay("secret", "1.2.2", file=first_run / "class/right.py")
    for arguments, message in [
        (("nobody", "ways"), "no student"),
        (("secret", "9.9"), "no check"),
        (("secret", "ways", 999), "numbered from 1"),
        (("wrong-file", "ways"), "no Python file"),
    ]:
        with pytest.raises(UsageError, match=message):
            replay(*arguments)


def test_every_failure_is_in_one_group_and_in_the_roster(first_run):
    groups = groups_in(first_run / "out")
    assert set(groups) == {"half1 half2", "same1 same2", "crash1 crash2", "lone", "secret", "stub"}
    assert "stopped with: KeyError" in groups["crash1 crash2"].text and "not attempt" in groups["stub"].text
    assert "returned 46" in groups["same1 same2"].text
    index = page(first_run / "out/index.html")
    assert all(index.select(f"[id='{link['href'][1:]}']") for link in index.select("a[href^='#']"))
    remarks = {row.td.text: row.select("td")[-1].text.strip() for row in index.select("#roster tbody tr")}
    assert all(remarks[who] for who in remarks if who != "right")


def test_a_groups_hint_reaches_its_members_but_no_sooner_than_their_failure(first_run, regrade):
    ids = {members: group["id"] for members, group in groups_in(first_run / "out").items()}
    sheet = f"group,group_name,hint\n{ids['same1 same2']},Adds forty,Why forty?\n"
    sheet += f"{ids['secret']},,Other dice exist.\nways-000000,,x"

    def told(out, hint):
        return {path.parent.name for path in out.glob("students/*/feedback.html") if hint in path.read_text()}

    out = regrade(sheet)
    assert told(out, "Why forty?") == {"same1", "same2"} and not told(out, "Other dice exist.")
    assert "2 Adds forty mean_roll" in texts(page(out / "index.html"), "#mistakes")[0]
    assert "nobody is in: ways-000000" in (out / "index.html").read_text()
    assert told(regrade(sheet, release=True), "Other dice exist.") == {"secret"}


LATE = "\n[late]\npercent_per_day = 10\ndue = 2026-03-01T12:00:00Z\n"
MANUAL = "\n[manual]\nessay = 10\nunused = 0\n"


def test_set_scores_count_before_lateness_and_a_set_total_after(regrade):
    sheet = "id,set_mean_roll,set_total,submitted,days\nhalf1,2,,2026-03-03 01:00,1\n"
    sheet += "half2,,4,2026-03-03 01:00,\nwrong-file,,6,,"
    out = regrade(sheet, LATE)
    assert [totals(out)[who] for who in ("half1", "half2", "wrong-file")] == [8.1, 4, 6]
    assert gradebook(out)["half1"]["mean_roll"] == "2"
    assert texts(page(out / "staff/half1.html"), "#total tr")[2:] == [
        "mean_roll set to 2+2",
        "Late: 10% of 9\N{MINUS SIGN}0.9",
        "Total of 108.1",
    ]
    assert texts(page(out / "index.html"), ".figures div")[:2] == ["11graded", "0not graded"]
    for path in ("staff/half1.html", "students/half1/feedback.html"):
        assert "xtension of 1 day" in (out / path).read_text()
    assert "set this task" not in (out / "students/half1/feedback.html").read_text()

    regrade(sheet, LATE, release=True)
    assert "staff set this task's score to 2" in page(out / "students/half1/feedback.html").text
    for who, total in totals(out).items():
        assert json.loads((out / f"students/{who}/results.json").read_text())["score"] == total
        assert texts(page(out / f"students/{who}/feedback.html"), ".figures b") == [f"{total:g} of 10"]


def test_written_work_is_listed_until_it_is_marked(regrade, capsys):
    out = regrade(settings=LATE + MANUAL)
    assert (
        "0 to grade" in (printed := capsys.readouterr().out)
        and "essay is not marked yet for 11 of 11" in printed
    )
    assert texts(page(out / "staff/right.html"), "#task-essay blockquote") == [f"Sample answer {MARKUP}"]
    assert gradebook(out)["right"]["essay"] == "" and "unused" not in gradebook(out)["right"]
    assert [list(row.values())[-1] for row in table(out / "canvas.csv")] == ["20"]

    regrade("id,essay,submitted\nright,5,2026-03-02 01:00", LATE + MANUAL, release=True)
    assert "for 10 of 11" in capsys.readouterr().out
    assert [list(row.values())[-1] for row in table(out / "canvas.csv")] == ["20", "13.5"]
    assert texts(page(out / "students/right/feedback.html"), ".figures b") == ["13.5 of 20"]
    assert "Not marked yet" in (out / "students/lone/feedback.html").read_text()


@pytest.mark.parametrize(
    ("text", "prose", "files"),
    [
        ("my_essay = 'Sample answer'", [], {}),
        ('my_essay: str = """\nSample answer\n"""\nother = """no"""', [], {}),
        ("# My essay:\n# Sample answer\nx = 1  # no", [], {}),
        ("", ["# Intro\nno\n## 3. My essay", "Sample answer\n# Next\nno"], {}),
        ("", [], {"work/My_Essay.txt": "Sample answer", "notes.md": "no"}),
    ],
)
def test_where_a_written_answer_may_be(text, prose, files):
    source = Source("a", (Cell("a.py", text),), tuple(Cell("cell", each) for each in prose))
    assert [found for _, found in written_answers("my_essay", code.examined(source)[0], files)] == [
        "Sample answer"
    ]


def test_a_corrected_copy_outlasts_regrades_but_not_a_new_upload(regrade, tmp_path, capsys):
    one_student.correct(out := tmp_path / "out", "half1")
    (out / "corrected/half1/half1.py").write_text(SOLUTION)
    with pytest.raises(UsageError, match="is there already"):
        one_student.correct(out, "half1")
    for _ in range(2):
        assert totals(regrade())["half1"] == 10
    changes = texts(page(out / "staff/half1.html"), "#correction :is(.good, .bad)")
    assert changes == ["- return sides / 2", "+ return (sides + 1) / 2"]
    assert "staff corrected your file" in (out / "students/half1/feedback.html").read_text()

    write_folder(tmp_path / "class", {"half1.py": WRONG_MEAN + "# again"})
    assert totals(regrade())["half1"] == 7 and "has handed in again" in capsys.readouterr().out
    write_folder(out, {"corrected/nobody.py": SOLUTION})
    with pytest.raises(UsageError, match="no student"):
        regrade()


def test_code_that_is_long_or_slow_to_read_is_cut_or_left_plain(monkeypatch):
    (listing,) = code.examined(source_of("x = 1\n" * 6000))[0].listings
    assert listing.is_cut and len(listing.lines) == len(listing.html) == 5000
    monkeypatch.setattr(code, "_SECONDS", 0.05)
    monkeypatch.setattr(code, "_highlighted", lambda _: re.match("(a+)+b", "a" * 60))
    (listing,) = code.examined(source_of("if x < 1:"))[0].listings
    assert listing.html == ["if x &lt; 1:"]


def test_a_disguised_copy_is_listed_and_shown_and_keeps_its_score(dice, tmp_path):
    loops = (DICE.parent / "class/plain-loops/submission.py").read_text()
    functions = re.findall(r"(?ms)^def \w+\(.*?\n\n\n", loops)
    copy = "# my own\n".join(reversed(functions)).replace("name", "label").replace("values", "vs")
    files = {
        "a.py": SOLUTION + "".join(functions),
        "b.py": copy + SOLUTION,
        "c.py": SOLUTION,
        "d.py": WRONG_MEAN,
    }
    grade_class(dice, write_folder(tmp_path / "class", files), out := tmp_path / "out")
    ((first, second, score, *_, path),) = (row.values() for row in table(out / "similar.csv"))
    assert (first, second) == ("a", "b") and float(score) > 0.5 and totals(out)["a"] == totals(out)["b"] == 10
    left, right = (texts(side, ".marked") for side in page(out / path).select(".pane"))
    assert any("name" in line for line in left) and any("label" in line for line in right)

    write_folder(tmp_path / "class", {"b.py": SOLUTION})
    grade_class(dice, tmp_path / "class", out)
    assert not table(out / "similar.csv") and not (out / path).exists()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
@pytest.mark.parametrize("width", [390, 1280])
def test_the_staffs_pages_in_a_browser(regrade, tmp_path, width):
    from playwright.sync_api import sync_playwright

    people = 'Name,SID,Email\n"Zo\u00eb S\u00f8ren Sample",crash1,first@example.edu\n'
    people += "".join(f"Other {n},{name[:-3]},\n" for n, name in enumerate(CLASS) if name != "crash1.py")
    out = regrade(settings=MANUAL, roster=write_folder(tmp_path, {"people.csv": people}) / "people.csv")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        tab.set_viewport_size({"width": width, "height": 800})
        complaints = []
        tab.on("console", lambda message: complaints.append(message.text))
        tab.on("pageerror", lambda error: complaints.append(error))

        def listed():
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            return tab.locator("#roster tbody tr:visible td:first-child").all_inner_texts()

        tab.goto((out / "index.html").as_uri())
        for words in ("FIRST@example", "s\u00f8ren zo\u00e9", "sample, zoe soren"):
            tab.fill("#filter", words)
            assert listed() == ["crash1"]
        tab.click("#tasks a >> text=mean_roll")
        assert tab.is_visible("#task-mean_roll .group >> text=Sample")
        tab.click("#roster a >> text=Sample")
        assert (
            MARKUP in tab.inner_text("#code") and not listed() and not tab.evaluate("document.images.length")
        )
        tab.go_back()
        assert listed() == ["crash1"] and tab.input_value("#filter") == "sample, zoe soren"
        assert not complaints
