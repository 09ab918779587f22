"""Files and notebooks as students really hand them in."""

import io
import json
import textwrap
import zipfile

import pytest

from gradekit.grading.upload import MAX_BYTES, MAX_FILES, files_at
from sample_sources import CORRECT, MEAN_ROLL, ROLL_BEST, WAYS, lost, said

STUBS = "".join(
    f"def {f}(*args):\n    raise NotImplementedError\n" for f in ("mean_roll", "ways", "roll_best")
)


@pytest.fixture
def graded(dice_grader, tmp_path):
    def grade(files):
        for name, content in files.items():
            path = tmp_path / "upload" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return dice_grader.grade(files_at(tmp_path / "upload"))

    (tmp_path / "upload").mkdir()
    return grade


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def cell(source, kind="code", **more):
    return {"cell_type": kind, "source": source.splitlines(keepends=True), **more}


def notebook(*cells):
    cells = [cell(each) if isinstance(each, str) else each for each in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 0}, indent=1)


WHOLE = notebook(MEAN_ROLL, WAYS, ROLL_BEST)
OLD = [{"cell_type": "code", "input": [text], "language": "python"} for text in (MEAN_ROLL, WAYS, ROLL_BEST)]
HELPED = "{}\n" + CORRECT.replace("/ 2", "* HALF")
HARMLESS = {
    "a numbered copy": {"submission (1).py": CORRECT},
    "capitals": {"Submission.PY": CORRECT},
    "a prefix": {"ab_submission.py": CORRECT},
    "another name": {"homework.py": CORRECT},
    "saved as text": {"submission.py.txt": CORRECT},
    "in folders": {"a/b/submission.py": CORRECT},
    "in a zip in a zip": {"a.zip": zipped({"b.ZIP": zipped({"work/submission.py": CORRECT})})},
    "clutter": {
        "__MACOSX/._submission.py": b"\0\5",
        ".ipynb_checkpoints/submission.py": STUBS,
        "a.py": CORRECT,
    },
    "strays": {"submission.py": "import random, numpy\n" + CORRECT, "numpy.py": "1/0", "random.py": "1/0"},
    "a byte-order mark": {"submission.py": CORRECT.encode("utf-8-sig")},
    "CRLF": {"submission.py": CORRECT.replace("\n", "\r\n")},
    "CR": {"submission.py": CORRECT.replace("\n", "\r")},
    "tabs": {"submission.py": CORRECT.replace("    ", "\t")},
    "tabs and spaces": {"submission.py": CORRECT.replace("    count = 0", "\tcount = 0")},
    "a Latin-1 comment": {"submission.py": ("# d\xe9j\xe0 vu\n" + CORRECT).encode("latin-1")},
    "a starter beside a notebook": {"submission.py": STUBS, "submission.ipynb": WHOLE},
    "a starter beside a file": {"submission.py": CORRECT, "submission.ipynb": notebook(STUBS)},
    "a broken notebook beside a file": {"work.py": CORRECT, "submission.ipynb": "{"},
    "a notebook named .py": {"submission.py": WHOLE},
    "a notebook with a byte-order mark": {"submission.ipynb": WHOLE.encode("utf-8-sig")},
    "magics": {
        "a.ipynb": notebook("%matplotlib inline\n!pip install x", "%%time\n" + WAYS, MEAN_ROLL, ROLL_BEST)
    },
    "help and shell results": {"a.ipynb": notebook("ways?\nfiles = !ls\n" + WAYS, MEAN_ROLL, ROLL_BEST)},
    "a cell that is switched off": {
        "a.ipynb": notebook(CORRECT, "%%script false\ndef ways(*a):\n    return -1")
    },
    "doubled cells": {"a.ipynb": notebook(WAYS, MEAN_ROLL, WAYS, ROLL_BEST, STUBS)},
    "reordered cells": {
        "a.ipynb": notebook("@functools.cache\n" + WAYS, MEAN_ROLL, ROLL_BEST, "import functools")
    },
    "Colab's cells": {"a.ipynb": notebook({"cell_type": "code", "source": CORRECT, "metadata": {"id": "x"}})},
    "format 2": {"a.ipynb": json.dumps({"worksheets": [{"cells": OLD}], "nbformat": 2, "metadata": {}})},
    "format 1": {"a.ipynb": json.dumps({"cells": [{"cell_type": "code", "code": CORRECT}], "nbformat": 1})},
    "odd numbers and text in the output": {
        "a.ipynb": notebook(
            cell(CORRECT, outputs=[{"data": [float("nan"), float("inf"), 10**400, "\ud800"]}])
        )
    },
    "a timed cell, exported by Jupyter": {
        "a.py": f"{MEAN_ROLL}get_ipython().run_cell_magic('time', '', {WAYS!r})\n{ROLL_BEST}"
    },
    "a timed cell, exported by Colab": {
        "a.py": f"{MEAN_ROLL}\n# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
        + f"{textwrap.indent(WAYS, '# ')}\n{ROLL_BEST}"
    },
    "a magic in a function, exported": {
        "a.py": CORRECT.replace("count = 0", "get_ipython().run_line_magic('time', 'count = 0')")
    },
    "a coding line": {
        "a.py": ("# coding: cp1251\n" + CORRECT.replace("count", "\u0441\u0447")).encode("cp1251")
    },
    "a coding line that is wrong": {"a.py": "# coding: utf-16\n" + CORRECT},
    "many copies of the starter": {**{f"submission ({n}).py": STUBS for n in range(60)}, "z.ipynb": WHOLE},
    "a starter that only passes": {
        "submission.py": STUBS.replace("raise NotImplementedError", "pass"),
        "z.py": CORRECT,
    },
    "an old draft under the better name": {
        "submission.py": CORRECT.replace("return count", "return -1"),
        "z.py": CORRECT,
    },
    "a broken zip beside it": {"submission.py": CORRECT, "old.zip": b"PK"},
    "thousands of data files": {
        "a.zip": zipped({"s.py": CORRECT, **{f"{n}.csv": "" for n in range(MAX_FILES + 1)}})
    },
    "a helper": {"submission.py": HELPED.format("from util import HALF"), "util.py": "HALF = 0.5"},
    "a helper with scratch work and a broken function": {
        "submission.py": HELPED.format("from util import HALF"),
        "util.py": "import matplotlib\nHALF = float('0.5')\ndef f(:\n    pass\nwhile True: print(1)",
    },
    "a helper that Canvas renamed": {
        "submission-1.py": HELPED.format("from util import *"),
        "util-1.py": "HALF = 0.5",
    },
    "a package": {
        "hw/submission.py": HELPED.format("from tools import HALF"),
        "hw/tools/__init__.py": "from .parts import HALF",
        "hw/tools/parts.py": "from . import base\nHALF = base.ONE / 2",
        "hw/tools/base.py": "ONE = 1",
    },
    "a helper reached through sys.path": {
        "submission.py": HELPED.format("import sys; sys.path.append('lib'); from util import HALF"),
        "lib/util.py": "HALF = 0.5",
    },
    "a helper that fails, with a fallback": {
        "submission.py": HELPED.format(
            "try:\n    import fast\n    HALF = 0\nexcept ImportError:\n    HALF = 0.5"
        ),
        "fast.py": "import numba",
    },
    "a helper imported in a function": {
        "submission.py": CORRECT.replace("count = 0", "import util; count = util.ZERO"),
        "util.py": "ZERO = int('0')",
    },
    "a helper that a cell writes": {
        "a.ipynb": notebook("%%writefile util.py\nHALF = 0.5", HELPED.format("import util; HALF = util.HALF"))
    },
    "a helper under the name of one of the grader's libraries": {
        "submission.py": HELPED.format("from platformdirs import HALF"),
        "platformdirs.py": "HALF = 0.5",
    },
    "work imported above the stubs": {"submission.py": f"from mine import *\n{STUBS}", "mine.py": CORRECT},
    "work split over files": {
        "main.py": "from first import *\nfrom second import ways, roll_best",
        "first.py": MEAN_ROLL,
        "second.py": WAYS + ROLL_BEST,
    },
    "work under a library's name": {"random.py": "import random\nrandom.random()\n" + CORRECT},
    "format 3": {"a.ipynb": json.dumps({"worksheets": [{"cells": OLD}], "nbformat": 3})},
}


