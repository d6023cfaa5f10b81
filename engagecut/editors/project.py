"""The folder that `suggest` writes and `export` reads: the suggestions, and which video they are about."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from engagecut.editors.contract import Suggestion
from engagecut.editors.spans import shots_ending_at
from engagecut.editors.subtitles import Subtitles, read_subtitles
from engagecut.editors.thumbnails import thumbnails_of, write_thumbnails
from engagecut.errors import EngagecutError
from engagecut.files import output_file, output_folder
from engagecut.media.probe import MediaInfo, probe
from engagecut.records import Record
from engagecut.versions import refuse_newer_record

T = TypeVar("T")
MAX_JSON_BYTES = 50_000_000
_BLOCKS, _BLOCK_BYTES = 256, 128 * 1024
_SUGGESTIONS = TypeAdapter(list[Suggestion])


class _Manifest(Record):
    version: Literal[1] = 1
    source: str
    relative_source: str
    """Finds the video again when it has been moved together with the folder."""
    fingerprint: str
    subtitles: tuple[Subtitles, ...] = ()
    shot_ends: tuple[int, ...] = ()


@dataclass(frozen=True)
class Project:
    folder: Path
    media: MediaInfo
    suggestions: list[Suggestion]
    subtitles: tuple[Subtitles, ...]
    shots: tuple[range, ...]
    """Empty where the video was not measured."""


def fingerprint(path: Path) -> str:
    """A hash of the whole file up to 32 MB, and beyond that of its size and 256 stretches across it."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for block in range(_BLOCKS):
            file.seek(max(0, size - _BLOCK_BYTES) * block // (_BLOCKS - 1))
            digest.update(file.read(_BLOCK_BYTES))
    return digest.hexdigest()


def save_project(
    folder: Path,
    info: MediaInfo,
    suggestions: Sequence[Suggestion],
    subtitles: Sequence[Path] = (),
    shots: Sequence[range] = (),
) -> None:
    source = info.path.resolve()
    same_drive = source.anchor == folder.resolve().anchor
    manifest = _Manifest(
        source=str(source),
        relative_source=os.path.relpath(source, folder.resolve()) if same_drive else source.name,
        fingerprint=fingerprint(source),
        subtitles=tuple(read_subtitles(path) for path in subtitles),
        shot_ends=tuple(shot.stop for shot in shots),
    )
    with output_folder(folder, [source, *subtitles]) as scratch:
        (scratch / "project.json").write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        save_suggestions(scratch, suggestions)
        write_thumbnails(info, thumbnails_of(suggestions), scratch)


def save_suggestions(folder: Path, suggestions: Sequence[Suggestion]) -> None:
    with output_file(folder / "suggestions.json") as scratch:
        scratch.write_bytes(_SUGGESTIONS.dump_json(list(suggestions), indent=2))


def load_project(folder: Path, source: Path | None = None) -> Project:
    """`source` says where the video is now, if it has been moved."""
    manifest = _read(folder / "project.json", TypeAdapter(_Manifest))
    suggestions = _read(folder / "suggestions.json", _SUGGESTIONS)
    for name, count in Counter(suggestion.id for suggestion in suggestions).most_common(1):
        if count > 1:
            raise EngagecutError(f"suggestions.json has the id {name} {count} times. Give each its own.")
    places = [source] if source else [Path(manifest.source), folder / manifest.relative_source]
    found = [place for place in places if place.is_file()]
    if not found:
        raise EngagecutError(f"The video {places[0]} is not there. Put it back, or name it with --source.")
    for place in found:
        if fingerprint(place) == manifest.fingerprint:
            shots = shots_ending_at(manifest.shot_ends)
            return Project(folder, probe(place.resolve()), suggestions, manifest.subtitles, shots)
    raise EngagecutError(
        f"{found[0]} has changed since it was analysed, so the suggestions may not fit its frames. "
        "Put the original back, or run `engagecut suggest` again."
    )


def _read(path: Path, shape: TypeAdapter[T]) -> T:
    if not path.is_file():
        raise EngagecutError(
            f"{path.parent} has no {path.name}. Name a folder that `engagecut suggest` wrote."
        )
    if path.stat().st_size > MAX_JSON_BYTES:
        raise EngagecutError(f"{path} is larger than the limit of 50 MB. Run `engagecut suggest` again.")
    try:
        return shape.validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        refuse_newer_record(error, path)
        first = error.errors()[0]
        place = "".join(
            f"entry {part + 1}: " if isinstance(part, int) else f"{part}: " for part in first["loc"]
        )
        raise EngagecutError(
            f"{path} cannot be read ({place}{first['msg']}). Mend it, or run `engagecut suggest` again."
        ) from None
