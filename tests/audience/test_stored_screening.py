import random
import shutil
import time

import av
import numpy as np
import pytest

from engagecut.accounts.erasure import erase
from engagecut.accounts.users import create_user
from engagecut.editors.contract import Proposal
from engagecut.editors.export.project import export_edits
from engagecut.editors.screening.cut import match_cuts, prepare_cut
from engagecut.editors.screening.decisions import accepted, offered, read_review
from engagecut.editors.screening.imports import import_files
from engagecut.editors.screening.layout import source_of
from engagecut.editors.screening.overview import compare_screenings, comparison_rows
from engagecut.editors.screening.refresh import refresh
from engagecut.editors.screening.review import adjust, decide, protect, release
from engagecut.errors import EngagecutError, NotFound
from engagecut.media.probe import probe
from engagecut.progress import silent
from engagecut.records import Ended, Scored, Second, Status, Way
from engagecut.store.screenings import change_screening, create_screening, owned_screening, read_screening
from engagecut.store.sessions import create_session
from engagecut.store.viewings import stale_screenings
from engagecut.streaming.audience.fold import load_audience
from engagecut.streaming.audience.simulate import simulate_scores
from engagecut.streaming.sink import apply
from tests.audience.made import SECONDS, write_film, write_viewers
from tests.support.media import edited_clip, write_video


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    return write_film(tmp_path_factory.mktemp("film") / "film.mp4")


class Editor:
    def __init__(self, db, settings, video, **fields):
        self.db, self.settings = db, settings
        with db.begin() as connection:
            owner_id = create_user(connection, video.name).id
            screening = create_screening(connection, owner_id, "A cut", f"source/{video.name}", **fields)
        source = source_of(settings, screening)
        source.parent.mkdir(parents=True)
        self.info, self.id = probe(shutil.copy(video, source)), screening.id
        playable, duration_s = prepare_cut(settings, screening, silent)
        self.do(change_screening, playable=playable, duration_s=duration_s)
        self.screening = self.do(read_screening)

    def do(self, action, *arguments, **options):
        with self.db.begin() as connection:
            return action(connection, self.id, *arguments, **options)

    def events_of(self, scores, first=0):
        with self.db.begin() as connection:
            session = create_session(connection, self.screening.owner_id, Way.SCREENING, screening_id=self.id)
        seconds = [
            Second(second=first + n, status=Status.OK, score=score, media_second=n, media_rate=1)
            for n, score in enumerate(scores)
        ]
        return [Scored(session_id=session.id, ended_at=0, second=second) for second in seconds]

    def publish(self, events):
        with self.db.begin() as connection:
            apply(connection, events)

    def show_to(self, viewers, *changes):
        for scores in simulate_scores(viewers, SECONDS, changes, noise=0.03, seed=viewers):
            self.publish(self.events_of(scores))
        return self.refreshed()

    def refreshed(self):
        refresh(self.db, self.settings, self.id)
        return [each for each in self.do(read_review) if each.suggestion.kind == "trim"]

    def is_stale(self):
        with self.db.connect() as connection:
            return self.id in dict(stale_screenings(connection, time.time() + 1))


@pytest.fixture
def editor(db, settings, film):
    return Editor(db, settings, film)


def test_duplicate_late_and_shuffled_seconds_change_nothing(editor):
    (scores,) = simulate_scores(1, SECONDS)
    editor.publish(editor.events_of(scores, first=100))
    events = editor.events_of(scores, first=100) * 2
    random.Random(0).shuffle(events)
    for at in range(0, len(events), 3):
        editor.publish(events[at : at + 3])
    audience = editor.do(load_audience, SECONDS)
    np.testing.assert_array_equal(*audience.scores)
    np.testing.assert_allclose(audience.scores[0], scores, atol=0.001)
    assert not audience.replayed.any()


def test_only_news_makes_a_screening_stale(editor):
    events = editor.events_of([0.5] * 10)
    for news in (
        lambda: editor.publish(events),
        lambda: editor.publish([Ended(session_id=events[0].session_id, ended_at=1)]),
        lambda: erase(editor.db, editor.settings, "sessions", events[0].session_id),
    ):
        editor.refreshed()
        assert not editor.is_stale()
        news()
        assert editor.is_stale()
        editor.refreshed()
        editor.publish(events)
        assert not editor.is_stale()
    assert len(editor.do(load_audience, SECONDS).scores) == 0


def test_an_open_suggestion_keeps_its_id_as_it_moves(editor):
    (before,) = editor.show_to(3, (25, 28, -0.4))
    (after,) = editor.show_to(12, (26, 32, -0.4))
    assert after.suggestion.id == before.suggestion.id
    assert after.suggestion.end_frame > before.suggestion.end_frame


def test_decisions_outlast_new_viewers(editor):
    first, second = editor.show_to(4, (16, 22, -0.4), (34, 37, -0.3))
    editor.do(adjust, editor.info, first.suggestion.id, 16, 20)
    editor.do(decide, editor.info, first.suggestion.id, "accepted")
    editor.do(decide, editor.info, second.suggestion.id, "rejected")
    kept, rejected = editor.show_to(40, (15, 23, -0.4))
    assert (kept.decision, kept.suggestion.start_frame, kept.suggestion.end_frame) == ("accepted", 400, 500)
    assert kept.suggestion.evidence["viewers"] == 44
    assert (rejected.suggestion.id, rejected.decision) == (second.suggestion.id, "rejected")
    assert rejected.suggestion.evidence["outdated"]


