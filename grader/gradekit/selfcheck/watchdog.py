"""Limits for code in this very process, on any operating system."""

import _thread
import signal
import threading
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager

from gradekit.worker.calls import out_of_time
from gradekit.worker.perform import Stop

_SLACK = 3  # for slow laptops, tracing and debuggers


@contextmanager
def watched(seconds: float, memory_mb: float | None) -> Iterator[None]:
    """Past a limit, raise Stop in the code that is running. One that gets this far becomes TimeoutError."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    done, reasons = threading.Event(), []
    deadline = time.process_time() + seconds * _SLACK

    def watch() -> None:
        while not done.wait(0.01):
            if time.process_time() > deadline:
                reasons.append(out_of_time(seconds))
            elif memory_mb and tracemalloc.get_traced_memory()[1] > memory_mb * 1e6:
                reasons.append(f"used more than the limit of {memory_mb:g} MB of memory")
            if reasons:
                _thread.interrupt_main()
                done.wait(0.5)  # and again, in case the code catches everything

    def interrupted(number: int, frame: object) -> None:
        if not reasons:
            raise KeyboardInterrupt
        if not done.is_set():
            raise Stop(reasons[0])

    tracing = bool(memory_mb) and not tracemalloc.is_tracing()
    if tracing:
        tracemalloc.start()
    usual = signal.signal(signal.SIGINT, interrupted)
    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    except Stop:
        raise TimeoutError from None
    finally:
        done.set()
        thread.join()
        signal.signal(signal.SIGINT, usual)
        if tracing:
            tracemalloc.stop()
