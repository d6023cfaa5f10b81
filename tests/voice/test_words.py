import threading

import pytest

from engagecut.errors import EngagecutError
from engagecut.models.voice.listener import Listener
from engagecut.models.words import scribe as scribe_module
from engagecut.models.words.cues import Said, text_cues, word_cues
from engagecut.models.words.scribe import Scribe
from engagecut.records import Options, Second, Side, Status, Word
from engagecut.settings import Settings
from tests.voice.speech import lay, music, play, say


@pytest.fixture(scope="module")
def tiny():
    return Settings(whisper_model="tiny")


def listen(scribe, tracks):
    listener, revised = Listener(on_utterance=scribe.take), []
    for number, _ in enumerate(play(tracks, listener=listener)):
        scribe.note(Second(second=number, status=Status.VOICE_ONLY), listener.open_since_s)
        revised += scribe.revised()
    listener.flush()
    return revised


def test_words_get_their_times_and_sides_and_only_the_participants_give_cues(tiny):
    own = lay(
        20,
        (5, say("Thank you very much, I am very happy today.")),
        (15, say("What do you think about that?")),
    )
    other = lay(20, (1, say("How was your week?")))
    scribe = Scribe(tiny, Options(words=True, affect=True), live=False)
    revised = listen(scribe, {Side.PARTICIPANT: own, Side.OTHER: other}) + scribe.finish()
    words = {word.text.lower().strip(".,?!"): word for word in scribe.new_words()}
    assert words["thank"].start_s == pytest.approx(5, abs=0.3)
    assert words["what"].start_s == pytest.approx(15, abs=0.3)
    assert (words["how"].side, words["happy"].side) == (Side.OTHER, Side.PARTICIPANT)
    cues = {second.second: second.cues for second in revised}
    assert len(cues) == len(revised)
    assert min(cues) == 5
    assert sum(each.get("words", 0) for each in cues.values()) == pytest.approx(15, abs=1)
    assert [second for second, each in cues.items() if each.get("question")] == [16]
    assert max(each.get("sentiment", 0) for each in cues.values()) > 0.5


def test_nothing_is_invented_on_silence_or_music(tiny):
    scribe = Scribe(tiny, Options(words=True), live=False)
    assert listen(scribe, {Side.PARTICIPANT: lay(20, (8, music(12)))}) + scribe.finish() == []
    assert scribe.new_words() == []


def test_a_live_call_never_waits_for_whisper_and_keeps_no_transcript_unasked(tiny):
    Scribe(tiny, Options(), live=False)  # Loads the model.
    free = threading.Event()
    scribe_module._worker.submit(free.wait, 30)
    scribe = Scribe(tiny, Options(words=True), live=True)
    revised = listen(scribe, {Side.PARTICIPANT: lay(20, (1, say()))})
    free.set()
    assert revised == []
    assert sum(second.cues.get("words", 0) for second in scribe.finish()) > 12
    assert scribe.new_words() == []


def test_a_wrong_model_is_one_clear_error_and_a_live_call_goes_on(tmp_path, caplog):
    settings = Settings(whisper_model=str(tmp_path))
    with pytest.raises(EngagecutError, match="is no Whisper model"):
        Scribe(settings, Options(words=True), live=False)
    for name in ("model.bin", "config.json", "tokenizer.json"):
        (tmp_path / name).write_text("{}")
    scribe = Scribe(settings, Options(words=True), live=True)
    assert listen(scribe, {Side.PARTICIPANT: lay(3, (0, say()))}) + scribe.finish() == []
    assert "is damaged" in caplog.text


def test_a_model_that_cannot_be_fetched_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    with pytest.raises(EngagecutError, match="Could not fetch the speech model whisper-small"):
        Scribe(
            Settings(whisper_model="small", cache_dir=tmp_path / "cache"), Options(), live=False
        )  # Loads the model.
    assert not (tmp_path / "cache").exists()


def test_english_cues_are_empty_in_other_languages_and_sentiment_needs_affect():
    assert text_cues("Mm-hmm. Okay.", "en", True) == {"question": 0, "backchannel": 1}
    assert text_cues("Okay, so I left.", "en", False) == {"question": 0, "backchannel": 0}
    assert text_cues("I feel hopeless and sad.", "en", True)["sentiment"] < -0.5
    assert text_cues("Okay, wer war da?", "de", True) == {"question": 1}
    unspaced = Said(0, 1, "ja", [Word(start_s=0, end_s=1, text="はい", side=Side.PARTICIPANT)])
    assert word_cues(unspaced, True) == {0: {"question": 0}}
