"""A timeline in whole frames. `document` turns it into OpenTimelineIO and back."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from operator import attrgetter
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import quote

from engagecut.media.probe import MediaInfo
from engagecut.media.timecode import Clock, clock_of


@dataclass(frozen=True)
class Source:
    path: Path
    width: int
    """As shown: upright, in square pixels."""
    height: int
    clock: Clock
    frames: int | None
    """None for a still."""
    audio: tuple[tuple[int, int], ...] = ()
    """Each track's sample rate and channels."""
    link: str = ""
    """Where the editing program will find it, if not at `path`: a path of any system, or a bare name."""

    @classmethod
    def of(cls, info: MediaInfo) -> "Source":
        video = info.require_video()
        audio = tuple((track.rate, track.channels) for track in info.audio)
        return cls(info.path.resolve(), video.width, video.height, clock_of(info), video.frames, audio)

    @property
    def linked(self) -> PurePath:
        if not self.link:
            return self.path
        return PureWindowsPath(self.link) if PureWindowsPath(self.link).drive else PurePosixPath(self.link)

    @property
    def url(self) -> str:
        return self.linked.as_uri() if self.linked.is_absolute() else quote(self.linked.as_posix())

    def origin(self, rate: Fraction) -> int:
        """Its start timecode, in frames at a timeline's rate."""
        return math.ceil(self.clock.start * rate / self.clock.rate)


@dataclass(frozen=True)
class Edit:
    """A change to the pictures from frame `at` of the timeline. It may run through several clips."""

    kind: str
    at: int
    frames: int
    action: str
    params: dict[str, Any] = field(hash=False)


@dataclass(frozen=True)
class Join:
    """A transition, centred on its cut. Both clips run on into their handles under it."""

    name: str
    frames: int

    @property
    def before(self) -> int:
        return self.frames // 2

    @property
    def after(self) -> int:
        return self.frames - self.before


@dataclass(frozen=True)
class Clip:
    """All three numbers are frames at the timeline's rate, whatever the source's."""

    source: Source | None
    """None for silence."""
    start: int
    """From the source's first frame."""
    frames: int
    at: int
    join: Join | None = None
    """The transition that leads into it."""
    frozen: bool = False
    """Shows its first frame throughout."""
    edits: tuple[Edit, ...] = ()

    @property
    def end_at(self) -> int:
        return self.at + self.frames

    @property
    def head(self) -> int:
        """The frames of handle that show before it."""
        return self.join.before if self.join else 0

    def source_frame(self, at: int) -> int:
        return self.start if self.frozen else self.start + at - self.at


@dataclass(frozen=True)
class Marker:
    at: int
    text: str
    colour: str = "GREEN"


@dataclass(frozen=True)
class Cut:
    name: str
    width: int
    height: int
    clock: Clock
    video: tuple[Clip, ...]
    audio: tuple[tuple[Clip, ...], ...]
    """Track n plays each source's track n."""
    markers: tuple[Marker, ...] = ()
    notes: tuple[str, ...] = ()
    """What differs from what was asked for."""

    @property
    def frames(self) -> int:
        return self.video[-1].end_at

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(clip.source for clip in self.video if clip.source))

    @property
    def edits(self) -> list[Edit]:
        return list(dict.fromkeys(edit for clip in self.video for edit in clip.edits))

    def markers_in(self, start: int, end: int) -> list[Marker]:
        first, last = (bisect_left(self._markers_in_order, at, key=attrgetter("at")) for at in (start, end))
        return self._markers_in_order[first:last]

    @cached_property
    def _markers_in_order(self) -> list[Marker]:
        return sorted(self.markers, key=attrgetter("at"))

    def sound_format(self, track: int) -> tuple[int, int]:
        """The highest sample rate and the most channels among a track's sources."""
        formats = [clip.source.audio[track] for clip in self.audio[track] if clip.source]
        return max(rate for rate, _ in formats), max(channels for _, channels in formats)


@dataclass(frozen=True)
class Stretch:
    """Frames of a track that show one clip, or the transition to it from `outgoing`."""

    frames: range
    clip: Clip
    outgoing: Clip | None = None


def with_tails(track: Sequence[Clip]) -> Iterator[tuple[Clip, Join | None]]:
    """Each clip with the transition that leads out of it."""
    return zip(track, [*(clip.join for clip in track[1:]), None], strict=True)


def stretches(track: Sequence[Clip], within: range) -> Iterator[Stretch]:
    def cropped(start: int, end: int) -> range:
        return range(max(start, within.start), min(end, within.stop))

    previous = None
    for clip, tail in with_tails(track):
        alone_from = clip.at + (clip.join.after if clip.join else 0)
        if mixed := cropped(clip.at - clip.head, alone_from):
            yield Stretch(mixed, clip, previous)
        if alone := cropped(alone_from, clip.end_at - (tail.before if tail else 0)):
            yield Stretch(alone, clip)
        previous = clip
