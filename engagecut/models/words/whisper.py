"""Transcribes utterances with faster-whisper. Many share one pass, which costs the same for 1 s as for 30."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens, merge_punctuations

from engagecut.errors import EngagecutError
from engagecut.media.sound import ANALYSIS_RATE
from engagecut.models.voice.utterances import Utterance
from engagecut.models.voice.vad import FRAME_S
from engagecut.models.words.cues import GAP_S, Said
from engagecut.records import Side, Word

_TOKENS_PER_S = 14
_SURE_LANGUAGE = 0.7
_LOOPING, _GUESSING = 2.4, -1.0  # Whisper's own limits on compression ratio and mean log probability.
_NO_SPEECH = 0.6


@dataclass
class Spoken:
    """One track's language: the latest that Whisper was sure of, since a murmur could be any."""

    language: str | None = None


class Whisper:
    def __init__(self, folder: Path) -> None:
        try:
            self._model = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=1)
        except Exception as error:  # Its parts raise RuntimeError, ValueError and bare Exception.
            raise EngagecutError(f"The speech model in {folder} is damaged. Delete or replace it.") from error

    def transcribe(self, utterances: Sequence[Utterance], spoken: Spoken) -> list[Said] | None:
        """Takes at most 30 s, gaps included. None where Whisper could not make it out."""
        gap = np.zeros(round(GAP_S * ANALYSIS_RATE), np.float32)
        sound = np.concatenate([part for utterance in utterances for part in (utterance.samples, gap)])
        features = self._model.feature_extractor(sound * np.float32(0.5 / np.abs(sound).max()))[:, :-1]
        encoded = self._model.encode(pad_or_trim(features))
        multilingual, language = self._model.model.is_multilingual, "en"
        if multilingual:
            token, probability = self._model.model.detect_language(encoded)[0][0]
            if probability >= _SURE_LANGUAGE:
                spoken.language = token[2:-2]
            language = spoken.language or token[2:-2]
        tokenizer = Tokenizer(self._model.hf_tokenizer, multilingual, "transcribe", language)
        (result,) = self._model.model.generate(
            encoded,
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]],
            beam_size=1,
            max_length=min(2 * (20 + round(len(sound) / ANALYSIS_RATE * _TOKENS_PER_S)), 448),
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        unsure = result.scores[0] < _GUESSING or result.no_speech_prob > _NO_SPEECH
        if not tokens or unsure or get_compression_ratio(tokenizer.decode(tokens)) > _LOOPING:
            return None
        (timed,) = self._model.find_alignment(tokenizer, [tokens], encoded, features.shape[1])
        merge_punctuations(timed, "\"'“¿([{-", "\"'.。,\uff0c!\uff01?\uff1f:\uff1a”)]}、")
        words = [(w["word"].strip(), w["start"], w["end"]) for w in timed if any(map(str.isalnum, w["word"]))]
        return _share_out(words, utterances, language)


def _share_out(
    timed: list[tuple[str, float, float]], utterances: Sequence[Utterance], language: str
) -> list[Said]:
    """Moves words from the joined sound back to their own utterances' times."""
    starts_s = np.cumsum(
        [0.0, *(utterance.end_s - utterance.start_s + GAP_S for utterance in utterances[:-1])]
    )
    said = [Said(utterance.start_s, utterance.end_s, language, []) for utterance in utterances]
    for text, start_s, end_s in timed:
        # A word after a pause is timed from the start of that pause, so its end says where it belongs.
        index = max(int(np.searchsorted(starts_s, max(start_s, end_s - 0.1), "right")) - 1, 0)
        utterance = utterances[index]
        frames = [frame for frame, speaker in enumerate(utterance.speakers) if speaker]
        first, last = (
            min(max(round((time_s - starts_s[index]) / FRAME_S), frames[0]), frames[-1])
            for time_s in (start_s, end_s)
        )
        speakers = Counter(filter(None, utterance.speakers[first : last + 1]))
        side = speakers.most_common(1)[0][0] if speakers else utterance.track
        start_s, end_s = (
            round(utterance.start_s + frame * FRAME_S, 2) for frame in (first, max(last, first + 1))
        )
        said[index].words.append(Word(start_s=max(start_s, 0), end_s=end_s, text=text, side=Side(side)))
    return said
