"""The judge's side of a worker: listening to it within limits, and ending it.

Limits are on what the worker does, never on the clock, so a busy machine or Ctrl-Z changes nothing.
"""

import json
import math
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gradekit.isolation.channel import JOB, READY, Channel, frame
from gradekit.isolation.sandbox import scratch
from gradekit.isolation.starting import Spawner
from gradekit.model.errors import Mishap
from gradekit.model.wire import to_json

_TICK = 0.1
_BACKSTOP_SECONDS = 120
LEAST_PATIENCE = 1.5
_WAITED = "waited for too long without computing, as time.sleep or a lock does"


class Gone(Exception):
    """A worker has ended, or has to. The message is the reason, if the judge already knows it."""


@dataclass(frozen=True)
class Ending:
    code: int  # negative for a signal
    cpu: float
    waited: float
    last_words: str  # a traceback, if the end was sudden

    @property
    def seconds(self) -> float:
        return self.cpu + self.waited


class Worker:
    """One confined process. Always `end` it."""

    def __init__(self, spawner: Spawner, job: dict[str, Any], seconds: float, memory_mb: float) -> None:
        self._spawner, self._memory_mb = spawner, memory_mb
        self._waited = self._cpu = self._listened = 0.0
        self._patience = max(seconds, LEAST_PATIENCE)
        # Only a worker that gets almost no CPU lasts this long. Ticks stand still while the judge does.
        self._ticks_left = (_BACKSTOP_SECONDS + 30 * seconds) / _TICK
        ours, theirs = socket.socketpair()
        self._channel = Channel(ours)
        self._last_words, writing = os.pipe()
        os.set_blocking(self._last_words, False)
        os.set_blocking(writing, False)
        try:
            order = {"seconds": seconds, "memory_mb": memory_mb}
            self._pid: int = spawner.order(order, [theirs.fileno(), writing])
        except Mishap:
            self._close()
            raise
        finally:
            theirs.close()
            os.close(writing)
        try:
            self._channel.send(JOB, to_json(job))
            kind, text = self._channel.receive()
        except (EOFError, OSError):
            kind = text = ""
        if kind != READY:
            raise Mishap(f"a worker could not be started: {self.end().last_words}")
        self.guards: list[str] = json.loads(text)

    def may_wait(self, seconds: float, in_all: float = math.inf) -> None:
        """For this long from now on, but no longer than `in_all` since it started."""
        self._patience = min(self._waited + seconds, in_all)

    def send(self, kind: str, text: str) -> None:
        unsent = memoryview(frame(kind, text))
        self._channel.connection.settimeout(_TICK)
        while unsent:
            try:
                unsent = unsent[self._channel.connection.send(unsent) :]
            except TimeoutError:
                self._watch(is_due_to_read=True)
            except OSError:
                raise Gone from None

    def receive(self) -> tuple[str, str]:
        while True:
            # Waking at the tick's end, and not at the next message, finds a worker in the midst of a nap.
            self._channel.connection.settimeout(_TICK - self._listened)
            began = time.monotonic()
            try:
                message = self._channel.poll()
            except TimeoutError:
                message = None
            except (EOFError, OSError):
                raise Gone from None
            except ValueError:
                raise Gone("wrote to the grader's own channel") from None
            self._listened += time.monotonic() - began
            if self._listened >= _TICK:
                self._watch(has_spoken=message is not None)
            if message:
                return message

    def _watch(self, has_spoken: bool = False, is_due_to_read: bool = False) -> None:
        """However long the judge was away, this counts as one tick."""
        import psutil  # most workers are done before it is needed

        self._listened = 0
        try:
            process = psutil.Process(self._pid)
            times, status, memory = process.cpu_times(), process.status(), process.memory_info().rss
        except psutil.NoSuchProcess:
            return
        used, self._cpu = times.user + times.system - self._cpu, times.user + times.system
        if status == psutil.STATUS_STOPPED:
            os.kill(self._pid, signal.SIGCONT)
        # Once it has spoken, it may be the judge that it is waiting for.
        if self._is_asleep(used) and (is_due_to_read or not (has_spoken or self._has_unread_words())):
            self._waited += max(_TICK - used, 0)
        if self._waited > self._patience:
            self._interrupt(_WAITED)
        if memory > (self._memory_mb + 100) * 1e6:
            self._interrupt(f"used more than the limit of {self._memory_mb:g} MB of memory")
        if scratch.is_overfull(self._spawner.scratch):
            self._interrupt("wrote too many files, or too much to them")
        self._ticks_left -= 1
        if self._ticks_left < 0:
            raise TimeoutError("a worker got almost no CPU time for minutes: is the machine overloaded?")

    def _is_asleep(self, used: float) -> bool:
        """A thread that is ready to run is not waiting, however little CPU it gets. macOS does not say."""
        if sys.platform != "linux":
            return used == 0
        for thread in Path(f"/proc/{self._pid}/task").glob("*"):
            with suppress(OSError):  # it has just ended
                if (thread / "stat").read_bytes().rpartition(b") ")[2][:1] in (b"R", b"D"):
                    return False
        return True

    def _has_unread_words(self) -> bool:
        return bool(select.select([self._channel.connection], [], [], 0)[0])

    def _interrupt(self, reason: str) -> None:
        """Ask where the worker is; it answers and dies."""
        os.kill(self._pid, signal.SIGALRM)
        self._channel.connection.settimeout(0.5)
        with suppress(EOFError, OSError, ValueError):
            self._channel.connection.recv(1)
        raise Gone(reason)

    def end(self) -> Ending:
        last_words = b""
        try:
            code, cpu = self._spawner.order({"end": self._pid})
            with suppress(BlockingIOError):
                last_words = os.read(self._last_words, 65_536)
        except Mishap:
            with suppress(ProcessLookupError):
                os.killpg(self._pid, signal.SIGKILL)  # its parent is no longer there to do it
            raise
        finally:
            self._close()
        return Ending(code, cpu, self._waited, last_words.decode(errors="replace"))

    def _close(self) -> None:
        os.close(self._last_words)
        self._channel.connection.close()
