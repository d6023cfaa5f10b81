"""A timeline's sound. Every position comes from its frame number, so no error adds up over the cuts."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from engagecut.editors.render.sources import info_of
from engagecut.editors.timeline.model import Clip, Cut, stretches
from engagecut.media.soundtrack import (
    Samples,
    SoundCursor,
    SoundFormat,
    Soundtrack,
    encoded,
    kept,
    track_tags,
)


def soundtracks(cut: Cut, frames: range) -> list[Soundtrack]:
    tracks = []
    for track, clips in enumerate(cut.audio):
        source = next(clip.source for clip in clips if clip.source)
        info = info_of(source)
        if is_whole(cut, track, frames):
            tracks.append(kept(info, track))
        else:
            form = SoundFormat.nearest(*cut.sound_format(track))
            tracks.append(encoded(_mix(cut, track, frames, form), form, track_tags(info, track)))
    return tracks


def is_whole(cut: Cut, track: int, frames: range) -> bool:
    """Whether these frames of a track are all of one source's, untouched."""
    clip, *others = cut.audio[track]
    if others or clip.start or clip.source is None:
        return False
    return clip.source.clock.rate == cut.clock.rate and frames == range(clip.source.frames or 0)


def _mix(cut: Cut, track: int, frames: range, form: SoundFormat) -> Iterator[Samples]:
    cursor_of = lru_cache(maxsize=2)(lambda source: SoundCursor(info_of(source), track, form))

    def sample(frame: int) -> int:
        return round(frame * form.rate / cut.clock.rate)

    def read(clip: Clip, start: int, count: int) -> Samples:
        if clip.source is None:
            return form.silence(count)
        return cursor_of(clip.source).read(start + sample(clip.start - clip.at), count)

    for stretch in stretches(cut.audio[track], frames):
        clip, start, end = stretch.clip, sample(stretch.frames.start), sample(stretch.frames.stop)
        if stretch.outgoing is None or clip.join is None:
            yield from (read(clip, at, min(form.rate, end - at)) for at in range(start, end, form.rate))
            continue
        first, last = sample(clip.at - clip.join.before), sample(clip.at + clip.join.after)
        # Equal power, since the two sides are unrelated sounds.
        angle = ((np.arange(start, end) + 0.5 - first) / (last - first) * np.pi / 2).astype(np.float32)
        outgoing = read(stretch.outgoing, start, end - start)
        yield outgoing * np.cos(angle) + read(clip, start, end - start) * np.sin(angle)
