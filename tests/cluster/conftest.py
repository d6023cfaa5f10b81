import pytest

from tests.support.services import Kafka, Postgres


@pytest.fixture(scope="package")
def broker(tmp_path_factory):
    with Kafka(tmp_path_factory.mktemp("kafka")) as running:
        yield running


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as running:
        yield running
