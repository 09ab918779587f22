"""Limits for code in this very process, on any operating system."""

import signal
import threading
import time
import traceback
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from gradekit.model.calls import out_of_time
from gradekit.runtime.caller import Stop

SLACK = 3  # for slow laptops, tracing and debuggers


class Watchdog:
    """Past a limit, it raises Stop in the student's code."""

    def __init__(self, is_students: Callable[[FrameType], bool]) -> None:
        self._is_students = is_students
        self._limit: Callable[[], str] = str  # gives the reason once it has been passed
        self._barked = False
        self.pressed_ctrl_c = False

    def allow_cpu(self, seconds: float, slack: float, memory_mb: float | None) -> None:
        deadline = time.process_time() + seconds * slack
        if memory_mb:
            tracemalloc.start()

        def limit() -> str:
            if memory_mb and tracemalloc.get_traced_memory()[1] > memory_mb * 1e6:
                return f"used more than the limit of {memory_mb:g} MB of memory"
            return out_of_time(seconds) if time.process_time() > deadline else ""

        self._limit = limit

    def allow_time(self, seconds: float) -> None:
        """By the clock, so that it also ends code that waits."""
        deadline = time.monotonic() + seconds
        self._limit = lambda: f"took more than {seconds:.2g} s" if time.monotonic() > deadline else ""

    @contextmanager
    def watching(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        done, was_tracing = threading.Event(), tracemalloc.is_tracing()
        usual = signal.signal(signal.SIGINT, self._interrupted)
        thread = threading.Thread(target=self._watch, args=(done,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            signal.signal(signal.SIGINT, usual)
            if not was_tracing:
                tracemalloc.stop()

    def _watch(self, done: threading.Event) -> None:
        while not done.wait(0.01):  # and again, in case the code catches everything
            if self._limit() and not self._barked:
                self._barked = True
                if hasattr(signal, "pthread_kill"):  # only a signal to that very thread cuts its sleep short
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
                else:
                    signal.raise_signal(signal.SIGINT)

    def _interrupted(self, number: int, frame: FrameType | None) -> None:
        if not self._barked:
            self.pressed_ctrl_c = True
            raise KeyboardInterrupt
        self._barked = False
        if (reason := self._limit()) and any(self._is_students(f) for f, _ in traceback.walk_stack(frame)):
            raise Stop(reason)
