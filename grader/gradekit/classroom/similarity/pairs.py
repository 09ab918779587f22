"""The pairs of submissions that are worth a look. docs/copying.md explains the rule and its limits.

A pair's strength is what its shared code gives plus what its shared wrong answers give. It is listed from 1.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse

from gradekit.classroom.similarity.fingerprints import Prints

SOLUTION = "(reference solution)"

ENOUGH = 15  # rare fingerprints that list two otherwise equal files. With fewer, honest short answers match
COMMON = 50  # code that so many teams have is an idiom and weighs nothing. It also bounds the time taken
LEAKED = 0.25  # the least that the solution's code weighs, since a leak makes it common
NEARLY_EMPTY = 5  # a file with fewer fingerprints of its own, about two lines, is never listed
CLOSEST = 3  # partners listed for each student, so that a ring of n gives 3n pairs at most
WRONG_ANSWER = 0.35  # the strength of a wrong answer that just two teams gave: three of them list a pair
RARE_ANSWER = 6  # a wrong answer that more teams gave is a natural mistake

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
_Answers = dict[tuple[str, str], dict[int, float]]


@dataclass(frozen=True)
class Work:
    """One student's submission. Each of `wrong` is a task and a digest of its wrong answers."""

    id: str
    team: str
    prints: Prints
    wrong: frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Pair:
    """Two students, or a student and SOLUTION. The score is 0.5 at the bar, and nears 1 far above it."""

    first: str
    second: str
    score: float
    wrong_tasks: tuple[str, ...]
    first_lines: frozenset[int]
    second_lines: frozenset[int]


def similar_pairs(works: Sequence[Work], given: Prints, solution: Prints) -> list[Pair]:
    """The pairs worth a look, highest score first. `given` is the code that everyone was handed."""
    handed_out = np.array(given.hashes, dtype=np.int64)

    def written(prints: Prints) -> Ints:
        return np.setdiff1d(np.array(prints.hashes, dtype=np.int64), handed_out)

    hashes = {work.id: written(work.prints) for work in works}
    works = sorted((work for work in works if len(hashes[work.id]) >= NEARLY_EMPTY), key=lambda work: work.id)
    # No pair is stronger than the number of fingerprints and wrong answers allows. Tiny answers stop here.
    if all(len(hashes[work.id]) / ENOUGH + len(work.wrong) * WRONG_ANSWER < 1 for work in works):
        return []
    code = _Code([hashes[work.id] for work in works], [work.team for work in works], written(solution))
    answers = _rare_answers(works)

    def pair(first: Work, second: Work, strength: float) -> Pair:
        shared = np.intersect1d(hashes[first.id], written(second.prints), assume_unique=True)
        tasks = sorted({answer[0] for answer in first.wrong & second.wrong if answer in answers})
        lines = _lines(first.prints, shared), _lines(second.prints, shared)
        return Pair(first.id, second.id, float(strength / (strength + 1)), tuple(tasks), *lines)

    links = {(min(a, b), max(a, b)): strength for a, b, strength in _closest(works, code, answers)}
    pairs = [pair(works[a], works[b], strength) for (a, b), strength in links.items()]
    reference = Work(SOLUTION, SOLUTION, solution, frozenset())
    for work, strength in zip(works, code.strengths_with_solution(), strict=True):
        if strength >= 1:
            pairs.append(pair(work, reference, strength))
    return sorted(pairs, key=lambda pair: (-pair.score, pair.first, pair.second))


