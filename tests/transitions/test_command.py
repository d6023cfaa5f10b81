import json
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image

from engagecut.editors.transitions.api import transitions
from engagecut.editors.transitions.catalog import NAMES
from engagecut.editors.transitions.effect import build
from engagecut.editors.transitions.recommend import recommend
from engagecut.editors.transitions.shots import gather
from engagecut.editors.transitions.timelines import read_joins
from engagecut.errors import EngagecutError
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames
from engagecut.progress import silent
from tests.support.media import edited_clip, write_video
from tests.support.server import engagecut
from tests.transitions.corpus import STYLES, moving, write_otio
from tests.transitions.footage import most_flashes_in_a_second, photo


def decoded(path):
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray() for frame in container.decode(video=0)], float)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    return [write_video(folder / f"{n}.mp4", moving(photo(n), "still", frames=40)) for n in range(2)]


def test_each_rendered_transition_has_its_exact_length(clips, tmp_path):
    order = [clips[n % 2] for n in range(len(NAMES) + 1)]
    choices = transitions(order, "nature", tmp_path / "all.mp4", choose=dict(enumerate(NAMES, 1)))
    assert [choice.transition for choice in choices] == list(NAMES)
    frames, end = decoded(tmp_path / "all.mp4"), 40
    pictures = [next(read_frames(probe(clip))).upright() for clip in clips]
    assert len(frames) == 40 * len(order) - sum(choice.frames for choice in choices)
    for at, choice in enumerate(choices):
        first, second = pictures[at % 2], pictures[1 - at % 2]
        blend = build(choice.transition, 96, 54, choice.frames) if at else None
        expected = [first, *(blend(first, second, number) for number in range(choice.frames)), second]
        error = frames[end - choice.frames - 1 : end + 1] - [each.to_ndarray() for each in expected]
        assert np.abs(error).mean((1, 2)).max() < 5, choice.transition
        assert choice.frames >= 12 or not at
        end += 40 - choice.frames


def test_mixed_clips_are_conformed_and_short_ones_get_shorter_transitions(tmp_path):
    tone = 0.3 * np.sin(np.arange(32000) * 0.1)
    Image.fromarray(photo(3)).save(tmp_path / "still.jpg")
    order = [
        write_video(tmp_path / "wide.mp4", moving(photo(0), "left", frames=50), 25),
        write_video(tmp_path / "tall.mov", moving(photo(1), "in", frames=60, size=(40, 72)), 30, tone),
        tmp_path / "still.jpg",
        write_video(tmp_path / "short.mp4", moving(photo(2), "left", frames=10), 25),
        write_video(tmp_path / "blink.mp4", moving(photo(4), "left", frames=2), 25),
    ]
    choose = dict.fromkeys(range(1, 5), "mix")
    choices = transitions(order, "nature", tmp_path / "out.mp4", choose=choose, still_s=2)
    assert [choice.frames for choice in choices] == [20, 20, 4, 0]
    assert "too short" in choices[-1].reason
    info = probe(tmp_path / "out.mp4")
    assert (info.video.width, info.video.height, info.video.rate, len(info.audio)) == (96, 54, 25, 1)
    assert info.duration_s == pytest.approx(info.video.frames / 25, abs=0.03)


