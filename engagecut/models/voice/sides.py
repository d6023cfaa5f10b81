"""Says whose voice is on each audio track and channel of a file."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from engagecut.errors import EngagecutError
from engagecut.media.probe import MediaInfo
from engagecut.media.reader import Reader
from engagecut.media.sound import Sound
from engagecut.models.voice.track import Heard, Track
from engagecut.records import Side

_REMEDY = "Name their sound with --participant: left, right, track:N, or all if nobody else is heard."
HELP = (
    "Where the participant's voice is: left, right, track:N (from 1), or all if nobody else is heard. "
    "Without it, speech is theirs only where their mouth moves with it."
)
_CHANNELS = {"left": 0, "right": 1, "channel:1": 0, "channel:2": 1}
_SAMPLE_S = 10
_READ_AHEAD_S = 3
_IDENTICAL_DB = 3.0


@dataclass(frozen=True)
class Sides:
    tracks: tuple[int, ...]
    rest: Side = Side.MIXED
    """Whose voice everything but the participant's track or channel carries."""
    own_track: int | None = None
    own_channel: int | None = None
    notes: tuple[str, ...] = ()

    def split(self, sound: Sound) -> Iterator[tuple[Sound, Side]]:
        if sound.track != self.own_track:
            yield sound, self.rest
        elif self.own_channel is None:
            yield sound, Side.PARTICIPANT
        else:
            for channel, samples in enumerate(sound.samples):
                side = Side.PARTICIPANT if channel == self.own_channel else Side.OTHER
                yield replace(sound, samples=samples[None]), side


def choose_sides(info: MediaInfo, participant: str | None = None) -> Sides:
    """See `HELP`. A track or channel that only repeats the participant's is not a second side."""
    tracks = tuple(range(len(info.audio)))
    if participant is None:
        if info.video is not None and len(tracks) < 2:
            return Sides(tracks)
        return Sides(tracks, notes=(f"{info.path.name} does not say who speaks. {_REMEDY}",))
    sides = _named(info, participant.strip().lower(), tracks)
    if sides.rest == Side.PARTICIPANT:
        return sides
    if sides.own_channel is not None:
        sides = replace(sides, tracks=(0,))  # Further tracks may hold a mix of both channels.
    others = [track for track in sides.tracks if sides.own_channel is not None or track != sides.own_track]
    distinct = [track for track in others if not _repeats(info, sides, track)]
    if distinct:
        return replace(sides, tracks=tuple(sorted({sides.own_track or 0, *distinct})))
    note = (
        f"The {'tracks' if sides.own_channel is None else 'channels'} of {info.path.name} are identical, "
        "so they count as one that may hold both voices. "
        "If only the participant is heard, use --participant all."
    )
    return Sides((sides.own_track or 0,), notes=(note,))


def _named(info: MediaInfo, name: str, tracks: tuple[int, ...]) -> Sides:
    if not tracks:
        raise EngagecutError(f"{info.path.name} has no sound. Leave out --participant.")
    if name == "all":
        return Sides(tracks, Side.PARTICIPANT)
    if name in _CHANNELS:
        if (channels := info.audio[0].channels) != 2:
            raise EngagecutError(
                f"--participant {name} needs two channels, and {info.path.name} has {channels}. "
                "Use --participant all if only the participant is heard, or leave it out."
            )
        return Sides(tracks, Side.OTHER, 0, _CHANNELS[name])
    number = re.fullmatch(r"track:(\d{1,4})", name)
    if number is None:
        raise EngagecutError(f"--participant cannot be '{name}'. {HELP}")
    if (track := int(number[1]) - 1) not in tracks:
        raise EngagecutError(
            f"{info.path.name} has no audio track {track + 1}. Name one from 1 to {len(tracks)}."
        )
    return Sides(tracks, Side.OTHER, track) if len(tracks) > 1 else Sides(tracks, Side.PARTICIPANT)


def _repeats(info: MediaInfo, sides: Sides, track: int) -> bool:
    """Compares loudness over the first seconds of speech, which survives lossy coding and a small offset."""
    gaps_db = (
        np.abs(own.level_db - other.level_db)[spoken].mean()
        for own, other in _both_sides(info, sides, track)
        if own
        and other
        and len(own.speech) == len(other.speech)
        and (spoken := own.speech | other.speech).any()
    )
    sample = list(islice(gaps_db, _SAMPLE_S))
    return bool(sample and np.mean(sample) < _IDENTICAL_DB)


def _both_sides(info: MediaInfo, sides: Sides, track: int) -> Iterator[list[Heard | None]]:
    pair = {Side.PARTICIPANT: Track(), Side.OTHER: Track()}
    second = 0
    reader = Reader(info, video=False, tracks=sorted({sides.own_track or 0, track}))
    for sound in reader:
        assert isinstance(sound, Sound)
        for part, side in sides.split(sound):
            pair[side].add(part)
        while sound.time_s > second + _READ_AHEAD_S:
            yield [part.close(second) for part in pair.values()]
            second += 1
    for last in range(second, math.ceil(reader.ended_s)):
        yield [part.close(last) for part in pair.values()]
