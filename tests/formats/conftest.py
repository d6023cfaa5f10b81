import shutil
import zipfile

import pytest

from tests.formats.inputs import V1


@pytest.fixture
def samples(tmp_path):
    """A copy, since opening a database or a spool writes beside it."""
    return shutil.copytree(V1, tmp_path / "v1")


@pytest.fixture
def stored(settings):
    """Settings for a data folder as version 1 left it."""
    with zipfile.ZipFile(V1 / "backup.zip") as archive:
        archive.extractall(settings.data_dir)
    return settings
