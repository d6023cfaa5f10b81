"""A video file that is written whole or not at all, with its sound kept level with its pictures."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import av
from av.container import OutputContainer

from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.media.ahead import ahead
from engagecut.media.soundtrack import Soundtrack

FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}


class Muxer:
    def __init__(self, container: OutputContainer, cleanup: ExitStack) -> None:
        self.container, self._cleanup = container, cleanup
        self._sound: Iterator[av.Packet] = iter(())
        self._waiting: av.Packet | None = None

    def start(self, soundtracks: Sequence[Soundtrack]) -> None:
        """Call it once the video stream has been added, so that it comes first."""
        tracks = [add(self.container) for add in soundtracks]
        self.container.start_encoding()
        # Sound is most of the work where pictures are copied, so it gets on while others are being encoded.
        sound = ahead(heapq.merge(*tracks, key=_time_s), batch=50, batches=120)
        self._sound = self._cleanup.enter_context(closing(sound))
        self._waiting = next(self._sound, None)

    def write(self, packets: Iterable[av.Packet]) -> None:
        for packet in packets:
            self.write_sound(_time_s(packet))
            self.container.mux_one(packet)

    def write_sound(self, until_s: float) -> None:
        while self._waiting is not None and _time_s(self._waiting) <= until_s:
            self.container.mux_one(self._waiting)
            self._waiting = next(self._sound, None)


@contextmanager
def open_output(path: Path, inputs: Iterable[Path] = (), timecode: str | None = None) -> Iterator[Muxer]:
    kind = FORMATS.get(path.suffix.lower())
    if kind is None:
        raise EngagecutError(f"{path.name} is not a name for a video. End it in one of {', '.join(FORMATS)}.")
    # With its index at the front, a browser can start playing before the download ends.
    options = {} if kind == "matroska" else {"movflags": "+faststart"}
    with (
        output_file(path, inputs) as scratch,
        av.open(f"file:{scratch}", "w", format=kind, container_options=options) as container,
        ExitStack() as cleanup,
    ):
        if timecode:
            container.metadata["timecode"] = timecode
        muxer = Muxer(container, cleanup)
        yield muxer
        muxer.write_sound(float("inf"))


def _time_s(packet: av.Packet) -> float:
    base = packet.time_base
    return (packet.dts or 0) * base.numerator / base.denominator
