"""The static pages: the class's report and each student's page for staff, and each student's feedback."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from anyascii import anyascii
from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from gradekit.classroom.adjustments import Adjustment
from gradekit.classroom.reports import excerpts
from gradekit.classroom.reports.code import Code
from gradekit.classroom.reports.copying import Match, by_student, with_matching_lines
from gradekit.classroom.reports.explanation import Explanation, explanation_of, has_columns
from gradekit.classroom.reports.groups import Group, Groups
from gradekit.classroom.reports.review import review
from gradekit.classroom.reports.rows import Row
from gradekit.classroom.reports.summary import summarize
from gradekit.classroom.reports.text import displayable, number
from gradekit.classroom.scheme import Scheme, has_all
from gradekit.grading.results import NO_PENALTY, final_score
from gradekit.isolation.files import cache_folder
from gradekit.model.grade import Grade
from gradekit.model.late import Penalty

_NO_ADJUSTMENT = Adjustment()


@dataclass(frozen=True)
class Details:
    """What a staff page shows besides the student's row."""

    grade: Grade  # what the checks gave
    code: Code
    texts: Mapping[str, str]  # the upload's text files, by name
    groups: Sequence[Group]
    matches: Sequence[Match]
    command: Callable[..., str]  # the shell command with this verb and these further words, for this student
    correction: Sequence[str] = ()  # the lines of its diff


def class_page(
    scheme: Scheme,
    rows: Sequence[Row],
    groups: Groups,
    matches: Sequence[Match],
    output_of: Callable[[Row, str], str],
    notices: Sequence[str],
    release: bool,
) -> str:
    """`output_of` gives what a student was told by the check of that number."""

    def example(group: Group) -> Explanation:
        return explanation_of(output_of(group.members[0], group.example.check))

    return _render(
        "index.html",
        scheme=scheme,
        rows=rows,
        summary=summarize(scheme, rows),
        groups=groups,
        example=example,
        matches=matches,
        matches_of=by_student(matches),
        notices=notices,
        release=release,
    )


def staff_page(scheme: Scheme, row: Row, details: Details) -> str:
    grade, code = details.grade, details.code
    marked = row.adjustment.marked(scheme, grade)
    tasks = (
        [] if grade.refusal else [t for t in review(marked, scheme.extra_credit) if t.id not in scheme.manual]
    )
    blamed = {
        task.id: excerpts.blamed_lines(code, (c.result.output for c in task.failures)) for task in tasks
    }
    everywhere = excerpts.blamed_lines(
        code, [*grade.notes, *(c.result.output for t in tasks for c in t.failures)]
    )
    return _render(
        "staff.html",
        scheme=scheme,
        row=row,
        details=details,
        grade=grade,
        marked=marked,
        tasks=tasks,
        beside={task: list(excerpts.excerpts(code, lines)) for task, lines in blamed.items()},
        whole=[
            excerpts.Excerpt(each, range(1, len(each.lines) + 1), everywhere.get(each.place, frozenset()))
            for each in code.listings
        ],
        written={task: excerpts.written_answers(task, code, details.texts) for task in scheme.manual},
    )


def pair_page(scheme: Scheme, match: Match, first: Code, second: Code) -> str:
    sides = [
        (match.first, with_matching_lines(first, match.pair.first_lines)),
        (match.second, with_matching_lines(second, match.pair.second_lines)),
    ]
    return _render("pair.html", scheme=scheme, match=match, sides=sides)


def feedback_page(
    scheme: Scheme,
    grade: Grade,
    who: str = "",
    penalty: Penalty = NO_PENALTY,
    adjustment: Adjustment = _NO_ADJUSTMENT,
    *,
    release: bool,
) -> str:
    """Until `release`, the page is made from a grade that has had everything hidden taken out."""
    shown = adjustment.marked(scheme, grade) if release else grade.public_part()
    total = final_score(shown, penalty, adjustment.points) if adjustment.total is None else adjustment.total
    tasks = review(shown, scheme.extra_credit)
    return _render(
        "feedback.html",
        scheme=scheme,
        grade=shown,
        tasks=[task for task in tasks if task.standing == "marked by staff"] if shown.refusal else tasks,
        total=total if release else None,
        is_total_set=release and adjustment.total is not None,
        late_cost=shown.score - penalty.applied_to(shown.score) if release else None,
        who=who,
        penalty=penalty,
        adjustment=adjustment,
        release=release,
    )


def _render(template: str, **values: object) -> str:
    return displayable(_environment().get_template(template).render(values))


class _CompiledTemplates(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # the cache may be deleted at any time
            super().dump_bytecode(bucket)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("gradekit.classroom.reports"),
        bytecode_cache=_CompiledTemplates(str(cache_folder())),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, in_ascii=anyascii)
    environment.globals.update(has_all=has_all, has_columns=has_columns)
    return environment
