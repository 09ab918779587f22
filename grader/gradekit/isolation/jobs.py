"""What the judge has workers do: read a submission, and run one check's calls on it."""

import re
import signal
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from copy import copy, deepcopy
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from gradekit.isolation.listening import Heard, listen
from gradekit.isolation.memo import Memo
from gradekit.isolation.starting import Spawner
from gradekit.isolation.worker import Ending, Gone, Worker
from gradekit.model.calls import Answer, Raised, out_of_time
from gradekit.model.course import Limits
from gradekit.model.digests import digest_of
from gradekit.model.errors import Mishap, Refusal
from gradekit.model.plan import Check, Plan
from gradekit.model.source import Source
from gradekit.model.wire import freeze, thaw
from gradekit.runtime.caller import PRINTED_KEPT
from gradekit.runtime.program.loader import LOAD_SECONDS, Reading
from gradekit.runtime.program.readings import Readings
from gradekit.runtime.program.repair import Problem
from gradekit.runtime.program.survey import Survey

_SURVEY_SECONDS = 4
_STAND_IN_MEMORY_MB = 100
_FRAME = re.compile(r'^  File "(.*)", line (\d{1,9}) in (.*)$', re.MULTILINE)
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
_TRIES_WHEN_KILLED = 3


@dataclass
class SurveyedFile:
    """A file that is ready to run, and what running it has shown and cost so far."""

    source: Source
    survey: Survey
    seconds: float = 0  # what its workers have cost so far
    rereading: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # and further readings
    memo: Memo | None = None  # where its workers' words are kept, if they are
    digest: str = ""  # of its source, if so

    def __post_init__(self) -> None:
        self.readings = Readings(self.survey.outline)

    def copy(self) -> "SurveyedFile":
        """What running the copy shows and costs changes nothing here."""
        twin = replace(self, rereading=copy(self.rereading))
        twin.readings = deepcopy(self.readings)
        return twin


@dataclass(frozen=True)
class StandIns:
    solution: SurveyedFile
    forms: Mapping[str, str]  # each function that it serves, and the type that the student's own returns


@dataclass(frozen=True)
class Attempt:
    """What came of running a check, apart from its answers."""

    problems: Sequence[Problem]
    stand_ins: Sequence[str]  # those that it called
    seconds: float
    form: str  # the type of the first result
    stops: Sequence[tuple[int, Problem]]  # the top-level statements that had to be passed over
    last: Answer | None  # for the case in which the worker ended, if it did


