"""Grading one upload: choosing its file, and trying one check on it."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from gradekit.authoring.course import Limits
from gradekit.authoring.plan import Check, Lookalike, Plan
from gradekit.errors import HeldBack, Mishap, Refusal
from gradekit.intake.source import Cell, Source
from gradekit.intake.upload import UploadedFile, read_upload
from gradekit.judging.choosing import choose
from gradekit.judging.feedback import notes_on
from gradekit.judging.sitting import Outcome, Progress, Sitting
from gradekit.judging.verdicts import shortfall, verdict_on
from gradekit.scoring.grade import Grade
from gradekit.scoring.sheet import Sheet
from gradekit.worker.calls import load_adapter
from gradekit.worker.jobs import Jobs, StandIns, Submission
from gradekit.worker.starting import Spawner

Lookalikes = Callable[[str], Sequence[Lookalike]]  # by task id

_TRIES = 4  # at one upload, when the grader's own processes or files meet with a mishap
_REREADING_SHARE = 1 / 6  # of a submission's time, which each further way of reading it gets on top


def source_of(text: str) -> Source:
    return Source("submission.py", (Cell("submission.py", text),))


class Judge:
    def __init__(self, plan: Plan, limits: Limits, spawner: Spawner, lookalikes: Lookalikes) -> None:
        self.plan, self.limits, self.lookalikes = plan, limits, lookalikes
        self.jobs = Jobs(spawner, plan, limits)
        self.adapter = load_adapter(plan.adapter)
        self.allowed = limits.total_seconds * limits.time_factor

    @cached_property
    def solution(self) -> Submission:
        return self.jobs.read(source_of(self.plan.solution))

    def grade(self, files: Sequence[UploadedFile], progress: Progress | None = None) -> Grade:
        """Never raises. `progress` is given the grade so far after each check."""
        return self._grade(lambda: read_upload(files), progress)

    def grade_text(self, text: str) -> Grade:
        return self._grade(lambda: [source_of(text)], None)

    def _grade(self, sources: Callable[[], Sequence[Source]], progress: Progress | None) -> Grade:
        for tries in range(1, _TRIES + 1):
            sheet = Sheet(self.plan)
            try:
                if tries > 1:
                    self.jobs.spawner.restart()
                self._fill(sheet, sources(), progress)
            except Refusal as refusal:
                sheet.record_refusal(str(refusal))
            except HeldBack as reason:
                sheet.hold_back(str(reason))
            except Exception as error:
                if isinstance(error, Mishap) and tries < _TRIES:
                    continue
                sheet.record_fault(traceback.format_exc())
            break
        return sheet.grade()

    def _fill(self, sheet: Sheet, sources: Sequence[Source], progress: Progress | None) -> None:
        submission = choose(self, sources, sheet)
        sheet.notes += notes_on(submission.survey.problems)
        Sitting(self, submission, sheet, progress).run()
        if any(check.status == "failed" for check in sheet.grade().checks):
            self.jobs.spawner.verify()

    def try_check(
        self, submission: Submission, check: Check, stand_ins: Mapping[str, str] | None = None
    ) -> Outcome:
        """The best outcome under any reading. `stand_ins` is as `StandIns.forms`."""
        served = StandIns(self.solution, stand_ins) if stand_ins else None

        def attempt(kind: str, is_first: bool) -> Outcome | None:
            spent = submission.seconds if is_first else submission.rereading[kind]
            allowed = self.allowed * (1 if is_first else _REREADING_SHARE) - spent
            if allowed < 0 and not is_first:
                return None
            made = self.jobs.attempt(submission, check, kind, served, allowed)
            if is_first:
                submission.seconds += made.seconds
            else:
                submission.rereading[kind] += made.seconds
            form = type(made.answers[0].results[0]).__name__ if made.answers else ""
            return Outcome(verdict_on(check, made.answers), made.problems, made.stand_ins, form)

        function = check.function
        return submission.readings.best(function, attempt, lambda made: shortfall(check, made.verdict))
