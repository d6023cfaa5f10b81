import os

import pytest
from hypothesis import settings as hypothesis_settings

from engagecut.settings import Settings
from engagecut.store.database import open_database
from tests.support.browser import face_frames, launch, write_camera
from tests.support.server import Server
from tests.support.services import Postgres

# Tests never fetch from the model's real address: without ENGAGECUT_MODELS they run on the lite pack.
os.environ["ENGAGECUT_FULL_PACK_URL"] = "http://127.0.0.1:9/face_landmarker.task"
os.environ["ENGAGECUT_MEDIA_ADDRESSES"] = "127.0.0.1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Tests run side by side, and threads that spin for a busy core would slow them all.
os.environ.setdefault("OMP_NUM_THREADS", "1")

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory, pytestconfig):
    """Keeps the tests away from a user's data, and from the pack that they chose."""
    os.environ["ENGAGECUT_DATA_DIR"] = str(tmp_path_factory.mktemp("default-data"))
    os.environ.setdefault("ENGAGECUT_CACHE_DIR", str(pytestconfig.rootpath / ".models_cache"))


@pytest.fixture
def settings(tmp_path):
    return Settings(data_dir=tmp_path / "data")


@pytest.fixture
def db(settings):
    engine = open_database(settings)
    yield engine
    engine.dispose()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by all tests, so give each test's data a user or a name of its own."""
    folder = tmp_path_factory.mktemp("server")
    with Server(folder / "data", siglip=folder / "siglip") as running:
        yield running


@pytest.fixture(scope="session")
def camera(tmp_path_factory):
    return write_camera(tmp_path_factory.mktemp("camera") / "face.y4m", face_frames())


@pytest.fixture(scope="module")
def playwright():
    """Not for the whole session: while it runs, its event loop stops `asyncio.run` in this thread."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="module")
def browser(playwright, camera):
    chromium = launch(playwright, camera)
    yield chromium
    chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running
