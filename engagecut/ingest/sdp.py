"""Checks an offer and adjusts an answer. Pure text in, text out."""

import re
from collections import Counter

from engagecut.errors import EngagecutError

MAX_OFFER_BYTES = 64 * 1024
_MOST_SECTIONS = {"video": 1, "audio": 2, "application": 1}
_CODECS = {"video": ("VP8", "H264"), "audio": ("Opus",)}
_CANDIDATE = re.compile(r"^a=candidate:\S+ \d+ \S+ \d+ (\S+) .*\n?", re.MULTILINE)
# A third of the packets of the usual 20 ms, and packets are most of the cost of receiving.
_AUDIO_PACKET_MS = 60


def check_offer(offer: str) -> None:
    sections = Counter(re.findall(r"^m=(\S+)", offer, re.MULTILINE))
    if not offer.startswith("v=0") or not (sections["video"] or sections["audio"]):
        raise EngagecutError("The body is not an SDP offer with video or audio.")
    if any(count > _MOST_SECTIONS.get(kind, 0) for kind, count in sections.items()):
        raise EngagecutError("An offer may hold one video track, two audio tracks and a data channel.")
    if not all(f"a={name}:" in offer for name in ("fingerprint", "ice-ufrag", "ice-pwd")):
        raise EngagecutError("The offer lacks its DTLS fingerprint or ICE credentials. Send a WebRTC offer.")
    for kind, codecs in _CODECS.items():
        if sections[kind] and not re.search(rf"^a=rtpmap:\d+ ({'|'.join(codecs)})/", offer, re.I | re.M):
            raise EngagecutError(f"The offer's {kind} has no codec that we take. Send {' or '.join(codecs)}.")


def is_loopback_only(offer: str) -> bool:
    hosts = _CANDIDATE.findall(offer)
    return bool(hosts) and all(host.startswith("127.") or host == "::1" for host in hosts)


def without_candidates(offer: str) -> str:
    """The server then only answers packets, and never sends to or looks up an address that an offer names."""
    return re.sub(r"^a=(candidate:|end-of-candidates).*\n?", "", offer, flags=re.MULTILINE)


def finish_answer(answer: str, public_address: str | None) -> str:
    """Asks for long audio packets. Behind a NAT that forwards ports as they are, names its outer address."""
    answer = re.sub(r"(a=rtpmap:\d+ opus/.*\n)", f"\\1a=ptime:{_AUDIO_PACKET_MS}\r\n", answer)
    if public_address is None:
        return answer

    def outer(candidate: re.Match[str]) -> str:
        same_family = (":" in candidate[1]) == (":" in public_address)
        reachable = same_family and not candidate[1].startswith("127.")
        return candidate[0].replace(f" {candidate[1]} ", f" {public_address} ") if reachable else ""

    return _CANDIDATE.sub(outer, answer)
