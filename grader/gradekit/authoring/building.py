"""Running the checks' definitions to make a plan."""

import hashlib
from dataclasses import replace

import numpy as np

from gradekit.authoring.assignment import Assignment, CheckDefinition, Task
from gradekit.model.calls import Adapter, Call, load_adapter, write_calls
from gradekit.model.course import Course
from gradekit.model.errors import UsageError
from gradekit.model.expectations import Expectation
from gradekit.model.plan import Case, Check, Plan, TaskPlan
from gradekit.model.wire import Record


def _derived_seed(course: Course, definition: CheckDefinition, task: Task, purpose: str) -> int:
    secret = course.seed if definition.hidden else "public"
    text = "\n".join([secret, task.id, definition.name, purpose])
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big") >> 1


def build_plan(assignment: Assignment, course: Course) -> Plan:
    drafts = {
        id(definition): list(
            definition.cases(
                assignment.fixture(np.random.default_rng(_derived_seed(course, definition, task, "inputs")))
            )
        )
        for task in assignment.tasks
        for definition in task.checks
    }
    # The union bound: each statistical case may fail a correct submission with an equal share of the budget.
    statistical = sum(not isinstance(e, Expectation) for cases in drafts.values() for _, e in cases)
    share = course.false_failure_budget / max(statistical, 1)

    adapter = load_adapter(assignment.adapter)

    def check(task: Task, definition: CheckDefinition, number: str) -> Check:
        if not drafts[id(definition)]:
            raise UsageError(f"the check {definition.title!r} of {task.id} has no cases")
        cases = [
            Case(_flat(call, adapter), e if isinstance(e, Expectation) else e(share))
            for call, e in drafts[id(definition)]
        ]
        sizes: dict[Record, int] = {}
        return Check(
            number=number,
            title=definition.title,
            hidden=definition.hidden,
            weight=definition.weight,
            seconds=definition.seconds,
            gate=definition.gate,
            seed=_derived_seed(course, definition, task, "draws"),
            cases=sorted(cases, key=lambda case: _size(case, sizes)),
        )

    tasks = []
    for position, task in enumerate(assignment.tasks):
        titles = [definition.title for definition in task.checks]
        if not titles or not all(titles) or len(set(titles)) < len(titles):
            raise UsageError(f"the task {task.id} needs at least one check, and each a docstring of its own")
        number = f"{task.part}.{sum(other.part == task.part for other in assignment.tasks[: position + 1])}"
        ordered = sorted(task.checks, key=lambda definition: definition.hidden)
        checks = [check(task, definition, f"{number}.{n}") for n, definition in enumerate(ordered, 1)]
        has_stand_in = any(case.call.args for check in checks for case in check.cases)
        tasks.append(TaskPlan(task.id, task.function, task.owner, has_stand_in, checks))
    return Plan(tasks, assignment.adapter, assignment.modules, assignment.solution.read_text("utf-8"))


def _flat(call: Call, adapter: Adapter) -> Call:
    """With a Record in place of each of the subject's own objects."""
    records = {id(arg): adapter.flatten(arg) for arg in call.args}  # one for an object that is passed twice
    args = (arg if records[id(arg)].kind == "opaque" else records[id(arg)] for arg in call.args)
    return replace(call, args=tuple(args))


def _size(case: Case, sizes: dict[Record, int]) -> int:
    total = 0
    for arg in case.call.args:
        if not isinstance(arg, Record):
            total += len(repr(arg))
        elif arg in sizes:
            total += sizes[arg]
        else:
            total += sizes.setdefault(arg, len(write_calls([replace(case.call, args=(arg,))])))
    return total
