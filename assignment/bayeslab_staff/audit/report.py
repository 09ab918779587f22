"""What `make audit` prints."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.audit.chance import false_failures
from bayeslab_staff.audit.detection import findings_under
from bayeslab_staff.audit.mutants import equivalents, mutants, survivors
from bayeslab_staff.audit.power import ARGUED, power_of
from bayeslab_staff.audit.rig import CORES, in_parallel
from bayeslab_staff.catalogue import mistakes
from gradekit.model.show import columns

FAULT = "FAULT"
_LOOSE_BUDGET = 0.05
_ROUNDS_PER_SEED = 30


def _mark(is_fault: object) -> str:
    return f"  {FAULT}" if is_fault else ""


def _mistakes(seeds: int) -> Iterator[str]:
    runs = in_parallel(findings_under, range(seeds), "seeds")
    rows = [
        [
            "mistake",
            "caught",
            "points lost on its task",
            "other tasks that lost",
            "right hint",
            "wrong hint",
            "",
        ]
    ]
    caught = hinted = misled = 0
    for mistake in (m for m in mistakes() if m.id in runs[0][0]):
        found = [wrong[mistake.id] for wrong, _ in runs]
        own = [finding.lost.get(mistake.task, 0) for finding in found]
        others = sorted({task for finding in found for task in finding.lost} - {mistake.task})
        right = sum(mistake.title in finding.diagnoses for finding in found)
        wrong = sum(bool(finding.diagnoses - {mistake.title}) for finding in found)
        caught, hinted, misled = caught + (all(own) and not others), hinted + right, misled + wrong
        counts = [f"{count}/{seeds}" for count in (sum(map(bool, own)), right, wrong)]
        lost = f"{min(own):g}" + f" to {max(own):g}" * (max(own) > min(own))
        rows.append(
            [
                mistake.id,
                counts[0],
                lost,
                ", ".join(others) or "none",
                *counts[1:],
                _mark(others or not all(own)),
            ]
        )
    total = len(rows) - 1
    yield columns(rows)
    yield f"{caught} of {total} mistakes lost points on their own task and no other, under all {seeds} seeds."
    share = hinted / (total * seeds)
    yield f"Right hint: {share:.1%}. Wrong hint: {misled / (total * seeds):.1%}.{_mark(share < 0.8)}"
    blamed = {name: f for _, correct in runs for name, f in correct.items() if f.lost or f.diagnoses}
    styles = len(runs[0][1])
    yield f"{styles - len(blamed)} of {styles} styles earned full marks and no hint, under all {seeds} seeds."
    yield from (
        f"{name}: lost {f.lost}, hints {sorted(f.diagnoses)}{_mark(True)}" for name, f in blamed.items()
    )


def _power(seeds: int) -> Iterator[str]:
    course = ASSIGNMENT.course()
    ids = [mistake.id for mistake in mistakes() if course.worth(mistake.task)]
    powers = {
        id: p for id, p in zip(ids, in_parallel(power_of, ids, "mistakes"), strict=True) if p is not None
    }
    rows = [
        [id, (f"by argument: {ARGUED[id]}" if id in ARGUED else f"{p:.5f}") + _mark(p < 0.999)]
        for id, p in powers.items()
    ]
    yield columns([["mistake", "power, at least"], *rows])
    least = min(powers.values(), default=1)
    yield f"The least power over {len(powers)} mistakes in random code is {least:.5f}."


def _chance(seeds: int) -> Iterator[str]:
    rounds = seeds * _ROUNDS_PER_SEED
    shares = [range(1 + core, 1 + rounds, CORES) for core in range(CORES)]
    failures = sum(in_parallel(partial(false_failures, _LOOSE_BUDGET), shares, "batches"))
    yield (
        f"With the budget loosened to {_LOOSE_BUDGET}, {failures} of {rounds} correct submissions "
        f"lost a point: a rate of {failures / rounds:.4f}.{_mark(failures / rounds > _LOOSE_BUDGET)}"
    )


def _mutants(seeds: int) -> Iterator[str]:
    every = list(mutants(ASSIGNMENT.solution.read_text("utf-8")))
    batches = [every[start :: 4 * CORES] for start in range(4 * CORES)]
    alive = [mutant for batch in in_parallel(survivors, batches, "batches") for mutant in batch]
    because = equivalents()
    reasons = Counter(because.get(mutant.name) for mutant in alive)
    yield f"{len(every) - len(alive)} of {len(every)} mutants of the reference lost points. The others:"
    yield from (f"{count:4}  {reason}" for reason, count in reasons.most_common() if reason)
    yield from sorted(mutant.name + _mark(True) for mutant in alive if mutant.name not in because)


_SECTIONS: dict[str, Callable[[int], Iterator[str]]] = {
    "mistakes": _mistakes,
    "power": _power,
    "chance": _chance,
    "mutants": _mutants,
}


def run_audit(seeds: int, only: Sequence[str]) -> bool:
    """Print each section, and say whether all was well."""
    faults = False
    for name in only or _SECTIONS:
        text = "\n".join(_SECTIONS[name](seeds))
        print(f"## {name}\n{text}\n", flush=True)
        faults |= FAULT in text
    return not faults
