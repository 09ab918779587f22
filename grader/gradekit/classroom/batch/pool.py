"""Grading on every core, in processes that may die and that never outlive their parent."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from gradekit.classroom.batch.store import Store
from gradekit.classroom.reports.code import examined, graded_source
from gradekit.grading.judge import Judge
from gradekit.grading.walking import UploadedFile
from gradekit.model.errors import UsageError
from gradekit.model.grade import Grade

Waiting = Mapping[str, Sequence[UploadedFile]]  # by the key under which each is stored

_SECONDS_TO_TIDY_UP = 2


@dataclass
class _Member:
    process: BaseProcess
    key: str = ""  # what it is grading


def grade_all(
    uploads: Waiting, new_judge: Callable[[], AbstractContextManager[Judge]], store: Store, jobs: int
) -> Generator[str]:
    """Yield each upload's key once its grade is in the store. Close the iterator to stop the processes.

    An upload whose process dies is tried once more; a second death is stored as a fault.
    """
    waiting, retried = deque(uploads), set[str]()
    members: dict[Connection, _Member] = {}

    def assign(pipe: Connection) -> None:
        members[pipe].key = waiting.popleft() if waiting else ""
        with suppress(OSError):  # a death shows when the pipe is next read
            pipe.send(members[pipe].key)

    try:
        while waiting or members:
            while waiting and len(members) < jobs:
                ours, theirs = multiprocessing.Pipe()
                process = multiprocessing.get_context("fork").Process(
                    target=_serve, args=(theirs, os.getpid(), uploads, new_judge, store)
                )
                process.start()
                theirs.close()
                members[ours] = _Member(process)
                assign(ours)
            ready = wait(list(members), timeout=1)
            for pipe, member in list(members.items()):
                if pipe not in ready and member.process.is_alive():
                    continue
                key, finished = member.key, _reported(pipe)
                if finished:
                    assign(pipe)
                    yield key
                    continue
                _stop([members.pop(pipe).process])
                pipe.close()
                if key in retried:
                    fault = f"The grading process died twice on this upload (exit {member.process.exitcode})."
                    store.save(key, Grade((), fault=fault))
                    yield key
                elif key:
                    retried.add(key)
                    waiting.appendleft(key)
    finally:
        _stop([member.process for member in members.values()])


def _reported(pipe: Connection) -> bool:
    """Whether the process has stored a grade, as against having ended."""
    try:
        error = pipe.recv() if pipe.poll() else None
    except EOFError, OSError:
        return False
    if error:
        raise UsageError(f"Grading cannot go on, though finished results are kept. {error.splitlines()[0]}")
    return error is not None


def _stop(processes: Sequence[BaseProcess]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + _SECONDS_TO_TIDY_UP
    for process in processes:
        process.join(max(0, deadline - time.monotonic()))
        process.kill()
        process.join()


def _serve(
    pipe: Connection,
    parent: int,
    uploads: Waiting,
    new_judge: Callable[[], AbstractContextManager[Judge]],
    store: Store,
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # unwinds, so that the grader tidies up
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    with suppress(EOFError, ConnectionError):  # the parent is gone
        try:
            with new_judge() as judge:
                while key := pipe.recv():
                    _grade(judge, key, uploads[key], store)
                    pipe.send("")
        except Exception as error:  # such as a full disk: no upload would fare better
            pipe.send(f"{type(error).__name__}: {error}")
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _grade(judge: Judge, key: str, files: Sequence[UploadedFile], store: Store) -> None:
    memo = store.memo(key)
    grade = judge.grade(files, memo=memo)
    if not grade.fault:
        store.save_memo(key, memo)
    if not store.has_code(key, grade.file):
        store.save_code(key, grade.file, *examined(graded_source(files, grade.file, judge.plan)))
    store.save(key, grade)


def _follow(parent: int) -> None:
    """End this process when its parent has been killed."""
    while os.getppid() == parent:
        time.sleep(0.1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    time.sleep(_SECONDS_TO_TIDY_UP)
    os._exit(1)
