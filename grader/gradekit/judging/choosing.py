"""Trying the files of an upload, to find the one that is its submission."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gradekit.errors import Refusal
from gradekit.intake.choice import RULE, candidates, preference
from gradekit.intake.source import Source
from gradekit.judging.sitting import Sitting
from gradekit.judging.versions import hold_back_if_newer
from gradekit.scoring.sheet import Sheet
from gradekit.worker.jobs import Submission

if TYPE_CHECKING:
    from gradekit.judging.judge import Judge

# Shares of a submission's time, which choosing gets on top. Once one is used up, the other files are left.
_FOR_READING, _FOR_TRYING = 0.1, 0.2
_OTHERS_NAMED = 10


def choose(judge: "Judge", sources: Sequence[Source], sheet: Sheet) -> Submission:
    """Notes on the choice go on the sheet."""
    problems = [source.problem for source in sources if source.problem]
    readable = [source for source in sources if source.code or not source.problem]
    likely = candidates(readable, judge.plan.owners, judge.plan.modules) if readable else ()
    submissions = _read(judge, likely, problems)
    del problems[_OTHERS_NAMED:]
    if not submissions:
        raise Refusal(" ".join(problems))

    submissions.sort(key=lambda each: (-len(each.survey.attempted), preference(each.source)))
    rivals = _rivals(submissions)
    for rival in rivals:
        hold_back_if_newer(rival.source, rival.survey)
    chosen = _best_in_public(judge, rivals) if rivals[1:] else rivals[0]

    sheet.file = chosen.source.name
    sheet.notes += problems
    others = [each.source.name for each in submissions if each is not chosen and not _is_helper(each, chosen)]
    if others:
        sheet.notes.append(f"Graded {sheet.file}, and not {', '.join(others[:_OTHERS_NAMED])}. {RULE}")
    return chosen


def _read(judge: "Judge", sources: Iterable[Source], problems: list[str]) -> list[Submission]:
    submissions, left = [], judge.allowed * _FOR_READING
    for source in sources:
        try:
            submissions.append(judge.jobs.read(source))
            left -= submissions[-1].seconds
        except Refusal as refusal:
            problems.append(str(refusal))
            left -= judge.allowed * _FOR_READING / 3
        if left < 0:
            break
    return submissions


def _rivals(submissions: Sequence[Submission]) -> list[Submission]:
    """The first, and each later one that attempts something and is neither a copy nor a helper."""
    rivals = [submissions[0]]
    for each in submissions[1:]:
        if each.survey.attempted and not any(_is_copy(each, r) or _is_helper(each, r) for r in rivals):
            rivals.append(each)
    return rivals


def _is_copy(one: Submission, other: Submission) -> bool:
    return [cell.text for cell in one.source.all_code] == [cell.text for cell in other.source.all_code]


def _is_helper(one: Submission, of: Submission) -> bool:
    helpers = {cell.text for cell in of.source.helpers.values()}
    return not one.source.is_notebook and any(cell.text in helpers for cell in one.source.code)


def _best_in_public(judge: "Judge", rivals: Sequence[Submission]) -> Submission:
    scores, left = [], judge.allowed * _FOR_TRYING
    for rival in rivals:
        trial = replace(rival, rereading=rival.rereading.copy())
        scores.append(Sitting(judge, trial, Sheet(judge.plan), None).public_score())
        if (left := left - trial.seconds - sum(trial.rereading.values())) < 0:
            break
    return rivals[scores.index(max(scores))]