def test_a_jump_cuts_transition_comes_and_goes_with_its_trim(editor):
    (trim,) = editor.show_to(5, (26, 29, -0.4))
    name = f"transition-after-{trim.suggestion.id}"
    assert name not in [each.suggestion.id for each in offered(editor.do(read_review))]
    for each in (trim.suggestion.id, name):
        editor.do(decide, editor.info, each, "accepted")
    editor.refreshed()
    assert [each.id for each in accepted(editor.do(read_review))] == [trim.suggestion.id, name]
    editor.do(decide, editor.info, trim.suggestion.id, "open")
    assert accepted(editor.do(read_review)) == []


def test_a_protected_range_is_spared(editor):
    (trim,) = editor.show_to(5, (15, 23, -0.4))
    editor.do(protect, editor.info, 21, 25)
    with pytest.raises(EngagecutError, match="protected range"):
        editor.do(decide, editor.info, trim.suggestion.id, "accepted")
    (shorter,) = editor.refreshed()
    assert (shorter.suggestion.start_frame, shorter.suggestion.end_frame) == (375, 525)
    editor.do(decide, editor.info, trim.suggestion.id, "accepted")
    with pytest.raises(EngagecutError, match="protected range"):
        editor.do(protect, editor.info, 10, 16)
    editor.do(release, 525, 625)
    assert editor.do(read_screening).protected == []


def test_an_accepted_transition_follows_its_adjusted_trim(editor):
    (trim,) = editor.show_to(5, (26, 29, -0.4))
    for each in (trim.suggestion.id, f"transition-after-{trim.suggestion.id}"):
        editor.do(decide, editor.info, each, "accepted")
    editor.do(adjust, editor.info, trim.suggestion.id, 26.4, 28.4)
    assert [each.kind for each in accepted(editor.do(read_review))] == ["trim"]
    editor.refreshed()
    _, transition = accepted(editor.do(read_review))
    assert transition.edit["after_trim"] == [660, 710]


def test_bad_changes_are_refused_and_change_nothing(editor):
    (trim,) = editor.show_to(5, (15, 23, -0.4), (32, 37, 0.25))
    (keep,) = (each for each in editor.do(read_review) if each.suggestion.kind == "keep")
    for each in (trim, keep):
        editor.do(decide, editor.info, each.suggestion.id, "accepted")
    before = editor.do(read_review)
    for times_s, cause in (
        ((15, 35), "the other keeps"),
        ((20, 10), "after the start"),
        ((15, 41), "0 to 40"),
    ):
        with pytest.raises(EngagecutError, match=cause):
            editor.do(adjust, editor.info, trim.suggestion.id, *times_s)
    with pytest.raises(NotFound, match="trim-1 is gone"):
        editor.do(decide, editor.info, "trim-1", "accepted")
    with pytest.raises(NotFound), editor.db.connect() as connection:
        owned_screening(connection, "0" * 32, editor.id)
    assert editor.do(read_review) == before


def test_files_add_their_viewers_once(editor, tmp_path):
    paths = write_viewers(tmp_path, simulate_scores(4, SECONDS, [(15, 23, -0.4)], noise=0.03))
    added = [
        import_files(editor.db, editor.settings, editor.screening, some, silent)
        for some in (paths[:3], paths)
    ]
    (trim,) = editor.refreshed()
    assert added == [3, 1] and trim.suggestion.evidence["viewers"] == 4


def test_a_cut_that_browsers_cannot_play_gets_a_copy(db, settings, tmp_path):
    frames = [np.full((72, 128, 3), 10 * n, np.uint8) for n in range(20)]
    editor = Editor(
        db, settings, write_video(tmp_path / "master.mov", frames, sound=np.zeros(12_800), codec="mpeg4")
    )
    with av.open(settings.folder("screenings", editor.id) / editor.screening.playable) as copy:
        assert [stream.codec_context.name for stream in copy.streams] == ["h264", "aac"]
        assert copy.streams.video[0].frames == 20


def test_a_cut_finished_elsewhere_is_compared_with_the_first(db, settings, tmp_path):
    first = Editor(db, settings, edited_clip())
    trim = Proposal(kind="trim", start_frame=100, end_frame=125, cause="", action="", fit=0)
    second = Editor(
        db, settings, export_edits(first.info, [trim], tmp_path / "new.mp4").path, recut_of=first.id
    )
    match_cuts(db, settings, second.screening)
    for editor, level in ((first, 0.5), (second, 0.7)):
        for own in (0, 0.01, 0.02):
            editor.publish(editor.events_of([level + own] * 9))
    recut = second.do(read_screening)
    assert [round(first_s - second_s, 1) for first_s, second_s, _ in recut.recut_shared] == [0, 1]
    with db.connect() as connection:
        comparison = compare_screenings(connection, first.screening, recut)
    assert comparison.difference == pytest.approx(0.2, abs=0.005)
    assert {row["cut"] for row in comparison_rows(comparison)} == {"First cut", "New cut"}
