"""CMX 3600. OpenTimelineIO's own writer leaves out sound and wipes, and has no non-drop 29.97."""

from collections.abc import Iterator
from dataclasses import replace

from engagecut.editors.export.motion import Natives
from engagecut.editors.export.text import number, one_line
from engagecut.editors.timeline.model import Clip, Cut, with_tails
from engagecut.editors.transitions.catalog import CATALOG
from engagecut.media.timecode import Clock

_CHANNELS = ("A", "A2", "A3", "A4")
_MAX_EVENTS = 999


def write_edl(cut: Cut, natives: Natives) -> tuple[str, list[str]]:
    """The text, and notes on what the format lacks."""
    tracks, notes, used = [("V", cut.video)], [], 0
    for track, clips in enumerate(cut.audio):
        channels = cut.sound_format(track)[1]
        names = (
            ["AA", *_CHANNELS[2:channels]]
            if used == 0 and channels > 1
            else _CHANNELS[used : used + channels]
        )
        tracks += [(name, clips) for name in names]
        used += channels
    if used > len(_CHANNELS):
        notes.append(
            f"An EDL has four audio channels, and this cut has {used}. The XML formats hold them all."
        )
    if any(source.clock.rate != cut.clock.rate for source in cut.sources):
        notes.append(
            "An EDL has one frame rate, so the timecodes of clips at another count at the timeline's."
        )

    events = [
        (clip.at, list(_event(cut, channel, previous, clip, tail.before if tail else 0, natives)))
        for channel, clips in tracks
        for previous, (clip, tail) in zip([None, *clips], with_tails(clips), strict=False)
    ]
    if len(events) > _MAX_EVENTS:
        notes.append(
            f"It has {len(events)} events, and some programs read no EDL of more than {_MAX_EVENTS}."
        )
    lines = [f"TITLE: {one_line(cut.name)}", f"FCM: {'' if cut.clock.drop else 'NON-'}DROP FRAME"]
    for count, (_, event) in enumerate(sorted(events, key=lambda event: event[0]), 1):
        lines += ["", *(f"{count:03}{line}" if line.startswith(" ") else line for line in event)]
    return "\n".join(lines) + "\n", notes


def _event(
    cut: Cut, channel: str, previous: Clip | None, clip: Clip, covered: int, natives: Natives
) -> Iterator[str]:
    """An event starts where its transition does, and ends where the next one starts."""
    start, end = clip.at - clip.head, clip.end_at - covered
    if previous and clip.join:
        wipe = CATALOG[clip.join.name].native.smpte_wipe if channel == "V" else None
        yield _line(cut, previous, channel, "C", start, start)
        yield _line(
            cut, clip, channel, f"{f'W{wipe:03}' if wipe else 'D':4} {clip.join.frames:03}", start, end
        )
        yield from _names("FROM", previous)
        yield from _names("TO", clip)
    else:
        yield _line(cut, clip, channel, "C", start, end)
        yield from _names("FROM", clip)
    if channel != "V":
        return
    if clip.frozen:
        yield f"M2   AX       000.0    {_clock(cut, clip).timecode(clip.start)}"
        yield "* * FREEZE FRAME"
    for edit in clip.edits:
        if cdl := natives[edit].cdl:
            yield "*ASC_SOP " + " ".join(
                f"({' '.join(map(number, rgb))})" for rgb in (cdl.slope, cdl.offset, cdl.power)
            )
            yield f"*ASC_SAT {number(cdl.saturation)}"
    for marker in cut.markers_in(start, end):
        yield f"* LOC: {cut.clock.timecode(marker.at)} {marker.colour:7} {one_line(marker.text)}"


def _line(cut: Cut, clip: Clip, channel: str, kind: str, start: int, end: int) -> str:
    first, last = (clip.source_frame(start), clip.source_frame(end)) if clip.source else (0, end - start)
    times = *map(_clock(cut, clip).timecode, (first, last)), *map(cut.clock.timecode, (start, end))
    return f"  {'AX' if clip.source else 'BL':8} {channel:5} {kind:8} {' '.join(times)}"


def _clock(cut: Cut, clip: Clip) -> Clock:
    if clip.source and clip.source.clock.rate == cut.clock.rate:
        return clip.source.clock
    return replace(cut.clock, start=clip.source.origin(cut.clock.rate) if clip.source else 0)


def _names(side: str, clip: Clip) -> Iterator[str]:
    if clip.source:
        yield f"* {side} CLIP NAME: {one_line(clip.source.linked.name)}"
        yield f"* {side} CLIP: {clip.source.url}"
