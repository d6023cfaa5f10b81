"""Follows one person through a video: not a poster, a passer-by or the clinician."""

import math

from engagecut.models.face.canvas import Canvas
from engagecut.models.face.crowd import Bystander, Crowd
from engagecut.models.face.detector import whole
from engagecut.models.face.identity import Identity
from engagecut.models.face.looks import Appearance
from engagecut.models.face.mesh import FaceNetworks
from engagecut.models.face.track import Sighting, Track
from engagecut.records import Box

_GLANCE_S, _SEARCH_S, _SWEEP_AGAIN_S = 2.0, 0.5, 1.0
_POSTER_DOUBT_S = 2.5
_COMPARE_S = 0.15
"""While tracking is unbroken, looks are compared no more often than this."""
_NEWCOMER_S = 10.0
"""Where nobody was picked, someone who stays alone this long after the participant has gone is followed."""


class Follower:
    def __init__(self, networks: FaceNetworks, must_pick: bool = False, any_face: bool = False) -> None:
        """With `any_face`, a new face is followed as soon as the last has gone, as after a cut in a film."""
        self.faces: list[Box] = []
        self.followed: Box | None = None
        self.several = False
        """More than one face has shown."""
        self.changes = 0
        """How often a newcomer has been taken for the participant."""
        self._networks, self._must_pick, self._any_face = networks, must_pick, any_face
        self._identity: Identity | None = None
        self._pick: Box | None = None
        self._picked = False
        self._mistaken_s: list[tuple[float, float]] = []
        self.restart()

    @property
    def posters_s(self) -> list[tuple[float, float]]:
        """From when to when a face was followed that has since turned out to be a picture."""
        identity = self._identity
        poster = [identity.span_s] if identity and identity.is_poster and not self._picked else []
        return self._mistaken_s + poster

    @property
    def never_moved(self) -> bool:
        """Whether the followed face has been still for long enough to raise a doubt."""
        return bool(
            self._identity and not self._identity.alive and self._identity.known_s >= 2 * _POSTER_DOUBT_S
        )

    def restart(self) -> None:
        """Forgets where everyone is, but not who the participant is."""
        self._crowd = Crowd(self._networks)
        self._track: Track | None = None
        self._size = (0, 0)
        self._lost_s = self._peek_s = self._glance_s = self._sweep_s = -math.inf

    def follow(self, box: Box) -> None:
        """From the next picture on, the face in this box is the participant's."""
        self._pick = box

    def see(self, canvas: Canvas, time_s: float, wait_s: float) -> Sighting | None:
        """The participant's face, if it shows. A change waits up to `wait_s` for the networks."""
        if self._size != (canvas.width, canvas.height):
            self.restart()
            if not (self._picked or self._must_pick or self.several):
                self._identity = None  # A camera that changes its resolution still shows the same person.
            self._size = (canvas.width, canvas.height)
        if self._pick:
            sighting = self._take_pick(canvas, time_s)
        else:
            sighting = self._advance(canvas, time_s, wait_s) or self._search(canvas, time_s, wait_s)
        if sighting and time_s >= self._glance_s:
            sighting = self._look_around(canvas, time_s, sighting)
        own = [sighting.face.box(canvas)] if sighting else []
        self.faces = own + [person.last.face.box(canvas) for person in self._crowd.people]
        self.several |= len(self.faces) > 1 or any(person.stay_s >= 1 for person in self._crowd.people)
        poster = self._identity and self._identity.is_poster and not self._any_face
        if not self._picked and (poster or (self._must_pick and self.several)):
            sighting = None
        self.followed = own[0] if sighting else None
        return sighting

    def _advance(self, canvas: Canvas, time_s: float, wait_s: float) -> Sighting | None:
        if self._track is None or self._identity is None:
            return None
        sighting = self._track.advance(canvas, time_s, wait_s)
        due = time_s >= self._identity.last.time_s + _COMPARE_S
        if sighting and sighting.measured and (due or sighting.abrupt):
            seen = Appearance(canvas, sighting.face, time_s)
            if self._identity.doubt(seen, canvas, unbroken=not sighting.abrupt) is None:
                sighting = None
            else:
                self._identity.confirm(seen)
        if sighting is None:
            self._track, self._lost_s = None, time_s
            self._crowd.people.clear()  # The layout may have changed.
            self._glance_s = self._peek_s = -math.inf
        return sighting

    def _search(self, canvas: Canvas, time_s: float, wait_s: float) -> Sighting | None:
        """The likely places first and often, the tiles a few at a time."""
        if time_s >= self._glance_s:
            self._glance_s = time_s + _SEARCH_S
            self._crowd.glance(canvas, time_s, (), tile_count=4)
        elif time_s >= self._peek_s:
            self._peek_s = time_s + wait_s
            seat = self._identity.last.face.region.scaled(2) if self._identity else whole(canvas)
            self._crowd.peek(canvas, time_s, seat._replace(angle_rad=0))
        else:
            return None
        person = self._choose(canvas, time_s)
        just_lost = time_s - self._lost_s < 2 * _SWEEP_AGAIN_S
        if self._sweep_s == -math.inf or (not person and just_lost and time_s >= self._sweep_s):
            self._sweep_s = time_s + _SWEEP_AGAIN_S
            self._crowd.sweep(canvas, time_s)
            person = self._choose(canvas, time_s)
        if person is None:
            return None
        if self._identity is None or self._identity.doubt(person.last, canvas) is None:
            self._mistaken_s = [] if self._any_face else self.posters_s
            self.changes += self._identity is not None and self._identity.alive
            self._identity = Identity(person.last, strict=self._must_pick)
        return self._lock(canvas, time_s, person, self._identity)

    def _choose(self, canvas: Canvas, time_s: float) -> Bystander | None:
        present = [person for person in self._crowd.people if person.last.time_s == time_s]
        identity = self._identity
        if identity is None:
            return _largest(present)
        doubts = [(identity.doubt(person.last, canvas), person) for person in present]
        known = [(doubt, person) for doubt, person in doubts if doubt is not None]
        if known:
            return min(known, key=lambda pair: pair[0])[1]
        heirs = [person for person in present if self._may_replace(identity, person)]
        return _largest(heirs) if len(heirs) == 1 or self._any_face else None

    def _may_replace(self, identity: Identity, person: Bystander) -> bool:
        """Where nobody was picked, the first face may not have been the participant's."""
        if identity.strict:
            return False
        if identity.is_stranger(person.last):
            return person.alive and person.stay_s > max(3 * _NEWCOMER_S, identity.known_s)
        return self._any_face or (person.alive and (person.stay_s >= _NEWCOMER_S or not identity.alive))

    def _look_around(self, canvas: Canvas, time_s: float, sighting: Sighting) -> Sighting:
        assert self._identity
        undecided = not self._picked and (self._must_pick or not self._identity.alive)
        self._glance_s = time_s + (_GLANCE_S / 2 if undecided else _GLANCE_S)
        self._crowd.glance(canvas, time_s, [sighting.face], tile_count=3 if undecided else 1)
        present = [person for person in self._crowd.people if person.last.time_s == time_s]
        living = _largest([person for person in present if person.alive and person.stay_s >= _POSTER_DOUBT_S])
        if living and not (self._picked or self._identity.alive):
            # We took a poster for the participant before anyone had moved.
            poster = self._identity.last
            self._mistaken_s.append((self._identity.span_s[0], time_s))
            self._identity = Identity(living.first, strict=self._must_pick)
            self._crowd.people.append(Bystander(poster, poster))
            self._identity.rule_out(poster)
            return self._lock(canvas, time_s, living, self._identity)
        for person in present:
            self._identity.rule_out(person.last)
        return sighting

    def _take_pick(self, canvas: Canvas, time_s: float) -> Sighting | None:
        box, self._pick, self._track, self._picked = self._pick, None, None, True
        assert box
        x, y = (box.left + box.width / 2) * canvas.width, (box.top + box.height / 2) * canvas.height
        self._crowd.people.clear()
        self._crowd.sweep(canvas, time_s)
        reach = max(box.width * canvas.width, box.height * canvas.height)
        near = [
            person for person in self._crowd.people if math.dist(person.last.face.region[:2], (x, y)) < reach
        ]
        self._identity = None
        if not near:
            self._picked = False
            self._must_pick = self.several = True  # Nobody is scored until a new pick.
            return None
        person = min(near, key=lambda each: math.dist(each.last.face.region[:2], (x, y)))
        self._identity = Identity(person.last, strict=True)
        return self._lock(canvas, time_s, person, self._identity)

    def _lock(self, canvas: Canvas, time_s: float, person: Bystander, identity: Identity) -> Sighting:
        self._crowd.people = [other for other in self._crowd.people if other is not person]
        for other in self._crowd.people:
            if other.last.time_s == time_s:
                identity.rule_out(other.last)
        identity.confirm(person.last)
        self._track = Track(self._networks, canvas, person.last.face, time_s)
        return Sighting(person.last.face)


def _largest(people: list[Bystander]) -> Bystander | None:
    return max(people, key=lambda person: person.last.face.region.side, default=None)
