"""FCPXML 1.8, for Final Cut Pro and DaVinci Resolve.

OpenTimelineIO's own writer leaves out transitions, and its reader takes 29.97 for 29.
"""

from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from xml.etree.ElementTree import Element

from engagecut.editors.export.motion import Natives, keyframes_of
from engagecut.editors.export.text import document, element, number
from engagecut.editors.native import Keyframe
from engagecut.editors.timeline.model import Clip, Cut, Join, Source, with_tails
from engagecut.media.timecode import Clock

_EFFECTS = {
    "Cross Dissolve": ("dissolve", "FxPlug:4731E73A-8DAC-4113-9A30-AE85B1761265"),
    "Audio Crossfade": ("crossfade", "FFAudioTransition"),
}


def write_fcpxml(cut: Cut, natives: Natives) -> tuple[str, list[str]]:
    """The text, and notes on what the format lacks."""
    root, rate = Element("fcpxml", version="1.8"), cut.clock.rate
    resources = element(root, "resources")
    element(resources, "format", id="r0", frameDuration=_time(1, rate), width=cut.width, height=cut.height)
    assets = {source: _asset(resources, source, f"r{count}") for count, source in enumerate(cut.sources, 1)}
    if any(clip.join for clip in cut.video):
        for name, (effect_id, uid) in _EFFECTS.items():
            element(resources, "effect", id=effect_id, name=name, uid=uid)
    project = element(element(element(root, "library"), "event", name="engagecut"), "project", name=cut.name)
    sequence = element(
        project, "sequence", format="r0", duration=_time(cut.frames, rate), **_timecode(cut.clock)
    )
    spine = element(sequence, "spine")

    following = [*cut.video[1:], None]
    for (clip, tail), after in zip(with_tails(cut.video), following, strict=True):
        source = clip.source
        assert source is not None
        sound, sound_tail = _sound_at(cut, clip.at)
        if clip.join:
            _transition(spine, cut, clip, clip.join, _fades_with(sound, clip))
        start = source.origin(rate) + clip.start
        item = element(
            spine,
            "asset-clip" if source.frames else "video",
            ref=assets[source],
            name=source.linked.name,
            offset=_time(cut.clock.start + clip.at, rate),
            start=_time(start, rate),
            duration=_time(clip.frames, rate),
        )
        if source.frames:
            item.set("tcFormat", _timecode(source.clock)["tcFormat"])
        if source.clock.rate != rate:
            element(item, "conform-rate", scaleEnabled=0)
        if clip.frozen:
            _freeze(item, start, clip.frames + (tail.after if tail else 0), rate)
        if keyframes := keyframes_of(clip, tail, natives):
            _transform(item, keyframes, start, cut)
        if sound and source.audio and not clip.frozen:
            fade_in = sound.join if sound.at == clip.at and not _fades_with(sound, clip) else None
            ends_here = sound.end_at == clip.end_at and not (
                sound_tail and tail and sound_tail.frames == tail.frames
            )
            held = after.frames if after and after.frozen else 0
            _overlap_sound(item, start, clip.frames, held, fade_in, sound_tail if ends_here else None, rate)
        for marker in cut.markers_in(clip.at, clip.end_at):
            place = {"start": _time(start + marker.at - clip.at, rate), "duration": _time(1, rate)}
            to_do = {"completed": 0} if marker.colour == "RED" else {}
            element(item, "marker", **place, value=marker.text, **to_do)
    return document(root), []


def _asset(resources: Element, source: Source, asset_id: str) -> str:
    rate, size = source.clock.rate, {"width": source.width, "height": source.height}
    pace = {"frameDuration": _time(1, rate)} if source.frames else {"name": "FFVideoFormatRateUndefined"}
    element(resources, "format", id=f"{asset_id}-format", **pace, **size)
    sound = {
        "hasAudio": 1,
        "audioSources": len(source.audio),
        "audioChannels": sum(channels for _, channels in source.audio),
        "audioRate": max((sample_rate for sample_rate, _ in source.audio), default=0),
    }
    element(
        resources,
        "asset",
        id=asset_id,
        name=source.linked.stem,
        src=source.url,
        start=_time(source.clock.start, rate),
        duration=_time(source.frames or 0, rate),
        hasVideo=1,
        format=f"{asset_id}-format",
        **(sound if source.audio else {}),
    )
    return asset_id


