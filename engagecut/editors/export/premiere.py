"""Final Cut Pro 7 XML (xmeml 4), as Premiere Pro and DaVinci Resolve import it.

OpenTimelineIO's own writer has no sizes, audio channels, keyframes or named transitions.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element

from engagecut.editors.export.motion import Natives, keyframes_of
from engagecut.editors.export.text import document, element, fill, number
from engagecut.editors.native import Keyframe
from engagecut.editors.timeline.model import Clip, Cut, Join, Source, with_tails
from engagecut.editors.transitions.catalog import CATALOG
from engagecut.media.timecode import Clock

_TRACK_TYPES = {1: "Mono", 2: "Stereo", 6: "5.1"}
_CROSSFADE = {"name": "Cross Fade (+3dB)", "effectid": "KGAudioTransCrossFade3dB"}


def write_premiere(cut: Cut, natives: Natives) -> tuple[str, list[str]]:
    """The text, and notes on what the format lacks."""
    root = Element("xmeml", version="4")
    sequence = element(root, "sequence", id="sequence-1")
    fill(sequence, name=cut.name, duration=cut.frames, rate=_rate(cut.clock), timecode=_timecode(cut.clock))
    media = element(sequence, "media")
    video = fill(element(media, "video"), format=_picture(cut.clock, cut.width, cut.height))
    writer = _Tracks(cut, natives)
    writer.add_video(element(video, "track"))
    if cut.audio:
        samples = {"depth": 16, "samplerate": cut.sound_format(0)[0]}
        audio = fill(element(media, "audio"), numOutputChannels=2, format={"samplecharacteristics": samples})
        for track in range(len(cut.audio)):
            writer.add_audio(audio, track)
    writer.link()
    for marker in cut.markers:
        fill(element(sequence, "marker"), name=marker.text, comment="", **{"in": marker.at}, out=-1)
    return document(root), []


class _Tracks:
    def __init__(self, cut: Cut, natives: Natives) -> None:
        self._cut, self._natives = cut, natives
        self._files: dict[Source, str] = {}
        self._together: dict[tuple[Source, int], list[tuple[Element, dict[str, Any]]]] = defaultdict(list)
        self._audio_tracks = 0

    def add_video(self, track: Element) -> None:
        for index, (clip, tail) in enumerate(with_tails(self._cut.video), 1):
            assert clip.source is not None
            if clip.join:
                effect = CATALOG[clip.join.name].native.fcp7_effect
                self._transition(track, clip, clip.join, {"name": effect, "effectid": effect}, "video")
            item = self._item(track, clip, clip.source, tail, ("video", 1, index))
            if clip.source.frames is None:
                fill(item, stillframe=True)
            elif clip.frozen:
                effect_ = _filter(item, "Time Remap", "timeremap")
                for name, value in (
                    ("variablespeed", 0),
                    ("speed", 0),
                    ("reverse", False),
                    ("frameblending", False),
                ):
                    fill(element(effect_, "parameter"), parameterid=name, name=name, value=value)
            # Both programs place a clip pixel for pixel unless it is scaled.
            fit = min(self._cut.width / clip.source.width, self._cut.height / clip.source.height)
            if (keyframes := keyframes_of(clip, tail, self._natives)) or fit != 1:
                _motion(_filter(item, "Basic Motion", "basic"), keyframes or [Keyframe(0)], fit, clip.start)

    def add_audio(self, audio: Element, number: int) -> None:
        """The format has a track for each channel, which Premiere joins again by their attributes."""
        channels = self._cut.sound_format(number)[1]
        for channel in range(channels):
            self._audio_tracks += 1
            group = (channel, channels) if channels in _TRACK_TYPES else (0, 1)
            track = element(
                audio,
                "track",
                currentExplodedTrackIndex=group[0],
                totalExplodedTrackCount=group[1],
                premiereTrackType=_TRACK_TYPES[group[1]],
            )
            index, heard_before = 0, False
            for clip, tail in with_tails(self._cut.audio[number]):
                counts = [count for _, count in clip.source.audio] if clip.source else []
                # Mono plays on both sides of a stereo track.
                heard = bool(counts) and channel < max(2, counts[number])
                if clip.join and (heard or heard_before):
                    alignment = (
                        "center" if heard and heard_before else "start-black" if heard else "end-black"
                    )
                    self._transition(track, clip, clip.join, _CROSSFADE, "audio", alignment)
                if clip.source and heard:
                    index += 1
                    item = self._item(track, clip, clip.source, tail, ("audio", self._audio_tracks, index))
                    item.set("premiereChannelType", _TRACK_TYPES[group[1]].lower())
                    source_channel = sum(counts[:number]) + min(channel, counts[number] - 1) + 1
                    fill(item, sourcetrack={"mediatype": "audio", "trackindex": source_channel})
                heard_before = heard

    def link(self) -> None:
        """Picture and sound that start together move together."""
        for members in self._together.values():
            for item, _ in members if len(members) > 1 else ():
                for _, link in members:
                    fill(item, link=link)

    def _item(
        self, track: Element, clip: Clip, source: Source, tail: Join | None, place: tuple[str, int, int]
    ) -> Element:
        """Beside a transition an edge is -1, and `in` and `out` take in the handles."""
        clock, name = self._cut.clock, "{}-{}-{}".format(*place)
        out = clip.start + clip.frames + (tail.after if tail else 0)
        item = fill(
            element(track, "clipitem", id=name),
            name=source.linked.name,
            enabled=True,
            duration=max(out, int((source.frames or 0) * clock.rate / source.clock.rate)),
            rate=_rate(clock),
            start=-1 if clip.join else clip.at,
            end=-1 if tail else clip.end_at,
            **{"in": clip.start - clip.head},
            out=out,
        )
        self._file(item, source)
        link = dict(zip(("linkclipref", "mediatype", "trackindex", "clipindex"), (name, *place), strict=True))
        self._together[source, clip.at].append((item, link))
        return item

    def _file(self, item: Element, source: Source) -> None:
        known = source in self._files
        file = element(item, "file", id=self._files.setdefault(source, f"file-{len(self._files) + 1}"))
        if known:
            return
        url = source.url.replace("file:///", "file://localhost/", 1)
        fill(file, name=source.linked.name, pathurl=url, rate=_rate(source.clock))
        if source.frames:
            fill(file, duration=source.frames, timecode=_timecode(source.clock))
        media = fill(element(file, "media"), video=_picture(source.clock, source.width, source.height))
        for rate, channels in source.audio:
            fill(
                media,
                audio={"samplecharacteristics": {"depth": 16, "samplerate": rate}, "channelcount": channels},
            )

    def _transition(
        self,
        track: Element,
        clip: Clip,
        join: Join,
        effect: dict[str, str],
        kind: str,
        alignment: str = "center",
    ) -> None:
        fill(
            element(track, "transitionitem"),
            start=clip.at - join.before,
            end=clip.at + join.after,
            alignment=alignment,
            rate=_rate(self._cut.clock),
            effect={**effect, "effecttype": "transition", "mediatype": kind},
        )


def _filter(item: Element, name: str, effect_id: str) -> Element:
    effect = element(element(item, "filter"), "effect")
    return fill(
        effect, name=name, effectid=effect_id, effectcategory="motion", effecttype="motion", mediatype="video"
    )


def _motion(effect: Element, keyframes: Sequence[Keyframe], fit: float, start: int) -> None:
    curves: dict[str, list[object]] = {
        "scale": [number(100 * fit * key.scale) for key in keyframes],
        "rotation": [number(key.rotation_deg) for key in keyframes],
        "center": [{"horiz": number(key.x), "vert": number(key.y)} for key in keyframes],
    }
    for name, values in curves.items():
        parameter = fill(element(effect, "parameter"), parameterid=name, name=name.title(), value=values[0])
        for key, value in zip(keyframes, values, strict=True) if len(keyframes) > 1 else ():
            fill(parameter, keyframe={"when": start + key.frame, "value": value})


def _rate(clock: Clock) -> dict[str, object]:
    return {"timebase": clock.base, "ntsc": clock.rate * 1001 == clock.base * 1000}


def _timecode(clock: Clock) -> dict[str, object]:
    form = "DF" if clock.drop else "NDF"
    return {"rate": _rate(clock), "string": clock.timecode(0), "frame": clock.start, "displayformat": form}


def _picture(clock: Clock, width: int, height: int) -> dict[str, object]:
    return {"samplecharacteristics": {"rate": _rate(clock), "width": width, "height": height}}
