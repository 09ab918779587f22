"""Which of the staff's own sheets a run reads. One that was named once is used from then on."""

from pathlib import Path

from gradekit.classroom.batch.reporting import CLASS_FILES
from gradekit.model.errors import UsageError


def choose_sheet(what: str, named: Path | None, remembered: str, out: Path) -> tuple[Path | None, list[str]]:
    """With notices. `what` is "adjustments" or "roster", and a CSV of that name in `out` is the default."""
    sheet, default = named or (out / remembered if remembered else None), out / f"{what}.csv"
    source = "Adjustments come from" if what == "adjustments" else "The roster comes from"
    if sheet is None:
        return (default, [f"{source} {default}."]) if default.exists() else (None, [])
    if not named and not sheet.exists():
        raise UsageError(
            f"{sheet}: this file, with the {what} of an earlier run, is no longer there. "
            "Name its new place or, to do without, a sheet that has only its header."
        )
    if sheet.resolve() in [(out / name).resolve() for name in CLASS_FILES]:
        raise UsageError(f"{sheet}: every run rewrites this file. Keep the {what} in a copy of it.")
    passed_over = (
        f", and not from {default}" if default.exists() and default.resolve() != sheet.resolve() else ""
    )
    return sheet, [f"{source} {sheet}{passed_over}."]


def portable(sheet: Path, out: Path) -> str:
    """A sheet in the output folder is still found after that folder moves."""
    sheet, out = sheet.resolve(), out.resolve()
    return str(sheet.relative_to(out) if sheet.is_relative_to(out) else sheet)
