"""Keeps what was measured of a screening's cut, so that the cut is decoded only once."""

from dataclasses import fields

import numpy as np

from engagecut.editors.contract import Footage
from engagecut.editors.screening.layout import FOOTAGE, source_of
from engagecut.editors.spans import shots_ending_at
from engagecut.files import output_file
from engagecut.media.probe import probe
from engagecut.settings import Settings
from engagecut.store.screenings import Screening
from engagecut.versions import refuse_newer

_ARRAYS = [field.name for field in fields(Footage) if field.name not in ("media", "shots", "folder")]
_VERSION = 1


def save_footage(settings: Settings, screening: Screening, footage: Footage) -> None:
    arrays = {name: array for name in _ARRAYS if (array := getattr(footage, name)) is not None}
    with output_file(settings.folder("screenings", screening.id) / FOOTAGE) as scratch:
        np.savez(scratch, version=_VERSION, ends=[shot.stop for shot in footage.shots], **arrays)


def load_footage(settings: Settings, screening: Screening) -> Footage:
    folder = settings.folder("screenings", screening.id)
    with np.load(folder / FOOTAGE) as stored:
        refuse_newer(stored["version"].item(), "What was measured of this video", _VERSION)
        shots = shots_ending_at(stored["ends"].tolist())
        arrays = {name: stored.get(name) for name in _ARRAYS}
    return Footage(probe(source_of(settings, screening)), shots, **arrays, folder=folder)
