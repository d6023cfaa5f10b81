"""Puts figures into plain sentences. They state what was seen, and draw no conclusion about the person."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from engagecut.records import REASONS, Moment, Status, Way
from engagecut.reports.formats import clock, counted, length
from engagecut.reports.report import Report
from engagecut.reports.trends import MIN_PAIRS, Correlation
from engagecut.streaming.summary import MIN_COVERAGE, Summary

WAYS = {
    Way.LINK: "Participant’s link",
    Way.TAB: "Shared tab",
    Way.UPLOAD: "Uploaded recording",
    Way.SCREENING: "Screening",
}
STATUSES = {
    Status.OK: "Face in view",
    Status.VOICE_ONLY: "Voice only",
    Status.NO_FACE: "No face seen",
    Status.FROZEN: "Frozen or link lost",
    Status.PAUSED: "Paused",
    Status.OVERLOADED: "Server too busy",
}
# Lighting and compression alone can move a session's mean by up to this much.
NOISE = 0.05


def summary_sentences(report: Report) -> list[str]:
    summary = report.summary
    if not summary.duration_s:
        return ["Nothing has been measured in this session."]
    sentences = [_overall(summary), _drops(report.moments, summary)]
    if summary.score is not None and report.earlier:
        sentences.append(against_earlier(summary.score, [point.score for point in report.earlier]))
    absent_s = summary.status_s.get(Status.NO_FACE)
    if absent_s and all(second.sampled_fps == 0 for second in report.seconds):
        sentences.append("There was no picture, and a voice is scored only where it is known to be theirs.")
    elif absent_s:
        sentences.append(f"The participant was out of view for {length(absent_s)}, which has no score.")
    if lost_s := summary.status_s.get(Status.FROZEN):
        sentences.append(f"The picture was frozen or the link was lost for {length(lost_s)}.")
    if voice_s := summary.status_s.get(Status.VOICE_ONLY):
        sentences.append(f"For {length(voice_s)} the score rests on the voice alone, and is less certain.")
    if summary.talk and summary.talk.talk_share is not None:
        sentences.append(f"The participant did {summary.talk.talk_share:.0%} of the talking.")
    return [sentence for sentence in sentences if sentence]


def against_earlier(score: float, earlier: Sequence[float]) -> str:
    low, high = min(earlier), max(earlier)
    relation = (
        "lower than" if score < low - NOISE else "higher than" if score > high + NOISE else "in line with"
    )
    if len(earlier) == 1:
        return f"This session is {relation} their one earlier session, which scored {low:.2f}."
    return (
        f"This session is {relation} their last {len(earlier)} sessions, which averaged {fmean(earlier):.2f} "
        f"and ranged from {low:.2f} to {high:.2f}."
    )


def correlation_sentence(found: Correlation, unit: str, units: str | None = None) -> str:
    count = counted(len(found.pairs), unit, units)
    if len(found.pairs) < MIN_PAIRS:
        return f"So far: {count} with both a score and a total. A correlation needs at least {MIN_PAIRS}."
    if found.r is None or found.low is None or found.high is None:
        return (
            f"Across {count} the scores or the totals are all the same, so there is no correlation to give."
        )
    if found.low > 0 or found.high < 0:
        reading = f"Higher engagement went with {'higher' if found.r > 0 else 'lower'} totals."
    else:
        reading = "The interval includes zero, so these data do not show that the two move together."
    return f"r = {found.r:.2f} across {count} (95% interval {found.low:.2f} to {found.high:.2f}). {reading}"


def reasons_of(moment: Moment) -> str:
    return ", ".join(REASONS.get(reason, reason) for reason in moment.reasons)


def _overall(summary: Summary) -> str:
    if summary.score is None:
        return (
            f"Only {int(summary.coverage * 100)}% of the session could be scored, "
            f"so there is no overall figure. That needs at least {MIN_COVERAGE:.0%}."
        )
    return (
        f"Visible engagement averaged {summary.score:.2f} on a scale from 0 to 1, "
        f"over the {length(summary.scored_s)} that could be scored."
    )


def _drops(moments: Sequence[Moment], summary: Summary) -> str:
    drops = [moment for moment in moments if moment.kind == "drop"]
    if not drops:
        return "No sustained drop was seen." if summary.score is not None else ""
    longest = max(drops, key=lambda drop: drop.end_second - drop.start_second)
    when = f"at {clock(longest.start_second)} for {length(longest.end_second - longest.start_second)}"
    if len(drops) == 1:
        return f"Engagement dropped once, {when}" + (f" ({reasons_of(longest)})." if longest.reasons else ".")
    signs = Counter(REASONS.get(drop.reasons[0], drop.reasons[0]) for drop in drops if drop.reasons)
    commonest = f" The most frequent sign: {signs.most_common(1)[0][0]}." if signs else ""
    how_often = f"{len(drops)} times, for {length(summary.drop_s)} in all"
    return f"Engagement dropped {how_often}; the longest was {when}.{commonest}"
