"""Edited videos to learn from: AutoTransition's layout, or an editor's own timelines."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from scipy.cluster.hierarchy import DisjointSet

from engagecut.editors.transitions.catalog import CATALOG, CUT
from engagecut.editors.transitions.ends import THUMBNAIL, Reading
from engagecut.editors.transitions.learned.networks import TRANSITION_FRAMES
from engagecut.editors.transitions.reading import read_shots
from engagecut.editors.transitions.shots import Library, Shot, part
from engagecut.editors.transitions.timelines import is_timeline
from engagecut.errors import EngagecutError
from engagecut.media.probe import MediaInfo, probe
from engagecut.media.reader import read_frames
from engagecut.progress import Progress, span

HELD_OUT = 0.2
MIN_VIDEOS = 5


@dataclass
class Video:
    shots: list[Shot]
    joins: list[tuple[str, float]]
    """Each one's transition and seconds."""
    style: str | None
    held_out: bool = False
    frames: list[NDArray[np.uint8]] | None = None
    """Each join as it was rendered, where the corpus has that."""
    readings: list[Reading] = field(default_factory=list)


class _Mark(BaseModel):
    name: str
    start: float
    end: float


class _Template(BaseModel):
    transition: list[_Mark]
    style: str | None = None


class _Annotations(BaseModel):
    templates: dict[str, dict[str, _Template]]


def read_corpus(
    source: Path, media: Path | None, styles: set[str], progress: Progress
) -> tuple[list[Video], list[str]]:
    """The videos, some of them held out, and notes on what was left out."""
    notes: list[str] = []
    if source.is_dir() and not (source / "template_download").is_dir():
        videos = list(_timelines(source, Library(media or source), styles, span(progress, 0, 0.4)))
    else:
        videos = list(_auto_transition(source, media, notes, span(progress, 0, 0.4)))
    if len(videos) < MIN_VIDEOS:
        raise EngagecutError(
            f"{source} holds {len(videos)} edited videos, and training needs at least {MIN_VIDEOS}. Give a "
            "folder of OTIO, EDL or XML timelines. To learn from fewer, use `engagecut styles add`."
        )
    if len({video.held_out for video in videos}) == 1:
        notes += _hold_out(videos)
    readings = iter(read_shots([shot for video in videos for shot in video.shots], span(progress, 0.4, 1)))
    for video in videos:
        video.readings = [next(readings) for _ in video.shots]
    return videos, notes


def _timelines(folder: Path, library: Library, styles: set[str], progress: Progress) -> Iterator[Video]:
    """A timeline inside a folder that has a style's name counts as that style."""
    paths = [path for path in sorted(folder.rglob("*")) if is_timeline(path) and not _is_sidecar(path)]
    for done, path in enumerate(paths):
        progress(done / len(paths), "Reading the timelines")
        shots, events = library.shots(path)
        style = next((name for name in path.relative_to(folder).parts if name in styles), None)
        if len(shots) > 1:
            yield Video(shots, [(event.transition, event.transition_s) for event in events[1:]], style)


def _is_sidecar(path: Path) -> bool:
    """Cameras write XML beside their clips, and macOS writes ._ files."""
    if path.name.startswith(".") or path.is_dir():
        return True
    with path.open("rb") as file:
        return path.suffix.lower() == ".xml" and b"<xmeml" not in file.read(4096)


def _auto_transition(
    source: Path, media: Path | None, notes: list[str], progress: Progress
) -> Iterator[Video]:
    path = (
        max(source.glob("*.json"), key=lambda each: each.stat().st_size, default=source)
        if source.is_dir()
        else source
    )
    try:
        splits = _Annotations.model_validate_json(path.read_bytes()).templates
    except (OSError, ValidationError):
        raise EngagecutError(
            f"{source} is neither a folder of timelines nor AutoTransition's annotations, a JSON file of "
            '{"templates": {"train": {ID: {"transition": [{"name", "start", "end"}]}}}}.'
        ) from None
    folder = media or path.parent / "template_download"
    templates = [(split, key, template) for split, each in splits.items() for key, template in each.items()]
    missing = unusable = 0
    for done, (split, key, template) in enumerate(templates):
        progress(done / len(templates), "Reading the videos")
        file = min((folder / key).glob("*.mp4"), default=None)
        video = _rendered(probe(file), template, split == "test") if file else None
        missing += file is None
        unusable += file is not None and video is None
        if video:
            yield video
    if missing == len(templates):
        raise EngagecutError(
            f"The videos of {path.name} are missing from {folder}. Name their folder with --media."
        )
    notes += [f"Left out {missing} videos that are missing from {folder}."] * bool(missing)
    notes += [f"Left out {unusable} videos that start with an unknown or misplaced transition."] * bool(
        unusable
    )


def _rendered(info: MediaInfo, template: _Template, held_out: bool) -> Video | None:
    """The video up to its first transition that is unknown, or that leaves no clip."""
    video = info.require_video()
    marks = sorted(template.transition, key=lambda mark: mark.start)
    spans = [range(*(round(ms * video.rate / 1000) for ms in (mark.start, mark.end))) for mark in marks]
    starts, stops = [0, *(each.stop for each in spans)], [*(each.start for each in spans), video.frames]
    clips = [range(start, min(stop, video.frames)) for start, stop in zip(starts, stops, strict=True)]
    joins, frames = [], []
    for mark, before, after in zip(marks, clips, clips[1:], strict=False):
        name = CUT if mark.name == "direct_cut" else mark.name
        if name not in CATALOG or not before or not after or after.start < before.stop:
            break
        joins.append((name, (mark.end - mark.start) / 1000))
        numbers = np.rint(np.linspace(before.stop - 1, after.start, TRANSITION_FRAMES + 2)).astype(int)
        pictures = read_frames(info, before.stop - 1, after.start + 1)
        grey = {each.index: each.gray(2 * THUMBNAIL[0]) for each in pictures if each.index in numbers}
        frames.append(
            np.array([cv2.resize(grey[n], THUMBNAIL, interpolation=cv2.INTER_AREA) for n in numbers])
        )
    shots = [part(info, clip, info.path.name) for clip in clips[: len(joins) + 1]]
    return Video(shots, joins, template.style, held_out, frames) if joins else None


def _hold_out(videos: list[Video]) -> list[str]:
    """Videos that share a media file stay on one side, so that the held-out footage is unseen."""
    linked = DisjointSet(range(len(videos)))
    first_user: dict[Path, int] = {}
    for number, video in enumerate(videos):
        video.held_out = False
        for shot in video.shots:
            linked.merge(number, first_user.setdefault(shot.path, number))
    groups = [group for group in linked.subsets() if len(group) <= len(videos) / 2]
    shared = not groups
    groups = groups or [{number} for number in range(len(videos))]
    count = 0
    for index in np.random.default_rng(0).permutation(len(groups)):
        if count < HELD_OUT * len(videos):
            count += len(groups[index])
            for number in groups[index]:
                videos[number].held_out = True
    return ["All the timelines share media, so the held-out figures may flatter the model."] * shared
