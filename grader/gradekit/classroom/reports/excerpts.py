"""The parts of a student's code that bear on something: a failure, a correction or a written task."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from gradekit.classroom.reports.code import Code, Listing
from gradekit.model.source import Source
from gradekit.runtime.program.repair import split_lines

_DEFINITION = re.compile(r"\s*(async\s+)?def\s")
_AROUND = 3  # lines shown on each side of one that is in no function
_LONGEST_EXCERPT = 70
_LONGEST_DIFF = 2_000  # lines of each side; comparing takes quadratic time


@dataclass(frozen=True)
class Excerpt:
    listing: Listing
    numbers: range  # of its lines, from 1
    marked: frozenset[int]


def blamed_lines(code: Code, messages: Iterable[str]) -> dict[str, frozenset[int]]:
    """By place, the lines that these messages name."""
    text = "\n".join(messages)
    found = {
        each.place: frozenset(
            map(int, re.findall(rf"(?<![\w/]){re.escape(each.place[:80])}, line (\d{{1,9}})", text))
        )
        for each in code.listings
        if each.place[:80] in text
    }
    return {place: numbers for place, numbers in found.items() if numbers}


def excerpts(code: Code, blamed: Mapping[str, frozenset[int]]) -> Iterator[Excerpt]:
    """The function around each of these lines."""
    for listing in code.listings:
        marked, shown = blamed.get(listing.place, frozenset()), range(0)
        for number in sorted(marked):
            if 0 < number <= len(listing.lines) and number not in shown:
                shown = _function_around(listing.lines, number)
                yield Excerpt(listing, shown, marked)


def _function_around(lines: Sequence[str], number: int) -> range:
    def depth(line: str) -> float:
        is_statement = line.strip() and not line.lstrip().startswith((")", "#"))
        return len(line) - len(line.lstrip()) if is_statement else float("inf")

    first, outermost = 0, float("inf")
    for above in range(number, max(number - _LONGEST_EXCERPT, 0), -1):
        if depth(lines[above - 1]) < outermost:
            outermost = depth(lines[above - 1])
            first = above if _DEFINITION.match(lines[above - 1]) else first
    if not first:
        return range(max(number - _AROUND, 1), min(number + _AROUND, len(lines)) + 1)
    last = number
    for below in range(number + 1, min(first + _LONGEST_EXCERPT, len(lines)) + 1):
        if depth(lines[below - 1]) <= depth(lines[first - 1]):
            break
        last = below if depth(lines[below - 1]) < float("inf") or ")" in lines[below - 1] else last
    return range(first, last + 1)


def diff(original: Source, corrected: Code) -> list[str]:
    before = [
        line for cell in original.all_code if cell.text.strip() for line in split_lines(cell.text.rstrip())
    ]
    after = [line for listing in corrected.listings for line in listing.lines]
    lines = difflib.unified_diff(before[:_LONGEST_DIFF], after[:_LONGEST_DIFF], lineterm="")
    return [line[:500] for line in list(lines)[2:]]


def written_answers(task: str, code: Code, files: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each place that holds an answer to this task, with that answer. `files` are texts, by name."""
    name = r"(?<![a-z0-9])" + "[_ -]".join(task.split("_")) + r"(?![a-z0-9])"
    found = [(file, text) for file, text in files.items() if re.search(name, file.rpartition("/")[2], re.I)]

    is_under_heading = False
    for place, text in code.prose:
        # A section runs on through later cells, up to the next heading.
        for position, part in enumerate(re.split(r"(?m)^(#+[^\n]*)$", text)):
            if position % 2:
                is_under_heading = bool(re.search(name, part, re.I))
            elif is_under_heading:
                found.append((place, part))

    string = rf"^{name}(?:: *str)? *= *\(?\s*[rf]?(\"{{3}}|'{{3}}|\"|')(?P<text>.*?)(?<!\\)\1"
    comment = rf"^[ \t]*#+ *{name}:?(?P<text>[^\n]*(?:\n[ \t]*#[^\n]*)*)"
    for listing in code.listings:
        text = "\n".join(listing.lines)
        if match := re.search(string, text, re.I | re.M | re.S):
            found.append((listing.place, match["text"]))
        elif match := re.search(comment, text, re.I | re.M):
            found.append((listing.place, re.sub(r"\n[ \t]*#+ ?", "\n", match["text"])))
    return [(place, text.strip()) for place, text in found if text.strip()]
