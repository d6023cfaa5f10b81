"""One short recording, saved again in the ways that cameras, phones and browsers save theirs."""

import http.server
import subprocess
import threading
from contextlib import contextmanager

import av

from tests.media.results import Tolerance
from tests.support.needs import program

_QUICK = "-crf 12 -preset ultrafast"
# With `agamma`, FFmpeg would apply HLG's system gamma to each channel, and BT.2100 applies it to luminance.
_HDR = (
    "-vf format=gbrp,setparams=color_trc=bt709:color_primaries=bt709:colorspace=gbr:range=pc,"
    "zscale=t={0}:p=bt2020:m=bt2020nc:r=tv:npl=203:agamma=0,format=yuv420p10le "
    "-color_trc {0} -color_primaries bt2020 -colorspace bt2020nc"
)
_WEBM = "-c:v libvpx -deadline realtime -b:v 1M -crf 4 -qmax 6 -c:a libopus"
_HEVC = "-c:v libx265 -x265-params log-level=none -tag:v hvc1"
# The file's name, and FFmpeg's options that make it from the plain one.
_ENCODED = {
    "variable rate.mp4": "-vf select=lt(n\\,15)+gt(mod(n+2\\,4)\\,0) -fps_mode vfr",
    "hlg.mp4": _HDR.format("arib-std-b67"),
    "pq.mp4": _HDR.format("smpte2084"),
    "browser.webm": f"{_WEBM} -live 1",
    "browser.mp4": "-movflags frag_keyframe+empty_moov+delay_moov -g 10",
    "late start.ts": "-output_ts_offset 3600",
    "late start.mkv": "-output_ts_offset 100 -c:a pcm_s16le",
    "late start.mp4": "-output_ts_offset 100",
    "clock wraps.ts": "-output_ts_offset 95441",
    "anamorphic.mp4": "-vf scale=iw*3/4:ih,setsar=4/3",
    "odd size.mkv": "-vf scale=iw-1:ih-1,setsar=1 -pix_fmt yuv444p -c:a flac",
    "odd size.webm": f"-vf scale=iw-1:ih-1,setsar=1 {_WEBM}",
    "interlaced.mp4": "-vf setfield=tff -flags +ildct+ilme",
    "full range.mp4": "-vf scale=out_range=pc -color_range pc -pix_fmt yuvj420p",
    "full range.avi": "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p -c:a pcm_s16le",
    "bt709.mp4": "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc bt709",
    "prores.mov": "-c:v prores -c:a pcm_s24le",
    "two tracks.mov": "-map 0:v -map 0:a -map 0:a",
    "first track silent.mov": "-map 0:v -map 0:a -map 0:a -filter:a:0 volume=0",
    "surround.mp4": "-af pan=5.1|FC=c0",
    "surround.mkv": "-af pan=5.1(side)|FC=c0 -c:a ac3",
    "8 kHz.mp4": "-ar 8000",
    "44.1 kHz.mp4": "-ar 44100",
    "right channel only.mp4": "-af pan=stereo|c1=c0",
    "late audio.mkv": "-af atrim=start=1 -c:a flac",
    "late audio.mp4": "-af atrim=start=1",
    "timecode.mov": "-timecode 01:00:00:00",
}
# The filter that gives the stored picture, and the tag that turns and mirrors it back.
_TAGGED = {
    "rotated 90.mp4": ("-vf transpose=clock", 90, False),
    "rotated 180.mp4": ("-vf hflip,vflip", 180, False),
    "rotated 270.mp4": ("-vf transpose=cclock", 270, False),
    "mirrored.mp4": ("-vf hflip", 0, True),
    "rotated and mirrored.mp4": ("-vf hflip,transpose=clock", 90, True),
    "phone hlg.mov": (
        _HDR.format("arib-std-b67").replace("-vf ", "-vf transpose=cclock,") + f" {_HEVC}",
        270,
        False,
    ),
}
# The options of the part after 2 s, which is simply appended to the part before.
_SPLICED = {
    "restart.ts": "",
    "jump.ts": "-output_ts_offset 500",
    "size change.ts": "-vf scale=iw*3/4:ih*3/4 -output_ts_offset 102",
}
NAMES = (*_ENCODED, *_TAGGED, *_SPLICED, "size change.mkv")