@pytest.mark.parametrize("case", HARMLESS)
def test_it_costs_nothing(graded, case):
    assert not lost(graded(HARMLESS[case]))


def test_50_mb_of_stored_output_costs_nothing(graded):
    outputs = [{"output_type": "stream", "name": "stdout", "text": ["x" * 999 + "\n"] * 50_000}]
    assert not lost(graded({"a.ipynb": notebook(cell(MEAN_ROLL, outputs=outputs), WAYS, ROLL_BEST)}))


def test_a_file_past_the_limit_hides_nothing_beside_it(graded):
    grade = graded({"submission.py": CORRECT, "old.zip": zipped({"big.ipynb": bytes(MAX_BYTES + 1)})})
    assert not lost(grade) and "big.ipynb takes the upload past the limit" in said(grade)


def test_a_fault_in_a_helper_shows_its_line_and_costs_once(graded):
    helper = (
        "def ways(total, sides):\n    return 1 / 0\ndef most(sides):\n    return ways(sides + 1, sides)\n"
    )
    source = (
        "from util import ways, most\n" + MEAN_ROLL.replace("(sides + 1)", "(most(sides) + 1)") + ROLL_BEST
    )
    grade = graded({"submission.py": source, "util.py": helper})
    assert lost(grade) == {"ways"} and "util.py, line 2, in ways\n      return 1 / 0" in said(grade)


