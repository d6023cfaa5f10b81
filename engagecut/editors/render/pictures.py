"""A timeline's pictures: its clips, with their effects, blended at their transitions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import av

from engagecut.editors.effects import effect_of
from engagecut.editors.render.frames import FrameReader
from engagecut.editors.timeline.model import Clip, Cut, stretches
from engagecut.media.colours import Colours, Converter


class Painter:
    def __init__(self, cut: Cut, width: int, height: int, colours: Colours) -> None:
        limited = replace(colours, full_range=False)
        self._cut, self._size = cut, (width, height)
        self._reader = FrameReader(width, height, cut.clock.rate, limited)
        self._convert, self._colours = Converter(limited), limited
        self._effect = lru_cache(maxsize=6)(lambda edit: effect_of(edit, width, height))

    def paint(self, frames: range) -> Iterator[av.VideoFrame]:
        for stretch in stretches(self._cut.video, frames):
            clip = stretch.clip
            incoming = self._clip(clip, stretch.frames)
            if stretch.outgoing is None or clip.join is None:
                yield from incoming
                continue
            from engagecut.editors.transitions.effect import build  # Trims alone need none of its imports.

            blend = build(clip.join.name, *self._size, clip.join.frames)
            outgoing = self._clip(stretch.outgoing, stretch.frames)
            for at, first, second in zip(stretch.frames, outgoing, incoming, strict=True):
                yield blend(first, second, at - clip.at + clip.head)

    def _clip(self, clip: Clip, frames: range) -> Iterator[av.VideoFrame]:
        assert clip.source is not None
        first = clip.source_frame(frames.start)
        pictures = self._reader.read(clip.source, range(first, first + len(frames)), clip.frozen)
        for at, frame in zip(frames, pictures, strict=True):
            for edit in clip.edits:
                frame = self._convert(self._effect(edit)(frame, (clip.at if clip.frozen else at) - edit.at))
                self._colours.tag(frame)  # The next effect may convert it to RGB.
            yield frame
