"""What `audit` prints."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from scipy.stats import binom

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.audit.detection import Finding, findings_under
from gradekit.authoring.audit.false_failures import false_failures
from gradekit.authoring.audit.mutants import mutants, survivors, unexplained
from gradekit.authoring.audit.parallel import in_parallel, shared_out
from gradekit.authoring.audit.power import ENOUGH_POWER, powers, smallest_shift
from gradekit.authoring.catalogue import Mistake, mistakes_of
from gradekit.authoring.judges import prepare
from gradekit.model.frequencies import Outcomes
from gradekit.model.likeness import Likeness
from gradekit.model.show import columns

FAULT = "FAULT"
_LOOSE_BUDGET = 0.05
_ROUNDS_PER_SEED = 30
_ENOUGH_HINTS = 0.8


def _mark(is_fault: object) -> str:
    return f"  {FAULT}" if is_fault else ""


def _graded_mistakes(assignment: Assignment) -> list[Mistake]:
    course = assignment.course()
    return [mistake for mistake in mistakes_of(assignment) if course.worth(mistake.task)]


def _detection(assignment: Assignment, seeds: int) -> Iterator[str]:
    mistakes = _graded_mistakes(assignment)
    runs = in_parallel(partial(findings_under, assignment), range(seeds), "seeds")
    if mistakes:
        yield from _table_of_mistakes(mistakes, [wrong for wrong, _ in runs])
    else:
        yield "The assignment lists no mistakes, so only the mutants show that wrong code loses points."
    blamed = {name: f for _, correct in runs for name, f in correct.items() if f.lost or f.diagnoses}
    styles = len(runs[0][1])
    tally = f"{styles - len(blamed)} of {styles}"
    yield f"{tally} correct submissions earned full marks and no hint, under all {seeds} seeds."
    for name, found in blamed.items():
        yield f"{name}: lost {found.lost}, hints {sorted(found.diagnoses)}{_mark(True)}"


def _table_of_mistakes(mistakes: Sequence[Mistake], runs: Sequence[Mapping[str, Finding]]) -> Iterator[str]:
    rows = [["mistake", "caught", "points lost", "other tasks that lost", "right hint", "wrong hint", ""]]
    caught = hinted = misled = 0
    for mistake in mistakes:
        found = [run[mistake.id] for run in runs]
        own = [finding.lost.get(mistake.task, 0) for finding in found]
        others = sorted({task for finding in found for task in finding.lost} - {mistake.task})
        right = sum(mistake.title in finding.diagnoses for finding in found)
        wrong = sum(bool(finding.diagnoses - {mistake.title}) for finding in found)
        is_caught = all(own) and not others
        caught, hinted, misled = caught + is_caught, hinted + right, misled + wrong
        times, *hints = (f"{count}/{len(runs)}" for count in (sum(map(bool, own)), right, wrong))
        lost = f"{min(own):g} to {max(own):g}" if max(own) > min(own) else f"{min(own):g}"
        rows.append([mistake.id, times, lost, ", ".join(others) or "none", *hints, _mark(not is_caught)])
    grades = len(mistakes) * len(runs)
    yield columns(rows)
    tally, mark = f"{caught} of {len(mistakes)}", _mark(hinted / grades < _ENOUGH_HINTS)
    yield f"{tally} mistakes lost points on their own task and no other, under all {len(runs)} seeds."
    yield f"Right hint: {hinted / grades:.1%}. Wrong hint: {misled / grades:.1%}.{mark}"


def _power(assignment: Assignment, seeds: int) -> Iterator[str]:
    yield from _sensitivity(assignment)
    mistakes = _graded_mistakes(assignment)
    batches = in_parallel(partial(powers, assignment), shared_out(mistakes), "batches")
    found = {name: power for batch in batches for name, power in batch.items()}
    rows = [["mistake", "power, at least"]]
    for mistake in (mistake for mistake in mistakes if mistake.id in found):
        power = found[mistake.id]
        shown = f"by argument: {mistake.argued}" if mistake.argued else f"{power:.5f}"
        rows.append(
            [mistake.id, "caught by a limit" if math.isnan(power) else shown + _mark(power < ENOUGH_POWER)]
        )
    measured = [power for power in found.values() if not math.isnan(power)]
    if not measured:
        yield "The assignment lists no mistakes in random code."
        return
    yield columns(rows)
    yield f"The least power over {len(measured)} mistakes in random code is {min(measured):.5f}."


def _sensitivity(assignment: Assignment) -> Iterator[str]:
    """What like_solution and outcomes can see, whatever the mistake."""
    for task in prepare(assignment).plan.tasks:
        for check in task.checks:
            for case in check.cases:
                if isinstance(case.expectation, (Likeness, Outcomes)):
                    p, shift = smallest_shift(case.expectation.bounds)
                    seen = f"a change of {shift:.2f} in a probability of {p:.2f}" if shift < 1 else "nothing"
                    calls = f"{check.number} {task.id}, {case.call.repeat:,} calls"
                    yield f"{calls}: catches {seen} with power {ENOUGH_POWER}.{_mark(shift >= 1)}"


def _chance(assignment: Assignment, seeds: int) -> Iterator[str]:
    if not any(check.is_random for task in prepare(assignment).plan.tasks for check in task.checks):
        yield "No check is random."
        return
    rounds = seeds * _ROUNDS_PER_SEED
    batches = shared_out(range(1, 1 + rounds))
    failures = sum(in_parallel(partial(false_failures, assignment, _LOOSE_BUDGET), batches, "batches"))
    is_beyond_chance = binom.sf(failures - 1, rounds, _LOOSE_BUDGET) < 1 - ENOUGH_POWER
    yield (
        f"With the budget loosened to {_LOOSE_BUDGET}, {failures} of {rounds} correct submissions "
        f"lost a point: a rate of {failures / rounds:.4f}.{_mark(is_beyond_chance)}"
    )


def _mutants(assignment: Assignment, seeds: int) -> Iterator[str]:
    count, alive = 0, []
    for position, source in enumerate(assignment.answers()):
        every = list(mutants(source))
        batches = in_parallel(partial(survivors, assignment, position), shared_out(every), "batches")
        count += len(every)
        alive += [mutant for batch in batches for mutant in batch]
    reasons, others = unexplained(alive, assignment.equivalents)
    yield f"{count - len(alive)} of {count} mutants of the solution lost points."
    yield from (f"{number:4}  {reason}" for reason, number in reasons.most_common())
    if others:
        yield "These kept their points. Each is as correct as the solution, or shows that a case is missing:"
        yield from sorted(
            f"  {mutant.kind}: {mutant.change}{_mark(assignment.equivalents)}" for mutant in others
        )


_SECTIONS = {"mistakes": _detection, "power": _power, "chance": _chance, "mutants": _mutants}


def run_audit(assignment: Assignment, seeds: int, only: Sequence[str]) -> bool:
    """Print each section, and say whether all was well."""
    faults = False
    for name in only or _SECTIONS:
        text = "\n".join(_SECTIONS[name](assignment, seeds))
        print(f"## {name}\n{text}\n", flush=True)
        faults |= any(line.endswith(FAULT) for line in text.split("\n"))
    return not faults
