"""Picks frames out of a video, with as little decoding as its index allows."""

from collections.abc import Iterable, Iterator
from itertools import islice

from engagecut.media.images import Photo
from engagecut.media.picture import Picture
from engagecut.media.probe import MediaInfo
from engagecut.media.reader import INDEXED_FORMATS, read_frames


class Cursor:
    """An open decoder, which stands at a frame."""

    def __init__(self, info: MediaInfo, number: int) -> None:
        self.info, self._pictures = info, read_frames(info, number)
        self.showing = next(self._pictures)

    def reaches(self, number: int, gap: int) -> bool:
        """Whether to read on. A seek decodes from a keyframe, and without an index from the file's start."""
        ahead = number - self.showing.index
        return ahead >= 0 and (ahead <= gap or self.info.format not in INDEXED_FORMATS)

    def advance(self, number: int) -> Picture:
        if number > self.showing.index:
            self.showing = next(islice(self._pictures, number - self.showing.index - 1, None))
        return self.showing


def pick_frames(info: MediaInfo, numbers: Iterable[int]) -> Iterator[Picture]:
    """In rising order, they take at most one pass over the file."""
    cursor, second = None, round(info.require_video().rate)
    for number in numbers:
        if cursor is None or not cursor.reaches(number, second):
            cursor = Cursor(info, number)
        yield cursor.advance(number)


def spread(info: MediaInfo, count: int) -> list[int]:
    """The middle frame of each of `count` equal parts."""
    frames = info.require_video().frames
    return [int((part + 0.5) * frames / count) for part in range(count)]


def pick_photos(info: MediaInfo, numbers: Iterable[int], max_side: int | None = None) -> list[Photo]:
    return [Photo(picture.rgb(max_side)) for picture in pick_frames(info, numbers)]
