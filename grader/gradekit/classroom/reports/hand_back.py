"""feedback.zip: each student's page, under the name by which their platform's bulk upload knows them."""

import io
import re
import zipfile
from collections.abc import Sequence

from anyascii import anyascii

from gradekit.classroom.downloads.moodle import feedback_folder
from gradekit.classroom.reports.text import some_of
from gradekit.classroom.roster import CANVAS, MOODLE, Submission


class FeedbackZip:
    def __init__(self, kind: str) -> None:
        self._kind, self._stream = kind, io.BytesIO()
        self._archive = zipfile.ZipFile(self._stream, "w")
        self._left_out: list[str] = []

    def add(self, submission: Submission, page: str) -> None:
        if name := self._name(submission):
            info = zipfile.ZipInfo(name)
            info.external_attr = 0o100644 << 16
            self._archive.writestr(info, page, zipfile.ZIP_DEFLATED)
        elif not submission.is_absent:
            self._left_out.append(submission.student.id)

    def finish(self) -> bytes:
        self._archive.close()
        return self._stream.getvalue()

    def notices(self) -> Sequence[str]:
        who = some_of(self._left_out)
        return (
            [f"feedback.zip leaves out those with no upload on the platform to attach it to: {who}."]
            if who
            else []
        )

    def _name(self, submission: Submission) -> str:
        student = submission.student
        if self._kind == MOODLE:
            return (
                f"{feedback_folder(submission)}/feedback.html" if student.known and student.moodle_id else ""
            )
        if self._kind != CANVAS:
            return f"{submission.folder}/feedback.html"
        if student.id.startswith("anon_") and submission.attachment:
            return f"{student.id}_{submission.attachment}_feedback.html"
        if not (student.known and student.canvas_id and submission.attachment):
            return ""
        # Canvas takes the first two parts that are numbers for the user and the attachment.
        name = re.sub(r"[\W_]", "", anyascii(student.name).lower())[:60]
        name = name if name and not name.isdigit() else "student"
        return f"{name}_{student.canvas_id}_{submission.attachment}_feedback.html"
