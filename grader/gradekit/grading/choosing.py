"""Trying the files of an upload, to find the one that is its submission."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from gradekit.grading.candidates import RULE, candidates, preference
from gradekit.grading.rounds import Rounds
from gradekit.grading.runner import CheckRunner
from gradekit.grading.scorecard import Scorecard
from gradekit.grading.versions import hold_back_if_newer
from gradekit.isolation.jobs import SurveyedFile
from gradekit.isolation.memo import Memo
from gradekit.model.errors import Refusal
from gradekit.model.source import Source

# Shares of a submission's time, which choosing gets on top. Once one is used up, the other files are left.
_FOR_READING, _FOR_TRYING = 0.1, 0.2
_OTHERS_NAMED = 10


def choose(
    runner: CheckRunner, sources: Sequence[Source], card: Scorecard, memo: Memo | None = None
) -> SurveyedFile:
    """Notes on the choice go on the card."""
    problems = [source.problem for source in sources if source.problem]
    readable = [source for source in sources if source.code or not source.problem]
    likely = candidates(readable, runner.plan.owners, runner.plan.imports.modules) if readable else ()
    submissions = _read(runner, likely, problems, memo)
    del problems[_OTHERS_NAMED:]
    if not submissions:
        raise Refusal(" ".join(problems))

    submissions.sort(key=lambda each: (-len(each.survey.attempted), preference(each.source)))
    rivals = _rivals(submissions)
    for rival in rivals:
        hold_back_if_newer(rival.source, rival.survey)
    chosen = _best_in_public(runner, rivals) if rivals[1:] else rivals[0]

    card.file = chosen.source.name
    card.notes += problems
    others = [each.source.name for each in submissions if each is not chosen and not _is_helper(each, chosen)]
    if others:
        card.notes.append(f"Graded {card.file}, and not {', '.join(others[:_OTHERS_NAMED])}. {RULE}")
    return chosen


def _read(
    runner: CheckRunner, sources: Iterable[Source], problems: list[str], memo: Memo | None
) -> list[SurveyedFile]:
    submissions, left = [], runner.allowed * _FOR_READING
    for source in sources:
        try:
            submissions.append(runner.jobs.read(source, memo))
            left -= submissions[-1].seconds
        except Refusal as refusal:
            problems.append(str(refusal))
            left -= runner.allowed * _FOR_READING / 3
        if left < 0:
            break
    return submissions


def _rivals(submissions: Sequence[SurveyedFile]) -> list[SurveyedFile]:
    """The first, and each later one that attempts something and is neither a copy nor a helper."""
    rivals = [submissions[0]]
    for each in submissions[1:]:
        if each.survey.attempted and not any(_is_copy(each, r) or _is_helper(each, r) for r in rivals):
            rivals.append(each)
    return rivals


def _is_copy(one: SurveyedFile, other: SurveyedFile) -> bool:
    return [cell.text for cell in one.source.all_code] == [cell.text for cell in other.source.all_code]


def _is_helper(one: SurveyedFile, of: SurveyedFile) -> bool:
    helpers = {cell.text for cell in of.source.helpers.values()}
    return not one.source.is_notebook and any(cell.text in helpers for cell in one.source.code)


def _best_in_public(runner: CheckRunner, rivals: Sequence[SurveyedFile]) -> SurveyedFile:
    scores, left = [], runner.allowed * _FOR_TRYING
    for rival in rivals:
        trial = replace(rival, rereading=rival.rereading.copy())
        scores.append(Rounds(runner, trial, Scorecard(runner.plan), None).public_score())
        if (left := left - trial.seconds - sum(trial.rereading.values())) < 0:
            break
    return rivals[scores.index(max(scores))]
