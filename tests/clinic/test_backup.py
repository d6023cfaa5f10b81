import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from engagecut.accounts.audit import read_audit
from engagecut.accounts.backup import back_up
from engagecut.accounts.consent import has_consent, withdraw
from engagecut.accounts.erasure import erase
from engagecut.accounts.erasure_list import FILE
from engagecut.accounts.restore import restore
from engagecut.accounts.signin import cookie_for, user_for_cookie
from engagecut.editors.transitions.places import styles_folder
from engagecut.errors import EngagecutError
from engagecut.reports.session import load_report
from engagecut.settings import Settings
from engagecut.store.database import SQLITE_FILE, open_database
from engagecut.store.people import list_people
from tests.clinic.simulated import traces
from tests.clinic.test_erasure import store_everything
from tests.support.server import engagecut


@pytest.fixture
def backup(db, settings, owner, tmp_path):
    """A backup of two people, of whom one has been erased since. Gives its path and the other's session."""
    with db.begin() as connection:
        stays, goes = (store_everything(connection, settings, owner, mark) for mark in ("stays", "gone-mark"))
    styles_folder(settings).mkdir(parents=True)
    (styles_folder(settings) / "own.json").write_text("{}")
    back_up(settings, tmp_path / "backup.zip")
    erase(db, settings, "people", goes.person_id, by=owner)
    return tmp_path / "backup.zip", stays


def names_in(settings, owner):
    with open_database(settings).connect() as connection:
        return [person.name for person in list_people(connection, owner)]


def test_a_restore_keeps_later_erasures_withdrawals_and_audit_entries(db, settings, owner, backup):
    path, stays = backup
    with db.begin() as connection:
        withdraw(connection, stays.id, owner)
        before = load_report(connection, settings, stays)
        store_everything(connection, settings, owner, "newer")
    with pytest.raises(EngagecutError, match="--replace"):
        restore(settings, path)
    assert restore(settings, path, replace=True).erased_again == 2
    assert names_in(settings, owner) == ["stays-name"]
    assert not traces(settings.data_dir, "gone-mark", "newer")
    with db.connect() as connection:
        assert not has_consent(connection, stays.id)
        assert load_report(connection, settings, stays).model_dump(exclude={"consent"}) == before.model_dump(
            exclude={"consent"}
        )
        assert (owner, "erase_person") in {(entry.user_id, entry.action) for entry in read_audit(connection)}


def test_a_damaged_database_is_restored_without_the_erased(db, settings, owner, backup):
    db.dispose()
    (settings.data_dir / SQLITE_FILE).write_bytes(b"damaged" * 1000)
    restore(settings, backup[0], replace=True)
    assert names_in(settings, owner) == ["stays-name"]


def test_another_folder_finds_the_list_where_it_was_or_where_it_is_named(settings, owner, backup, tmp_path):
    near, far, blind = (Settings(data_dir=tmp_path / name) for name in ("near", "far", "blind"))
    restore(near, backup[0])
    kept = shutil.move(settings.data_dir / FILE, tmp_path / "kept.jsonl")
    restore(far, backup[0], erasures=kept)
    assert names_in(near, owner) == names_in(far, owner) == ["stays-name"]
    assert restore(blind, backup[0]).lists == []
    assert len(names_in(blind, owner)) == 2


def test_a_restore_refuses_a_running_server_and_bad_files_and_changes_nothing(
    db, settings, owner, backup, tmp_path
):
    path, _ = backup
    with closing(sqlite3.connect(settings.data_dir / SQLITE_FILE)) as running:
        running.execute("SELECT 1 FROM users").fetchall()
        with pytest.raises(EngagecutError, match="Stop it"):
            restore(settings, path, replace=True)
    cut, other = tmp_path / "cut.zip", tmp_path / "other.zip"
    cut.write_bytes(path.read_bytes()[:5000])
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("a.txt", "a")
    for bad in (cut, other):
        with pytest.raises(EngagecutError, match="damaged"):
            restore(settings, bad, replace=True)
    with pytest.raises(EngagecutError, match="not an entry"):
        restore(settings, path, replace=True, erasures=other)
    with pytest.raises(EngagecutError, match="inside the data folder"):
        back_up(settings, settings.data_dir / "b.zip")
    assert names_in(settings, owner) == ["stays-name"]
    assert not list(settings.data_dir.glob(".restoring*"))


def test_the_commands_back_up_an_open_database_and_keep_files_private(db, settings, owner, tmp_path):
    with db.begin() as connection:
        store_everything(connection, settings, owner, "done")
        cookie = cookie_for(connection, settings, owner)
    path, new = tmp_path / "b.zip", Settings(data_dir=tmp_path / "new")
    with db.connect() as reader:
        list_people(reader, owner)
        assert engagecut("backup", path, "--data-dir", settings.data_dir).returncode == 0
    result = engagecut("restore", path, "--data-dir", new.data_dir)
    assert result.returncode == 0, result.stderr
    assert "No later erasure list" in result.stderr
    assert [one for one in (path, *new.data_dir.rglob("*")) if one.stat().st_mode & 0o077] == []
    assert names_in(new, owner) == ["done-name"]
    with open_database(new).connect() as connection:
        assert user_for_cookie(connection, new, cookie) is None
    assert "holds no server" in engagecut("backup", path, "--data-dir", tmp_path / "typo").stderr
