"""What the judge has workers do: read a submission, and run one check's calls on it."""

import json
import re
import signal
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from gradekit.authoring.course import Limits
from gradekit.authoring.plan import Check, Plan
from gradekit.errors import Refusal
from gradekit.intake.source import Source
from gradekit.program.repair import Problem
from gradekit.program.survey import Survey
from gradekit.worker.calls import Answer, Raised, out_of_time, read_answer
from gradekit.worker.channel import ANSWER, CALL, DONE, LOAD_SECONDS, LOADED, LOADING, RETURN
from gradekit.worker.pool import Ending, Gone, Spawner, Worker
from gradekit.worker.wire import freeze, thaw

_SURVEY_SECONDS = 4
_MAX_ANSWER_BYTES = 3_000_000  # for all of a check's answers together
_STAND_IN_MEMORY_MB = 100
_TAMPERED = "wrote to the grader's own channel"
_FRAME = re.compile(r'^  File "(.*)", line (\d{1,9}) in (.*)$', re.MULTILINE)


@dataclass
class Submission:
    source: Source
    survey: Survey
    # Top-level statements that ended their worker, by position. Later workers pass over them.
    fatal: dict[int, Problem] = field(default_factory=dict)
    seconds: float = 0  # what its workers have cost so far


@dataclass(frozen=True)
class Attempt:
    answers: Sequence[Answer]
    problems: Sequence[Problem]


@dataclass
class _Progress:
    answers: list[Answer] = field(default_factory=list)
    problems: list[Problem] | None = None  # set once the submission has loaded
    loading: tuple[int, Problem] | None = None


class Jobs:
    def __init__(self, spawner: Spawner, plan: Plan, limits: Limits) -> None:
        self._spawner, self._plan, self._limits = spawner, plan, limits

    def guards(self) -> list[str]:
        """The guards that hold a worker on this machine."""
        worker = Worker(self._spawner, {}, 1, self._limits.memory_mb)
        worker.end()
        return worker.guards

    def read(self, source: Source) -> Submission:
        """Even parsing happens in a worker, since a file can be made to exhaust the parser."""
        job = {"kind": "survey", "source": freeze(source), "owners": self._plan.owners}
        worker = Worker(
            self._spawner, job, _SURVEY_SECONDS * self._limits.time_factor, self._limits.memory_mb
        )
        try:
            _, text = worker.receive()
        except Gone:
            text = ""
        finally:
            ending = worker.end()
        if not text and re.search(r"^(?!Memory|Recursion)\w+Error", ending.last_words, re.MULTILINE):
            raise RuntimeError(f"a submission could not be surveyed: {ending.last_words}")
        if not text:
            raise Refusal(f"{source.name} is too large or too deeply nested to be read within the limits.")
        return Submission(source, thaw(text), seconds=ending.seconds)  # none of the student's code ran there

    def attempt(
        self,
        submission: Submission,
        check: Check,
        solution: Submission | None = None,
        stand_ins: Sequence[str] = (),
    ) -> Attempt:
        """Run a check in a fresh worker. `solution` serves the functions named in `stand_ins`."""
        # Each call of a stand-in costs its caller a round trip.
        seconds = check.seconds * (2 if stand_ins else 1)
        common = {"owners": self._plan.owners, "seed": check.seed, "stand_ins": stand_ins}
        while True:
            job = common | {
                "kind": "check",
                "program": submission.survey.program,
                "skip": list(submission.fatal),
                "calls": check.calls,
                "output_mb": self._limits.output_mb,
            }
            began = time.process_time()
            progress, reason = _Progress(), None
            worker, server = Worker(self._spawner, job, seconds, self._limits.memory_mb), None
            try:
                if solution and stand_ins:
                    serving = common | {"kind": "stand_in", "program": solution.survey.program}
                    server = Worker(self._spawner, serving, seconds, _STAND_IN_MEMORY_MB)
                _listen(worker, server, progress, len(check.cases))
            except Gone as gone:
                reason = str(gone)
            finally:
                ending = worker.end()
                submission.seconds += ending.seconds + (server.end().seconds if server else 0)
                submission.seconds += time.process_time() - began

            if reason is None:
                break
            if progress.problems is not None or not progress.loading or self._is_spent(submission, progress):
                del progress.answers[len(check.cases) - 1 :]
                progress.answers.append(Answer([_stopped(reason, ending, seconds, submission.source)]))
                break
            index, suspect = progress.loading
            message = _stopped(reason, ending, LOAD_SECONDS, submission.source).message
            submission.fatal[index] = Problem(suspect.place, suspect.line, f"it {message}", suspect.names)
        return Attempt(progress.answers, [*submission.fatal.values(), *(progress.problems or ())])

    def _is_spent(self, submission: Submission, progress: _Progress) -> bool:
        again = progress.loading is not None and progress.loading[0] in submission.fatal
        return again or submission.seconds > self._limits.total_seconds * self._limits.time_factor


def _listen(worker: Worker, server: Worker | None, progress: _Progress, cases: int) -> None:
    """Everything that the worker sends may be forged, so each message must be in its place and form."""
    received = 0
    while True:
        kind, text = worker.receive()
        if kind in (CALL, RETURN) and server:
            try:
                server.send(kind, text)
                reply = server.receive()
            except Gone:
                raise Gone("asked more of a stand-in than its limits allow") from None
            worker.send(*reply)
            continue
        if (received := received + len(text) + 20) > _MAX_ANSWER_BYTES:
            raise Gone("returned far more data than the task calls for")
        try:
            if kind == ANSWER and len(progress.answers) < cases:
                progress.answers.append(read_answer(text))
            elif kind == LOADING and progress.problems is None:
                index, place, line, names = json.loads(text)
                progress.loading = int(index), _problem(place, line, "", names)
            elif kind == LOADED:
                progress.problems = [_problem(*fields) for fields in json.loads(text)]
            elif kind == DONE:
                return
            else:
                raise Gone(_TAMPERED)
        except (ValueError, TypeError, RecursionError, OverflowError):
            raise Gone(_TAMPERED) from None


def _problem(place: str, line: int, message: str, names: Sequence[str]) -> Problem:
    return Problem(str(place), int(line), str(message), tuple(map(str, names)))


def _stopped(reason: str, ending: Ending, seconds: float, source: Source) -> Raised:
    if reason:
        message = reason
    elif ending.code in (-signal.SIGPROF, -signal.SIGXCPU, -signal.SIGKILL):
        message = out_of_time(seconds)
    elif ending.code < 0:
        message = f"crashed Python itself: {(signal.strsignal(-ending.code) or 'signal').lower()}"
    elif "MemoryError" in ending.last_words:
        message = "ran out of memory"
    else:
        message = f"ended the whole process, as os._exit does (exit code {ending.code})"
    places = {cell.place.encode("ascii", "backslashreplace").decode(): cell.place for cell in source.code}
    found = _FRAME.findall(ending.last_words)
    frames = [(places[place], int(line), function) for place, line, function in found if place in places]
    return Raised("", message, tuple(reversed(frames[:8])))
