"""Runaway code costs its own task, with the cause and the line."""

from dataclasses import replace

import pytest

from sample_sources import CORRECT, lost, said

RUNAWAYS = {
    "while True: pass": "s of CPU",
    "time.sleep(1000)": "waited for too long",
    "ways(total, sides)": "RecursionError",
    "[bytes(10**7) for _ in range(10**4)]": "memory",
    "sys.exit()": "sys.exit()",
    "os._exit(0)": "os._exit",
    "ctypes.string_at(0)": "crashed Python itself",
    "os.kill(os.getpid(), signal.SIGSEGV)": "segmentation fault",
    "[print('x' * 10**6) for _ in range(200)]": "limit of 50 MB",
    "subprocess.Popen(['sleep', '20'])": "may not use files, sockets or other processes",
    "[open(str(n), 'w').close() or time.sleep(0.001) for n in range(10**6)]": "too many files",
    "open('big', 'wb').write(bytes(10**8))": "too large",
}
IMPORTS = "import ctypes, os, signal, subprocess, sys, time\n"


def ways_starting_with(line):
    return IMPORTS + CORRECT.replace("count = 0", f"{line}\n    count = 0")


def first_failure(grader, source):
    """Of the first check of `ways` alone, since each check would run to its limit."""
    outcome = grader.runner.try_check(grader.runner.read_text(source), grader.plan.tasks[1].checks[0])
    return outcome.verdict.failure


@pytest.mark.parametrize("line", RUNAWAYS)
def test_a_runaway_costs_its_own_task(dice_grader, line):
    grade = dice_grader.grade_text(ways_starting_with(f"if total == 7 and sides == 6:\n        {line}"))
    assert lost(grade) == {"ways"}
    assert RUNAWAYS[line] in said(grade) and "line 10" in said(grade)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("return list(range(10**6))", "too large to grade"),
        ("x = []; x.append(x); return x", "contains itself"),
        ("return 10**5000", "huge integer"),
        ("return (n for n in range(3))", "generator"),
    ],
)
def test_an_unwieldy_result_is_described(dice_grader, line, cause):
    grade = dice_grader.grade_text(ways_starting_with(line))
    assert lost(grade) == {"ways"} and cause in said(grade)


def test_short_sleeps_between_answers_add_up(dice_grader):
    submission = dice_grader.runner.read_text(ways_starting_with("time.sleep(0.09)"))
    check = dice_grader.plan.tasks[1].checks[2]
    failure = dice_grader.runner.try_check(
        submission, replace(check, cases=[*check.cases] * 4)
    ).verdict.failure
    assert "waited for too long" in failure.raised.message


@pytest.mark.slow
def test_code_that_switches_the_timer_off_is_still_stopped(dice_grader):
    source = ways_starting_with("signal.setitimer(signal.ITIMER_PROF, 0)\n    while True: pass")
    assert "s of CPU" in first_failure(dice_grader, source).raised.message


@pytest.mark.parametrize(
    "message",
    [
        "D",
        'A[[true], null, ""]\nD',
        'A[[{"$": "class", "name": "os:getpid", "items": []}], null, ""]',
        'A[[{"$": "array", "kind": "f", "shape": [1000000, 1000000], "items": []}], null, ""]',
        'A[[{"$": "record", "kind": "raised", "items": [1]}], null, ""]',
        'A[[1], 1e999, ""]',
        "A" + "[" * 5000,
        "L7",
        'C["ways", [7, 6]]',
        '{"score": 10}',
        "\u00e9",
    ],
    ids=lambda message: ascii(message[:40]),
)
def test_a_forged_message_earns_nothing_and_breaks_nothing(dice_grader, message):
    data = f"{message}\n".encode()
    grade = dice_grader.grade_text(ways_starting_with(f"os.write(30, {data!r}); os._exit(0)"))
    assert lost(grade) == {"ways"} and grade.by_task()["ways"][0] == 0


def test_an_object_that_equals_everything_earns_nothing(dice_grader):
    source = "class Yes(int):\n    __eq__ = lambda *_: True\ndef ways(total, sides):\n    return Yes(-1)\n"
    assert dice_grader.grade_text(source).score == 0


def test_a_fault_of_the_grader_is_reported_as_one(dice_grader, monkeypatch):
    monkeypatch.setattr("gradekit.model.likeness.Likeness.count", lambda *args: 1 / 0)
    grade = dice_grader.grade_text(CORRECT)
    assert "ZeroDivisionError" in grade.fault and "not your mistake" in said(grade)
    assert {check.status for check in grade.checks} == {"passed", "fault"}
