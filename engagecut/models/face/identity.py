"""Decides whether a face is the participant's. In doubt it is not, and the seconds stay unknown."""

from engagecut.models.face.canvas import Canvas
from engagecut.models.face.looks import SAME, Appearance, Gallery

_MOMENT_S = 1.0
_SEAT = 0.5
_ALIKE = 2.0
_POSTER_S = 20.0
"""A face that has not once moved or blinked in this time is a picture."""


class Identity:
    def __init__(self, first: Appearance, strict: bool) -> None:
        """`strict` is for a picture that people share, where sitting in the same place proves nothing."""
        self.last, self.alive, self.strict = first, False, strict
        self._first, self._own, self._strangers = first, Gallery(), Gallery()
        self._own.add(first)

    @property
    def known_s(self) -> float:
        return self.last.time_s - self._first.time_s

    @property
    def span_s(self) -> tuple[float, float]:
        return self._first.time_s, self.last.time_s

    @property
    def is_poster(self) -> bool:
        return not self.alive and self.known_s > _POSTER_S

    def doubt(self, seen: Appearance, canvas: Canvas, unbroken: bool = False) -> float | None:
        """Lower is surer. None: this is not known to be them. `unbroken`: it was tracked from their face."""
        own, stranger = self._own.distance(seen), self._strangers.distance(seen)
        if stranger < min(own, SAME):
            return None
        if own < SAME or unbroken:
            return own
        if not self.last.face.fits(seen.face.region, _SEAT):
            return None
        just_seen = abs(seen.time_s - self.last.time_s) <= _MOMENT_S
        # The less anyone else in the call resembles this face, the more it may have changed.
        distinct = min(_ALIKE, max(SAME, stranger / 3)) if self._strangers else SAME
        if just_seen and seen.continues(self.last, canvas, distinct if self.strict else _ALIKE):
            return own
        return own if not self.strict and self.last.same_room(canvas) else None

    def confirm(self, seen: Appearance) -> None:
        self.last, self.alive = seen, self.alive or seen.moved_since(self._first)
        self._own.add(seen)

    def rule_out(self, seen: Appearance) -> None:
        """For a face that showed at the same time as theirs, unless it is a second tile of theirs."""
        if self._own.distance(seen) > SAME / 2:
            self._strangers.add(seen)

    def is_stranger(self, seen: Appearance) -> bool:
        return self._strangers.distance(seen) < SAME
