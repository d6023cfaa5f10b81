"""The hardest recordings through the commands. `python -m benchmarks.recordings` runs them all."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from engagecut.errors import EngagecutError
from tests.media.commands import Commands, run, write_plain
from tests.media.recordings import make_variants, tolerance_of, with_cover_art
from tests.media.results import differences

RATE = 6
CASES = {
    "phone hlg.mov": ("analyze", "export_mp4", "grade_apply"),
    "pq.mp4": ("export_mp4",),
    "rotated and mirrored.mp4": ("analyze", "export_mp4", "grade_apply"),
    "browser.webm": ("export_otio", "export_mp4"),
    "late audio.mp4": ("export_mp4", "grade_apply"),
    "timecode.mov": ("export_edl",),
    "bt709.mp4": ("transitions",),
    "size change.ts": ("export_mp4", "camera_score"),
    "jump.ts": ("export_mp4",),
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return write_plain(tmp_path_factory.mktemp("recordings") / "plain.mp4", RATE)


@pytest.fixture(scope="module")
def variants(plain):
    return make_variants(plain, list(CASES))


@cache
def result(path, plain, command):
    start = 3600 * RATE * ("timecode" in path.name)
    return getattr(Commands(path, plain, plain.parent / "results" / path.name, start=start), command)()


@pytest.mark.parametrize(("name", "command"), [(name, each) for name in CASES for each in CASES[name]])
def test_a_variant_gives_the_plain_files_result(plain, variants, name, command):
    expected, got = (result(path, plain, command) for path in (plain, variants[name]))
    assert list(differences(expected, got, tolerance_of(name))) == []


def test_the_comparison_sees_other_colours(plain):
    uncut, graded = (result(plain, plain, command) for command in ("export_uncut", "grade_apply"))
    assert "colours off" in next(differences(uncut, graded, tolerance_of("pq")))


def test_an_odd_name_reaches_every_timeline(plain, tmp_path):
    name = 'it\'s "a" clip: 会議 %20 #1 & <b>?'
    commands = Commands(Path(shutil.copy(plain, tmp_path / f"{name}.mp4")), plain, tmp_path / name, name)
    for export in (commands.export_otio, commands.export_edl, commands.export_xml, commands.export_fcpxml):
        assert len(export()["frames"]) == 40  # Reading it back also follows its link.


def test_a_sound_file_has_no_faces_to_choose_from(plain, tmp_path):
    talk = with_cover_art(plain, tmp_path / "talk.mp3")
    for command in (
        ("faces", talk, "--out", tmp_path / "f.jpg"),
        ("analyze", talk, "--face", 1, "--out", tmp_path),
    ):
        with pytest.raises(EngagecutError, match="sound but no picture"):
            run(*command)


def test_analysing_and_reporting_import_neither_pandas_nor_sqlalchemy():
    modules = "models.analysis", "models.frames", "reports.html", "sheets"
    code = f"import sys, {', '.join(f'engagecut.{name}' for name in modules)}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "sqlalchemy", "torch"} & set(loaded.split())
