"""What a command costs, with every process that it starts."""

import resource
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(run: psutil.Popen) -> Cost:
    """Waits for a command that has just been started."""
    began, before = time.monotonic(), _cpu_of_children()
    run.communicate()
    return Cost(_cpu_of_children() - before, time.monotonic() - began)


def peak_megabytes(run: psutil.Popen) -> float:
    """Resident sizes added up, so a shared page counts for each process. Watching slows the command."""
    peak = 0
    while run.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [run, *run.children(recursive=True)]))
        time.sleep(0.005)
    return peak / 1e6