def ffmpeg(*arguments):
    subprocess.run([program("ffmpeg"), "-v", "error", "-y", *map(str, arguments)], check=True)


def make_variants(plain, names=NAMES):
    """Writes them beside `plain`, which has sound, and returns their paths by name."""
    folder, outputs = plain.parent, {}
    for name in names:
        if name in _ENCODED:
            outputs[name] = _ENCODED[name]
        elif name in _TAGGED:
            outputs[f"untagged {name}"] = _TAGGED[name][0]
        else:
            sound = "-c:a mp2 -ar 48000 -f mpegts"
            outputs[f"first {name}"] = (
                f"-t 2 -af atrim=end=1.85 -output_ts_offset 100 {sound}"  # Streams seldom end together.
            )
            outputs[f"rest {name}"] = f"-ss 2 {sound} {_SPLICED[name.replace('.mkv', '.ts')]}"
    arguments = [
        [*f"{_QUICK} {options}".split(), f"file:{folder / name}"] for name, options in outputs.items()
    ]
    ffmpeg("-i", plain, *(part for each in arguments for part in each))
    for name in names:
        if name in _TAGGED:
            _tag(folder / f"untagged {name}", folder / name, *_TAGGED[name][1:])
        elif name not in _ENCODED:
            joined = (folder / name).with_suffix(".ts")
            joined.write_bytes(
                b"".join((folder / f"{part} {name}").read_bytes() for part in ("first", "rest"))
            )
            if joined.name != name:
                ffmpeg("-i", joined, "-c", "copy", folder / name)
    return {name: folder / name for name in names}


def tolerance_of(name):
    """Tone mapping rolls highlights off. Fewer pictures hide nods, and a smaller face reads less surely."""
    if "variable" in name or "size change" in name:
        return Tolerance(slack=2)
    return Tolerance(colour=6) if "hlg" in name or "pq" in name else Tolerance()


def with_cover_art(plain, path):
    """Its sound alone, with its first frame as the cover."""
    ffmpeg("-i", plain, "-frames:v", 1, cover := path.with_suffix(".jpg"))
    inputs = ["-i", plain, "-i", cover, "-map", "0:a", "-map", "1"]
    ffmpeg(*inputs, "-c:v", "copy", "-disposition:v", "attached_pic", path)
    return path


def playlists(other, address):
    """Texts that point to the file `other` beside them, or to an address, by their names."""
    hls = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n"
    dash = (
        '<?xml version="1.0"?><MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="static" '
        'profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" mediaPresentationDuration="PT3S"><Period>'
        '<AdaptationSet mimeType="video/mp4"><Representation id="1" bandwidth="1"><BaseURL>{}</BaseURL>'
        "</Representation></AdaptationSet></Period></MPD>"
    )
    kinds = {"m3u8": hls, "mpd": dash, "ffconcat": "ffconcat version 1.0\nfile '{}'\n", "m3u": "{}\n"}
    return {
        name: text.format(target)
        for suffix, text in kinds.items()
        for place, target in (("local", other), ("remote", f"{address}/{other}"))
        for name in (f"{place}.{suffix}", f"{place} {suffix}.mp4")
    }


@contextmanager
def witness():
    """Yields the address of a web server on loopback, and the list of the paths that it is asked for."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def _tag(source, target, degrees, mirrored):
    with av.open(source) as reading, av.open(target, "w") as writing:
        streams = [writing.add_stream_from_template(stream) for stream in reading.streams]
        streams[0].set_display_rotation(degrees, hflip=mirrored)
        for packet in reading.demux():
            if packet.size:
                packet.stream = streams[packet.stream.index]
                writing.mux(packet)
