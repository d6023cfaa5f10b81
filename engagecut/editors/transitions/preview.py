"""A small silent video of each choice and of its alternatives, decoding each join once."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from av import VideoFrame

from engagecut.editors.render.frames import FrameReader
from engagecut.editors.timeline.document import from_timeline
from engagecut.editors.timeline.model import Clip
from engagecut.editors.transitions.choices import Option
from engagecut.editors.transitions.effect import build
from engagecut.editors.transitions.places import preview_name
from engagecut.editors.transitions.recommend import Recommendation
from engagecut.media.colours import Colours
from engagecut.media.encode import VideoWriter, within
from engagecut.progress import Progress

SIDE = 400
CONTEXT_S = 0.7


def write_previews(result: Recommendation, folder: Path, progress: Progress) -> None:
    cut = from_timeline(result.timeline)
    rate, size = cut.clock.rate, within(cut.width, cut.height, SIDE)
    colours = Colours().stated(cut.width, cut.height)
    reader, context = FrameReader(*size, rate, colours), max(1, round(CONTEXT_S * rate))

    def read(clip: Clip, part: slice) -> list[VideoFrame]:
        assert clip.source is not None
        return list(reader.read(clip.source, range(clip.start, clip.start + clip.frames)[part]))

    shown = [clip for clip in cut.video if not clip.frozen]
    for choice, (before, after) in zip(result.choices, pairwise(shown), strict=True):
        progress((choice.join - 1) / len(result.choices), "Drawing the previews")
        options = [choice, *choice.alternatives]
        reach = context + max(option.frames for option in options)
        outgoing, incoming = read(before, slice(-reach, None)), read(after, slice(reach))
        for option in options:
            path = folder / preview_name(choice.join, option.transition)
            with VideoWriter(path, *size, rate, colours=colours) as writer:
                for frame in _joined(outgoing, incoming, option, context):
                    writer.write(frame)


def _joined(
    outgoing: list[VideoFrame], incoming: list[VideoFrame], option: Option, context: int
) -> Iterator[VideoFrame]:
    frames = min(option.frames, len(outgoing), len(incoming))
    start = len(outgoing) - frames
    yield from outgoing[max(0, start - context) : start]
    if frames:
        blend = build(option.transition, incoming[0].width, incoming[0].height, frames)
        yield from map(blend, outgoing[start:], incoming, range(frames))
    yield from incoming[frames : frames + context]