def _sound_at(cut: Cut, at: int) -> tuple[Clip | None, Join | None]:
    """The first track's clip there and its way out. A clip carries all its tracks, and they cut alike."""
    if not cut.audio:
        return None, None
    track = cut.audio[0]
    index = bisect_right(track, at, key=lambda clip: clip.at)
    return track[index - 1], track[index].join if index < len(track) else None


def _fades_with(sound: Clip | None, clip: Clip) -> bool:
    return bool(
        sound and sound.join and clip.join and (sound.at, sound.join.frames) == (clip.at, clip.join.frames)
    )


def _transition(spine: Element, cut: Cut, clip: Clip, join: Join, with_sound: bool) -> None:
    offset, duration = (
        _time(frames, cut.clock.rate) for frames in (cut.clock.start + clip.at - join.before, join.frames)
    )
    transition = element(spine, "transition", name="Cross Dissolve", offset=offset, duration=duration)
    element(transition, "filter-video", ref="dissolve", name="Cross Dissolve")
    if with_sound:
        element(transition, "filter-audio", ref="crossfade", name="Audio Crossfade")


def _freeze(item: Element, start: int, frames: int, rate: Fraction) -> None:
    item.set("srcEnable", "video")
    points = element(item, "timeMap")
    for time in (start, start + frames):
        element(points, "timept", time=_time(time, rate), value=_time(start, rate), interp="linear")


def _overlap_sound(
    item: Element,
    start: int,
    frames: int,
    held: int,
    fade_in: Join | None,
    fade_out: Join | None,
    rate: Fraction,
) -> None:
    """A crossfade of sound alone is two clips whose sound overlaps. It also runs on under a held frame."""
    early, late = fade_in.before if fade_in else 0, held + (fade_out.after if fade_out else 0)
    if early or late:
        item.set("audioStart", _time(start - early, rate))
        item.set("audioDuration", _time(early + frames + late, rate))
    if fade_in or fade_out:
        volume = element(element(item, "adjust-volume"), "param", name="amount")
        for tag, join in (("fadeIn", fade_in), ("fadeOut", fade_out)):
            if join:
                element(volume, tag, duration=_time(join.frames, rate))


def _transform(item: Element, keyframes: Sequence[Keyframe], start: int, cut: Cut) -> None:
    """Positions are in hundredths of the frame's height, upwards, and turns are anticlockwise."""
    curves = {
        "position": [
            f"{number(100 * key.x * cut.width / cut.height)} {number(-100 * key.y)}" for key in keyframes
        ],
        "scale": [f"{number(key.scale)} {number(key.scale)}" for key in keyframes],
        "rotation": [number(-key.rotation_deg) for key in keyframes],
    }
    transform = element(item, "adjust-transform")
    for name, values in curves.items():
        animation = element(element(transform, "param", name=name), "keyframeAnimation")
        # A position has a path of its own, and takes no curve.
        curve = {} if name == "position" else {"curve": "linear"}
        for key, value in zip(keyframes, values, strict=True):
            element(
                animation, "keyframe", time=_time(start + key.frame, cut.clock.rate), value=value, **curve
            )


def _timecode(clock: Clock) -> dict[str, str]:
    return {"tcStart": _time(clock.start, clock.rate), "tcFormat": "DF" if clock.drop else "NDF"}


def _time(frames: int, rate: Fraction) -> str:
    return f"{frames * rate.denominator}/{rate.numerator}s" if frames else "0s"
