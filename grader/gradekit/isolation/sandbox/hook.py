"""The guard of last resort, inside Python, for where the kernel's guards are missing, as on macOS.

It stops whatever Python code does in the ordinary ways. It is no defence against a determined attack on
the interpreter's own memory.
"""

import importlib
import os
import posix
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

_REFUSED = (
    *("socket.", "subprocess.", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.killpg"),
    *("os.link", "os.symlink", "os.chmod", "os.chown", "os.chflags", "os.utime", "os.setxattr"),
    *("os.removexattr", "ctypes.dlopen", "ctypes.dlsym", "ctypes.call_function", "ctypes.cdata"),
    *("resource.setrlimit", "resource.prlimit", "fcntl.", "sqlite3.", "syslog.", "gc.get_", "pty."),
    "cpython.PyInterpreterState_New",
)
_WRITING = ("os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.chdir")
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# These start processes, signal them or make files without raising an audit event.
_UNAUDITED = ("setsid", "setpgid", "mkfifo", "mknod", "chroot", "pidfd_open", "setpriority", "memfd_create")
_UNAUDITED_MODULES = ("_posixsubprocess", "_posixshmem", "_multiprocessing", "readline", "_dbm", "_gdbm")


def _refuse(what: str) -> NoReturn:
    raise PermissionError(f"not permitted in graded code: {what}")


def install_audit_hook(readable: Sequence[str], scratch: str) -> None:
    inside_scratch = (os.path.realpath(scratch) + "/", "/dev/null/")
    may_read = (*(os.path.realpath(path) + "/" for path in readable), "/dev/urandom/", *inside_scratch)
    may_list = (*may_read, os.path.realpath(os.path.dirname(os.__file__)) + "/")
    # Held here, so that code which replaces the originals does not change what is checked.
    own_id, refused, writing, write_flags, refuse = os.getpid(), _REFUSED, _WRITING, _WRITE_FLAGS, _refuse
    readlink, fspath, cwd, kind_of, text, integer = os.readlink, os.fspath, os.getcwd, type, str, int

    def require(path: Any, allowed: tuple[str, ...]) -> None:
        if kind_of(path) is integer:
            return
        given: Any = fspath("." if path is None else path)
        name = given.decode(errors="replace") if kind_of(given) is bytes else text.__str__(given)
        if ".." in name.split("/") or not resolved(name).startswith(allowed):
            refuse(f"access to {name}")

    def resolved(name: str) -> str:
        parts = (name if name.startswith("/") else f"{cwd()}/{name}").split("/")
        path = ""
        while parts:
            part = parts.pop(0)
            if part == "..":
                path = path.rpartition("/")[0]
            elif part not in ("", "."):
                try:
                    target = readlink(f"{path}/{part}")
                except OSError:
                    path = f"{path}/{part}"
                else:
                    path, parts = "" if target.startswith("/") else path, target.split("/") + parts
        return path + "/"

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            # A descriptor of a folder would let a relative path start from outside the scratch folder.
            by_descriptor = args[1] is None
            require(args[0], inside_scratch if by_descriptor or args[2] & write_flags else may_read)
        elif event in ("os.listdir", "os.scandir"):
            require(args[0], may_list)
        elif event in writing:
            require(args[0], inside_scratch)
        elif event == "os.rename":
            require(args[0], inside_scratch)
            require(args[1], inside_scratch)
        elif event.startswith(refused) or (event == "os.kill" and args[0] != own_id):
            refuse(event)
        elif event == "import" and args[0] in _UNAUDITED_MODULES:
            raise ImportError(f"{args[0]} is not available to graded code")

    for module in (os, posix):
        for name in _UNAUDITED:
            setattr(module, name, lambda *args, name=name, **kwargs: _refuse(name))
    importlib.import_module("_posixsubprocess").fork_exec = lambda *args: _refuse("a new process")  # type: ignore[attr-defined]
    if "subprocess" in sys.modules:
        importlib.reload(sys.modules["subprocess"])  # it keeps its own name for fork_exec
    sys.addaudithook(hook)
