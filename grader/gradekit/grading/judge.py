"""Grading one upload: choosing its file, running the checks, and trying again after a mishap."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gradekit.grading.choosing import choose
from gradekit.grading.rounds import Profiles, Progress, Rounds
from gradekit.grading.runner import CheckRunner
from gradekit.grading.scorecard import Scorecard
from gradekit.grading.upload import read_upload
from gradekit.grading.walking import UploadedFile
from gradekit.isolation.memo import Memo
from gradekit.model.errors import HeldBack, Mishap, Refusal
from gradekit.model.grade import Grade
from gradekit.model.plan import Plan
from gradekit.model.source import Source, source_of
from gradekit.runtime.feedback.message import notes_on

_TRIES = 4  # at one upload, when the grader's own processes or files meet with a mishap


@dataclass(frozen=True)
class Judge:
    runner: CheckRunner
    profiles: Profiles

    @property
    def plan(self) -> Plan:
        return self.runner.plan

    def grade(
        self, files: Sequence[UploadedFile], progress: Progress | None = None, memo: Memo | None = None
    ) -> Grade:
        """Never raises. `progress` is given the grade so far after each check."""
        return self._grade(lambda: read_upload(files), progress, memo)

    def grade_text(self, text: str) -> Grade:
        return self._grade(lambda: [source_of(text)], None, None)

    def _grade(
        self, sources: Callable[[], Sequence[Source]], progress: Progress | None, memo: Memo | None
    ) -> Grade:
        for tries in range(1, _TRIES + 1):
            card = Scorecard(self.plan)
            try:
                if tries > 1:
                    self.runner.spawner.restart()
                self._fill(card, sources(), progress, memo)
            except Refusal as refusal:
                card.record_refusal(str(refusal))
            except HeldBack as reason:
                card.hold_back(str(reason))
            except Exception as error:
                if memo:
                    memo.distrust_this_run()
                if isinstance(error, Mishap) and tries < _TRIES:
                    continue
                card.record_fault(traceback.format_exc())
            break
        return card.grade()

    def _fill(
        self, card: Scorecard, sources: Sequence[Source], progress: Progress | None, memo: Memo | None
    ) -> None:
        submission = choose(self.runner, sources, card, memo)
        card.notes += notes_on(submission.survey.problems)
        Rounds(self.runner, submission, card, progress).run(self.profiles)
        if any(check.status == "failed" for check in card.grade().checks):
            self.runner.spawner.verify()
