"""Reads an editor's OTIO, EDL or Final Cut 7 XML timeline as a list of shots and the joins between them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import opentimelineio as otio

from engagecut.editors.transitions.catalog import CATALOG, CUT
from engagecut.errors import EngagecutError
from engagecut.files import require_file

SUFFIXES = (".otio", ".edl", ".xml")
MAX_MEGABYTES = 100
MAX_EDL_EVENTS = 5000
_EDL_RATES = (24, 25, 30, 50, 60)
# Words in the names that Premiere, Resolve and Avid give their transitions; the first match wins.
_WORDS = {
    "black": "black_fade", "white": "white_flash", "fade in": "black_fade", "dip": "black_fade",
    "blur": "blur", "zoom": "pull_in", "page": "turn_page", "cube": "cube", "star": "star_1",
    "heart": "heart_1", "iris": "circle_1", "clock": "clock_wipe", "radial": "clock_wipe", "blind": "blinds",
    "door": "open", "split": "open", "pinwheel": "windmill", "push": "left", "slide": "left", "whip": "left",
    "wipe": "gradient_wipe",
}  # fmt: skip


@dataclass(frozen=True)
class Event:
    """One shot, and the transition into it."""

    name: str
    url: str | None
    start_s: float
    """In the source's timecode, unless `origin_s` says where that starts."""
    length_s: float
    origin_s: float | None
    transition: str
    transition_s: float


def is_timeline(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_events(path: Path, edl_rate: float | None = None) -> list[Event]:
    """Reads the picture track with the most shots. An EDL states no rate: by default, the least that fits."""
    require_file(path)
    if not is_timeline(path):
        raise EngagecutError(
            f"{path.name} is not a timeline that we read. Export it as OTIO, EDL or FCP7 XML."
        )
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise EngagecutError(f"{path.name} is over the limit of {MAX_MEGABYTES} MB. Export one sequence.")
    text = path.read_text("utf-8-sig", "replace")
    try:
        if path.suffix.lower() == ".edl":
            found = _read_edl(path, text, edl_rate)
        else:
            found = otio.adapters.read_from_string(text, otio.adapters.from_filepath(path.name.lower()).name)
        tracks = [found] if isinstance(found, otio.schema.Track) else found.find_children(otio.schema.Track)
        pictures = [track for track in tracks if track.kind == otio.schema.TrackKind.Video]
        return max((_events(track) for track in pictures), key=len, default=[])
    except EngagecutError:
        raise
    except Exception as error:  # The adapters fail in every way that Python can.
        raise EngagecutError(f"{path.name} is not a valid timeline ({error}). Export it again.") from error


def read_joins(path: Path) -> list[tuple[str, float]]:
    """Each join's transition and seconds. It needs no media."""
    return [(event.transition, event.transition_s) for event in read_events(path)[1:]]


def _read_edl(path: Path, text: str, rate: float | None) -> otio.schema.Timeline:
    lines = text.split("\n")
    if sum(line.lstrip()[:1].isdigit() for line in lines) > MAX_EDL_EVENTS:
        raise EngagecutError(f"{path.name} is over the limit of {MAX_EDL_EVENTS} events. Export it by reel.")
    top = max(map(int, re.findall(r"\d\d:\d\d:\d\d[:;](\d\d)", text)), default=0)
    drop_frame = re.search(r":\d\d;\d\d", text)
    if rate is None or top >= rate:
        rates = (30000 / 1001, 60000 / 1001) if drop_frame else _EDL_RATES
        rate = next((each for each in rates if top < each), rates[-1])

    def parse(count: int) -> otio.schema.Timeline | None:
        try:
            source = "\n".join(lines[:count])
            return otio.adapters.read_from_string(
                source, "cmx_3600", rate=rate, ignore_timecode_mismatch=True
            )
        except Exception:
            return None

    if (timeline := parse(len(lines))) is not None:
        return timeline
    # The adapter names no line, so find the shortest beginning that it refuses.
    number = bisect_left(range(len(lines)), True, key=lambda count: parse(count) is None)
    line = " ".join(lines[number - 1].split())[:90]
    raise EngagecutError(
        f"{path.name}, line {number}, is not a valid EDL event: {line!r}. "
        "Check its event number, fields and timecodes, or export the EDL again."
    )


def _events(track: otio.schema.Track) -> list[Event]:
    events: list[Event] = []
    held_s = 0.0
    for clip, name, transition_s in _entrances(track):
        span, reference = clip.trimmed_range(), clip.media_reference
        known = reference.available_range
        event = Event(
            clip.name,
            getattr(reference, "target_url", None),
            span.start_time.to_seconds(),
            span.duration.to_seconds(),
            None if known is None else known.start_time.to_seconds(),
            name,
            transition_s,
        )
        # A frame that is held under a transition covers the beginning of the next shot.
        if held_s <= min(transition_s, event.start_s - (event.origin_s or 0)) + 1e-3:
            event = replace(event, start_s=event.start_s - held_s, length_s=event.length_s + held_s)
        last, held_s = events[-1] if events else None, 0.0
        if last and name == CUT and _runs_on(last, event):
            held_s = event.length_s - 1 / span.duration.rate if _is_frozen(clip) else 0.0
            events[-1] = replace(last, length_s=last.length_s + event.length_s - held_s)
        else:
            events.append(event)
    return events


def _runs_on(last: Event, event: Event) -> bool:
    """A through edit is not a join: nobody sees it."""
    same = (last.name, last.url) == (event.name, event.url)
    return same and abs(last.start_s + last.length_s - event.start_s) < 1e-3


def _is_frozen(clip: otio.schema.Clip) -> bool:
    def stops(effect: otio.schema.Effect) -> bool:
        parameters = effect.metadata.get("fcp_xml", {}).get("parameter", ())
        stated = (each for each in parameters if not isinstance(each, str))  # A lone one is not in a list.
        return any((each.get("parameterid"), each.get("value")) == ("speed", "0") for each in stated)

    return any(isinstance(effect, otio.schema.FreezeFrame) or stops(effect) for effect in clip.effects)


def _entrances(track: otio.schema.Track) -> Iterator[tuple[otio.schema.Clip, str, float]]:
    """Each shot, with the transition into it and its seconds. A dissolve through black is a dip."""
    name, length_s, blank = CUT, 0.0, False
    for item in track:
        if isinstance(item, otio.schema.Transition):
            name, length_s = _name_of(item), length_s + item.duration().to_seconds()
        elif not isinstance(item, otio.schema.Clip) or _is_blank(item):
            blank = True
        elif item.duration().value > 0:
            yield item, "black_fade" if blank and name != CUT else name, length_s
            name, length_s, blank = CUT, 0.0, False


def _is_blank(clip: otio.schema.Clip) -> bool:
    return not clip.enabled or isinstance(clip.media_reference, otio.schema.GeneratorReference)


def _name_of(transition: otio.schema.Transition) -> str:
    for ours in (transition.metadata.get("engagecut", {}).get("transition"), transition.name):
        if ours in CATALOG:
            return str(ours)
    if code := transition.metadata.get("cmx_3600", {}).get("transition"):  # Its name holds the clips' names.
        wipe = int(code[1:4]) if code.startswith("W") else None
        return next(
            (n for n, t in CATALOG.items() if n != CUT and t.native.smpte_wipe == wipe), "gradient_wipe"
        )
    title = transition.name.lower()
    exact = (name for name, kind in CATALOG.items() if title and title == kind.native.fcp7_effect.lower())
    similar = (
        name for word, name in _WORDS.items() if word in f"{title} {transition.transition_type.lower()}"
    )
    return next(exact, None) or next(similar, "mix")
