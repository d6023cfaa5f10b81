"""Weighs everything that is known about an audience, and says where it is not enough."""

import math

import numpy as np
from numpy.typing import NDArray

from engagecut.records import Record
from engagecut.streaming.audience.curve import Curve, curve_of, deviations
from engagecut.streaming.audience.dips import MIN_VIEWERS, find_dips, residuals_of
from engagecut.streaming.audience.leaving import find_leaving
from engagecut.streaming.audience.retention import Retention, find_in_retention
from engagecut.streaming.audience.stretch import Stretch, window_sums
from engagecut.streaming.audience.viewers import Audience

_TYPICAL_DIP, _TYPICAL_DIP_S = 0.15, 8
_DETECTED_AT = 4.0 + 1.28
"""The usual threshold, and the further deviations that pass it nine times in ten."""


class Evidence(Record):
    stretches: tuple[Stretch, ...]
    """In order of time, and none overlaps another."""
    viewers: int
    more_needed: int
    notes: tuple[str, ...]


def weigh(audience: Audience, retention: Retention | None = None) -> Evidence:
    values = deviations(audience)
    curve = curve_of(values)
    found = [*find_dips(audience, values, curve), *find_leaving(audience)]
    if retention:
        found += find_in_retention(retention, audience.duration_s)
    viewers = int((~np.isnan(values).all(axis=1)).sum())
    more = max(0, _viewers_needed(values, curve) - viewers)
    notes = _notes(curve, viewers, more) if viewers or not retention else []
    if retention:
        notes.append("A retention export has no viewer count, so it is judged by its own scatter alone.")
    if not found and (retention or viewers >= MIN_VIEWERS):
        notes.append("No dip or peak stands out from the noise.")
    return Evidence(stretches=_merged(found), viewers=viewers, more_needed=more, notes=tuple(notes))


def _viewers_needed(values: NDArray[np.float32], curve: Curve) -> int:
    own = residuals_of(values[:100], curve) if curve.viewers.max() >= MIN_VIEWERS else values
    (sums,) = window_sums(np.nan_to_num(own), [_TYPICAL_DIP_S])
    (counts,) = window_sums(~np.isnan(own), [_TYPICAL_DIP_S])
    means = sums[counts == _TYPICAL_DIP_S] / _TYPICAL_DIP_S
    deviation = float(means.std()) if len(means) else 0.0
    return max(MIN_VIEWERS, math.ceil((_DETECTED_AT * deviation / _TYPICAL_DIP) ** 2))


def _notes(curve: Curve, viewers: int, more: int) -> list[str]:
    aim = f"would find a moderate dip ({_TYPICAL_DIP} for {_TYPICAL_DIP_S} s) nine times in ten"
    if viewers < MIN_VIEWERS:
        least = MIN_VIEWERS - viewers
        verb = "is" if least == 1 else "are"
        note = f"Too few viewers: {viewers} so far. At least {least} more {verb} needed."
        return [note + (f" About {more} more {aim}." if more > least else "")]
    notes = [f"With {viewers} viewers, only strong dips show. About {more} more {aim}."] if more else []
    unjudged = int((curve.viewers[:-1] < MIN_VIEWERS).sum())
    if unjudged > max(2, 0.02 * len(curve.viewers)):
        notes.append(f"{unjudged} s of the video had fewer than {MIN_VIEWERS} viewers, and were not judged.")
    return notes


def _merged(found: list[Stretch]) -> tuple[Stretch, ...]:
    """Signs of one thing become one stretch. A dip gives way to a peak, which is never cut."""
    kept: list[Stretch] = []
    for new in sorted(found, key=lambda each: (each.kind == "dip", each.source != "scores", -each.weight)):
        for peak in (old for old in kept if old.kind != new.kind and old.overlaps(new)):
            before = peak.start_s - new.start_s >= new.end_s - peak.end_s
            new = new.model_copy(update={"end_s": peak.start_s} if before else {"start_s": peak.end_s})
        twin = next((old for old in kept if old.kind == new.kind and old.overlaps(new)), None)
        if twin:
            both = {"summary": f"{twin.summary} {new.summary}", "figures": new.figures | twin.figures}
            kept[kept.index(twin)] = twin.model_copy(update=both | {"weight": twin.weight + new.weight})
        elif new.end_s > new.start_s:
            kept.append(new)
    return tuple(sorted(kept, key=lambda each: each.start_s))
