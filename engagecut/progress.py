"""How long work reports itself. A callback may raise `Cancelled` to stop it."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done, from 0 to 1, and the current step in plain words."""


def silent(done: float, step: str) -> None:
    """The default: reports nowhere."""


def span(progress: Progress, start: float, end: float) -> Progress:
    """Reports one step's 0 to 1 as `start` to `end` of the whole."""
    return lambda done, step: progress(start + done * (end - start), step)
