"""Starts screenings, and the work that each needs."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from sqlalchemy import Connection, Engine

from engagecut.editors.contract import Proposal
from engagecut.editors.screening.layout import SOURCE, SUBTITLES, source_of
from engagecut.editors.subtitles import read_subtitles
from engagecut.editors.timeline.combine import combine
from engagecut.jobs.queue import submit
from engagecut.media.probe import probe
from engagecut.settings import Settings
from engagecut.store.screenings import Screening, create_screening
from engagecut.store.text import MAX_NAME_CHARACTERS
from engagecut.store.uploads import Upload, take_upload


def start_screening(
    db: Engine,
    settings: Settings,
    owner_id: str,
    title: str,
    video: Upload,
    subtitles: Sequence[Upload] = (),
    recut_of: Screening | None = None,
) -> Screening:
    """Refuses what is not a video, or not subtitles, before anything is stored."""
    probe(video.path).require_video()
    for each in subtitles:
        read_subtitles(each.path)
    with db.begin() as connection:
        screening = create_screening(
            connection,
            owner_id,
            title.strip() or video.path.stem,
            f"{SOURCE}/{video.name}",
            recut_of=recut_of and recut_of.id,
        )
        take_upload(connection, video, source_of(settings, screening))
        for each in subtitles:
            take_upload(connection, each, settings.folder("screenings", screening.id) / SUBTITLES / each.name)
        prepare(connection, screening)
    return screening


def start_second_screening(
    db: Engine, settings: Settings, first: Screening, edits: Sequence[Proposal]
) -> Screening:
    """Screens the cut that these edits make, and remembers which material the two cuts share."""
    shared = [astuple(each) for each in combine(probe(source_of(settings, first)), edits).shared]
    title, name = (
        f"{first.title[: MAX_NAME_CHARACTERS - 10]} (new cut)",
        f"{Path(first.source).stem[:40]}-recut.mp4",
    )
    with db.begin() as connection:
        second = create_screening(
            connection, first.owner_id, title, f"{SOURCE}/{name}", recut_of=first.id, recut_shared=shared
        )
        prepare(connection, second, [edit.model_dump(mode="json") for edit in edits])
    return second


def prepare(connection: Connection, screening: Screening, edits: Sequence[object] = ()) -> str:
    params = {"edits": list(edits)}
    return submit(
        connection,
        screening.owner_id,
        "screening_prepare",
        params,
        screening_id=screening.id,
        key=screening.id,
    )
