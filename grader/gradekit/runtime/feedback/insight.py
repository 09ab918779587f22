"""What can be said about a task once all of a round's checks have their verdicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gradekit.model.calls import Adapter
from gradekit.model.plan import Check, MistakeProfile, TaskPlan
from gradekit.runtime.feedback import patterns
from gradekit.runtime.feedback.crashes import advice_on
from gradekit.runtime.feedback.diagnosis import diagnose
from gradekit.runtime.feedback.patterns import Pattern, Verdicts
from gradekit.runtime.verdicts import STOPPED

_SELF_EXPLANATORY = {"NotImplementedError", "SyntaxError"}
_CHANGED = (
    "The argument belongs to the caller. Assigning it to another name does not copy it, and operators such "
    "as += change it in place. Work on a copy."
)
_REMEMBERS = Pattern(
    "The first case that fails passes when it is run alone, so its result depends on an earlier call.",
    "Something is left over from an earlier call. Look for a cache whose key leaves something out, a "
    "mutable default argument, or a global or class attribute that is changed.",
)


@dataclass(frozen=True)
class Insight:
    patterns: Sequence[str] = ()
    hint: str = ""
    mistake: str = ""  # the title of the known one that it matches
    remembers: bool = False  # whether the failure needs the calls before it
    blamed: str = ""  # another task's function, which is faulty and may be the cause


def insight_into(
    task: TaskPlan,
    verdicts: Verdicts,
    adapter: Adapter,
    profiles: Callable[[], Sequence[MistakeProfile]],
    passes_alone: Callable[[Check, int], bool],
) -> Insight:
    """`passes_alone` runs one case of a check by itself. Neither function is called unless it is needed."""
    check, first = next((check, verdict.failure) for check, verdict in verdicts if verdict.failure)
    if first.raised and _SELF_EXPLANATORY.intersection(first.raised.bases):
        return Insight()
    mistake = diagnose([c for c, _ in verdicts], {c.number: v.signatures for c, v in verdicts}, profiles())
    was_stopped = first.signature == STOPPED  # by a limit, which is for all the cases together
    remembers = bool(first.position) and not was_stopped and passes_alone(check, first.position)
    of_cases = _REMEMBERS if remembers else patterns.of_the_cases(verdicts, task.hints)
    of_results = None if remembers else patterns.of_the_results(verdicts)
    texts = [pattern.text for pattern in (of_cases, of_results) if pattern]
    if mistake:
        return Insight(texts, mistake.hint, mistake.title, remembers)

    # The most evidence first.
    hints = [
        _CHANGED if first.changed is not None else "",
        _REMEMBERS.hint if remembers else "",
        first.hint,
        of_results.hint if of_results else "",
        of_cases.hint if of_cases and of_cases.is_exact else "",
        # A gate is there for code that is right, but not yet improved, to fail.
        advice_on(first.raised, adapter) if first.raised and not check.gate else "",
        # A sampler's fault shows only where a case is sensitive enough, which may be what the feature marks.
        of_cases.hint if of_cases and (first.raised or not check.is_random) else "",
    ]
    return Insight(texts, next(filter(None, hints), ""), remembers=remembers)
