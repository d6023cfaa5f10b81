import time

import pytest

from engagecut.accounts.audit import audit, read_audit
from engagecut.accounts.consent import consent_text, has_consent, read_consent, record_consent, withdraw
from engagecut.accounts.links import check_link, make_link
from engagecut.errors import EngagecutError, NotFound
from engagecut.records import Options, Way
from engagecut.settings import Settings
from engagecut.store.sessions import create_session, owned_session


def text_of(way=Way.LINK, **options):
    return " ".join(consent_text(Options(**options), way, Settings()).paragraphs)


def test_every_option_changes_the_text_and_its_version(settings):
    everything = Options(**dict.fromkeys(Options.model_fields, True))
    variants = [everything, *(everything.model_copy(update={name: False}) for name in Options.model_fields)]
    variants.remove(everything.model_copy(update={"voice": False}))  # Words need the voice.
    assert len({consent_text(options, Way.LINK, settings).version for options in variants}) == len(variants)


def test_the_text_says_what_is_measured_and_kept():
    assert "No picture and no sound is stored" in text_of()
    assert "does not estimate your emotions" in text_of()
    assert "up to 365 days" in text_of()
    assert "where your eyes look" not in text_of(gaze=False)
    assert "Sound is not analysed" in text_of(voice=False)
    assert "what was said is not stored" in text_of(words=True)
    assert "picture and sound is kept for up to 30 days" in text_of(keep_recording=True)
    assert "after 7 days at the latest" in text_of(Way.UPLOAD)
    assert "emotionally aroused" in text_of(Way.SCREENING, affect=True)
    assert "Sound is not analysed" in text_of(Way.SCREENING)


def test_consent_is_recorded_once_and_a_withdrawal_is_final(db, settings, owner):
    with db.begin() as connection:
        session = create_session(connection, owner, Way.TAB)
        with pytest.raises(EngagecutError, match="attest"):
            record_consent(connection, settings, session)
        assert not has_consent(connection, session.id)
        record_consent(connection, settings, session, owner)
        first = read_consent(connection, session.id)
        assert first.version == consent_text(session.options, Way.TAB, settings).version
        record_consent(connection, settings, session, owner)
        assert read_consent(connection, session.id) == first
        withdraw(connection, session.id, owner)
        assert not has_consent(connection, session.id)
        assert owned_session(connection, owner, session.id).ended_at
        with pytest.raises(EngagecutError, match="withdrawn"):
            record_consent(connection, settings, session, owner)
        assert [entry.action for entry in read_audit(connection)] == ["withdraw_consent", "attest_consent"]


def test_a_link_serves_one_purpose_and_subject_until_it_expires(db, settings, owner, monkeypatch):
    with db.connect() as connection:
        token = make_link(connection, settings, "join", "a" * 32)
    with db.connect() as connection:
        assert check_link(connection, settings, "join", token) == "a" * 32
        for purpose, wrong in (
            ("watch", token),
            ("join", "b" + token[1:]),
            ("join", ""),
            ("join", "é\0.\ud800.x"),
        ):
            with pytest.raises(NotFound):
                check_link(connection, settings, purpose, wrong)
        later = time.time() + settings.link_hours * 3600 + 5
        monkeypatch.setattr(time, "time", lambda: later)
        with pytest.raises(NotFound):
            check_link(connection, settings, "join", token)


def test_the_audit_log_takes_no_text_and_folds_repeated_views(db, owner):
    with db.begin() as connection:
        for action in ("view_session", "view_session", "export_session", "export_session"):
            audit(connection, owner, action, "a" * 32)
        assert len(read_audit(connection, "a" * 32)) == 3
        with pytest.raises(ValueError, match="opaque"):
            audit(connection, owner, "view_person", "A name")