def test_a_hundred_brief_clips_never_flash_three_times_a_second(tmp_path):
    (tmp_path / "flashy.json").write_text('{"weights": {"white_flash": 1}}')
    order = [tmp_path / f"{n}.png" for n in range(100)]
    for number, path in enumerate(order):
        Image.fromarray(photo(8)[number : number + 18, :32] // 2).save(path)
    choose = dict.fromkeys(range(1, 100, 4), "white_flash")
    choices = transitions(order, tmp_path / "flashy.json", tmp_path / "out.mp4", still_s=0.3, choose=choose)
    assert len(choices) == 99
    assert 1 <= most_flashes_in_a_second(decoded(tmp_path / "out.mp4")[:, :18].mean((1, 2)), 30) < 3


def test_five_styles_differ_on_the_shots_of_a_real_cut():
    shots = gather([edited_clip()], True, 4, None, silent)
    found = [recommend(shots, name, style, {}, None).choices for name, style in STYLES.items()]
    assert len({tuple(choice.transition for choice in choices) for choices in found}) == 5


@pytest.mark.parametrize("suffix", [".otio", ".edl", ".xml"])
def test_our_own_timelines_are_read_back(clips, tmp_path, suffix):
    names, out = ["mix", "clock_wipe", "cut"], tmp_path / f"out{suffix}"
    transitions([*clips, *clips], out=out, choose=dict(enumerate(names, 1)))
    assert [name for name, _ in read_joins(out)] == names
    assert len(transitions(out, media=clips[0].parent)) == 3


def test_a_timeline_lends_its_handles(clips, tmp_path):
    timeline = write_otio(tmp_path / "cut.otio", [(clip, 10, 20) for clip in clips], ["cut"], rate=25)
    (choice,) = transitions(timeline, out=tmp_path / "out.mp4", choose={1: "mix"})
    assert choice.frames == 8 and len(decoded(tmp_path / "out.mp4")) == 40


def test_bad_input_gets_a_message_and_no_output(clips, tmp_path):
    lost = write_otio(tmp_path / "lost.otio", [("gone.mov", 0, 9), (clips[0], 0, 9)], ["cut"])
    out = tmp_path / "out" / "a.mp4"
    for words, order, options in [
        ("joins two clips", clips[:1], {}),
        ("no style called 'noir'", clips, {"style": "noir"}),
        (r"missing: gone\.mov", [lost], {}),
        ("no join 2", clips, {"choose": {2: "mix"}}),
        ("no transition called", clips, {"choose": {1: "swirl"}}),
        ("End its name", clips, {"out": out.with_suffix(".gif")}),
        ("also an input", clips, {"out": clips[1]}),
    ]:
        with pytest.raises(EngagecutError, match=words):
            transitions(order, **{"out": out} | options)
    assert not out.parent.exists()


def test_the_commands_add_a_style_and_use_it(clips, tmp_path):
    env, out = {"ENGAGECUT_DATA_DIR": str(tmp_path)}, tmp_path / "out.json"
    timeline = write_otio(tmp_path / "mine.otio", [(f"{n}.mov", 0, 24) for n in range(3)], ["cube", "cube"])
    assert engagecut("styles", "add", "boxy", timeline, env=env).returncode == 0
    result = engagecut(
        "transitions", *clips, clips[0], "--style", "boxy", "--choose", "2=cut", "--out", out, env=env
    )
    assert "1. 0.mp4 to 1.mp4: cube" in result.stdout, result.stderr
    first, second = json.loads(out.read_text())
    assert (first["transition"], first["frames"], second["transition"], second["frames"]) == (
        "cube",
        12,
        "cut",
        0,
    )
    assert "boxy" in first["reason"] and len(first["alternatives"]) == 2


def test_the_default_needs_no_torch(clips):
    code = "import sys, engagecut; engagecut.transitions(sys.argv[1:]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, *clips], check=True)


def test_a_transition_is_chosen_by_its_title_too(clips):
    choose = {1: "dissolve", 2: "Cross dissolve", 3: "clock-wipe"}
    choices = transitions([*clips, *clips], choose=choose)
    assert [choice.transition for choice in choices] == ["mix", "mix", "clock_wipe"]


def test_a_name_that_no_timeline_can_hold_gets_a_message(clips, tmp_path):
    odd = tmp_path / "caf\udce9.mp4"
    odd.write_bytes(clips[0].read_bytes())
    with pytest.raises(EngagecutError, match="not UTF-8"):
        transitions([odd, clips[1]], out=tmp_path / "cut.otio")
