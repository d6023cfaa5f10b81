"""A disk that really is full, and Ctrl-C during a render."""

import os
import signal
import subprocess
from contextlib import suppress

import pytest

import engagecut
from engagecut.accounts.users import create_user
from engagecut.editors.contract import Suggestion
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.project import save_project
from engagecut.errors import EngagecutError
from engagecut.media.probe import probe
from engagecut.records import Side, Word
from engagecut.settings import Settings
from engagecut.store.database import disk_is_full, open_database
from engagecut.store.tables.base import new_id
from engagecut.store.transcripts import append_words, read_words
from engagecut.streaming.bus import EmbeddedBus
from tests.cluster.simulated import add_sessions, count, simulated_second
from tests.support.media import film_clip
from tests.support.needs import lacking
from tests.support.server import ENGAGECUT, wait_for


@pytest.fixture
def disk(tmp_path):
    if os.geteuid() != 0:
        lacking("root, to mount a small disk")
    (folder := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder], check=True)
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError):
        (disk / "filler").write_bytes(bytes(2**22))
    return disk / "filler"


@pytest.fixture
def project(tmp_path):
    info = probe(film_clip())
    whole = {"start_frame": 0, "end_frame": info.video.frames, "edit": Recipe.of({"contrast": 0.2}).data()}
    grade = Suggestion(id="1", rank=1, kind="grade", cause="", action="", fit=0, evidence={}, **whole)
    save_project(tmp_path / "project", info, [grade])
    return tmp_path / "project"


def test_seconds_and_words_wait_out_a_full_disk_and_other_writers_are_told(disk):
    db = open_database(settings := Settings(data_dir=disk / "data"))
    add_sessions(db, [key := new_id()])
    bus, seconds = EmbeddedBus(db), [simulated_second(key, number) for number in range(60)]
    words = [Word(start_s=n, end_s=n + 1, text="word", side=Side.PARTICIPANT) for n in range(200)]
    bus.publish(seconds[:10])
    append_words(settings, key, words[:10])
    assert not disk_is_full(settings)

    filler = fill(disk)
    assert disk_is_full(settings)
    bus.publish(seconds[10:])
    with pytest.raises(OSError, match="No space"):
        append_words(settings, key, words[10:])
    with pytest.raises(EngagecutError, match="disk is full"), db.begin() as connection:
        create_user(connection, "late")
    assert (count(db, "seconds"), len(read_words(settings, key))) == (10, 10)

    filler.unlink()
    bus.publish([])
    append_words(settings, key, words[10:])
    assert count(db, "seconds") == 60
    assert [word.start_s for word in read_words(settings, key)] == list(range(200))
    db.dispose()


def test_a_render_onto_a_full_disk_says_so_and_keeps_the_earlier_file(disk, project):
    (disk / "cut.mp4").write_text("earlier")
    os.truncate(fill(disk), 2**22 - 50_000)
    with pytest.raises(EngagecutError, match="No space left"):
        engagecut.export(project, "all", disk / "cut.mp4")
    assert sorted(path.name for path in disk.iterdir()) == ["cut.mp4", "filler"]
    assert (disk / "cut.mp4").read_text() == "earlier"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_render_leaves_the_earlier_file_and_nothing_else(project, tmp_path, stop):
    (out := tmp_path / "out").mkdir()
    (out / "cut.mp4").write_text("earlier")
    with subprocess.Popen(
        [ENGAGECUT, "export", project, "--accept", "all", "--to", out / "cut.mp4"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell ignores it.
    ) as render:
        wait_for(lambda: list(out.glob("*/**/*.*")), what="the render to begin")
        render.send_signal(stop)
        assert "Traceback" not in render.communicate(timeout=60)[1]
    assert render.returncode != 0
    assert {path.name: path.read_text() for path in out.iterdir()} == {"cut.mp4": "earlier"}
