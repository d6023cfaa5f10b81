"""Retimes SRT and WebVTT subtitles. Only times change, so styles, positions and notes stay as written."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from engagecut.errors import EngagecutError
from engagecut.files import require_file
from engagecut.records import Record

MAX_BYTES = 10_000_000
_SHORTEST_MS = 100
"""What a trim leaves of a cue is dropped if it is shorter than this: nobody could read it."""
_TIME = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}[.,]\d{1,3}"
_TIMING = re.compile(rf"[ \t]*({_TIME})[ \t]*-->[ \t]*({_TIME})(.*)")
_WORD_TIME = re.compile(rf"<({_TIME})>")


class Subtitles(Record):
    name: str
    text: str


def read_subtitles(path: Path) -> Subtitles:
    require_file(path)
    if path.suffix.lower() not in (".srt", ".vtt") or path.stat().st_size > MAX_BYTES:
        raise EngagecutError(f"{path.name} is not an .srt or .vtt file of up to 10 MB. Save it as one.")
    raw = path.read_bytes()
    try:
        text = raw.decode("utf-16" if raw[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        # Guessing a code page would turn other scripts into nonsense without a word.
        raise EngagecutError(f"{path.name} is not in UTF-8 or UTF-16. Save it again as UTF-8.") from None
    text = re.sub(r"\r\n?", "\n", text)
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if "-->" in line and line.lstrip()[:1].isdigit() and not _TIMING.fullmatch(line):
            raise EngagecutError(f"Line {number} of {path.name} is not a start and an end time. Mend it.")
    if not any(map(_TIMING.fullmatch, lines)):
        raise EngagecutError(f"{path.name} has no subtitles in it. Give an SRT or WebVTT file.")
    return Subtitles(name=path.name, text=text)


def cue_starts_s(subtitles: Subtitles) -> list[float]:
    timings = filter(None, map(_TIMING.fullmatch, subtitles.text.split("\n")))
    return [_parse_ms(timing[1]) / 1000 for timing in timings]


def retime(subtitles: Subtitles, kept_s: Sequence[tuple[float, float]]) -> str:
    """`kept_s` are the stretches of the video that stay, in order. A cue across a cut gets shorter."""
    starts = [start for start, _ in kept_s]
    offsets = [0.0, *accumulate(end - start for start, end in kept_s)]
    srt = subtitles.name.lower().endswith(".srt")

    def moved(time: str) -> int:
        time_s = _parse_ms(time) / 1000
        at = bisect_right(starts, time_s) - 1
        return 0 if at < 0 else round(1000 * (offsets[at] + min(time_s, kept_s[at][1]) - starts[at]))

    blocks: list[str] = []
    for lines in _blocks(subtitles.text):
        timing = next(filter(None, map(_TIMING.fullmatch, lines[:2])), None)
        if timing is None:
            if not srt:
                blocks.append("\n".join(lines))
            continue
        start, end = moved(timing[1]), moved(timing[2])
        if end - start < max(1, min(_SHORTEST_MS, _parse_ms(timing[2]) - _parse_ms(timing[1]) - 1)):
            continue
        at = lines.index(timing[0])
        label = [str(len(blocks) + 1)] if srt else lines[:at]
        words = [_WORD_TIME.sub(lambda m: f"<{_format(moved(m[1]), srt)}>", line) for line in lines[at + 1 :]]
        blocks.append(
            "\n".join([*label, f"{_format(start, srt)} --> {_format(end, srt)}{timing[3]}", *words])
        )
    return "\n\n".join(blocks) + "\n"


def _blocks(text: str) -> list[list[str]]:
    """A block starts at each cue and each WebVTT section, since real files add and omit empty lines."""
    lines = text.split("\n")
    blocks: list[list[str]] = [[]]
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        timing = _TIMING.fullmatch(line)
        label = _TIMING.fullmatch(after) and not timing and (not before.strip() or line.strip().isdigit())
        unlabelled = timing and (
            len(blocks[-1]) != 1 or _TIMING.fullmatch(blocks[-1][0]) or not before.strip()
        )
        section = not before.strip() and line.split(" ")[0] in ("NOTE", "STYLE", "REGION")
        if line.strip():
            if label or unlabelled or section:
                blocks.append([])
            blocks[-1].append(line)
    return [block for block in blocks if block]


def _parse_ms(time: str) -> int:
    *whole, fraction = re.split(r"[:.,]", time)
    return 1000 * sum(int(part) * 60**power for power, part in enumerate(whole[::-1])) + int(
        fraction.ljust(3, "0")
    )


def _format(time_ms: int, srt: bool) -> str:
    seconds, rest = divmod(time_ms, 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{',' if srt else '.'}{rest:03}"
