"""Times `engagecut export` beside ffmpeg at the same encoder settings, and measures its memory.

python -m benchmarks.cut_render prepare FILM WORK    # FILM: any video with sound; makes 1080p inputs
python -m benchmarks.cut_render trims|reencode|formats|memory WORK
python -m benchmarks.cut_render encoder FILM WORK    # our x264 settings beside `veryfast` at CRF 18
"""

import sys
from pathlib import Path
from statistics import fmean

import cv2

from benchmarks.cost import ENCODER, Cost, cost_of, ffmpeg
from engagecut.editors.contract import Suggestion
from engagecut.editors.project import save_project
from engagecut.media.planes import planes_of
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames
from tests.support.server import ENGAGECUT

SOUND = ["-c:a", "aac", "-aac_coder", "fast", "-b:a", "192k"]
GOP_FRAMES = 240


def report(name: str, ours: Cost, peer: Cost | None = None) -> None:
    beside = f"; ffmpeg {peer}; {peer.wall_s / ours.wall_s:.2f}x" if peer else ""
    print(f"{name}: {ours}{beside}", flush=True)


def prepare(film: Path, work: Path) -> None:
    """Ten seconds with one keyframe, the hardest case for copying, repeated to each length."""
    work.mkdir(parents=True, exist_ok=True)
    picture = ["-vf", "scale=1920:1080,setsar=1,fps=24", "-frames:v", GOP_FRAMES, "-sc_threshold", 0]
    ffmpeg("-ss", 8, "-i", film, *picture, "-preset", "veryfast", "-crf", 18, "-an", work / "gop.mp4")
    for seconds in (20, 60, 600):
        inputs = ["-stream_loop", -1, "-i", work / "gop.mp4", "-stream_loop", -1, "-i", film]
        streams = ["-map", "0:v", "-map", "1:a:0", "-c:v", "copy", *SOUND, "-ac", 2, "-ar", 48000]
        ffmpeg(*inputs, *streams, "-t", seconds, work / f"{seconds}.mp4")
    ffmpeg("-i", work / "20.mp4", "-c:v", "mpeg4", "-q:v", 3, "-c:a", "copy", work / "20-mpeg4.mp4")


def project(video: Path, spans: list[tuple[int, int]]) -> Path:
    blank = {"cause": "", "action": "", "fit": 0, "evidence": {}}
    trims = [
        Suggestion(id=str(n), rank=n, kind="trim", start_frame=a, end_frame=b, **blank)
        for n, (a, b) in enumerate(spans, 1)
    ]
    save_project(video.with_suffix(""), probe(video), trims)
    return video.with_suffix("")


def each_minute(minutes: int) -> list[tuple[int, int]]:
    """Trims of 8 s that end halfway between keyframes, as they do on average."""
    return [(1440 * minute + 408, 1440 * minute + 600) for minute in range(minutes)]


def ours(folder: Path, suffix: str = ".mp4") -> Cost:
    return cost_of(ENGAGECUT, "export", folder, "--accept", "all", "--to", folder / f"cut{suffix}")


def theirs(video: Path, spans: list[tuple[int, int]]) -> Cost:
    frames = "+".join(f"between(n,{a},{b - 1})" for a, b in spans)
    times = "+".join(f"between(t,{a / 24},{b / 24})" for a, b in spans)
    filters = [
        "-vf",
        f"select='not({frames})',setpts=N/24/TB",
        "-af",
        f"aselect='not({times})',asetpts=N/SR/TB",
    ]
    return ffmpeg(
        "-i", video, *filters, *ENCODER, *SOUND, "-movflags", "+faststart", video.with_name("peer.mp4")
    )


def memory(work: Path) -> None:
    for seconds in (60, 600):
        report(f"{seconds} s, one trim", ours(project(work / f"{seconds}.mp4", each_minute(1))))
    for count in (10, 100):
        report(
            f"{count} clips with dissolves", cost_of(sys.executable, "-m", __spec__.name, "join", count, work)
        )


def join(count: int, work: Path) -> None:
    from engagecut.editors.export.files import write_timeline
    from engagecut.editors.timeline.join import Piece, join_clips

    pieces = []
    for number in range(count):
        path = work / f"clip-{number}.mp4"
        if not path.exists():
            path.hardlink_to(work / "20.mp4")
        pieces.append(Piece(path, range(2, 12)))
    write_timeline(join_clips(pieces, [("mix", 4)] * (count - 1)), work / "joined.mp4")


def encoder(film: Path, work: Path) -> None:
    """From a lossless copy at 720p, whose decoding is in both times."""
    source, out = work / "source.mov", work / "encoded.mp4"
    ffmpeg(
        "-ss", 4, "-i", film, "-t", 5, "-an", "-vf", "scale=-2:720", "-preset", "ultrafast", "-qp", 0, source
    )
    for name, settings in (("veryfast", ["-preset", "veryfast", "-crf", 18]), ("ours", ENCODER)):
        cost = ffmpeg("-i", source, *settings, out)
        pairs = zip(*(read_frames(probe(path)) for path in (source, out)), strict=False)
        psnr_db = fmean(cv2.PSNR(*(planes_of(picture.frame)[0] for picture in pair)) for pair in pairs)
        print(f"{name}: {cost}; {out.stat().st_size // 1000} kB, luma PSNR {psnr_db:.2f} dB")


def main(what: str, *arguments: str) -> None:
    work = Path(arguments[-1])
    if what == "prepare":
        prepare(Path(arguments[0]), work)
    elif what == "encoder":
        encoder(Path(arguments[0]), work)
    elif what == "join":
        join(int(arguments[0]), work)
    elif what == "memory":
        memory(work)
    elif what == "formats":
        for count, spans in ((2, each_minute(2)), (100, [(140 * n + 10, 140 * n + 50) for n in range(100)])):
            folder = project(work / "600.mp4", spans)
            for suffix in (".otio", ".edl", ".xml", ".fcpxml"):
                report(f"{suffix}, {count} trims", ours(folder, suffix))
    else:
        video, spans = (
            (work / "60.mp4", each_minute(1)) if what == "trims" else (work / "20-mpeg4.mp4", [(200, 230)])
        )
        report(what, ours(project(video, spans)), theirs(video, spans))


if __name__ == "__main__":
    main(*sys.argv[1:])
