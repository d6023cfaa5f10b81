"""A cut as an OpenTimelineIO timeline, and back. Every export and the render start from the timeline."""

import json
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from engagecut.editors.timeline.model import Clip, Cut, Edit, Join, Marker, Source
from engagecut.editors.transitions.catalog import CATALOG
from engagecut.media.timecode import Clock

KEY = "engagecut"
"""Where a timeline's metadata holds what the schema has no field for."""
CROSSFADE = "crossfade"


def to_timeline(cut: Cut) -> otio.schema.Timeline:
    rate = cut.clock.rate
    facts = {"version": 1, "width": cut.width, "height": cut.height, "notes": list(cut.notes)}
    timeline = otio.schema.Timeline(
        cut.name,
        global_start_time=_time(cut.clock.start, rate),
        metadata={KEY: {**facts, "rate": str(rate), "drop_frame": cut.clock.drop}},
    )
    timeline.tracks.append(_track("V1", "Video", cut.video, cut))
    for number, clips in enumerate(cut.audio, 1):
        timeline.tracks.append(_track(f"A{number}", "Audio", clips, cut))
    return timeline


def from_timeline(timeline: otio.schema.Timeline) -> Cut:
    facts = _facts(timeline)
    clock = _clock(facts, timeline.global_start_time)
    markers: list[Marker] = []
    video = _read_track(timeline.video_tracks()[0], clock.rate, markers)
    audio = tuple(_read_track(track, clock.rate, markers) for track in timeline.audio_tracks())
    size = facts["width"], facts["height"]
    return Cut(timeline.name, *size, clock, video, audio, tuple(markers), tuple(facts["notes"]))


def _track(name: str, kind: str, clips: tuple[Clip, ...], cut: Cut) -> otio.schema.Track:
    track, rate = otio.schema.Track(name, kind=kind), cut.clock.rate
    for clip in clips:
        if join := clip.join:
            plain = join.name == CROSSFADE or CATALOG[join.name].native.kind == "dissolve"
            track.append(
                otio.schema.Transition(
                    join.name,
                    "SMPTE_Dissolve" if plain else "Custom_Transition",
                    _time(join.before, rate),
                    _time(join.after, rate),
                    {KEY: {"transition": join.name}},
                )
            )
        if clip.source is None:
            track.append(otio.schema.Gap(duration=_time(clip.frames, rate)))
            continue
        first = clip.source.origin(rate) + clip.start
        item = otio.schema.Clip(
            clip.source.linked.name, _reference(clip.source), _range(first, clip.frames, rate)
        )
        if clip.frozen:
            item.effects.append(otio.schema.FreezeFrame())
        for edit in clip.edits:
            facts = {"offset": clip.at - edit.at, "frames": edit.frames, "params": edit.params}
            item.effects.append(otio.schema.Effect(edit.action, edit.kind, {KEY: facts}))
        for marker in cut.markers_in(clip.at, clip.end_at) if kind == "Video" else ():
            place = _range(first + marker.at - clip.at, 0, rate)
            item.markers.append(otio.schema.Marker(marker.text, place, marker.colour))
        track.append(item)
    return track


def _reference(source: Source) -> otio.schema.ExternalReference:
    clock = source.clock
    facts = {key: value for key, value in asdict(source).items() if key in ("width", "height", "audio")}
    return otio.schema.ExternalReference(
        source.url,
        None if source.frames is None else _range(clock.start, source.frames, clock.rate),
        {KEY: {**facts, "rate": str(clock.rate), "drop_frame": clock.drop}},
    )


def _read_track(track: otio.schema.Track, rate: Fraction, markers: list[Marker]) -> tuple[Clip, ...]:
    clips: list[Clip] = []
    at, join = 0, None
    for item in track:
        frames = round(item.duration().value)
        if isinstance(item, otio.schema.Transition):
            join = Join(item.name, frames)
            continue
        if isinstance(item, otio.schema.Gap):
            clips.append(Clip(None, 0, frames, at, join))
        else:
            source, first = _read_source(item.media_reference), round(item.source_range.start_time.value)
            frozen = any(isinstance(effect, otio.schema.FreezeFrame) for effect in item.effects)
            edits = tuple(_read_edit(effect, at) for effect in item.effects if KEY in effect.metadata)
            clips.append(Clip(source, first - source.origin(rate), frames, at, join, frozen, edits))
            markers += [
                Marker(at + round(marker.marked_range.start_time.value) - first, marker.name, marker.color)
                for marker in item.markers
            ]
        at, join = at + frames, None
    return tuple(clips)


def _read_source(reference: otio.schema.ExternalReference) -> Source:
    facts, whole = _facts(reference), reference.available_range
    return Source(
        Path(url2pathname(urlsplit(reference.target_url).path)),
        facts["width"],
        facts["height"],
        _clock(facts, whole.start_time if whole else RationalTime()),
        round(whole.duration.value) if whole else None,
        tuple((rate, channels) for rate, channels in facts["audio"]),
    )


def _read_edit(effect: otio.schema.Effect, clip_at: int) -> Edit:
    facts = _facts(effect)
    return Edit(effect.effect_name, clip_at - facts["offset"], facts["frames"], effect.name, facts["params"])


def _facts(item: Any) -> dict[str, Any]:
    """As plain dictionaries and lists, not the library's views."""
    return json.loads(otio.core.serialize_json_to_string(item.metadata[KEY]))


def _clock(facts: dict[str, Any], start: RationalTime) -> Clock:
    return Clock(Fraction(facts["rate"]), round(start.value), facts["drop_frame"])


def _time(frames: int, rate: Fraction) -> RationalTime:
    return RationalTime(frames, float(rate))


def _range(start: int, frames: int, rate: Fraction) -> TimeRange:
    return TimeRange(_time(start, rate), _time(frames, rate))