class _Code:
    """Who has which fingerprint, and what each weighs.

    The matrix has a column for each fingerprint and a row for each different file, so that a whole class of
    equal files costs no more than one.
    """

    def __init__(self, files: list[Ints], teams: list[str], solution: Ints) -> None:
        different, self.row_of = _different(files)
        hashes, columns = np.unique(np.concatenate([*different, solution]), return_inverse=True)
        ends = np.cumsum([len(file) for file in different])
        *self.columns, self.solution = np.split(columns, ends)
        entries = np.ones(ends[-1]), columns[: ends[-1]], [0, *ends]
        self.matrix = sparse.csr_array(entries, shape=(len(different), len(hashes))).tocsc()
        self.weights = _rarity(_holders(files, teams, hashes), len(set(teams)))
        self.totals = self.matrix @ self.weights

    def strengths_with(self, file: int) -> Floats:
        """How strongly each file resembles this one."""
        return self._strengths(self.columns[self.row_of[file]], self.weights, self.totals)

    def strengths_with_solution(self) -> Floats:
        weights = self.weights.copy()
        weights[self.solution] = np.maximum(weights[self.solution], LEAKED)
        return self._strengths(self.solution, weights, self.matrix @ weights)

    def _strengths(self, columns: Ints, weights: Floats, totals: Floats) -> Floats:
        """The shared weight, times the part that it is of one file, times the part that it is of the other.

        So a short file must match almost whole, while a third of a long one is enough.
        """
        columns = columns[weights[columns] > 0]
        shared = self.matrix[:, columns] @ weights[columns]
        both = totals * weights[columns].sum()
        strengths: Floats = np.divide(shared**3, both * ENOUGH, out=np.zeros(len(both)), where=both > 0)
        return strengths[self.row_of]


def _different(files: list[Ints]) -> tuple[list[Ints], Ints]:
    """The files without repeats, and where each of the originals is among those."""
    places: dict[bytes, int] = {}
    place_of = [places.setdefault(file.tobytes(), len(places)) for file in files]
    return [np.frombuffer(file, dtype=np.int64) for file in places], np.array(place_of, dtype=np.int64)


def _holders(files: list[Ints], teams: list[str], hashes: Ints) -> Ints:
    """How many teams have each of the sorted hashes. Equal files count once, or a ring would hide itself."""
    by_team = defaultdict(list)
    for file, team in zip(files, teams, strict=True):
        by_team[team].append(file)
    different, _ = _different([np.unique(np.concatenate(members)) for members in by_team.values()])
    return np.bincount(np.searchsorted(hashes, np.concatenate(different)), minlength=len(hashes))


def _rarity(holders: Ints, teams: int) -> Floats:
    """From 1 for code that two teams have to 0 for COMMON code.

    In a small class everything weighs less, since even an idiom may turn up only twice.
    """
    common = min(COMMON, teams + 2)  # above the size of the class, so that a class of two can be compared
    weights: Floats = np.log(common / np.clip(holders, 2, common)) / np.log(COMMON / 2)
    return weights


def _rare_answers(works: Sequence[Work]) -> _Answers:
    """For each rare wrong answer, the places of the works that gave it, and the strength that it adds."""
    givers = defaultdict(list)
    for place, work in enumerate(works):
        for answer in work.wrong:
            givers[answer].append(place)
    most = np.clip(len({work.team for work in works}) // 2, 2, RARE_ANSWER)  # never most of a small class
    rare = {}
    for answer, places in givers.items():
        teams = len({works[place].team for place in places})
        if 2 <= teams <= most:
            rare[answer] = dict.fromkeys(places, WRONG_ANSWER * 2 / teams)
    return rare


def _closest(works: Sequence[Work], code: _Code, answers: _Answers) -> Iterator[tuple[int, int, float]]:
    """Each work's closest partners above the bar: their two places, and the strength."""
    _, teams = np.unique([work.team for work in works], return_inverse=True)
    for place, work in enumerate(works):
        strengths = code.strengths_with(place)
        for answer in sorted(answers.keys() & work.wrong):
            for other, strength in answers[answer].items():
                strengths[other] += strength
        partners = np.flatnonzero((strengths >= 1) & (teams != teams[place]))
        for other in partners[np.argsort(-strengths[partners], kind="stable")[:CLOSEST]]:
            yield place, other, strengths[other]


def _lines(prints: Prints, shared: Ints) -> frozenset[int]:
    """The lines that the shared fingerprints cover."""
    matching = np.flatnonzero(np.isin(prints.hashes, shared)).tolist()
    spans = {(prints.first_lines[place], prints.last_lines[place]) for place in matching}
    return frozenset(line for first, last in spans for line in range(first, last + 1))
