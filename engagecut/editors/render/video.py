"""Renders a timeline, copying what it leaves untouched where the source allows that."""

from collections.abc import Iterator
from pathlib import Path

from engagecut.editors.render.pictures import Painter
from engagecut.editors.render.sound import is_whole, soundtracks
from engagecut.editors.render.sources import info_of
from engagecut.editors.timeline.model import Cut, stretches
from engagecut.media.colours import Colours
from engagecut.media.encode import VideoWriter, even, losses_of, source_colours
from engagecut.media.h264 import Copy, index_h264
from engagecut.media.splice import splice
from engagecut.progress import Progress, silent


def render(cut: Cut, path: Path, progress: Progress = silent) -> list[str]:
    """Returns notes on what the video could not keep."""
    infos = [info_of(source) for source in cut.sources if source.frames]
    whole, size = range(cut.frames), (even(cut.width), even(cut.height))
    timecode = cut.clock.timecode(0) if cut.clock.start or cut.clock.drop else None
    index = index_h264(infos[0]) if len(cut.sources) == 1 and infos else None
    copies = index.copies(_untouched(cut)) if index else []
    if index and copies:
        painter = Painter(cut, *size, index.colours)
        splice(index, copies, cut.frames, painter.paint, soundtracks(cut, whole), path, timecode, progress)
    else:
        encode(cut, whole, size, path, progress, timecode)
    whole_sound = all(is_whole(cut, track, whole) for track in range(len(cut.audio)))
    losses = (loss for info in infos for loss in losses_of(info, whole_sound))
    return [f"{loss} To keep it as it is, export a timeline instead." for loss in losses]


def encode(
    cut: Cut,
    frames: range,
    size: tuple[int, int],
    path: Path,
    progress: Progress,
    timecode: str | None = None,
) -> None:
    """Any frames at any even size, all encoded anew."""
    lead = next((source for source in cut.sources if source.frames), None)
    colours = source_colours(info_of(lead)) if lead else Colours()
    if len(cut.sources) > 1:
        colours = colours.stated(cut.width, cut.height)
    sound, inputs = soundtracks(cut, frames), [source.path for source in cut.sources]
    with VideoWriter(
        path, *size, cut.clock.rate, sound=sound, colours=colours, timecode=timecode, inputs=inputs
    ) as out:
        for frame in Painter(cut, *size, colours).paint(frames):
            out.write(frame)
            progress(out.frames / len(frames), "Rendering")


def _untouched(cut: Cut) -> Iterator[Copy]:
    run = None
    for stretch in stretches(cut.video, range(cut.frames)):
        clip, at = stretch.clip, stretch.frames.start
        if stretch.outgoing or clip.edits or clip.frozen:
            continue
        if run and (run.at + run.frames, run.start + run.frames) == (at, clip.source_frame(at)):
            run = Copy(run.at, run.start, run.frames + len(stretch.frames))
            continue
        if run:
            yield run
        run = Copy(at, clip.source_frame(at), len(stretch.frames))
    if run:
        yield run
