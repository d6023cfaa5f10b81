"""Talk share, turns, response times and long silences, from each side's share of each second."""

from collections.abc import Iterable
from statistics import median

from engagecut.records import Record, Second

MIN_SHARE = 0.1
MIN_TURN_S = 0.25
LONG_SILENCE_S = 5
OFFER_LAPSES_S = 30
MIN_ATTRIBUTED = 0.7
_OWN, _OTHER = 0, 1


class Floor:
    """Follows who holds the floor. A murmur while the holder talks on is no turn."""

    def __init__(self) -> None:
        self.turns = [0, 0]
        self._holder: int | None = None
        self._held_until_s: float | None = None
        self._bids: dict[int, tuple[float, float]] = {}  # A side's start, and how long it has spoken.
        self._next_second = 0

    def add(self, second: int, own: float | None, other: float | None) -> dict[str, float]:
        """Returns `response_s` as the participant takes a turn, and `waiting_s` while one is open to them."""
        if own is None or other is None or second != self._next_second:
            self._held_until_s, self._bids = None, {}  # No gap is measured across what was not heard.
        self._next_second = second + 1
        if own is None or other is None:
            return {}
        shares = (own, other)
        holding = self._holder is not None and shares[self._holder] >= MIN_SHARE
        for side, share in enumerate(shares):
            if side == self._holder:
                if holding:
                    self._held_until_s = second + share
            elif share >= MIN_SHARE:
                start_s, spoken_s = self._bids.get(side, (second + 1 - share, 0.0))
                self._bids[side] = (start_s, spoken_s + share)
            elif holding:
                self._bids.pop(side, None)
        if holding:
            return {}
        bidder = max(self._bids, key=lambda side: self._bids[side][1], default=None)
        offered_s = self._held_until_s if self._holder == _OTHER else None
        if offered_s is not None and second - offered_s > OFFER_LAPSES_S:
            offered_s = None  # By now it is a shared silence, not a slow answer.
        if bidder is not None and self._bids[bidder][1] >= MIN_TURN_S:
            start_s, spoken_s = self._bids[bidder]
            self._holder, self._held_until_s, self._bids = bidder, min(start_s + spoken_s, second + 1), {}
            self.turns[bidder] += 1
            return {} if offered_s is None else {"response_s": round(max(start_s - offered_s, 0.0), 2)}
        if not own and not other:
            self._bids = {}
        return {} if offered_s is None else {"waiting_s": round(second + 1 - offered_s, 2)}


class Talk(Record):
    """What needs two sides is None unless most of the speech could be attributed."""

    heard_s: int
    speech_s: float
    attributed: float | None
    """The share of the speech whose speaker is known."""
    own_s: float | None = None
    other_s: float | None = None
    talk_share: float | None = None
    """The participant's part of all attributed speech."""
    own_turns: int | None = None
    other_turns: int | None = None
    response_times_s: tuple[float, ...] = ()
    median_response_s: float | None = None
    silences: tuple[tuple[int, int], ...] = ()
    """Start and end (excluded) of each stretch in which nobody spoke for `LONG_SILENCE_S` or more."""


def summarise_talk(seconds: Iterable[Second]) -> Talk | None:
    """Takes a session's seconds in order. None where it had no sound."""
    floor = Floor()
    quiet: list[list[int]] = []
    responses_s: list[float] = []
    heard_s, speech_s, known_s, own_s, other_s = 0, 0.0, 0.0, 0.0, 0.0
    for second in seconds:
        if second.speech is None:
            continue
        heard_s += 1
        speech_s += second.speech
        if second.own_speech is not None and second.other_speech is not None:
            known_s += second.speech
            own_s += second.own_speech
            other_s += second.other_speech
        cues = floor.add(second.second, second.own_speech, second.other_speech)
        if "response_s" in cues:
            responses_s.append(cues["response_s"])
        if second.speech < MIN_SHARE:
            if not quiet or quiet[-1][1] != second.second:
                quiet.append([second.second, second.second])
            quiet[-1][1] += 1
    if not heard_s:
        return None
    talk = Talk(
        heard_s=heard_s,
        speech_s=speech_s,
        attributed=known_s / speech_s if speech_s else None,
        silences=tuple((start, end) for start, end in quiet if end - start >= LONG_SILENCE_S),
    )
    if not own_s + other_s or known_s < MIN_ATTRIBUTED * speech_s:
        return talk
    return talk.model_copy(
        update={
            "own_s": own_s,
            "other_s": other_s,
            "talk_share": own_s / (own_s + other_s),
            "own_turns": floor.turns[_OWN],
            "other_turns": floor.turns[_OTHER],
            "response_times_s": tuple(responses_s),
            "median_response_s": median(responses_s) if responses_s else None,
        }
    )
