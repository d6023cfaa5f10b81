"""Writes a timeline in the format that a file's name asks for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import opentimelineio as otio

from engagecut.editors.effects import native_of
from engagecut.editors.export.edl import write_edl
from engagecut.editors.export.fcpxml import write_fcpxml
from engagecut.editors.export.losses import edits_file, write_losses
from engagecut.editors.export.motion import Natives
from engagecut.editors.export.premiere import write_premiere
from engagecut.editors.timeline.document import from_timeline, to_timeline
from engagecut.editors.timeline.model import Cut
from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.progress import Progress, silent

FORMATS = {
    ".mp4": "Finished video (.mp4)",
    ".xml": "Premiere Pro or DaVinci Resolve (.xml)",
    ".fcpxml": "Final Cut Pro (.fcpxml)",
    ".edl": "Avid and others (.edl)",
    ".otio": "OpenTimelineIO (.otio)",
}
SUFFIXES = tuple(FORMATS)


@dataclass(frozen=True)
class Exported:
    path: Path
    frames: int
    side_files: tuple[Path, ...]
    notes: tuple[str, ...]
    """What was left out or changed, and what the format could not carry. Show them to the user."""


def require_format(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise EngagecutError(
            f"{path.name} names no format that we export. End it in one of {', '.join(SUFFIXES)}."
        )


def write_timeline(
    timeline: otio.schema.Timeline,
    path: Path,
    progress: Progress = silent,
    beside: Mapping[str, str] | None = None,
    inputs: Iterable[Path] = (),
    links: Mapping[Path, str] | None = None,
) -> Exported:
    """`beside` has the names and texts of more files. All arrive together or not at all.

    `links` says where the editing program will find a source, if it runs on another machine.
    """
    require_format(path)
    cut = from_timeline(timeline)
    with output_file(path, [*inputs, *(source.path for source in cut.sources)]) as scratch:
        if path.suffix.lower() == ".mp4":
            from engagecut.editors.render.video import render  # A timeline needs none of its imports.

            notes = render(cut, scratch, progress)
        else:
            notes = _write_text(_relinked(cut, links) if links else cut, scratch)
        for name, text in (beside or {}).items():
            scratch.with_name(name).write_text(text, encoding="utf-8")
        side_files = sorted(path.with_name(made.name) for made in scratch.parent.iterdir() if made != scratch)
    ours = re.compile(rf"{re.escape(path.name)}\.(edits|\w+-\d+)\.\w+|{re.escape(path.stem)}\.retimed.+")
    earlier = {each for each in path.parent.iterdir() if ours.fullmatch(each.name)} - {*side_files}
    notes += [f"{each.name} is from an earlier export, and may not fit this one." for each in sorted(earlier)]
    progress(1, "Done")
    return Exported(path, cut.frames, tuple(side_files), (*cut.notes, *notes))


def _relinked(cut: Cut, links: Mapping[Path, str]) -> Cut:
    # Windows puts quotes around a copied path.
    places = {path.resolve(): link.strip().strip('"') for path, link in links.items()}
    moved = {source: replace(source, link=places.get(source.path, "")) for source in cut.sources}
    video, *audio = (
        tuple(replace(clip, source=clip.source and moved[clip.source]) for clip in track)
        for track in (cut.video, *cut.audio)
    )
    name = cut.name.replace(cut.sources[0].path.stem, moved[cut.sources[0]].linked.stem, 1)
    return replace(cut, name=name, video=video, audio=tuple(audio))


def _write_text(cut: Cut, path: Path) -> list[str]:
    natives = {edit: native_of(edit, cut.width, cut.height) for edit in cut.edits}
    losses = write_losses(cut, natives, path)
    cut = replace(cut, markers=(*cut.markers, *(loss.marker for loss in losses)))
    writers = {".otio": _write_otio, ".edl": write_edl, ".xml": write_premiere, ".fcpxml": write_fcpxml}
    text, notes = writers[path.suffix.lower()](cut, natives)
    path.write_text(text, encoding="utf-8")
    notes += [f"{cut.clock.timecode(loss.at)}: {loss.text}" for loss in losses]
    if losses:
        notes.append(f"Each such place has a red marker, and its values are in {edits_file(path).name}.")
    if cut.clock.rate.denominator not in (1, 1001):
        notes.append(
            f"Editing programs have no rate of {float(cut.clock.rate):.3f} frames a second, so cuts may land "
            "elsewhere in them. Export an .mp4, or convert the video to a usual rate first."
        )
    return notes


def _write_otio(cut: Cut, natives: Natives) -> tuple[str, list[str]]:
    timeline = to_timeline(cut)
    for item, clip in zip(timeline.video_tracks()[0].find_clips(), cut.video, strict=True):
        for edit in clip.edits:
            if cdl := natives[edit].cdl:
                sop = {"slope": list(cdl.slope), "offset": list(cdl.offset), "power": list(cdl.power)}
                item.metadata["cdl"] = {"asc_sop": sop, "asc_sat": cdl.saturation}
    return otio.core.serialize_json_to_string(timeline), []
