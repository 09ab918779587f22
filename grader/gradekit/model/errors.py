"""The failures that are explained in one line, without a traceback."""


class UsageError(Exception):
    """Something that staff gave cannot be used: a path, course.toml, an export or a sheet."""


class Refusal(Exception):
    """An upload holds nothing that can be graded. The message is for its student."""


class HeldBack(Exception):
    """A submission cannot be graded fairly on this machine. The message is for its student and the staff."""


class Mishap(RuntimeError):
    """Something happened to the grader's own processes or files. What was in progress has to be redone."""
