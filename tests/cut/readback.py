"""Reads exported timelines with code that did not write them, and renders them with melt."""

import subprocess
from fractions import Fraction
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from tests.cut.numbered import HEIGHT, SOUND_RATE, WIDTH
from tests.support.needs import program

TIMELINES = (".otio", ".edl", ".xml", ".fcpxml")


def read_timeline(path, rate):
    options = {"rate": float(rate)} if path.suffix == ".edl" else {}
    timeline = otio.adapters.read_from_file(str(path), **options)
    return timeline if isinstance(timeline, otio.schema.Timeline) else timeline[0]


def frames_on(track, origin=0):
    """The source frame at each frame of a track."""
    frames = []
    for clip in track.find_clips():
        start, length = clip.source_range.start_time.value - origin, round(clip.source_range.duration.value)
        frames += range(round(start), round(start) + length)
    return frames


def seconds(text):
    return Fraction(text.removesuffix("s"))


def fcpxml_frames(path, rate, origin):
    """By its own arithmetic, since the library's reader takes 29.97 for 29."""
    root, frames = ElementTree.parse(path), []
    sequence = root.find(".//sequence")
    assert seconds(root.find(f".//format[@id='{sequence.get('format')}']").get("frameDuration")) == 1 / rate
    assert (
        seconds(sequence.get("tcStart")) * rate
        == seconds(root.find(".//asset").get("start")) * rate
        == origin
    )
    for clip in sequence.iterfind("spine/asset-clip"):
        offset, start, length = (seconds(clip.get(key)) * rate for key in ("offset", "start", "duration"))
        assert offset == origin + len(frames) and start.denominator == length.denominator == 1
        frames += range(int(start) - origin, int(start + length) - origin)
    assert seconds(sequence.get("duration")) * rate == len(frames)
    return frames


def melt(timeline, rate, origin, out):
    """MLT counts a file's frames from 0 whatever its timecode, and plays a video clip's own sound."""
    track = otio.schema.Track("V")
    for item in timeline.video_tracks()[0]:
        if isinstance(item, otio.schema.Gap):  # The FCPXML reader makes one of the start timecode.
            continue
        item = item.clone()
        if isinstance(item, otio.schema.Clip):
            path = unquote(urlsplit(item.media_reference.target_url).path)
            start = RationalTime(round(item.source_range.start_time.value) - origin, float(rate))
            item.source_range = TimeRange(start, RationalTime(round(item.duration().value), float(rate)))
            item.media_reference = otio.schema.ExternalReference(path)
            del item.effects[:]
        track.append(item)
    profile = {
        "width": WIDTH, "height": HEIGHT, "frame_rate_num": rate.numerator,
        "frame_rate_den": rate.denominator,
        "progressive": 1, "sample_aspect_num": 1, "sample_aspect_den": 1, "display_aspect_num": WIDTH,
        "display_aspect_den": HEIGHT, "colorspace": 601,
    }  # fmt: skip
    script = out.with_suffix(".mlt")
    script.write_text(otio.adapters.write_to_string(track, "mlt_xml", **profile))
    settings = [
        "vcodec=libx264",
        "preset=ultrafast",
        "crf=12",
        "acodec=pcm_f32le",
        f"ar={SOUND_RATE}",
        "ac=1",
    ]
    command = [program("melt"), "-silent", script, "-consumer", f"avformat:{out}", *settings, "real_time=-1"]
    subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL, timeout=90)
    return out
