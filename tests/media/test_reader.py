"""Files as people really record them read as the plain file does, or get a message that names the cause."""

import http.server
import threading
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from engagecut.errors import EngagecutError
from engagecut.media.picture import Picture
from engagecut.media.probe import probe
from engagecut.media.reader import Reader, read_frames, read_sound
from tests.media.recordings import BEEP_S, FRAMES, RATE, VARIANTS, ffmpeg, make_recordings
from tests.support.media import write_video

NAMES = [
    *VARIANTS,
    "rotated 90.mp4",
    "rotated 180.mp4",
    "rotated 270.mp4",
    "restart.ts",
    "jump.ts",
    "size change.ts",
]


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    return make_recordings(tmp_path_factory.mktemp("recordings"))


def small(pixels):
    return cv2.resize(pixels, (88, 72), interpolation=cv2.INTER_AREA).astype(float)


@pytest.mark.parametrize("name", NAMES)
def test_a_variant_shows_and_sounds_as_the_plain_file(recordings, name):
    plain, info = probe(recordings[0]), probe(recordings[1][name])
    assert (info.video.width, info.video.height) == ((351, 287) if "odd" in name else (352, 288))
    assert (info.video.rate, info.video.frames) == (RATE, FRAMES)
    for start in (2, 40):
        expected, (got,) = next(read_frames(plain, start)), read_frames(info, start, start + 1)
        for pixels in (got.rgb(), got.upright(352, 288).to_ndarray(format="rgb24")):
            # Tone mapping rolls highlights off; nothing else may change.
            assert np.abs(small(pixels) - small(expected.rgb())).mean() < (6 if info.video.hdr else 2.5)
    reader = Reader(info)
    times = [item.time_s for item in reader if isinstance(item, Picture)]
    assert (times == sorted(times), reader.truncated) == (True, False)
    assert times[-1] == pytest.approx((FRAMES - 1) / RATE, abs=0.02)
    if info.audio:
        loud = next(sound for sound in read_sound(info) if np.abs(sound.samples).max() > 0.1)
        onset = np.argmax(np.abs(loud.samples).max(axis=0) > 0.1)
        assert loud.time_s + onset / loud.rate == pytest.approx(BEEP_S, abs=0.03)


def test_the_start_timecode_and_every_track_are_found(recordings):
    assert probe(recordings[1]["timecode.mov"]).timecode == "01:00:00:00"
    assert len(probe(recordings[1]["two tracks.mov"]).audio) == 2


def test_cover_art_is_not_a_picture(recordings, tmp_path):
    ffmpeg("-i", recordings[0], "-frames:v", 1, tmp_path / "cover.jpg")
    inputs = ["-i", recordings[0], "-i", tmp_path / "cover.jpg", "-map", "0:a", "-map", "1"]
    ffmpeg(*inputs, "-c:v", "copy", "-disposition:v", "attached_pic", tmp_path / "talk.mp3")
    info = probe(tmp_path / "talk.mp3")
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
    }
    for name, cause in (causes | {"unfinished.mp4": "cut off"}).items():
        with pytest.raises(EngagecutError, match=cause):
            probe(tmp_path / name)


def test_a_playlist_reads_no_other_file_or_address(recordings, tmp_path):
    requests = []

    class Witness(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    (tmp_path / "other.ts").write_bytes(recordings[1]["restart.ts"].read_bytes())
    with http.server.HTTPServer(("127.0.0.1", 0), Witness) as witness:
        threading.Thread(target=witness.serve_forever, daemon=True).start()
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n"
        playlists = {
            "local.m3u8": hls.format("other.ts"),
            "remote.m3u8": hls.format(f"http://127.0.0.1:{witness.server_port}/other.ts"),
            "upload.mp4": "ffconcat version 1.0\nfile other.ts\n",
        }
        for name, text in playlists.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(EngagecutError, match="not a video"):
                probe(tmp_path / name)
        witness.shutdown()
    assert requests == []
