"""Files as people really record them read as the plain file does, or get a message that names the cause."""

import errno
import gc
import re
from fractions import Fraction

import av
import cv2
import numpy as np
import psutil
import pytest
from PIL import Image

from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.media import picking
from engagecut.media.picture import Picture
from engagecut.media.probe import probe
from engagecut.media.reader import Reader, read_frames, read_sound
from engagecut.media.sound import SoundConverter
from tests.cut.numbered import number_in
from tests.cut.numbered import picture as numbered
from tests.media.recordings import NAMES, ffmpeg, make_variants, playlists, with_cover_art, witness
from tests.support.browser import face_frames
from tests.support.media import write_video

RATE, FRAMES, BEEP_S = 15, 45, 2.5


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """The plain file and its variants by name: a talking face, and a beep at `BEEP_S`."""
    times = np.arange(48_000 * FRAMES // RATE) / 48_000
    beep = 0.5 * np.sin(2 * np.pi * 440 * times) * ((times >= BEEP_S) & (times < BEEP_S + 0.3))
    path = tmp_path_factory.mktemp("recordings") / "plain.mp4"
    plain = write_video(path, face_frames(192, 160)[:FRAMES], RATE, beep, 48_000, crf=12)
    return plain, make_variants(plain)


def small(pixels):
    return cv2.resize(pixels, (48, 40), interpolation=cv2.INTER_AREA).astype(float)


@pytest.mark.parametrize("name", NAMES)
def test_a_variant_shows_and_sounds_as_the_plain_file(recordings, name):
    plain, info = probe(recordings[0]), probe(recordings[1][name])
    assert (info.video.width, info.video.height) == ((191, 159) if "odd" in name else (192, 160))
    assert (info.video.rate, info.video.frames) == (RATE, FRAMES)
    for start in (2, 41):
        expected, (got,) = next(read_frames(plain, start)), read_frames(info, start, start + 1)
        for pixels in (got.rgb(), got.upright(192, 160).to_ndarray(format="rgb24")):
            # Tone mapping rolls highlights off; nothing else may change.
            assert np.abs(small(pixels) - small(expected.rgb())).mean() < (6 if info.video.hdr else 2.5)
    reader = Reader(info)
    times = [item.time_s for item in reader if isinstance(item, Picture)]
    assert (times == sorted(times), reader.truncated) == (True, False)
    assert times[-1] == pytest.approx((FRAMES - 1) / RATE, abs=0.02)
    if info.audio:
        loud = next(
            sound for sound in read_sound(info, len(info.audio) - 1) if np.abs(sound.samples).max() > 0.1
        )
        onset = np.argmax(np.abs(loud.samples).max(axis=0) > 0.1)
        assert loud.time_s + onset / loud.rate == pytest.approx(BEEP_S, abs=0.03)


def test_a_phone_that_is_turned_midway_is_not_stretched(recordings, tmp_path):
    ffmpeg("-i", recordings[0], "-t", 1, "-an", "-vf", "crop=80:160", "-q:v", 2, tmp_path / "b.ts")
    ffmpeg("-i", recordings[0], "-t", 2, "-an", "-output_ts_offset", 50, "-q:v", 2, tmp_path / "a.ts")
    (path := tmp_path / "turned.ts").write_bytes(
        b"".join((tmp_path / n).read_bytes() for n in ("a.ts", "b.ts"))
    )
    wide, narrow = (next(read_frames(probe(path), frame)).rgb() for frame in (2, 2 * RATE + 2))
    assert narrow.shape == wide.shape
    assert narrow[:, :52].max() == 0
    assert np.abs(narrow[:, 56:136].astype(int) - wide[:, 56:136]).mean() < 5


@pytest.mark.parametrize(("suffix", "starts"), [(".mp4", [3, 150, 290]), (".ts", [3])])
def test_picking_frames_seeks_only_where_there_is_an_index(tmp_path, monkeypatch, suffix, starts):
    info = probe(write_video(tmp_path / f"a{suffix}", (numbered(n, 32, 32) for n in range(300)), 25))
    opened, wanted = [], [3, 3, 20, 150, 290, 299]
    monkeypatch.setattr(picking, "read_frames", lambda info, at: opened.append(at) or read_frames(info, at))
    assert [number_in(each.rgb) for each in picking.pick_photos(info, wanted)] == wanted
    assert opened == starts


def test_the_start_timecode_and_every_track_are_found(recordings):
    assert probe(recordings[1]["timecode.mov"]).timecode == "01:00:00:00"
    assert len(probe(recordings[1]["two tracks.mov"]).audio) == 2


def test_jumps_in_the_sound_leave_no_threads_behind():
    converter, process = SoundConverter(0, "mono"), psutil.Process()
    gc.disable()
    try:
        before = process.num_threads()
        for jump in range(20):
            frame = av.AudioFrame.from_ndarray(np.zeros((1, 960), np.float32), "fltp", "mono")
            frame.sample_rate = 48_000
            list(converter.convert(frame, jump))
        assert process.num_threads() < before + 10
    finally:
        gc.enable()


def test_cover_art_is_not_a_picture(recordings, tmp_path):
    info = probe(with_cover_art(recordings[0], tmp_path / "talk.mp3"))
    assert (info.video, info.duration_s) == (None, pytest.approx(3, abs=0.1))
    with pytest.raises(EngagecutError, match="sound but no picture"):
        next(read_frames(info))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_an_hour_at_23_976_does_not_drift(tmp_path, suffix):
    frames, rate, path = 86_400, Fraction(24_000, 1001), tmp_path / f"hour{suffix}"
    piece = write_video(
        tmp_path / "piece.mp4", (np.full((16, 16, 3), 10 * n, np.uint8) for n in range(20)), rate, crf=0
    )
    with av.open(piece) as reading, av.open(path, "w") as writing:
        stream = writing.add_stream_from_template(reading.streams[0])
        packets = [(bytes(packet), packet.is_keyframe) for packet in reading.demux() if packet.size]
        for number in range(frames):
            packet = av.Packet(packets[number % 20][0])
            packet.stream, packet.time_base, packet.is_keyframe = stream, 1 / rate, packets[number % 20][1]
            packet.pts, packet.dts, packet.duration = number, number, 1
            writing.mux(packet)
    info = probe(path)
    assert (info.video.rate, info.video.frames) == (rate, frames)
    assert [round(picture.rgb().mean() / 10) for picture in read_frames(info, 86_357, 86_360)] == [17, 18, 19]


@pytest.mark.parametrize("options", ["-movflags +faststart -f mp4", "-f matroska"])
def test_a_truncated_file_is_read_as_far_as_it_goes(recordings, tmp_path, options):
    path = tmp_path / "cut off"
    ffmpeg("-stream_loop", 2, "-i", recordings[0], "-c", "copy", *options.split(), path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    reader = Reader(probe(path))
    assert sum(isinstance(item, Picture) for item in reader) > FRAMES
    assert (reader.truncated, reader.ended_s) == (True, pytest.approx(4.5, abs=0.6))


def test_what_is_not_media_is_named(recordings, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.mp4").write_text("not a video\n" * 100)
    (tmp_path / "unfinished.mp4").write_bytes(recordings[0].read_bytes()[:20_000])
    causes = {
        "missing.mp4": "does not exist",
        "empty.mp4": "is empty",
        "notes.mp4": "not a video",
        ".": "is a folder",
        "x" * 300: "does not exist",
        "/dev/null": "pipe or a device",
    }
    for name, cause in (causes | {"unfinished.mp4": "cut off"}).items():
        with pytest.raises(EngagecutError, match=cause):
            probe(tmp_path / name)


def test_a_heif_photo_is_not_taken_for_a_video(tmp_path):
    Image.fromarray(face_frames(64, 48)[0]).save(tmp_path / "photo.heic", "AVIF")  # The same container.
    with pytest.raises(EngagecutError, match="HEIF photo"):
        probe(tmp_path / "photo.heic")


def test_a_playlist_reads_no_other_file_or_address(recordings, tmp_path):
    (tmp_path / "other.ts").write_bytes(recordings[1]["restart.ts"].read_bytes())
    with witness() as (address, requests):
        for name, text in playlists("other.ts", address).items():
            (tmp_path / name).write_text(text)
            with pytest.raises(EngagecutError, match="not a video"):
                probe(tmp_path / name)
    assert requests == []


def test_a_failed_write_names_the_users_folder_and_not_a_scratch_one(tmp_path):
    with (
        pytest.raises(EngagecutError, match=re.escape(f"write to {tmp_path}: No space")),
        output_file(tmp_path / "a.mp4") as outer,
        output_file(outer),
    ):
        raise OSError(errno.ENOSPC, "No space left")
