"""A screening's cut on disk: the video, what was measured of it, its thumbnails and a copy for browsers."""

from dataclasses import astuple
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Engine

from engagecut.editors.footage import measure_footage
from engagecut.editors.matching import shared_material
from engagecut.editors.screening.layout import PLAYABLE, STRIP, THUMBNAILS, source_of
from engagecut.editors.screening.measurements import load_footage, save_footage
from engagecut.media.encode import VideoWriter, within
from engagecut.media.images import save_image
from engagecut.media.picture import Picture
from engagecut.media.probe import MediaInfo, probe
from engagecut.media.reader import read_frames
from engagecut.media.soundtrack import kept
from engagecut.progress import Progress, span
from engagecut.settings import Settings
from engagecut.store.screenings import Screening, change_screening, related_screenings

_THUMBNAIL_SIDE = 128
_COPY_SIDE = 1280
_MOST_BITS_A_SECOND = 12e6


def prepare_cut(settings: Settings, screening: Screening, progress: Progress) -> tuple[str, float]:
    """Returns the name of the file that browsers are given, and the cut's length."""
    folder, info = settings.folder("screenings", screening.id), probe(source_of(settings, screening))
    video, as_it_is = info.require_video(), _plays_everywhere(info)
    duration_s = float(video.frames / video.rate)
    thumbnails: list[NDArray[np.uint8]] = []

    def collect(picture: Picture) -> None:
        due = min(THUMBNAILS, 1 + int(picture.time_s / duration_s * THUMBNAILS))
        if due > len(thumbnails):
            small = picture.rgb(_THUMBNAIL_SIDE)
            # A video may change size midway.
            small = cv2.resize(small, thumbnails[0].shape[1::-1]) if thumbnails else small
            thumbnails.extend([small] * (due - len(thumbnails)))

    share = 1 if as_it_is else 0.25
    save_footage(settings, screening, measure_footage(info, span(progress, 0, share), on_picture=collect))
    save_image(folder / STRIP, np.hstack(thumbnails + thumbnails[-1:] * (THUMBNAILS - len(thumbnails))))
    if not as_it_is:
        _write_copy(info, folder / PLAYABLE, span(progress, share, 1))
    return screening.source if as_it_is else PLAYABLE, duration_s


def match_cuts(db: Engine, settings: Settings, recut: Screening) -> None:
    """A cut that was finished in another program has no list of edits, so its pictures are matched."""
    with db.connect() as connection:
        related = related_screenings(connection, recut)
    if first := next((each for each in related if each.id == recut.recut_of), None):
        shared = shared_material(load_footage(settings, first), load_footage(settings, recut))
        with db.begin() as connection:
            change_screening(connection, recut.id, recut_shared=[astuple(each) for each in shared])


def _plays_everywhere(info: MediaInfo) -> bool:
    """Also on a phone's connection, and with the browser's time 0 on our frame 0."""
    video = info.require_video()
    return (
        (info.format, video.codec, next(read_frames(info, 0, 1)).frame.format.name)
        == ("mov", "h264", "yuv420p")
        and info.path.suffix.lower() in (".mp4", ".m4v")
        and [track.codec for track in info.audio] in ([], ["aac"])
        and not (video.hdr or video.interlaced)
        and abs(info.origin_s) < 1 / video.rate
        and video.width * video.height <= 1920 * 1088
        and info.path.stat().st_size * 8 / info.duration_s <= _MOST_BITS_A_SECOND
    )


def _write_copy(info: MediaInfo, path: Path, progress: Progress) -> None:
    video = info.require_video()
    size = within(video.width, video.height, _COPY_SIDE)
    with VideoWriter(path, *size, video.rate, sound=[kept(info, 0)] if info.audio else []) as writer:
        for picture in read_frames(info):
            writer.write(picture.upright(*size))
            progress(writer.frames / video.frames, "Making a copy that browsers play")
