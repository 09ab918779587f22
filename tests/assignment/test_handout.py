import ast
import dataclasses
import itertools
import re
import runpy
import subprocess
import sys
import zipfile
from types import SimpleNamespace
from unittest.mock import Mock

import nbformat
import numpy as np
import pytest

from bayeslab import BayesNet, Table, examples
from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.paths import ROOT, SOLUTION
from gradekit.authoring.handout.filling import markdown
from gradekit.authoring.handout.html_page import page
from gradekit.authoring.handout.ipynb import notebook
from gradekit.authoring.handout.outline import blocks
from gradekit.authoring.markers import regions, starter_source

TASKS = [task.id for task in ASSIGNMENT.tasks]
COURSE = ASSIGNMENT.course()
TEXT = markdown(ASSIGNMENT)
SOLUTION_TEXT = SOLUTION.read_text("utf-8")
reference = SimpleNamespace(**runpy.run_path(str(SOLUTION)))


def code_cells(assignment=ASSIGNMENT, solved=False):
    cells = nbformat.reads(notebook(assignment, solved), 4).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


def run_cells(solved):
    """Run the notebook's code, all but the self-check."""
    namespace = {}
    for cell in code_cells(solved=solved):
        if not cell.startswith("check"):
            exec(cell, namespace)


@pytest.fixture(scope="module")
def html():
    return page(ASSIGNMENT)


def test_the_notebook_is_valid_and_repeatable():
    text = notebook(ASSIGNMENT)
    document = nbformat.reads(text, 4)
    nbformat.validate(document)
    assert len({cell.id for cell in document.cells}) == len(document.cells)
    assert text == notebook(ASSIGNMENT)


@pytest.mark.parametrize("command", [["check"], ["format", "--check"]], ids=["check", "format"])
def test_the_notebook_passes_ruff(command):
    arguments = [sys.executable, "-m", "ruff", *command, "--stdin-filename", "starter/submission.ipynb"]
    result = subprocess.run(arguments, input=notebook(ASSIGNMENT).encode(), capture_output=True, cwd=ROOT)
    assert result.returncode == 0, result.stdout.decode()


@pytest.mark.parametrize("solved", [False, True])
def test_the_task_cells_hold_every_statement_of_the_file(solved):
    def statements(text):
        return [ast.dump(node) for node in ast.parse(text).body]

    cells = [block.text for block in blocks(ASSIGNMENT, solved) if block.kind == "starter"]
    _docstring, *expected = statements(SOLUTION_TEXT if solved else starter_source(SOLUTION_TEXT))
    assert sorted(statements("\n".join(cells))) == sorted(expected)


def test_the_first_solved_cell_works_before_the_later_ones_have_run():
    imports, table, *_ = (b.text for b in blocks(ASSIGNMENT, True) if b.kind == "starter")
    namespace = {}
    exec(f"{imports}\n{table}", namespace)
    assert namespace["ProbTable"]("S R", examples.sun_and_rain.p).condition({"R": 1}).p == pytest.approx(
        [0.8, 0.2]
    )


def test_each_task_has_its_points_and_then_its_check():
    cells = code_cells()
    for task in TASKS:
        assert re.search(rf"^### .*`{task}` \({COURSE.worth(task):g} points?", TEXT, re.MULTILINE)
        defined = [i for i, cell in enumerate(cells) if f"def {task}(" in cell]
        assert cells.index(f'check("{task}")') > max(defined, default=0)
    assert cells[-1] == 'check_file("submission.ipynb")'


def test_changed_points_show_and_a_dropped_task_loses_its_check(tmp_path):
    points = {**dict.fromkeys(COURSE.points, 1), "joint": 0, "select": 2.5}
    lines = ["title = 'T'", "seed = 1", "extra_credit.large_networks = 5", "[points]"]
    (tmp_path / "course.toml").write_text("\n".join([*lines, *(f"{k} = {v}" for k, v in points.items())]))
    course = dataclasses.replace(ASSIGNMENT, config=tmp_path / "course.toml")
    text = markdown(course)
    assert "| 75 min | 5.5 points |" in text
    assert "`joint` (not graded this term)" in text
    assert "`select` (2.5 points)" in text
    assert "`multiply` (1 point)" in text
    assert f"In all: {len(COURSE.points) + 0.5} points" in text
    assert 'check("joint")' not in code_cells(course)


