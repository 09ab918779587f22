"""The rows that the benchmarks produce, and their Markdown."""

from dataclasses import dataclass

HEADER = "| what | ours | peer | peer's | ratio | target | result | worst network |\n" + "| --- " * 8 + "|"


@dataclass(frozen=True)
class Row:
    what: str
    ours: str
    peer: str = ""
    theirs: str = ""
    ratio: str = ""
    target: str = ""
    result: str = ""
    worst: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(vars(self).values())} |"


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{float(f'{value:.3g}'):,g}"


def duration(seconds: float) -> str:
    unit, scale = next((pair for pair in [("s", 1), ("ms", 1e3)] if seconds * pair[1] >= 1), ("µs", 1e6))
    return f"{figure(seconds * scale)} {unit}"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def compared(what: str, ours: float, peer: str, theirs: float, target: float | None, worst: str = "") -> Row:
    """Both figures are seconds, so a ratio above 1 means that we are faster."""
    ratio = theirs / ours
    goal = (f"{target:g}x", verdict(ratio >= target)) if target else ("", "")
    return Row(what, duration(ours), peer, duration(theirs), f"{figure(ratio)}x", *goal, worst)
