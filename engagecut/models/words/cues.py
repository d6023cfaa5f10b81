"""The cues in what the participant said. Backchannels and sentiment are English only."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from engagecut.records import Side, Word

WORD_CUES = ("words", "utterance_words", "backchannel", "question", "sentiment")
GAP_S = 0.5
"""The silence between utterances that share one pass of Whisper."""

_UNSPACED = frozenset({"zh", "yue", "ja", "th", "lo", "my", "km", "bo"})
_QUESTION_MARKS = ("?", "\uff1f", "\u061f")
_BACKCHANNEL = re.compile(
    r"(?:(?:m+h*m*|h+m+|uh|huh|oh|ah|aha|yeah|yes|yep|yup|ok|okay|right|alright|all right|sure|true"
    r"|wow|exactly|absolutely|i see|i know|got it|of course|that's right|that's true) ){1,4}"
)


@dataclass(frozen=True)
class Said:
    """One utterance in words."""

    start_s: float
    end_s: float
    language: str
    words: list[Word]


def word_cues(said: Said, affect: bool) -> dict[int, dict[str, float]]:
    """Cues by second. Those of a whole utterance stand on the second of its last word."""
    cues: dict[int, dict[str, float]] = defaultdict(dict)
    for words in _own_runs(said.words):
        last = cues[_second_of(words[-1])]
        last |= text_cues(" ".join(word.text for word in words), said.language, affect)
        if said.language not in _UNSPACED:
            last["utterance_words"] = len(words)
            for word in words:
                cues[_second_of(word)]["words"] = cues[_second_of(word)].get("words", 0) + 1
    return dict(cues)


def text_cues(text: str, language: str, affect: bool) -> dict[str, float]:
    cues = {"question": float(any(mark in text for mark in _QUESTION_MARKS))}
    if language == "en":
        plain = "".join(f"{word} " for word in re.findall(r"[\w']+", text.lower()))
        cues["backchannel"] = float(
            len(plain) < 50 and not cues["question"] and bool(_BACKCHANNEL.fullmatch(plain))
        )
        if affect and not cues["backchannel"]:  # VADER reads "okay" and "yeah" as happy.
            cues["sentiment"] = _vader().polarity_scores(text)["compound"]
    return cues


def _own_runs(words: list[Word]) -> Iterator[list[Word]]:
    return (list(run) for side, run in groupby(words, lambda word: word.side) if side == Side.PARTICIPANT)


def _second_of(word: Word) -> int:
    return int((word.start_s + word.end_s) / 2)


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
