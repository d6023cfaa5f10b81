"""Each sample, marked as version 2, is refused in words that say so, and stays as it was."""

import re
import sqlite3
import zipfile
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
import torch

import engagecut
from engagecut.accounts.erasure_list import read_erased
from engagecut.accounts.restore import restore
from engagecut.accounts.users import user_named
from engagecut.editors.grading.recipe import load_recipe
from engagecut.editors.project import load_project
from engagecut.editors.screening.measurements import load_footage
from engagecut.editors.transitions.learned.model import Model
from engagecut.editors.transitions.style import read_style
from engagecut.errors import EngagecutError
from engagecut.media.images import save_image
from engagecut.models.learned.labels import read_examples
from engagecut.models.learned.runner import Learned
from engagecut.records import Options
from engagecut.settings import Settings
from engagecut.store.database import open_database
from engagecut.store.screenings import list_screenings
from engagecut.store.transcripts import read_words
from engagecut.streaming.audience.files import read_audience
from engagecut.streaming.kafka.intake import take_in
from engagecut.streaming.kafka.spool import Spool
from tests.formats.inputs import ENDED_CALL, picture

NEWER = "was written by a newer engagecut. Upgrade"


def raised(text):
    """With its other fields changed too, as a new version's would be."""
    return re.sub(r'"version": ?1,(\s*)"(\w+)"', r'"version":2,\1"new_\2"', text)


def in_json(path):
    path.write_text(raised(path.read_text("utf-8")), "utf-8")


def in_column(path):
    path.write_text(path.read_text("utf-8").replace(",1\n", ",2\n"), "utf-8")


def in_onnx(path):
    model = onnx.load(path)
    for entry in model.metadata_props:
        entry.value = "2" if entry.value == "1" else raised(entry.value)
    onnx.save(model, path)


def in_torch(path):
    torch.save({**torch.load(path), "version": 2}, path)


def in_spool(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version=2")


def in_backup(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, raised(content.decode()) if name == "backup.json" else content)


def photo(path):
    save_image(path.parent / "photo.png", picture(0))
    return path.parent / "photo.png"


def styled(path):
    engagecut.context_grade(photo(path), taste=path.parent)


@pytest.mark.parametrize(
    ("name", "mark", "open_it"),
    [
        ("backup.zip", in_backup, lambda path: restore(Settings(data_dir=path.parent / "data"), path)),
        ("erasures.jsonl", in_json, read_erased),
        ("spool.db", in_spool, lambda path: Spool(path, 100)),
        ("project/project.json", in_json, lambda path: load_project(path.parent)),
        ("seconds.csv", in_column, lambda path: read_audience([path], 72)),
        ("labels.csv", in_column, lambda path: read_examples(path, Settings(), Options())),
        ("recipe.json", in_json, load_recipe),
        ("style.json", in_json, read_style),
        ("move.json", in_json, engagecut.read_camera_move),
        ("estimator.onnx", in_onnx, Learned),
        ("reverse.onnx", in_onnx, lambda path: engagecut.reverse_grade(*[photo(path)] * 2, weights=path)),
        ("taste/taste.json", in_json, styled),
        ("taste/policy.onnx", in_onnx, styled),
        ("transitions.pt", in_torch, Model.load),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file(samples, name, mark, open_it):
    mark(samples / name)
    content = (samples / name).read_bytes()
    with pytest.raises(EngagecutError, match=NEWER):
        open_it(samples / name)
    assert (samples / name).read_bytes() == content


def test_a_database(stored):
    with closing(sqlite3.connect(stored.data_dir / "engagecut.db")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(EngagecutError, match=NEWER):
        open_database(stored)


def test_a_transcript(stored):
    path = stored.folder("sessions", ENDED_CALL) / "transcript.jsonl"
    path.write_text(path.read_text("utf-8").replace('"version":1', '"version":2'), "utf-8")
    with pytest.raises(EngagecutError, match=NEWER):
        read_words(stored, ENDED_CALL)


def test_a_screenings_measurements(stored):
    with open_database(stored).connect() as connection:
        (screening,) = list_screenings(connection, user_named(connection, "sample").id)
    np.savez(stored.folder("screenings", screening.id) / "footage.npz", version=2)
    with pytest.raises(EngagecutError, match=NEWER):
        load_footage(stored, screening)


def test_an_event_becomes_a_dead_letter_that_names_its_version(stored, samples):
    with closing(Spool(samples / "spool.db", 100)) as spool:
        (message,) = spool.oldest(1).values()
    event, sent = raised(message.value.decode()).encode(), []
    take_in(open_database(stored), SimpleNamespace(send=sent.extend), [event])
    assert [(each.topic, each.value) for each in sent] == [("dead-letters", event)]
    assert "version" in sent[0].problem
