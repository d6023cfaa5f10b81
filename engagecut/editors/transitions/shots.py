"""Finds the shots to join: whole clips and photos, the shots of one cut, or those of a timeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

from engagecut.editors.footage import measure_footage
from engagecut.editors.transitions.threads import in_threads
from engagecut.editors.transitions.timelines import Event, is_timeline, read_events
from engagecut.errors import EngagecutError
from engagecut.files import require_writable_name
from engagecut.media.images import is_image
from engagecut.media.probe import MediaInfo, probe
from engagecut.media.timecode import clock_of
from engagecut.progress import Progress, span

STILL_S = 4.0
_NOT_PICTURES = {".edl", ".otio", ".xml", ".json", ".txt", ".srt", ".vtt", ".xmp", ".wav", ".mp3", ".aif"}


@dataclass(frozen=True)
class Shot:
    path: Path
    info: MediaInfo | None
    """None for a photo."""
    frames: range
    length_s: float
    name: str
    between_cuts: bool = False
    """Whether the frames beyond it show other shots, and so are no handles."""


def gather(
    paths: Sequence[Path], split: bool, still_s: float, media: Path | None, progress: Progress
) -> list[Shot]:
    """With `split`, each video is taken as a cut, and gives its shots."""
    if not 0 < still_s <= 3600:
        raise EngagecutError("A photo's length must be above 0 and at most 3600 seconds.")
    for path in paths:
        require_writable_name(path)
    plain = [path for path in dict.fromkeys(paths) if is_image(path) or not (split or is_timeline(path))]
    opened = in_threads(
        lambda path: whole(path, still_s), plain, span(progress, 0, 0.01), "Opening the clips"
    )
    wholes = dict(zip(plain, opened, strict=True))
    shots: list[Shot] = []
    for done, path in enumerate(paths):
        step = span(progress, done / len(paths), (done + 1) / len(paths))
        if path in wholes:
            shots.append(wholes[path])
        elif is_timeline(path):
            shots += Library(media or path.parent).shots(path)[0]
        else:
            info = probe(path)
            clock, found = clock_of(info), measure_footage(info, step, sound=False).shots
            shots += [part(info, each, f"{path.name} {clock.timecode(each.start)}", True) for each in found]
    if len(shots) < 2:
        hint = "Add another clip" + ("" if split else ", or use --shots to work on the cuts inside this one")
        raise EngagecutError(f"A transition joins two clips or shots, and there is {len(shots)}. {hint}.")
    return shots


def whole(path: Path, still_s: float = STILL_S) -> Shot:
    if is_image(path):
        return Shot(path, None, range(0), still_s, path.name)
    info = probe(path)
    return part(info, range(info.require_video().frames), path.name)


def part(info: MediaInfo, frames: range, name: str, between_cuts: bool = False) -> Shot:
    return Shot(info.path, info, frames, float(len(frames) / info.require_video().rate), name, between_cuts)


class Library:
    """Finds timelines' media: where they say, or else by file name anywhere under `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._probe = cache(probe)

    def shots(self, timeline: Path) -> tuple[list[Shot], list[Event]]:
        events = read_events(timeline)
        paths = [self._find(event, timeline) for event in events]
        missing = [event.name or event.url for event, path in zip(events, paths, strict=True) if path is None]
        if names := [str(name) for name in dict.fromkeys(missing)]:
            more = f" and {len(names) - 3} more" if len(names) > 3 else ""
            raise EngagecutError(
                f"The media of {timeline.name} is missing: {', '.join(names[:3])}{more}. "
                f"Put it under {self._folder}, or name its folder with --media."
            )
        video = next((path for path in paths if path and not is_image(path)), None)
        if video and timeline.suffix.lower() == ".edl":
            # Only the media can tell at what rate an EDL's timecodes count.
            clock = clock_of(self._probe(video))
            events = read_events(timeline, float(clock.rate))
        return [self._shot(event, timeline) for event in events], events

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in sorted(self._folder.rglob("*.*")):
            if path.suffix.lower() not in _NOT_PICTURES:
                for name in (path.name, path.stem):
                    found.setdefault(name.casefold(), []).append(path)
        return found

    def _find(self, event: Event, timeline: Path) -> Path | None:
        url = event.url or ""
        stated = unquote(urlsplit(url).path) if url.startswith("file:") else url
        if stated and (timeline.parent / stated).is_file():
            return (timeline.parent / stated).resolve()
        for name in (PureWindowsPath(stated).name, event.name):
            found = self._by_name.get(name.casefold(), [])
            found = [path for path in found if path.is_relative_to(timeline.parent)] or found
            if len(found) > 1:
                raise EngagecutError(
                    f"{timeline.name} uses {name}, which could be {found[0]} or {found[1]}. "
                    "Keep each timeline in a folder with its own media."
                )
            if found:
                return found[0].resolve()
        return None

    def _shot(self, event: Event, timeline: Path) -> Shot:
        path = self._find(event, timeline)
        assert path is not None
        if is_image(path):
            return whole(path, event.length_s)
        info = self._probe(path)
        video = info.require_video()
        start = round(event.start_s * video.rate)
        stated = [] if event.origin_s is None else [round(event.origin_s * video.rate)]
        # Programs count from the file's timecode, or from zero.
        for origin in (*stated, clock_of(info).start, 0):
            if 0 <= start - origin < video.frames:
                end = min(video.frames, start - origin + max(1, round(event.length_s * video.rate)))
                return part(info, range(start - origin, end), path.name)
        raise EngagecutError(
            f"{timeline.name} uses a part of {path.name} that the file does not have. "
            "Give the media that it was edited with."
        )