class Jobs:
    def __init__(self, spawner: Spawner, plan: Plan, limits: Limits) -> None:
        self.spawner, self._plan, self._limits = spawner, plan, limits
        self.printed_kept = 0  # characters for a whole check, if its cases may keep more than they usually do

    def guards(self) -> list[str]:
        """The guards that hold a worker on this machine."""
        worker = Worker(self.spawner, {}, 1, self._limits.memory_mb)
        worker.end()
        return worker.guards

    def read(self, source: Source, memo: Memo | None = None) -> SurveyedFile:
        job = {"kind": "survey", "source": freeze(source), "owners": self._plan.owners}
        key = digest_of(job) if memo else ""
        if not (memo and (entry := memo.get(key))):
            entry = self._survey(job, source.name)
        if memo:
            memo.put(key, entry)
        return SurveyedFile(source, thaw(entry["survey"]), entry["seconds"], memo=memo, digest=key)

    def _survey(self, job: dict[str, Any], name: str) -> dict[str, Any]:
        """Even parsing happens in a worker, since a file can be made to exhaust the parser."""
        seconds = _SURVEY_SECONDS * self._limits.time_factor
        worker, text, reason = Worker(self.spawner, job, seconds, self._limits.memory_mb), "", ""
        try:
            _, text = worker.receive()
        except Gone as gone:
            reason = str(gone)
        finally:
            ending = worker.end()
        if text:
            return {"survey": text, "seconds": ending.seconds}  # none of the student's code ran there
        failed = re.search(r"^(?!Memory|Recursion)\w+Error", ending.last_words, re.MULTILINE)
        if failed or (not reason and _was_killed(ending, seconds)):
            raise Mishap(f"a submission could not be surveyed (exit {ending.code}): {ending.last_words}")
        raise Refusal(f"{name} is too large or too deeply nested to be read within the limits.")

    def attempt(
        self, submission: SurveyedFile, check: Check, kind: str, stand_ins: StandIns | None, allowed: float
    ) -> tuple[Attempt, Heard]:
        """Run a check in a fresh worker, under one kind of reading.

        It starts again without any top-level statement that ends its worker, for up to `allowed` seconds.
        """
        # Each call of a stand-in costs its caller a round trip.
        seconds = check.seconds * (2 if stand_ins else 1)
        function, readings = check.function, submission.readings
        spent, tries, stops, last = 0.0, 1, [], None
        while True:
            reading = readings.reading(kind, function)
            heard, ending, cost = self._run(submission, check, reading, stand_ins, seconds)
            spent += cost
            if heard.cut_short is None:
                break
            if not heard.cut_short and _was_killed(ending, seconds) and tries < _TRIES_WHEN_KILLED:
                tries += 1  # if it happens every time, the code does it to itself
                continue
            if heard.loading is None or heard.loading[0] in reading.skip or spent > allowed:
                del heard.answers[len(check.cases) - 1 :], heard.texts[len(check.cases) - 1 :]
                last = Answer([_stopped(heard.cut_short, ending, seconds, submission.source)])
                break
            index, suspect = heard.loading
            message = _stopped(heard.cut_short, ending, LOAD_SECONDS, submission.source).message
            problem = Problem(suspect.place, suspect.line, f"it {message}", suspect.names)
            readings.stop(kind, function, index, problem)
            stops.append((index, problem))
        form = next((type(each.results[0]).__name__ for each in (*heard.answers[:1], last) if each), "")
        return Attempt(heard.problems, sorted(heard.called), spent, form, stops, last), heard

    def _run(
        self,
        submission: SurveyedFile,
        check: Check,
        reading: Reading,
        stand_ins: StandIns | None,
        seconds: float,
    ) -> tuple[Heard, Ending, float]:
        """What the worker said, how it ended, and what it all cost."""
        began, endings = time.process_time(), []
        common = {"owners": self._plan.owners, "seed": check.seed}
        common["stand_ins"] = stand_ins.forms if stand_ins else {}
        with ExitStack() as workers:

            def start(job: dict[str, Any], memory_mb: float) -> Worker:
                worker = Worker(self.spawner, common | job, seconds, memory_mb)
                workers.callback(lambda: endings.append(worker.end()))
                return worker

            def start_server() -> Worker:
                assert stand_ins
                job = {"kind": "stand_in", "program": stand_ins.solution.survey.program}
                return start(job, _STAND_IN_MEMORY_MB)

            job = {
                "kind": "check",
                "program": submission.survey.program,
                "reading": asdict(reading),
                "calls": check.calls,
                "output_mb": self._limits.output_mb,
                "printed_kept": max(self.printed_kept // len(check.cases), PRINTED_KEPT),
            }
            worker = start(job, self._limits.memory_mb)
            heard = listen(worker, start_server if stand_ins else None, reading, len(check.cases), seconds)
        *of_server, ending = endings
        if heard.server_failed and _was_killed(of_server[0], seconds):
            raise Mishap("the worker that serves stand-ins was killed")
        return heard, ending, sum(each.seconds for each in endings) + time.process_time() - began


def _was_killed(ending: Ending, seconds: float) -> bool:
    """By a person or for lack of memory, and not at its limit of CPU."""
    return -ending.code in _FROM_OUTSIDE and ending.cpu < seconds


def _stopped(reason: str, ending: Ending, seconds: float, source: Source) -> Raised:
    if reason:
        message = reason
    elif ending.code in (-signal.SIGPROF, -signal.SIGXCPU, -signal.SIGKILL) and not _was_killed(
        ending, seconds
    ):
        message = out_of_time(seconds)
    elif ending.code < 0:
        message = f"crashed Python itself: {(signal.strsignal(-ending.code) or 'signal').lower()}"
    elif "MemoryError" in ending.last_words:
        message = "ran out of memory"
    else:
        message = f"ended the whole process, as os._exit does (exit code {ending.code})"
    places = {cell.place.encode("ascii", "backslashreplace").decode(): cell.place for cell in source.all_code}
    found = _FRAME.findall(ending.last_words)
    frames = [(places[place], int(line), function) for place, line, function in found if place in places]
    return Raised("", message, tuple(reversed(frames[:8])))
