"""Several clips and stills with transitions between them, as a timeline."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import pairwise
from pathlib import Path

import opentimelineio as otio

from engagecut.editors.timeline.document import CROSSFADE, from_timeline, to_timeline
from engagecut.editors.timeline.model import Clip, Cut, Join, Source
from engagecut.editors.timeline.transition import fitted, half, shortened_note, with_hold
from engagecut.editors.transitions.catalog import CUT, require_transition
from engagecut.errors import EngagecutError
from engagecut.media.images import is_image, load_image
from engagecut.media.probe import MediaInfo, probe
from engagecut.media.timecode import Clock

STILLS_RATE = Fraction(30)
STILLS_MAX_SIDE = 1920


@dataclass(frozen=True)
class Piece:
    path: Path
    frames: range | None = None
    """Of the file, at its own rate. None is all of it."""
    usable: range | None = None
    """The frames that a transition's handles may show. None is all of the file."""
    still_s: float = 4.0
    info: MediaInfo | None = None
    """Saves probing the file again."""


def sequence_rate(pieces: Sequence[Piece]) -> Fraction:
    """The first video's."""
    videos = (
        (piece.info or probe(piece.path)).require_video() for piece in pieces if not is_image(piece.path)
    )
    return next((video.rate for video in videos), STILLS_RATE)


def join_clips(pieces: Sequence[Piece], joins: Sequence[tuple[str, int]]) -> otio.schema.Timeline:
    """Takes the first video's size and rate. A transition uses handles, and overlaps clips that have none."""
    if not pieces or len(joins) != len(pieces) - 1:
        raise EngagecutError(
            f"{len(pieces)} clips cannot have {len(joins)} joins. Give one between each two."
        )
    rate = sequence_rate(pieces)
    source_of = cache(lambda path, info: _source(path, info, rate))
    sources = [source_of(piece.path, piece.info) for piece in pieces]
    cuts = {
        (first.path, first.frames.stop)
        for first, second in pairwise(pieces)
        if first.frames
        and second.frames
        and (first.path, first.frames.stop) == (second.path, second.frames.start)
    }
    spans = [_span(piece, source, rate, cuts) for piece, source in zip(pieces, sources, strict=True)]

    video = [Clip(sources[0], spans[0][0].start, len(spans[0][0]), 0)]
    sound, notes = list(video), []
    for index, (name, asked) in enumerate(joins, 1):
        require_transition(name)
        source, (shown, usable), (earlier, earlier_usable) = sources[index], spans[index], spans[index - 1]
        clip = Clip(source, shown.start, len(shown), video[-1].end_at)
        one_take = source.frames and source == sources[index - 1] and earlier.stop == shown.start
        join = fitted(name, asked, half(min(len(earlier), len(shown))))
        notes += shortened_note(name, asked, join, f"before clip {index + 1}")
        if one_take:
            video += with_hold(video.pop(), clip, join) if join else [clip]
            sound[-1] = replace(sound[-1], frames=sound[-1].frames + clip.frames)
            continue
        if join:
            lacking_after = max(0, join.after - (earlier_usable.stop - earlier.stop))
            lacking_before = max(0, join.before - (shown.start - usable.start))
            for track in video, sound:
                track[-1] = replace(track[-1], frames=track[-1].frames - lacking_after)
            clip = Clip(
                source, shown.start + lacking_before, len(shown) - lacking_before, video[-1].end_at, join
            )
        video.append(clip)
        sound.append(replace(clip, join=join and Join(CROSSFADE, join.frames)))

    lead = next((source for source in sources if source.frames), sources[0])
    scale = 1 if lead.frames else min(1, STILLS_MAX_SIDE / max(lead.width, lead.height))
    size = round(lead.width * scale), round(lead.height * scale)
    audio = tuple(_track(sound, track) for track in range(max(len(source.audio) for source in sources)))
    clock = lead.clock if len(set(sources)) == 1 else Clock(rate)
    name = f"{lead.path.stem} (engagecut)"
    return to_timeline(Cut(name, *size, clock, tuple(video), audio, (), tuple(notes)))


def joins_of(timeline: otio.schema.Timeline) -> list[tuple[str, int]]:
    """The name and final length of each join that `join_clips` made."""
    clips = [clip for clip in from_timeline(timeline).video if not clip.frozen]
    return [(clip.join.name, clip.join.frames) if clip.join else (CUT, 0) for clip in clips[1:]]


def _source(path: Path, info: MediaInfo | None, rate: Fraction) -> Source:
    if is_image(path):
        return Source(path.resolve(), *load_image(path, 64).full_size, Clock(rate), None)
    return Source.of(info or probe(path))


def _span(piece: Piece, source: Source, rate: Fraction, cuts: set[tuple[Path, int]]) -> tuple[range, range]:
    """The frames that show and those that may, at the timeline's rate.

    Edges round inwards, apart from the `cuts` at which one piece runs on into the next: those stay shared.
    """
    if source.frames is None:
        if not 0 < piece.still_s <= 3600:
            raise EngagecutError(f"A still cannot show for {piece.still_s} s. Give up to 3600 s.")
        frames = max(1, round(piece.still_s * rate))
        return range(frames, 2 * frames), range(3 * frames)
    whole = range(source.frames)
    shown = whole if piece.frames is None else piece.frames
    if not 0 <= shown.start < shown.stop <= source.frames:
        raise EngagecutError(
            f"{piece.path.name} has {source.frames} frames, so {shown.start} to {shown.stop} cannot be used. "
            "Give a range within it."
        )
    usable = piece.usable or whole
    usable = range(max(0, min(usable.start, shown.start)), min(source.frames, max(usable.stop, shown.stop)))

    def edge(frame: int, inwards: Callable[[Fraction], int]) -> int:
        exact = frame * rate / source.clock.rate
        # A timeline's frame shows what the source shows in its middle.
        return math.ceil(exact - Fraction(1, 2)) if (piece.path, frame) in cuts else inwards(exact)

    def conformed(frames: range) -> range:
        start = edge(frames.start, math.ceil)
        return range(start, max(start + 1, edge(frames.stop, math.floor)))

    return conformed(shown), conformed(usable)


def _track(clips: list[Clip], track: int) -> tuple[Clip, ...]:
    """A source without this track is silence, which its neighbours fade to and from."""
    result: list[Clip] = []
    for clip in clips:
        if clip.source and track < len(clip.source.audio):
            result.append(clip)
        elif result and result[-1].source is None:
            result[-1] = replace(result[-1], frames=result[-1].frames + clip.frames)
        else:
            result.append(replace(clip, source=None, start=0))
    return tuple(result)
