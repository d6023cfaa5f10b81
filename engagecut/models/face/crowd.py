"""The faces in view other than the followed one, kept up to date at a small, steady cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from engagecut.models.face.canvas import Canvas, Region
from engagecut.models.face.detector import tiles, whole
from engagecut.models.face.looks import Appearance
from engagecut.models.face.mesh import Face, FaceNetworks

_CHECKS_A_GLANCE = 2


@dataclass
class Bystander:
    first: Appearance
    last: Appearance
    alive: bool = False

    @property
    def stay_s(self) -> float:
        return self.last.time_s - self.first.time_s


class Crowd:
    def __init__(self, networks: FaceNetworks) -> None:
        self.people: list[Bystander] = []
        self._networks, self._next_tile = networks, 0

    def sweep(self, canvas: Canvas, time_s: float, followed: Sequence[Face] = ()) -> None:
        """Checks every known face and searches every tile."""
        self._update(canvas, time_s, followed, len(self.people), tiles(canvas))

    def glance(self, canvas: Canvas, time_s: float, followed: Sequence[Face], tile_count: int) -> None:
        """Checks the faces seen longest ago, and searches the whole picture and the next few tiles."""
        small = tiles(canvas)[1:]
        turns = range(self._next_tile, self._next_tile + min(tile_count, len(small)))
        self._next_tile = turns.stop
        places = [whole(canvas), *(small[turn % len(small)] for turn in turns)]
        self._update(canvas, time_s, followed, _CHECKS_A_GLANCE, places)

    def peek(self, canvas: Canvas, time_s: float, place: Region) -> None:
        """Searches one place for a new face."""
        self._update(canvas, time_s, (), 0, [place])

    def _update(
        self, canvas: Canvas, time_s: float, followed: Sequence[Face], checks: int, places: list[Region]
    ) -> None:
        waiting = sorted(self.people, key=lambda person: person.last.time_s)
        self.people = waiting[checks:]
        known = [*followed, *(person.last.face for person in self.people)]
        for person in waiting[:checks]:
            face = self._networks.settle(canvas, person.last.face.region)
            if face and not any(other.covers(face.region) for other in known):
                person.last = Appearance(canvas, face, time_s)
                person.alive = person.alive or person.last.moved_since(person.first)
                self.people.append(person)
                known.append(face)
        for face in self._networks.search(canvas, places, known):
            seen = Appearance(canvas, face, time_s)
            self.people.append(Bystander(seen, seen))
