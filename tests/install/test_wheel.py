"""The built wheel holds all that the package needs, and works away from the checkout without any extra."""

import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest
from hatchling.builders.wheel import WheelBuilder

from engagecut.errors import EngagecutError, require_extra
from tests.support.media import face_clip
from tests.support.server import Server

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests/formats/v1"

# Python runs this first in each process that has the wheel's folder on its path.
BASE_INSTALL = """
import importlib.util, os, sys
sys.modules.update(dict.fromkeys(
    "torch onnx sklearn transformers kafka faust psycopg polygraphy pynvml tensorflow".split()
))
if not importlib.util.find_spec("engagecut").origin.startswith(os.path.dirname(__file__)):
    os._exit(9)
"""
USE = """
import sys
from pathlib import Path
from engagecut.cli.app import build
from engagecut.media.images import save_image
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames

assert sys.modules["torch"] is None
face, cut = sys.argv[1:]
rgb = next(read_frames(probe(face), 0, 1)).rgb()
save_image(Path("before.png"), rgb)
save_image(Path("after.png"), (rgb * 0.7).astype("uint8"))
for command in (
    ["analyze", face, "--out", "d"],
    ["suggest", cut, "--audience", "retention.csv", "--out", "edit"],
    ["export", "edit", "--accept", "all", "--to", "recut.xml"],
    ["grade", "reverse", "before.png", "after.png", "--out", "look.json"],
    ["styles", "list"],
):
    build()(command, standalone_mode=False)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    (folder / "site/sitecustomize.py").write_text(BASE_INSTALL)
    return folder / "site"


def package_files(root):
    paths = (path.relative_to(root) for path in (root / "engagecut").rglob("[!.]*") if path.is_file())
    return {path.as_posix() for path in paths if "__pycache__" not in path.parts}


def test_it_holds_every_file_of_the_package_and_nothing_else(site):
    assert package_files(site) == package_files(ROOT)
    assert {path.name.partition("-")[0] for path in site.glob("[!_]*/")} == {"engagecut"}
    (entry_points,) = site.glob("*.dist-info/entry_points.txt")
    assert "engagecut = engagecut.cli.app:main" in entry_points.read_text()


def test_it_analyses_suggests_and_exports(site, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site))
    rows = "".join(f"{at},{100 - at / 4 - 15 * (at > 28)}\n" for at in range(100))
    (tmp_path / "retention.csv").write_text(f"Video position (%),Absolute audience retention (%)\n{rows}")
    command = [sys.executable, "-c", USE, face_clip(), SAMPLES / "cut.mp4"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "\n0,ok," in (tmp_path / "d/seconds.csv").read_text()
    assert "<svg" in (tmp_path / "d/report.html").read_text("utf-8")
    assert '"trim"' in (tmp_path / "edit/suggestions.json").read_text("utf-8")
    assert "<clipitem" in (tmp_path / "recut.xml").read_text("utf-8")
    assert '"exposure"' in (tmp_path / "look.json").read_text()
    assert "slideshow" in done.stdout


def test_it_migrates_and_serves_its_pages(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Server(tmp_path / "data", env={"PYTHONPATH": str(site)}) as server:
        assert "<form" in httpx.get(f"{server.url}/login").text
        script = httpx.get(f"{server.url}/assets/join.js")
        assert script.content == (ROOT / "engagecut/ingest/pages/join.js").read_bytes()


@pytest.mark.parametrize("missing", ["torch", "onnx"])
def test_a_missing_extra_names_a_command_for_this_environment(missing, monkeypatch):
    monkeypatch.setitem(sys.modules, missing, None)
    monkeypatch.setattr(sys, "executable", "/my tools/bin/python")
    with pytest.raises(EngagecutError) as refusal:
        require_extra("learn", "torch", "Training")
    assert str(refusal.value).endswith("'/my tools/bin/python' -m pip install 'engagecut[learn]'")
