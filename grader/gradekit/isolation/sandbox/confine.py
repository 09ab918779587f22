"""Putting the guards together."""

import os
import pwd
import resource
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress

from gradekit.isolation.sandbox.hook import install_audit_hook
from gradekit.isolation.sandbox.kernel import prepare_landlock, prepare_seccomp

USER = "gradekit"  # setup.sh adds it; elsewhere workers run as nobody
_NOBODY = 65534
MAX_FILE_BYTES = 8_000_000


class Sandbox:
    """Prepared once, in the spawner, so that each fork has little left to do."""

    def __init__(self, guards: Sequence[str], readable: Sequence[str], scratch: str, jail: str) -> None:
        self._guards, self._readable, self._scratch, self._jail = guards, readable, scratch, jail
        self._landlock = prepare_landlock(readable, scratch, jail) if "landlock" in guards else None
        self._seccomp = prepare_seccomp() if "seccomp" in guards else None
        self._user = _NOBODY
        with suppress(KeyError):
            self._user = pwd.getpwnam(USER).pw_uid

    def enter(self, cpu_seconds: int, memory_mb: float) -> list[str]:
        """Confine this process for good, and say which guards hold it."""
        self._limit(cpu_seconds, memory_mb)
        held = []
        scratch = self._scratch
        if self._jail and _succeeds(lambda: os.chroot(self._jail)):
            held.append("jail")
            scratch = scratch.removeprefix(self._jail)
        os.chdir(scratch)
        os.environ.clear()
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch

        # Outside the jail, another user may be unable to import anything, as when Python is under /root.
        can_import = held or _open_to_all(os.__file__, sys.modules["numpy"].__file__ or "")
        if "user" in self._guards and os.geteuid() == 0 and can_import and _succeeds(self._drop_user):
            held.append("user")
        if self._landlock and _succeeds(self._landlock):
            held.append("landlock")
        if self._seccomp and _succeeds(self._seccomp):
            held.append("seccomp")
        files_held = "landlock" in held or {"jail", "user"} <= set(held)
        if "audit" in self._guards and not (files_held and "seccomp" in held):
            install_audit_hook(self._readable, scratch)
            held.append("audit")
        return held

    def _drop_user(self) -> None:
        os.chown(".", self._user, self._user)
        os.setgroups([])
        os.setgid(self._user)
        os.setuid(self._user)
        resource.setrlimit(resource.RLIMIT_NPROC, (1024, 1024))

    @staticmethod
    def _limit(cpu_seconds: int, memory_mb: float) -> None:
        limits = {
            resource.RLIMIT_CPU: cpu_seconds,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_NOFILE: 32,
            resource.RLIMIT_CORE: 0,
        }
        if sys.platform == "linux":  # macOS does not enforce this one; there, the judge watches memory
            with open("/proc/self/statm") as sizes:
                in_use = int(sizes.read().split()[0]) * resource.getpagesize()
            limits[resource.RLIMIT_AS] = in_use + int(memory_mb * 1e6)
        for kind, limit in limits.items():
            with suppress(ValueError):  # a stricter limit is already in force
                resource.setrlimit(kind, (limit, limit))


def _succeeds(guard: Callable[[], None]) -> bool:
    try:
        guard()
    except OSError:  # a container may withhold any of them
        return False
    return True


def _open_to_all(*paths: str) -> bool:
    for path in paths:
        while (path := os.path.dirname(path)) != "/":
            if not os.stat(path).st_mode & 0o001:
                return False
    return True
