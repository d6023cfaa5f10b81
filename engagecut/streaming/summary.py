"""A session's figures, from its seconds. They are stored when it ends, for lists and trends."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from engagecut.models.voice.talk import Talk, summarise_talk
from engagecut.records import Moment, Record, Second, Status

MIN_COVERAGE = 0.5


class Summary(Record):
    """Below `MIN_COVERAGE` the three overall figures are None."""

    duration_s: int
    scored_s: int
    coverage: float
    """The share of unpaused time that has a score."""
    status_s: dict[Status, int]
    score: float | None
    attention: float | None
    affect: float | None
    drops: int
    drop_s: int
    talk: Talk | None


def summary_of(seconds: Sequence[Second], moments: Sequence[Moment]) -> Summary:
    duration_s = seconds[-1].second + 1 if seconds else 0
    status_s = Counter(second.status for second in seconds)
    status_s[Status.FROZEN] += duration_s - len(seconds)  # Seconds that never arrived.
    scored = [second for second in seconds if second.score is not None]
    coverage = len(scored) / max(duration_s - status_s[Status.PAUSED], 1)
    overall = scored if coverage >= MIN_COVERAGE else []
    drops = [moment for moment in moments if moment.kind == "drop"]
    return Summary(
        duration_s=duration_s,
        scored_s=len(scored),
        coverage=coverage,
        status_s=+status_s,
        score=_mean(second.score for second in overall),
        attention=_mean(second.attention for second in overall),
        affect=_mean(second.affect for second in overall),
        drops=len(drops),
        drop_s=sum(drop.end_second - drop.start_second for drop in drops),
        talk=summarise_talk(seconds),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
