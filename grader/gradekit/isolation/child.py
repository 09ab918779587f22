"""A worker's life: confine itself, do one job, and exit."""

import faulthandler
import json
import math
import os
import random
import signal
import site
import socket
import sys
import time
import traceback
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, NoReturn

import numpy as np

from gradekit.isolation.channel import ANSWER, DONE, LOADED, LOADING, READY, SURVEY, Channel
from gradekit.isolation.relay import RelayEnd
from gradekit.isolation.sandbox.confine import Sandbox
from gradekit.model.calls import RNG, Adapter, Call, read_calls, write_calls
from gradekit.model.source import source_of
from gradekit.model.wire import freeze, thaw, to_json
from gradekit.runtime.caller import Caller, Printed, seed_everything
from gradekit.runtime.program.loader import LOAD_SECONDS, Reading, load
from gradekit.runtime.program.repair import Problem
from gradekit.runtime.program.surroundings import STUDENTS
from gradekit.runtime.program.survey import survey

_CHANNEL_FD, _LAST_WORDS_FD = 30, 31
_exit = os._exit
_SAMPLE = """
import math
from collections import Counter

START = 1
def sample(values: list[int], rng):
    'A docstring.'
    return {"first": values[0], "drawn": [int(rng.random()) for _ in values]}
"""


def live(
    fds: Sequence[int], sandbox: Sandbox, adapter: Adapter, seconds: float, memory_mb: float
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        os.dup2(fds[0], _CHANNEL_FD)
        os.dup2(fds[1], _LAST_WORDS_FD)
        channel = Channel(socket.socket(fileno=_CHANNEL_FD))
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        _report_sudden_ends()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # from outside, it is no exception of the student's
        # The timers below end the worker first. The kernel's limit is for code that switches them off.
        guards = sandbox.enter(math.ceil(seconds + LOAD_SECONDS + 1), memory_mb)
        os.closerange(3, _CHANNEL_FD)
        channel.send(READY, to_json(guards))
        job = json.loads(channel.receive()[1])
        signal.setitimer(signal.ITIMER_PROF, seconds)
        _JOBS[job["kind"]](job, channel, adapter, seconds)
    except BaseException:
        os.write(_LAST_WORDS_FD, traceback.format_exc()[-2000:].encode(errors="replace"))
    finally:
        _exit(1)


def warm_up(adapter: Adapter) -> None:
    """Do a small job before any fork, so that no worker pays for what Python sets up at first use."""
    owners = {"sample": ""}
    found = thaw(freeze(survey(source_of(_SAMPLE), owners)))
    modules, finders = dict(sys.modules), sys.meta_path[:]
    loaded = load(found.program, owners)
    calls = read_calls(write_calls([Call("sample", ([1], RNG), 2), Call("sample", ([], RNG), 1)]))
    list(Caller(loaded, adapter, seed_everything(0), Printed(1)).answers(calls, 0))
    sys.meta_path[:] = finders
    for name in [name for name in sys.modules if name not in modules and STUDENTS in vars(sys.modules[name])]:
        del sys.modules[name]


def _report_sudden_ends() -> None:
    """However the process ends, and even from inside C code, it first writes down which line was running."""
    faulthandler.enable(_LAST_WORDS_FD, all_threads=False)
    for number in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
        faulthandler.register(number, _LAST_WORDS_FD, all_threads=False, chain=True)

    def exit_at_once(status: int = 0) -> NoReturn:
        faulthandler.dump_traceback(_LAST_WORDS_FD, all_threads=False)
        _exit(status)

    os._exit = exit_at_once


def _act_as_an_unattended_python(seed: int) -> None:
    sys.breakpointhook = lambda *args, **kwargs: None
    site.setquit()
    # Generators that student code makes without a seed draw their entropy from here.
    np.random.bit_generator.randbits = random.Random(~seed).getrandbits  # type: ignore[attr-defined]


def _survey(job: dict[str, Any], channel: Channel, adapter: Adapter, seconds: float) -> None:
    channel.send(SURVEY, freeze(survey(thaw(job["source"]), job["owners"])))


def _check(job: dict[str, Any], channel: Channel, adapter: Adapter, seconds: float) -> None:
    _act_as_an_unattended_python(job["seed"])
    relay = RelayEnd(channel, adapter, seed_everything(job["seed"] + 1))
    stand_ins = {name: relay.stand_in(name, form) for name, form in job["stand_ins"].items()}
    reading = Reading(**job["reading"])
    began = time.process_time()

    def announce(index: int, suspect: Problem, namespace: dict[str, Any]) -> None:
        relay.namespace = namespace
        channel.send(LOADING, to_json([index, suspect.place, suspect.line, suspect.names]))
        signal.setitimer(signal.ITIMER_PROF, reading.seconds_for(index, time.process_time() - began))

    ignored = Printed(job["output_mb"])
    with redirect_stdout(ignored), redirect_stderr(ignored):
        loaded = load(job["program"], job["owners"], reading, stand_ins=stand_ins, announce=announce)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    channel.send(LOADED, to_json([[p.place, p.line, p.message, p.names] for p in loaded.problems[:50]]))

    calls = read_calls(job["calls"])
    caller = Caller(
        loaded, adapter, seed_everything(job["seed"]), Printed(job["output_mb"], kept=job["printed_kept"])
    )
    signal.setitimer(signal.ITIMER_PROF, seconds)
    for answer in caller.answers(calls, job["seed"]):
        channel.send(ANSWER, answer)
    channel.send(DONE)


def _stand_in(job: dict[str, Any], channel: Channel, adapter: Adapter, seconds: float) -> None:
    loaded = load(job["program"], job["owners"])
    relay = RelayEnd(channel, adapter, np.random.default_rng([job["seed"], 1]))
    relay.namespace = loaded.namespace
    relay.offered = {name: loaded.function(name) for name in job["stand_ins"]}
    relay.serve()


_JOBS = {"survey": _survey, "check": _check, "stand_in": _stand_in}
