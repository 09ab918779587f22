"""The pairs of submissions that are worth a look, as the reports show them. No score depends on them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.handout.filling import TEMPLATES, handout_path
from gradekit.classroom.reports.code import Code
from gradekit.classroom.reports.excerpts import Excerpt
from gradekit.classroom.reports.gradebook import Cells, as_csv
from gradekit.classroom.reports.rows import Row
from gradekit.classroom.similarity.fingerprints import Prints
from gradekit.classroom.similarity.pairs import Pair, Work, similar_pairs

_MOST_PAGES = 500


@dataclass(frozen=True)
class Match:
    pair: Pair
    first: Row
    second: Row | None  # None for the reference solution
    page: str  # its path in the output folder, unless it is too far down the list to have one


def given_code(assignment: Assignment) -> str:
    """What every student was handed."""
    handout = handout_path(assignment)
    text = handout.read_text("utf-8-sig", errors="replace") if handout.is_file() else ""
    blocks = re.findall(r"(?ms)^```python[^\n]*\n(.*?)^```", text)
    return "\n".join([assignment.starter(), (TEMPLATES / "colab.py.txt").read_text("utf-8"), *blocks])


def find_matches(
    rows: Sequence[Row], prints: Callable[[Row], Prints], given: Prints, solution: Prints
) -> list[Match]:
    by_id = {row.student.id: row for row in rows if row.file}
    works = [Work(who, _team(row), prints(row), _wrong_answers(row)) for who, row in by_id.items()]
    return [
        Match(
            pair, by_id[pair.first], by_id.get(pair.second), f"similar/{n}.html" if n <= _MOST_PAGES else ""
        )
        for n, pair in enumerate(similar_pairs(works, given, solution), 1)
    ]


def _team(row: Row) -> str:
    """The members of a group share one entry of the download."""
    return f"{row.submission.entry} {row.submission.upload}"


def _wrong_answers(row: Row) -> frozenset[tuple[str, str]]:
    return frozenset((each.task, each.answers) for each in row.failings if each.kind == "wrong answers")


def similar_csv(matches: Sequence[Match]) -> str:
    table: list[Cells] = [
        ["first", "second", "score", "first_name", "second_name", "same_wrong_answers", "page"]
    ]
    for match in matches:
        pair, names = match.pair, [row.student.name if row else "" for row in (match.first, match.second)]
        table.append(
            [pair.first, pair.second, round(pair.score, 2), *names, " ".join(pair.wrong_tasks), match.page]
        )
    return as_csv(table)


def with_matching_lines(code: Code, lines: frozenset[int]) -> list[Excerpt]:
    """`lines` are numbered through all of the listings."""
    found, passed = [], 0
    for listing in code.listings:
        numbers = range(1, len(listing.lines) + 1)
        found.append(Excerpt(listing, numbers, frozenset(n for n in numbers if n + passed in lines)))
        passed += len(numbers)
    return found


def by_student(matches: Sequence[Match]) -> Mapping[str, list[Match]]:
    found: dict[str, list[Match]] = {}
    for match in matches:
        for row in filter(None, (match.first, match.second)):
            found.setdefault(row.student.id, []).append(match)
    return found
