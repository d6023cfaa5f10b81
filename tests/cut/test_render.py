"""What the render keeps of a source, and what it copies."""

import subprocess

import av
import numpy as np
import pytest

from engagecut.editors.export.project import export_edits
from engagecut.editors.render.preview import write_preview
from engagecut.errors import Cancelled, EngagecutError
from engagecut.media.colours import Colours
from engagecut.media.encode import VideoWriter, rewrite_video
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames
from tests.cut.numbered import (
    NTSC,
    PAL,
    SOUND_RATE,
    number_in,
    numbers_in,
    picture,
    pictures_in,
    sound_error,
    sound_in,
    suggestion,
    surviving,
    trims,
    write_numbered,
)  # fmt: skip
from tests.support.media import write_video
from tests.support.needs import program

SPANS = [(30, 55), (100, 103)]
KEPT = surviving(150, SPANS)


@pytest.fixture(scope="module")
def info(tmp_path_factory):
    return probe(write_numbered(tmp_path_factory.mktemp("render") / "source.mp4", 150))


def packets(path, kind="video"):
    with av.open(str(path)) as container:
        return [bytes(packet) for packet in container.demux(**{kind: 0}) if packet.size]


def ffmpeg(*arguments):
    subprocess.run([program("ffmpeg"), "-v", "error", "-nostdin", *map(str, arguments)], check=True)


def test_untouched_frames_keep_their_bytes(info, tmp_path):
    cut = packets(export_edits(info, trims(*SPANS), tmp_path / "cut.mp4").path)
    original = set(packets(info.path))
    # Only from each trim's end to the next keyframe (17 frames each), and up to 3 before each trim.
    assert 34 <= sum(packet not in original for packet in cut) <= 40


def test_nothing_accepted_changes_no_packet(info, tmp_path):
    path = export_edits(info, [], tmp_path / "same.mp4").path
    assert packets(path) == packets(info.path)
    assert packets(path, "audio") == packets(info.path, "audio")
    assert sound_error(sound_in(path), PAL, 50, 50) == 0


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
@pytest.mark.parametrize(
    "look",
    [{"rotation": 90}, {"rotation": 180}, {"rotation": 270}, {"colours": Colours()},
     {"colours": Colours(1, 12, 13, full_range=True)}],
    ids=["90", "180", "270", "bt709", "full-range P3"],
)  # fmt: skip
def test_rotation_and_colours_stay(tmp_path, codec, look):
    source = write_numbered(
        tmp_path / "source.mov", 60, layouts=(), codec=codec, options={"qmax": "20"}, **look
    )
    before = np.array(pictures_in(source), float)
    path = export_edits(probe(source), trims((10, 30)), tmp_path / "cut.mp4").path
    assert np.abs(pictures_in(path) - np.delete(before, range(10, 30), 0)).mean(axis=(1, 2, 3)).max() < 3
    if colours := look.get("colours"):
        with av.open(str(path)) as container:
            tags = {(f.colorspace, f.color_primaries, f.color_trc) for f in container.decode(video=0)}
        assert tags == {(colours.matrix, colours.primaries, colours.transfer)}


def test_every_audio_track_keeps_its_channels_and_language(tmp_path):
    source = write_numbered(tmp_path / "source.mp4", 50, layouts=("stereo", "5.1", "mono"))
    with av.open(str(export_edits(probe(source), trims((10, 30)), tmp_path / "cut.mp4").path)) as container:
        tracks = [(stream.channels, stream.language) for stream in container.streams.audio]
    assert tracks == [(2, "eng"), (6, "fra"), (1, "deu")]


def test_a_trim_leaves_no_click(tmp_path):
    tone = 0.5 * np.cos(2 * np.pi * 112.5 * np.arange(2 * SOUND_RATE) / SOUND_RATE)
    info = probe(write_video(tmp_path / "tone.mp4", map(picture, range(50)), sound=tone))
    # Eleven frames are 49.5 periods, so a hard cut would leap from a crest to a trough.
    sound = sound_in(export_edits(info, trims((20, 31)), tmp_path / "cut.mp4").path)
    assert np.abs(np.diff(sound[2000:-2000])).max() < 0.06


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mkv", ["-c:v", "copy", "-c:a", "flac"]),
        ("a.ts", ["-c", "copy"]),
        ("a.webm", ["-deadline", "realtime", "-cpu-used", "16", "-c:v", "libvpx", "-c:a", "libvorbis"]),
        ("late.mov", ["-c", "copy", "-output_ts_offset", "7"]),
        ("10 bit.mp4", ["-pix_fmt", "yuv422p10le", "-preset", "ultrafast", "-c:a", "copy"]),
        ("anamorphic.mp4", ["-vf", "scale=64:64,setsar=3/2", "-preset", "ultrafast", "-c:a", "copy"]),
        ("odd.mov", ["-vf", "scale=97:65,setsar=1", "-c:v", "png", "-c:a", "pcm_s16le"]),
    ],
)
def test_files_as_people_have_them(info, tmp_path, name, options):
    ffmpeg("-i", info.path, *options, tmp_path / name)
    path = export_edits(probe(tmp_path / name), trims(*SPANS), tmp_path / "cut.mp4").path
    assert numbers_in(path) == KEPT
    assert (probe(path).video.width, probe(path).video.height) == (96, 64)
    assert abs(sound_error(sound_in(path), PAL, 100, KEPT[100])) <= 16


