"""The failures that are explained in one line, without a traceback."""


class UsageError(Exception):
    """Something that staff gave cannot be used: a path, course.toml, an export or a sheet."""


class Refusal(Exception):
    """An upload holds nothing that can be graded. The message is for its student."""
