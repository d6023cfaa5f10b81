"""What a screening's folder holds."""

from pathlib import Path

from engagecut.settings import Settings
from engagecut.store.screenings import Screening

SOURCE, SUBTITLES = "source", "subtitles"
"""Folders, so that the editor's files keep their names: a timeline finds its video by name."""
FOOTAGE, PLAYABLE, STRIP = "footage.npz", "playable.mp4", "thumbnails.jpg"
THUMBNAILS = 120
"""Evenly spaced, side by side in `STRIP`."""


def source_of(settings: Settings, screening: Screening) -> Path:
    return settings.folder("screenings", screening.id) / screening.source


def subtitles_of(settings: Settings, screening: Screening) -> list[Path]:
    return sorted((settings.folder("screenings", screening.id) / SUBTITLES).glob("*"))