def test_other_cells_never_rebind_a_name_of_the_solution():
    for block in blocks(ASSIGNMENT):
        if block.kind not in ("prose", "starter"):
            for node in ast.parse(block.text).body:
                assert isinstance(node, ast.Expr | ast.FunctionDef) or block.kind in ("setup", "check")
                assert not hasattr(reference, getattr(node, "name", ""))


@pytest.mark.slow
def test_every_experiment_draws_a_picture_with_the_solution(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    run_cells(solved=True)
    assert len(list(tmp_path.glob("experiment_*.png"))) == TEXT.count("experiments.run(") > 0


def test_every_experiment_waits_for_a_task_with_the_starter(capsys):
    run_cells(solved=False)
    awaited = re.findall(r"waiting for (\w+)", capsys.readouterr().out)
    assert len(awaited) == TEXT.count("experiments.run(")
    assert set(awaited) <= set(TASKS)


def test_on_colab_the_first_cell_unpacks_the_kit_once(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "student.zip", "w") as kit:
        kit.writestr("bayeslab/bayeslab/__init__.py", "")
        kit.writestr("bayeslab/gradekit/__init__.py", "")
    colab = Mock(**{"files.upload.return_value": {"student.zip": b""}})
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(subprocess, "run", Mock())
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        exec(code_cells()[0], {})
    assert sys.path[0] == str(tmp_path / "kit" / "bayeslab")
    assert colab.files.upload.call_count == 1


def test_the_page_needs_no_other_file(html):
    sources = re.findall(r'(?:src|href)="(?!#)(.{22})', html)
    assert sources == ["data:image/png;base64,"] * TEXT.count("```python figure")
    assert "<script" not in html
    assert 'alt=""' not in html
    assert "{{" not in html
    assert html.count('<div class="math block">') == TEXT.count("$$") // 2 > 0


def test_nothing_for_students_holds_the_seed_or_a_line_of_the_solution(html):
    lines = SOLUTION_TEXT.split("\n")
    hidden = {line.strip() for begin, end in regions(SOLUTION_TEXT) for line in lines[begin : end - 1]}
    starter = starter_source(SOLUTION_TEXT)
    secrets = {COURSE.seed, *(line for line in hidden if len(line) > 30 and line not in starter)}
    everything = "\n".join([TEXT, *code_cells(), html])
    assert [secret for secret in secrets if secret in everything] == []


def posterior(net, name, **evidence):
    return reference.exact_inference(net, [name], evidence).p


def alarm_autocorrelation_time():
    """The variance of B's long-run mean over sweeps, relative to that of independent draws."""
    states = [{"B": b, "E": e, "A": 1} for b, e in [(0, 1), (1, 0), (1, 1)]]
    kernel = np.eye(len(states))
    for name, other in ["BE", "EB"]:
        update = [
            [
                reference.gibbs_conditional(examples.alarm, name, s)[t[name]] * (s[other] == t[other])
                for t in states
            ]
            for s in states
        ]
        kernel = kernel @ update
    weights = np.array([reference.joint_probability(examples.alarm, state) for state in states])
    weights /= weights.sum()
    centred = np.array([state["B"] for state in states]) - posterior(examples.alarm, "B", A=1)[1]
    covariances = [weights * centred @ np.linalg.matrix_power(kernel, lag) @ centred for lag in range(500)]
    return 1 + 2 * sum(covariances[1:]) / covariances[0]


def quoted_numbers():
    """Phrases of the handout, each with the values of its `{}` places."""
    weather = reference.ProbTable("S R", examples.sun_and_rain.p)
    alarm, telephone, tracking = examples.alarm, examples.telephone, reference.tracking_network(5)
    yield "0.70 + 0.02] = [{}, {}]", weather.marginalize("R").p
    yield "P(S, R=1) = [{}, {}]", weather.select({"R": 1}).p
    yield "P(R=1) = {}.", [weather.marginalize("S").p[1]]
    yield "P(S | R=1) = [{}, {}]", weather.condition({"R": 1}).p
    yield "P(S=0, R=1) = 0.28 \N{MULTIPLICATION SIGN} 2/7 = {}.", [0.28 * weather.condition({"S": 0}).p[1]]
    for b, e in [(0, 1), (1, 0), (1, 1)]:
        product = " \N{MULTIPLICATION SIGN} ".join(["{}"] * 3)
        entry = reference.joint_probability(alarm, {"B": b, "E": e, "A": 1})
        yield f"| {b} | {e} | 1 | {product} = {{}} |", [alarm.cpt["B"][b], alarm.cpt["E"][e], 1, entry]
    yield "P(A=1) = {}. Those with B=1 sum to {},", [posterior(alarm, "A")[1], posterior(alarm, "B")[1]]
    yield "P(B=1 | A=1) = {}.", [round(posterior(alarm, "B", A=1)[1], 3)]
    yield "for a true {}.", [round(posterior(alarm, "B", A=1)[1], 3)]
    yield "(values, 20 / {})", [20 / posterior(alarm, "B", A=1)[1]]
    yield "P(B=1 | A=1, E=1) = {}.", [posterior(alarm, "B", A=1, E=1)[1]]
    yield "{} given neither, {} given one and {} given both", examples.stubborn_alarm.cpt["A"].flat[[1, 3, 7]]
    yield "P(H3 | E5=2) = [{}, {}, {}, {}]", posterior(tracking, "H3", E5=2)
    yield "That joint has {} entries", [np.prod(list(tracking.size.values()))]
    yield "The truth is P(A=1 | C=1) = {}.", [posterior(telephone, "A", C=1)[1]]
    for rate in [0.1, 0.0001]:
        yield "P(A=1 | B=1) = 2/{},", [2 / posterior(examples.rare(rate), "A", B=1)[1]]
        yield "P(B=1) = {{{} * rate:g}}", [posterior(examples.rare(rate), "B")[1] / rate]
    for b, p in enumerate(reference.gibbs_conditional(telephone, "B", {"A": 1, "C": 1})):
        own, child = telephone.cpt["B"][1, b], telephone.cpt["C"][b, 1]
        yield f"| {b} | {{}} | {{}} | {{}} | {{}}/17 |", [own, child, own * child, 17 * p]
    time = alarm_autocorrelation_time()
    yield "it takes {} sweeps", [round(time, 1)]
    yield "1,000 sweeps are worth about {} draws", [round(1000 / time)]
    rare = posterior(examples.rare_evidence, "B")[1]
    yield "P(B=1) = {}, so rejection keeps one draw in about {}.", [rare, round(1 / rare)]
    yield "the Gibbs error is {}.", [posterior(examples.locked_pair, "A")[1]]
    likelihood = np.array([posterior(telephone, "C", A=a)[1] for a in (0, 1)])
    yield "] = [{}, {}]. Times p(a), that is [{}, {}]", [*likelihood, *likelihood * telephone.cpt["A"]]
    yield "gives P(A=1 | C=1) = {}.", [posterior(telephone, "A", C=1)[1]]


def test_the_numbers_in_the_prose_are_the_reference_s():
    for phrase, values in quoted_numbers():
        assert phrase.format(*(f"{value:,.10g}" for value in values)) in TEXT


def test_the_stubborn_alarm_reverses_explaining_away():
    net = examples.stubborn_alarm
    assert posterior(net, "B", A=1, E=1)[1] > posterior(net, "B", A=1)[1]


def test_the_commute_examples_are_the_reference_s():
    net = examples.commute
    assert ast.literal_eval(re.search(r"blanket=({.*?})", TEXT)[1]) == reference.markov_blanket(net, "Jam")
    for given, separated in [(["Late"], False), ([], True), (["Late", "Rain"], True)]:
        assert reference.d_separated(net, ["Coat"], ["Crash"], given) == separated
    assert posterior(net, "Crash", Late=1, Coat=1)[1] < posterior(net, "Crash", Late=1)[1]
    families = [(name, *net.parents[name]) for name in net.variables if name != "Sorry"]
    drawn = re.findall(r'\("(\w+)", "(\w+)"\)', TEXT[TEXT.index("links=[") : TEXT.index("# the marriages")])
    assert set(map(frozenset, drawn)) == {
        frozenset(p) for f in families for p in itertools.combinations(f, 2)
    }


def test_the_drawn_weather_network_has_the_joint_of_the_example():
    net = eval(re.search(r"plots\.draw\((BayesNet\(.*\))\)", TEXT)[1], {"BayesNet": BayesNet, "Table": Table})
    assert reference.joint(net).p == pytest.approx(examples.sun_and_rain.p)
