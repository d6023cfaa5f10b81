"""The clinic's tests again, on PostgreSQL."""

import pytest
from sqlalchemy import delete, text

from engagecut.accounts.erasure import erase
from engagecut.accounts.restore import restore
from engagecut.editors.transitions.places import styles_folder
from engagecut.errors import EngagecutError
from engagecut.reports.session import load_report
from engagecut.settings import Settings
from engagecut.store import history, scrub
from engagecut.store.database import open_database, schema
from tests.clinic import test_backup, test_consent, test_erasure, test_report, test_signin
from tests.clinic.simulated import traces
from tests.live import test_state

backup = test_backup.backup
user = test_signin.user
state_after = test_state.state_after

test_restore = test_backup.test_a_restore_keeps_later_erasures_withdrawals_and_audit_entries
test_withdrawal = test_consent.test_consent_is_recorded_once_and_a_withdrawal_is_final
test_audit = test_consent.test_the_audit_log_takes_no_text_and_folds_repeated_views
test_erase_user = test_erasure.test_erasing_a_user_empties_every_table_of_theirs
test_retention = test_erasure.test_each_thing_goes_at_its_time_and_never_later_than_promised
test_earlier = test_report.test_a_session_is_compared_only_with_that_persons_earlier_like_ones
test_export = test_report.test_across_people_each_counts_once_and_an_export_holds_one_person
test_live = test_state.test_a_long_call_shows_its_last_window_and_its_link
test_expiry = test_signin.test_a_sign_in_ends_when_it_expires_or_its_user_is_disabled


@pytest.fixture(scope="module")
def database_url(postgres):
    return postgres.new_database()


@pytest.fixture
def settings(database_url, tmp_path):
    settings = Settings(data_dir=tmp_path / "data", database_url=database_url)
    with open_database(settings).begin() as connection:
        for table in reversed(schema().sorted_tables):
            connection.execute(delete(table))
    return settings


def test_its_backup_restores_into_sqlite_and_not_under_a_running_server(
    db, settings, owner, backup, tmp_path
):
    def contents(of):
        with open_database(of).connect() as connection:
            lists = (history.list_calls, history.count_calls, history.attendance, history.questionnaire_names)
            return [load_report(connection, of, backup[1]), *(read(connection, owner) for read in lists)]

    single = Settings(data_dir=tmp_path / "single")
    restore(single, backup[0])
    assert contents(single) == contents(settings)
    assert (styles_folder(single) / "own.json").exists()
    with db.connect(), pytest.raises(EngagecutError, match="Stop it"):
        restore(settings, backup[0], replace=True)


def test_an_erasure_leaves_no_bytes_in_its_tables_or_statistics(db, settings, owner, postgres, monkeypatch):
    def on_disk(mark):
        postgres.execute("CHECKPOINT")
        return traces(postgres.folder / "data" / "base" / str(database), mark)

    with db.begin() as connection:
        gone, _ = (
            test_erasure.store_everything(connection, settings, owner, m) for m in ("<gone>", "<kept>")
        )
        database = connection.scalar(text("SELECT oid FROM pg_database WHERE datname = current_database()"))
        connection.execute(text("ANALYZE people, sessions"))
    monkeypatch.setattr(scrub, "_WAIT_FOR_READERS_MS", 100)
    with db.connect().execution_options(isolation_level="REPEATABLE READ") as reader:
        reader.scalar(text("SELECT 1"))
        assert not erase(db, settings, "people", gone.person_id, by=owner)
    assert on_disk("<gone>")
    monkeypatch.undo()
    assert scrub.scrub(db, settings)
    assert on_disk("<kept>")
    assert not on_disk("<gone>")
