"""The queue's tests again, on PostgreSQL."""

import pytest
from sqlalchemy import delete

from engagecut.settings import Settings
from engagecut.store.database import open_database
from engagecut.store.tables.accounts import users
from tests.clinic.postgres import running_postgres
from tests.jobs import test_queue

test_once = test_queue.test_several_runners_take_each_job_once
test_twins = test_queue.test_twins_merge_while_waiting_and_never_run_together
test_given_up = test_queue.test_an_attempt_that_was_given_up_cannot_write
test_sweep = test_queue.test_the_sweep_spares_what_is_new_or_in_use


@pytest.fixture(scope="module")
def queue_database():
    with running_postgres() as url:
        yield url


@pytest.fixture
def settings(queue_database, tmp_path):
    settings = Settings(data_dir=tmp_path / "data", database_url=queue_database)
    with open_database(settings).begin() as connection:
        connection.execute(delete(users))
    return settings
