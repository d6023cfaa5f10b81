"""One short recording, saved again in the ways that cameras, phones and browsers save theirs."""

import subprocess

import numpy as np

from tests.support.browser import face_frames
from tests.support.media import write_video
from tests.support.needs import program

RATE, FRAMES, BEEP_S = 15, 45, 1.5
_HDR = (
    "-vf format=gbrp,setparams=color_trc=bt709:color_primaries=bt709:colorspace=gbr:range=pc,"
    "zscale=t={0}:p=bt2020:m=bt2020nc:r=tv:npl=203,format=yuv420p10le "
    "-color_trc {0} -color_primaries bt2020 -colorspace bt2020nc"
)
# The file's name, and FFmpeg's options that make it from the plain one.
VARIANTS = {
    "variable rate.mp4": "-vf select=lt(n\\,15)+not(mod(n\\,2)) -fps_mode vfr",
    "hlg.mp4": _HDR.format("arib-std-b67"),
    "pq.mp4": _HDR.format("smpte2084"),
    "browser.webm": "-c:v libvpx -deadline realtime -b:v 1M -c:a libopus -live 1",
    "late start.ts": "-output_ts_offset 3600",
    "late start.mkv": "-output_ts_offset 100 -c:a pcm_s16le",
    "anamorphic.mp4": "-vf scale=264:288,setsar=4/3",
    "odd size.mkv": "-vf scale=351:287,setsar=1 -pix_fmt yuv444p -c:a flac",
    "interlaced.mp4": "-vf setfield=tff -flags +ildct+ilme",
    "full range.mp4": "-vf scale=out_range=pc -color_range pc -pix_fmt yuvj420p",
    "two tracks.mov": "-map 0:v -map 0:a -map 0:a",
    "surround.mp4": "-af pan=5.1|FC=c0",
    "8 kHz.mp4": "-ar 8000",
    "44.1 kHz.mp4": "-ar 44100",
    "right channel only.mp4": "-af pan=stereo|c1=c0",
    "late audio.mkv": "-af atrim=start=1 -c:a flac",
    "timecode.mov": "-timecode 01:00:00:00",
    'it\'s "a" clip: 会議 %d -i.mp4': "",
}


def ffmpeg(*arguments):
    subprocess.run([program("ffmpeg"), "-v", "error", "-y", *map(str, arguments)], check=True)


def make_recordings(folder):
    """Returns the plain file and its variants by name: a talking face, and a beep at `BEEP_S`."""
    times = np.arange(48_000 * FRAMES // RATE) / 48_000
    beep = 0.5 * np.sin(2 * np.pi * 440 * times) * ((times >= BEEP_S) & (times < BEEP_S + 0.3))
    plain = write_video(folder / "plain.mp4", face_frames()[:FRAMES], RATE, beep, 48_000, crf=12)
    quick = ["-crf", "12", "-preset", "ultrafast"]
    made = {name: folder / name for name in VARIANTS}
    ffmpeg(
        "-i",
        plain,
        *(
            part
            for name, options in VARIANTS.items()
            for part in (*quick, *options.split(), f"file:{made[name]}")
        ),
    )

    for degrees, turn in ((90, "transpose=clock"), (180, "hflip,vflip"), (270, "transpose=cclock")):
        made[f"rotated {degrees}.mp4"] = path = folder / f"rotated {degrees}.mp4"
        ffmpeg("-i", plain, "-vf", turn, *quick, folder / "turned.mp4")
        _tag_rotation(folder / "turned.mp4", path, degrees)

    splices = {
        "restart.ts": "",
        "jump.ts": "-output_ts_offset 500",
        "size change.ts": f"-s 176x144 -output_ts_offset {2 + 1 / RATE}",
    }
    for name, options in splices.items():
        ffmpeg(
            "-i",
            plain,
            "-t",
            2,
            *quick,
            "-an",
            folder / "first.ts",
            "-ss",
            2,
            *quick,
            "-an",
            *options.split(),
            folder / "rest.ts",
        )
        made[name] = folder / name
        made[name].write_bytes((folder / "first.ts").read_bytes() + (folder / "rest.ts").read_bytes())
    return plain, made


def _tag_rotation(source, target, degrees):
    import av

    with av.open(source) as reading, av.open(target, "w") as writing:
        streams = [writing.add_stream_from_template(stream) for stream in reading.streams]
        streams[0].set_display_rotation(degrees)
        for packet in reading.demux():
            if packet.size:
                packet.stream = streams[packet.stream.index]
                writing.mux(packet)