def test_a_file_that_was_cut_between_keyframes(info, tmp_path):
    ffmpeg("-ss", 0.4, "-i", info.path, "-c", "copy", tmp_path / "edit list.mp4")
    path = export_edits(probe(tmp_path / "edit list.mp4"), trims((50, 60)), tmp_path / "cut.mp4").path
    assert numbers_in(path) == [*range(10, 60), *range(70, 150)]
    assert abs(sound_error(sound_in(path), PAL, 100, 120)) <= 1


def test_a_varying_rate_shows_what_was_showing(tmp_path):
    stamps = [number for number in range(150) if number not in (5, 60, 61, 62, 130)]
    info = probe(write_numbered(tmp_path / "source.mp4", 150, stamps=stamps))
    path = export_edits(info, trims(*SPANS), tmp_path / "cut.mp4").path
    assert numbers_in(path) == [max(stamp for stamp in stamps if stamp <= frame) for frame in KEPT]


@pytest.mark.browser
def test_a_browser_plays_and_seeks_across_the_splices(tmp_path, page):
    info = probe(write_numbered(tmp_path / "source.mp4", 150, NTSC, options={"profile": "main"}))
    path = export_edits(info, trims(*SPANS), tmp_path / "cut.mp4").path
    page.set_content("<input type=file><video muted></video>")
    page.set_input_files("input", path)
    script = """async ([frames, rate]) => {
        const video = document.querySelector("video"), next = name => new Promise((done, fail) => {
            video.addEventListener(name, done, {once: true});
            video.onerror = () => fail(video.error.message);
        });
        const canvas = new OffscreenCanvas(96, 64).getContext("2d", {willReadFrequently: true}), numbers = [];
        video.src = URL.createObjectURL(document.querySelector("input").files[0]);
        await next("canplaythrough");
        for (const frame of frames) {
            const shown = new Promise(done => video.requestVideoFrameCallback(done));
            video.currentTime = (frame + 0.5) / rate;
            await Promise.all([next("seeked"), shown]);
            canvas.drawImage(video, 0, 0);
            const bit = n => canvas.getImageData(12 + 24 * (n % 4), 8 + 16 * (n >> 2), 1, 1).data[1] > 125;
            numbers.push([...Array(12).keys()].reduce((sum, n) => sum + (bit(n) << n), 0));
        }
        Object.assign(video, {currentTime: 0, playbackRate: 4});
        await Promise.all([video.play(), next("ended")]);
        return [numbers, video.duration];
    }"""
    frames = [29, 30, 46, 47, 74, 75, 91, 92, 121, 5]
    numbers, duration_s = page.evaluate(script, [frames, float(NTSC)])
    assert numbers == [KEPT[frame] for frame in frames]
    assert duration_s == pytest.approx(len(KEPT) / NTSC, abs=0.01)


def test_a_cancelled_render_leaves_nothing(info, tmp_path):
    def cancel(done, step):
        if done > 0.5:
            raise Cancelled("Stopped.")

    with pytest.raises(Cancelled):
        export_edits(info, trims(*SPANS), tmp_path / "new" / "cut.mp4", progress=cancel)
    assert not list(tmp_path.iterdir())


def test_previews_show_three_seconds_on_each_side(tmp_path):
    info = probe(write_numbered(tmp_path / "source.mp4", 250))
    before, after = write_preview(info, *trims((100, 120)), tmp_path / "preview")
    assert numbers_in(before) == list(range(25, 195))
    assert numbers_in(after) == [*range(25, 100), *range(120, 195)]
    assert abs(sound_error(sound_in(after), PAL, 100, 145)) <= 1
    edit = {"transition": "mix", "frames": 6, "at_frame": 120, "after_trim": [100, 120]}
    before, after = write_preview(info, suggestion("transition", 120, 121, edit), tmp_path)
    assert numbers_in(before) == [*range(25, 100), *range(120, 195)]
    apart = np.abs(np.array(pictures_in(before), float) - pictures_in(after)).mean(axis=(1, 2, 3))
    assert apart.argmax() in (74, 75) and apart.max() > 10


def test_rewriting_keeps_sound_timecode_and_colour(tmp_path):
    info = probe(
        write_numbered(tmp_path / "a.mp4", 20, NTSC, timecode="01:00:00;00", colours=Colours(), rotation=90)
    )
    rewrite_video(info, tmp_path / "b.mp4", lambda frame, number: frame.reformat(format="rgb24"))
    after = probe(tmp_path / "b.mp4")
    assert after.timecode == "01:00:00;00" and packets(after.path, "audio") == packets(info.path, "audio")
    assert [number_in(each.rgb()) for each in read_frames(after)] == list(range(20))
    assert np.abs(pictures_in(after.path)[5][56, 48] - np.array([200, 110, 40])).max() <= 5
    with pytest.raises(EngagecutError, match="also an input"):
        rewrite_video(info, info.path, lambda frame, number: frame)


def test_a_writer_without_frames_leaves_no_file(tmp_path):
    with pytest.raises(EngagecutError, match="no frames"), VideoWriter(tmp_path / "a.mp4", 64, 48, PAL):
        pass
    assert not list(tmp_path.iterdir())
