"""Copy detection: what a disguise cannot change, and who is listed."""

import json
import os
import random
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from gradekit.classroom.similarity.fingerprints import Prints, prints_of
from gradekit.classroom.similarity.pairs import CLOSEST, SOLUTION, Work, similar_pairs

ROOT = Path(__file__).parents[2]
NOTHING = Prints()

ORIGINAL = """
def tally(rows, key):
    sum = {}
    for row in rows:
        if row[key] in ("a", "b"):
            sum[row[key]] = sum.get(row[key], 0) + 1
    return sum

def spread(values):
    return max(values) - min(values) if len(values) > 1 else 0
"""
DISGUISED = '''import math
def width(xs: list[float] = ()) -> "float":  # it's the range
    """How far apart.

    def nothing(): (
    """
    return (max(xs) - min(xs)
            if len(xs) > 1 else 0)
def count(
    table: list[dict[str, int]], column: str,
) -> dict[str, int]:
\tseen: dict[str, int] = {}
\tentry: dict
\tfor entry in table:
\t\tif (entry[column] in ('a', r'b' 'c',)): seen[entry[column]] = seen.get(entry[column], 0) \\
 + 1
\treturn seen
'''


def example(name):
    return prints_of((ROOT / f"examples/class/{name}/submission.py").read_text())


def made_up(seed, size=300):
    """The hashes of code that is like no other."""
    return random.Random(seed).sample(range(2**32), size)


def prints(hashes):
    lines = list(range(1, len(hashes) + 1))
    return Prints(hashes, lines, lines)


def work(name, hashes, team=None, wrong=""):
    return Work(name, team or name, prints(hashes), frozenset((task, "digest") for task in wrong))


def honest(size):
    """Students who all use the same idioms, besides a little code of their own."""
    idioms = made_up("idioms", 60)
    return [work(f"honest {n}", idioms + made_up(n, 40)) for n in range(size)]


def listed(works, given=NOTHING, solution=NOTHING):
    return [(pair.first, pair.second) for pair in similar_pairs(works, given, solution)]


@pytest.mark.parametrize(
    "copy", [DISGUISED, DISGUISED.replace("\n", "\r\n"), "def broken(:\n" + DISGUISED, "'\n" + DISGUISED]
)
def test_a_disguise_or_a_syntax_error_changes_no_hash(copy):
    assert sorted(prints_of(copy).hashes) == sorted(prints_of(ORIGINAL).hashes) != []


def test_matching_lines_are_those_of_each_file():
    first = ORIGINAL + "\ndef own(n):\n    return [n**k % 7 for k in range(n) if k != 3 and n]\n"
    wrong = frozenset((task, "digest") for task in "xyz")
    works = [Work("a", "a", prints_of(first), wrong), Work("b", "b", prints_of(DISGUISED), wrong)]
    (pair,) = similar_pairs(works, NOTHING, NOTHING)
    assert pair.first_lines == {3, 4, 5, 6, 7, 10}
    assert pair.second_lines == {7, 8, *range(12, 18)}


@pytest.mark.parametrize("piece", ["", "\0\ud800é²\f", "(", ",)", "(,)", '"""\\', "'", "def ", "x:", "a.b "])
def test_any_text_has_prints_that_survive_json(piece):
    found = prints_of(piece * 500)
    assert Prints(**json.loads(json.dumps(asdict(found)))) == found


@pytest.mark.slow
def test_another_process_gets_the_same_hashes_and_needs_copydetect_only_for_them():
    program = (
        "import sys; from gradekit.classroom.similarity import fingerprints, pairs\n"
        "assert 'copydetect' not in sys.modules and 'matplotlib' not in sys.modules\n"
        "print(fingerprints.prints_of(sys.argv[1]).hashes)"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", program, ORIGINAL], env=environment)
    assert json.loads(printed) == prints_of(ORIGINAL).hashes


def test_the_example_class():
    names = {"a": "plain-loops", "b": "plain-loops", "c": "reference", "d": "starter", "e": "starter"}
    works = [Work(name, name, example(folder), frozenset()) for name, folder in names.items()]
    assert sorted(listed(works, example("starter"), example("reference"))) == [("a", "b"), ("c", SOLUTION)]


def test_a_tiny_assignment_is_no_evidence():
    dice = prints_of((ROOT / "examples/dice/solution.py").read_text())
    assert listed([Work(name, name, dice, frozenset()) for name in "abc"], solution=dice) == []


@pytest.mark.parametrize("size", [0, 1, 8, 298])
def test_only_the_copy_is_listed(size):
    assert listed(honest(size)) == []
    assert listed([*honest(size), work("b", made_up("x")), work("a", made_up("x"))]) == [("a", "b")]


def test_a_copied_third_ranks_below_a_whole_copy_in_any_order():
    works = [*honest(60), work("a", made_up("a", 600)), work("b", made_up("a", 200) + made_up("b", 400))]
    works += [work("c", made_up("c")), work("d", made_up("c"))]
    assert listed(works) == listed(works[::-1]) == [("c", "d"), ("a", "b")]


@pytest.mark.parametrize(("size", "edits"), [(5, 0), (20, 5), (40, 5), (55, 0)])
def test_a_ring_is_listed_with_few_pairs(size, edits):
    ring = [work(f"ring {n}", made_up("ring", 400) + made_up(f"edit {n}", edits)) for n in range(size)]
    pairs = listed(honest(60) + ring)
    assert set().union(*pairs) == {member.id for member in ring}
    assert len(pairs) <= CLOSEST * size


def test_a_leak_is_listed_however_many_use_it():
    leak = [work(f"leak {n}", made_up("solution") + made_up(f"edit {n}", 10)) for n in range(80)]
    pairs = listed(honest(20) + leak, solution=prints(made_up("solution")))
    assert sorted(pairs) == sorted((each.id, SOLUTION) for each in leak)


def test_given_code_and_nearly_empty_files_are_never_listed():
    given = made_up("given")
    works = [work(name, [*given, 1, 2], wrong="wxyz") for name in "abc"]
    assert listed(works, prints(given), prints(given + made_up("solution"))) == []


def test_a_team_is_not_paired_and_counts_once():
    team = [work(f"member {n}", made_up("x") + made_up(f"edit {n}", 9), "team") for n in range(60)]
    assert listed(honest(10) + team) == []
    assert {first for first, _ in listed([*honest(10), *team, work("copy", made_up("x"))])} == {"copy"}


def test_rare_wrong_answers_lower_the_bar_and_three_are_enough():
    def pairs(wrong, shared, others=()):
        two = [work(name, made_up("x", shared) + made_up(name, 10), wrong=wrong) for name in "ab"]
        rest = [
            replace(each, wrong=two[0].wrong) if n in others else each for n, each in enumerate(honest(60))
        ]
        return [pair.wrong_tasks for pair in similar_pairs(two + rest, NOTHING, NOTHING)]

    assert pairs("", 24) == pairs("xy", 0) == pairs("wxyz", 0, others=range(10)) == []
    assert pairs("x", 24) == [("x",)]
    assert pairs("xyz", 0) == [("x", "y", "z")]
