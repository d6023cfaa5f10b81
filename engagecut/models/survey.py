"""Who shows in a recording, so that someone can pick the participant."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from engagecut.errors import EngagecutError
from engagecut.media.picking import pick_frames, spread
from engagecut.media.picture import Picture
from engagecut.media.probe import MediaInfo, probe
from engagecut.media.reader import read_frames
from engagecut.models.face.canvas import Canvas, Pixels
from engagecut.models.face.finder import all_faces, load_networks
from engagecut.models.face.follower import Follower
from engagecut.models.face.looks import SAME, Appearance, Gallery
from engagecut.records import Box, Record
from engagecut.settings import Settings

_SAMPLES, _MOST_PEOPLE, _PORTRAIT_SIDE = 12, 32, 160
_LEARNING_S = 4


class Pick(Record):
    """The participant's face on one frame."""

    frame: int
    box: Box


@dataclass
class Candidate:
    pick: Pick
    portrait: Pixels
    """A square RGB picture of the face."""
    sightings: int = 0


def survey_faces(path: str | Path, settings: Settings) -> list[Candidate]:
    """The people on a dozen frames, the most often seen first. One person may be listed more than once."""
    info = probe(path)
    if info.video is None:
        return []
    networks = load_networks(settings)
    people: list[tuple[Gallery, Candidate]] = []
    for picture in _samples(info):
        canvas, unmatched = Canvas(picture), list(people)
        for face in all_faces(networks, canvas):
            seen = Appearance(canvas, face, 0)
            person = min(unmatched, key=lambda each: each[0].distance(seen), default=None)
            if person is None or person[0].distance(seen) >= SAME:
                large = canvas.rgb(face.region._replace(angle_rad=0).matrix(480), 480)
                portrait = cv2.resize(large, (_PORTRAIT_SIDE,) * 2, interpolation=cv2.INTER_AREA)
                person = Gallery(), Candidate(Pick(frame=picture.index, box=face.box(canvas)), portrait)
                people.append(person)
            unmatched = [each for each in unmatched if each is not person]
            person[0].add(seen)
            person[1].sightings += 1
    return sorted((candidate for _, candidate in people), key=lambda each: -each.sightings)[:_MOST_PEOPLE]


def _samples(info: MediaInfo) -> Iterator[Picture]:
    count = max(1, min(_SAMPLES, round(info.duration_s / 2)))
    with suppress(EngagecutError):  # A truncated file is surveyed as far as it goes.
        yield from pick_frames(info, spread(info, count))


def introduce(follower: Follower, info: MediaInfo, pick: Pick) -> None:
    """Shows the follower a few seconds from the picked frame on, so that it knows them from the start."""
    rate = info.require_video().rate
    follower.follow(pick.box)
    found, step = False, max(1, round(rate / 5))
    for picture in read_frames(info, pick.frame, pick.frame + round(_LEARNING_S * rate)):
        if (picture.index - pick.frame) % step == 0:
            found |= follower.see(Canvas(picture), picture.time_s, 0) is not None
    if not found:
        raise EngagecutError(f"{info.path.name} shows no face where the participant was picked. Pick again.")
    follower.restart()


def portrait_sheet(candidates: list[Candidate]) -> Pixels:
    """The portraits in rows, numbered from 1."""
    columns, side = min(len(candidates), 6), _PORTRAIT_SIDE
    sheet = np.zeros((-(-len(candidates) // columns) * side, columns * side, 3), np.uint8)
    for index, candidate in enumerate(candidates):
        top, left = (side * place for place in divmod(index, columns))
        sheet[top : top + side, left : left + side] = candidate.portrait
        sheet[top : top + 34, left : left + 44] = 0
        cv2.putText(sheet, str(index + 1), (left + 5, top + 26), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,) * 3, 2)
    return sheet
