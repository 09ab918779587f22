"""The static pages: the class's report for staff, and each student's feedback."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from gradekit.classroom.reports.explanation import has_columns
from gradekit.classroom.reports.review import review
from gradekit.classroom.reports.rows import Row, Scheme
from gradekit.classroom.reports.summary import has_all, summarize
from gradekit.classroom.reports.text import displayable, number
from gradekit.grading.results import final_score
from gradekit.model.grade import Grade
from gradekit.model.late import Penalty

_ON_TIME = Penalty()


def class_page(scheme: Scheme, rows: Sequence[Row], notices: Sequence[str], release: bool) -> str:
    summary = summarize(scheme, rows)
    return _render("index.html", scheme=scheme, rows=rows, summary=summary, notices=notices, release=release)


def feedback_page(
    scheme: Scheme,
    grade: Grade,
    who: str = "",
    penalty: Penalty = _ON_TIME,
    adjustment: float = 0,
    comment: str = "",
    *,
    release: bool,
) -> str:
    """Until `release`, the page is made from a grade that has had everything hidden taken out."""
    shown = grade if release else _public_part(grade)
    return _render(
        "feedback.html",
        scheme=scheme,
        grade=shown,
        tasks=[] if shown.refusal else review(shown, scheme.extra_credit),
        total=final_score(shown, penalty, adjustment) if release else None,
        late_cost=shown.score - penalty.applied_to(shown.score) if release else None,
        who=who,
        penalty=penalty,
        adjustment=adjustment,
        comment=comment,
        release=release,
    )


def _public_part(grade: Grade) -> Grade:
    checks = tuple(check for check in grade.checks if not check.hidden)
    fault_shows = not checks or any(check.status == "fault" for check in checks)
    return replace(grade, checks=checks, fault=grade.fault if fault_shows else "")


def _render(template: str, **values: object) -> str:
    return displayable(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("gradekit.classroom.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = number
    environment.globals.update(has_all=has_all, has_columns=has_columns)
    return environment
