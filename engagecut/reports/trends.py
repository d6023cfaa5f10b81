"""A person's sessions against their own earlier ones, and against a questionnaire. Pure."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import NormalDist, correlation, fmean
from typing import TYPE_CHECKING

from engagecut.records import Record

if TYPE_CHECKING:  # The report of a file needs no SQLAlchemy, which is slow to import.
    from engagecut.store.history import Call

MIN_PAIRS = 4
COMPARED_SESSIONS = 10


class Point(Record):
    at: float
    score: float


class Correlation(Record):
    """Pearson's r with Fisher's 95% interval. With too few pairs, or no spread, there is only the count."""

    pairs: tuple[tuple[float, float], ...]
    """A mean score and a questionnaire's total."""
    r: float | None = None
    low: float | None = None
    high: float | None = None


def comparable(calls: Sequence[Call], model: str | None) -> list[Call]:
    """Those with an overall score from the same models and options, oldest first."""
    return sorted((call for call in calls if call.model == model and _counts(call)), key=lambda call: call.at)


def models_used(calls: Sequence[Call]) -> list[str | None]:
    """Of sessions with an overall score, the most recent first."""
    newest_first = sorted(calls, key=lambda call: -call.at)
    return list(dict.fromkeys(call.model for call in newest_first if _counts(call)))


def earlier_points(calls: Sequence[Call], model: str | None, before: float) -> list[Point]:
    earlier = [call for call in comparable(calls, model) if call.at < before]
    return [
        Point(at=call.at, score=call.score) for call in earlier[-COMPARED_SESSIONS:] if call.score is not None
    ]


def over_sessions(calls: Sequence[Call], totals: Mapping[str, float]) -> Correlation:
    """One pair for each session of one person."""
    return correlate(_pairs(calls, totals))


def over_people(calls: Sequence[Call], totals: Mapping[str, float]) -> Correlation:
    """One pair of means for each person: counting their sessions would make the interval too narrow."""
    by_person = defaultdict(list)
    for call in calls:
        if call.person_id:
            by_person[call.person_id].append(call)
    each = filter(None, (_pairs(own, totals) for own in by_person.values()))
    return correlate([(fmean(score for score, _ in own), fmean(total for _, total in own)) for own in each])


def correlate(pairs: Sequence[tuple[float, float]]) -> Correlation:
    scores, totals = [score for score, _ in pairs], [total for _, total in pairs]
    if len(pairs) < MIN_PAIRS or len(set(scores)) == 1 or len(set(totals)) == 1:
        return Correlation(pairs=tuple(pairs))
    r = max(-1.0, min(correlation(scores, totals), 1.0))
    z = math.atanh(r * (1 - 1e-12))
    margin = NormalDist().inv_cdf(0.975) / math.sqrt(len(pairs) - 3)
    return Correlation(pairs=tuple(pairs), r=r, low=math.tanh(z - margin), high=math.tanh(z + margin))


def _counts(call: Call) -> bool:
    """An upload that nobody has confirmed may be of the wrong face."""
    return call.score is not None and not call.unchecked


def _pairs(calls: Sequence[Call], totals: Mapping[str, float]) -> list[tuple[float, float]]:
    return [(call.score, totals[call.id]) for call in calls if call.score is not None and call.id in totals]
