"""One user's practice pictures, choices and learnt taste, as the dashboard and the trainer use them."""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from sqlalchemy import Engine

from engagecut.accounts.users import user_named
from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.context.harmonise import harmonise
from engagecut.editors.grading.context.scenes import styled
from engagecut.editors.grading.context.surroundings import Surroundings, random_page, shots
from engagecut.editors.grading.context.taste import Choice, Question, Report, ask, load_report, load_taste
from engagecut.editors.grading.render import render
from engagecut.editors.grading.stills import some_pixels, stills
from engagecut.errors import EngagecutError, require_extra
from engagecut.media.images import load_image, save_image
from engagecut.progress import Progress, silent
from engagecut.settings import Settings
from engagecut.store import style_choices
from engagecut.store.database import open_database

MAX_PICTURES = 200
_PLACES = 8


@dataclass(frozen=True)
class Library:
    settings: Settings
    db: Engine
    user_id: str

    @property
    def folder(self) -> Path:
        return self.settings.folder("users", self.user_id) / "taste"

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("*.jpg"))

    def add(self, path: Path) -> None:
        """Keeps a small copy of an image, or of six frames of a video."""
        for photo in stills(path, 640, count=6):
            if len(self.names()) >= MAX_PICTURES:
                raise EngagecutError(f"You have {MAX_PICTURES} pictures, which is the limit. Start choosing.")
            name = hashlib.sha256(photo.rgb8.tobytes()).hexdigest()[:16]
            save_image(self.folder / f"{name}.jpg", photo.rgb, photo.alpha)

    def picture(self, name: str) -> Pixels:
        return load_image(self.folder / name).rgb

    def question(self, around: Surroundings | None = None, between_shots: bool = False) -> Question:
        """On this page, on any page, or between two of the other pictures."""
        rng, names = np.random.default_rng(), self.names()
        drawn = [rng.permutation(names)[: 3 if between_shots else 1].tolist() for _ in range(_PLACES)]
        pixels = self._pixels(name for group in drawn for name in group)
        places = [
            (
                name,
                shots([pixels[o] for o in others]) if others else around or random_page(rng),
                tuple(others),
            )
            for name, *others in drawn
        ]
        return ask(pixels, places, load_taste(self.folder) if self.report() else None, rng)

    def versions(self, question: Question) -> list[Pixels]:
        start = harmonise(_pixels_of(self.folder / question.picture), question.around)
        return [
            render(styled(start, settings), self.picture(question.picture)) for settings in question.settings
        ]

    def choose(self, question: Question, chosen: int) -> None:
        with self.db.begin() as connection:
            style_choices.add_choice(connection, self.user_id, question.model_dump(mode="json"), chosen)

    def undo(self) -> Question | None:
        """Takes back the last choice, and returns its question."""
        with self.db.begin() as connection:
            question = style_choices.remove_last(connection, self.user_id)
        return Question(**question) if question else None

    def choices(self) -> list[Choice]:
        with self.db.connect() as connection:
            return [
                (Question(**q), chosen) for q, chosen in style_choices.read_choices(connection, self.user_id)
            ]

    def report(self) -> Report | None:
        return load_report(self.folder)

    def train(self, progress: Progress = silent, out: Path | None = None) -> Report:
        require_extra("learn", "torch", "Learning a taste")
        from engagecut.editors.grading.context.train import train_taste

        return train_taste(self._pixels(self.names()), self.choices(), out or self.folder, progress)

    def forget(self) -> None:
        with self.db.begin() as connection:
            style_choices.remove_all(connection, self.user_id)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _pixels(self, names: Iterable[str]) -> dict[str, Pixels]:
        return {name: _pixels_of(self.folder / name) for name in names}


def library_of(settings: Settings, user_name: str) -> Library:
    db = open_database(settings)
    with db.connect() as connection:
        return Library(settings, db, user_named(connection, user_name).id)


@lru_cache(maxsize=2 * MAX_PICTURES)  # A file is named after its content, so it never changes.
def _pixels_of(path: Path) -> Pixels:
    return some_pixels([load_image(path, 256)])
