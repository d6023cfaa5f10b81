"""The screening's queries again, on PostgreSQL."""

import pytest

from engagecut.settings import Settings
from tests.audience import test_stored_screening as stored

film, editor = stored.film, stored.editor

test_repeats = stored.test_duplicate_late_and_shuffled_seconds_change_nothing
test_staleness = stored.test_only_news_makes_a_screening_stale
test_protection = stored.test_a_protected_range_is_spared


@pytest.fixture
def settings(postgres, tmp_path):
    return Settings(data_dir=tmp_path / "data", database_url=postgres.new_database())
