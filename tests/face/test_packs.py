import hashlib
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from zipfile import ZipFile

import numpy as np
import pytest

from engagecut.errors import EngagecutError
from engagecut.models import packs
from engagecut.models.face.mesh import FaceNetworks
from engagecut.models.frames import score_still
from engagecut.models.runtime import OpenVino
from engagecut.settings import Settings
from tests.face.scenes import models, talker

TASK = "face_landmarker.task"


@pytest.fixture(scope="module")
def lite_files():
    """Fetched from the package index once, into the tests' own cache."""
    settings = Settings(pack="lite", models=None)
    packs.load_pack(settings)
    return list((settings.cache_dir / "models").glob("*.tflite"))


@pytest.fixture
def cache(tmp_path, lite_files):
    (tmp_path / "cache" / "models").mkdir(parents=True)
    for file in lite_files:
        shutil.copy(file, tmp_path / "cache" / "models")
    return tmp_path / "cache"


@pytest.fixture
def address(tmp_path):
    """Serves a stand-in with the full pack's layout on loopback."""
    with ZipFile(tmp_path / TASK, "w") as archive:
        for name in ("face_detector", "face_landmarks_detector", "face_blendshapes"):
            archive.writestr(f"{name}.tflite", name)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/{TASK}"
        server.shutdown()


def test_the_full_pack_is_fetched_once(tmp_path, cache, address, monkeypatch):
    monkeypatch.setitem(
        packs._SHA256["full"], TASK, hashlib.sha256((tmp_path / TASK).read_bytes()).hexdigest()
    )
    assert packs.load_pack(Settings(models=None, cache_dir=cache, full_pack_url=address)).name == "full"
    assert packs.load_pack(Settings(models=None, cache_dir=cache)).mesh.tflite == b"face_landmarks_detector"


def test_a_download_with_the_wrong_checksum_is_not_kept(cache, address):
    with pytest.raises(EngagecutError, match="wrong checksum"):
        packs.load_pack(Settings(models=None, cache_dir=cache, full_pack_url=address, pack="full"))
    assert not (cache / "models" / TASK).exists()


def test_lite_stands_in_says_so_and_is_remembered(cache, caplog):
    settings = Settings(models=None, cache_dir=cache)
    assert [packs.load_pack(settings).name for _ in range(2)] == ["lite", "lite"]
    assert caplog.text.count("Using the lite pack") == 1
    with pytest.raises(EngagecutError, match=r"could not be reached.*--models"):
        packs.load_pack(Settings(models=None, cache_dir=cache, pack="full"))


def test_a_supplied_folder_must_hold_the_right_files(tmp_path):
    with pytest.raises(EngagecutError, match="holds neither"):
        packs.load_pack(Settings(models=tmp_path))
    (tmp_path / TASK).write_text("something else")
    with pytest.raises(EngagecutError, match=f"{TASK} has the wrong checksum"):
        packs.load_pack(Settings(models=tmp_path))


def test_lite_gives_the_same_cues_but_for_gaze_even_from_a_damaged_compiled_copy(cache):
    pack = packs.load_pack(Settings(models=cache / "models"))
    OpenVino(cache).load(pack.detector)
    (blob,) = (cache / "compiled").iterdir()
    blob.write_bytes(np.random.default_rng(0).bytes(500))
    lite = score_still(FaceNetworks(pack, OpenVino(cache)), talker(0))
    usual = score_still(models().networks, talker(0))
    assert not {"gaze_x_deg", "expression"} & set(lite)
    assert lite["yaw_deg"] == pytest.approx(usual["yaw_deg"], abs=5)
    assert lite["attention"] == pytest.approx(usual["attention"], abs=0.05)
