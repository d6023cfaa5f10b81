"""What one session's report shows. Its JSON is the report's machine-readable form. Pure."""

from collections.abc import Sequence
from typing import Literal

from engagecut.records import Consent, Marker, Moment, Record, Second, Way, Word
from engagecut.reports.trends import Point
from engagecut.streaming.moments import find_moments
from engagecut.streaming.summary import Summary, summary_of


class Report(Record):
    version: Literal[1] = 1
    title: str
    person: str | None = None
    at: float | None = None
    way: Way | None = None
    simulated: bool = False
    in_progress: bool = False
    model: str
    summary: Summary
    moments: list[Moment]
    markers: list[Marker] = []
    earlier: list[Point] = []
    """This person's last sessions that were measured in the same way."""
    questionnaires: dict[str, float] = {}
    consent: Consent | None = None
    notes: list[str]
    words: list[Word]
    seconds: list[Second]


def report_of(
    seconds: Sequence[Second], title: str = "", notes: Sequence[str] = (), words: Sequence[Word] = ()
) -> Report:
    """From seconds alone, in order. `notes` are what the analysis had to say, such as where a file ended."""
    moments = find_moments(seconds)
    return Report(
        title=title,
        model=seconds[-1].model if seconds else "",
        summary=summary_of(seconds, moments),
        moments=moments,
        notes=list(notes),
        words=list(words),
        seconds=list(seconds),
    )
