"""Which frames of an H.264 file can be copied without decoding them (ITU-T H.264; ISO/IEC 14496-15)."""

from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import av
import numpy as np
from numpy.typing import NDArray

from engagecut.media.colours import Colours
from engagecut.media.probe import MediaInfo, open_media

PROFILES = {66: "baseline", 77: "main", 100: "high"}
"""Those that every browser plays."""
_IDR, _SPS, _PPS = 5, 7, 8


@dataclass(frozen=True)
class Header:
    """An avcC record with four-byte lengths."""

    profile: int
    constraints: int
    level: int
    sps: tuple[bytes, ...]
    pps: tuple[bytes, ...]

    @classmethod
    def parse(cls, record: bytes) -> "Header | None":
        if len(record) < 7 or record[0] != 1 or record[4] & 3 != 3:
            return None
        groups, at = [], 5
        for mask in (31, 255):
            units: list[bytes] = []
            count, at = int.from_bytes(record[at : at + 1]) & mask, at + 1
            for _ in range(count):
                end = at + 2 + int.from_bytes(record[at : at + 2])
                units, at = [*units, record[at + 2 : end]], end
            groups.append(tuple(units))
        whole = (
            at <= len(record)
            and all(groups)
            and min(map(len, groups[0])) > 4
            and min(map(len, groups[1])) > 1
        )
        return cls(record[1], record[2], record[3], groups[0], groups[1]) if whole else None

    def free_id(self) -> int | None:
        """An id that none of its parameter sets has."""
        taken = {_golomb(unit[4:]) for unit in self.sps} | {_golomb(unit[1:]) for unit in self.pps}
        return max(set(range(31)) - taken, default=None)

    def merged(self, other: "Header") -> bytes:
        """One record with the parameter sets of both, so that a single sample description serves."""
        sps, pps = self.sps + other.sps, self.pps + other.pps
        record = bytes(
            [1, self.profile, self.constraints & other.constraints, max(self.level, other.level), 255]
        )
        for count, units in ((224 | len(sps), sps), (len(pps), pps)):
            record += bytes([count]) + b"".join(len(unit).to_bytes(2) + unit for unit in units)
        return record + (bytes([253, 248, 248, 0]) if self.profile == 100 else b"")  # 4:2:0 in 8 bits


@dataclass(frozen=True)
class Copy:
    """Source frames from `start`, placed from frame `at` of the result."""

    at: int
    start: int
    frames: int
    packet: int = 0
    """The first of its packets, one for each frame."""


@dataclass(frozen=True)
class Index:
    info: MediaInfo
    header: Header
    colours: Colours
    size: tuple[int, int]
    """As stored."""
    display_matrix: list[int] | None
    numbers: NDArray[np.int64]
    """The frame that each packet shows, in the file's order. -1 where it is not one frame's only picture."""
    starts: NDArray[np.intp]
    """The packets that refer to nothing before them, and that nothing later refers past."""

    def copies(self, untouched: Iterable[Copy]) -> list[Copy]:
        """The parts of these stretches that decode alone, in one pass through the file."""
        found: list[Copy] = []
        firsts, ends = self.numbers[self.starts], np.append(self.starts[1:], len(self.numbers))
        for run in untouched:
            for group in np.flatnonzero((firsts >= run.start) & (firsts < run.start + run.frames)):
                packet, first = int(self.starts[group]), int(firsts[group])
                frames = _whole_frames(
                    self.numbers[packet : ends[group]] - first, run.start + run.frames - first
                )
                if not found or packet >= found[-1].packet + found[-1].frames:
                    found.append(Copy(run.at + first - run.start, first, frames, packet))
        return found

    def delay(self, copy: Copy) -> int:
        """How many frames decoding has to run ahead of showing."""
        shown = self.numbers[copy.packet : copy.packet + copy.frames] - copy.start
        return int((np.arange(copy.frames) - shown).max())


def index_h264(info: MediaInfo) -> Index | None:
    """None unless it is plain 8-bit H.264 whose parameters never change."""
    video = info.require_video()
    if video.codec != "h264" or video.hdr or video.interlaced or video.pixel_aspect != 1:
        return None
    stamps, starts, first = array("d"), [], None
    with open_media(info.path) as container, suppress(av.FFmpegError):
        stream = container.streams[video.stream]
        header, time_base = Header.parse(stream.codec_context.extradata or b""), stream.time_base or 0
        if header is None or header.profile not in PROFILES or header.free_id() is None:
            return None
        for packet in video_packets(container, video.stream):
            if packet.pts is None or packet.is_corrupt or packet.has_sidedata("new_extradata"):
                break
            if packet.is_keyframe:
                units = list(_units(memoryview(packet)))
                if any(u[0] & 31 in (_SPS, _PPS) and bytes(u) not in header.sps + header.pps for u in units):
                    return None
                if any(unit[0] & 31 == _IDR for unit in units):
                    starts.append(len(stamps))
            stamps.append(-np.inf if packet.is_discard else packet.pts)
            first = first or next(iter(packet.decode()), None)
    if (
        header is None
        or not isinstance(first, av.VideoFrame)
        or first.format.name not in ("yuv420p", "yuvj420p")
    ):
        return None
    times_s = np.asarray(stamps) * float(time_base) - float(info.origin_s)
    numbers = np.round(times_s * float(video.rate)).clip(-1).astype(np.int64)
    shown = numbers[starts][numbers[starts] >= 0]
    if first.width % 2 or first.height % 2 or np.any(np.diff(shown) < 0):
        return None
    _, which, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    numbers[counts[which] > 1] = -1
    turn = first.side_data.get("DISPLAYMATRIX")
    matrix = None if turn is None else np.frombuffer(turn, np.int32).tolist()
    size = first.width, first.height
    return Index(info, header, Colours.of(first), size, matrix, numbers, np.array(starts, np.intp))


def video_packets(container: av.container.InputContainer, stream: int) -> Iterator[av.Packet]:
    return (packet for packet in container.demux(container.streams[stream]) if packet.size)


def _whole_frames(shown: NDArray[np.int64], limit: int) -> int:
    """The longest run of packets from a keyframe that shows frames 0 to n with none missing."""
    in_order = np.maximum.accumulate(shown) == np.arange(len(shown))
    sound = np.minimum.accumulate(shown) >= 0
    return int(np.flatnonzero((in_order & sound)[:limit])[-1]) + 1


def _units(packet: memoryview) -> Iterator[memoryview]:
    at = 0
    while at + 4 < len(packet):
        end = at + 4 + int.from_bytes(packet[at : at + 4])
        if end > at + 4:
            yield packet[at + 4 : end]
        at = end


def _golomb(data: bytes) -> int:
    """The Exp-Golomb number that the data begins with."""
    bits = int.from_bytes(data[:4].ljust(4, b"\0"))
    return (bits >> max(0, 31 - 2 * (32 - bits.bit_length()))) - 1
