"""Progress and notes on stderr, so that stdout holds only results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from engagecut.progress import Progress


def note(text: str) -> None:
    print(text, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line for each quarter."""
    if not sys.stderr.isatty():
        quarters_shown = 0

        def log(done: float, step: str) -> None:
            nonlocal quarters_shown
            if int(done * 4) > quarters_shown:
                quarters_shown = int(done * 4)
                note(f"{done:4.0%} {step}")

        yield log
        return

    from rich import console, progress

    label = progress.TextColumn("{task.description}", markup=False)
    columns = (label, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda done, step: bar.update(task, completed=done, description=step)
