"""Prints the CPU seconds that grading a file takes outside its own functions, and then inside them.

It is run with either this engine or the first release on its path, so it knows both of their layouts.
"""

import resource
import sys
import tomllib
from pathlib import Path

import psutil

GRADES = 2
# The functions time themselves, and report through the pipe that a worker has for its last words.
TIMING = """
import os as _os, time as _time
_own = {"depth": 0, "unreported": 0.0}

def _timed(function):
    def timed(*args, **kwargs):
        if _own["depth"]:
            return function(*args, **kwargs)
        _own["depth"], began = 1, _time.process_time()
        try:
            return function(*args, **kwargs)
        finally:
            _own["depth"] = 0
            _own["unreported"] += _time.process_time() - began
            if _own["unreported"] > 0.0005:
                _os.write(31, b"%.6f " % _own["unreported"])
                _own["unreported"] = 0.0
    return timed
"""


def cpu_so_far() -> float:
    """Of this process and its spawner, with every worker that has ended."""
    ours = resource.getrusage(resource.RUSAGE_SELF)
    return (
        ours.ru_utime + ours.ru_stime + sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children())
    )


def main(path: Path) -> None:
    sys.modules["tomli"] = tomllib
    from bayeslab_staff.assignment import ASSIGNMENT

    try:
        from gradekit.authoring.judges import judge_for
        from gradekit.isolation.worker import Worker
    except ImportError:
        from gradekit.judging.grader import Grader as judge_for
        from gradekit.worker.pool import Worker

    names = dict.fromkeys(".".join(filter(None, [task.owner, task.function])) for task in ASSIGNMENT.tasks)
    source = path.read_text("utf-8") + TIMING + "".join(f"{name} = _timed({name})\n" for name in names)
    end, inside = Worker.end, []

    def end_and_count(worker):
        ending = end(worker)
        inside.extend(map(float, ending.last_words.split()))
        return ending

    Worker.end = end_and_count
    with judge_for(ASSIGNMENT) as judge:
        judge.grade_text(source)
        inside.clear()
        began = cpu_so_far()
        scores = {judge.grade_text(source).score for _ in range(GRADES)}
        spent = cpu_so_far() - began
    if scores != {105}:
        sys.exit(f"{path} earned {scores}")
    print((spent - sum(inside)) / GRADES, sum(inside) / GRADES)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
