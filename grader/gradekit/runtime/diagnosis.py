"""Recognising a known mistake by the results that it gives."""

from collections.abc import Callable, Sequence

from gradekit.model.plan import Check, MistakeProfile
from gradekit.runtime.verdicts import PASSED, Verdict

# Of the cases that the student or the mistake fails, the share that both must fail in the same way.
_AGREEMENT = 0.66
_SELF_EXPLANATORY = ("NotImplementedError", "Missing", "SyntaxError", "IndentationError", "NameError")


def diagnose(
    verdicts: Sequence[tuple[Check, Verdict]], profiles: Callable[[], Sequence[MistakeProfile]]
) -> MistakeProfile | None:
    """The mistake that fits these verdicts best, unless none fits well or two fit equally."""
    signatures = (signature for _, verdict in verdicts for signature in verdict.signatures)
    if all(signature == PASSED or signature in _SELF_EXPLANATORY for signature in signatures):
        return None
    scored = [(_agreement(verdicts, profile), profile) for profile in profiles()]
    best = max((score for score, _ in scored), default=0)
    fitting = {profile.hint: profile for score, profile in scored if score == best}
    return fitting.popitem()[1] if best >= _AGREEMENT and len(fitting) == 1 else None


def _agreement(verdicts: Sequence[tuple[Check, Verdict]], profile: MistakeProfile) -> float:
    agreed = failed = 0
    for check, verdict in verdicts:
        known = profile.signatures.get(check.number, ())
        for case, seen, expected in zip(check.cases, verdict.signatures, known, strict=False):
            if seen != PASSED or expected != PASSED:
                failed += 1
                agreed += case.expectation.alike(seen, expected)
    return agreed / max(failed, 1)
