"""One video with its accepted edits, as a timeline."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import opentimelineio as otio

from engagecut.editors.contract import Proposal
from engagecut.editors.timeline.combine import EFFECT_KINDS, Plan, combine
from engagecut.editors.timeline.document import CROSSFADE, to_timeline
from engagecut.editors.timeline.model import Clip, Cut, Edit, Join, Marker, Source
from engagecut.editors.timeline.transition import fitted, half, shortened_note, with_hold
from engagecut.media.probe import MediaInfo

CROSSFADE_S = 0.07
"""Long enough to hide a click and a step in the room's tone, too short to bring back a trimmed word."""
_COLOURS = {"trim": "YELLOW", "keep": "GREEN"}


def build_timeline(info: MediaInfo, accepted: Iterable[Proposal]) -> otio.schema.Timeline:
    plan, source = combine(info, accepted), Source.of(info)
    video, notes = _add_transitions(_pictures(source, plan), plan, source)
    markers = tuple(
        Marker(
            min(plan.position(edit.start_frame), plan.frames - 1),
            " ".join(f"{edit.kind.capitalize()}: {edit.action} {edit.cause}".split()),
            _COLOURS.get(edit.kind, "BLUE"),
        )
        for edit in plan.edits
    )
    audio = (_sound(source, plan),) * len(source.audio)
    name, size = f"{source.path.stem} (engagecut)", (source.width, source.height)
    return to_timeline(Cut(name, *size, source.clock, video, audio, markers, (*plan.notes, *notes)))


def _pictures(source: Source, plan: Plan) -> list[Clip]:
    """An effect counts only the frames that stay, so a camera move runs smoothly across a trim."""
    effects = [edit for kind in EFFECT_KINDS for edit in plan.edits if edit.kind == kind]
    edits = []
    for effect in effects:
        at = plan.position(effect.start_frame)
        edits.append(Edit(effect.kind, at, plan.position(effect.end_frame) - at, effect.action, effect.edit))
    edges = {*plan.switches, *(edge for effect in effects for edge in (effect.start_frame, effect.end_frame))}
    clips = []
    for kept in plan.kept:
        for start, end in pairwise(
            sorted({kept.start, kept.stop, *(edge for edge in edges if edge in kept)})
        ):
            at = plan.position(start)
            active = tuple(edit for edit in edits if edit.at <= at < edit.at + edit.frames)
            clips.append(Clip(source, start, end - start, at, edits=active))
    return clips


def _add_transitions(clips: list[Clip], plan: Plan, source: Source) -> tuple[tuple[Clip, ...], list[str]]:
    track, notes = clips[:1], []
    for outgoing, clip in pairwise(clips):
        switch = plan.switches.get(clip.start)
        if switch is None:
            track.append(clip)
            continue
        if switch.hold:
            room = half(clip.frames) if outgoing.frames > 1 else 0
        else:
            room = 2 * half(min(outgoing.frames, clip.frames))
        join = fitted(switch.transition, switch.frames, room)
        notes += shortened_note(
            switch.transition, switch.frames, join, f"at {source.clock.timecode(clip.at)}"
        )
        if join and switch.hold:
            track += with_hold(track.pop(), clip, join)
        else:
            track.append(replace(clip, join=join))
    return tuple(track), notes


def _sound(source: Source, plan: Plan) -> tuple[Clip, ...]:
    fade = 2 * max(1, round(CROSSFADE_S * plan.rate / 2))
    clips = [Clip(source, plan.kept[0].start, len(plan.kept[0]), 0)]
    for before, kept in pairwise(plan.kept):
        frames = min(fade, 2 * half(min(len(before), len(kept))))
        clips.append(
            Clip(source, kept.start, len(kept), clips[-1].end_at, Join(CROSSFADE, frames) if frames else None)
        )
    return tuple(clips)
