import cv2
import pytest

from engagecut.media.images import load_image, save_image
from tests.camera import scenes
from tests.support.media import shipped, write_video


def photo(name):
    return load_image(shipped("scikit-image", name)).rgb8


@pytest.fixture(scope="session")
def room():
    return photo("motorcycle_left.png")


@pytest.fixture(scope="session")
def cat():
    return photo("chelsea.png")


@pytest.fixture(scope="session")
def still(tmp_path_factory):
    path = tmp_path_factory.mktemp("still") / "coffee.png"
    save_image(path, cv2.resize(photo("coffee.png"), scenes.SIZE, interpolation=cv2.INTER_AREA))
    return path


@pytest.fixture(scope="session")
def reference(tmp_path_factory, room, cat):
    """A pan, zoom and roll, with a subject over a quarter of the frame that goes its own way."""
    frames = scenes.film(room, scenes.KNOWN, scenes.SIZE, cat)
    return write_video(tmp_path_factory.mktemp("reference") / "reference.mp4", frames)
