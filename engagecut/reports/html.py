"""A report as one HTML page with no script and nothing to fetch, for a screen or for paper."""

from collections.abc import Sequence
from datetime import tzinfo
from importlib.metadata import version
from string import ascii_uppercase

from jinja2 import Environment, PackageLoader, StrictUndefined

from engagecut.models.voice.talk import LONG_SILENCE_S
from engagecut.records import Moment, Side, Status, Word
from engagecut.reports import formats, wording
from engagecut.reports.report import Report
from engagecut.reports.timeline import Timeline

MAX_MOMENTS = 8
_SPEAKERS = {Side.PARTICIPANT: "Participant", Side.OTHER: "Other side", Side.MIXED: "Speaker unknown"}
_NEW_PARAGRAPH_S = 3.0

_templates = Environment(
    loader=PackageLoader("engagecut.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    clock=formats.clock, lasting=formats.length, figure=formats.figure, percent=formats.percent
)


def render_report(report: Report, zone: tzinfo | None = None) -> str:
    """Times are in `zone`, or else in this computer's."""
    timeline = Timeline(report.seconds, report.summary.duration_s)
    talk = report.summary.talk
    return _templates.get_template("session.html").render(
        report=report,
        summary=report.summary,
        talk=talk,
        longest_silence=max(talk.silences if talk else (), key=lambda span: span[1] - span[0], default=None),
        long_silence_s=LONG_SILENCE_S,
        timeline=timeline,
        gaps=timeline.gaps(),
        main=dict(zip(ascii_uppercase, main_moments(report.moments), strict=False)),
        transcript=_paragraphs(report.words),
        formats=formats,
        wording=wording,
        Status=Status,
        zone=zone,
        release=version("engagecut"),
    )


def main_moments(moments: Sequence[Moment]) -> list[Moment]:
    """The deepest and longest drops, and beside them the longest of the rest, in order of time."""

    def weight(moment: Moment) -> float:
        depth = 1 - (moment.mean_score or 0) if moment.kind == "drop" else 0.15
        return (moment.end_second - moment.start_second) * depth

    return sorted(sorted(moments, key=weight, reverse=True)[:MAX_MOMENTS], key=lambda m: m.start_second)


def _paragraphs(words: Sequence[Word]) -> list[tuple[int, str, str]]:
    groups: list[list[Word]] = []
    for word in words:
        last = groups[-1][-1] if groups else None
        if last is None or last.side != word.side or word.start_s - last.end_s > _NEW_PARAGRAPH_S:
            groups.append([])
        groups[-1].append(word)
    return [(int(g[0].start_s), _SPEAKERS[g[0].side], " ".join(w.text.strip() for w in g)) for g in groups]
