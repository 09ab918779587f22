"""The judge's side of the workers: starting them, listening to them within limits, and ending them."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gradekit.authoring.cache import package_folder
from gradekit.sandbox import scratch
from gradekit.sandbox.jail import SCRATCH, jail_for
from gradekit.sandbox.policy import GUARDS, readable_paths
from gradekit.worker.channel import JOB, READY, Channel
from gradekit.worker.wire import to_json

_TICK = 0.1
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "PATH": os.defpath + ":/sbin:/usr/sbin",
}
_START = (
    "import sys; sys.path[:] = [*filter(None, sys.path), *sys.argv[2:]]; "
    "from gradekit.worker.spawner import main; main(int(sys.argv[1]), len(sys.argv[2:]))"
)


class Gone(Exception):
    """A worker has ended, or has to. The message is the reason, if the judge already knows it."""


@dataclass(frozen=True)
class Ending:
    code: int  # negative for a signal
    seconds: float  # of CPU, and of waiting
    last_words: str  # a traceback, if the end was sudden


class Spawner:
    """Starts the clean interpreter of spawner.py, and has it fork one worker for each job."""

    def __init__(self, modules: Sequence[str], adapter: str, guards: Sequence[str] = GUARDS) -> None:
        self._control, theirs = socket.socketpair()
        paths = dict.fromkeys(
            str(package_folder(name).parent) for name in ["gradekit", *modules, "platformdirs"]
        )
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-s", "-c", _START, str(theirs.fileno()), *paths],
                env=_ENVIRONMENT | {k: os.environ[k] for k in ["LD_LIBRARY_PATH"] if k in os.environ},
                cwd="/",
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the judge, and this ends when the judge does
            )
        readable = readable_paths(modules)
        jail = (
            jail_for(readable) if "jail" in guards and os.geteuid() == 0 and sys.platform == "linux" else None
        )
        self.scratch = tempfile.mkdtemp(prefix="gradekit-", dir=jail / SCRATCH if jail else None)
        setup = {"modules": modules, "adapter": adapter, "guards": guards, "readable": readable}
        assert self._process.stdin
        with self._process.stdin as stream:
            stream.write(to_json(setup | {"scratch": self.scratch, "jail": str(jail or "")}).encode())

    def order(self, order: dict[str, Any], fds: Sequence[int] = ()) -> Any:
        socket.send_fds(self._control, [to_json(order).encode()], fds)
        if not (reply := self._control.recv(1024)):
            raise RuntimeError("the process that starts workers has ended")
        return json.loads(reply)

    def close(self) -> None:
        self._control.close()
        self._process.wait()


class Worker:
    """One confined process. Always `end` it."""

    def __init__(self, spawner: Spawner, job: dict[str, Any], seconds: float, memory_mb: float) -> None:
        self._spawner, self._seconds, self._memory_mb = spawner, seconds, memory_mb
        ours, theirs = socket.socketpair()
        self._last_words, writing = os.pipe()
        os.set_blocking(self._last_words, False)
        os.set_blocking(writing, False)
        with theirs:
            self._pid = spawner.order(
                {"seconds": seconds, "memory_mb": memory_mb}, [theirs.fileno(), writing]
            )
        os.close(writing)
        self._channel = Channel(ours)
        self._relaying = False  # lately it has had to wait for the judge, through no fault of its own
        self._waited = self._cpu = self._listened = 0.0
        # CPU time is the limit, so a busy machine changes no grade. This is only a backstop.
        self._deadline = time.monotonic() + 60 + 30 * seconds
        try:
            self._channel.send(JOB, to_json(job))
            kind, text = self._channel.receive()
        except (EOFError, OSError):
            kind = text = ""
        if kind != READY:
            raise RuntimeError(f"a worker could not be started: {self.end().last_words}")
        self.guards: list[str] = json.loads(text)
        ours.settimeout(_TICK)

    def send(self, kind: str, text: str) -> None:
        self._relaying = True
        self._channel.connection.settimeout(max(self._seconds, 2))
        try:
            self._channel.send(kind, text)
        except OSError:
            raise Gone from None
        finally:
            self._channel.connection.settimeout(_TICK)

    def receive(self) -> tuple[str, str]:
        while True:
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
                self._watch()
            if message:
                return message

    def _watch(self) -> None:
        import psutil  # most workers are done before it is needed

        self._listened = 0
        process = psutil.Process(self._pid)
        try:
            times, status, memory = process.cpu_times(), process.status(), process.memory_info().rss
        except psutil.ZombieProcess:
            return
        used, self._cpu = times.user + times.system - self._cpu, times.user + times.system
        # A process that is ready to run is not waiting, however little CPU it gets. macOS does not say.
        asleep = status != psutil.STATUS_RUNNING if sys.platform == "linux" else used < _TICK / 20
        if asleep and not self._relaying:
            self._waited += max(_TICK - used, 0)
        self._relaying = False
        if self._waited > max(self._seconds, 1.5) or time.monotonic() > self._deadline:
            self._interrupt("waited for too long without computing, as time.sleep or a lock does")
        if memory > (self._memory_mb + 100) * 1e6:
            self._interrupt(f"used more than the limit of {self._memory_mb:g} MB of memory")
        if scratch.is_overfull(self._spawner.scratch):
            self._interrupt("wrote too many files, or too much to them")

    def _interrupt(self, reason: str) -> None:
        """Ask where the worker is; it answers and dies."""
        os.kill(self._pid, signal.SIGALRM)
        self._channel.connection.settimeout(0.5)
        with suppress(EOFError, OSError, ValueError):
            self._channel.connection.recv(1)
        raise Gone(reason)

    def end(self) -> Ending:
        code, cpu = self._spawner.order({"end": self._pid})
        last_words = b""
        with suppress(BlockingIOError):
            last_words = os.read(self._last_words, 65_536)
        os.close(self._last_words)
        self._channel.connection.close()
        return Ending(code, cpu + self._waited, last_words.decode(errors="replace"))
