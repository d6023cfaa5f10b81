"""Exports the accepted suggestions of a project folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engagecut.editors.contract import Proposal, Suggestion
from engagecut.editors.export.files import Exported, require_format, write_timeline
from engagecut.editors.project import Project, load_project
from engagecut.editors.subtitles import Subtitles, cue_starts_s, read_subtitles, retime
from engagecut.editors.timeline.build import build_timeline
from engagecut.editors.timeline.combine import combine, without_clashes
from engagecut.errors import EngagecutError
from engagecut.files import require_writable_name
from engagecut.media.probe import MediaInfo
from engagecut.progress import Progress, silent


def export(
    folder: str | Path,
    accept: str | Sequence[str],
    to: str | Path,
    *,
    subtitles: Sequence[str | Path] = (),
    source: str | Path | None = None,
    media_path: str | None = None,
    progress: Progress = silent,
) -> Exported:
    """Writes the cut with the accepted suggestions as .otio, .edl, .xml, .fcpxml or .mp4.

    `accept` is "all", "none", or ids in a list or between commas. `subtitles` are retimed along with those
    given to `suggest`, and `source` says where the video is if it has been moved. `media_path` is what
    a timeline points to, for an editing program on another machine.
    """
    to, paths = Path(to), [Path(path) for path in subtitles]
    require_format(to)
    if source:
        require_writable_name(Path(source))
    project = load_project(Path(folder), Path(source) if source else None)
    accepted, notes = _accepted(project, accept)
    done = export_edits(project.media, accepted, to, [*project.subtitles, *paths], progress, media_path)
    return replace(done, notes=(*notes, *done.notes))


def export_edits(
    info: MediaInfo,
    accepted: Sequence[Proposal],
    to: Path,
    subtitles: Sequence[Path | Subtitles] = (),
    progress: Progress = silent,
    media_path: str | None = None,
) -> Exported:
    """The same for edits that are in no folder, such as those that an editor has adjusted."""
    inputs = [each for each in subtitles if isinstance(each, Path)]
    texts = dict.fromkeys(read_subtitles(each) if isinstance(each, Path) else each for each in subtitles)
    kept_s = [(piece.first_s, piece.first_s + piece.length_s) for piece in combine(info, accepted).shared]
    beside: dict[str, str] = {}
    notes, video = [], info.require_video()
    for count, each in enumerate(texts, 1):
        starts_s = cue_starts_s(each)
        if late := sum(start_s >= video.frames / video.rate for start_s in starts_s):
            notes.append(
                f"{late} of the {len(starts_s)} subtitles in {each.name} start after the video's end, "
                "and are left out. Their times must count from zero, not from the start timecode."
            )
        if late == len(starts_s):
            continue
        # Never plain NAME.srt, which may well be the user's own.
        ending = f".{Path(each.name).name}" if len(texts) > 1 else Path(each.name).suffix.lower()
        twin = f"-{count}" if f"{to.stem}.retimed{ending}" in beside else ""
        beside[f"{to.stem}.retimed{twin}{ending}"] = retime(each, kept_s)
    links = {info.path: media_path} if media_path else None
    done = write_timeline(build_timeline(info, accepted), to, progress, beside, inputs, links)
    return replace(done, notes=(*done.notes, *notes))


def _accepted(project: Project, accept: str | Sequence[str]) -> tuple[list[Suggestion], list[str]]:
    ids = [
        name for each in (accept.split(",") if isinstance(accept, str) else accept) if (name := each.strip())
    ]
    word = ",".join(ids).lower()
    if word == "all":
        return without_clashes(project.media, project.suggestions)
    if word == "none":
        return [], []
    if not ids and isinstance(accept, str):
        raise EngagecutError("Nothing was named to accept. Give all, none, or ids with commas between them.")
    known = {suggestion.id: suggestion for suggestion in project.suggestions}
    if unknown := [name for name in ids if name not in known]:
        listed = ", ".join(list(known)[:20]) + (" and more" if len(known) > 20 else "")
        remedy = f"Choose from {listed}, or give all or none." if known else "It has none: give none."
        raise EngagecutError(
            f"{project.folder / 'suggestions.json'} has no suggestion {', '.join(unknown)}. {remedy}"
        )
    return [known[name] for name in ids], []
