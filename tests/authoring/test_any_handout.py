import subprocess
import sys
from dataclasses import replace

import nbformat
import pytest
from bs4 import BeautifulSoup

from gradekit.authoring.handout.html_page import page
from gradekit.authoring.handout.ipynb import notebook
from gradekit.bundles.contents import student_files
from gradekit.grading.upload import files_at
from gradekit.model.errors import UsageError
from gradekit.model.late import LatePolicy
from sample_exports import write_folder


@pytest.fixture
def with_text(dice, tmp_path):
    def assignment(text):
        (tmp_path / "handout.md").write_text(text)
        return replace(dice, handout=tmp_path / "handout.md")

    return assignment


def cells(assignment):
    return [cell.source for cell in nbformat.reads(notebook(assignment), 4).cells]


def test_without_a_handout_students_still_get_the_points_the_stubs_and_the_checks(dice):
    plain = replace(dice, handout=None)
    assert "<td>10 points</td>" in page(plain) and "def ways(" in page(plain)
    found = cells(plain)
    at = found.index("## `ways` (4 points)")
    assert found[at + 1].startswith("def ways(") and found[at + 2] == 'check("ways")'


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"$\frac{{a}}{b} < c_1 * d_2 * e$", "<mfrac>"),
        ("$$\n\\begin{aligned} a &= 1 \\\\ b &= 2 \\end{aligned}\n$$", "<mtable"),
        (r"$\begin{pmatrix} 1 & 2 \end{pmatrix}$", "<mtable"),
        (r"\(a_1\) and $ b_1 $", '</math></span> and <span class="math inline"><math'),
        ("Thus\n\n\\begin{align} a &= 1 \\end{align}\n\nand", "<mtable"),
        ("\\[\nx^2\n\\]", "<msup>"),
        ("Do it<!-- with\n`brentq` -->, or `<!-- -->`.", "Do it, or <code>&lt;!-- --&gt;</code>."),
        ("It costs $5, or $6 for {{ total }}.", "It costs $5, or $6 for 10 points."),
        ("`$x$` and \\$y\\$", "<code>$x$</code> and $y$"),
        ("```python example\nprint('a < b')\nx = 1\n```", "<samp>a &lt; b</samp>"),
    ],
)
def test_the_page_shows(with_text, text, shown):
    html = page(with_text(text))
    assert shown in html and "<script" not in html and "<mi>&</mi>" not in html


def links(html, selector):
    """Each link's text, with that of the heading that it leads to."""
    soup = BeautifulSoup(html, "html.parser")
    return [(link.text, soup.find(id=link["href"][1:]).text) for link in soup.select(selector)]


def test_the_contents_follow_the_opening_and_lead_to_two_levels_of_headings(with_text):
    text = "# Title\n\nOpening.\n\n## One\n\n### Same\n\n#### Deep\n\n## [Two](#one)\n\n### Same\n\n## ?"
    html = page(with_text(text))
    found = links(html, "nav a")
    assert [label for label, _ in found[:5]] == ["One", "Same", "Two", "Same", "?"]
    assert all(label == heading for label, heading in found) and found[-1][0] == "Before you hand in"
    assert html.index("Opening.") < html.index("<nav") < html.index('<h2 id="one"')
    assert 'href="#same"' in html and 'href="#same-2"' in html and 'id="ways"' in html


def test_a_mention_of_a_task_leads_to_its_section(with_text):
    text = (
        "{{ points_table }}\n\n## Totals\n\nWrite `ways`, after `mean_roll`.\n\n"
        "```python starter\nways\n```\n\n"
        "## Part 2: `mean_roll`\n\nSee [`ways`](#Part-2:-mean_roll) and `sides`."
    )
    html = page(with_text(text))
    assert links(html, "td a") == [
        ("mean_roll", "Part 2: mean_roll"),
        ("ways", "Totals"),
        ("roll_best", "roll_best (3 points)"),
    ]
    assert links(html, "p a") == [("mean_roll", "Part 2: mean_roll"), ("ways", "Part 2: mean_roll")]


def test_the_handout_states_the_late_policy(dice, tmp_path):
    plain = replace(dice, handout=None)
    assert "takes no points off for lateness" in page(plain)
    assert LatePolicy(percent_per_day=10, max_percent=0).in_words() == LatePolicy().in_words()

    late = "\n[late]\ngrace_minutes = 15\npercent_per_day = 10\nmax_percent = 50\n"
    (config := tmp_path / "course.toml").write_text(dice.config.read_text().partition("[late]")[0] + late)
    said = (
        "Late work loses 10% of the points that it earns for each day, or part of a day, "
        "after the deadline and 15 minutes of grace, up to 50%."
    )
    assert said in page(replace(plain, config=config)) and said in notebook(replace(plain, config=config))


def test_a_picture_is_inside_the_page_and_the_notebook(with_text, tmp_path):
    (tmp_path / "die.svg").write_text("<svg/>")
    assignment = with_text("![A die](die.svg)")
    assert 'src="data:image/svg+xml;base64,PHN2Zy8+"' in page(assignment) and "PHN2Zy8+" in notebook(
        assignment
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# Title\n\n{% if %}", "line 3"),
        ("{{ seed }}", "'seed' is undefined"),
        ('{{ worth("wyas") }}', "no task wyas"),
        ("```python figur\n1\n```", "not 'figur'"),
        ("```python starter\nwyas\n```", "not a definition of the starter"),
        ("```python example\n1 / 0\n```", "ZeroDivisionError"),
        (r"$\farc{1}{2}$", "farc, which is not known"),
    ],
)
def test_a_broken_handout_is_explained(with_text, text, message):
    with pytest.raises(UsageError, match=message):
        page(with_text(text))


def test_the_notebook_of_any_kit_checks_the_students_work(dice, dice_grader, tmp_path):
    write_folder(tmp_path, student_files(dice, dice_grader))
    solved = nbformat.reads(notebook(dice, solved=True), 4)
    nbformat.write(solved, (kit := tmp_path / "dice-student") / "submission.ipynb")
    code = "\n".join(cell.source for cell in solved.cells if cell.cell_type == "code")
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=kit, text=True)
    assert printed.count("passed:") == 10 and "FAILED" not in printed and "does not have" not in printed
    grade = dice_grader.grade(files_at(kit / "submission.ipynb"))
    assert (grade.score, grade.notes) == (10, ())
