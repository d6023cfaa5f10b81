"""Runs a recording through the estimator."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engagecut.errors import EngagecutError
from engagecut.media.picture import Picture
from engagecut.media.probe import MediaInfo, probe
from engagecut.media.reader import Reader
from engagecut.models.estimator import SAMPLE_FPS, Estimator, Models
from engagecut.models.survey import Pick, introduce, survey_faces
from engagecut.models.table import seconds_table
from engagecut.models.voice.sides import Sides, choose_sides
from engagecut.progress import Progress, silent
from engagecut.records import Options, Second, Status, Word
from engagecut.settings import Settings, load_settings

if TYPE_CHECKING:
    import pandas as pd

_INTERLEAVE_S = 3
"""How far a file's pictures and sound may lie apart."""
_SHORTEST_LAST_SECOND_S = 0.25


@dataclass(frozen=True)
class Analysis:
    seconds: list[Second]
    words: list[Word]
    notes: list[str]
    """What a reader should know, such as where a truncated file ended."""


def analyze(
    path: str | Path,
    *,
    affect: bool = False,
    gaze: bool = True,
    voice: bool = True,
    words: bool = False,
    face: int | None = None,
    participant: str | None = None,
    fps: float = SAMPLE_FPS,
    progress: Progress = silent,
    **settings: Any,
) -> "pd.DataFrame":
    """One row a second, as in seconds.csv, with the analysis's notes in `.attrs["notes"]`.

    The arguments are the options of `engagecut analyze`; `settings` takes `models`, `pack` and `estimator`.
    """
    loaded = load_settings(**settings)
    options = Options(affect=affect, gaze=gaze, voice=voice, words=words)
    pick = numbered_face(path, loaded, face)
    analysis = analyze_seconds(path, loaded, options, pick, participant, progress, fps)
    table = seconds_table(analysis.seconds)
    table.attrs["notes"] = analysis.notes
    return table


def numbered_face(path: str | Path, settings: Settings, number: int | None) -> Pick | None:
    """The face that `engagecut faces` shows under this number."""
    if number is None:
        return None
    probe(path).require_video()
    candidates = survey_faces(path, settings)
    if not 1 <= number <= len(candidates):
        raise EngagecutError(
            f"There is no face {number} in {Path(path).name}, which shows {len(candidates)}. "
            "`engagecut faces` shows them with their numbers."
        )
    return candidates[number - 1].pick


def analyze_seconds(
    path: str | Path,
    settings: Settings,
    options: Options,
    pick: Pick | None = None,
    participant: str | None = None,
    progress: Progress = silent,
    sample_fps: float = SAMPLE_FPS,
    video: bool = True,
) -> Analysis:
    """`pick` names the participant's face, and `participant` their track or channel.

    Without `video` the picture is ignored, for a call in which only somebody else is on camera.
    """
    if not options.voice and (options.words or participant):
        raise EngagecutError("--words and --participant need the sound. Leave them out, or --no-voice.")
    info = probe(path) if video else replace(probe(path), video=None)
    sides = choose_sides(info, participant) if options.voice else Sides(())
    models = Models(settings, threads=1, warm=False)
    estimator = Estimator(models, options, live=False, video=bool(info.video), sample_fps=sample_fps)
    if pick and video:
        introduce(estimator.follower, info, pick)
    reader = Reader(info, tracks=sides.tracks, decoder_options=_decoder_options(info, sample_fps))
    seconds: list[Second] = []
    for ready in _feed(reader, sides, estimator):
        while len(seconds) < ready:
            seconds.append(estimator.close(len(seconds)))
            for revised in estimator.revised():
                seconds[revised.second] = revised
            progress(min(1, len(seconds) / max(1, info.duration_s)), "Measuring")
    for revised in estimator.finish():
        seconds[revised.second] = revised
    for first_s, last_s in estimator.follower.posters_s:
        during = slice(int(first_s), int(last_s) + 1)
        seconds[during] = map(_without_face, seconds[during])
    notes = [*sides.notes, *_notes(reader, estimator, seconds, pick)]
    return Analysis(seconds, estimator.new_words(), notes)


def _without_face(second: Second) -> Second:
    """A live call cannot take back what it scored on a poster, but a recording can."""
    if second.status not in (Status.OK, Status.FROZEN):
        return second
    kept = second.model_dump(include={"second", "speech", "sampled_fps", "model"})
    return Second(status=Status.NO_FACE, **kept)


def _decoder_options(info: MediaInfo, sample_fps: float) -> dict[str, str]:
    options = {}
    if info.video and info.video.rate >= 1.9 * sample_fps:
        options["skip_frame"] = "noref"  # Every other frame would be dropped anyway.
    if info.video and info.video.width * info.video.height <= 1280 * 720:
        options["threads"] = "1"  # Small frames decode quickly enough, and threads cost a tenth more.
    return options


def _feed(reader: Reader, sides: Sides, estimator: Estimator) -> Iterator[int]:
    """Yields the number of seconds for which everything has come in."""
    clocks_s: dict[int | None, float] = dict.fromkeys(sides.tracks, 0.0)
    if reader.info.video:
        clocks_s[None] = 0.0
    for item in reader.ahead():
        if isinstance(item, Picture):
            clocks_s[None] = item.time_s
            if estimator.wants(item.time_s):
                estimator.see(item)
        else:
            clocks_s[item.track] = item.end_s
            for part, side in sides.split(item):
                estimator.hear(part, side)
        yield int(max(min(clocks_s.values()), item.time_s - _INTERLEAVE_S))
    yield max(1, math.ceil(reader.ended_s - _SHORTEST_LAST_SECOND_S))


def _notes(reader: Reader, estimator: Estimator, seconds: list[Second], pick: Pick | None) -> Iterator[str]:
    name, follower = reader.info.path.name, estimator.follower
    if reader.truncated:
        yield (
            f"{name} is truncated: it ended at {reader.ended_s:.1f} s of {reader.info.stated_s:.1f} s, "
            "and was analysed that far."
        )
    if follower.posters_s:
        yield f"A face in {name} never moved or blinked. It was taken for a picture, and is not scored."
    elif follower.never_moved and any(second.status == Status.OK for second in seconds):
        yield f"The face in {name} never moved or blinked. Check that it is a person, and not a picture."
    if follower.several and not pick:
        which = "largest that moved" if follower.posters_s else "largest at the start"
        changes = f" The followed face changed {follower.changes} time(s)." if follower.changes else ""
        yield (
            f"{name} shows several faces, and the {which} was followed.{changes} "
            "To choose the participant, run `engagecut faces` and give their number to --face."
        )
    if reader.info.video and not follower.posters_s and all(second.score is None for second in seconds):
        frozen = any(second.status == Status.FROZEN and second.sampled_fps for second in seconds)
        yield f"{name} has no score: {'its picture never changes' if frozen else 'no face was found'}."
