"""`engagecut export` and its Python call, as an editor meets them."""

import json
import shutil
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

import engagecut
from engagecut.editors.project import save_project
from engagecut.errors import EngagecutError
from engagecut.media.probe import probe
from tests.cut.numbered import PAL, numbers_in, suggestion, surviving, trims, write_numbered
from tests.cut.readback import TIMELINES, frames_on, read_timeline
from tests.support import server

NAME = 'Zoë\'s "cut" <1> & 50%: 映像 #2.mp4'


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("export") / "video.mp4", 75)


@pytest.fixture
def folder(video, tmp_path):
    source = tmp_path / "work" / NAME
    source.parent.mkdir()
    shutil.copy(video, source)
    words = source.with_name("words.srt")
    words.write_text("1\n00:00:02,000 --> 00:00:02,800\nHello\n")
    wordy = suggestion("keep", 60, 70).model_copy(update={"cause": "one\n002  AX V C \x0b<b>&amp;\u2028"})
    save_project(source.parent / "D", probe(source), [*trims((10, 20), (30, 45)), wordy], [words])
    return source.parent / "D"


def test_the_command_renders_and_retimes(folder, tmp_path):
    done = server.engagecut("export", folder, "--accept", "all", "--to", tmp_path / "new cut.mp4")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [str(tmp_path / "new cut.mp4"), str(tmp_path / "new cut.retimed.srt")]
    assert numbers_in(tmp_path / "new cut.mp4") == surviving(75, [(10, 20), (30, 45)])
    assert "00:00:01,000 --> 00:00:01,800" in (tmp_path / "new cut.retimed.srt").read_text()


def test_the_command_names_an_unknown_id(folder, tmp_path):
    done = server.engagecut("export", folder, "--accept", "trim-10,t9", "--to", tmp_path / "out" / "cut.edl")
    assert done.returncode == 1 and not (tmp_path / "out").exists()
    assert "no suggestion t9" in done.stderr and "trim-30" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("accept", "frames"), [("none", 75), ([], 75), ("ALL", 50), (" trim-30, trim-30,", 60), (["trim-10"], 65)]
)
def test_ways_to_accept(folder, tmp_path, accept, frames):
    done = engagecut.export(folder, accept, tmp_path / "cut.OTIO")
    assert done.frames == frames


@pytest.mark.parametrize("suffix", TIMELINES)
def test_names_and_causes_stay_text(folder, tmp_path, suffix):
    timeline = read_timeline(engagecut.export(folder, "all", tmp_path / f"cut{suffix}").path, PAL)
    track = timeline.video_tracks()[0]
    assert frames_on(track) == surviving(75, [(10, 20), (30, 45)])
    assert track[0].name == NAME
    assert unquote(track[0].media_reference.target_url).endswith(str(folder.parent / NAME))


def test_a_timeline_can_point_to_the_editors_own_copy(folder, tmp_path):
    path = engagecut.export(folder, "all", tmp_path / "cut.xml", media_path='"D:\\My films\\a.mov"').path
    assert ElementTree.parse(path).findtext(".//pathurl") == "file://localhost/D:/My%20films/a.mov"
    assert "Zo" not in path.read_text()


def test_a_moved_video_is_found_with_its_folder_or_by_name(folder, tmp_path):
    moved = folder.parent.rename(tmp_path / "moved")
    assert "moved" in engagecut.export(moved / "D", "all", tmp_path / "cut.edl").path.read_text()
    elsewhere = (moved / NAME).rename(tmp_path / "elsewhere.mp4")
    with pytest.raises(EngagecutError, match=r"not there.*--source"):
        engagecut.export(moved / "D", "all", tmp_path / "cut.edl")
    assert engagecut.export(moved / "D", "all", tmp_path / "cut.edl", source=elsewhere).frames == 50


def test_a_changed_video_is_refused(folder, tmp_path):
    data = bytearray((folder.parent / NAME).read_bytes())
    data[len(data) // 2] ^= 1
    (folder.parent / NAME).write_bytes(data)
    with pytest.raises(EngagecutError, match="has changed since it was analysed"):
        engagecut.export(folder, "none", tmp_path / "cut.otio")


def test_the_source_is_never_overwritten(folder, video, tmp_path):
    (tmp_path / "link.mp4").symlink_to(folder.parent / NAME)
    for target in (folder.parent / NAME, tmp_path / "link.mp4"):
        with pytest.raises(EngagecutError, match="also an input"):
            engagecut.export(folder, "all", target)
    assert (folder.parent / NAME).read_bytes() == video.read_bytes()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("suggestions.json", lambda text: text[:50], "suggestions.json cannot be read"),
        ("suggestions.json", lambda text: "[" * 100_000, "suggestions.json cannot be read"),
        ("suggestions.json", lambda text: text.replace(": 45", ': "soon"'), "entry 2: end_frame"),
        ("suggestions.json", lambda text: text.replace("trim-30", "trim-10"), "id trim-10 2 times"),
        ("project.json", lambda text: json.dumps({**json.loads(text), "version": 2}), "newer engagecut"),
    ],
)
def test_a_damaged_folder_is_named(folder, tmp_path, name, change, message):
    (folder / name).write_text(change((folder / name).read_text()))
    with pytest.raises(EngagecutError, match=message):
        engagecut.export(folder, "all", tmp_path / "cut.otio")


def test_other_mistakes(folder, tmp_path):
    for arguments, message in [
        ((tmp_path, "all", tmp_path / "cut.xml"), "has no project.json"),
        ((folder, "all", tmp_path / "cut.aaf"), ".mp4, .xml, .fcpxml, .edl, .otio"),
        ((folder, "", tmp_path / "cut.xml"), "all, none, or ids"),
    ]:
        with pytest.raises(EngagecutError, match=message):
            engagecut.export(*arguments)


def test_a_version_1_folder_opens(video, tmp_path):
    save_project(tmp_path, probe(video), [])
    mark = json.loads((tmp_path / "project.json").read_text())["fingerprint"]
    manifest = {"version": 1, "source": str(video), "relative_source": "video.mp4", "fingerprint": mark}
    (tmp_path / "project.json").write_text(json.dumps(manifest))
    (tmp_path / "suggestions.json").write_text(
        '\ufeff[{"id": "1", "rank": 1, "kind": "trim", "start_frame": 5, "end_frame": 9, "cause": "", '
        '"action": "", "fit": 0.2, "edit": {}, "evidence": {}}]'
    )
    assert engagecut.export(tmp_path, "1", tmp_path / "cut.edl").frames == 71
