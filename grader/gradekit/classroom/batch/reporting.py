"""Writing a graded class's files."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.judges import Prepared
from gradekit.classroom.batch.options import Options
from gradekit.classroom.batch.output import Output
from gradekit.classroom.batch.store import Store, key_of
from gradekit.classroom.batch.uploads import text_files
from gradekit.classroom.reports import copying, excerpts, gradebook, pages
from gradekit.classroom.reports.code import examined, graded_source
from gradekit.classroom.reports.groups import Groups
from gradekit.classroom.reports.hand_back import FeedbackZip
from gradekit.classroom.reports.rows import Row
from gradekit.classroom.roster import MOODLE, Submission
from gradekit.classroom.scheme import Scheme
from gradekit.classroom.spreadsheet import text_of
from gradekit.grading.results import results_json
from gradekit.model.grade import Grade
from gradekit.model.source import source_of

_ALWAYS = ("grades.csv", "grades.xlsx", "canvas.csv", "index.html", "feedback.zip", "similar.csv")
CLASS_FILES = (*_ALWAYS, "moodle.csv")
_CORRECTED = (
    "The staff corrected your file, and graded their copy. The line numbers here are those of that copy."
)


def files_for(submissions: Sequence[Submission], kind: str) -> set[str]:
    """All but the pages of similar pairs, which are known only after grading."""
    return {
        *(CLASS_FILES if kind == MOODLE else _ALWAYS),
        *(name for each in submissions for name in _own(each)),
    }


def _own(submission: Submission) -> tuple[str, str, str]:
    folder = submission.folder
    return f"students/{folder}/results.json", f"students/{folder}/feedback.html", f"staff/{folder}.html"


@dataclass
class Reports:
    assignment: Assignment
    scheme: Scheme
    options: Options
    store: Store
    output: Output
    kind: str  # of the download
    rows: Sequence[Row]
    keys: Mapping[str, str]  # by student, that of their grade in the store
    groups: Groups
    prepared: Prepared
    own_keys: list[str] = field(default_factory=list)  # those in the store that are no student's

    def write_pairs(self) -> list[copying.Match]:
        given, solution = map(
            self._stored, (copying.given_code(self.assignment), self.assignment.full_answer())
        )
        prints = self.store.prints
        matches = copying.find_matches(
            self.rows, lambda row: prints(self._key(row)), prints(given), prints(solution)
        )
        for match in (match for match in matches if match.page):
            first, second = (
                self.store.code(self._key(row) if row else solution) for row in (match.first, match.second)
            )
            self.output.write(match.page, pages.pair_page(self.scheme, match, first, second))
        self.output.write("similar.csv", copying.similar_csv(matches))
        return matches

    def write_students(self, matches: Sequence[copying.Match]) -> Sequence[str]:
        """Returns notices."""
        archive, matches_of = FeedbackZip(self.kind), copying.by_student(matches)
        for row in self.rows:
            results, feedback, staff = _own(row.submission)
            grade, adjustment, release = self._grade(row), row.adjustment, self.options.release
            hinted = self.groups.with_hints(grade)
            text = results_json(
                adjustment.marked(self.scheme, hinted),
                penalty=row.penalty,
                adjustment=adjustment.points,
                comment=adjustment.comment,
                total=adjustment.total,
            )
            self.output.write(results, text)

            shown = hinted if release else self.groups.with_hints(grade.public_part())
            who = row.student.name or row.student.id
            page = pages.feedback_page(self.scheme, shown, who, row.penalty, adjustment, release=release)
            self.output.write(feedback, page)
            archive.add(row.submission, page)

            details = self._details(row, hinted, matches_of.get(row.student.id, ()))
            self.output.write(staff, pages.staff_page(self.scheme, row, details))
        self.output.write("feedback.zip", archive.finish())
        return archive.notices()

    def write_gradebook(self) -> list[str]:
        """Returns notices."""
        self.output.write("grades.csv", gradebook.grades_csv(self.scheme, self.rows))
        self.output.write("grades.xlsx", gradebook.grades_xlsx(self.scheme, self.rows))
        self.output.write("canvas.csv", gradebook.canvas_csv(self.scheme, self.rows))
        if self.kind != MOODLE:
            return gradebook.canvas_notices(self.rows)
        self.output.write(
            "moodle.csv", gradebook.moodle_csv(self.scheme, self.rows, datetime.now().astimezone())
        )
        return gradebook.moodle_notices(self.scheme, self.rows)

    def write_index(self, matches: Sequence[copying.Match], notices: Sequence[str]) -> None:
        def output_of(row: Row, number: str) -> str:
            return next((check.output for check in self._grade(row).checks if check.number == number), "")

        page = pages.class_page(
            self.scheme, self.rows, self.groups, matches, output_of, notices, self.options.release
        )
        self.output.write("index.html", page)

    def _stored(self, text: str) -> str:
        """The key under which this code of the staff's own is kept as students' is."""
        key = key_of(self.prepared.workers, text)
        if not self.store.has_code(key):
            self.store.save_code(key, "", *examined(source_of(text)))
        self.own_keys.append(key)
        return key

    def _key(self, row: Row) -> str:
        return self.keys[row.student.id]

    def _grade(self, row: Row) -> Grade:
        grade = stored_grade(self.store, self._key(row), "" if row.is_corrected else row.submission.problem)
        return replace(grade, notes=(_CORRECTED, *grade.notes)) if row.is_corrected else grade

    def _details(self, row: Row, grade: Grade, matches: Sequence[copying.Match]) -> pages.Details:
        code, files, texts = self.store.code(self._key(row)), row.submission.files, {}
        for file in text_files(files) if self.scheme.manual else ():
            with suppress(Exception), file.open() as stream:  # each compression method has errors of its own
                texts[file.name] = text_of(stream.read(file.size))
        correction = (
            excerpts.diff(graded_source(files, grade.file, self.prepared.plan), code)
            if row.is_corrected
            else ()
        )
        return pages.Details(
            grade, code, texts, self.groups.of(row), matches, partial(self._command, row), correction
        )

    def _command(self, row: Row, verb: str, *words: str) -> str:
        folder, out = row.submission.folder, str(self.output.root.resolve())
        settings = self.options.settings if verb == "replay" else ()
        end_of_options = ["--"] if folder.startswith("-") else []
        return shlex.join([*self.options.program, verb, *settings, *end_of_options, out, folder, *words])


def stored_grade(store: Store, key: str, problem: str) -> Grade:
    """With a `problem` it was graded as an empty upload, and that says why it is empty."""
    grade = store.grade(key) or Grade((), fault="The stored grade went missing during the run.")
    return replace(grade, refusal=problem or grade.refusal)
