"""The judge's side of the spawner: starting it, giving it orders, and noticing when it needs replacing."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gradekit.isolation.files import module_path
from gradekit.isolation.libraries import library_paths
from gradekit.isolation.sandbox import scratch
from gradekit.isolation.sandbox.jail import SCRATCH, Jail
from gradekit.isolation.sandbox.policy import GUARDS, readable_paths
from gradekit.model.errors import Mishap
from gradekit.model.plan import Imports
from gradekit.model.wire import to_json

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
    "from gradekit.isolation.spawner import main; main(int(sys.argv[1]), len(sys.argv[2:]))"
)


class Spawner:
    """Starts the clean interpreter of spawner.py, and has it fork one worker for each job."""

    def __init__(self, imports: Imports, guards: Sequence[str] = GUARDS, lazily: bool = False) -> None:
        """It starts at once, and so gets ready while the judge does, or `lazily` at the first order."""
        self._imports, self._guards = imports, guards
        self._paths = [*map(module_path, imports.modules), *map(Path, library_paths(imports.libraries))]
        self._jail: Jail | None = None
        self.scratch = ""
        self._is_started = False
        if not lazily:
            with suppress(Mishap):  # it shows again at the first order
                self._start()

    def __enter__(self) -> "Spawner":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _start(self) -> None:
        self._control, theirs = socket.socketpair()
        own = [
            module_path("gradekit"),
            module_path("platformdirs"),
        ]  # the guards' libraries lie by the latter
        paths = dict.fromkeys(str(path.parent) for path in [*own, *self._paths])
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
        self._is_started = True
        assert self._process.stdin
        try:
            with self._process.stdin as stream:
                stream.write(to_json(self._prepare()).encode())
        except OSError as error:
            raise Mishap(f"the sandbox could not be prepared: {error}") from error

    def _prepare(self) -> dict[str, Any]:
        readable = readable_paths(self._paths)
        if "jail" in self._guards and Jail.is_possible():
            self._jail = Jail(readable)
        jail = self._jail.root if self._jail else None
        self.scratch = tempfile.mkdtemp(prefix="gradekit-", dir=jail / SCRATCH if jail else None)
        setup: dict[str, Any] = {"imports": vars(self._imports), "guards": self._guards}
        setup["dependencies"] = [path.stem for path in self._paths if _is_module(path)]
        return setup | {"readable": readable, "scratch": self.scratch, "jail": str(jail or "")}

    def order(self, order: dict[str, Any], fds: Sequence[int] = ()) -> Any:
        if not self._is_started:
            self._start()
        message = to_json(order).encode()
        try:
            if fds:
                socket.send_fds(self._control, [message], fds)
            else:  # older macOS refuses an empty list of descriptors
                self._control.sendall(message)
            reply = self._control.recv(1024)
        except OSError:
            reply = b""
        if not reply:
            raise Mishap("the process that starts workers has ended")
        return json.loads(reply)

    def verify(self) -> None:
        """Raise Mishap unless workers still have the surroundings that they were meant to have."""
        is_sound = os.path.isdir(self.scratch) and (not self._jail or self._jail.is_sound())
        if self._is_started and not is_sound:
            raise Mishap("the sandbox's files were deleted or changed")

    def restart(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        if not self._is_started:
            return
        self._is_started = False
        self._control.close()
        self._process.wait()
        scratch.remove(self.scratch)  # in case the spawner was killed before it could
        if self._jail:
            self._jail.release()
        self._jail, self.scratch = None, ""


def _is_module(path: Path) -> bool:
    return path.stem.isidentifier() and (path.suffix == ".py" or (path / "__init__.py").exists())
