"""Hearing out a worker that runs a check. What it sends may be forged, so each message must be in form."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gradekit.isolation.channel import ANSWER, CALL, DONE, LOADED, LOADING, RETURN
from gradekit.isolation.worker import LEAST_PATIENCE, Gone, Worker
from gradekit.model.calls import Answer, read_answer
from gradekit.runtime.program.loader import LOAD_SECONDS, Reading
from gradekit.runtime.program.repair import Problem

_MAX_ANSWER_BYTES = 3_000_000  # for all of a check's answers together
_TAMPERED = "wrote to the grader's own channel"
_CALLED = re.compile(r'\[(?:"(\w+)"|\d+),')


@dataclass
class Heard:
    answers: list[Answer] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # the same, as they were sent
    loading: tuple[int, Problem] | None = None  # the top-level statement that is running
    problems: list[Problem] = field(default_factory=list)
    called: set[str] = field(default_factory=set)  # the stand-ins
    cut_short: str | None = None  # if the worker did not finish: the reason, or "" if that is not known
    server_failed: bool = False


def listen(
    worker: Worker, start_server: Callable[[], Worker] | None, reading: Reading, cases: int, seconds: float
) -> Heard:
    heard, server = Heard(), None
    received, loaded = 0, False
    try:
        while True:
            kind, text = worker.receive()
            if kind in (CALL, RETURN) and start_server:
                server = server or start_server()
                worker.send(*_relayed(server, kind, text, heard))
            elif (received := received + len(text) + 20) > _MAX_ANSWER_BYTES:
                raise Gone("returned far more data than the task calls for")
            elif kind == LOADING and not loaded:
                index, place, line, names = json.loads(text)
                heard.loading = int(index), _problem(place, line, "", names)
                worker.may_wait(reading.seconds_for(int(index)), in_all=2 * LOAD_SECONDS)
            elif kind == LOADED and not loaded:
                heard.problems = [_problem(*fields) for fields in json.loads(text)]
                heard.loading, loaded = None, True
                worker.may_wait(max(seconds, LEAST_PATIENCE))
            elif kind == ANSWER and len(heard.answers) < cases:
                heard.answers.append(read_answer(text))
                heard.texts.append(text)
            elif kind == DONE:
                return heard
            else:
                raise Gone(_TAMPERED)
    except Gone as gone:
        heard.cut_short = str(gone)
    except (ValueError, TypeError, RecursionError, OverflowError):
        heard.cut_short = _TAMPERED
    return heard


def _relayed(server: Worker, kind: str, text: str, heard: Heard) -> tuple[str, str]:
    if kind == CALL:
        if not (called := _CALLED.match(text)):
            raise Gone(_TAMPERED)
        heard.called.update(filter(None, called.groups()))
    try:
        server.send(kind, text)
        return server.receive()
    except Gone as gone:
        heard.server_failed = not str(gone)
        raise Gone("asked more of a stand-in than its limits allow") from None


def _problem(place: str, line: int, message: str, names: Sequence[str]) -> Problem:
    return Problem(str(place), int(line), str(message), tuple(map(str, names)))
