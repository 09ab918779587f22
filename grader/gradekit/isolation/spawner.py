"""The clean interpreter from which workers are forked. It never sees a check, an answer or a submission.

It is started by `starting.Spawner`, takes its orders over a socket, and ends when that socket closes.
"""

import gc
import importlib
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import Any

from gradekit.isolation import child
from gradekit.isolation.sandbox import scratch
from gradekit.isolation.sandbox.confine import Sandbox
from gradekit.model.calls import load_adapter
from gradekit.model.plan import Imports
from gradekit.runtime.program.surroundings import surround

# Most submissions import these, and each check would pay for them again.
_COMMON = ("numpy.random", "numpy.typing", "bisect", "collections", "copy", "heapq", "itertools", "string")


def main(control_fd: int, own_paths: int) -> None:
    control = socket.socket(fileno=control_fd)
    if not (setup := json.loads(sys.stdin.read() or "{}")):
        return  # the judge could not prepare the sandbox
    imports = Imports(**setup["imports"])
    for module in (*imports.modules, *_COMMON):
        importlib.import_module(module)
    # Importing all of scipy.stats takes longer than a check may, and a worker can find no further package.
    for module in setup["dependencies"]:
        with suppress(Exception):  # a part may need an optional library
            __import__(module, fromlist=["*"] if module in set(imports.libraries) - {"numpy"} else [])
    adapter = load_adapter(imports.adapter)
    child.warm_up(adapter)
    try:
        sandbox = Sandbox(setup["guards"], setup["readable"], setup["scratch"], setup["jail"])
    except FileNotFoundError:
        return  # the cache has just been deleted, and the judge will start another spawner
    surround(imports)
    del sys.path[-own_paths:]  # from here on: the standard library, and the packages already imported
    sys.path_importer_cache.clear()
    gc.freeze()

    running: set[int] = set()
    try:
        while True:
            message, fds, _, _ = socket.recv_fds(control, 1024, 2)
            if not message:
                break
            order = json.loads(message)
            reply: Any
            if "end" in order:
                running.remove(order["end"])
                reply = _end(order["end"])
                if not running:
                    scratch.empty(setup["scratch"])
            else:
                reply = os.fork()
                if reply == 0:
                    child.live(fds, sandbox, adapter, order["seconds"], order["memory_mb"])
                running.add(reply)
                for fd in fds:
                    os.close(fd)
            control.sendall(json.dumps(reply).encode())
    except (ConnectionError, FileNotFoundError):
        pass  # the judge was killed, or the scratch folder deleted
    finally:
        for pid in running:
            _end(pid)
        scratch.remove(setup["scratch"])
    os._exit(0)


def _end(pid: int) -> tuple[int, float]:
    """Kill a worker and whatever it started. Returns its exit code and its CPU time."""
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)
    _, status, usage = os.wait4(pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime
