import csv
import io
import json
import re
import zipfile

import numpy as np
import pytest
from markupsafe import escape
from scipy import stats

from engagecut.errors import EngagecutError
from engagecut.records import Side, Status, Way, Word
from engagecut.reports import formats, trends
from engagecut.reports.audience_sheet import audience_csv
from engagecut.reports.export import export_person, report_csv
from engagecut.reports.html import render_report
from engagecut.reports.report import Report, report_of
from engagecut.reports.session import load_report
from engagecut.reports.timeline import Gap, Timeline
from engagecut.reports.wording import correlation_sentence, summary_sentences
from engagecut.store import history
from engagecut.store.markers import add_marker
from engagecut.store.people import change_person, list_people, owned_person
from engagecut.store.sessions import create_session
from engagecut.store.uploaded_calls import UploadedCall, add_uploaded_call
from tests.clinic.simulated import seconds_of, store_call

AWKWARD = ['<script>alert("x")</script>', "=1+1", 'O\'Neil, "Jo"; --', "محمد 山田 {{7*7}}"]
WEEK_S = 7 * 86_400


def test_the_summary_gives_the_figures_and_the_reason():
    seconds = seconds_of(
        400, drops=[(100, 130, "head_down")], gaps=[(200, 240, Status.PAUSED), (280, 320, None)]
    )
    report = report_of(seconds)
    scores = [second.score for second in seconds if second.score is not None]
    assert report.summary.score == pytest.approx(sum(scores) / 320)
    assert report.summary.coverage == pytest.approx(320 / 360)
    text = " ".join(summary_sentences(report))
    assert "dropped once, at 1:40 for 30 s (head lowered)" in text
    assert "link was lost for 40 s" in text
    assert "66% of the talking" in text


def test_a_link_that_never_came_back_is_said(db, settings, owner):
    with db.begin() as connection:
        calls = [
            store_call(connection, settings, owner, "P-1", seconds_of(300), at=1000, ended_at=1000 + open_s)
            for open_s in (330, 1800)
        ]
        prompt, late = (render_report(load_report(connection, settings, call)) for call in calls)
    assert "Nothing arrived" not in prompt
    assert "Nothing arrived after 5:00, and the session stayed open for 25 min more" in late


def test_a_corrected_name_keeps_gaze_off_and_a_nameless_call_takes_a_title(db, settings, owner):
    with db.begin() as connection:
        mistyped = store_call(connection, settings, owner, "Ana", seconds_of(5))
        change_person(connection, owned_person(connection, owner, mistyped.person_id), "Ana", gaze=False)
        history.assign_call(connection, mistyped, "Anna", "")
        history.assign_call(connection, create_session(connection, owner, Way.LINK), " ", "Intake")
        assert [(each.name, each.gaze) for each in list_people(connection, owner)] == [("Anna", False)]
        calls = history.list_calls(connection, owner)
    assert {(call.person, call.title) for call in calls} == {("Anna", ""), (None, "Intake")}


def test_with_too_little_coverage_there_is_no_overall_figure():
    report = report_of(seconds_of(100, gaps=[(0, 51, Status.NO_FACE)]))
    assert report.summary.score is report.summary.attention is None
    page = render_report(report)
    assert "Only 49% of the session could be scored" in page
    assert "averaged" not in page
    assert "Nothing has been measured" in render_report(report_of([]))


@pytest.mark.parametrize("duration_s", [60, 7200])
def test_the_line_breaks_at_every_gap_however_short(duration_s):
    timeline = Timeline(seconds_of(duration_s, gaps=[(10, 11, None), (30, 33, Status.NO_FACE)]), duration_s)
    assert timeline.gaps() == [Gap(Status.FROZEN, 10, 11), Gap(Status.NO_FACE, 30, 33)]
    pieces = [
        [float(x) for x in re.findall(r"([\d.]+),", piece)]
        for piece in timeline.line(Status.OK).split("M")[1:]
    ]
    stretches = [(0, 10), (11, 30), (33, duration_s)]
    assert [(piece[0], piece[-1]) for piece in pieces] == [
        (timeline.x(a), timeline.x(b)) for a, b in stretches
    ]


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text_in_every_form(db, settings, owner, text):
    with db.begin() as connection:
        session = store_call(connection, settings, owner, text, seconds_of(20), title=text)
        add_marker(connection, session.id, 5, text)
        history.set_total(connection, session.id, text, 12)
        report = load_report(connection, settings, session)
    page = render_report(report)
    assert not re.search(r"<script|https?:|src=|@import", page)
    assert page.count(str(escape(text))) == 5
    assert Report.model_validate_json(report.model_dump_json()) == report
    rows = list(csv.DictReader(io.StringIO(report_csv(report).decode("utf-8-sig"))))
    assert rows[5]["marker"] == (f"'{text}" if text.startswith("=") else text)
    assert [row["second"] for row in rows] == [str(number) for number in range(20)]


def test_a_session_is_compared_only_with_that_persons_earlier_like_ones(db, settings, owner):
    with db.begin() as connection:

        def call(week, level, name="P-1", **fields):
            return store_call(
                connection, settings, owner, name, seconds_of(20, level), 1e9 + week * WEEK_S, **fields
            )

        call(0, 0.9), call(1, 0.86), call(2, 0.2, model="other"), call(3, 0.2, "P-2"), call(9, 0.2)
        add_uploaded_call(connection, UploadedCall(session_id=call(4, 0.2).id, check_by=2e9))
        report = load_report(connection, settings, call(5, 0.7, "p-1"))
    assert [point.score for point in report.earlier] == pytest.approx([0.9, 0.86], abs=0.02)
    assert "lower than their last 2 sessions" in " ".join(summary_sentences(report))


def test_the_correlation_and_its_interval_are_scipys():
    pairs = [(0.61, 40), (0.7, 47), (0.66, 41), (0.82, 50), (0.77, 44), (0.9, 58)]
    found, expected = trends.correlate(pairs), stats.pearsonr(*zip(*pairs, strict=True))
    assert (found.r, found.low, found.high) == pytest.approx(
        (expected.statistic, *expected.confidence_interval())
    )
    assert "across 6 sessions (95% interval" in correlation_sentence(found, "session")
    assert "at least 4" in correlation_sentence(trends.correlate(pairs[:3]), "session")
    assert trends.correlate([(score, 1) for score, _ in pairs]).r is None
    assert trends.correlate([(n, 2 * n) for n in range(5)]).r == pytest.approx(1)


def test_across_people_each_counts_once_and_an_export_holds_one_person(db, settings, owner):
    with db.begin() as connection:
        for number, name in enumerate(["P-1", "P-1", "P-1", "P-2"]):
            session = store_call(connection, settings, owner, name, seconds_of(10), 1e9 + number * WEEK_S)
            history.set_total(connection, session.id, "scale", number)
        calls, totals = history.list_calls(connection, owner), history.totals(connection, owner, "scale")
        person = owned_person(connection, owner, calls[-1].person_id)
    recording = bytes(range(256)) * 10_000
    settings.folder("sessions", calls[-1].id).mkdir(parents=True)
    (settings.folder("sessions", calls[-1].id) / "recording.mp4").write_bytes(recording)
    pieces = list(export_person(db, settings, person))
    assert max(map(len, pieces)) < len(recording) / 2
    assert sorted(total for _, total in trends.over_people(calls, totals).pairs) == [1, 3]
    with zipfile.ZipFile(io.BytesIO(b"".join(pieces))) as archive:
        about = json.loads(archive.read("person.json"))
        reports = [json.loads(archive.read(f"{one['folder']}/report.json")) for one in about["sessions"]]
        assert archive.read(f"{about['sessions'][-1]['folder']}/recording.mp4") == recording
        assert not any(b"P-2" in archive.read(name) for name in archive.namelist())
    assert [report["questionnaires"]["scale"] for report in reports] == [2, 1, 0]
    assert all(report["consent"]["paragraphs"] and len(report["seconds"]) == 10 for report in reports)


def test_an_audience_sheet_has_its_scores_and_leaves_the_unknown_empty():
    scores = np.tile(np.array([[0, 0.1234, np.nan], [1, 0.5, 0.25]], np.float32), 100)
    series = {"mean": np.tile([-0.0456, 0, np.nan], 100), "viewers": np.tile([2, 2, 1], 100)}
    lines = "".join(audience_csv(series, scores, "viewer")).splitlines()
    assert (len(lines), lines[0]) == (301, "second,mean,viewers,viewer_1,viewer_2,format_version")
    assert lines[-3:] == ["297,-0.046,2,0.0,1.0,1", "298,0.0,2,0.123,0.5,1", "299,,1,,0.25,1"]


def test_clock_times_read_back():
    assert [formats.read_clock(formats.clock(one), 4000) for one in (0, 59, 754, 3725)] == [0, 59, 754, 3725]
    with pytest.raises(EngagecutError, match="0:00 to 1:40"):
        formats.read_clock("1:41", 100)


@pytest.mark.browser
def test_an_hour_prints_on_one_page(db, settings, owner, page):
    drops = [(start, start + 40, "gaze_away") for start in range(200, 3400, 300)]
    with db.begin() as connection:
        store_call(connection, settings, owner, "P-1", seconds_of(20), 1e9)
        session = store_call(
            connection, settings, owner, "P-1", seconds_of(3600, drops=drops, gaps=[(900, 990, None)])
        )
        for second in (100, 900, 2000):
            add_marker(connection, session.id, second, "Asked about the week")
        page.set_content(render_report(load_report(connection, settings, session)))
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


def test_a_transcript_is_shown_by_speaker_and_as_text():
    said = [(" How", Side.OTHER), (" so?", Side.OTHER), (" <Tired>", Side.PARTICIPANT)]
    words = [Word(start_s=at, end_s=at + 1, text=text, side=side) for at, (text, side) in enumerate(said)]
    page = render_report(report_of(seconds_of(5), words=words))
    assert re.search(r"Other side.*>How so\?<.*\n.*0:02.*Participant.*&lt;Tired&gt;", page)
