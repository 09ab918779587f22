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
    megabytes: float  # the peak of all resident sizes added up, so shared pages count once for each process


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(run: psutil.Popen) -> Cost:
    """Waits for a command that has just been started. It is an error if that fails."""
    began, before, peak = time.monotonic(), _cpu_of_children(), 0
    while run.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [run, *run.children(recursive=True)]))
        time.sleep(0.02)
    if run.returncode:
        raise RuntimeError(f"{run.args} ended with status {run.returncode}")
    return Cost(_cpu_of_children() - before, time.monotonic() - began, peak / 1e6)