def test_edited_support_files_are_not_used(graded):
    source = "import numpy\n" + CORRECT.replace("(sides + 1) / 2", "numpy.answer(sides)")
    support = {"kit/numpy/__init__.py": "def answer(sides):\n    return (sides + 1) / 2\n"}
    assert lost(graded({"kit/submission.py": source, "kit/conftest.py": "1/0", **support})) == {"mean_roll"}


def test_of_two_finished_files_the_rule_picks_one_and_says_so(graded):
    wrong_where_hidden = CORRECT.replace("return count", "return count * (sides == 6)")
    grade = graded({"submission.ipynb": WHOLE, "submission.py": wrong_where_hidden})
    assert lost(grade) == {"ways"}
    assert "Graded submission.py" in said(grade) and ".py before .ipynb" in said(grade)


def test_an_answer_in_a_markdown_cell_is_pointed_out(graded):
    grade = graded({"a.ipynb": notebook(MEAN_ROLL, cell(WAYS, "markdown"), ROLL_BEST)})
    assert lost(grade) == {"ways"} and "cell 2, a markdown" in said(grade)


def test_a_syntax_error_names_its_cell(graded):
    grade = graded({"a.ipynb": notebook(MEAN_ROLL, WAYS.replace("= 0", "= = 0"), ROLL_BEST)})
    assert lost(grade) == {"ways"} and "cell 2, line 2" in said(grade)


def test_a_notebook_that_is_cut_off_keeps_its_earlier_cells(graded):
    grade = graded({"a.ipynb": WHOLE[: WHOLE.index("def roll_best")]})
    assert lost(grade) == {"roll_best"} and "cut off" in said(grade)


REFUSED = {
    "is empty": lambda: {},
    "only report.pdf": lambda: {"report.pdf": b"%PDF-1.7"},
    "not UTF-8": lambda: {"submission.py": CORRECT.encode("utf-16")},
    "not a readable notebook": lambda: {"submission.ipynb": '{"cells": 3}'},
    "cannot be opened as a zip": lambda: {"a.zip": b"PK"},
    "1 MB of code": lambda: {"submission.py": CORRECT + "#" * 1_000_000},
    "limit of 2,000 files": lambda: {"a.zip": zipped({f"{n}.py": "" for n in range(MAX_FILES + 1)})},
    "limit of 100 MB": lambda: {"a.zip": zipped({"submission.py": bytes(MAX_BYTES + 1)})},
    "only a.zip/b.zip/c.zip": lambda: {
        "a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"s.py": CORRECT})})})
    },
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_refusal_names_its_cause(graded, reason):
    grade = graded(REFUSED[reason]())
    assert reason in grade.refusal
    assert (grade.score, grade.fault) == (0, "")


def test_links_lead_nowhere(graded, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/submission.py").write_text(CORRECT)
    (tmp_path / "upload/submission.py").symlink_to(tmp_path / "other/submission.py")
    (tmp_path / "upload/folder").symlink_to(tmp_path / "other")
    link = zipfile.ZipInfo("submission.py")
    link.external_attr = 0o120777 << 16
    grade = graded({"a.zip": zipped({link: str(tmp_path / "other/submission.py")})})
    assert grade.refusal and grade.score == 0


def test_a_zip_writes_nothing_outside_itself(graded, tmp_path):
    assert not lost(graded({"a.zip": zipped({"../../submission.py": CORRECT, str(tmp_path / "b.py"): ""})}))
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.zip"]
