"""Linux's own guards: Landlock for files, and seccomp for everything else."""

import ctypes
import errno
import os
from collections.abc import Callable, Sequence

# Anything else fails with EPERM: sockets, new processes, signals to others, chmod, chown, ptrace, mount...
_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendto recvfrom sendfile
    open openat stat fstat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    ftruncate fsync fdatasync umask brk mmap munmap mremap mprotect madvise mbind futex membarrier rseq
    set_robust_list set_tid_address rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall setitimer getitimer alarm pause nanosleep clock_nanosleep poll ppoll
    select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait clock_gettime clock_getres gettimeofday
    time times getrusage getrlimit getrandom uname sysinfo sched_yield sched_getaffinity getcpu
    getpid gettid getppid getuid geteuid getgid getegid exit exit_group
"""
_CLONE_THREAD = 0x10000


def prepare_landlock(readable: Sequence[str], scratch: str, jail: str) -> Callable[[], None] | None:
    """The function that confines its caller, or None if this kernel has no Landlock."""
    try:
        from landlock import FSAccess, Ruleset

        ctypes.set_errno(0)  # the library takes any errno for a failure
        rules = Ruleset()
    except (ImportError, OSError, ValueError):
        return None
    for root in {"", jail}:  # whether the jail can be entered is not known yet
        paths = [root + path for path in [*readable, "/dev/urandom"]]
        rules.allow(*filter(os.path.exists, paths), rules=FSAccess.READ_FILE)
        folders = [root + os.path.dirname(os.__file__), *filter(os.path.isdir, paths)]
        rules.allow(*folders, rules=FSAccess.READ_DIR)
        rules.allow(*filter(os.path.exists, [root + "/dev/null"]), rules=FSAccess.all_file())
    never = (
        FSAccess.EXECUTE | FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SOCK | FSAccess.MAKE_SYM
    )
    rules.allow(scratch, rules=FSAccess.all() & ~never)

    def confine() -> None:
        ctypes.set_errno(0)
        rules.apply()

    return confine


def prepare_seccomp() -> Callable[[], None] | None:
    """The function that confines its caller, or None without libseccomp. It raises OSError if refused."""
    try:
        import fcntl
        import termios

        import pyseccomp as seccomp
    except (ImportError, OSError, RuntimeError):
        return None
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: object) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # each processor lacks some of them
            rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in _ALLOWED.split():
        allow(name)
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # The flags of clone3 cannot be inspected. Told that it does not exist, libc uses clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    for command in (fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for request in (termios.FIOCLEX, termios.FIONCLEX):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))

    def confine() -> None:
        for name in ("kill", "tgkill"):
            allow(name, seccomp.Arg(0, seccomp.EQ, os.getpid()))
        rules.load()

    return confine
