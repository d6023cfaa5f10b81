from pathlib import Path

import pytest

from engagecut.accounts.users import create_user


@pytest.fixture(autouse=True)
def scripted_kind(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "site"))


@pytest.fixture
def owner(db):
    with db.begin() as connection:
        return create_user(connection, "editor").id
